"""Findings that are set aside, each for as long as its fault lasts and does not grow."""

from collections.abc import Iterable
from itertools import chain
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import entity_registry as er

from ..engine.model.findings import Finding, Report
from ..engine.model.home import Home
from ..engine.suppression import Suppression, covering
from ..load.pacing import paced
from .store import StoredData


class SuppressionStore(StoredData):
    """Stores suppressions, and keeps track of the findings that they cover."""

    def __init__(self, hass: HomeAssistant) -> None:
        super().__init__(hass)
        self.ids: frozenset[str] = frozenset()
        """The ids of the covered findings: those of the latest check, or before it the stored ones."""
        self._registry = er.async_get(hass)
        self._entries: list[Suppression] = []

    def _restore(self, data: dict[str, Any]) -> None:
        self._entries = list(map(Suppression.from_stored, data[self.KEY]))
        self.ids = frozenset(entry.id for entry in self._entries)

    def _dump(self) -> dict[str, Any]:
        return {self.KEY: [entry.as_stored() for entry in self._entries]}

    def covers(self, finding: Finding) -> bool:
        """Whether a finding, which may be a draft's, is covered."""
        return bool(covering(self._entries, finding, self._entity_id))

    async def async_follow(self, home: Home, report: Report, *, include_disabled: bool) -> None:
        """Narrow each entry to what is left of its fault, and drop it once nothing is."""
        entries = list(self._entries)
        unseen = _unseen(home, report, include_disabled)
        by_name: dict[str, list[Suppression]] = {}
        for entry in entries:
            for name in entry.names:
                by_name.setdefault(name, []).append(entry)
        followed: dict[Suppression, list[Suppression]] = {
            entry: [] for entry in entries if self._is_in_sight(entry, report, unseen)
        }
        ids, outgrown = set[str](), set[Suppression]()
        async for finding in paced(report.findings if entries else ()):
            names = (
                finding.id,
                *(name for each in finding.routines for name in (each.stored_key, each.entity_id)),
            )
            near = dict.fromkeys(entry for name in names for entry in by_name.get(name, ()))
            if used := covering(near, finding, self._entity_id):
                ids.add(finding.id)
                for entry in used:
                    if entry in followed or not entry.type:
                        followed.setdefault(entry, []).append(Suppression.of(finding, self._registry_id))
            else:
                outgrown.update(entry for entry in near if entry.is_part_of(finding, self._entity_id))
        if self._entries != entries:  # The user ignored something meanwhile.
            await self.async_follow(home, report, include_disabled=include_disabled)
            return
        self.ids = frozenset(ids)
        now = ([entry] if entry in outgrown else followed.get(entry, [entry]) for entry in entries)
        self._async_keep(chain.from_iterable(now))

    def _is_in_sight(self, entry: Suppression, report: Report, unseen: set[str | None]) -> bool:
        """Whether a fault that is not found is surely gone. A bare id does not tell where to look."""
        for entity_id, registry_id in entry.entities:
            half_renamed = (
                registry_id
                and self._entity_id(registry_id) not in (None, entity_id)
                and entity_id in report.consulted
            )
            if half_renamed or self._hass.states.is_state(entity_id, STATE_UNAVAILABLE):
                return False
        registered = filter(None, (self._registry.async_get(entity_id) for _, entity_id in entry.routines))
        return (
            bool(entry.type)
            and unseen.isdisjoint(entry.names)
            and not any((entry.type, key) in report.lapsed for key in entry.names)
            and not any(each.disabled for each in registered)
        )

    def _entity_id(self, registry_id: str) -> str | None:
        return er.async_resolve_entity_id(self._registry, registry_id)

    def _registry_id(self, entity_id: str) -> str | None:
        return entry.id if (entry := self._registry.async_get(entity_id)) else None

    @callback
    def _async_keep(self, entries: Iterable[Suppression], *, anyway: bool = False) -> None:
        if (kept := list(dict.fromkeys(entries))) != self._entries or anyway:
            self._entries = kept
            self._async_save_within()


def _unseen(home: Home, report: Report, include_disabled: bool) -> set[str | None]:
    """The keys and entity ids of what the check did not look at in full."""
    off = [routine for routine in home.automations if not routine.enabled and not include_disabled]
    gaps = {skip.entity_id for skip in (*report.skipped, *report.partly_checked)}
    return gaps | {name for routine in off for name in (routine.stored_key, routine.entity_id)}
