"""Builds the trigger and condition candidates that name no entity: the clock, the sun and who is home."""

from collections.abc import Iterator
from functools import partial

from ..parse.phrases import words
from .entity_conditions import FOR, OFFLINE, held
from .model import Candidate, Config, Keywords, Param, ParamValues, duration
from .targets import Target

_WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS = {"weekdays": _WEEK[:5], "workdays": _WEEK[:5], "weekends": _WEEK[5:]} | {day: (day,) for day in _WEEK}
_DAY_OPTIONS = {name: name for name in _DAYS}
_ON_DAYS = Param("days", "Only on", "enum", options=_DAY_OPTIONS)
# The pattern starts afresh each hour and day, so only these are even.
_INTERVALS = (1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30, 60, 120, 180, 240, 360, 480, 720)


def time_and_presence_candidates(targets: list[Target]) -> list[Candidate]:
    """Return the candidates for times of day, the sun and who is home."""
    return [*_clock(), *_sun(), *_presence(targets)]


def _days(values: ParamValues) -> Config:
    return {"weekday": [day[:3] for day in _DAYS[values["days"]]]} if "days" in values else {}


def _window(values: ParamValues) -> Config:
    bounds = {key: values[key] for key in ("after", "before") if key in values}
    return {"condition": "time"} | bounds | _days(values)


def _at(key: str, values: ParamValues) -> Config:
    return {"trigger": "time", "at": values[key]} | _days(values)


def _every(values: ParamValues) -> Config:
    minutes = int(values["every"])
    pattern = {"minutes": f"/{minutes}"} if minutes < 60 else {"hours": f"/{minutes // 60}"}
    return {"trigger": "time_pattern", **pattern}


def _clock() -> Iterator[Candidate]:
    at, after, before = (Param(key, key.title(), "clock", required=True) for key in ("at", "after", "before"))
    time = words("time clock")
    yield Candidate(
        "time.at",
        "Time: At a time of day",
        Keywords(),
        params=(at, _ON_DAYS),
        allows=time,
        by_value=time,
        forms={"trigger": partial(_at, "at")},
    )
    yield Candidate(
        "time.after",
        "Time: After a time, until midnight",
        Keywords.of("after | past"),
        params=(after, _ON_DAYS),
        allows=time,
        forms={"trigger": partial(_at, "after"), "condition": _window},
    )
    # No trigger: "the lamp on between 6 pm and 11 pm" would never switch it off.
    yield Candidate(
        "time.between",
        "Time: Between two times",
        Keywords.of("between and | from"),
        params=(after, before, _ON_DAYS),
        allows=time,
        forms={"condition": _window},
    )
    yield Candidate(
        "time.before",
        "Time: Before a time, from midnight",
        Keywords.of("before"),
        params=(before, _ON_DAYS),
        allows=time,
        forms={"condition": _window},
    )
    yield Candidate(
        "time.days",
        "Time: On certain days",
        Keywords(),
        params=(Param("days", "Days", "enum", required=True, options=_DAY_OPTIONS),),
        by_value=words("today"),
        forms={"condition": _window},
    )
    intervals = {str(minutes): str(minutes) for minutes in _INTERVALS}
    yield Candidate(
        "time_pattern.every",
        "Time: Every so many minutes",
        Keywords.of("every"),
        params=(Param("every", "Interval", "minutes", "min", required=True, options=intervals),),
        forms={"trigger": _every},
    )


def _sun_event(event: str, values: ParamValues) -> Config:
    config = {"trigger": "sun", "event": event}
    if offset := values.get("offset"):
        clock = "{hours:02}:{minutes:02}:{seconds:02}".format(**duration(abs(offset)))
        config["offset"] = f"-{clock}" if offset < 0 else clock
    return config


def _sun_window(_: ParamValues, **bounds: str) -> Config:
    return {"condition": "sun", **bounds}


def _sun() -> Iterator[Candidate]:
    offset = Param("offset", "Offset, negative for before", "minutes", "min", "0", low=-720, high=720)
    night = "dark | after dark | night | nighttime | sun down"
    for event, other, key, name, keywords in (
        ("sunset", "sunrise", "down", "Is down (dark, night)", night),
        ("sunrise", "sunset", "up", "Is up (daytime)", "daytime | daylight | during day | sun up"),
    ):
        trigger = partial(_sun_event, event)
        yield Candidate(
            f"sun.{event}",
            f"Sun: At {event}",
            Keywords.of(event),
            params=(offset,),
            forms={"trigger": trigger},
        )
        yield Candidate(
            f"sun.before_{event}",
            f"Sun: Before {event}, from midnight",
            Keywords.of(f"before {event}"),
            forms={"condition": partial(_sun_window, before=event)},
        )
        yield Candidate(
            f"sun.{key}",
            f"Sun: {name}",
            Keywords.of(f"{keywords} | after {event}"),
            allows=words("outside during"),
            forms={"trigger": trigger, "condition": partial(_sun_window, after=event, before=other)},
        )


def _presence(targets: list[Target]) -> Iterator[Candidate]:
    if not (people := sorted(target.id for target in targets if target.domain == "person")):
        return
    arrives = {"trigger": "state", "entity_id": people, "not_from": list(OFFLINE), "to": "home"}
    is_home = {"condition": "state", "entity_id": people, "match": "any", "state": "home"}
    yield Candidate(
        "home.anyone",
        "Home: Someone arrives or is home",
        Keywords.of("someone home | someone arrive"),
        allows=words("arrive come back"),
        forms={"trigger": lambda _: arrives, "condition": lambda _: is_home},
    )
    if any(target.id == "zone.home" for target in targets):
        empty = {"entity_id": "zone.home", "below": 1}
        yield Candidate(
            "home.nobody",
            "Home: Everyone has left, nobody is home",
            Keywords.of("nobody home | everyone leave | everyone away | last person leave"),
            params=(FOR,),
            allows=words("home house"),
            forms={
                "trigger": lambda values: {"trigger": "numeric_state", **empty} | held(values),
                "condition": lambda values: None if held(values) else {"condition": "numeric_state", **empty},
            },
        )
