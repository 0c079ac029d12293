"""Builds formulas for clock times, weekdays, sunrise and sunset."""

from datetime import time
from functools import lru_cache
from typing import Any

from homeassistant.const import WEEKDAYS
from homeassistant.util import dt as dt_util

from ...config.tree_nodes import Config, as_list
from ...domains.durations import seconds
from ...logic.formulas import TRUE, Formula, In, Var, all_of, compare
from ...logic.special_variables import CLOCK, DAY, SECOND, SUN, SUN_EVENTS, WEEKDAY
from ...logic.value_sets import Edge, Values, one_of, span
from ...model.daylight import Daylight

TIME_OF_DAY = "@time"


def time_of_day(value: Any) -> int | None:
    """Return a time as seconds since midnight, or None if the value is no time, such as an entity id."""
    parsed = value if isinstance(value, time) else dt_util.parse_time(str(value))
    return None if parsed is None else parsed.hour * 3600 + parsed.minute * 60 + parsed.second


def on_days(days: Any, when: int) -> Formula:
    """Return the formula for a `weekday` setting, which is always true if no days are given."""
    return In(WEEKDAY.at(when), one_of(map(WEEKDAYS.index, as_list(days)))) if days else TRUE


def window(config: Config, when: int) -> Formula:
    """Return the formula of a time condition. A window that ends before it starts spans midnight."""
    clock = CLOCK.at(when)
    start, end = (
        default if (value := config.get(key)) is None
        else moment if (moment := time_of_day(value)) is not None
        else Var(str(value).lower(), TIME_OF_DAY, when)
        for key, default in (("after", 0), ("before", DAY))
    )  # fmt: skip
    if isinstance(start, int) and isinstance(end, int):
        values = span(start, end, from_low=True) if start < end else ~span(end, start, from_low=True)
        inside = TRUE if (start, end) == (0, DAY) else In(clock, values)
    else:
        started, ended = ~_earlier(clock, start), ~_earlier(clock, end)
        inside = started & ~ended
        if start != 0 and end != DAY:
            inside |= ~_earlier(start, end) & (started | ~ended)
    return inside & on_days(config.get("weekday"), when)


def _earlier(first: Var | int, second: Var | int) -> Formula:
    if isinstance(first, Var) and isinstance(second, Var):
        return compare(first, "<", second)
    if isinstance(first, Var):
        assert isinstance(second, int)
        return In(first, span(high=second), numeric=True)
    assert isinstance(second, Var)
    return In(second, span(first), numeric=True)


def at_time(moment: int) -> Formula:
    """Return the formula for the clock showing this many seconds since midnight."""
    return In(CLOCK, one_of((moment,))) & In(SECOND, one_of((moment % 60,)))


@lru_cache(maxsize=64)
def pattern(hours: str | None, minutes: str | None, second: str | None) -> Formula:
    """Return the formula for the clock matching a time pattern trigger's hours, minutes and seconds."""
    minutes = "0" if minutes is None and hours is not None else minutes
    second = "0" if second is None and minutes is not None else second
    ticks = dt_util.parse_time_expression(second, 0, 59)
    edges: list[Edge] = []
    for hour in dt_util.parse_time_expression(hours, 0, 23):
        for minute in dt_util.parse_time_expression(minutes, 0, 59):
            start = hour * 3600 + minute * 60
            low, high = (start + ticks[0], 0), (start + ticks[-1], 1)
            edges += (low, high)
    return In(CLOCK, Values(edges=tuple(edges))) & In(SECOND, one_of(ticks))


def sun_moment(event: str, offset: Any) -> float:
    """Return the sun variable's value at an offset from sunrise or sunset."""
    return SUN_EVENTS[event] + ((seconds(offset) or 0) if offset else 0)


def at_sun_event(event: str, offset: float, daylight: Daylight) -> Formula:
    """Return the formula for it being `offset` seconds after sunrise or sunset."""
    # The offset may lead past the other event, or past midnight.
    rise, down = SUN_EVENTS.values()
    shortest, longest = daylight.length
    values = one_of((SUN_EVENTS[event] + offset,))
    # Each of these is the same moment, counted from the other event.
    if event == "sunrise":
        if offset > shortest:
            values |= span(down + offset - longest, down + offset - shortest)
        if daylight.sunrise[0] + offset < 0:
            values |= span(down + offset + DAY - longest, down + offset + DAY - shortest)
    else:
        if -offset > shortest:
            values |= span(rise + offset + shortest, rise + offset + longest)
        if daylight.sunset[1] + offset >= DAY:
            values |= span(rise + offset - DAY + shortest, rise + offset - DAY + longest)
    return In(SUN, values)


def sun_window(config: Config, when: int) -> Formula:
    """Return the formula of a sun condition. Only "after sunset, before sunrise" spans midnight."""
    sides = {
        key: sun_moment(str(config[key]).lower(), config.get(f"{key}_offset"))
        for key in ("after", "before")
        if config.get(key)
    }
    tests = [
        In(SUN.at(when), span(moment, from_low=True) if key == "after" else span(high=moment), numeric=True)
        for key, moment in sides.items()
    ]
    overnight = (str(config.get("after")).lower(), str(config.get("before")).lower()) == ("sunset", "sunrise")
    return tests[0] | tests[1] if overnight else all_of(tests)
