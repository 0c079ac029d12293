"""Resolves the target of an action call to the entities that it reaches."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from homeassistant.core import valid_entity_id

from ...config.key_spellings import TARGET_KEYS
from ...config.tree_nodes import Config, as_list
from ...logic.formulas import Formula
from ...model.catalog import Catalog
from ...model.messages import NamedTarget
from ...templates.evaluate.filtered_lists import Subset
from ...templates.evaluate.symbols import FAILED, UNDEFINED, Symbol, options
from ..scope import Scope


class ReachedEntity(NamedTuple):
    """An entity that a call reaches if the guard holds."""

    guard: Formula
    entity_id: str
    target: NamedTarget | None = None
    """The area, device, label or group through which the entity is reached, if any."""


def read_targets(
    scope: Scope, domain: str, given: Any, data: Config, whole: Any
) -> tuple[list[ReachedEntity], bool]:
    """Return the entities that a call reaches, and whether that list is complete."""
    # `whole` is the call's data if a single template gives all of it.
    found: dict[tuple[Formula, str], ReachedEntity] = {}
    catalog, resolved = scope.builder.catalog, True
    for test, key, item, exclude in named(scope, given, data, whole):
        entities = None if isinstance(item, Symbol) else _entities(catalog, domain, key, item, exclude)
        resolved &= entities is not None
        for entity_id, target in entities or ():
            found.setdefault((test, entity_id), ReachedEntity(test, entity_id, target))
        if entities and key == "entity_id" and _has_group_cycle(catalog, item):
            return [], True
    return list(found.values()), resolved


def _has_group_cycle(catalog: Catalog, item: Any) -> bool:
    """Whether the item names an old-style group in a cycle. Expanding that raises, so nothing is sent."""
    cycles = (catalog.cycle(each) for each in catalog.entity_ids(item) if each.startswith("group."))
    return any(len(cycle) > 1 and cycle[0].startswith("group.") for cycle in cycles)


def single_target(target: Any, data: Config) -> str | None:
    """Return the entity id if a call targets exactly one ordinary entity, as most calls do."""
    if not isinstance(target, dict) or len(target) != 1:
        return None
    only = target.get("entity_id")
    plain = isinstance(only, str) and valid_entity_id(only) and not only.startswith(("group.", "lock."))
    return only if plain and data.keys().isdisjoint(TARGET_KEYS) else None


def named(scope: Scope, targets: Any, data: Config, whole: Any) -> Iterator[tuple[Formula, str, Any, Any]]:
    """Yield the guard, key, id and exclusions of each id that a call targets. An unknown id is a symbol."""
    for outer, target in options(targets):
        if target is FAILED or not scope.reaches(outer):
            continue
        if not isinstance(target, dict):
            if isinstance(target, Symbol):
                yield outer, "", target, None
            continue
        given = {key: value for key in TARGET_KEYS if key in data and (value := data[key])} | target
        if isinstance(whole, dict):
            given = {key: whole[key] for key in TARGET_KEYS if key in whole} | given
        exclude = given.pop("exclude", None)
        if isinstance(exclude, Symbol) or (not given and isinstance(whole, Symbol)):
            yield outer, "", exclude or whole, None
            continue
        yield from (
            (test, key, item, exclude)
            for key, value in given.items()
            for inner, item in _items(value)
            if item is not FAILED and item is not UNDEFINED and scope.reaches(test := outer & inner)
        )


def _items(value: Any) -> Iterator[tuple[Formula, Any]]:
    """Yield each single id in a target's field, with its guard."""
    for outer, option in options(value):
        if isinstance(option, Subset):
            for guard, member in option.members:
                yield from ((outer & guard & inner, each) for inner, each in _items(member))
            continue
        for item in as_list(option):
            if isinstance(item, list) or item is not option:
                yield from ((outer & inner, each) for inner, each in _items(item))
            else:
                yield outer, item


def _entities(
    catalog: Catalog, domain: str, key: str, item: Any, exclude: Any
) -> list[tuple[str, NamedTarget | None]] | None:
    """Return the entities behind one target id, or None if the id or its contents are unknown."""
    if item in (None, "", "none"):
        return []
    if key != "entity_id":
        if catalog.reached(key, str(item), True) is None:
            return None
        target = NamedTarget(str(item), key)
        return [(entity_id, target) for entity_id in catalog.select({key: item, "exclude": exclude})]
    if item == "all":
        excluded = catalog.select(exclude, primary_only=False) if isinstance(exclude, dict) else ()
        return [(entity_id, None) for entity_id in catalog.of_domain(domain) if entity_id not in excluded]
    ids = catalog.entity_ids(item)
    if not ids or not all(catalog[each].members for each in ids if each.startswith("group.")):
        return None
    return [
        (entity_id, None if entity_id == each else NamedTarget(each))
        for each in ids
        for entity_id in catalog.select({key: each, "exclude": exclude})
    ]
