"""Checks for faults in triggers and their ids."""
