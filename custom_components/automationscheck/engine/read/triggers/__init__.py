"""Reads triggers into firings."""
