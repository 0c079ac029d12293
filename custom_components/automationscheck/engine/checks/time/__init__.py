"""Faults that unfold over time. Each finding has a timeline."""
