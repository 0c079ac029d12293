"""Validates a scenario, and brings its steps into the one form that the child plays."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, time, tzinfo
from typing import Any

from homeassistant.const import MAX_LENGTH_STATE_STATE
from homeassistant.helpers import config_validation as cv
from homeassistant.util import dt as dt_util
import probatio

from .child.device_commands import Values

MOST_DAYS = 100
MOST_STEPS = 10_000
_YEARS = range(1971, 2200)


def _state(value: Any) -> str:
    """Return a state as text. YAML reads `on` and `off` without quotation marks as booleans."""
    state = ("on" if value else "off") if isinstance(value, bool) else cv.string(value)
    if len(state) > MAX_LENGTH_STATE_STATE:
        raise probatio.Invalid(f"a state has at most {MAX_LENGTH_STATE_STATE} characters")
    return state


_WITH_ATTRIBUTES = probatio.Schema({"state": _state, "attributes": {str: object}})


def _values(value: Any) -> Values:
    given = _WITH_ATTRIBUTES(value if isinstance(value, dict) else {"state": value})
    return dict(given.pop("attributes", {}) | given)


def _wait(value: Any) -> float:
    try:
        return float(cv.positive_time_period(value).total_seconds())
    except probatio.Invalid, OverflowError, ValueError:
        raise probatio.Invalid(
            f"a wait is a number of seconds or a time such as 00:05:00, not {value}"
        ) from None


def moment(value: Any) -> datetime | time:
    """Validate a date and time, or a time of today."""
    parsed = value if isinstance(value, (datetime, time)) else None
    if parsed is None and not isinstance(value, (int, float)):
        parsed = dt_util.parse_datetime(str(value)) or dt_util.parse_time(str(value))
    if parsed is None or (isinstance(parsed, datetime) and parsed.year not in _YEARS):
        raise probatio.Invalid(f'{value} is no date and time such as "2026-03-01 22:00"')
    return parsed


def timestamp(at: datetime | time, zone: tzinfo) -> float:
    """Return the timestamp of a moment, which is in the home's time zone unless it names another."""
    whole = at if isinstance(at, datetime) else datetime.combine(dt_util.now(zone).date(), at)
    return whole.replace(tzinfo=whole.tzinfo or zone).timestamp()


_STATES = probatio.Schema({cv.entity_id: _values})
_STEPS: dict[str, dict[Any, Any]] = {
    "set": {"set": _STATES},
    "wait": {"wait": _wait},
    "event": {
        "event": probatio.All(cv.string, probatio.Length(1, 64)),
        probatio.Optional("event_data", default=dict): dict,
    },
    "action": {"action": cv.service, "target": cv.TARGET_SERVICE_FIELDS, "data": dict},
    "restart": {"restart": probatio.All(cv.boolean, probatio.IsTrue("restart can only be true"))},
    "expect": {"expect": _STATES},
}


def _step(value: Any) -> dict[str, Any]:
    kinds = [key for key in _STEPS if key in value] if isinstance(value, dict) else []
    if len(kinds) != 1:
        found = ", ".join(map(str, value)) if isinstance(value, dict) else value
        raise probatio.Invalid(f"a step has one of the keys {', '.join(_STEPS)}, but this one has: {found}")
    step: dict[str, Any] = probatio.Schema(_STEPS[kinds[0]])(value)
    if "action" in step:
        return {"action": step["action"], "data": step.get("data", {}) | step.get("target", {})}
    return step


def _not_too_long(steps: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if sum(step.get("wait", 0) for step in steps) > MOST_DAYS * 86_400:
        raise probatio.Invalid(f"a scenario can wait for at most {MOST_DAYS} days in all")
    return steps


SCENARIO_FIELDS: dict[Any, Any] = {
    probatio.Optional("at"): moment,
    probatio.Optional("states", default=dict): _STATES,
    probatio.Required("steps"): probatio.All(list, probatio.Length(max=MOST_STEPS), [_step], _not_too_long),
}


@dataclass(frozen=True)
class Scenario:
    """The validated fields of a scenario."""

    steps: list[dict[str, Any]]
    states: dict[str, Values]
    at: datetime | time | None = None

    @classmethod
    def of(cls, fields: Mapping[str, Any]) -> Scenario:
        """Make a scenario from the result of `SCENARIO_FIELDS`."""
        return cls(fields["steps"], fields["states"], fields.get("at"))

    def values(self, *kinds: str) -> Iterator[tuple[str, Values]]:
        """Yield each entity in the given states and in the steps of these kinds, with its values there."""
        yield from self.states.items()
        yield from (pair for step in self.steps for kind in kinds for pair in step.get(kind, {}).items())

    @property
    def seconds(self) -> float:
        """About how long the scenario lasts."""
        return sum(step.get("wait", 0) + 1 for step in self.steps)
