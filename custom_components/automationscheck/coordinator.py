"""Decides when to check, and holds the latest result.

`DataUpdateCoordinator` is not used because its debouncer drops a request that comes
due during a refresh, which would leave an edit made in mid-check unchecked.
"""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from contextlib import suppress
from datetime import datetime, timedelta
from functools import partial
import logging
from traceback import format_tb
from typing import TYPE_CHECKING, Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import EVENT_HOMEASSISTANT_STOP
from homeassistant.core import CALLBACK_TYPE, CoreState, Event, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.dispatcher import async_dispatcher_connect, async_dispatcher_send
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.helpers.importlib import async_import_module
from homeassistant.helpers.start import async_at_started
from homeassistant.util import dt as dt_util

from .adapter.pacing import paced
from .const import CONF_INCLUDE_DISABLED, CONF_SHOW_NOTES, CONF_WATCH_RUNS, DOMAIN, OPTIONS
from .editing.undo_store import undo_store
from .errors import failure, refusal
from .runtime import issues, worker
from .runtime.ignored import Ignored
from .runtime.news import News
from .runtime.recollection import Recollection
from .runtime.schedule import Schedule
from .watch.switchboard import Switchboard, evidence_store

if TYPE_CHECKING:
    from .engine.evidence.marks import Mark
    from .engine.model.findings import Finding, Report
    from .engine.model.home import Home
    from .present.told_report import ToldReport
    from .runtime.changes import Watcher
    from .runtime.workbench import Workbench
    from .watch.outlook import Outlook

type CheckEntry = ConfigEntry[Coordinator]

SIGNAL_UPDATED = f"{DOMAIN}_updated"
"""Dispatched when the report or the ignored ids change. Unlike a coordinator, it outlives a reload."""

_LOGGER = logging.getLogger(__name__)
_INTERVAL = timedelta(hours=6)
_RETAKES = 4
_RETAKE_PAUSE = 0.2


@callback
def async_get_coordinator(hass: HomeAssistant) -> Coordinator:
    """The running coordinator, or an error fit for a user."""
    entries: list[CheckEntry] = hass.config_entries.async_loaded_entries(DOMAIN)
    if not entries:
        raise refusal("not_loaded")
    return entries[0].runtime_data


async def async_forget(hass: HomeAssistant) -> None:
    """Delete the repairs and all that is stored."""
    await issues.async_withdraw(hass)
    await Ignored(hass).async_remove()
    await News(hass).async_remove()
    await Recollection(hass).async_remove()
    await evidence_store(hass).async_remove()
    await undo_store(hass).async_remove()


