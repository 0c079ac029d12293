"""A clock for a real Home Assistant that stands still until it is moved."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, tzinfo
from math import inf
import sys
import time
from typing import Any

from homeassistant.util import dt as dt_util

# A real timer fires a little late, and conditions such as "for 10 seconds" rely on that.
_LATE = 1e-4
# Home Assistant's modules bind the clock's functions under these names when they are imported.
_BOUND_AS = ("monotonic", "now", "time", "time_tracker_timestamp", "time_tracker_utcnow", "utcnow")


class Clock:
    """The time of one event loop and of the whole process, while it is installed."""

    def __init__(self, loop: asyncio.AbstractEventLoop, epoch: float, most_turns: float = inf) -> None:
        """`most_turns` limits the turns of the event loop at one instant, where nothing else ends a loop."""
        self.epoch = epoch
        """The timestamp at which `elapsed` is 0."""
        self.elapsed = 0.0
        self._loop: Any = loop
        self._base, self._most_turns = loop.time(), most_turns

    def timestamp(self) -> float:
        """Return the time as `time.time` does."""
        return self.epoch + self.elapsed

    def _monotonic(self) -> float:
        return self._base + self.elapsed

    def _utcnow(self) -> datetime:
        return datetime.fromtimestamp(self.epoch + self.elapsed, UTC)

    def _now(self, time_zone: tzinfo | None = None) -> datetime:
        return datetime.fromtimestamp(self.epoch + self.elapsed, time_zone or dt_util.get_default_time_zone())

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Replace every way in which Home Assistant reads the time."""
        pairs: list[tuple[Any, Any]] = [
            (time.time, self.timestamp),
            (time.monotonic, self._monotonic),
            (dt_util.utcnow, self._utcnow),
            (dt_util.now, self._now),
        ]
        _rebind(pairs)
        self._loop.time = self._monotonic
        try:
            yield
        finally:
            del self._loop.time
            _rebind([(ours, real) for real, ours in pairs])

    async def settle(self) -> None:
        """Let everything happen that needs no time to pass."""
        turns = 0
        while not turns or (self._loop._ready and turns < self._most_turns):
            turns += 1
            await asyncio.sleep(0)

    async def run_until(self, elapsed: float, is_done: Callable[[], object] = bool) -> None:
        """Move on to this time, or until `is_done`. It stops at each timer, so that all happens in order."""
        await self.settle()
        while self.elapsed < elapsed and not is_done():
            timers = self._loop._scheduled
            due = timers[0].when() - self._base if timers else inf
            self.elapsed = elapsed if due > elapsed else max(self.elapsed, due) + _LATE
            # A timer that is due runs in the turn after the one that resumes this task.
            await self.settle()
            await self.settle()


def _rebind(pairs: list[tuple[Any, Any]]) -> None:
    replacements = {id(old): new for old, new in pairs}
    for name, module in list(sys.modules.items()):
        if name == "time" or name.startswith("homeassistant."):
            names = vars(module)
            for bound in _BOUND_AS:
                if id(names.get(bound)) in replacements:
                    names[bound] = replacements[id(names[bound])]
