"""Runs one check at a time: takes a snapshot, runs the engine on it and publishes the findings.

`DataUpdateCoordinator` is not used because its debouncer drops a request that comes
due during a refresh, which would leave an edit made in mid-check unchecked.
"""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import datetime
from functools import partial
import logging
from traceback import format_tb
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import CoreState, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.device_registry import DeviceEntryType, DeviceInfo
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.util import dt as dt_util

from .const import CONF_INCLUDE_DISABLED, CONF_WATCH_RUNS, DOMAIN, NAME, OPTIONS
from .engine.observations.model import Observation
from .errors import failure, refusal
from .monitor.check_result import CheckResult
from .monitor.run_monitor import MonitorSwitch
from .monitor.waiting_runs import PendingStep, WaitingRuns
from .runtime.missing_and_renamed_entities import EntityHistoryStore
from .runtime.publisher import SIGNAL_UPDATED, Publisher
from .runtime.schedule import CheckSchedule
from .runtime.snapshots import Snapshots
from .runtime.usage_store import UsageStore
from .runtime.worker import Worker

type CheckEntry = ConfigEntry[Coordinator]

SIGNAL_WAITING = f"{DOMAIN}_waiting"
_LOGGER = logging.getLogger(__name__)


@callback
def async_get_coordinator(hass: HomeAssistant) -> Coordinator:
    """Return the running coordinator, or raise an error that is fit for a user."""
    entries: list[CheckEntry] = hass.config_entries.async_loaded_entries(DOMAIN)
    if not entries:
        raise refusal("not_loaded")
    return entries[0].runtime_data


