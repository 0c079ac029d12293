"""Builds a `Home` from files."""
