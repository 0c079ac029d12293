"""Stores suppressions, each of which covers a finding for as long as its fault lasts and does not grow."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import entity_registry as er

from ..engine.model.findings import Finding, Report
from ..engine.model.home import Home
from ..engine.suppression import Suppression, covering
from ..load.yield_to_event_loop import paced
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
        """Whether a stored suppression covers a finding, which may be a draft's."""
        return bool(covering(self._entries, finding, self._entity_id))

    async def async_follow(self, home: Home, report: Report, *, include_disabled: bool) -> None:
        """Match the suppressions to a new report: narrow each to what is left of its fault, or drop it."""
        if await self._async_match_exactly(report.findings):
            self.ids = frozenset(finding.id for finding in report.findings)
            return
        entries = list(self._entries)
        unchecked = _unchecked(home, report, include_disabled)
        by_name: dict[str, list[Suppression]] = {}
        for entry in entries:
            for name in entry.names:
                by_name.setdefault(name, []).append(entry)
        checked = (entry for entry in entries if self._was_checked(entry, report, unchecked))
        followed: dict[Suppression, list[Suppression]] = {entry: [] for entry in checked}
        ids, outgrown = set[str](), set[Suppression]()
        async for finding in paced(report.findings if entries else ()):
            keys = (name for each in finding.routines for name in (each.stored_key, each.entity_id))
            names = (finding.id, *(each.id for each in finding.parts), *keys)
            candidates = dict.fromkeys(entry for name in names for entry in by_name.get(name, ()))
            if used := covering(candidates, finding, self._entity_id):
                ids.add(finding.id)
                now = self._records(finding)
                for entry in used:
                    if entry in followed or not entry.type:
                        followed.setdefault(entry, []).extend(now)
            else:
                outgrown.update(entry for entry in candidates if entry.is_part_of(finding, self._entity_id))
        if self._entries != entries:  # The user ignored something meanwhile.
            await self.async_follow(home, report, include_disabled=include_disabled)
            return
        self.ids = frozenset(ids)
        updated = ([entry] if entry in outgrown else followed.get(entry, [entry]) for entry in entries)
        self._async_set_entries(chain.from_iterable(updated))

    async def _async_match_exactly(self, findings: Sequence[Finding]) -> bool:
        """Whether the suppressions are just those of these findings, as they are if nothing has changed."""
        if len(self._entries) < len(findings):
            return False
        records = {record async for finding in paced(findings) for record in self._records(finding)}
        return records == set(self._entries)

    def _records(self, finding: Finding) -> list[Suppression]:
        return [Suppression.of(each, self._registry_id) for each in (finding, *finding.parts)]

    def _was_checked(self, entry: Suppression, report: Report, unchecked: set[str | None]) -> bool:
        """Whether the check would have found this entry's fault. An entry with only an id never qualifies."""
        for entity_id, registry_id in entry.entities:
            renamed = registry_id and self._entity_id(registry_id) not in (None, entity_id)
            half_renamed = renamed and entity_id in report.consulted
            if half_renamed or self._hass.states.is_state(entity_id, STATE_UNAVAILABLE):
                return False
        registered = filter(None, (self._registry.async_get(entity_id) for _, entity_id in entry.routines))
        return (
            bool(entry.type)
            and unchecked.isdisjoint(entry.names)
            and not any((entry.type, key) in report.lapsed for key in entry.names)
            and not any(each.disabled for each in registered)
        )

    def _entity_id(self, registry_id: str) -> str | None:
        return er.async_resolve_entity_id(self._registry, registry_id)

    def _registry_id(self, entity_id: str) -> str | None:
        return entry.id if (entry := self._registry.async_get(entity_id)) else None

    @callback
    def _async_set_entries(self, entries: Iterable[Suppression], *, force_save: bool = False) -> None:
        if (kept := list(dict.fromkeys(entries))) != self._entries or force_save:
            self._entries = kept
            self._async_save_within()


def _unchecked(home: Home, report: Report, include_disabled: bool) -> set[str | None]:
    """Return the keys and entity ids of the automations and scripts that were not checked in full."""
    off = [routine for routine in home.automations if not routine.enabled and not include_disabled]
    skipped = {skip.entity_id for skip in (*report.skipped, *report.partly_checked)}
    return skipped | {name for routine in off for name in (routine.stored_key, routine.entity_id)}
