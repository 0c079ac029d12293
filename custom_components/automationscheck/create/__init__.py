"""Checks and saves new automations.

`draft`, `errors`, `ids` and `transport` serve the client, so they import nothing of Home Assistant's.
"""
