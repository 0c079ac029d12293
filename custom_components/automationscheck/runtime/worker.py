"""Runs the engine's jobs one at a time, off the event loop."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.singleton import singleton

from ..const import DOMAIN
from ..engine.budget import Budget, StoppedError
from ..errors import refusal

if TYPE_CHECKING:
    from .engine_session import EngineSession


@singleton(f"{DOMAIN}_worker")
def _job_lock(hass: HomeAssistant) -> asyncio.Lock:
    """Return the lock that jobs hold. It outlives a reload of the entry, as a stopped job can too."""
    return asyncio.Lock()


class Worker:
    """Runs one engine job at a time in the executor. The others wait on the event loop, without a thread."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._session: EngineSession | None = None
        self._budget: Budget | None = None
        self._stopped = False

    async def async_run[T](self, job: Callable[[EngineSession], T]) -> T:
        """Run a job in the executor and return its result. Cancelling the caller stops the job."""
        lock = _job_lock(self._hass)
        await lock.acquire()
        if self._stopped:
            lock.release()
            raise refusal("not_loaded")
        self._budget = budget = Budget()
        future = self._hass.async_add_executor_job(self._work, job, budget)
        future.add_done_callback(lambda _: lock.release())
        try:
            # Cancelling this leaves the future running, so the lock is held until its thread is free.
            await asyncio.wait([future])
        except asyncio.CancelledError:
            budget.stop()
            future.add_done_callback(asyncio.Future.exception)
            raise
        if isinstance(future.exception(), StoppedError):
            raise refusal("not_loaded")
        return future.result()

    def _work[T](self, job: Callable[[EngineSession], T], budget: Budget) -> T:
        # The one late import: the checks and networkx load in this thread, after Home Assistant has started.
        from .engine_session import EngineSession

        session = self._session or EngineSession(self._hass.config)
        self._session = None if self._stopped else session
        session.budget = budget
        return job(session)

    @callback
    def async_stop(self) -> None:
        """Stop the running job, refuse all later jobs, and drop the engine's caches."""
        self._stopped, self._session = True, None
        if self._budget:
            self._budget.stop()
