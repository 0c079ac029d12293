"""Tells whether the id of a loaded automation is a secret, which must then reach no link and no store."""

from collections.abc import Iterable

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


async def async_find_moved_ids(
    hass: HomeAssistant, configs: Iterable[Config | None], origins: Origins
) -> bool:
    """Look for ids that were moved to `secrets.yaml`, and return whether they differ from the last time."""
    before = hass.data.get(_MOVED, set())
    hass.data[_MOVED] = await hass.async_add_executor_job(
        origins.moved, list(filter(None, map(_id, configs)))
    )
    return hass.data[_MOVED] != before


def _id(config: Config | None) -> str | None:
    return found if config and isinstance(found := config.get("id"), str) else None
