"""Checks for faults between automations that each look fine alone."""
