"""The functions and objects through which a template looks at the home."""

from collections.abc import Callable, Mapping
from datetime import timedelta
from typing import Any

from ..logic.formulas import AFTER, NOW, STATE, Var, any_of, equals
from ..logic.values import DOWN
from ..logic.variables import CLOCK, CONTEXT, EVENT, LAST_CHANGED, LAST_UPDATED, MOMENTS, WEEKDAY, context_of
from ..model.catalog import Catalog
from ..syntax.nodes import as_list
from .operators import comparison, constant, truth
from .symbols import (
    FAILED,
    UNDEFINED,
    Choice,
    Handle,
    Now,
    Record,
    Ref,
    Row,
    Symbol,
    boolean,
    choice,
    lift,
    unknown,
)

type Read = Callable[[str, str], Any]
"""Gives the value of an entity's attribute, or state, at this point of the run."""

_SPREAD_STATES = 32
_REGISTRY_FUNCTIONS = {
    "area_entities": "area_id",
    "device_entities": "device_id",
    "floor_entities": "floor_id",
    "label_entities": "label_id",
}


class World:
    """The home as a template sees it at one point of a run."""

    def __init__(self, catalog: Catalog, read: Read, when: int) -> None:
        self.catalog, self.read, self.when = catalog, read, when

    def call(self, name: str, text: str, *args: Any) -> Any:
        """The result of a function, filter or test that reads the home, or None if it is not one."""
        match name, args:
            case (("now" | "utcnow"), ()):
                return Now(self.when)
            case (("as_timestamp" | "as_datetime" | "as_local"), (Now() as now, *_)):
                return now
            case (("as_timestamp" | "as_datetime" | "as_local"), (Ref(var=var) as moment, *_)):
                return moment if var.attribute in MOMENTS else None
            case "states", (str(entity_id),):
                return self._state(entity_id)
            case "has_value", (str(entity_id),):
                return boolean(~self._is(self._state(entity_id), list(DOWN), text))
            case "is_state", (str(entity_id), wanted):
                return boolean(self._is(self._state(entity_id), wanted, text))
            case "state_attr", (str(entity_id), str(attribute)):
                value = self._attribute(entity_id.lower(), attribute)
                return Absent if value is None else value
            case "is_state_attr", (str(entity_id), str(attribute), wanted):
                return lift(("eq", text), _equal, self._attribute(entity_id.lower(), attribute), wanted)
            case _, (str(item),) if key := _REGISTRY_FUNCTIONS.get(name):
                return self.catalog.reached(key, item, False)
        return None

    def _state(self, entity_id: str) -> Any:
        return self.read(entity_id.lower(), STATE) if "." in entity_id else "unknown"

    def _attribute(self, entity_id: str, attribute: str) -> Any:
        entity = self.catalog[entity_id]
        lasting = {"entity_id": entity.members, "options": entity.options}.get(attribute)
        if lasting and not self.catalog.is_reshaped(entity_id):
            return list(lasting)
        return self.read(entity_id, attribute) if "." in entity_id else None

    def _is(self, state: Any, wanted: Any, text: str) -> Any:
        return any_of([truth(lift("eq", _equal, state, each), text) for each in as_list(wanted)])

    def spread(self, value: Any) -> Any:
        """A state as each word it can be, so that text operations can work on it."""
        if isinstance(value, Ref) and value.kind != "number" and value.var.attribute == STATE:
            states = self.catalog.states(value.var.entity)
            if states and len(states) <= _SPREAD_STATES:
                return choice((equals(value.var, state), state) for state in (*states, *DOWN))
        return value

    def lookup(self, owner: Any) -> tuple[str, int]:
        """Names the operation `member` on this owner. What the trigger gave is the same all through a run."""
        if isinstance(owner, Choice):
            if "live" not in owner.results:
                owner.results["live"] = any(
                    isinstance(o, Handle) and o.when >= NOW and o.kind != "event" for _, o in owner.options
                )
            if not owner.results["live"]:
                return "item", NOW
        return "item", self.when

    def member(self, owner: Any, key: Any) -> Any:
        """`owner.key` or `owner[key]`."""
        if owner is UNDEFINED or owner is FAILED:
            return FAILED
        if isinstance(key, Symbol):
            return unknown("item", owner, key)
        if isinstance(owner, Handle):
            return self._through(owner, str(key))
        if isinstance(owner, Ref) and owner.var.entity == EVENT:
            return Ref(Var(EVENT, f"{owner.var.attribute}.{key}"))
        if isinstance(owner, Now) and not owner.offset and key == "hour":
            return Ref(CLOCK.at(owner.when), "number", 1 / 3600, rounding="down")
        if isinstance(owner, Ref) and owner.var.attribute in MOMENTS and key == "seconds":
            return owner
        if isinstance(owner, Symbol) and not isinstance(owner, (Record, Row)):
            return unknown("item", owner, key)
        if isinstance(owner, timedelta) and key in ("days", "seconds"):
            return getattr(owner, key)
        found = constant("item", lambda: owner[key])
        return UNDEFINED if found is FAILED else found

    def method(self, owner: Any, name: str, args: tuple[Any, ...]) -> Any:
        """The result of a symbol's method, or None if it cannot be read."""
        match owner, name, args:
            case Now(offset=0), ("weekday" | "isoweekday"), ():
                return Ref(WEEKDAY.at(owner.when), "number", offset=name == "isoweekday", rounding="down")
            case Now(offset=0), "strftime", ("%H" | "%-H",):
                return self.member(owner, "hour")
            case Now(), "timestamp", ():
                return owner
            case Ref(), ("total_seconds" | "timestamp"), () if owner.var.attribute in MOMENTS:
                return owner
            case ((Handle() | Ref() | Record()), "get", (str(key), *default)):
                found = self.member(owner, key)
                return found if found is not UNDEFINED else default[0] if default else Absent
        return None

    def _through(self, handle: Handle, key: str) -> Any:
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
            case (("state" | "this"), "domain" | "object_id"):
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
                if when == AFTER and firing and firing.states:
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
                inner = any(known.startswith(f"{path}.") for known in fixed)
                return (
                    Handle("event", path, known=firing) if inner or path == "data" else Ref(Var(EVENT, path))
                )
        return unknown("item", handle, key)


class Absent:
    """Stands for a result of None, where None itself says "not readable here"."""


def _equal(left: Any, right: Any) -> Any:
    return comparison("eq", left, right)
