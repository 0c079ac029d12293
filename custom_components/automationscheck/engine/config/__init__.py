"""Parses an automation or script into a tree, whatever its spelling, and finds the templates in it."""
