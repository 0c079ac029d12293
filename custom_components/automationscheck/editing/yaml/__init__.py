"""Makes edits in YAML files as they are written, so that all else in them stays byte for byte."""
