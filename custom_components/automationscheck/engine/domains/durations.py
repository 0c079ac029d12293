"""Reads a duration in any of the formats that Home Assistant accepts."""

from datetime import timedelta
from typing import Any

from homeassistant.helpers import config_validation as cv
import probatio

from ..templates.evaluate.symbols import Symbol

_UNITS = ("days", "hours", "minutes", "seconds", "milliseconds")
# A bound on the count of one unit, far below what would overflow a `timedelta`.
_MANY_UNITS = 1_000_000


def time_period(duration: Any) -> timedelta:
    """Validate a duration as `cv.time_period` does, whose failed attempts keep the whole stack alive."""
    if isinstance(duration, timedelta):
        return duration
    as_text = cv.time_period_str if ":" in str(duration) else cv.time_period_seconds
    period: timedelta = (cv.time_period_dict if isinstance(duration, dict) else as_text)(duration)
    return period


def seconds(duration: Any) -> float | None:
    """Return a duration in any of Home Assistant's formats as seconds, or None if it is not a constant."""
    if isinstance(duration, Symbol):
        return None
    if isinstance(duration, dict) and duration and all(map(_is_whole_units, duration.items())):
        return timedelta(**duration).total_seconds()
    try:
        return time_period(duration).total_seconds()
    except probatio.Invalid, OverflowError, ValueError:
        return None


def _is_whole_units(part: tuple[Any, Any]) -> bool:
    """Whether a (unit, count) pair is a plain integer as the editor writes it, and needs no schema."""
    unit, count = part
    return unit in _UNITS and type(count) is int and 0 <= count < _MANY_UNITS
