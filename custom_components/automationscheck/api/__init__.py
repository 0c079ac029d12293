"""Serves one table of operations as actions, websocket commands and tools for assistants."""
