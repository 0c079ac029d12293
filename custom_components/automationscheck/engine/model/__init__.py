"""The engine's data: the home that goes in, the behaviours read from it, and the findings that come out."""
