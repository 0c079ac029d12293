"""Faults in an action sequence."""
