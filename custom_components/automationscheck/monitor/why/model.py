"""An answer as data, before it is put into words."""

from typing import Any, NamedTuple

from homeassistant.util import dt as dt_util

from ...engine.model.home import Routine
from ...engine.model.messages import Argument, Duration, Text, Timestamp

# Beyond each of these, smaller units are left out.
_ROUNDING = ((2 * 3600, 3600), (90, 60), (0, 1))


class WhyEvent(NamedTuple):
    """A change of an entity, or a run."""

    time: float
    sentences: list[Text]
    keys: dict[str, Any]
    """What the response adds for it."""
    routines: list[Routine]
    """Those that it speaks of."""
    trace: tuple[Routine, str] | None = None
    state: Argument = None


class WhyAnswer(NamedTuple):
    """The newest comes first."""

    happenings: list[WhyEvent]
    since: float
    """How far back it can see."""
    remarks: list[Text]
    routines: list[Routine]
    """Those that the remarks speak of."""


def instant(timestamp: float) -> Timestamp:
    """Today's needs no date."""
    day = dt_util.as_local(dt_util.utc_from_timestamp(timestamp)).date()
    return Timestamp(timestamp, day == dt_util.now().date())


def roughly(seconds: float) -> Duration:
    """As one would say it."""
    unit = next(unit for least, unit in _ROUNDING if seconds >= least)
    if abs(seconds - 60) < 1:
        unit = 60
    return Duration(round(seconds / unit) * unit)
