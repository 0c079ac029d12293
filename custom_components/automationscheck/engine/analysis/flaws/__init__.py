"""Turns the flaws that reading recorded into findings, if a run can reach them."""