class Coordinator:
    """Runs the checks, and owns the snapshots, worker and publisher. `lifecycle.py` starts and stops it."""

    def __init__(self, hass: HomeAssistant, entry: CheckEntry) -> None:
        self.hass, self.entry = hass, entry
        self.check_result: CheckResult | None = None
        """The home of the latest check, and its findings before observations are added."""
        self.last_failure: str | None = None
        """The class of the exception that ended the latest check, if one did."""
        self._schedule = CheckSchedule(hass, self.async_check_now)
        self.entity_history = EntityHistoryStore(hass)
        self.usage = UsageStore(hass)
        self.snapshots = Snapshots(hass, self._schedule, self.entity_history)
        self.worker = Worker(hass)
        self.watching = MonitorSwitch(hass, lambda: self._async_spawn(self._async_publish_observations()))
        self.waiting_runs = WaitingRuns(
            hass, partial(async_dispatcher_send, hass, SIGNAL_WAITING), self._async_lost
        )
        self.publisher = Publisher(hass, entry, self._async_spawn)
        self.on_stop: set[Callable[[], None]] = set()
        """The functions that end work which must not outlast the integration."""
        self._checking = asyncio.Lock()
        self._last_request = self._last_served = 0
        self._tasks: set[asyncio.Task[None]] = set()
        self._stopped = False

    @property
    def device_info(self) -> DeviceInfo:
        """The service device that the integration's entities belong to."""
        return DeviceInfo(
            identifiers={(DOMAIN, self.entry.entry_id)}, name=NAME, entry_type=DeviceEntryType.SERVICE
        )

    @property
    def include_disabled(self) -> bool:
        """Whether the option to check automations that are switched off is on."""
        return bool(self.entry.options.get(CONF_INCLUDE_DISABLED))

    @callback
    def async_stop(self, _: object = None) -> None:
        """Abandon a running check, and start no other."""
        self._stopped = True
        self._schedule.async_cancel()
        for part in (self.worker, self.watching, self.waiting_runs, self.snapshots, self.usage):
            part.async_stop()
        for task in self._tasks:
            task.cancel()
        for end in self.on_stop:
            end()

    async def async_watch(self) -> None:
        """Start or stop watching runs, as the option says."""
        await self.watching.async_set(self.entry.options.get(CONF_WATCH_RUNS, OPTIONS[CONF_WATCH_RUNS]))

    @callback
    def _async_lost(self, steps: list[PendingStep]) -> None:
        if monitor := self.watching.monitor:
            monitor.interruptions.async_lost(steps)

    @callback
    def async_check_now(self, _: object = None) -> None:
        """Start a check in the background."""

        async def check() -> None:
            with suppress(HomeAssistantError):  # A failure is already logged.
                await self.async_check(attended=False)

        self._schedule.async_cancel()
        self._async_spawn(check())

    async def async_check(self, *, attended: bool = True) -> None:
        """Run a check and wait until it is published. Callers that queue up share one new check."""
        if self.hass.state is not CoreState.running:
            raise refusal("not_started")
        if attended and self.snapshots.listener:
            await self.snapshots.listener.entity_listener.async_cut_grace_short()
        self._last_request += 1
        request = self._last_request
        async with self._checking:
            if self._last_served < request and not self._stopped:
                served = self._last_request
                await self._async_check(attended)
                self._last_served = served
        if self._stopped:
            raise refusal("not_loaded")

    async def _async_check(self, attended: bool) -> None:
        # A check that replaces a scheduled one is scheduled again if its caller is cancelled.
        wanted = self._schedule.async_cancel() or self.publisher.report is None
        started = self.hass.loop.time()
        try:
            changed = await self._async_check_and_publish(attended)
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
            message = "The check failed; the earlier findings are kept. %s at\n%s"
            _LOGGER.error(message, self.last_failure, place)
            async_dispatcher_send(self.hass, SIGNAL_UPDATED)
            raise failure("check_failed") from err
        self._schedule.async_checked(self.hass.loop.time() - started, changed=changed)

    async def _async_check_and_publish(self, attended: bool) -> bool:
        """Run one check and publish it. Return whether the findings have changed."""
        await self.async_watch()
        home, include_disabled = await self.snapshots.async_settled_home(), self.include_disabled
        monitor = self.watching.monitor
        observations = await monitor.async_observations(complete=attended) if monitor else []
        result = await self.worker.async_run(
            lambda session: CheckResult(home, session.check(home, include_disabled))
        )
        if self._stopped or self.snapshots.listener is None:
            return False
        self.snapshots.listener.async_checked(home, result.report)
        self.usage.async_follow(home)
        self.waiting_runs.async_checked(result)
        if monitor:
            await monitor.async_checked(result)
        self.check_result, self.last_failure = result, None
        return await self._async_publish(result, observations, dt_util.utcnow())

    @callback
    def async_dashboard_saved(self, _: object = None) -> None:
        """Update the notes about dashboards in the background. No automation is checked again."""
        self._async_spawn(self._async_publish_sources())

    async def _async_publish_sources(self) -> None:
        async with self._checking:
            if earlier := self.check_result:
                with suppress(HomeAssistantError):  # It was unloaded meanwhile.
                    home = await self.snapshots.async_home()
                    self.check_result = await self.worker.async_run(
                        lambda session: CheckResult(
                            earlier.home, session.with_new_sources(earlier.report, home)
                        )
                    )
        await self._async_publish_observations()

    async def _async_publish_observations(self) -> None:
        """Publish the latest check's findings again with new observations, without checking again."""
        async with self._checking:
            if result := self.check_result:
                with suppress(HomeAssistantError):  # It was unloaded meanwhile.
                    monitor = self.watching.monitor
                    observations = await monitor.async_observations() if monitor else []
                    await self._async_publish(result, observations, self.publisher.checked_at)

    async def _async_publish(
        self, result: CheckResult, observations: list[Observation], at: datetime | None
    ) -> bool:
        earlier = self.publisher.report
        report, rendered = await self.worker.async_run(
            lambda session: session.with_observations(result.home, result.report, observations, earlier)
        )
        return await self.publisher.async_publish(result.home, report, rendered, at)

    @callback
    def _async_spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = self.entry.async_create_task(self.hass, work, DOMAIN, eager_start=False)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
