"""Gives entities from the configuration the entity ids that Home Assistant would give them."""

from collections.abc import Mapping
from typing import Any

from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import entity_registry as er


def add_entity(
    hass: HomeAssistant,
    domain: str,
    platform: str,
    unique_id: object,
    object_id: str | None,
    attributes: Mapping[str, Any],
) -> State | None:
    """Add an entity to the state machine, under its registered id or else the next free one.

    Return its state, or None if it is disabled in the registry, or is unregistered and has no `object_id`.
    """
    registry = er.async_get(hass)
    attributes = {key: value for key, value in attributes.items() if value is not None}
    entity_id = None if unique_id is None else registry.async_get_entity_id(domain, platform, str(unique_id))
    if entity_id:
        entry = registry.entities[entity_id]
        if entry.disabled:
            return None
        if name := entry.name or attributes.get("friendly_name") or entry.original_name:
            attributes["friendly_name"] = name
        if entry.device_class:
            attributes["device_class"] = entry.device_class
    elif object_id:
        entity_id = registry.async_get_available_entity_id(domain, object_id)
    else:
        return None
    hass.states.async_set(entity_id, "unknown", attributes)
    return hass.states.get(entity_id)
