"""Answers "why?" from what was watched and from Home Assistant's traces."""
