"""Edit operations on automations and scripts, and the verification that an edit does no harm."""
