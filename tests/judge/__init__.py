"""Judges the integration from outside, by what a real Home Assistant does. Run it through `scripts/accuracy`."""
