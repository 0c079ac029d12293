"""Holds every use of Home Assistant's private attributes. Each has a test that guards it."""
