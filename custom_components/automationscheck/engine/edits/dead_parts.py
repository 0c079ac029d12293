"""Proposes removing a trigger, a step, an option or a listed value that has never had any effect."""

from collections.abc import Iterable, Iterator

from ..config.key_spellings import TARGET_KEYS
from ..config.tree import parse
from ..config.tree_nodes import Node
from ..config.walk import Keys, last_name, scalars
from ..model.location import Location
from ..model.messages import Text, text
from .fix_context import FixContext, by_routine, keys_of
from .operations import Edit, Proposal, Put, Remove, at
from .skipping_steps import reads_positions

type Part = tuple[Location, Keys]
"""A location, and the keys of the part there that is to go."""


def node_at(place: Location) -> Node | None:
    """Return the trigger, condition, step or option at a location."""
    return next((each for each in parse(place.routine.config).walk() if each.path == place.path), None)


def is_alternative(place: Location) -> bool:
    """Whether a location is a member of an "Or" block, which can lose a member that never passes."""
    owners = (each for each in parse(place.routine.config).walk() if each.kind == "or")
    return any(node.path == place.path for each in owners for node in each.block("conditions").nodes)


def removal(context: FixContext, parts: Iterable[Part], title: Text, *details: Text) -> Iterator[Proposal]:
    """Propose removing these parts, unless that would leave a list or a mapping empty."""
    parts = list(dict.fromkeys(parts))
    if not parts or any(not keys or place.routine.blueprint for place, keys in parts):
        return
    for place, keys in parts:
        going = {
            other[-1] for each, other in parts if each.routine is place.routine and other[:-1] == keys[:-1]
        }
        if len(going) == len(at(place.routine.config, keys[:-1])):
            return
    edits = by_routine((place, _edit(context, place, keys)) for place, keys in parts)
    is_disabled = any(isinstance(edit, Put) for own in edits.values() for edit in own)
    yield Proposal(title, edits, (*details, *[text("fix_only_disabled")] * is_disabled), gives_up=True)


def remove_nodes(context: FixContext, places: Iterable[Location], *details: Text) -> Iterator[Proposal]:
    """Propose removing whole triggers, conditions, steps or options, if each is an item of a list."""
    nodes = {place: node_at(place) for place in places}
    parts = [(place, node.keys) for place, node in nodes.items() if node and isinstance(node.keys[-1], int)]
    if len(parts) == len(nodes):
        title = text("fix_remove_parts", count=len(parts), place=next(iter(nodes), None))
        yield from removal(context, parts, title, *details)


def _edit(context: FixContext, place: Location, keys: Keys) -> Edit:
    """Return the edit that takes a part out. A trigger is only disabled if later ones must not move."""
    triggers = parse(place.routine.config).block("triggers").keys
    if keys[:-1] == triggers and isinstance(position := keys[-1], int):
        behaviour = next(each for each in context.graph.behaviours if each.routine is place.routine)
        if reads_positions(behaviour, position + 1):
            return Put((*keys, "enabled"), False)
    return Remove(keys)


def listed(place: Location, value: str) -> list[Part]:
    """Return the items with this value in the lists at a location, such as one entity of a trigger."""
    keys = keys_of(place)
    values = scalars(at(place.routine.config, keys), keys)
    return [(place, inner) for inner, each in values if isinstance(inner[-1], int) and each == value]


def target_ids(node: Node) -> list[object]:
    """Return the entities, devices, areas, floors and labels that a trigger or a step is about."""
    return [value for keys, value in scalars(node.config) if last_name(keys) in TARGET_KEYS]
