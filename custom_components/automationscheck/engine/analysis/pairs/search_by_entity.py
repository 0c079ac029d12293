"""Searches for clashes entity by entity, and only once for entities that all automations treat alike."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from operator import attrgetter
from typing import Any

from ...domains.states import domain_of, is_helper
from ...model.behaviour import Behaviour, Channel, Effect
from ..command_index import Commands
from ..graph import Graph
from .clash_findings import Clash

_WRITE = attrgetter("step", "guard", "attribute", "value", "relative")


def search_entities(
    graph: Graph,
    search: Callable[[Graph, str], Iterable[Clash]],
    is_contested: Callable[[Graph, str, Commands], bool],
) -> Iterator[Clash]:
    """Run a clash search on each entity that passes `is_contested`, a quick test that rules most out."""

    def group_of(entity_id: str, commands: Commands) -> Hashable:
        graph.budget.spend(0)  # This lets a check that was stopped end here.
        return _equivalence_key(entity_id, commands) if is_contested(graph, entity_id, commands) else None

    commands = graph.commands.by_entity
    for first, *twins in graph.commands.grouped((is_contested, *sorted(graph.indirect)), group_of):
        clashes = graph.search(commands[first], search, first)
        yield from clashes
        for twin in twins if clashes else ():
            graph.budget.spend(len(clashes))
            matched = zip(_effects(commands[first]), _effects(commands[twin]), strict=True)
            same: dict[Any, Effect] = dict(matched)
            for clash in clashes:
                one, other = clash.actions
                yield replace(clash, entity=twin, actions=(same[one], same.get(other, other)))


def may_conflict(graph: Graph, commands: Commands) -> bool:
    """Whether two automations may share a trigger channel and set different values. It is a quick filter."""
    listeners: dict[Channel, Behaviour] = {}
    for behaviour, effects in commands.items():
        for firing in behaviour.firings:
            if firing.channel in graph.indirect:
                return True
            first = listeners.setdefault(firing.channel, behaviour)
            if first is not behaviour and len({each.value for each in (*commands[first], *effects)}) > 1:
                return True
    return False


def _equivalence_key(entity_id: str, commands: Commands) -> Hashable:
    """Return a key that is equal for entities which all automations treat alike, such as an area's lights."""
    # A helper, or an entity that its own writers listen to, always has a key of its own.
    if is_helper(entity_id) or any(f.channel.name == entity_id for each in commands for f in each.firings):
        return entity_id
    return domain_of(entity_id), *map(_WRITE, _effects(commands))


def _effects(commands: Commands) -> list[Effect]:
    return [effect for effects in commands.values() for effect in effects]
