"""Calculates the earliest and latest times of sunrise and sunset at a location, over a whole year."""

from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from math import ceil, floor
from typing import NamedTuple
from zoneinfo import ZoneInfo

from astral import Observer, sun  # type: ignore[import-untyped]

from ..logic.special_variables import DAY

_HOUR = 3600
# Any year will do in which each time zone follows its latest rules.
_FIRST_DAY = date(2030, 1, 1)
_STEP = timedelta(days=7)
# Covers the days between two samples, and other years.
_MARGIN = 180

type Range = tuple[float, float]


class HomeLocation(NamedTuple):
    """The coordinates, elevation and time zone of a home."""

    latitude: float
    longitude: float
    elevation: float
    time_zone: str


class Daylight(NamedTuple):
    """The yearly ranges of sunrise, sunset and day length, in seconds. Times can spill into other days."""

    sunrise: Range
    sunset: Range
    length: Range


USUAL = Daylight((3 * _HOUR, 10 * _HOUR), (15 * _HOUR, 23 * _HOUR), (5 * _HOUR, 20 * _HOUR))
"""The daylight ranges of the places where most people live, for a home whose location is unknown."""


@lru_cache(maxsize=4)
def daylight_at(site: HomeLocation) -> Daylight:
    """Calculate the daylight ranges at a location by sampling one day in each week."""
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
    """Return the minimum and maximum with a margin, in whole minutes because messages can show them."""
    return floor((min(values) - _MARGIN) / 60) * 60, ceil((max(values) + _MARGIN) / 60) * 60


def _half_day(observer: Observer, day: date, noon: datetime) -> float:
    try:
        length = (sun.sunset(observer, day) - sun.sunrise(observer, day)).total_seconds() % DAY
    except ValueError:
        # The sun neither rises nor sets: at noon it is well up, or at the horizon at most.
        return DAY / 2 if sun.elevation(observer, noon) > 10 else 0
    # Close to the midnight sun, the days between two samples grow by hours.
    return DAY / 2 if length > 22 * _HOUR else length / 2
