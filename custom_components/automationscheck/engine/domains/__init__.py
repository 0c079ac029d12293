"""Describes the states and actions of each Home Assistant domain."""
