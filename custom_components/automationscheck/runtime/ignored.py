"""What the user has ignored. Repairs forgets an Ignore with its repair, so it is stored here too."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
import logging
import os
from typing import TYPE_CHECKING, Any

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.storage import Store
from homeassistant.util import dt as dt_util

from ..adapter.pacing import paced
from ..const import DOMAIN
from ..engine.coverage import Coverage, covering

if TYPE_CHECKING:
    from ..engine.model.findings import Finding, Report
    from ..engine.model.home import Home

_LOGGER = logging.getLogger(__name__)
_VERSION = 2
_SAVE_DELAY = 1


class _Store(Store[dict[str, Any]]):
    async def _async_migrate_func(self, major: int, minor: int, data: dict[str, Any]) -> dict[str, Any]:
        """Version 1 holds only ids."""
        return {"ignored": [{"id": finding_id} for finding_id in data["ids"]]} if major == 1 else data


class Ignored:
    """The stored Ignores, and the findings that they cover."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Empty until loaded."""
        self.ids: frozenset[str] = frozenset()
        """Of the latest check's findings that are covered; before it, of those that were."""
        self._hass, self._registry = hass, er.async_get(hass)
        self._store = _Store(hass, _VERSION, f"{DOMAIN}.ignored", atomic_writes=True)
        self._entries: list[Coverage] = []
        self._changed = False

    async def async_load(self) -> str | None:
        """Read the store. If that cannot be done, it is set aside, and its new name returned."""
        try:
            if (data := await self._store.async_load()) is not None:
                self._entries = list(map(Coverage.from_stored, data["ignored"]))
        except Exception as error:
            aside = f"{self._store.path}.unreadable.{dt_util.utcnow():%Y%m%dT%H%M%S}"
            with suppress(OSError):
                await self._hass.async_add_executor_job(os.rename, self._store.path, aside)
            _LOGGER.warning(
                "The ignored findings could not be read (%s); see %s", type(error).__name__, aside
            )
            return os.path.basename(aside)
        self.ids = frozenset(entry.id for entry in self._entries)
        return None

    def covers(self, finding: Finding) -> bool:
        """Whether a finding, which may be a draft's, is ignored."""
        return bool(covering(self._entries, finding, self._entity_id))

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

    async def async_follow(self, home: Home, report: Report, *, include_disabled: bool) -> None:
        """Narrow each Ignore to what is left of its fault, and drop it once nothing is."""
        entries = list(self._entries)
        unseen = _unseen(home, report, include_disabled)
        by_name: dict[str, list[Coverage]] = {}
        for entry in entries:
            for name in entry.names:
                by_name.setdefault(name, []).append(entry)
        followed: dict[Coverage, list[Coverage]] = {
            entry: [] for entry in entries if self._is_in_sight(entry, report, unseen)
        }
        ids, outgrown = set[str](), set[Coverage]()
        async for finding in paced(report.findings if entries else ()):
            names = (finding.id, *(name for each in finding.routines for name in (each.key, each.entity_id)))
            near = dict.fromkeys(entry for name in names for entry in by_name.get(name, ()))
            if used := covering(near, finding, self._entity_id):
                ids.add(finding.id)
                for entry in used:
                    if entry in followed or not entry.type:
                        followed.setdefault(entry, []).append(Coverage.of(finding, self._registry_id))
            else:
                outgrown.update(entry for entry in near if entry.is_part_of(finding, self._entity_id))
        if self._entries != entries:  # The user ignored something meanwhile.
            await self.async_follow(home, report, include_disabled=include_disabled)
            return
        self.ids = frozenset(ids)
        now = ([entry] if entry in outgrown else followed.get(entry, [entry]) for entry in entries)
        self._async_keep(chain.from_iterable(now))

    def _is_in_sight(self, entry: Coverage, report: Report, unseen: set[str | None]) -> bool:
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
            and not any(each.disabled for each in registered)
        )

    def _entity_id(self, registry_id: str) -> str | None:
        return er.async_resolve_entity_id(self._registry, registry_id)

    def _registry_id(self, entity_id: str) -> str | None:
        return entry.id if (entry := self._registry.async_get(entity_id)) else None

    @callback
    def _async_keep(self, entries: Iterable[Coverage]) -> None:
        if (kept := list(dict.fromkeys(entries))) != self._entries:
            self._entries, self._changed = kept, True
            self._store.async_delay_save(self._data, _SAVE_DELAY)

    async def async_flush(self) -> None:
        """Write now: after a reload, another instance reads the file."""
        if self._changed:
            await self._store.async_save(self._data())

    async def async_remove(self) -> None:
        """Delete the file."""
        await self._store.async_remove()

    def _data(self) -> dict[str, Any]:
        return {"ignored": [entry.as_stored() for entry in self._entries]}


def _unseen(home: Home, report: Report, include_disabled: bool) -> set[str | None]:
    """The keys and entity ids of what the check did not look at in full."""
    off = [routine for routine in home.automations if not routine.enabled and not include_disabled]
    gaps = {skip.entity_id for skip in (*report.skipped, *report.partly_checked)}
    return gaps | {name for routine in off for name in (routine.key, routine.entity_id)}
