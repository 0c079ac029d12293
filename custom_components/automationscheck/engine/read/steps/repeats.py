"""The `repeat` step."""

from typing import Any

from ... import limits
from ...logic.formulas import FALSE, TRUE, Formula
from ...model.behaviour import Repeat
from ...model.home import Config
from ...model.location import Location
from ...templates.symbols import FAILED, UNDEFINED, mapping, options, unknown
from ..conditions import read_conditions
from ..scope import Scope
from .walker import GOES_ON, Outcome, Walker, any_outcome

_UNROLLED_COUNT = 4


def read_repeat(walker: Walker, scope: Scope, step: Config, path: str) -> Outcome:
    """Short constant loops are read round by round, and others once."""
    config, where = step["repeat"], f"{path}/repeat"
    outer = scope.memory.names.get("repeat", UNDEFINED)
    items = scope.value(config.get("for_each", config.get("count")))
    outcomes = []
    for test, option in options(items):
        if option is FAILED or not scope.reaches(test):
            continue
        if "count" in config and str(option).isdecimal() and int(option) <= _UNROLLED_COUNT:
            option = [None] * int(option)
        inner = scope.enter(test)
        if isinstance(option, (list, tuple)) and len(option) <= limits.UNROLLED:
            outcome = _unrolled(walker, inner, option, config["sequence"], where)
        else:
            outcome = _looped(walker, inner, config, where)
        outcomes.append(outcome.under(test))
        scope.memory = scope.merged(test, inner.memory, scope.memory)
    scope.define(repeat=outer)
    return any_outcome(outcomes)


def _unrolled(
    walker: Walker, scope: Scope, items: list[Any] | tuple[Any, ...], steps: Any, path: str
) -> Outcome:
    stops, waits = FALSE, FALSE
    for index, item in enumerate(items, 1):
        scope.define(
            repeat=mapping({"index": index, "first": index == 1, "last": index == len(items), "item": item})
        )
        outcome, scope.memory = walker.block(scope, ~stops, steps, f"{path}/sequence")
        stops, waits, scope.late = (
            stops | outcome.stops,
            waits | outcome.waits,
            scope.late | outcome.waits,
        )
    return Outcome(stops, waits)


def _looped(walker: Walker, scope: Scope, config: Config, path: str) -> Outcome:
    """Read the body once, for any round: what it assigns is unknown in it and after it."""
    reading, identity = scope.reading, (scope.routine.entity_id, path)
    changing = {name: unknown((identity, name)) for name in ("repeat", *_assigned(config["sequence"]))}
    scope.define(**changing)
    entered = TRUE
    if "while" in config:
        entered = walker.branch(
            scope, read_conditions(scope, config["while"], f"{path}/while"), f"{path}/while"
        )
    first, before = len(reading.behaviour.steps), scope.memory
    reading.when += 1
    outcome, memory = walker.block(scope, entered, config["sequence"], f"{path}/sequence")
    scope.memory = memory._replace(names=before.names, helpers={})
    reading.when += 1
    if (key := next((key for key in ("while", "until") if key in config), None)) is not None:
        test = read_conditions(scope, config[key], f"{path}/{key}")
        scope.define(**{name: unknown((identity, name, "again")) for name in changing})
        counts = not _alike(test, read_conditions(scope, config[key], f"{path}/{key}"))
        if outcome == GOES_ON and not counts and not scope.via:
            goes_on = test if key == "while" else ~test
            repeat = Repeat(
                Location(scope.routine, path), scope.guard & entered, goes_on, reading.behaviour.steps[first:]
            )
            reading.behaviour.repeats.append(repeat)
    return outcome.under(entered)


def _alike(first: Formula, second: Formula) -> bool:
    """Whether two readings of the same conditions rest on the same unknowns."""
    return [getattr(atom, "var", None) for atom in first.atoms] == [
        getattr(atom, "var", None) for atom in second.atoms
    ]


def _assigned(config: Any) -> list[str]:
    """The names that steps assign, at any depth."""
    if isinstance(config, list):
        return [name for item in config for name in _assigned(item)]
    if not isinstance(config, dict) or "action" in config or "service" in config:
        response = config.get("response_variable") if isinstance(config, dict) else None
        return [str(response)] if response else []
    own = config.get("variables")
    return [*map(str, own if isinstance(own, dict) else ()), *_assigned(list(config.values()))]
