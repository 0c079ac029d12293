"""Breaks triggers, conditions, steps and formulas down into texts of the catalogue."""
