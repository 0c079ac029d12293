"""Schedules checks: soon after an edit, and with a growing back-off during a stream of other changes."""

from collections.abc import Callable

from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later

# A check waits for this many quiet seconds, but a stream of changes postpones it only so long.
_DEBOUNCE = 1.0
_MAX_POSTPONED = 2.0
# After a check, changes that are no edits wait this many times as long as it took.
_BACKOFF_FACTOR = 10
# Past this many checks in a row that found nothing new, each pause is twice the last.
_MAX_UNCHANGED = 10
_MAX_PAUSE = 300.0
_RESET_AFTER = 60.0
"""Seconds without a change after which the back-off is reset."""


class CheckSchedule:
    """Decides when the next check runs, and calls `due` then."""

    def __init__(self, hass: HomeAssistant, due: Callable[[], None]) -> None:
        self._hass = hass
        self._job = HassJob(callback(lambda _: due()), cancel_on_shutdown=True)
        self._cancel: CALLBACK_TYPE | None = None
        self._first_change = self._last_change = self._backoff_end = 0.0
        self._backing_off = False
        self._unchanged_checks = 0

    @callback
    def async_changed(self, *, edit: bool) -> None:
        """Schedule a check after a change. An `edit`, such as a reload, skips the back-off."""
        now = self._hass.loop.time()
        if edit or now - self._last_change > _RESET_AFTER:
            self._unchanged_checks, self._backoff_end = 0, 0.0
        self._last_change = now
        wait = max(_DEBOUNCE, self._backoff_end - now)
        if self._cancel is None or (self._backing_off and edit):
            self._first_change = now
        elif self._backing_off or now - self._first_change > _MAX_POSTPONED:
            return
        self.async_cancel()
        self._backing_off = wait > _DEBOUNCE
        self._cancel = async_call_later(self._hass, wait, self._job)

    @callback
    def async_checked(self, seconds: float, *, changed: bool) -> None:
        """Set the back-off from how long a check took and whether it changed the findings."""
        self._unchanged_checks = 0 if changed else self._unchanged_checks + 1
        doublings = min(self._unchanged_checks - _MAX_UNCHANGED, _MAX_PAUSE)
        pause = max(_BACKOFF_FACTOR * seconds, 2.0**doublings if doublings > 0 else 0)
        self._backoff_end = self._hass.loop.time() + min(pause, _MAX_PAUSE)

    @callback
    def async_cancel(self) -> bool:
        """Cancel the scheduled check, and return whether there was one."""
        cancel, self._cancel = self._cancel, None
        if cancel:
            cancel()
        return cancel is not None
