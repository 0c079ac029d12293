"""Turns the names that a language model gives for entities and devices into their ids."""

from typing import Any

from homeassistant.core import HomeAssistant, valid_entity_id
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import device_registry as dr

from ..engine.config.entity_ids import REGISTRY_ID
from ..engine.near_matches import LOOSE, near_matches

_FIELDS = ("entity_id", "new", "old")
_SUGGESTED = 3


def _ids_by_name(hass: HomeAssistant) -> dict[str, list[str]]:
    """Return the ids for each name. A device is meant only where no entity has its name."""
    entities: dict[str, list[str]] = {}
    devices: dict[str, list[str]] = {}
    for state in hass.states.async_all():
        entities.setdefault(state.name.casefold(), []).append(state.entity_id)
    for device in dr.async_get(hass).devices:
        devices.setdefault((device.name_by_user or device.name or device.id).casefold(), []).append(device.id)
    return devices | entities


def with_ids(hass: HomeAssistant, data: dict[str, Any]) -> dict[str, Any]:
    """Return a tool's arguments with ids in place of names. An unknown or shared name is refused."""
    found = dict(data)
    for key in (each for each in _FIELDS if each in data):
        found[key] = name = data[key].strip().casefold()
        if not valid_entity_id(name) and not REGISTRY_ID.fullmatch(name):
            ids = _ids_by_name(hass).get(name, [])
            if ids[1:]:
                raise HomeAssistantError(
                    f"Several things are called “{data[key]}”: {', '.join(sorted(ids))}."
                )
            if not ids:
                raise HomeAssistantError(f"Nothing is called “{data[key]}”.")
            found[key] = ids[0]
    return found


async def async_suggestion(hass: HomeAssistant, data: dict[str, Any]) -> str:
    """Return a sentence with the nearest entities to those arguments that name none, or an empty one."""
    known = _ids_by_name(hass) | {each: [each] for each in hass.states.async_entity_ids()}
    unknown = [
        name for key in _FIELDS if key in data and (name := str(data[key]).strip().casefold()) not in known
    ]
    near = [
        each
        for name in unknown
        for each in await hass.async_add_executor_job(near_matches, name, known, _SUGGESTED, LOOSE)
    ]
    ids = dict.fromkeys(each for name in near for each in known[name])
    return f" Did you mean {' or '.join(list(ids)[:_SUGGESTED])}?" if ids else ""
