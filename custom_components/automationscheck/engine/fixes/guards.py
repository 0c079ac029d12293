"""Builds the edits and the tests with which a fix holds a step back."""

from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Any

from ..domains.states import domain_of
from ..edits.operations import Edit, Insert, Put, Wrap, at
from ..model.arguments import Text
from ..model.behaviour import Behaviour, Firing
from ..model.catalog import TARGET_KEYS, Catalog
from ..model.location import Location
from ..syntax.jinja import has_template
from ..syntax.nodes import Config, as_list
from ..syntax.tree import parse
from .case import Case, Conditions, every, keys_of, none, some, template

type Test = Config | str
"""A condition, or a template expression that can be joined to others with `and`."""

_DEPTH = 3


def as_conditions(tests: Iterable[Test]) -> Conditions:
    """Turn tests into conditions. Expressions that follow each other share one template."""
    found: Conditions = []
    for is_expression, group in groupby(tests, lambda each: isinstance(each, str)):
        members: list[Any] = list(group)
        found += [template(" and ".join(dict.fromkeys(members)))] if is_expression else members
    return found


def any_way(ways: list[list[Test]]) -> list[Test]:
    """Tests that hold when all those of any one way hold."""
    ways = [way for number, way in enumerate(ways) if way not in ways[:number]]
    if len(ways) == 1:
        return ways[0]
    return [some([every(as_conditions(way)) for way in ways])] if all(ways) else []


def started_by(behaviour: Behaviour, wanted: Collection[Firing]) -> Test:
    """The run was started by one of these firings, and not by hand or by another trigger."""
    triggers, others = behaviour.triggers, [each for each in behaviour.firings if each not in wanted]
    ids = list(dict.fromkeys(triggers[each.index].id for each in wanted))
    # The editor can only show a trigger condition for ids that the user has given.
    if all(triggers[each.index].named for each in wanted) and all(
        triggers[o.index].id not in ids for o in others
    ):
        return {"condition": "trigger", "id": ids}
    shared = {each.index for each in others}
    tests = dict.fromkeys(
        f"trigger.idx == '{each.index}'"
        + (f" and trigger.entity_id == '{each.subject}'" * (each.index in shared))
        for each in wanted
    )
    return f"({' or '.join(tests)})" if len(tests) > 1 else next(iter(tests))


def is_on(behaviour: Behaviour) -> str:
    """The automation is on. A state condition would raise an error once the automation is deleted."""
    return f"is_state('{behaviour.routine.entity_id}', 'on')"


def has_run_since(entity_id: str, firing: Firing) -> str:
    """The automation or script has started since the change or event that fired this trigger."""
    last = f"as_timestamp(state_attr('{entity_id}', 'last_triggered'), 0)"
    if firing.kind == "event":
        return f"{last} >= as_timestamp(trigger.event.time_fired)"
    return f"{last} >= as_timestamp(trigger.to_state.last_updated)"


def has_just_run(entity_id: str, firing: Firing, theirs: Firing) -> str:
    """The automation or script has already started for the event that fired both triggers."""
    is_direct = not (firing.hold or firing.through or theirs.through)
    if is_direct and firing.kind in ("event", "numeric_state", "state", "zone") and firing.settings:
        return has_run_since(entity_id, firing)
    # Other triggers tell no moment that the two runs share.
    return f"as_timestamp(now()) - as_timestamp(state_attr('{entity_id}', 'last_triggered'), 0) < 1"


def skip_step(case: Case, place: Location, entities: Collection[str], alias: Text, when: list[Test]) -> Edit:
    """Skip a step's commands to these entities when all the tests hold. The rest of it is still done then.

    The step itself goes under `else`, because Home Assistant takes that way if a test raises an error.
    """
    keys = keys_of(place)
    rest = _without(case.graph.catalog, at(place.routine.config, keys), entities)
    return Wrap(keys, {"alias": case.say(alias), "if": as_conditions(when), "then": rest})


def _without(catalog: Catalog, step: Config, entities: Collection[str], depth: int = _DEPTH) -> list[Config]:
    """Steps that do what this one does to other entities. The verification shows whether they really do."""
    action = step.get("action") or step.get("service")
    if has_template(step) or not isinstance(action, str):
        return [] if depth == _DEPTH else [step]
    if script := catalog.script(action) if action.startswith("script.") else None:
        is_plain = (
            depth and not {"data", "response_variable"} & step.keys() and not has_template(script.config)
        )
        inner = as_list(script.config.get("sequence")) if is_plain else ()
        return [each for one in inner for each in _without(catalog, one, entities, depth - 1)]
    data = step.get("data") or {}
    target = {
        key: part[key]
        for part in (data, step, step.get("target") or {})
        for key in TARGET_KEYS
        if key in part
    }
    reached = [
        each for each in catalog.select(target) if domain_of(action) in (domain_of(each), "homeassistant")
    ]
    if set(reached).isdisjoint(entities):
        return [] if depth == _DEPTH else [step]
    rest = [each for each in reached if each not in entities]
    copy = {
        key: value for key, value in step.items() if key not in (*TARGET_KEYS, "alias", "data", "metadata")
    }
    copy["target"] = {"entity_id": rest if len(rest) != 1 else rest[0]}
    data = {key: value for key, value in data.items() if key not in TARGET_KEYS}
    return [copy | ({"data": data} if data else {})] if rest else []


def skip_run(case: Case, behaviour: Behaviour, alias: Text, when: list[Test]) -> Edit:
    """Add a top-level condition that fails when all the tests hold."""
    condition = {"alias": case.say(alias), **none([every(as_conditions(when))])}
    tree = parse(behaviour.routine.config)
    if (block := tree.block("conditions")).keys:
        return Insert(block.keys, len(block.nodes), condition)
    actions = str(tree.block("actions").keys[0])
    return Put(("conditions" if actions == "actions" else "condition",), [condition], actions)