class Coordinator:
    """Runs one check at a time and publishes it."""

    def __init__(self, hass: HomeAssistant, entry: CheckEntry) -> None:
        """Nothing runs before `async_start`."""
        self.hass = hass
        self.entry = entry
        self.report: ToldReport | None = None
        self.outlook: Outlook | None = None
        """The home of the latest check, and what the checks alone found in it."""
        self.watching = Switchboard(hass, lambda: self._async_spawn(self._async_retell()))
        self.checked_at: datetime | None = None
        self.last_failure: str | None = None
        """The class of the exception that ended the latest check, if one did."""
        self._schedule = Schedule(hass, self._async_check_now)
        self._recollection = Recollection(hass)
        self.worker = worker.Worker(
            hass, self._recollection, partial(self._schedule.async_changed, edit=False)
        )
        self._ignored, self._news = Ignored(hass), News(hass)
        self._watcher: Watcher | None = None
        self._checking = asyncio.Lock()
        self._publishing = asyncio.Lock()
        self._asked = self._answered = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._stopped = False

    @property
    def ignored(self) -> frozenset[str]:
        """The ids of the findings that are ignored."""
        return self._ignored.ids

    def is_ignored(self, finding: Finding) -> bool:
        """For a finding that is not of the latest check, such as a draft's."""
        return self._ignored.covers(finding)

    @property
    def show_notes(self) -> bool:
        """The option."""
        return bool(self.entry.options.get(CONF_SHOW_NOTES))

    @property
    def include_disabled(self) -> bool:
        """The option."""
        return bool(self.entry.options.get(CONF_INCLUDE_DISABLED))

    async def async_load(self) -> None:
        """Read the ignored ids, and what the user did in Repairs while we were not loaded."""
        await self._recollection.async_load()
        await self._news.async_load()
        if set_aside := await self._ignored.async_load():
            issues.async_report_set_aside(self.hass, set_aside)
        for issue in issues.async_issues(self.hass):
            # A repair restored from disk can be older than our store, so it only ever adds.
            if issue.active or issue.dismissed_version:
                self._ignored.async_set(issue.issue_id, None, issue.dismissed_version is not None)

    @callback
    def async_start(self) -> None:
        """Check as soon as Home Assistant has started, and keep checking."""
        hass, entry = self.hass, self.entry
        for stop in (
            hass.bus.async_listen(ir.EVENT_REPAIRS_ISSUE_REGISTRY_UPDATED, self._async_on_repair),
            hass.bus.async_listen(EVENT_HOMEASSISTANT_STOP, self._async_halt),
            self._recollection.async_listen(),
            entry.add_update_listener(self._async_on_options),
            async_track_time_interval(hass, self._async_check_now, _INTERVAL, cancel_on_shutdown=True),
            async_at_started(hass, self._async_check_now),
        ):
            entry.async_on_unload(stop)

    async def async_stop(self) -> None:
        """Abandon a running check. Repairs stay through a reload, but not while disabled."""
        self._async_halt()
        async with self._publishing:
            if self.entry.disabled_by:
                await issues.async_withdraw(self.hass)
        await self._ignored.async_flush()
        await self._news.async_flush()
        await self._recollection.async_flush()
        await self.watching.async_flush()

    @callback
    def _async_halt(self, _: object = None) -> None:
        self._stopped = True
        self._schedule.async_cancel()
        self.worker.async_stop()
        self.watching.async_stop()
        if self._watcher:
            self._watcher.async_stop()
        for task in self._tasks:
            task.cancel()

    @callback
    def async_add_listener(self, listener: CALLBACK_TYPE) -> CALLBACK_TYPE:
        """Call a `@callback` after each check and each Ignore. Returns how to stop."""
        return async_dispatcher_connect(self.hass, SIGNAL_UPDATED, listener)

    @callback
    def async_ignore(self, finding_id: str, ignore: bool = True) -> None:
        """Ignore a finding or stop ignoring it, whether or not it has a repair."""
        if (finding_id in self.ignored) == ignore:
            return
        findings = (told.finding for told in (self.report.findings if self.report else ()))
        finding = next((each for each in findings if each.id == finding_id), None)
        self._ignored.async_set(finding_id, finding, ignore)
        if ir.async_get(self.hass).async_get_issue(DOMAIN, finding_id):
            ir.async_ignore_issue(self.hass, DOMAIN, finding_id, ignore)
        async_dispatcher_send(self.hass, SIGNAL_UPDATED)
        # It may free or take one of the limited places in Repairs.
        self._async_spawn(self._async_update_repairs())

    async def async_check(self, *, attended: bool = True) -> None:
        """Return once a check that began after this call is published; callers who wait share one."""
        if self.hass.state is not CoreState.running:
            raise refusal("not_started")
        if attended and self._watcher:
            await self._watcher.presence.async_hurry()
        self._asked += 1
        mine = self._asked
        async with self._checking:
            if self._answered < mine and not self._stopped:
                asked = self._asked
                await self._async_check(attended)
                self._answered = asked
        if self._stopped:
            raise refusal("not_loaded")

    async def async_response(self) -> dict[str, Any]:
        """The latest check in its public shape."""
        report, checked_at, show_notes, ignored = self.report, self.checked_at, self.show_notes, self.ignored
        if report is None or checked_at is None:
            raise refusal("not_started")
        return await self.worker.async_run(
            lambda _: report.as_dict(checked_at=checked_at, show_notes=show_notes, ignored=ignored)
        )

    async def _async_check(self, attended: bool) -> None:
        # One that takes the place of a check that was due must take place even if its caller goes away.
        wanted = self._schedule.async_cancel() or self.report is None
        started = self.hass.loop.time()
        try:
            news = await self._async_check_and_publish(attended)
        except asyncio.CancelledError:
            if wanted and not self._stopped:
                self._schedule.async_changed(edit=True)
            raise
        except Exception as err:
            if self._stopped:
                return
            self.last_failure = type(err).__name__
            # Only the type and the place, since the message might quote a secret.
            place = "".join(format_tb(err.__traceback__))
            _LOGGER.error(
                "The check failed; the earlier findings are kept. %s at\n%s", self.last_failure, place
            )
            async_dispatcher_send(self.hass, SIGNAL_UPDATED)
            raise failure("check_failed") from err
        self._schedule.async_checked(self.hass.loop.time() - started, news=news)

    async def _async_check_and_publish(self, attended: bool) -> bool:
        """Returns whether the findings have changed."""
        await self.watching.async_set(self.entry.options.get(CONF_WATCH_RUNS, OPTIONS[CONF_WATCH_RUNS]))
        home, include_disabled = await self._async_settled_home(), self.include_disabled
        observer = self.watching.observer
        marks = await observer.async_marks(complete=attended) if observer else []

        def work(bench: Workbench) -> tuple[Outlook, Report, ToldReport]:
            from .watch.outlook import Outlook

            outlook = Outlook(home, bench.check(home, include_disabled))
            return outlook, *self._told(bench, outlook, marks)

        outlook, report, told = await self.worker.async_run(work)
        if self._stopped or self._watcher is None:
            return False
        self._watcher.async_checked(home, outlook.report)
        if observer:
            await observer.async_checked(outlook)
        await self._ignored.async_follow(home, report, include_disabled=include_disabled)
        self.outlook, self.checked_at, self.last_failure = outlook, dt_util.utcnow(), None
        return await self._async_publish(home, report, told)

    async def _async_retell(self) -> None:
        """New evidence needs no new check."""
        async with self._checking:
            if (outlook := self.outlook) is None or (observer := self.watching.observer) is None:
                return
            marks = await observer.async_marks()
            with suppress(HomeAssistantError):  # It was unloaded meanwhile.
                report, told = await self.worker.async_run(lambda bench: self._told(bench, outlook, marks))
                await self._ignored.async_follow(outlook.home, report, include_disabled=self.include_disabled)
                await self._async_publish(outlook.home, report, told)

    def _told(self, bench: Workbench, outlook: Outlook, marks: list[Mark]) -> tuple[Report, ToldReport]:
        from .engine.evidence.joining import with_evidence

        report = with_evidence(outlook.report, marks)
        return report, bench.tell(outlook.home, report, self.report)

    async def _async_publish(self, home: Home, report: Report, told: ToldReport) -> bool:
        stale = list(self.report.findings) if self.report else []
        news = [each.id for each in stale] != [each.id for each in told.findings]
        self.report = told
        async_dispatcher_send(self.hass, SIGNAL_UPDATED)
        # A caller who goes away now must not leave Repairs half updated.
        await asyncio.wait([self._async_spawn(self._async_update_repairs())])
        await self._news.async_tell(home, report, told, self.ignored, include_disabled=self.include_disabled)
        # Freeing thousands of findings at once would be our longest stretch on the event loop.
        async for _ in paced(range(len(stale))):
            stale.pop()
        return news

    async def _async_settled_home(self) -> Home:
        """A reload removes automations before it adds them again; half a home would drop true repairs."""
        await async_import_module(self.hass, f"{__package__}.runtime.changes")
        from .runtime.changes import Watcher

        waits = await self.worker.async_waits()
        if self._stopped:
            return await self.worker.async_home()
        watcher = self._watcher = self._watcher or Watcher(self.hass, self._schedule, self.worker, waits)
        for _ in range(_RETAKES):
            before = watcher.routine_changes
            await watcher.async_follow()
            home = await self.worker.async_home()
            if watcher.routine_changes == before:
                break
            await asyncio.sleep(_RETAKE_PAUSE)
        return home

    async def _async_update_repairs(self) -> None:
        async with self._publishing:
            if self.report and not self._stopped:
                findings = self.report.listed(show_notes=self.show_notes)
                await issues.async_reconcile(self.hass, findings, lambda key: key in self.ignored)

    @callback
    def _async_check_now(self, _: object = None) -> None:
        self._schedule.async_cancel()
        self._async_spawn(self._async_check_unattended())

    async def _async_check_unattended(self) -> None:
        with suppress(HomeAssistantError):  # A failure is already logged.
            await self.async_check(attended=False)

    @callback
    def _async_spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = self.entry.async_create_task(self.hass, work, DOMAIN, eager_start=False)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _async_on_options(self, hass: HomeAssistant, entry: CheckEntry) -> None:
        self._async_check_now()

    @callback
    def _async_on_repair(self, event: Event[ir.EventIssueRegistryUpdatedData]) -> None:
        data = event.data
        if data["domain"] != DOMAIN or data["action"] != "update" or not issues.is_finding(data["issue_id"]):
            return
        if issue := ir.async_get(self.hass).async_get_issue(DOMAIN, data["issue_id"]):
            self.async_ignore(issue.issue_id, issue.dismissed_version is not None)
