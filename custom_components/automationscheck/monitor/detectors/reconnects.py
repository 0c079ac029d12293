"""Detects runs that an entity started by coming back in the state that it had before."""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

from homeassistant.core import State
from homeassistant.util import dt as dt_util

from ...engine.analysis.reconnects import PRESSED
from ...engine.logic.value_sets import DOWN, canonical
from ...engine.model.behaviour import Firing
from ...engine.model.trace import entity_in
from ...engine.observations.model import RECONNECTS, Observation
from ...load.live.recorder import RecorderReader
from ..context import MonitorContext
from ..journal import JournalRun

# At a start, every entity of the home comes back at once.
_MOST_RETURNS = 2000
# A trigger's `for`, or a delay before the run's message, comes between a return and its effect.
_KEPT_SECONDS = 3600
_ROWS = 6


class _Return(NamedTuple):
    entity_id: str
    time: float
    state: str
    context_id: str
    before: str | None
    """The state before the dropout, or None if that was before a restart."""


class ReconnectDetector:
    """Remembers returns, and records the runs that they started once those have had an effect."""

    def __init__(self, context: MonitorContext) -> None:
        self._context = context
        self._last_good: dict[str, str] = {}
        self._returns: deque[_Return] = deque(maxlen=_MOST_RETURNS)

    def note(self, old: State | None, new: State) -> None:
        """Take one change of an entity that a trigger is exposed to."""
        if new.state in DOWN:
            if old and old.state not in DOWN:
                self._last_good[new.entity_id] = old.state
        elif old is None or (old.state in DOWN and not (new.domain in PRESSED and old.state == "unknown")):
            before = self._last_good.pop(new.entity_id, None)
            self._returns.append(
                _Return(new.entity_id, new.last_changed_timestamp, new.state, new.context.id, before)
            )

    @property
    def has_returns(self) -> bool:
        """Whether any return may still start a run."""
        return bool(self._returns)

    async def async_examine(self) -> None:
        """Record each run that a mere return started, and that sent a message or changed something."""
        context, exposed = self._context, self._context.check_result.exposed
        returns, recent = list(self._returns), dt_util.utcnow().timestamp() - _KEPT_SECONDS
        self._returns.clear()
        self._returns.extend(each for each in returns if each.entity_id in exposed and each.time > recent)
        for back in returns:
            for automation, firing in exposed.get(back.entity_id, {}).items():
                for run in list(context.journal.recent.get(automation, ())):
                    is_its_run = run.cause == back.context_id and entity_in(run.source) in (
                        None,
                        back.entity_id,
                    )
                    if is_its_run and run.mattered and not run.is_judged:
                        run.is_judged = True
                        if await self._async_is_unchanged(back, firing):
                            self._record(run, back.entity_id, firing)

    async def _async_is_unchanged(self, back: _Return, firing: Firing) -> bool:
        before = back.before
        if before is None and (reader := RecorderReader.of(self._context.hass)):
            rows = await reader.async_latest_states(
                back.entity_id, back.time - 1e-3, _ROWS, only_changes=True
            )
            before = next((each.state for each in rows if each.state and each.state not in DOWN), None)
        # A measurement comes back a little different, on the same side of the threshold.
        is_inside = (
            firing.kind == "numeric_state" and bool(~firing.accepts) and canonical(before) in firing.accepts
        )
        return before == back.state or is_inside

    def _record(self, run: JournalRun, entity_id: str, firing: Firing) -> None:
        if (routine := self._context.routine(run)) is None:
            return
        store, places = self._context.store, ((routine.key, f"triggers/{firing.index}"),)
        seen = Observation("fires_on_reconnect", (routine.key,), entity_id, places=places, last=run.time)
        earlier = store.earlier(seen)
        is_proven = earlier is not None and earlier.times + 1 >= RECONNECTS
        store.async_add(replace(seen, proven=is_proven, traces=self._context.traces([run])))
