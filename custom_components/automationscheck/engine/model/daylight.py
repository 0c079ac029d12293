"""When the sun can rise and set at a place, over a whole year."""

from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from math import ceil, floor
from typing import NamedTuple
from zoneinfo import ZoneInfo

from astral import Observer, sun  # type: ignore[import-untyped]

from ..logic.variables import DAY

_HOUR = 3600
# Any year will do in which each time zone follows its latest rules.
_FIRST_DAY = date(2030, 1, 1)
_STEP = timedelta(days=7)
# Covers the days between two samples, and other years.
_MARGIN = 180

type Range = tuple[float, float]


class HomeLocation(NamedTuple):
    """Where a home is."""

    latitude: float
    longitude: float
    elevation: float
    time_zone: str


class Daylight(NamedTuple):
    """The least and the most, in seconds. Clock times can lie before or after the day that they belong to."""

    sunrise: Range
    sunset: Range
    length: Range


USUAL = Daylight((3 * _HOUR, 10 * _HOUR), (15 * _HOUR, 23 * _HOUR), (5 * _HOUR, 20 * _HOUR))
"""Where most people live."""


@lru_cache(maxsize=4)
def daylight_at(site: HomeLocation) -> Daylight:
    """From one day in each week."""
    observer, zone = Observer(*site[:3]), ZoneInfo(site.time_zone)
    rises, sets, lengths = [], [], []
    for week in range(53):
        day = _FIRST_DAY + week * _STEP
        noon = sun.noon(observer, day)
        half = _half_day(observer, day, noon)
        lengths.append(2 * half)
        # The extremes lie beside a change to or from summer time, which falls between two samples.
        for near in (noon - _STEP, noon + _STEP):
            shift = near.astimezone(zone).utcoffset() or timedelta()
            clock = (noon + shift - datetime.combine(day, time(), UTC)).total_seconds() % DAY
            rises.append(clock - half)
            sets.append(clock + half)
    return Daylight(_range(rises), _range(sets), _range(lengths))


def _range(values: list[float]) -> Range:
    """In whole minutes, since messages can show it."""
    return floor((min(values) - _MARGIN) / 60) * 60, ceil((max(values) + _MARGIN) / 60) * 60


def _half_day(observer: Observer, day: date, noon: datetime) -> float:
    try:
        length = (sun.sunset(observer, day) - sun.sunrise(observer, day)).total_seconds() % DAY
    except ValueError:
        # The sun neither rises nor sets: at noon it is well up, or at the horizon at most.
        return DAY / 2 if sun.elevation(observer, noon) > 10 else 0
    # Close to the midnight sun, the days between two samples grow by hours.
    return DAY / 2 if length > 22 * _HOUR else length / 2
