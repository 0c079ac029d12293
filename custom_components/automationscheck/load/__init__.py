"""Builds the engine's `Home` from a running Home Assistant or from a configuration folder."""
