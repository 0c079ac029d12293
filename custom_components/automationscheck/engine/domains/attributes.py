"""Lists the names that people read as attributes, although Home Assistant gives no entity such a one."""

STATE_FIELDS = frozenset({"last_changed", "last_reported"})
"""The fields of a state object that are not among its attributes. Many devices do report `last_updated`."""

REMOVED = {"light": frozenset({"color_temp", "max_mireds", "min_mireds"}), "weather": frozenset({"forecast"})}
"""The attributes that Home Assistant has removed, by domain."""


def unusual_attributes(domain: str) -> frozenset[str]:
    """Return the names that an entity has as attributes only if its integration or its user adds them."""
    return STATE_FIELDS | REMOVED[domain] if domain in REMOVED else STATE_FIELDS
