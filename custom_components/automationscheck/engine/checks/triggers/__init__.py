"""Faults in triggers and their ids."""
