"""The lasting facts about entities, from states, the registry and entity objects."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_platform import async_get_platforms

from ..engine.model.home import Entity
from . import private
from .pacing import paced

# Scenes and statistics sensors also list entities, but pass no command on to them.
GROUP_PLATFORMS = ("binary_sensor", "cover", "fan", "light", "lock", "media_player", "switch", "valve")
_GROUP_DOMAINS = frozenset({*GROUP_PLATFORMS, "group"})
# The unique id that each of these platforms gives an entity is also its editor's key.
_EDITORS = {"automation": "automation", "script": "script", "scene": "homeassistant"}
_SELECT_DOMAINS = frozenset({"input_select", "select", "sensor"})


def describe(entity_id: str, attributes: Mapping[str, Any]) -> Entity:
    """Keep those of a state's attributes that do not change with it."""
    domain = entity_id.partition(".")[0]
    options = attributes.get("options") if domain in _SELECT_DOMAINS else None
    members = attributes.get("group_entities") or attributes.get("entity_id")
    return Entity(
        attributes.get("friendly_name"),
        tuple(map(str, options)) if options and isinstance(options, list | tuple) else None,
        attributes.get("device_class"),
        attributes.get("unit_of_measurement"),
        tuple(sorted(members))
        if domain in _GROUP_DOMAINS and isinstance(members, list | tuple | set)
        else (),
        bounded=attributes.get("minimum") is not None or attributes.get("maximum") is not None,
    )


async def async_entities(hass: HomeAssistant) -> tuple[dict[str, Entity], dict[str, str]]:
    """`Home.entities` and `Home.registry_ids`."""
    entities = {
        state.entity_id: describe(state.entity_id, state.attributes)
        async for state in paced(hass.states.async_all())
    }
    registry_ids = {}
    async for entry in paced(er.async_get(hass).entities.values()):
        registry_ids[entry.id] = entry.entity_id
        if entry.entity_id not in entities and not entry.disabled:
            attributes = {
                "friendly_name": entry.name or entry.original_name,
                "device_class": entry.device_class or entry.original_device_class,
                "unit_of_measurement": entry.unit_of_measurement,
            }
            entities[entry.entity_id] = describe(
                entry.entity_id, {**(entry.capabilities or {}), **attributes}
            )
        if entry.entity_id in entities and (entry.translation_key or entry.domain in _EDITORS):
            entities[entry.entity_id] = replace(
                entities[entry.entity_id],
                translation=(entry.platform, entry.translation_key) if entry.translation_key else None,
                editor_id=entry.unique_id if _EDITORS.get(entry.domain) == entry.platform else None,
            )

    for platform in list(async_get_platforms(hass, "group")):
        async for entity_id, group in paced(platform.entities.items()):
            if known := entities.get(entity_id):
                # An unavailable group's state lacks its members.
                members = known.members or describe(entity_id, group.extra_state_attributes or {}).members
                entities[entity_id] = replace(
                    known, members=members, needs_all=getattr(group, "mode", any) is all
                )
    for platform in list(async_get_platforms(hass, "template")):
        async for entity_id, entity in paced(platform.entities.items()):
            if known := entities.get(entity_id):
                entities[entity_id] = replace(known, template=private.state_template(entity))
    return entities, registry_ids
