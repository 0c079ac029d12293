"""Detects runs that start each other in a loop."""

from itertools import takewhile
from typing import NamedTuple

from ...engine.domains.states import domain_of
from ...engine.model.trace import RunTrace, entity_in
from ...engine.observations.model import RUNAWAY, Observation
from ...load.live.traces import async_child, async_live_routine, read_trace
from ..context import MonitorContext
from ..journal import JournalRun
from ..requested_values import RequestedValues
from ..step_locator import places

_TRAIL = 64
_LOOPS_IN_A_CHAIN = 16
_ECHO = 0.9
"""The seconds within which a report that changes nothing requested is an echo. Some come every second."""


class _Chain(NamedTuple):
    """A chain of runs, each of which started the next without a pause."""

    trail: tuple[str, ...]
    """The entity ids of the latest runs in the chain."""
    length: int
    noted: dict[frozenset[str], int]
    """The chain's length when each loop was last recorded. All branches of the chain share this."""


class LoopDetector:
    """Records loops of runs. It examines a run only if its automation is already in the run's chain."""

    def __init__(self, context: MonitorContext) -> None:
        self._context, self._hass = context, context.hass

    def link(self, run: JournalRun, parent: JournalRun) -> None:
        """Extend the chain of `parent` with the run that it started, and record a loop on its third round."""
        trail, length, noted = parent.chain or _Chain((parent.entity_id,), 1, {})
        earlier = [index for index, each in enumerate(trail) if each == run.entity_id]
        if earlier and (self._is_paced(run, parent) or self._was_interrupted(run, parent)):
            return
        run.chain = _Chain((*trail[-_TRAIL:], run.entity_id), length + 1, noted)
        if len(earlier) > 1:
            self._note(run, parent, trail[earlier[-2] :])

    def _note(self, run: JournalRun, parent: JournalRun, twice: tuple[str, ...]) -> None:
        _, length, noted = run.chain
        members = frozenset(twice)
        last = noted.get(members)
        if last is None and len(noted) >= _LOOPS_IN_A_CHAIN:
            return
        if last is not None and length // RUNAWAY <= last // RUNAWAY:
            return
        noted[members] = length
        context = self._context
        routines = [each for name in dict.fromkeys(twice) if (each := async_live_routine(self._hass, name))]
        if len(routines) < len(members):
            return
        routine, changed = context.routine(parent), entity_in(run.source)
        stack = context.locator.stack(routine, context.trace(parent), changed) if routine and changed else ()
        latest = [runs[-1] for name in members if (runs := context.journal.recent.get(name))]
        observation = Observation(
            "loop",
            tuple(each.key for each in routines),
            proven=length >= RUNAWAY,
            places=places(stack) + tuple((each.key, "") for each in routines),
            traces=context.traces(latest),
            last=run.time,
        )
        context.store.async_add(observation, again=last is None)

    def _is_paced(self, run: JournalRun, parent: JournalRun) -> bool:
        """Whether a wait, a "for" or a timer separates two runs. Such a cycle is meant, as in blinking."""
        if domain_of(entity_in(run.source) or "") == "timer":
            return True
        listener, starter = self._context.behaviour(run), self._context.behaviour(parent)
        if listener is None or any(firing.hold for firing in listener.firings):
            trace = self._context.trace(run)
            if trace is None or read_trace(trace).trigger.get("for"):
                return True
        # A queued run is announced before it waits for the one ahead of it.
        if starter and starter.wait_steps and starter.mode == "queued":
            return True
        if starter is None or starter.wait_steps:
            trace = self._context.trace(parent)
            return trace is None or any(self._waits(read_trace(trace))[:-1])
        return False

    def _waits(self, run_trace: RunTrace) -> list[bool]:
        """Return for each step so far, also in called scripts, whether it is a wait."""
        found = []
        for step in run_trace.steps:
            found.append(step.waits)
            if step.child and step.child[0].startswith("script."):
                child = async_child(self._hass, step)
                found += self._waits(read_trace(child)) if child else [True, False]
        return found

    def _was_interrupted(self, run: JournalRun, parent: JournalRun) -> bool:
        """Whether a person or the device itself, and not `parent`, made the change that started `run`."""
        journal, catalog = self._context.journal, self._context.check_result.catalog
        entity_id = entity_in(run.source) or ""
        requested = RequestedValues(self._hass, catalog, journal.calls_of(parent), entity_id)
        if requested.last is None:
            return False
        changes = takewhile(lambda each: each.run is parent, reversed(journal.changes.get(entity_id, ())))
        if any(requested.rule_out_state(change.state) for change in changes):
            return True
        trace = self._context.trace(run)
        trigger = read_trace(trace).trigger if trace else {}
        old, new = trigger.get("from_state"), trigger.get("to_state")
        if not old or not new or old.state != new.state:
            return False
        before, after = old.attributes, new.attributes
        moved = [name for name in requested.asked if before.get(name) != after.get(name)]
        if not moved:
            return run.time - requested.last > _ECHO
        return any(requested.rule_out_setting(name, before.get(name), after.get(name)) for name in moved)
