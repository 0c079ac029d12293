"""Reads each type of condition into a logical formula."""

from collections.abc import Callable, Iterable
from dataclasses import replace
import json
from typing import Any

from homeassistant.helpers import config_validation as cv

from ...config.key_spellings import LABEL_KEYS
from ...config.tree import JUNCTIONS
from ...config.tree_nodes import Block, Config, Node, as_list, with_options
from ...domains import device_automations
from ...domains.durations import seconds
from ...domains.states import is_misspelt_number
from ...logic.formulas import (
    FALSE,
    STATE,
    TRUE,
    Formula,
    In,
    OpaqueSource,
    SkippedIfMissing,
    Var,
    all_of,
    any_of,
    equals,
    fired,
)
from ...logic.special_variables import AFTER_TEMPLATE_ERROR, LAST_CHANGED, ZONE, sun_is_up
from ...logic.value_sets import PRESENT, one_of, span
from ...model.behaviour import TriggerIdTest
from ...model.location import Location
from ...model.messages import NamedTarget, text
from ...templates.evaluate.operators import among, comparison, truth
from ...templates.evaluate.symbols import ANY_NAME, FAILED, Handle, Ref, lift, unknown
from ...templates.lint.constant_tests import covering_or
from ..scope import Scope, member
from ..template_result_types import empty_range, range_flaw
from . import times
from .comparisons import bounded, bounds_of
from .purpose_specific import PurposeReader

_COSMETIC = LABEL_KEYS | {"enabled", "id", "variables", "platform", "trigger"}


def identity(config: Config) -> str:
    """Return a key that is equal for two triggers or conditions with the same settings."""
    settings = {key: value for key, value in config.items() if key not in _COSMETIC}
    return json.dumps(_ordered(settings), default=str)


def _ordered(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _ordered(value[key]) for key in sorted(value, key=str)}
    if isinstance(value, list):
        return _ordered(value[0]) if len(value) == 1 else list(map(_ordered, value))
    return value


def read_each(scope: Scope, conditions: Iterable[Node], *, one_suffices: bool = False) -> dict[Node, Formula]:
    """Return the formula of each enabled condition in a list."""
    tests: dict[Node, Formula] = {}
    flaw_sites = scope.builder.flaw_sites
    flawed: list[tuple[Node, range]] = []
    for node in conditions:
        scope.path, known = node.path, len(flaw_sites)
        if "enabled" not in node.config or scope.enabled(node.config, variables=False) is not FALSE:
            tests[node] = read_condition(scope, node)
            if len(flaw_sites) > known:
                flawed.append((node, range(known, len(flaw_sites))))
    # Home Assistant lets an error pass if another condition of the list settles it.
    for node, positions in flawed if len(tests) > 1 else ():
        others = [test for other, test in tests.items() if other is not node and other not in dict(flawed)]
        counts = ~any_of(others) if one_suffices else all_of(others)
        for position in positions:
            flaw_site, identity = flaw_sites[position]
            # Another member may well settle an `or` just when this one lacks a value.
            uncertain = one_suffices and len(flawed) > 1 and bool(flaw_site.flaw.when.atoms)
            flaw = replace(flaw_site.flaw, only_if_certain=True) if uncertain else flaw_site.flaw
            flaw_sites[position] = flaw_site._replace(flaw=flaw, guard=flaw_site.guard & counts), identity
    return tests


def read_conditions(scope: Scope, block: Block) -> Formula:
    """Return the formula for all enabled conditions of a block holding."""
    return all_of(read_each(scope, block.nodes).values())


def read_condition(scope: Scope, node: Node) -> Formula:
    """Return the formula of one condition, and flag its flaws."""
    kind, config, catalog = node.kind, node.config, scope.builder.catalog
    if kind in JUNCTIONS:
        return _joined(scope, node)
    scope.visit(node)
    if kind == "device" and (plain := device_automations.plain_condition(config, catalog)):
        kind, config = plain
    if reader := _READERS.get(kind):
        return reader(scope, with_options(config))
    if spec := catalog.meaning("condition", kind):
        purpose = PurposeReader(scope, kind, spec, config)
        if purpose.watched or all(key == "entity_id" for key in config.get("target") or ()):
            return purpose.condition(lambda entity_id: _lasted(scope, entity_id, purpose.options.get("for")))
    return _opaque(scope, kind, config)


def _joined(scope: Scope, node: Node) -> Formula:
    scope.builder.negated ^= node.kind == "not"
    tests = read_each(scope, node.block("conditions").nodes, one_suffices=node.kind != "and").values()
    scope.builder.negated ^= node.kind == "not"
    if node.kind == "or" and (flaw := covering_or(list(tests))):
        scope.path = node.path
        scope.flag(flaw)
    if node.kind == "not" and AFTER_TEMPLATE_ERROR in tests:
        return AFTER_TEMPLATE_ERROR  # An error is passed on, not negated.
    return ~any_of(tests) if node.kind == "not" else any_of(tests) if node.kind == "or" else all_of(tests)


def _opaque(scope: Scope, kind: str, config: Config) -> Formula:
    target = config.get("target")
    named = scope.builder.catalog.select(target if isinstance(target, dict) else config, expand=False)
    result = unknown(identity(config), *map(scope.read, named), when=scope.builder.when)
    return result.test(text("unread_condition", kind=kind))


