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
    from ..adapter.targets import Targets
    from ..engine.model.home import Home
    from .workbench import Workbench


@singleton(f"{DOMAIN}_worker")
def _turn(hass: HomeAssistant) -> asyncio.Lock:
    """It outlives a reload of the entry, as a job that was just stopped does."""
    return asyncio.Lock()


class Worker:
    """Runs one job at a time. The others wait on the event loop, and take no thread."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Nothing is imported before the first job."""
        self._hass = hass
        self._workbench: Workbench | None = None
        self._targets: Targets | None = None
        self._budget: Budget | None = None
        self._stopped = False

    async def async_home(self) -> Home:
        """What is loaded now."""
        await async_import_module(self._hass, resolve_name("..adapter.snapshot", __package__))
        from ..adapter.snapshot import async_snapshot
        from ..adapter.targets import async_targets

        self._targets = await async_targets(self._hass, self._targets)
        return await async_snapshot(self._hass, self._targets)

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
        self._stopped, self._workbench = True, None
        if self._budget:
            self._budget.stop()
