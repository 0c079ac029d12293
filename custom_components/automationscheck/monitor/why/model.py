"""The answer of the `why` action as data, before it is rendered."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from homeassistant.util import dt as dt_util

from ...engine.model.home import Routine
from ...engine.model.messages import Duration, Text, Timestamp, Value

# Beyond each of these, smaller units are left out.
_ROUNDING = ((2 * 3600, 3600), (90, 60), (0, 1))


class WhyEvent(NamedTuple):
    """One entry of a `why` answer: a change of an entity, or a run."""

    time: float
    sentences: list[Text]
    keys: dict[str, Any]
    """The extra keys that the response has for this event."""
    routines: list[Routine]
    """The automations and scripts that the sentences mention."""
    trace: tuple[Routine, str] | None = None
    states: Mapping[str, Value | None] = MappingProxyType({})
    """The keys of the response whose values are states, which may have to be hidden."""


class WhyAnswer(NamedTuple):
    """The answer to a `why` question: the events, newest first, and general remarks."""

    events: list[WhyEvent]
    since: float
    """The earliest time that the answer covers."""
    remarks: list[Text]
    routines: list[Routine]
    """The automations and scripts that the remarks mention."""
    limits: list[Text]
    """The sentences on what the answer cannot know, which come last."""


def instant(timestamp: float) -> Timestamp:
    """Return a timestamp as a message argument, which is shown without a date if it is today."""
    day = dt_util.as_local(dt_util.utc_from_timestamp(timestamp)).date()
    return Timestamp(timestamp, day == dt_util.now().date())


def roughly(seconds: float) -> Duration:
    """Round a duration to whole seconds, minutes or hours, as a person would say it."""
    unit = next(unit for least, unit in _ROUNDING if seconds >= least)
    if abs(seconds - 60) < 1:
        unit = 60
    return Duration(round(seconds / unit) * unit)
