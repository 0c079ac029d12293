"""Renders findings and explanations as text, for Repairs, actions, the card and the command line."""
