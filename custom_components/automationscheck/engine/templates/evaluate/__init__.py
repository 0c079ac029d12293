"""Evaluates templates symbolically, without rendering them against live states."""
