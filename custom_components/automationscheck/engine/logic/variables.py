"""The variables that are not an entity's own state or attribute."""

from .formulas import Formula, In, SkippedIfMissing, Var, equals
from .values import span

DAY = 86_400
CLOCK = Var("clock")
"""Seconds since midnight."""
SECOND = Var("clock", "second")
WEEKDAY = Var("clock", "weekday")
"""Monday is 0."""
MONTH = Var("clock", "month")
"""January is 1."""

SUN = Var("sun")
"""Seconds, on a day so long that no offset from sunrise reaches one from sunset."""
SUN_EVENTS = {"sunrise": 1_000_000, "sunset": 2_000_000}
SUN_DAY = 3_000_000

EVENT = "event"
"""Owns the fields of the event, message or request that fired the trigger, by dotted path."""
UNREAD = "unread"
"""Owns the outcomes of opaque tests."""
FAULTS = Var("faults")
AFTER_TEMPLATE_ERROR = equals(FAULTS, "mended")
"""Stands where a condition raises. It never really holds, but lets what follows be read for faults."""

# Attributes of an entity's state object. Moments are in seconds from now, so never above zero.
LAST_CHANGED = "@last_changed"
LAST_UPDATED = "@last_updated"
LAST_TRIGGERED = "last_triggered"
MOMENTS = frozenset({LAST_CHANGED, LAST_UPDATED, LAST_TRIGGERED})
JUST_NOW = -0.001
"""Not zero, which a template would take for false."""
CONTEXT = "@context."
SOME_PARENT = "a change"
"""Stands for the `parent_id` of a run that a change or an event started."""
ZONE = "@in."
"""Followed by a zone's entity id: whether the entity is in it."""


def sun_is_up(when: int) -> Formula:
    """Between sunrise and sunset."""
    return In(SUN.at(when), span(*SUN_EVENTS.values(), from_low=True), numeric=True)


def context_of(automation: str) -> str:
    """Stands for the context id of an automation's run."""
    return f"the context of {automation}"


def is_telling(fact: In) -> bool:
    """Any time of day at all, or the second within a minute, is not worth saying."""
    if isinstance(fact, SkippedIfMissing) or fact.var[:2] == FAULTS[:2]:
        return False
    return fact.var[:2] != SECOND[:2] and bool(
        fact.values.edges or fact.var.entity not in (CLOCK.entity, SUN.entity)
    )