def _lasted(scope: Scope, entity_id: str, duration: Any) -> Formula:
    if duration is None:
        return TRUE
    var, value = Var(entity_id, LAST_CHANGED, scope.builder.when), scope.value(duration)
    if (length := seconds(value)) is None:
        return unknown("for", Ref(var), value).test(text("unread_duration", entity=NamedTarget(entity_id)))
    return In(var, span(high=-length, to_high=True), numeric=True) if length else TRUE


def _state(scope: Scope, config: Config) -> Formula:
    attribute, wanted = config.get("attribute") or STATE, as_list(config.get("state"))
    held = [state for state in wanted if isinstance(state, str) and cv.INPUT_ENTITY_ID.match(state)]
    named = [state for state in wanted if state not in held]
    tests = []
    for entity_id in scope.builder.catalog.entity_ids(config.get("entity_id")):
        if not attribute and not held:
            scope.mention(entity_id, named)
        value, source = scope.read(entity_id, attribute), text("unread_test", entity=NamedTarget(entity_id))
        real = [state for state in named if attribute or not is_misspelt_number(entity_id, state)]
        test = among(value, one_of(real), source) if real else FALSE
        for helper in held:
            test |= truth(lift("eq", lambda a, b: comparison("eq", a, b), value, scope.read(helper)), source)
        tests.append(test & _lasted(scope, entity_id, config.get("for")))
    if config.get("entity_id") and not tests:
        return _opaque(scope, "state", config)
    return any_of(tests) if str(config.get("match")).lower() == "any" else all_of(tests)


def in_range(scope: Scope, config: Config, entity_id: str, **names: Any) -> Formula:
    """Return the formula for an entity being in the range of a numeric state trigger or condition."""
    source: OpaqueSource
    if template := config.get("value_template"):
        state = Handle("state", entity_id, scope.builder.when)
        value, source = scope.value(template, state=state, **names), str(template)
        if value is FAILED:
            return AFTER_TEMPLATE_ERROR
        if flaw := range_flaw(value, source, bounds_of(config)):
            scope.flag(flaw)
    else:
        value = scope.read(entity_id, config.get("attribute") or STATE)
        source = text("unread_range", entity=NamedTarget(entity_id))
    return bounded(scope, value, bounds_of(config), source)


def _numeric_state(scope: Scope, config: Config) -> Formula:
    entity_ids = scope.builder.catalog.entity_ids(config.get("entity_id"))
    if config.get("entity_id") and not entity_ids:
        return _opaque(scope, "numeric_state", config)
    if scope.builder.negated and (flaw := empty_range(config)):
        # Outside a `not`, an empty range is already reported as a branch that never runs.
        scope.flag(flaw)
    return all_of([in_range(scope, config, entity_id) for entity_id in entity_ids])


def in_zone(entity_id: str, zone: str, when: int) -> Formula:
    """Return the formula for an entity being in a zone. Zones can overlap, so each has its own variable."""
    return equals(Var(entity_id, ZONE + zone, when), True) & In(Var(entity_id, STATE, when), PRESENT)


def _zone(scope: Scope, config: Config) -> Formula:
    catalog, when = scope.builder.catalog, scope.builder.when
    return all_of(
        any_of(in_zone(entity_id, zone, when) for zone in catalog.entity_ids(config.get("zone")))
        for entity_id in catalog.entity_ids(config.get("entity_id"))
    )


def _zone_target(scope: Scope, config: Config) -> Formula:
    target = scope.builder.catalog.select(config.get("target") or {}, expand=False)
    tests = [_zone(scope, {**config, "entity_id": entity_id}) for entity_id in target]
    if config["condition"] == "zone.not_in_zone":
        tests = [~test for test in tests]
    if config.get("behavior") == "all":
        down = (SkippedIfMissing(Var(entity_id, STATE, scope.builder.when)) for entity_id in target)
        test = all_of(inside | left_out for inside, left_out in zip(tests, down, strict=True))
    else:
        test = any_of(tests)
    return test & _opaque(scope, "zone", config) if config.get("for") else test


def _trigger(scope: Scope, config: Config) -> Formula:
    ids, builder = [str(item) for item in as_list(config.get("id"))], scope.builder
    if scope.via or not builder.triggers:
        names = scope.run_vars.names
        given = names.get("trigger", unknown("trigger") if ANY_NAME in names else {})
        return among(member(scope, given, "id"), one_of(ids), text("unread_condition", kind="trigger"))
    location, no_ids = Location(scope.routine, scope.path), [] if scope.routine.blueprint else [""]
    builder.tested_ids += [TriggerIdTest(item, location, False) for item in ids or no_ids]
    return fired(sum(trigger.firings for trigger in builder.triggers if trigger.id in ids))


_READERS: dict[str, Callable[[Scope, Config], Formula]] = {
    device_automations.NOT_IN_STATE: lambda *args: ~_state(*args),
    "numeric_state": _numeric_state,
    "state": _state,
    "sun": lambda scope, config: times.sun_window(config, scope.builder.when),
    "sun.is_set": lambda scope, *_: ~sun_is_up(scope.builder.when),
    "sun.is_up": lambda scope, *_: sun_is_up(scope.builder.when),
    "template": lambda scope, config: scope.test(config["value_template"]),
    "time": lambda scope, config: times.window(config, scope.builder.clock),
    "trigger": _trigger,
    "zone": _zone,
    "zone.in_zone": _zone_target,
    "zone.not_in_zone": _zone_target,
}
