"""Reads action calls into steps, effects and signals."""
