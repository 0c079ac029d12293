"""What the user has ignored. Repairs forgets an Ignore with its repair, so it is stored here too."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.storage import Store

from ..const import DOMAIN
from ..engine.coverage import Coverage, covering
from .covered import Covered

if TYPE_CHECKING:
    from ..engine.model.findings import Finding

_VERSION = 2


class _Store(Store[dict[str, Any]]):
    async def _async_migrate_func(self, major: int, minor: int, data: dict[str, Any]) -> dict[str, Any]:
        """Version 1 holds only ids."""
        return {"ignored": [{"id": finding_id} for finding_id in data["ids"]]} if major == 1 else data


class Ignored(Covered):
    """The stored Ignores."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Empty until loaded."""
        super().__init__(hass, _Store(hass, _VERSION, f"{DOMAIN}.ignored", atomic_writes=True), "ignored")

    @callback
    def async_set(self, finding_id: str, finding: Finding | None, ignore: bool) -> None:
        """The finding itself is not known before the first check."""
        if (finding_id in self.ids) == ignore:
            return
        self.ids ^= {finding_id}
        lifted = covering(self._entries, finding, self._entity_id) if finding else []
        entries = [entry for entry in self._entries if entry.id != finding_id and entry not in lifted]
        if ignore:
            entries.append(Coverage.of(finding, self._registry_id) if finding else Coverage(finding_id))
        self._async_keep(entries)
