"""Splits a request into phrases, words and values."""
