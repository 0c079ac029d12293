"""Normalises the values in an action's data as the action's schema would."""

from collections.abc import Callable
from typing import Any

from homeassistant.helpers import config_validation as cv
import probatio

from ..logic.value_sets import canonical
from ..templates.evaluate.symbols import Choice, Symbol, lift, unknown
from .durations import time_period


def _numbers(values: Any) -> list[Any]:
    numbers = [float(value) for value in values]
    return [int(number) if number.is_integer() else number for number in numbers]


_VALIDATORS: dict[str, Callable[[Any], Any]] = {
    **dict.fromkeys(("away_mode", "is_volume_muted", "oscillating", "shuffle"), cv.boolean),
    **dict.fromkeys(("hs_color", "rgb_color", "rgbw_color", "rgbww_color", "xy_color"), _numbers),
    "color_name": lambda name: cv.string(name).replace(" ", "").lower(),
    "date": lambda value: str(cv.date(value)),
    "datetime": lambda value: str(cv.datetime(value)),
    "duration": lambda value: str(time_period(value)),
    "time": lambda value: str(cv.time(value)),
}


def coerced(field: str, value: Any) -> Any:
    """Return a field's value as the entity receives it, or an unknown value if the schema rejects it."""
    if field not in _VALIDATORS:
        return value
    if isinstance(value, Choice):
        return lift(("coerced", field), lambda each: coerced(field, each), value)
    try:
        return value if isinstance(value, Symbol) else _VALIDATORS[field](value)
    except probatio.Invalid, OverflowError, TypeError, ValueError:
        return unknown(field, canonical(value))
