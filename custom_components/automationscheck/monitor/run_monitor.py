"""Starts and stops the watching of runs, and schedules the detectors and the announcement of results."""

from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import batched

from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later, async_track_time_interval
from homeassistant.util import dt as dt_util

from ..const import DOMAIN
from ..engine.model.findings import Report
from ..engine.model.home import Home
from ..engine.observations.model import Observation
from ..load.yield_to_event_loop import paced
from .check_result import CheckResult
from .context import MonitorContext
from .detectors.conflicts import AT_ONCE
from .detectors.interruptions import InterruptionDetector
from .journal import Journal
from .listeners import EventListeners
from .observation_store import ObservationStore

_BATCH = 500
_POLL_AFTER = 3
# No event announces a run that fails before its first step, or long after it.
_POLL_ALL_EVERY = timedelta(minutes=5)
# Announcing a change rewrites the sensor and Repairs, both of which Home Assistant saves.
_ANNOUNCE_NEW, _ANNOUNCE_COUNTS = 1, 900


class RunMonitor:
    """Owns the journal and the observation store, and listens to runs from set-up on."""

    def __init__(self, hass: HomeAssistant, announce: Callable[[], object]) -> None:
        """`announce` is called when the observations have changed."""
        self.journal = Journal(dt_util.utcnow().timestamp())
        self.evidence = ObservationStore(hass, self._async_changed)
        self._hass, self._announce = hass, announce
        self.interruptions = InterruptionDetector(hass, self.evidence)
        self._context = MonitorContext(
            hass, self.journal, self.evidence, CheckResult(Home(), Report((), 0, ()))
        )
        self.evidence.confirmable = lambda: self._context.check_result.confirmable
        self._listeners: EventListeners | None = None
        self._routines: set[str] | None = None
        """The entity ids of all automations and scripts, or None before the first check."""
        self._timers: dict[object, CALLBACK_TYPE] = {}
        self._stopped = False

    async def async_start(self) -> None:
        """Read what was seen earlier, and listen. What is heard is examined after the first check."""
        await self.evidence.async_load()
        if not self._stopped:
            self._listeners = EventListeners(self._context, self._async_woken)

    async def async_checked(self, check_result: CheckResult) -> None:
        """Take over a new check's result, and follow the entities that the automations now command."""
        if self._stopped or (listeners := self._listeners) is None:
            return
        home, is_first = check_result.home, self._routines is None
        self._context.check_result, routines = check_result, (*home.automations, *home.scripts)
        self._routines = {each.entity_id for each in routines}
        self.journal.note_versions(routines, self.journal.since if is_first else dt_util.utcnow().timestamp())
        await listeners.breaches.async_follow_rules()
        async for batch in paced(batched(listeners.async_fit(self._routines), _BATCH, strict=False)):
            listeners.async_follow(batch)
        if is_first and not self._stopped:
            self._timers[_POLL_ALL_EVERY] = async_track_time_interval(
                self._hass, self._async_poll_all, _POLL_ALL_EVERY, cancel_on_shutdown=True
            )
            self.interruptions.async_examine()
            if not listeners.asleep:
                self._async_woken()

    async def async_observations(self, *, complete: bool = False) -> list[Observation]:
        """Return the observations, and cancel a pending announcement since the caller publishes them.

        With `complete`, all runs up to now are examined first.
        """
        if complete and self._listeners and self._routines is not None:
            self._listeners.conflicts.close()
            await self._async_poll_all()
        for delay in (_ANNOUNCE_NEW, _ANNOUNCE_COUNTS):
            self._timers.pop(delay, lambda: None)()
        return self.evidence.async_observations()

    @callback
    def async_stop(self) -> None:
        """Stop listening, and cancel all timers."""
        self._stopped = True
        self.interruptions.async_stop()
        if self._listeners:
            self._listeners.async_stop()
        while self._timers:
            self._timers.popitem()[1]()

    @callback
    def _async_woken(self) -> None:
        if self._routines is not None:
            self._async_later(_POLL_AFTER, self._async_poll)

    @callback
    def _async_poll(self, now: datetime) -> None:
        assert self._listeners is not None
        listeners = self._listeners
        for entity_id in list(listeners.errors.started):
            listeners.errors.read_traces(entity_id)
        if listeners.reconnects.has_returns:
            self._hass.async_create_task(listeners.reconnects.async_examine(), DOMAIN)
        listeners.asleep = not listeners.conflicts.close(now.timestamp() - AT_ONCE)
        if not listeners.asleep:
            self._async_woken()

    async def _async_poll_all(self, _: object = None) -> None:
        assert self._listeners is not None
        errors = self._listeners.errors
        async for entity_id in paced({*(self._routines or ()), *errors.started}):
            if not self._stopped:
                errors.read_traces(entity_id)
        await self._listeners.reconnects.async_examine()

    @callback
    def _async_changed(self, is_new: bool) -> None:
        self._async_later(_ANNOUNCE_NEW if is_new else _ANNOUNCE_COUNTS, lambda _: self._announce())

    @callback
    def _async_later(self, delay: float, work: Callable[[datetime], object]) -> None:
        """Schedule `work` after `delay` seconds, unless a timer with that delay is already pending."""

        @callback
        def due(now: datetime) -> None:
            del self._timers[delay]
            work(now)

        if delay not in self._timers and not self._stopped:
            job = HassJob(due, DOMAIN, cancel_on_shutdown=True)
            self._timers[delay] = async_call_later(self._hass, delay, job)


class MonitorSwitch:
    """Starts and stops the run monitor as the option says."""

    def __init__(self, hass: HomeAssistant, announce: Callable[[], object]) -> None:
        """`announce` is called when the observations have changed."""
        self.monitor: RunMonitor | None = None
        self._hass, self._announce = hass, announce
        self._wanted: bool | None = None
        self._stopped = False

    async def async_set(self, wanted: bool) -> None:
        """Switch watching on or off, one call at a time. Switching it off deletes what was stored."""
        if wanted == self._wanted:
            return
        monitor, self.monitor = self.monitor or RunMonitor(self._hass, self._announce), None
        if wanted:
            await monitor.async_start()
            self.monitor = monitor
            if self._stopped:
                self.async_stop()
        else:
            monitor.async_stop()
            await monitor.evidence.async_remove()
        self._wanted = wanted

    @callback
    def async_stop(self) -> None:
        """Stop watching. It cannot be started again."""
        self._stopped = True
        if self.monitor:
            self.monitor.async_stop()
