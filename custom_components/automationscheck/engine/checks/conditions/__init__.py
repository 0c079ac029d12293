"""Faults in what triggers and conditions look for."""
