"""Judges the integration by what a real Home Assistant does. Run it through `scripts/accuracy`."""
