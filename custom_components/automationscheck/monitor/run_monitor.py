"""Watching as a whole: when to look at what was heard, and when to tell of it."""

from collections.abc import Callable
from datetime import datetime, timedelta
from itertools import batched

from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later, async_track_time_interval
from homeassistant.util import dt as dt_util

from ..const import DOMAIN
from ..engine.observations.model import Observation
from ..load.pacing import paced
from .check_result import CheckResult
from .context import MonitorContext
from .detectors.conflicts import AT_ONCE
from .journal import Journal
from .listeners import EventListeners
from .observation_store import ObservationStore

_BATCH = 500
_LOOK_AFTER = 3
# A run that fails before its first step, or long after it, is heard of by nobody.
_LOOK_AT_ALL = timedelta(minutes=5)
# Telling rewrites the sensor and Repairs, both of which Home Assistant saves.
_TELL_NEWS, _TELL_COUNTS = 1, 900


class RunMonitor:
    """Holds the evidence from the start, and listens from the first check on."""

    def __init__(self, hass: HomeAssistant, tell: Callable[[], object]) -> None:
        """`tell` is called when the marks have changed."""
        self.journal = Journal(dt_util.utcnow().timestamp())
        self.evidence = ObservationStore(hass, self._async_changed)
        self._hass, self._tell = hass, tell
        self._post: MonitorContext | None = None
        self._listening: EventListeners | None = None
        self._routines: set[str] = set()
        self._timers: dict[object, CALLBACK_TYPE] = {}
        self._stopped = False

    async def async_checked(self, check_result: CheckResult) -> None:
        """Follow what the automations command now."""
        if self._stopped:
            return
        if self._post is None or self._listening is None:
            post = self._post = MonitorContext(self._hass, self.journal, self.evidence, check_result)
            self.evidence.suspects = lambda: post.check_result.suspects
            self._listening = EventListeners(post, self._async_woken)
            self._timers[_LOOK_AT_ALL] = async_track_time_interval(
                self._hass, self._async_look_at_all, _LOOK_AT_ALL, cancel_on_shutdown=True
            )
        self._post.check_result, listening = check_result, self._listening
        self._routines = {
            each.entity_id for each in (*check_result.home.automations, *check_result.home.scripts)
        }
        async for batch in paced(batched(listening.async_fit(self._routines), _BATCH, strict=False)):
            listening.async_follow(batch)

    async def async_marks(self, *, complete: bool = False) -> list[Observation]:
        """For a caller who is about to tell of them. `complete` takes in all that has happened until now."""
        if complete and self._listening:
            self._listening.meetings.close()
            await self._async_look_at_all()
        for delay in (_TELL_NEWS, _TELL_COUNTS):
            self._timers.pop(delay, lambda: None)()
        return self.evidence.async_marks()

    @callback
    def async_stop(self) -> None:
        """Stop listening."""
        self._stopped = True
        if self._listening:
            self._listening.async_stop()
        while self._timers:
            self._timers.popitem()[1]()

    @callback
    def _async_woken(self) -> None:
        self._async_later(_LOOK_AFTER, self._async_look)

    @callback
    def _async_look(self, now: datetime) -> None:
        assert self._listening is not None
        listening = self._listening
        for entity_id in list(listening.endings.started):
            listening.endings.look_at(entity_id)
        listening.asleep = not listening.meetings.close(now.timestamp() - AT_ONCE)
        if not listening.asleep:
            self._async_woken()

    async def _async_look_at_all(self, _: object = None) -> None:
        assert self._listening is not None
        endings = self._listening.endings
        async for entity_id in paced(self._routines | endings.started.keys()):
            if not self._stopped:
                endings.look_at(entity_id)

    @callback
    def _async_changed(self, news: bool) -> None:
        self._async_later(_TELL_NEWS if news else _TELL_COUNTS, lambda _: self._tell())

    @callback
    def _async_later(self, delay: float, work: Callable[[datetime], object]) -> None:
        """Unless it is due already."""

        @callback
        def due(now: datetime) -> None:
            del self._timers[delay]
            work(now)

        if delay not in self._timers and not self._stopped:
            job = HassJob(due, DOMAIN, cancel_on_shutdown=True)
            self._timers[delay] = async_call_later(self._hass, delay, job)


class MonitorSwitch:
    """Starts and stops the run monitor as the option says."""

    def __init__(self, hass: HomeAssistant, tell: Callable[[], object]) -> None:
        """`tell` is called when the observations have changed."""
        self.monitor: RunMonitor | None = None
        self._hass, self._tell = hass, tell
        self._wanted: bool | None = None
        self._stopped = False

    async def async_set(self, wanted: bool) -> None:
        """Switch watching on or off, one call at a time. Switching it off deletes what was stored."""
        if wanted == self._wanted:
            return
        monitor, self.monitor = self.monitor or RunMonitor(self._hass, self._tell), None
        if wanted:
            await monitor.evidence.async_load()
            self.monitor = None if self._stopped else monitor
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
