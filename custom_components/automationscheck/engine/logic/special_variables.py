"""Defines the special variables of formulas: the clock, the sun, event fields and state metadata."""

from .formulas import Formula, In, SkippedIfMissing, Var, equals
from .value_sets import one_of, span

DAY = 86_400
CLOCK = Var("clock")
"""The time of day, in seconds since midnight."""
SECOND = Var("clock", "second")
WEEKDAY = Var("clock", "weekday")
"""The day of the week. Monday is 0."""
DAY_OF_MONTH = Var("clock", "day")
MONTH = Var("clock", "month")
"""The month of the year. January is 1."""

SUN = Var("sun")
"""The sun's phase, in seconds of a day so long that offsets from sunrise and sunset never overlap."""
SUN_EVENTS = {"sunrise": 1_000_000, "sunset": 2_000_000}

TIME_RANGES = {
    CLOCK[:2]: span(0, DAY, from_low=True),
    SECOND[:2]: span(0, 60, from_low=True),
    WEEKDAY[:2]: one_of(range(7)),
    DAY_OF_MONTH[:2]: one_of(range(1, 32)),
    MONTH[:2]: one_of(range(1, 13)),
    SUN[:2]: span(0, 3_000_000),
}
"""The values that each clock and sun variable can take."""

EVENT = "event"
"""The pseudo-entity whose attributes are the fields of the triggering event or message, by dotted path."""
UNREAD = "unread"
"""The pseudo-entity whose attributes are the outcomes of unreadable tests."""
FAULTS = Var("faults")
AFTER_TEMPLATE_ERROR = equals(FAULTS, "mended")
"""The guard after a condition that raises. It never really holds, but lets later steps be checked."""

# Attributes of an entity's state object. Timestamps are in seconds from now, so never above zero.
LAST_CHANGED = "@last_changed"
LAST_UPDATED = "@last_updated"
LAST_TRIGGERED = "last_triggered"
MOMENTS = frozenset({LAST_CHANGED, LAST_UPDATED, LAST_TRIGGERED})
JUST_NOW = -0.001
"""The timestamp of something that has just happened. It is not zero, which templates take for false."""
CONTEXT = "@context."
SOME_PARENT = "a change"
"""A placeholder for the `parent_id` of a run that a change or an event started."""
ZONE = "@in."
"""The prefix, before a zone's entity id, of an attribute that says whether the entity is in that zone."""


def sun_is_up(when: int) -> Formula:
    """Return a formula which says that the time is between sunrise and sunset."""
    return In(SUN.at(when), span(*SUN_EVENTS.values(), from_low=True), numeric=True)


def context_of(automation: str) -> str:
    """Return a placeholder for the context id of an automation's run."""
    return f"the context of {automation}"


def is_worth_showing(fact: In) -> bool:
    """Whether a fact is worth showing the user, unlike "any time of day" or the second of a minute."""
    if isinstance(fact, SkippedIfMissing) or fact.var[:2] == FAULTS[:2]:
        return False
    is_time = fact.var.entity in (CLOCK.entity, SUN.entity)
    return fact.var[:2] != SECOND[:2] and (bool(fact.values.edges) or not is_time)
