"""Loads the configuration other than automations and scripts that names entities."""
