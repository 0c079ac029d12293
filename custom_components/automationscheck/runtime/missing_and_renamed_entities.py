"""Stores, across restarts, which entities and actions were missing, appear late or were renamed."""

from collections.abc import Mapping
from typing import Any

from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er

from ..engine.model.home import Entity, Home
from ..engine.model.inventory import FormerDevice
from .store import StoredData

_MAX_RENAMES = 1000


@callback
def _is_rename(data: Mapping[str, Any]) -> bool:
    return "old_entity_id" in data


class EntityHistoryStore(StoredData):
    """Stores the missing, late and renamed entities and actions. An unreadable file counts as empty."""

    KEY = "recollection"

    def __init__(self, hass: HomeAssistant) -> None:
        super().__init__(hass)
        self.gone: frozenset[str] = frozenset()
        """The entity ids and action names that the latest check found missing."""
        self.late: frozenset[str] = frozenset()
        """The entity ids and action names in use that exist now, but may appear late after a start."""
        self.former_devices: dict[str, FormerDevice] = {}
        """The device that each removed entity had, which the registry forgets."""
        self._earlier: Home | None = None
        self._registry_ids: dict[str, str] = {}
        """The registry id of each renamed entity by its former entity id, which the registry forgets."""

    @callback
    def async_listen(self) -> CALLBACK_TYPE:
        """Start recording entity renames, and return a function that stops this."""
        return self._hass.bus.async_listen(er.EVENT_ENTITY_REGISTRY_UPDATED, self._on_rename, _is_rename)

    @callback
    def _on_rename(self, event: Event[Any]) -> None:
        if entry := er.async_get(self._hass).async_get(event.data["entity_id"]):
            self._registry_ids.pop(entry.entity_id, None)
            self._registry_ids[event.data["old_entity_id"]] = entry.id
            if len(self._registry_ids) > _MAX_RENAMES:
                del self._registry_ids[next(iter(self._registry_ids))]
            self._async_save_within()

    @callback
    def async_note_devices(self, home: Home) -> None:
        """Record the devices of the entities that have gone since the last snapshot."""
        earlier, self._earlier = (
            self._earlier,
            Home(entities=home.entities, listed=home.listed, names=home.names),
        )
        if earlier is None or earlier.listed is home.listed:
            return
        gone = {
            entity_id: FormerDevice(
                item,
                earlier.names.get(("device_id", item), item),
                earlier.entities.get(entity_id, Entity()).device_class,
            )
            for (function, item), entity_ids in earlier.listed.items()
            for entity_id in (entity_ids if function == "device_entities" else ())
        }
        known = [each for each in (self.former_devices | gone).items() if each[0] not in home.entities]
        if (kept := dict(known[-_MAX_RENAMES:])) != self.former_devices:
            self.former_devices = kept
            self._async_save_within()

    def renamed(self, registry_ids: Mapping[str, str]) -> dict[str, str]:
        """Return the current entity id for each former one, given `Home.registry_ids`."""
        pairs = ((old, registry_ids.get(registry_id)) for old, registry_id in self._registry_ids.items())
        return {old: now for old, now in pairs if now and now != old}

    @callback
    def async_update(self, gone: frozenset[str], late: frozenset[str]) -> None:
        """Store the names that a check found missing, and those that may appear late."""
        if (gone, late) != (self.gone, self.late):
            self.gone, self.late = gone, late
            self._async_save_within()

    def _restore(self, data: dict[str, Any]) -> None:
        self.gone, self.late = (frozenset(map(str, data[key])) for key in ("gone", "late"))
        self._registry_ids = {str(old): str(now) for old, now in data["renamed"].items()}
        devices = data.get("devices", {}).items()
        self.former_devices = {str(entity_id): FormerDevice(*each) for entity_id, each in devices}

    def _dump(self) -> dict[str, Any]:
        names = {"gone": sorted(self.gone), "late": sorted(self.late), "renamed": dict(self._registry_ids)}
        return names | {"devices": {key: list(each) for key, each in self.former_devices.items()}}
