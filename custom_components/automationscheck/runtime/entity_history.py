"""What is worth knowing after a restart: what was missing, what comes late, and what was renamed."""

from collections.abc import Mapping
from typing import Any

from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er

from .store import StoredData

_MAX_RENAMES = 1000


@callback
def _is_rename(data: Mapping[str, Any]) -> bool:
    return "old_entity_id" in data


class EntityHistoryStore(StoredData):
    """Losing it costs little, so a file that cannot be read counts as empty."""

    KEY = "recollection"

    def __init__(self, hass: HomeAssistant) -> None:
        super().__init__(hass)
        self.gone: frozenset[str] = frozenset()
        """The entity ids and action names that the latest check found missing."""
        self.late: frozenset[str] = frozenset()
        """Those in use that are there now, but that nothing announces at a start."""
        self._registry_ids: dict[str, str] = {}
        """By former entity id. The registry keeps none."""

    @callback
    def async_listen(self) -> CALLBACK_TYPE:
        """Note renames from now on. Returns how to stop."""
        return self._hass.bus.async_listen(er.EVENT_ENTITY_REGISTRY_UPDATED, self._on_rename, _is_rename)

    @callback
    def _on_rename(self, event: Event[Any]) -> None:
        if entry := er.async_get(self._hass).async_get(event.data["entity_id"]):
            self._registry_ids.pop(entry.entity_id, None)
            self._registry_ids[event.data["old_entity_id"]] = entry.id
            if len(self._registry_ids) > _MAX_RENAMES:
                del self._registry_ids[next(iter(self._registry_ids))]
            self._async_save_within()

    def renamed(self, registry_ids: Mapping[str, str]) -> dict[str, str]:
        """`Inventory.renamed`, given `Home.registry_ids`."""
        pairs = ((old, registry_ids.get(registry_id)) for old, registry_id in self._registry_ids.items())
        return {old: now for old, now in pairs if now and now != old}

    @callback
    def async_keep(self, gone: frozenset[str], late: frozenset[str]) -> None:
        """After each check."""
        if (gone, late) != (self.gone, self.late):
            self.gone, self.late = gone, late
            self._async_save_within()

    def _restore(self, data: dict[str, Any]) -> None:
        self.gone, self.late = (frozenset(map(str, data[key])) for key in ("gone", "late"))
        self._registry_ids = {str(old): str(now) for old, now in data["renamed"].items()}

    def _dump(self) -> dict[str, Any]:
        return {"gone": sorted(self.gone), "late": sorted(self.late), "renamed": dict(self._registry_ids)}
