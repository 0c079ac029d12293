"""Evaluates the template functions and objects that read the home, such as `states`, `now` and `expand`."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from datetime import time, timedelta
from functools import lru_cache
from typing import Any

from homeassistant.util import dt as dt_util

from ...logic.formulas import FALSE, NOW, STATE, TRUE, Formula, In, Var, any_of, equals
from ...logic.special_variables import (
    CLOCK,
    CONTEXT,
    DAY_OF_MONTH,
    EVENT,
    LAST_CHANGED,
    LAST_UPDATED,
    MOMENTS,
    MONTH,
    WEEKDAY,
    context_of,
)
from ...logic.value_sets import DOWN, span
from ...model.catalog import Catalog
from ...model.home import LISTING_FUNCTIONS
from . import value_types
from .filtered_lists import Subset, members_of, subset
from .operators import comparison, constant, truth
from .symbols import (
    FAILED,
    UNDEFINED,
    Choice,
    ClockText,
    Handle,
    Now,
    Record,
    Ref,
    Symbol,
    SymbolList,
    TodayAt,
    Undefined,
    boolean,
    choice,
    lift,
    sequence,
    unknown,
)

type ReadState = Callable[[str, str], Any]
"""A function that returns an entity's attribute or state at the current point of the run."""

_SPREAD_STATES = 32
READING = ("has_value", "is_state", "is_state_attr", "state_attr", "states")
"""The names of the functions, filters and tests that read one entity."""
THIS_KEYS = ("attributes", "context", "entity_id", "last_changed", "last_reported", "last_updated", "state")
"""The keys of `this` in an automation or script, where it is a plain mapping and not a state object."""


