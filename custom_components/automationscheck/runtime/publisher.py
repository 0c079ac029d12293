"""Holds the latest findings and what is ignored, and keeps Repairs, events and listeners in step."""

import asyncio
from collections.abc import Callable, Coroutine
from datetime import datetime
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.dispatcher import async_dispatcher_send

from ..const import CONF_INCLUDE_DISABLED, CONF_SHOW_NOTES, DOMAIN
from ..engine.model.findings import Report
from ..engine.model.home import Home
from ..load.yield_to_event_loop import paced
from ..render.report import RenderedReport
from . import repair_issues
from .ignored_findings import IgnoredFindings
from .new_finding_events import NewFindingEvents

SIGNAL_UPDATED = f"{DOMAIN}_updated"
"""Dispatched when the findings or the ignored ids change. It outlives a reload of the integration."""


class Publisher:
    """Publishes each report, and applies the user's Ignores to it."""

    def __init__(
        self,
        hass: HomeAssistant,
        entry: ConfigEntry,
        spawn: Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]],
    ) -> None:
        """Set up the publisher. `spawn` starts a task that is cancelled when the integration stops."""
        self.report: RenderedReport | None = None
        self.checked_at: datetime | None = None
        self.ignored = IgnoredFindings(hass)
        self._hass, self._entry, self._spawn = hass, entry, spawn
        self._events = NewFindingEvents(hass)
        self._updating = asyncio.Lock()
        self._stopped = False

    @property
    def show_notes(self) -> bool:
        """Whether the option to show notes is on."""
        return bool(self._entry.options.get(CONF_SHOW_NOTES))

    async def async_load(self) -> None:
        """Load the stores, and take over what the user ignored in Repairs while we were unloaded."""
        await self._events.async_load()
        if renamed_file := await self.ignored.async_load():
            repair_issues.async_report_unreadable_store(self._hass, renamed_file)
        for issue in repair_issues.async_issues(self._hass):
            # A repair restored from disk can be older than our store, so it only ever adds.
            if issue.active or issue.dismissed_version:
                self.ignored.async_set(issue.issue_id, None, issue.dismissed_version is not None)

    @callback
    def async_listen(self) -> CALLBACK_TYPE:
        """Follow what the user ignores in Repairs. Returns a function that stops this."""
        return self._hass.bus.async_listen(ir.EVENT_REPAIRS_ISSUE_REGISTRY_UPDATED, self._async_on_repair)

    async def async_stop(self) -> None:
        """Write the stores. Repairs stay through a reload, but not while the integration is disabled."""
        self._stopped = True
        async with self._updating:
            if self._entry.disabled_by:
                await repair_issues.async_withdraw(self._hass)
        await self.ignored.async_flush()
        await self._events.async_flush()

    async def async_publish(
        self, home: Home, report: Report, rendered: RenderedReport, at: datetime | None
    ) -> bool:
        """Publish the findings of the check at this time, and return whether they have changed."""
        include_disabled = bool(self._entry.options.get(CONF_INCLUDE_DISABLED))
        await self.ignored.async_follow(home, report, include_disabled=include_disabled)
        stale = list(self.report.findings) if self.report else []
        changed = [each.id for each in stale] != [each.id for each in rendered.findings]
        self.report, self.checked_at = rendered, at
        async_dispatcher_send(self._hass, SIGNAL_UPDATED)
        # A caller who goes away now must not leave Repairs half updated.
        await asyncio.wait([self._spawn(self._async_update_repairs())])
        ignored = self.ignored.ids
        await self._events.async_fire(home, report, rendered, ignored, include_disabled=include_disabled)
        # Freeing thousands of findings at once would be our longest stretch on the event loop.
        async for _ in paced(range(len(stale))):
            stale.pop()
        return changed

    @callback
    def async_ignore(self, finding_id: str, ignore: bool = True) -> None:
        """Ignore a finding or stop ignoring it, whether or not it has a repair."""
        if (finding_id in self.ignored.ids) == ignore:
            return
        rendered = self.report.find(finding_id) if self.report else None
        self.ignored.async_set(finding_id, rendered.finding if rendered else None, ignore)
        if ir.async_get(self._hass).async_get_issue(DOMAIN, finding_id):
            ir.async_ignore_issue(self._hass, DOMAIN, finding_id, ignore)
        async_dispatcher_send(self._hass, SIGNAL_UPDATED)
        # It may free or take one of the limited places in Repairs.
        self._spawn(self._async_update_repairs())

    async def _async_update_repairs(self) -> None:
        async with self._updating:
            if self.report and not self._stopped:
                findings = self.report.listed(show_notes=self.show_notes)
                await repair_issues.async_reconcile(self._hass, findings, lambda key: key in self.ignored.ids)

    @callback
    def _async_on_repair(self, event: Event[ir.EventIssueRegistryUpdatedData]) -> None:
        data = event.data
        is_ours = data["domain"] == DOMAIN and repair_issues.is_finding(data["issue_id"])
        if not is_ours or data["action"] != "update":
            return
        if issue := ir.async_get(self._hass).async_get_issue(DOMAIN, data["issue_id"]):
            self.async_ignore(issue.issue_id, issue.dismissed_version is not None)
