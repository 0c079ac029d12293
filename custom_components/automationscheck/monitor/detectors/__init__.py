"""Detects faults in real runs: conflicts, loops, reversals and errors."""
