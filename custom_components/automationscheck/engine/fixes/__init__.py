"""From a finding to edits that mend it. Nothing here writes: `rewrite` does."""
