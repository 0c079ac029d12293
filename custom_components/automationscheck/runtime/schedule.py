"""When to check: soon after an edit, and ever more seldom in a storm of other changes."""

from collections.abc import Callable

from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later

# A check waits for this many quiet seconds, but a stream of changes postpones it only so long.
_QUIET = 1.0
_MAX_POSTPONED = 2.0
# After a check, changes that are no edits wait this many times as long as it took.
_REST = 10
# Past this many checks in a row that found nothing new, each pause is twice the last.
_PATIENCE = 10
_MAX_PAUSE = 300.0
_CALM = 60.0
"""So long without a change, and the storm is over."""


class CheckSchedule:
    """Calls `due` when a check is."""

    def __init__(self, hass: HomeAssistant, due: Callable[[], None]) -> None:
        """Nothing is due yet."""
        self._hass = hass
        self._job = HassJob(callback(lambda _: due()), cancel_on_shutdown=True)
        self._cancel: CALLBACK_TYPE | None = None
        self._first_change = self._last_change = self._rested = 0.0
        self._resting = False
        self._in_vain = 0

    @callback
    def async_changed(self, *, edit: bool) -> None:
        """An `edit` is a reload or the like, for whose result somebody may be waiting."""
        now = self._hass.loop.time()
        if edit or now - self._last_change > _CALM:
            self._in_vain, self._rested = 0, 0.0
        self._last_change = now
        wait = max(_QUIET, self._rested - now)
        if self._cancel is None or (self._resting and edit):
            self._first_change = now
        elif self._resting or now - self._first_change > _MAX_POSTPONED:
            return
        self.async_cancel()
        self._resting = wait > _QUIET
        self._cancel = async_call_later(self._hass, wait, self._job)

    @callback
    def async_checked(self, seconds: float, *, news: bool) -> None:
        """A check took this long, and did or did not change the findings."""
        self._in_vain = 0 if news else self._in_vain + 1
        doublings = min(self._in_vain - _PATIENCE, _MAX_PAUSE)
        pause = max(_REST * seconds, 2.0**doublings if doublings > 0 else 0)
        self._rested = self._hass.loop.time() + min(pause, _MAX_PAUSE)

    @callback
    def async_cancel(self) -> bool:
        """Returns whether a check was waiting."""
        cancel, self._cancel = self._cancel, None
        if cancel:
            cancel()
        return cancel is not None
