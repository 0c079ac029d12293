"""Everything that uses one entity."""
