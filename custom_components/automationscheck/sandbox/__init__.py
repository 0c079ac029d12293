"""Plays scenarios and recorded history on a copy of the home, in a child process that can touch nothing."""
