"""Reads the configuration of each automation and script into a `Behaviour`, the model that checks use."""
