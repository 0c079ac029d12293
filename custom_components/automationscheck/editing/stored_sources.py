"""Reads and writes helpers, people, house rules, dashboards and the energy settings."""

from contextlib import suppress
from typing import Any, NamedTuple

from homeassistant.config_entries import ConfigEntryState
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..load.ha_internals.private_attributes import stored_people
from ..load.live.rules import async_rule_entries, async_update_rule
from ..load.sources.live import async_energy, dashboards
from .reloading import ReloadError


class StoredChange(NamedTuple):
    """A change to one source that Home Assistant keeps in `.storage`."""

    storage: str
    key: str | None
    name: str
    before: Any
    after: Any


async def async_stored(hass: HomeAssistant, storage: str, key: str | None) -> Any:
    """Return a source's configuration as it is now, or None if it is gone."""
    with suppress(AttributeError, HomeAssistantError, KeyError):
        if storage == "entry":
            return dict(hass.config_entries.async_get_known_entry(str(key)).options)
        if storage == "people":
            return {"device_trackers": list(stored_people(hass).data[key]["device_trackers"])}
        if storage == "rules":
            return dict(async_rule_entries(hass)[str(key)].data)
        if storage == "dashboards":
            return await dashboards(hass)[key].async_load(False)
        return (await async_energy(hass)).data
    return None


async def async_store_all(hass: HomeAssistant, changes: list[StoredChange]) -> None:
    """Make all the changes, or take them back and raise `ReloadError`."""
    begun: list[StoredChange] = []
    try:
        for change in changes:
            # Dashboards have no lock, so each source is compared just before it is written.
            if await async_stored(hass, change.storage, change.key) != change.before:
                raise ReloadError(f"“{change.name}” has changed meanwhile")
            begun.append(change)
            await _async_store(hass, change, change.after)
    except ReloadError as error:
        left = [each.name for each in reversed(begun) if not await _async_restored(hass, each)]
        raise ReloadError(f"{error}; not restored: {', '.join(left)}" if left else str(error)) from None


async def _async_restored(hass: HomeAssistant, change: StoredChange) -> bool:
    with suppress(ReloadError):
        await _async_store(hass, change, change.before)
    return bool(await async_stored(hass, change.storage, change.key) == change.before)


async def _async_store(hass: HomeAssistant, change: StoredChange, config: Any) -> None:
    try:
        if change.storage == "entry":
            await _async_store_options(hass, str(change.key), config)
        elif change.storage == "people":
            await stored_people(hass).async_update_item(change.key, config)
        elif change.storage == "rules":
            async_update_rule(hass, str(change.key), config)
        elif change.storage == "dashboards":
            await dashboards(hass)[change.key].async_save(config)
        else:
            await (await async_energy(hass)).async_update(config)
    except Exception:  # An integration's error can be of any class, and can quote a secret.
        raise ReloadError(f"“{change.name}” could not be saved and loaded") from None


async def _async_store_options(hass: HomeAssistant, entry_id: str, options: dict[str, Any]) -> None:
    entry = hass.config_entries.async_get_known_entry(entry_id)
    was_loaded = entry.state is ConfigEntryState.LOADED
    hass.config_entries.async_update_entry(entry, options=options)
    if not await hass.config_entries.async_reload(entry_id) and was_loaded:
        raise HomeAssistantError
