"""Walks each automation once, from its configuration into the model."""