class HomeFunctions:
    """Evaluates the template functions that read states and the time, at one point of a run."""

    def __init__(self, catalog: Catalog, read: ReadState, when: int, clock: int | None = None) -> None:
        """Read states at point `when` of the run, and the time of day at point `clock` if that is given."""
        self.catalog, self.read, self.when = catalog, read, when
        self.clock = when if clock is None else clock
        self.moment: Hashable = when
        """A key that is equal only where reading the home gives the same, for results that are cached."""
        self.limited = False
        """Whether Home Assistant renders the template as a limited one, which cannot read the home."""

    def call(self, name: str, text: str, *args: Any) -> Any:
        """Return the result of a function, filter or test that reads the home, or None for any other."""
        match name, args:
            case (("now" | "utcnow"), ()):
                return Now(self.clock, local=name == "now")
            case "as_local", (Now() as now,):
                return replace(now, local=True)
            case (("as_timestamp" | "as_datetime"), (Now() as now, *_)):
                return replace(now, stamp=name == "as_timestamp")
            case "today_at", (() | (str(),)):
                return self._today_at(*args)
            case "expand", _:
                return self._expand(args)
            case _, (Undefined(), *_) if name in READING:
                return FAILED
            case (("as_timestamp" | "as_datetime" | "as_local"), (Ref(var=var) as moment, *_)):
                return moment if var.attribute in MOMENTS else None
            case "states", (str(entity_id),):
                return self._state(entity_id)
            case "states", (str(entity_id), _) if not entity_id.lower().startswith("sensor."):
                return self._state(entity_id)  # The second argument only rounds a sensor's state.
            case "has_value", (str(entity_id),):
                return boolean(~self._is(self._state(entity_id), list(DOWN), text))
            case "is_state", (str(entity_id), wanted):
                return boolean(self._is(self._state(entity_id), wanted, text))
            case "state_attr", (str(entity_id), str(attribute)):
                value = self._attribute(entity_id.lower(), attribute)
                return Absent if value is None else value
            case "is_state_attr", (str(entity_id), str(attribute), wanted):
                return lift(("eq", text), _equal, self._attribute(entity_id.lower(), attribute), wanted)
            case _, (str(item),) if name in LISTING_FUNCTIONS:
                return self.catalog.listed(name, item)
        return None

    def _today_at(self, moment: str = "00:00") -> Any:
        if (parsed := dt_util.parse_time(moment)) is None:
            return None
        seconds = parsed.hour * 3600 + parsed.minute * 60 + parsed.second
        key, reads = unknown("today_at", seconds).key, frozenset({CLOCK.at(self.clock)})
        return TodayAt(key, reads, self.clock, type=value_types.MOMENT, seconds=seconds)

    def _expand(self, args: tuple[Any, ...]) -> Any:
        """Evaluate `expand`: return the state objects of the named entities, with groups expanded."""
        guards: dict[str, Formula] = {}
        todo, ordered = [(TRUE, arg) for arg in args], True
        while todo:
            guard, item = todo.pop()
            if isinstance(item, Handle) and item.kind == "state" and item.when == self.when:
                item = item.name
            if (inner := members_of(item)) is not None:
                todo += [(guard & test, each) for test, each in inner]
                ordered &= not isinstance(item, Subset)
            elif isinstance(item, str) and "." in item:
                if (leaves := self._leaves(item.lower())) is None:
                    return None
                ordered &= len(leaves) == 1
                guards |= {leaf: guards.get(leaf, FALSE) | guard for leaf in leaves}
            elif isinstance(item, (Symbol, dict, list, tuple)) and item is not UNDEFINED:
                return None
        states = [(guard, Handle("state", entity_id, self.when)) for entity_id, guard in guards.items()]
        return sequence([state for _, state in states]) if ordered else subset(states)

    def _leaves(self, entity_id: str) -> tuple[str, ...] | None:
        """Return the entities that `expand` gives for an id, or None for a zone or unknown group members."""
        leaves = self.catalog.leaves(entity_id)
        unsure = self.catalog.is_reshaped(entity_id) or any(e.startswith(("group.", "zone.")) for e in leaves)
        return None if unsure else leaves

    def _state(self, entity_id: str) -> Any:
        return self.read(entity_id.lower(), STATE) if "." in entity_id else "unknown"

    def _attribute(self, entity_id: str, attribute: str) -> Any:
        entity = self.catalog[entity_id]
        lasting = {"entity_id": entity.members, "options": entity.options}.get(attribute)
        if lasting and not self.catalog.is_reshaped(entity_id):
            return list(lasting)
        return self.read(entity_id, attribute) if "." in entity_id else None

    def _is(self, state: Any, wanted: Any, text: str) -> Any:
        states = wanted if isinstance(wanted, list) else [wanted]
        return any_of([truth(lift("eq", _equal, state, each), text) for each in states])

    def spread(self, value: Any) -> Any:
        """Expand an entity's state into a choice of its possible states, so text operations can use it."""
        if isinstance(value, Ref) and value.kind != "number" and value.var.attribute == STATE:
            states = self.catalog.states(value.var.entity)
            if states and len(states) <= _SPREAD_STATES:
                return choice((equals(value.var, state), state) for state in (*states, *DOWN))
        return value

    def lookup(self, owner: Any) -> Hashable:
        """Return the cache key for `member` on this owner. Trigger data has one key for the whole run."""
        if isinstance(owner, Choice):
            if "live" not in owner.results:
                owner.results["live"] = any(
                    isinstance(o, Handle) and o.when >= NOW and o.kind != "event" for _, o in owner.options
                )
            if not owner.results["live"]:
                return "item"
        return "item", self.moment

    def member(self, owner: Any, key: Any) -> Any:
        """Return the value of `owner.key` or `owner[key]`."""
        if owner is UNDEFINED or owner is FAILED:
            return FAILED
        if isinstance(key, Symbol):
            return unknown("item", owner, key)
        if isinstance(owner, Handle):
            return self._handle_member(owner, str(key))
        if isinstance(owner, Ref) and owner.var.entity == EVENT:
            return Ref(Var(EVENT, f"{owner.var.attribute}.{key}"))
        match owner, key:
            case Now(offset=0, local=True), "hour":
                return Ref(CLOCK.at(owner.when), "number", 1 / 3600, rounding="down")
            case Now(offset=0, local=True), "day":
                return Ref(DAY_OF_MONTH.at(owner.when), "number")
            case Now(offset=0, local=True), "month":
                return Ref(MONTH.at(owner.when), "number")
        if isinstance(owner, Ref) and owner.var.attribute in MOMENTS and key == "seconds":
            return owner
        if isinstance(owner, Symbol) and not isinstance(owner, (Record, SymbolList)):
            return _attribute_of(owner, key) if isinstance(key, str) else unknown("item", owner, key)
        if isinstance(owner, timedelta) and key in ("days", "seconds"):
            return getattr(owner, key)
        found = constant("item", lambda: owner[key])
        if found is not FAILED:
            return found
        return _attribute_of(owner, key) if isinstance(key, str) else UNDEFINED

    def method(self, owner: Any, name: str, args: tuple[Any, ...]) -> Any:
        """Return the result of calling a symbol's method, or None if it cannot be worked out."""
        match owner, name, args:
            case Now(offset=0, local=True), ("weekday" | "isoweekday"), ():
                return Ref(WEEKDAY.at(owner.when), "number", offset=name == "isoweekday", rounding="down")
            case Now(offset=0, local=True), "strftime", ("%H" | "%-H" as form,):
                return Choice(_hours(owner.when, form))
            case Now(offset=0, local=True), "strftime", ("%H:%M" | "%H:%M:%S" as form,):
                base = unknown("strftime", owner, form)
                return ClockText(base.key, base.reads, owner.when, base.volatile, form, type=value_types.TEXT)
            case Now(), "timestamp", ():
                return replace(owner, stamp=True)
            case Ref(), ("total_seconds" | "timestamp"), () if owner.var.attribute in MOMENTS:
                return owner
            case ((Handle() | Ref() | Record()), "get", (str(key), *default)):
                found = self.member(owner, key)
                return found if found is not UNDEFINED else default[0] if default else Absent
        return None

    def _handle_member(self, handle: Handle, key: str) -> Any:
        name, when, firing = handle.name, handle.when, handle.known
        match handle.kind, key:
            case "states", _:
                if not name and "." not in key:
                    return Handle("states", key, when)
                return Handle("state", f"{name}.{key}".lstrip(".").lower(), when)
            case "this", "context":
                return {"id": context_of(name)}
            case (("state" | "this"), "entity_id"):
                return name
            case "this", _ if key not in THIS_KEYS:
                return UNDEFINED
            case "state", ("domain" | "object_id"):
                return name.partition(".")[0 if key == "domain" else 2]
            case (("state" | "this"), "attributes"):
                return Handle("attributes", name, when)
            case "state", "context":
                if name.startswith("automation.") and when >= NOW:
                    return {"id": context_of(name)}
                return Handle("context", name, when)
            case (("state" | "this"), "state"):
                if when >= NOW:
                    return self.read(name, STATE)
                if firing and firing.states:
                    return choice((equals(Var(name, STATE, when), state), state) for state in firing.states)
                return Ref(Var(name, STATE, when), "text")
            case (("state" | "this"), "last_changed" | "last_updated"):
                return Ref(Var(name, LAST_CHANGED if key == "last_changed" else LAST_UPDATED, when))
            case "attributes", _:
                return self._attribute(name, key) if when >= NOW else Ref(Var(name, key, when))
            case "context", _:
                return Ref(Var(name, CONTEXT + key, when))
            case "event", _:
                fixed: Mapping[str, Any] = firing.data
                path = f"{name}.{key}".lstrip(".")
                if path in fixed:
                    return fixed[path]
                has_fields = path == "data" or any(known.startswith(f"{path}.") for known in fixed)
                return Handle("event", path, known=firing) if has_fields else Ref(Var(EVENT, path))
            case "state", "name":
                return unknown("item", handle, key, type=value_types.TEXT)
        return _attribute_of(handle, key)


@lru_cache(maxsize=64)
def _hours(when: int, form: str) -> tuple[tuple[Formula, str], ...]:
    """Return each hour of the day as a test of the clock, with its text."""
    hours = {hour: span(hour * 3600, (hour + 1) * 3600, from_low=True) for hour in range(24)}
    return tuple((In(CLOCK.at(when), hours[hour]), time(hour).strftime(form)) for hour in hours)


def _attribute_of(owner: Any, name: str) -> Any:
    """Return an unknown value for an attribute that is not modelled, or UNDEFINED if it cannot exist."""
    kind = value_types.attribute_type(owner, name)
    return UNDEFINED if kind is None else unknown("item", owner, name, type=kind)


class Absent:
    """A marker for a result of None, in functions where returning None means "cannot be worked out"."""


def _equal(left: Any, right: Any) -> Any:
    return comparison("eq", left, right)
