"""Everything that writes configuration: drafts, fixes and undo, through one transaction."""
