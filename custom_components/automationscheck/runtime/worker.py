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
def _turn(hass: HomeAssistant) -> asyncio.Lock:
    """It outlives a reload of the entry, as a job that was just stopped does."""
    return asyncio.Lock()


class Worker:
    """Runs one job at a time. The others wait on the event loop, and take no thread."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._session: EngineSession | None = None
        self._budget: Budget | None = None
        self._stopped = False

    async def async_run[T](self, job: Callable[[EngineSession], T]) -> T:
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

    def _work[T](self, job: Callable[[EngineSession], T], budget: Budget) -> T:
        # The one late import: the checks and networkx load in this thread, after Home Assistant has started.
        from .engine_session import EngineSession

        session = self._session or EngineSession(self._hass.config)
        self._session = None if self._stopped else session
        session.budget = budget
        return job(session)

    @callback
    def async_stop(self) -> None:
        """Stop the running job, refuse all others, and let go of what was kept."""
        self._stopped, self._session = True, None
        if self._budget:
            self._budget.stop()
