"""Where the editor of an automation, script or scene is."""

from collections.abc import Iterable
from urllib.parse import quote

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import entity_registry as er

# The unique id that each of these platforms gives an entity is also its editor's key.
_PLATFORMS = {"automation": "automation", "script": "script", "scene": "homeassistant"}


@callback
def async_links(hass: HomeAssistant, entity_ids: Iterable[str | None]) -> dict[str, str]:
    """The address for each entity that has one."""
    registry, links = er.async_get(hass), {}
    for entity_id in filter(None, entity_ids):
        if (domain := entity_id.partition(".")[0]) not in _PLATFORMS:
            continue
        if (entry := registry.async_get(entity_id)) and entry.platform == _PLATFORMS[domain]:
            links[entity_id] = f"/config/{domain}/edit/{quote(entry.unique_id, safe='')}"
        elif domain == "automation" and hass.states.get(entity_id):
            # Without an id it can be shown but not edited.
            links[entity_id] = f"/config/automation/show/{entity_id}"
    return links
