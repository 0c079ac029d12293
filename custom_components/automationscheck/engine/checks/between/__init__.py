"""Faults between automations, which each look fine alone."""
