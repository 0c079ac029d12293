"""Builds the engine's `Entity` records from states, the entity registry and entity objects."""

from collections.abc import Mapping
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE, WEEKDAYS
from homeassistant.core import HomeAssistant, State, valid_entity_id
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity import entity_sources
from homeassistant.helpers.entity_platform import async_get_platforms

from ..engine.domains.attributes import unusual_attributes
from ..engine.domains.states import is_helper
from ..engine.model.home import Entity
from ..engine.model.switch_as_x import SourceSwitch, source_switch
from .attributes import helper_attributes, template_attributes
from .capabilities import CapabilityCache, is_numeric
from .ha_internals import private_attributes
from .yield_to_event_loop import paced

# Scenes and statistics sensors also list entities, but pass no command on to them.
GROUP_PLATFORMS = ("binary_sensor", "cover", "fan", "light", "lock", "media_player", "switch", "valve")
_GROUP_DOMAINS = frozenset({*GROUP_PLATFORMS, "group"})
# The unique id that each of these platforms gives an entity is also its editor's key.
_EDITORS = {"automation": "automation", "script": "script", "scene": "homeassistant"}
WORKDAY = "workday"
_SWITCH_AS_X = "switch_as_x"
_SELECT_DOMAINS = frozenset({"input_select", "select"})
_USER_ATTRIBUTES = frozenset({"command_line", "rest", "template"})


def describe(
    hass: HomeAssistant, entity_id: str, attributes: Mapping[str, Any], entry: er.RegistryEntry | None = None
) -> Entity:
    """Build an `Entity` from the attributes that do not change with the state. They may be of any type."""
    domain, device_class = entity_id.partition(".")[0], _text(attributes.get("device_class"))
    selects = domain in _SELECT_DOMAINS or (domain == "sensor" and device_class == "enum")
    options = attributes.get("options") if selects else None
    members = attributes.get("group_entities") or attributes.get("entity_id")
    return Entity(
        _text(attributes.get("friendly_name")),
        tuple(map(str, options)) if options and isinstance(options, list | tuple) else None,
        device_class,
        _text(attributes.get("unit_of_measurement")),
        _members(hass, entity_id, members) if members and domain in _GROUP_DOMAINS else (),
        bounded=attributes.get("minimum") is not None or attributes.get("maximum") is not None,
        translation=(entry.platform, entry.translation_key) if entry and entry.translation_key else None,
        editor_id=entry.unique_id if entry and _EDITORS.get(domain) == entry.platform else None,
        date_and_time=bool(attributes.get("has_date") and attributes.get("has_time")),
        switch_as_x=_source_switch(entry) if entry and entry.platform == _SWITCH_AS_X else None,
        restores=domain == "timer" and bool(attributes.get("restore")),
        duration=_text(attributes.get("duration")) if domain == "timer" else None,
        password=attributes.get("mode") == "password",
        # Nothing checks a state that is set from outside.
        numeric=domain == "sensor" and entry is not None and is_numeric(attributes),
        attributes=helper_attributes(domain, attributes),
        unusual=unusual_attributes(domain).intersection(attributes),
    )


def _source_switch(entry: er.RegistryEntry) -> SourceSwitch | None:
    options: Mapping[str, Any] = entry.options.get(_SWITCH_AS_X) or {}
    if not isinstance(switch := options.get("entity_id"), str):
        return None
    return source_switch(entry.entity_id, switch, inverted=bool(options.get("invert")))


def _text(value: Any) -> str | None:
    return None if value is None else str(value)


def _members(hass: HomeAssistant, entity_id: str, listed: Any) -> tuple[str, ...]:
    """Return a group's members. The `entity_id` attribute of a template entity does not make a group."""
    source = entity_sources(hass).get(entity_id)
    if not isinstance(listed, list | tuple | set) or (source and source["domain"] in _USER_ATTRIBUTES):
        return ()
    return tuple(sorted(each for each in listed if isinstance(each, str) and valid_entity_id(each)))


type EntityCache = dict[str, tuple[State, er.RegistryEntry | None, Entity]]
"""By entity id, the last state and registry entry, and the `Entity` that was built from them."""


