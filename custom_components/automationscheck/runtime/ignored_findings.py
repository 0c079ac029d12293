"""Stores the findings that the user has ignored, since Repairs forgets an Ignore along with its repair."""

from typing import Any

from homeassistant.core import callback
from homeassistant.helpers.storage import Store

from ..engine.model.findings import Finding
from ..engine.suppression import Suppression, covering
from .suppression_store import SuppressionStore


class _Store(Store[dict[str, Any]]):
    async def _async_migrate_func(self, major: int, minor: int, data: dict[str, Any]) -> dict[str, Any]:
        """Migrate the file from version 1, which holds only ids."""
        return {"ignored": [{"id": finding_id} for finding_id in data["ids"]]} if major == 1 else data


class IgnoredFindings(SuppressionStore):
    """The findings that the user has ignored."""

    KEY, VERSION, FILE = "ignored", 2, _Store

    @callback
    def async_set(self, finding_id: str, finding: Finding | None, ignore: bool) -> None:
        """Ignore a finding or stop ignoring it. `finding` is None before the first check."""
        if (finding_id in self.ids) == ignore:
            return
        self.ids ^= {finding_id}
        lifted = covering(self._entries, finding, self._entity_id) if finding else []
        entries = [entry for entry in self._entries if entry.id != finding_id and entry not in lifted]
        if ignore:
            entries.append(Suppression.of(finding, self._registry_id) if finding else Suppression(finding_id))
        self._async_set_entries(entries)
