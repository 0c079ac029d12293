"""Builds the list of triggers, conditions and actions that a phrase can mean."""
