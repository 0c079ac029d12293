"""Simulates automations that may start each other, to see whether their changes settle or loop."""
