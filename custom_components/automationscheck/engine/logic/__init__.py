"""Formulas over a home's variables, and a solver for them."""
