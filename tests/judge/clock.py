"""A clock for a real Home Assistant that stands still until it is moved."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

from homeassistant.core import HomeAssistant

# More turns of the event loop than any chain of runs in these homes takes.
_TURNS = 40


class Clock:
    def __init__(self, hass: HomeAssistant) -> None:
        self.loop = hass.loop
        self.elapsed = 0.0
        self._base = hass.loop.time()
        self._epoch = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)

    def now(self, zone=None) -> datetime:
        return self._epoch + timedelta(seconds=self.elapsed)

    @contextmanager
    def installed(self) -> Iterator[None]:
        stamp = lambda: self.now().timestamp()  # noqa: E731
        with (
            patch.object(self.loop, "time", lambda: self._base + self.elapsed),
            patch("time.time", stamp),
            patch("homeassistant.util.dt.utcnow", self.now),
            patch("homeassistant.helpers.script.utcnow", self.now),
            patch("homeassistant.util.dt.now", self.now),
            patch("homeassistant.helpers.event.time_tracker_utcnow", self.now),
            patch("homeassistant.helpers.event.time_tracker_timestamp", stamp),
        ):
            yield

    async def settle(self) -> None:
        for _ in range(_TURNS):
            await asyncio.sleep(0)

    async def run_until(self, elapsed: float) -> None:
        """Stops at each timer on the way, so that all happens in its order."""
        while True:
            await self.settle()
            due = [timer.when() - self._base for timer in self.loop._scheduled if not timer.cancelled()]
            if self.elapsed >= elapsed:
                return
            # A little past it, as a real clock would be.
            self.elapsed = max(self.elapsed, min([elapsed, *due])) + 1e-4

    def skip_to(self, second_of_day: float) -> None:
        """The next time that it is so late. Nothing that matters may be waiting."""
        self.elapsed += (second_of_day - self.elapsed) % 86_400
