"""Reads templates from Jinja's syntax tree. Constants are folded; nothing is rendered against live state."""
