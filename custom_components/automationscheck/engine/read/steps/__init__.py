"""Reads an action sequence: the walker, and a reader for each kind of step."""
