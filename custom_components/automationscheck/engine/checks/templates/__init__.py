"""Checks for faults inside templates."""
