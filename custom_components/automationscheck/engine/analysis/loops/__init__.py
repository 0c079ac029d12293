"""Plays changes through a knot of automations, to see whether they settle."""
