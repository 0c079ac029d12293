"""An automation or script as a tree, whatever its spelling, and the templates in it."""
