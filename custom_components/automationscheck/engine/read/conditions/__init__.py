"""Reads conditions into formulas."""
