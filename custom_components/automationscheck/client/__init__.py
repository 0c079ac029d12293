"""The REST client, and the code that it shares with `editing`. It imports nothing of Home Assistant's."""
