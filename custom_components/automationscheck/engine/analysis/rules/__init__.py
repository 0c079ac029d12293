"""Proves house rules, or finds how they break."""
