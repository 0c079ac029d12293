"""Searches for clashes entity by entity, and only once for entities that all automations treat alike."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from ...domains.states import domain_of, is_helper
from ...model.behaviour import Behaviour, Channel, Effect
from ..graph import Commands, Graph
from .grouping import Clash


def search_entities(
    graph: Graph,
    search: Callable[[Graph, str], Iterable[Clash]],
    is_contested: Callable[[Graph, str, Commands], bool],
) -> Iterator[Clash]:
    """`is_contested` is a quick look at the commands to an entity, which rules most entities out."""
    alike: dict[Hashable, list[str]] = {}
    for entity_id, commands in graph.commands.items():
        graph.budget.spend(len(commands))
        if is_contested(graph, entity_id, commands):
            alike.setdefault(_treatment(entity_id, commands), []).append(entity_id)
    for first, *twins in alike.values():
        clashes = graph.search(graph.commands[first], search, first)
        yield from clashes
        for twin in twins if clashes else ():
            graph.budget.spend(len(clashes))
            same: dict[Any, Effect] = dict(
                zip(_effects(graph.commands[first]), _effects(graph.commands[twin]), strict=True)
            )
            for clash in clashes:
                one, other = clash.actions
                yield replace(clash, entity=twin, actions=(same[one], same.get(other, other)))


def opponents_meet(graph: Graph, commands: Commands) -> bool:
    """False unless two automations that hear the same thing set different values."""
    hearers: dict[Channel, Behaviour] = {}
    for behaviour, effects in commands.items():
        for firing in behaviour.firings:
            if firing.channel in graph.indirect:
                return True
            first = hearers.setdefault(firing.channel, behaviour)
            if first is not behaviour and len({each.value for each in (*commands[first], *effects)}) > 1:
                return True
    return False


def _treatment(entity_id: str, commands: Commands) -> Hashable:
    """Equal for the lights of an area, say. A helper, or what its own writers listen to, is one of a kind."""
    if is_helper(entity_id) or any(f.channel.name == entity_id for each in commands for f in each.firings):
        return entity_id
    return domain_of(entity_id), *(
        (e.step, e.guard, e.attribute, e.value, e.relative) for e in _effects(commands)
    )


def _effects(commands: Commands) -> list[Effect]:
    return [effect for effects in commands.values() for effect in effects]
