"""Builds the edits and conditions with which a fix skips a step or a run."""

from collections.abc import Collection, Iterable
from itertools import groupby
from typing import Any

from homeassistant.helpers.json import json_bytes
from homeassistant.util import ensure_unique_string, slugify
from homeassistant.util.json import json_loads

from ..config.jinja import has_template, templates_in
from ..config.key_spellings import TARGET_KEYS, action_of
from ..config.template_tokens import Code
from ..config.tree import parse
from ..config.tree_nodes import Config, as_list
from ..domains.states import domain_of
from ..logic.formulas import BEFORE, In, Var, equals
from ..logic.value_sets import ANYTHING, NOTHING, NUMBERS, PRESENT, one_of
from ..model.behaviour import Behaviour, Firing
from ..model.catalog import Catalog
from ..model.location import Location
from ..model.messages import NamedTarget, Text, text
from .fix_context import Conditions, FixContext, every, keys_of, none, some, template
from .formula_to_conditions import InexpressibleError, conditions
from .operations import Edit, Insert, Put, Wrap, at

type Test = Config | str
"""A condition, or a template expression that can be joined to others with `and`."""

_SCRIPT_DEPTH = 3


def as_conditions(tests: Iterable[Test]) -> Conditions:
    """Turn tests into conditions. Expressions that follow each other share one template."""
    found: Conditions = []
    for is_expression, group in groupby(tests, lambda each: isinstance(each, str)):
        members: list[Any] = list(group)
        found += [template(" and ".join(dict.fromkeys(members)))] if is_expression else members
    return found


def either(alternatives: list[list[Test]]) -> list[Test]:
    """Return tests that hold when all the tests of at least one of the alternatives hold."""
    alternatives = [way for number, way in enumerate(alternatives) if way not in alternatives[:number]]
    if len(alternatives) == 1:
        return alternatives[0]
    return [some([every(as_conditions(way)) for way in alternatives])] if all(alternatives) else []


def _trigger_ids(behaviour: Behaviour) -> list[str | None]:
    """Return the id that each trigger has or can be given, or None where a new id could change a run."""
    taken, ids = [each.id for each in behaviour.triggers], list[str | None]()
    templates = (each.text for each in templates_in(behaviour.routine.config))
    is_frozen = behaviour.routine.blueprint or behaviour.tested_ids or any(map(_reads_trigger_id, templates))
    for index, trigger in enumerate(behaviour.triggers):
        subject = next((each.subject or each.kind for each in behaviour.firings if each.index == index), "")
        taken.append(ensure_unique_string(slugify(subject.partition(".")[2] or subject or "trigger"), taken))
        ids.append(trigger.id if trigger.named else None if is_frozen else taken[-1])
    return ids


def reads_positions(behaviour: Behaviour, first: int) -> bool:
    """Whether a run could change if the triggers from this position on moved up in their list."""
    later, templates = (
        behaviour.triggers[first:],
        [each.text for each in templates_in(behaviour.routine.config)],
    )
    reads_ids = behaviour.tested_ids or any(map(_reads_trigger_id, templates))
    reads_index = any(token.text == "idx" for each in templates for _, token in Code(each))
    return bool(later and (reads_index or (reads_ids and not all(each.named for each in later))))


def _reads_trigger_id(template: str) -> bool:
    """Whether a template reads the trigger's id, or passes the whole trigger on."""
    code = Code(template)
    return any(
        token.text == "trigger" and (code[i + 1].text != "." or code[i + 2].text in ("get", "id"))
        for i, token in code
    )


def trigger_id_edits(behaviour: Behaviour, firings: int) -> list[Edit]:
    """Return edits that give these firings' triggers the ids that `started_by` tests, if they have none."""
    return [
        Put((*keys_of(Location(behaviour.routine, f"triggers/{index}")), "id"), new)
        for index, (trigger, new) in enumerate(zip(behaviour.triggers, _trigger_ids(behaviour), strict=True))
        if new and not trigger.named and trigger.firings & firings
    ]


def started_by(behaviour: Behaviour, wanted: Collection[Firing]) -> Test:
    """Return a test that one of these firings started the run. It prefers ids, as positions can shift."""
    ids, others = _trigger_ids(behaviour), [each for each in behaviour.firings if each not in wanted]
    own = list(dict.fromkeys(ids[each.index] for each in wanted))
    if all(own) and all(ids[each.index] not in own for each in others):
        return {"condition": "trigger", "id": own}
    tests: dict[str, None] = {}
    for each in wanted:
        name = ids[each.index]
        test = (
            f"trigger.id == {name!r}" if name and ids.count(name) == 1 else f"trigger.idx == '{each.index}'"
        )
        if each.subject and each.channel.kind == "state" and each.settings:
            test += f" and trigger.entity_id == '{each.subject}'"
        tests[test] = None
    return f"({' or '.join(tests)})" if len(tests) > 1 else next(iter(tests))


def is_on(behaviour: Behaviour) -> str:
    """Return an expression for "the automation is on". A state condition would raise once that is deleted."""
    return f"is_state('{behaviour.routine.entity_id}', 'on')"


