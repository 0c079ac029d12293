"""Writes configuration: saves drafts, applies fixes and undoes both, all through one transaction."""
