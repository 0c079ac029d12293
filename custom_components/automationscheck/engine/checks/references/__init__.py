"""Checks for things that are referred to but are missing, not loaded or wrongly defined."""
