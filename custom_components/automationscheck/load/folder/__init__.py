"""Builds a `Home` from a configuration folder, without a running Home Assistant."""
