"""Holds the check of the house rules."""
