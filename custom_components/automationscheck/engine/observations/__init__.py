"""Joins what runs have shown to what the checks have found."""
