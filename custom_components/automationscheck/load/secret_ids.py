"""Tells whether the id of a loaded automation is a secret, which must then reach no link and no store."""

from collections.abc import Iterable
from threading import Lock
from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN
from ..engine.config.tree_nodes import Config
from ..engine.config.yaml_line_numbers import is_secret
from ..redaction.secret_tags import Origins

# This outlives a reload of the entry, since the stores are opened before the first snapshot.
_MOVED: HassKey[set[str]] = HassKey(f"{DOMAIN}_moved_ids")


@callback
def async_has_secret_id(hass: HomeAssistant, config: Config | None) -> bool:
    """Whether an automation's id was loaded from a secret, or has been moved to `secrets.yaml` since."""
    return is_secret(config, "id") or _id(config) in hass.data.get(_MOVED, ())


class MovedIds:
    """Finds the ids that were moved to `secrets.yaml`. A reload keeps their automations as they were."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass, self._origins = hass, Origins(hass.config.config_dir)
        self._lock = Lock()

    async def async_find(self, automations: Iterable[Any]) -> set[str]:
        """Return the moved ids of these automation entities, and note them for `async_has_secret_id`."""
        ids = [found for each in automations if (found := _id(each.raw_config))]
        moved = self._hass.data[_MOVED] = await self._hass.async_add_executor_job(self._moved, ids)
        return moved

    def _moved(self, ids: list[str]) -> set[str]:
        with self._lock:  # Several snapshots can be taken at once.
            return self._origins.moved(ids)


def _id(config: Config | None) -> str | None:
    return found if config and isinstance(found := config.get("id"), str) else None
