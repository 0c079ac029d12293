"""Finds everything that changes, reacts to or reads one entity."""
