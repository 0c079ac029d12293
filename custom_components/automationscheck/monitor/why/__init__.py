"""Answers the `why` action from the journal and from Home Assistant's traces."""
