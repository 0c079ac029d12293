"""Chooses a candidate for each phrase, by the built-in matcher or by a language model."""
