"""Runs that start each other, and come round again."""

from itertools import takewhile
from typing import NamedTuple

from ...engine.domains.states import domain_of
from ...engine.observations.model import RUNAWAY, Observation
from ...load.live.traces import RunTrace, account, async_child, async_live_routine, async_trace
from ..check_result import entity_in
from ..context import MonitorContext
from ..journal import JournalRun
from ..requested_values import RequestedValues
from ..step_locator import places

_TRAIL = 64
_LOOPS_IN_A_CHAIN = 16
_ECHO = 0.9
"""Seconds. A later report that changes nothing which was asked for is no echo: some come every second."""


class _Lap(NamedTuple):
    """A chain of runs, each of which started the next without a pause."""

    trail: tuple[str, ...]
    """The entity ids of the last ones."""
    length: int
    noted: dict[frozenset[str], int]
    """Each loop that it has gone round, and at which length that was last noted. Its branches share this."""


class LoopDetector:
    """A run is looked at closely only when its automation is already in its chain."""

    def __init__(self, post: MonitorContext) -> None:
        self._post = post

    def link(self, run: JournalRun, parent: JournalRun) -> None:
        """One run has started another."""
        trail, length, noted = parent.lap or _Lap((parent.entity_id,), 1, {})
        earlier = [index for index, each in enumerate(trail) if each == run.entity_id]
        if earlier and (self._is_paced(run, parent) or self._was_interrupted(run, parent)):
            return
        run.lap = _Lap((*trail[-_TRAIL:], run.entity_id), length + 1, noted)
        if len(earlier) > 1:
            self._note(run, parent, trail[earlier[-2] :])

    def _note(self, run: JournalRun, parent: JournalRun, twice: tuple[str, ...]) -> None:
        _, length, noted = run.lap
        members = frozenset(twice)
        last = noted.get(members)
        if last is None and len(noted) >= _LOOPS_IN_A_CHAIN:
            return
        if last is not None and length // RUNAWAY <= last // RUNAWAY:
            return
        noted[members] = length
        post = self._post
        routines = [each for name in dict.fromkeys(twice) if (each := async_live_routine(post.hass, name))]
        if len(routines) < len(members):
            return
        latest = [runs[-1] for name in members if (runs := post.journal.recent.get(name))]
        mark = Observation(
            "loop",
            tuple(routine.key for routine in routines),
            proven=length >= RUNAWAY,
            places=self._places(run, parent) + tuple((routine.key, "") for routine in routines),
            traces=post.traces(latest),
            last=run.time,
        )
        post.evidence.async_add(mark, again=last is None)

    def _places(self, run: JournalRun, parent: JournalRun) -> tuple[tuple[str, str], ...]:
        routine, heard = self._post.routine(parent), entity_in(run.source)
        trace = async_trace(self._post.hass, parent.entity_id, parent.id)
        way = self._post.culprits.way(routine, trace, heard) if routine and heard else None
        return places(way or ())

    def _is_paced(self, run: JournalRun, parent: JournalRun) -> bool:
        """A cycle with a wait, a "for" or a timer in it is meant, as in a blinking light."""
        post = self._post
        if domain_of(entity_in(run.source) or "") == "timer":
            return True
        listener = post.check_result.behaviour(post.routine(run))
        if listener is None or any(firing.hold for firing in listener.firings):
            trace = async_trace(post.hass, run.entity_id, run.id)
            if trace is None or account(trace).trigger.get("for"):
                return True
        starter = post.check_result.behaviour(post.routine(parent))
        # A queued run is announced before it waits for the one ahead of it.
        if starter and starter.wait_steps and starter.mode == "queued":
            return True
        if starter is None or starter.wait_steps:
            trace = async_trace(post.hass, parent.entity_id, parent.id)
            return trace is None or any(self._waits(account(trace))[:-1])
        return False

    def _waits(self, told: RunTrace) -> list[bool]:
        """For each step so far, also in scripts, whether it is a wait."""
        found = []
        for step in told.steps:
            found.append(step.waits)
            if step.child and step.child[0].startswith("script."):
                child = async_child(self._post.hass, step)
                found += self._waits(account(child)) if child else [True, False]
        return found

    def _was_interrupted(self, run: JournalRun, parent: JournalRun) -> bool:
        """Whether a hand or the device itself made the change that started it."""
        post, entity_id = self._post, entity_in(run.source) or ""
        demands = RequestedValues(
            post.hass, post.check_result.catalog, post.journal.calls_of(parent), entity_id
        )
        if demands.last is None:
            return False
        changes = takewhile(
            lambda each: each.run is parent, reversed(post.journal.changes.get(entity_id, ()))
        )
        if any(demands.rule_out_state(change.state) for change in changes):
            return True
        trace = async_trace(post.hass, run.entity_id, run.id)
        trigger = account(trace).trigger if trace else {}
        old, new = trigger.get("from_state"), trigger.get("to_state")
        if not old or not new or old.state != new.state:
            return False
        moved = [name for name in demands.asked if old.attributes.get(name) != new.attributes.get(name)]
        if not moved:
            return run.time - demands.last > _ECHO
        return any(
            demands.rule_out_setting(name, old.attributes.get(name), new.attributes.get(name))
            for name in moved
        )
