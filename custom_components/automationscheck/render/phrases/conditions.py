"""Describes conditions in words, following how the user wrote them."""

from collections.abc import Callable, Iterator
from typing import Any

from ...engine.config.key_spellings import TARGET_KEYS
from ...engine.config.tree import JUNCTIONS, parse
from ...engine.config.tree_nodes import Config, Node, as_list, with_options
from ...engine.domains import device_automations
from ...engine.domains.durations import seconds
from ...engine.logic.formulas import STATE, Var
from ...engine.model.behaviour import WrittenConditions
from ...engine.model.catalog import Catalog
from ...engine.model.home import Routine
from ...engine.model.messages import (
    Argument,
    Duration,
    HaTerm,
    NamedTarget,
    Text,
    TimeOfDay,
    listing,
    quoted,
    text,
)
from ...engine.read.conditions.times import time_of_day
from .trigger_and_condition_options import bounds, threshold, value_or_entity, weekdays

_PARTS = 4
_DEPTH = 2


def clause(catalog: Catalog, said: WrittenConditions) -> Argument:
    """Describe written conditions in one phrase, such as "Front door is Open for 5 minutes"."""
    phrases = _Phrases(catalog, said.routine)
    return phrases.joined(said.conditions, "and" if said.holds else "or", said.holds, 0)


def separately(said: WrittenConditions) -> Iterator[WrittenConditions]:
    """Split conditions that must all hold into single ones, so that each can be a list item."""
    if not said.holds:
        yield said
        return
    for node in said.conditions:
        if node.kind == "and" and not node.config.get("alias"):
            yield from separately(said._replace(conditions=_enabled(node.block("conditions").nodes)))
        else:
            yield said._replace(conditions=(node,))


