"""Describes triggers, conditions, steps and formulas with translatable texts."""
