"""Copies a running Home Assistant as it is now. It reads what is loaded, and no file."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.core_config import DATA_CUSTOMIZE
from homeassistant.helpers import restore_state
from homeassistant.helpers.entity import entity_sources
from homeassistant.helpers.entity_platform import async_get_platforms
from homeassistant.util import dt as dt_util
from homeassistant.util.unit_system import METRIC_SYSTEM

from ..engine.model.home import Home
from ..load.ha_internals import private_attributes
from ..load.snapshot import scene_settings
from ..load.yield_to_event_loop import paced
from .child.integrations import HELPERS, INPUT_HELPERS
from .home_copy import CopiedState, HomeCopy, Part, PartBuilder, entry_stubs, registries_of, template_part

_CORE = (
    "country",
    "currency",
    "elevation",
    "language",
    "latitude",
    "location_name",
    "longitude",
    "radius",
    "time_zone",
)
# A camera's token would let its holder watch it.
_TOKENS = ("access_token", "entity_picture", "entity_picture_local")


async def async_copy(hass: HomeAssistant, home: Home) -> HomeCopy:
    """Return a copy of the home, of which `home` is a fresh snapshot."""
    scenes: Any = hass.data["scene"].entities if "scene" in hass.data else ()
    created = {
        each.entity_id: each.scene_config.states for each in scenes if getattr(each, "from_service", False)
    }
    taken_at = dt_util.utcnow().timestamp()
    states = {
        each.entity_id: CopiedState(
            each.state,
            _without_tokens(each.attributes),
            each.last_changed_timestamp,
            each.last_updated_timestamp,
        )
        async for each in paced(hass.states.async_all())
        if each.entity_id not in created
    }
    parts = [each async for each in paced(_parts(hass, home, states))]
    provided = [name for part in parts for name in part.provides]
    customize = hass.data.get(DATA_CUSTOMIZE)
    return HomeCopy(
        home,
        parts,
        states,
        taken_at,
        core={key: getattr(hass.config, key) for key in _CORE}
        | {"unit_system": "metric" if hass.config.units is METRIC_SYSTEM else "us_customary"},
        registries=registries_of(hass),
        entries=entry_stubs(hass),
        macros=dict(private_attributes.macro_loader(hass).sources),
        customize={each: own for each in provided if customize and (own := customize.get(each))},
        platforms={name: each["domain"] for name, each in entity_sources(hass).items()},
        restore_data={each: data async for each in paced(provided) if (data := _restore_data(hass, each))},
        created_scenes={name.partition(".")[2]: scene_settings(each) for name, each in created.items()},
    )


def _without_tokens(attributes: Any) -> Any:
    if attributes.keys().isdisjoint(_TOKENS):
        return attributes
    return {key: value for key, value in attributes.items() if key not in _TOKENS}


def _parts(hass: HomeAssistant, home: Home, states: dict[str, CopiedState]) -> Iterator[Part]:
    builder = PartBuilder(hass, home)
    yield from builder.of_home()
    yield from builder.zones(states)
    for entry in hass.config_entries.async_entries(include_ignore=False):
        yield from builder.entry(entry.as_dict()) if entry.domain in HELPERS else ()
    for entity_id, state in states.items():
        domain = entity_id.partition(".")[0]
        if domain in INPUT_HELPERS and (entity := private_attributes.live_entity(hass, domain, entity_id)):
            yield builder.helper(entity_id, state.attributes, private_attributes.helper_settings(entity))
    sections: dict[int, tuple[dict[str, Any], list[str]]] = {}
    for platform in async_get_platforms(hass, "template"):
        for entity in () if platform.config_entry else platform.entities.values():
            section = private_attributes.template_section(entity)
            sections.setdefault(id(section), (section, []))[1].append(entity.entity_id)
    yield from (template_part(*each) for each in sections.values())
    for platform in async_get_platforms(hass, "time_date"):
        for entity in () if platform.config_entry else platform.entities.values():
            config = {"platform": "time_date", "display_options": [vars(entity)["type"]]}
            yield Part("sensor", config, (entity.entity_id,))


def _restore_data(hass: HomeAssistant, entity_id: str) -> Any:
    """Return what an entity would store for a restart, besides its state."""
    entity = restore_state.async_get(hass).entities.get(entity_id)
    with suppress(Exception):  # Home Assistant's own dump passes over an entity that raises, too.
        return entity and (data := entity.extra_restore_state_data) and data.as_dict()
    return None
