"""The REST client, and what it shares with `edit`. It imports nothing of Home Assistant's."""
