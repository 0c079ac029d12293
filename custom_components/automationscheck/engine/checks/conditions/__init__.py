"""Checks for faults in what triggers and conditions test."""
