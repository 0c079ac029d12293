"""Merges the faults observed in real runs with the findings of the checks."""