def _enabled(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
    return tuple(node for node in nodes if node.config.get("enabled") is not False)


class _Phrases:
    def __init__(self, catalog: Catalog, routine: Routine) -> None:
        self.catalog, self.routine = catalog, routine

    def joined(self, nodes: tuple[Node, ...], joint: str, holds: bool, depth: int) -> Argument:
        enabled = _enabled(nodes)
        if len(enabled) == 1:
            return self.condition(enabled[0], holds, depth)
        if depth >= _DEPTH or not enabled:
            return text("further_conditions")
        parts = listing((self.condition(node, holds, depth + 1) for node in enabled), joint, _PARTS)
        return text("bracketed", text=parts) if depth else parts

    def condition(self, node: Node, holds: bool, depth: int) -> Argument:
        kind, config = node.kind, node.config
        if alias := config.get("alias"):
            return text("condition_alias" if holds else "condition_alias_not", alias=quoted(str(alias)))
        if kind in JUNCTIONS:
            # A `not` says that none of its conditions holds.
            joint = "or" if (kind == "or") == holds else "and"
            return self.joined(node.block("conditions").nodes, joint, holds != (kind == "not"), depth)
        if kind == "device" and (plain := device_automations.plain_condition(config, self.catalog)):
            kind, config = plain
        if kind == device_automations.NOT_IN_STATE:
            kind, holds = "state", not holds
        settings = with_options(config)
        if kind in _ON_ENTITIES:
            written = settings.get("entity_id")
            entity_ids = self.catalog.entity_ids(written) or [str(written)]
            tests = [_ON_ENTITIES[kind](settings, each, holds) for each in entity_ids]
            return listing(tests, "or" if (settings.get("match") == "any") == holds else "and", _PARTS)
        if kind == "template":
            return text("is_true" if holds else "is_false", test=str(settings["value_template"]))
        phrase = self._other(kind, settings)
        # A window has several parts, and the "not" is for them all.
        negated = text("bracketed", text=phrase) if kind in ("time", "sun") else phrase
        return phrase if holds else text("condition_not", condition=negated)

    def _other(self, kind: str, settings: Config) -> Argument:
        if kind in ("time", "sun"):
            return _window(settings, _time if kind == "time" else _sun)
        if kind == "trigger":
            triggers = self._triggers(as_list(settings.get("id")))
            return text("condition_trigger", triggers=listing(triggers, "or"))
        target = settings.get("target") or {}
        named = [NamedTarget(each) for each in self.catalog.entity_ids(target.get("entity_id"))]
        named += [NamedTarget(str(item), key) for key in TARGET_KEYS[1:] for item in as_list(target.get(key))]
        name = HaTerm("condition", kind)
        if not named:
            return text("condition_other", name=name)
        return threshold(text("condition_purpose", name=name, targets=listing(named)), settings)

    def _triggers(self, ids: list[Any]) -> list[Argument]:
        """Return the numbers that the editor shows for the triggers with these ids, or else the ids."""
        triggers = parse(self.routine.config).block("triggers").nodes
        wanted = list(map(str, ids))
        numbers = [n + 1 for n, node in enumerate(triggers) if str(node.config.get("id", n)) in wanted]
        return [*numbers] or list(map(quoted, wanted))


def _is(what: Argument, values: Argument, holds: bool) -> Text:
    return text("is" if holds else "is_not", what=what, values=values)


def _state(settings: Config, entity_id: str, holds: bool) -> Text:
    var = Var(entity_id, settings.get("attribute") or STATE)
    states = listing((value_or_entity(var, state) for state in as_list(settings.get("state"))), "or")
    if settings.get("for") is None:
        return _is(var, states, holds)
    length = seconds(settings["for"])
    duration = text("a_while") if length is None else Duration(length)
    return text("has_been" if holds else "has_not_been", what=var, values=states, duration=duration)


def _numeric_state(settings: Config, entity_id: str, holds: bool) -> Text:
    if template := settings.get("value_template"):
        computed = text("computed", template=str(template), entity=NamedTarget(entity_id))
        return _is(computed, _range(Var(""), settings, holds), holds)
    var = Var(entity_id, settings.get("attribute") or STATE)
    return _is(var, _range(var, settings, holds), holds)


def _range(var: Var, settings: Config, holds: bool) -> Argument:
    """Describe the bounds. After a "not", two are said as one range, so that the "not" is for both."""
    above, below = settings.get("above"), settings.get("below")
    if holds or above is None or below is None:
        return bounds(var, settings)
    low, high = (value_or_entity(var, each, bound=True) for each in (above, below))
    return text("in_range", low=low, high=high)


def _zone(settings: Config, entity_id: str, holds: bool) -> Text:
    zones = listing((NamedTarget(str(zone)) for zone in as_list(settings.get("zone"))), "or")
    return text("in_zone" if holds else "outside_zone", entity=NamedTarget(entity_id), zone=zones)


def _window(settings: Config, edge: Callable[[Config, str], Argument]) -> Text:
    edges = {key: edge(settings, key) for key in ("after", "before") if settings.get(key)}
    joint = "or" if _overnight(settings) else "and"
    window = listing((text(key, value=value) for key, value in edges.items()), joint)
    if not (days := settings.get("weekday")):
        return text("it_is", what=window)
    return text("it_is_on", what=window, days=weekdays(days)) if edges else text("it_is", what=weekdays(days))


def _overnight(settings: Config) -> bool:
    edges = settings.get("after"), settings.get("before")
    start, end = map(time_of_day, edges)
    return edges == ("sunset", "sunrise") or (start is not None and end is not None and end < start)


def _time(settings: Config, key: str) -> Argument:
    moment = time_of_day(settings[key])
    return NamedTarget(str(settings[key]).lower()) if moment is None else TimeOfDay(moment)


def _sun(settings: Config, key: str) -> Text:
    event, offset = str(settings[key]).lower(), seconds(settings.get(f"{key}_offset") or 0) or 0
    if not offset:
        return text(event)
    return text("sun_minus" if offset < 0 else "sun_plus", event=text(event), duration=Duration(abs(offset)))


_ON_ENTITIES = {"numeric_state": _numeric_state, "state": _state, "zone": _zone}
