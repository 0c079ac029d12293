"""The `automationscheck` command: the same checks on files, with no running Home Assistant."""
