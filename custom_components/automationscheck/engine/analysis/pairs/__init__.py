"""Finds the pairs of automations that one event starts, and compares what they do."""
