"""The states and actions of each domain, said once."""
