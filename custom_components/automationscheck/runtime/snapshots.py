"""Takes snapshots of the running home for the engine, and listens for the changes that outdate them."""

import asyncio
from functools import partial

from homeassistant.core import HomeAssistant, callback

from ..engine.model.home import Home
from ..errors import refusal
from ..load.snapshot import SnapshotCache, async_snapshot
from .change_listener import ChangeListener
from .grace_periods import GracePeriods
from .missing_and_renamed_entities import EntityHistoryStore
from .schedule import CheckSchedule

_RETAKES = 4
_RETAKE_PAUSE = 0.2


class Snapshots:
    """Builds a `Home` from what is loaded now, and keeps what the next snapshot can use again."""

    def __init__(self, hass: HomeAssistant, schedule: CheckSchedule, history: EntityHistoryStore) -> None:
        self.listener: ChangeListener | None = None
        """The listener for changes that outdate a snapshot. It is None before the first check."""
        self._hass, self._schedule, self._history = hass, schedule, history
        self._cache: SnapshotCache | None = None
        self._grace_periods: GracePeriods | None = None
        self._stopped = False

    def _prepared(self) -> tuple[SnapshotCache, GracePeriods]:
        """Return the cache and the grace periods. They are made on first use, after start-up."""
        if self._stopped:
            raise refusal("not_loaded")
        if self._cache is None or self._grace_periods is None:
            check_soon = partial(self._schedule.async_changed, edit=False)
            self._cache = SnapshotCache(self._hass)
            self._grace_periods = GracePeriods(self._hass, self._history, check_soon)
        return self._cache, self._grace_periods

    async def async_home(self) -> Home:
        """Return a snapshot of what is loaded now, with the names that are still awaited."""
        cache, grace_periods = self._prepared()
        awaited = grace_periods.async_awaited()
        return grace_periods.async_complete(await async_snapshot(self._hass, cache, awaited), awaited)

    async def async_settled_home(self) -> Home:
        """Return a snapshot, retaken if a reload overlapped it, as half a home would drop true repairs."""
        listener = self.listener or ChangeListener(self._hass, self._schedule, *self._prepared())
        self.listener = listener
        for _ in range(_RETAKES):
            before = listener.routine_changes
            await listener.async_follow()
            home = await self.async_home()
            if listener.routine_changes == before:
                break
            await asyncio.sleep(_RETAKE_PAUSE)
        return home

    @callback
    def async_stop(self) -> None:
        """Stop listening for changes, and drop the cache."""
        self._stopped, self._cache = True, None
        if self.listener:
            self.listener.async_stop()
        if self._grace_periods:
            self._grace_periods.async_stop()
        self.listener = None
