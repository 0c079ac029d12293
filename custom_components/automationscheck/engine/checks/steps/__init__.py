"""Checks for faults in the steps of an action sequence."""
