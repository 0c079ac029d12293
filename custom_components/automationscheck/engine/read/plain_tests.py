"""Shortcuts for the commonest triggers and conditions: one entity against a state that it has, or a range.

They give just what the full readers would, and leave to those all in which there could be a flaw.
"""

from math import inf

from homeassistant.core import valid_entity_id

from .. import limits
from ..domains.states import CLOSED_STATES, domain_of
from ..logic.formulas import BEFORE, STATE, TRUE, Formula, In, Var
from ..logic.values import ANYTHING, Values, is_number, only, span
from ..model.behaviour import Channel, Firing
from ..syntax.nodes import Config, Node
from .comparisons import change
from .reading import Reading, Sources
from .scope import Scope

_OF_TRIGGERS = frozenset({"alias", "entity_id", "id", "platform", "trigger"})
_OF_CONDITIONS = frozenset({"alias", "condition", "entity_id"})
_FILTERS = ("from", "not_from", "to", "not_to")
_TRIGGER_KEYS = {"state": _OF_TRIGGERS.union(_FILTERS), "numeric_state": _OF_TRIGGERS | {"above", "below"}}
_CONDITION_KEYS = {"state": _OF_CONDITIONS | {"state"}, "numeric_state": _OF_CONDITIONS | {"above", "below"}}


def only_entity(reading: Reading, config: Config) -> str:
    """Its `entity_id`, alone or in a list of one. Empty if it has no such thing."""
    named = config.get("entity_id")
    if isinstance(named, list) and len(named) == 1:
        named = named[0]
    if not isinstance(named, str):
        return ""
    known = reading.sources.entity_ids
    if (entity_id := known.get(named)) is None:
        plain = str(named)
        entity_id = known[plain] = plain if valid_entity_id(plain) else ""
    return entity_id


def plain_trigger(scope: Scope, node: Node) -> Firing | None:
    """None if it is not such a one."""
    config, keys = node.config, _TRIGGER_KEYS.get(node.kind)
    if not keys or not keys.issuperset(config) or not (entity_id := only_entity(scope.reading, config)):
        return None
    if (states := scope.reading.catalog.plain_states(entity_id)) is None:
        return None
    sources = scope.reading.sources
    if node.kind == "state":
        firing = _change(sources, config, entity_id, states)
    else:
        firing = _crossing(config, entity_id)
    if firing:
        scope.path = node.path
        sources.budget.spend(limits.STEP_WORK)
    return firing


def _change(sources: Sources, config: Config, entity_id: str, states: tuple[str, ...]) -> Firing | None:
    if not states or entity_id == "sun.sun":
        return None
    channel = sources.shared(Channel("state", entity_id))
    named = [config[key] for key in _FILTERS if key in config]
    if not named:
        return Firing(channel, TRUE, "state", config, entity_id)
    for state in named:
        if state not in states or state == "*":
            return None
    start, end = _allowed(config, "from", "not_from"), _allowed(config, "to", "not_to")
    wanted = sources.shared((str(config["to"]),)) if "to" in config else ()
    test = change(sources.shared(Var(entity_id)), start, end)
    return Firing(channel, test, "state", config, entity_id, 0, STATE, end, wanted)


def _allowed(config: Config, key: str, opposite: str) -> Values:
    return only(config[key]) if key in config else ~only(config[opposite]) if opposite in config else ANYTHING


def _crossing(config: Config, entity_id: str) -> Firing | None:
    if domain_of(entity_id) in CLOSED_STATES or (inside := _range(config)) is None:
        return None
    test = In(Var(entity_id), inside, True) & ~In(Var(entity_id, STATE, BEFORE), inside, True)
    return Firing(Channel("state", entity_id), test, "numeric_state", config, entity_id, 0, STATE, inside)


def _range(config: Config) -> Values | None:
    low, high = config.get("above", -inf), config.get("below", inf)
    bounded = "above" in config or "below" in config
    return span(low, high) if bounded and is_number(low) and is_number(high) and low < high else None


def plain_condition(scope: Scope, node: Node) -> Formula | None:
    """None if it is not such a one, or if the run may have set the entity itself."""
    config, keys, reading = node.config, _CONDITION_KEYS.get(node.kind), scope.reading
    if not keys or not keys.issuperset(config) or scope.memory.helpers:
        return None
    entity_id = only_entity(reading, config)
    if not entity_id or (states := reading.catalog.plain_states(entity_id)) is None:
        return None
    if numeric := node.kind == "numeric_state":
        values = _range(config)
    else:
        # With a dot, it may name a helper that holds the state.
        values = only(state) if (state := config.get("state")) in states and "." not in state else None
    if values is None:
        return None
    scope.path = node.path
    return In(reading.sources.shared(Var(entity_id, STATE, reading.when)), values, numeric)
