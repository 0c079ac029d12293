"""Tells runs that would never end from a busy home."""

from typing import NamedTuple

from homeassistant.core import Context

from .clock import Clock

MOST_LINKS = 1000
"""How many runs may start each other in a row, each at most `_PAUSE` seconds after the last."""
_PAUSE = 2
# The work that one second may hold, where a step counts 1.
_WORK, _WORK_PER_PART = 100_000, 200
CALL_WORK, _RUN_WORK = 20, 50


class RunawayError(SystemExit):
    """Ends a play at once. Neither Home Assistant nor asyncio catches an error of this kind."""


class _Cause(NamedTuple):
    routines: frozenset[str]
    time: float
    links: int


_NOBODY = _Cause(frozenset(), -_PAUSE - 1, 0)


class RunawayGuard:
    """Follows which runs cause which, and raises `RunawayError` when they do not end."""

    def __init__(self, clock: Clock, parts: int) -> None:
        self.latest: frozenset[str] = frozenset()
        """The automations and scripts that led to the latest run, and that run's own."""
        self._clock, self._most = clock, _WORK + _WORK_PER_PART * parts
        self._causes: dict[str | None, _Cause] = {}
        self._second = self._work = 0
        self._last_repeat = _NOBODY.time

    def spend(self, work: int) -> None:
        """Count work against the present second."""
        if (second := int(self._clock.elapsed)) != self._second:
            self._second, self._work = second, 0
        self._work += work
        if self._work > self._most:
            raise RunawayError

    def run_began(self, entity_id: str, context: Context) -> None:
        """Record a run. A script has the context of its caller."""
        cause, now = self._cause(context), self._clock.elapsed
        links = cause.links + 1 if now - cause.time <= _PAUSE else 1
        if context.id in self._causes:
            links = cause.links
        elif entity_id in cause.routines and links > 1:
            self._last_repeat = now
        self.latest = cause.routines if entity_id in cause.routines else cause.routines | {entity_id}
        self._causes[context.id] = _Cause(self.latest, now, links)
        self.spend(_RUN_WORK)
        if links > MOST_LINKS:
            raise RunawayError

    def behind(self, context: Context) -> frozenset[str]:
        """Return the automations and scripts that led to something with this context."""
        return self._cause(context).routines

    def is_stuck(self) -> bool:
        """Whether the present second has already held far more work than a home ever does."""
        return self._work > self._most / 10

    def is_calm(self) -> bool:
        """Whether no automation has just been started again through its own run."""
        return self._clock.elapsed - self._last_repeat > _PAUSE

    def _cause(self, context: Context) -> _Cause:
        return self._causes.get(context.id) or self._causes.get(context.parent_id, _NOBODY)
