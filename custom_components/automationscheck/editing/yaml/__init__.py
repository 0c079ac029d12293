"""Edits YAML files in place, leaving everything else in them unchanged byte for byte."""
