"""Finds the faults in a `Home`. It never touches `hass`, so it runs in a thread or on its own."""
