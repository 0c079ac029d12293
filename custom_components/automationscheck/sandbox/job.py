"""Builds the job for the child: the copy of the home as plain data, and what to play on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from enum import Enum
import pickle
from typing import Any
from zoneinfo import ZoneInfo

from homeassistant.helpers.json import json_bytes
from homeassistant.helpers.template import Template
from homeassistant.util import dt as dt_util
from homeassistant.util.json import json_loads

from ..engine.config.key_spellings import TARGET_KEYS
from ..engine.domains.states import domain_of
from .child.device_commands import Values
from .child.integrations import DEVICE_DOMAINS
from .home_copy import HomeCopy, Part
from .reach import EVERYTHING, TIME, Reach, Reached, event, minute
from .scenario import Scenario, timestamp
from .unsupported import supported

PROCESSOR_SECONDS = 120
MOST_ENTRIES = 5000
MOST_LANE_STATES = 2000
_DAY_MINUTES = 24 * 60

type HistoryEntry = tuple[float, str, str, Any]
"""A timestamp, then `set`, `event`, `call`, `stop` or `start`, then a name and its values or data."""


@dataclass
class Play:
    """One run of the copy from a fresh start."""

    copy: HomeCopy
    parts: list[Part]
    reached: Reached
    start: float
    seconds: float
    steps: Sequence[dict[str, Any]] = ()
    given: Mapping[str, Values] = field(default_factory=dict)
    replays: bool = False
    """Whether the job's history is the input."""
    kinds: tuple[str, ...] = ("call", "change", "error", "run", "trace")
    lanes: frozenset[str] = frozenset()
    """The entities whose states the child lists over time."""
    longest_lane: int = MOST_LANE_STATES
    most_entries: int = MOST_ENTRIES
    processor_seconds: int = PROCESSOR_SECONDS


def scenario_play(copy: HomeCopy, reach: Reach, scenario: Scenario) -> Play:
    """Return the play of a scenario, with the parts that it can reach."""
    zone = dt_util.get_time_zone(copy.core["time_zone"]) or dt_util.UTC
    start = timestamp(scenario.at, zone) if scenario.at else copy.taken_at
    changed, commanded = {TIME, *(name for name, _ in scenario.values("set"))}, set[str]()
    minutes = range(-1, min(int(scenario.seconds) // 60 + 2, 2 * _DAY_MINUTES))
    changed.update(minute(datetime.fromtimestamp(start + 60 * each, zone).time()) for each in minutes)
    for step in scenario.steps:
        if "action" in step:
            target = {key: step["data"][key] for key in TARGET_KEYS if key in step["data"]}
            commanded |= reach.commanded_by(step | {"target": target})
        elif "event" in step:
            changed.add(event(step["event"]))
        elif "restart" in step:
            changed.update(name for part in copy.parts for name in part.provides)
            commanded.add(EVERYTHING)
    reached = reach.of(changed, commanded)
    # The real sun would overrule the scenario within minutes.
    sets_the_sun = any(name == "sun.sun" for name, _ in scenario.values("set"))
    parts = [
        part
        for part in copy.parts
        if not reached.changed.isdisjoint(part.provides) or not copy.states.keys() >= {*part.provides}
        if not (sets_the_sun and "sun.sun" in part.provides)
    ]
    return Play(copy, parts, reached, start, scenario.seconds, scenario.steps, scenario.states)


def unknown_entity(copy: HomeCopy, reach: Reach, scenario: Scenario) -> str | None:
    """Return an entity of the scenario that the home neither has nor names, which must be mistyped."""
    known = {*copy.states, *(name for part in copy.parts for name in part.provides)}
    names = (name for name, _ in scenario.values("set", "expect") if name not in known)
    return next((name for name in names if not reach.index.naming(name)), None)


class Job:
    """Holds the plays for one child. All start from the states and registries of the first one's copy."""

    def __init__(self, plays: Sequence[Play], history: Sequence[HistoryEntry] = ()) -> None:
        """Put the job into bytes. This blocks."""
        self.plays = plays
        self.replaced: dict[Part, set[tuple[str, str]]] = {
            part: set() for play in plays for part in play.parts
        }
        """For each part, the role and integration of what the child cannot load."""
        copy, numbers = plays[0].copy, {part: number for number, part in enumerate(self.replaced)}
        responses = {name: each.response for name, each in copy.home.inventory.actions.items()}
        parts = [vars(part) | {"config": supported(part.config, own)} for part, own in self.replaced.items()]
        stand_ins = (f"{domain}.device_action" for each in self.replaced.values() for _, domain in each)
        names = (
            "core",
            "created_scenes",
            "customize",
            "entries",
            "macros",
            "platforms",
            "restore_data",
            "taken_at",
        )
        data = {
            **{name: getattr(copy, name) for name in names},
            "states": copy.states,
            "parts": parts,
            # An empty mapping says that any action may exist.
            "actions": responses | dict.fromkeys(stand_ins, "none")
            if "action" in copy.home.inventory.complete
            else {},
            "plays": [_play_data(play, [numbers[part] for part in play.parts]) for play in plays],
        }
        registries = json_loads(json_bytes(copy.registries))
        self.data = pickle.dumps(plain_data(data) | {"registries": registries, "history": history})


def _play_data(play: Play, parts: list[int]) -> dict[str, Any]:
    own = {name: value for name, value in vars(play).items() if name not in ("copy", "reached")}
    return own | {
        "parts": parts,
        "domains": sorted(DEVICE_DOMAINS & set(map(domain_of, play.reached.commanded))),
    }


def plain_data(value: Any) -> Any:
    """Return a value in Python's own types, so that reading it in the child imports and runs nothing."""
    if value is None or type(value) in (str, int, float, bool, date, timedelta):
        return value
    if isinstance(value, Mapping):
        return {plain_data(key): plain_data(item) for key, item in value.items()}
    if isinstance(value, Enum):
        return plain_data(value.value)
    if isinstance(value, datetime):
        zone = value.tzinfo
        return datetime.fromtimestamp(value.timestamp(), zone if isinstance(zone, ZoneInfo | None) else UTC)
    for kind in (list, tuple, set, frozenset):
        if isinstance(value, kind):
            return kind(map(plain_data, value))
    for number in (int, float):
        if isinstance(value, number):
            return number(value)
    if isinstance(value, Template):
        return str(value.template)
    return value if type(value) is time else str(value)
