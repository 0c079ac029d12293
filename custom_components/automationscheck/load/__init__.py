"""Turns what Home Assistant knows into the engine's plain `Home`."""