async def async_entities(
    hass: HomeAssistant, capabilities: CapabilityCache, cache: EntityCache
) -> tuple[dict[str, Entity], dict[str, str]]:
    """Return all enabled entities by entity id, and the entity id for each registry id."""
    entries, entities = {each.entity_id: each for each in er.async_get(hass).entities.values()}, {}
    async for state in paced(hass.states.async_all()):
        entity_id = state.entity_id
        listed, last = entries.get(entity_id), cache.get(entity_id)
        if last is None or last[0] is not state or last[1] is not listed:
            entity = describe(hass, entity_id, state.attributes, listed)
            if state.state == STATE_UNAVAILABLE and not is_helper(entity_id):
                # An unavailable entity shows none of the attributes that its integration adds.
                entity = entity._replace(
                    unusual=last[2].unusual if last else unusual_attributes(state.domain)
                )
            last = cache[entity_id] = state, listed, capabilities.add_to(entity, entity_id, state)
        entities[entity_id] = last[2]
    for entity_id in cache.keys() - entities.keys():
        del cache[entity_id]
    registry_ids = {entry.id: entity_id for entity_id, entry in entries.items()}
    async for entry in paced([each for entity_id, each in entries.items() if entity_id not in entities]):
        if not entry.disabled:
            attributes = {
                "friendly_name": entry.name or entry.original_name,
                "device_class": entry.device_class or entry.original_device_class,
                "unit_of_measurement": entry.unit_of_measurement,
            }
            entity = describe(hass, entry.entity_id, {**(entry.capabilities or {}), **attributes}, entry)
            entities[entry.entity_id] = capabilities.add_to(entity, entry.entity_id, None)
    capabilities.keep_only(entities)

    for platform in list(async_get_platforms(hass, "group")):
        async for entity_id, group in paced(platform.entities.items()):
            if known := entities.get(entity_id):
                # An unavailable group's state lacks its members.
                extra = group.extra_state_attributes or {}
                members = known.members or describe(hass, entity_id, extra).members
                needs_all = getattr(group, "mode", any) is all
                entities[entity_id] = known._replace(
                    members=members, needs_all=needs_all, unusual=frozenset()
                )
    for platform in list(async_get_platforms(hass, "template")):
        async for entity_id, live in paced(platform.entities.items()):
            if known := entities.get(entity_id):
                present = cache[entity_id][0].attributes if entity_id in cache else ()
                defined = private_attributes.defined_attributes(live)
                entities[entity_id] = known._replace(
                    template=private_attributes.state_template(live),
                    attributes=template_attributes(platform.domain, defined, present),
                )
    for platform in list(async_get_platforms(hass, "switch")):
        async for entity_id, live in paced(platform.entities.items() if platform.domain == "light" else ()):
            if (known := entities.get(entity_id)) and (switch := private_attributes.wrapped_switch(live)):
                entities[entity_id] = known._replace(switch_as_x=source_switch(entity_id, switch))
    for workday in hass.config_entries.async_entries(WORKDAY):
        if (sensor := workday_sensor(hass, workday.entry_id)) and sensor in entities:
            entities[sensor] = entities[sensor]._replace(workdays=working_days(workday.options))
    return entities, registry_ids


def workday_sensor(hass: HomeAssistant, entry_id: str) -> str | None:
    """Return the entity id of the binary sensor of a Workday config entry."""
    return er.async_get(hass).async_get_entity_id("binary_sensor", WORKDAY, entry_id)


def working_days(options: Mapping[str, Any]) -> tuple[int, ...] | None:
    """Return the weekdays on which a Workday sensor can be on (Monday is 0), or None for odd options."""
    included, excluded, offset = (options.get(key) for key in ("workdays", "excludes", "days_offset"))
    if not (isinstance(included, list) and isinstance(excluded, list) and isinstance(offset, int | float)):
        return None
    # A holiday that counts as a workday can fall on any day.
    days = [day for day in WEEKDAYS if (day in included or "holiday" in included) and day not in excluded]
    return tuple(sorted((WEEKDAYS.index(day) - int(offset)) % 7 for day in days))
