"""Things that are named and are not there, or not as they should be."""