def has_run_since(entity_id: str, firing: Firing) -> str:
    """Return an expression for "the routine has started since this trigger's change or event"."""
    last = f"as_timestamp(state_attr('{entity_id}', 'last_triggered'), 0)"
    if firing.kind == "event":
        return f"{last} >= as_timestamp(trigger.event.time_fired)"
    return f"{last} >= as_timestamp(trigger.to_state.last_updated)"


def has_just_run(entity_id: str, firing: Firing, theirs: Firing) -> str:
    """Return an expression for "the routine has already started for the event that fired both triggers"."""
    is_direct = not (firing.hold or firing.through or theirs.through)
    has_state = firing.kind in ("numeric_state", "state", "zone") and firing.settings
    if is_direct and (has_state or firing.kind == "event"):
        return has_run_since(entity_id, firing)
    # Other triggers give no timestamp that the two runs share.
    return f"as_timestamp(now()) - as_timestamp(state_attr('{entity_id}', 'last_triggered'), 0) < 1"


def skip_step(
    context: FixContext, place: Location, entities: Collection[str], alias: Text, when: list[Test]
) -> Edit:
    """Return the edit that skips a step's commands to these entities, and no others, when all tests hold.

    The step itself goes under `else`, because Home Assistant takes that way if a test raises an error.
    """
    keys = keys_of(place)
    rest = _without(context.graph.catalog, at(place.routine.config, keys), entities)
    return Wrap(keys, {"alias": context.say(alias), "if": as_conditions(when), "then": rest})


def _without(
    catalog: Catalog, step: Config, entities: Collection[str], depth: int = _SCRIPT_DEPTH
) -> list[Config]:
    """Return steps that do what this one does to all other entities. The verification checks that they do."""
    action = action_of(step)
    if has_template(step) or not isinstance(action, str):
        return [] if depth == _SCRIPT_DEPTH else [step]
    if script := catalog.script(action) if action.startswith("script.") else None:
        passes_values = {"data", "response_variable"} & step.keys()
        is_plain = depth and not passes_values and not has_template(script.config)
        inner = as_list(script.config.get("sequence")) if is_plain else ()
        return [each for one in inner for each in _without(catalog, one, entities, depth - 1)]
    data = step.get("data") or {}
    parts = (data, step, step.get("target") or {})
    target = {key: part[key] for part in parts for key in TARGET_KEYS if key in part}
    domain = domain_of(action)
    reached = [each for each in catalog.select(target) if domain in (domain_of(each), "homeassistant")]
    if len(reached) == 1 and (scene := catalog.scene(reached[0])) and not scene.keys().isdisjoint(entities):
        others = {name: dict(setting) for name, setting in scene.items() if name not in entities}
        settings = {key: value for key, value in data.items() if key not in TARGET_KEYS}
        return (
            [{"action": "scene.apply", "data": {"entities": json_loads(json_bytes(others)), **settings}}]
            if others
            else []
        )
    # A group that holds one of the entities gives way to its members.
    members = (catalog.leaves(each) for each in reached)
    reached = [
        name
        for each, own in zip(reached, members, strict=True)
        for name in ((each,) if set(own).isdisjoint(entities) else own)
    ]
    if set(reached).isdisjoint(entities):
        return [] if depth == _SCRIPT_DEPTH else [step]
    rest = [each for each in reached if each not in entities]
    dropped = (*TARGET_KEYS, "alias", "data", "metadata")
    copy = {key: value for key, value in step.items() if key not in dropped}
    copy["target"] = {"entity_id": rest if len(rest) != 1 else rest[0]}
    data = {key: value for key, value in data.items() if key not in TARGET_KEYS}
    return [copy | ({"data": data} if data else {})] if rest else []


def skip_run(context: FixContext, behaviour: Behaviour, alias: Text, when: list[Test]) -> Edit:
    """Return the edit that adds a top-level condition, which fails when all the tests hold."""
    condition = {"alias": context.say(alias), **none([every(as_conditions(when))])}
    tree = parse(behaviour.routine.config)
    if (block := tree.block("conditions")).keys:
        return Insert(block.keys, len(block.nodes), condition)
    actions = str(tree.block("actions").keys[0])
    return Put(("conditions" if actions == "actions" else "condition",), [condition], actions)


def reversal_tests(context: FixContext, firing: Firing) -> list[Test]:
    """Return tests that a trigger's entity is available and has a value for which it does not fire."""
    if firing.channel.kind != "state" or firing.attribute is None:
        raise InexpressibleError
    var, values = Var(firing.channel.name, firing.attribute), ~firing.accepts
    if firing.accepts == ANYTHING:
        left = (atom.values for atom in firing.test.atoms if type(atom) is In and atom.var == var.at(BEFORE))
        values = next(left, NOTHING)
    if firing.kind == "numeric_state":
        values &= NUMBERS
    elif not var.attribute and (states := context.graph.catalog.states(var.entity)):
        values &= one_of(states)
    return list(conditions(context.graph, In(var, values & PRESENT, numeric=firing.kind == "numeric_state")))


def dropout_warnings(context: FixContext, behaviour: Behaviour, firing: Firing) -> list[Text]:
    """Return a warning if a trigger on which a guard relies does not fire for a return from unavailable."""
    returns = equals(Var(firing.channel.name, when=BEFORE), "unavailable")
    if context.graph.solver.conceivable(firing.test, returns):
        return []
    return [text("fix_misses_dropout", routine=behaviour.routine, entity=NamedTarget(firing.channel.name))]
