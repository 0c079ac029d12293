"""Checks for faults that unfold over time. Each of their findings has a timeline."""
