"""The one thread's worth of work that we do, and the way to the engine.

The engine brings networkx along, so it is imported on first use, after start-up.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from importlib.util import resolve_name
from typing import TYPE_CHECKING

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.importlib import async_import_module
from homeassistant.helpers.singleton import singleton

from ..const import DOMAIN
from ..engine.budget import Budget, StoppedError
from ..errors import refusal

if TYPE_CHECKING:
    from ..adapter.snapshot import Memory
    from ..engine.model.home import Home
    from .awaiting import Waits
    from .recollection import Recollection
    from .workbench import Workbench


@singleton(f"{DOMAIN}_worker")
def _turn(hass: HomeAssistant) -> asyncio.Lock:
    """It outlives a reload of the entry, as a job that was just stopped does."""
    return asyncio.Lock()


class Worker:
    """Runs one job at a time. The others wait on the event loop, and take no thread."""

    def __init__(
        self, hass: HomeAssistant, recollection: Recollection, wait_over: Callable[[], None]
    ) -> None:
        """Nothing is imported before the first job."""
        self._hass = hass
        self._recollection, self._wait_over = recollection, wait_over
        self._waits: Waits | None = None
        self._workbench: Workbench | None = None
        self.memory: Memory | None = None
        """From the first snapshot on."""
        self._budget: Budget | None = None
        self._stopped = False

    async def async_waits(self) -> Waits:
        """Made on first use."""
        await async_import_module(self._hass, f"{__package__}.awaiting")
        from .awaiting import Waits

        self._waits = self._waits or Waits(self._hass, self._recollection, self._wait_over)
        return self._waits

    async def async_home(self) -> Home:
        """What is loaded now, and what may be on its way."""
        await async_import_module(self._hass, resolve_name("..adapter.snapshot", __package__))
        from ..adapter.snapshot import Memory, async_snapshot

        waits = await self.async_waits()
        memory = self.memory or Memory(self._hass)
        self.memory = None if self._stopped else memory
        awaited = waits.async_awaited()
        return waits.async_complete(await async_snapshot(self._hass, memory, awaited), awaited)

    async def async_run[T](self, job: Callable[[Workbench], T]) -> T:
        """A job whose caller is cancelled is stopped."""
        turn = _turn(self._hass)
        await turn.acquire()
        if self._stopped:
            turn.release()
            raise refusal("not_loaded")
        self._budget = budget = Budget()
        future = self._hass.async_add_executor_job(self._work, job, budget)
        future.add_done_callback(lambda _: turn.release())
        try:
            # Cancelling this leaves the future running, so the turn is kept until its thread is free.
            await asyncio.wait([future])
        except asyncio.CancelledError:
            budget.stop()
            future.add_done_callback(asyncio.Future.exception)
            raise
        if isinstance(future.exception(), StoppedError):
            raise refusal("not_loaded")
        return future.result()

    def _work[T](self, job: Callable[[Workbench], T], budget: Budget) -> T:
        from .workbench import Workbench

        workbench = self._workbench or Workbench(self._hass.config)
        self._workbench = None if self._stopped else workbench
        workbench.budget = budget
        return job(workbench)

    @callback
    def async_stop(self) -> None:
        """Stop the running job, refuse all others, and let go of what was kept."""
        self._stopped, self._workbench, self.memory = True, None, None
        if self._waits:
            self._waits.async_stop()
        if self._budget:
            self._budget.stop()
