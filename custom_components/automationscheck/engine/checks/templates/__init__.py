"""Faults inside templates."""
