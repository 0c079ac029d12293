"""Reads what only a running Home Assistant has: traces, calls and integrations that are loading."""
