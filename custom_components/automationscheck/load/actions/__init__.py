"""Lists Home Assistant's actions, and validates calls against their schemas."""
