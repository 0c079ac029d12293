"""Turns findings and explanations into words, in one place for every outlet."""
