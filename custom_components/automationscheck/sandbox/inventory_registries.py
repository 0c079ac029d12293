"""Rebuilds areas, floors, labels and devices from the inventory file, for a folder without `.storage`."""

from contextlib import suppress
from types import MappingProxyType
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)
from homeassistant.helpers.json import json_bytes
from homeassistant.util.json import json_loads

from ..engine.config.walk import mapped
from ..engine.model.home import Home
from ..load.ha_internals.private_attributes import add_entry_without_setup
from .child.integrations import INPUT_HELPERS
from .home_copy import registries_of

_PLATFORM = "inventory"


def registries_with_inventory(hass: HomeAssistant, home: Home) -> dict[str, Any]:
    """Add to a temporary instance's registries what only the inventory knows, and return their data."""
    if dr.async_get(hass).devices or ar.async_get(hass).areas or not home.registry_ids:
        return registries_of(hass)
    real_ids = _add_targets(hass, home)
    made_ids = {real: made for made, real in real_ids.items()}
    registry, changes = er.async_get(hass), _placements(home)
    for registry_id, entity_id in home.registry_ids.items():
        domain, _, object_id = entity_id.partition(".")
        if not (entry := registry.async_get(entity_id)):
            hass.states.async_remove(entity_id)
            platform = domain if domain in INPUT_HELPERS else _platform(home, entity_id)
            entry = registry.async_get_or_create(domain, platform, object_id, suggested_object_id=object_id)
        own = changes.get(entity_id, {})
        own |= {"device_id": made_ids[own["device_id"]]} if "device_id" in own else {}
        # Only an entity with a name can have an area of its own.
        name = home.entities[entity_id].name if entity_id in home.entities else None
        registry.async_update_entity(entry.entity_id, name=name or object_id, **own)
        real_ids[entry.id] = registry_id
    # A registry chooses its own ids, but automations name devices and entities by the real ones.
    return dict(mapped(json_loads(json_bytes(registries_of(hass))), lambda each: real_ids.get(each, each)))


def _platform(home: Home, entity_id: str) -> str:
    """Return the platform under which the child sets an entity up."""
    role = next((each.role for each in home.sources if each.entity_id == entity_id), None)
    return {"group": "group", "person": "person", "scene": "homeassistant", "template": "template"}.get(
        role or "", _PLATFORM
    )


def _add_targets(hass: HomeAssistant, home: Home) -> dict[str, str]:
    """Create all floors, areas, labels and devices. Returns each device's real id by the one that it got."""
    floors, areas, labels = fr.async_get(hass), ar.async_get(hass), lr.async_get(hass)
    things = {
        kind: sorted(home.inventory.things.get(kind, ()))
        for kind in ("area_id", "device_id", "floor_id", "label_id")
    }
    # These registries make an id from the first name.
    registries: dict[str, Any] = {"floor_id": floors, "area_id": areas, "label_id": labels}
    for kind, registry in registries.items():
        for item in things[kind]:
            registry.async_create(item)
        for item in things[kind]:
            with suppress(KeyError, ValueError):  # Its name may be the id of another.
                registry.async_update(item, name=home.names.get((kind, item), item))
    for area in things["area_id"]:
        inside = set(home.targets.get(("area_id", area), ()))
        on = (
            each
            for each in things["floor_id"]
            if inside and inside <= {*home.targets.get(("floor_id", each), ())}
        )
        areas.async_update(area, floor_id=next(on, None))
    owner = ConfigEntry(
        data={}, discovery_keys=MappingProxyType({}), domain=_PLATFORM, minor_version=1, options={},
        source="user", subentries_data=None, title=_PLATFORM, unique_id=None, version=1,
    )  # fmt: skip
    add_entry_without_setup(hass, owner)
    create = dr.async_get(hass).async_get_or_create
    return {
        create(
            config_entry_id=owner.entry_id,
            identifiers={(_PLATFORM, each)},
            name=home.names.get(("device_id", each)),
        ).id: each
        for each in things["device_id"]
    }


def _placements(home: Home) -> dict[str, dict[str, Any]]:
    """Return the registry fields that put each entity into the targets that reach it."""
    changes: dict[str, dict[str, Any]] = {}
    for table in (home.targets, home.secondary):
        for (kind, item), entity_ids in table.items():
            for own in (
                changes.setdefault(each, {})
                for each in entity_ids
                if item in home.inventory.things.get(kind, ())
            ):
                if kind == "label_id":
                    own.setdefault("labels", set()).add(item)
                elif kind != "floor_id":
                    own[kind] = item
                own |= {"entity_category": EntityCategory.CONFIG} if table is home.secondary else {}
    return changes
