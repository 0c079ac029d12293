"""Runs that one event started, and whether they asked for different things."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import combinations, islice
from math import inf
from typing import Any, NamedTuple

from homeassistant.components.trace.models import BaseTrace
from homeassistant.core import Event

from ...engine.domains.actions import PropertyWrite
from ...engine.domains.levels import too_close
from ...engine.logic.formulas import STATE, Var
from ...engine.logic.values import Values, only
from ...engine.model.home import Routine
from ...engine.observations.model import Observation, Participant
from ...engine.templates.evaluate.symbols import Symbol
from ...load.live.call_effects import async_orders
from ...load.live.traces import RunTrace, account, async_child, async_trace
from ..check_result import entity_in
from ..context import MonitorContext
from ..journal import JournalRun
from ..step_locator import places

AT_ONCE = 2.0
"""Seconds. A call that waits for a slow device holds up the next."""
CAUSES = 256
_MEETINGS = 64
_GUESTS = 32
_CALLS = 64
_CLOCKS = ("sun", "time", "time_pattern")
# Two messages on one topic are seldom closer than this.
_ONE_MESSAGE = 0.05


@dataclass(slots=True, eq=False)
class _Guest:
    run: JournalRun
    routine: Routine
    trace: BaseTrace | None
    meeting: list[_Guest]
    orders: list[tuple[float, dict[Var, PropertyWrite]]] = field(default_factory=list)


class _Statement(NamedTuple):
    """What one run had asked for when it ended or first waited."""

    guest: _Guest
    told: RunTrace | None
    writes: dict[Var, PropertyWrite]
    sure: bool


class ConflictDetector:
    """A run costs one look-up, unless another automation has the same cause."""

    def __init__(self, post: MonitorContext) -> None:
        self._post = post
        self.first: dict[Hashable, JournalRun] = {}
        """By the id of the context that caused it or, for a run without one, by the second."""
        self._open: list[list[_Guest]] = []

    def tidy(self) -> None:
        """Forget the older half of the causes."""
        self.first = dict(islice(self.first.items(), CAUSES // 2, None))

    def join(self, cause: Hashable, run: JournalRun) -> None:
        """A run has the same cause as an earlier one."""
        first = self.first[cause]
        if run.time - first.time > AT_ONCE:
            self.first[cause] = run
            return
        if not first.guest:
            if first.entity_id == run.entity_id:
                return
            # One event can fire several of an automation's triggers.
            recent = self._post.journal.recent.get(first.entity_id, ())
            self._open.append([])
            for each in dict.fromkeys((first, *recent)):
                if each.cause == first.cause and each.time >= first.time:
                    self._admit(each, self._open[-1])
        if first.guest and len(first.guest.meeting) < _GUESTS:
            self._admit(run, first.guest.meeting)
        if len(self._open) > _MEETINGS:
            self._judge(self._open.pop(0))

    def _admit(self, run: JournalRun, meeting: list[_Guest]) -> None:
        """The trace is taken now, since a few more runs push it out."""
        if routine := self._post.routine(run):
            run.guest = _Guest(run, routine, async_trace(self._post.hass, run.entity_id, run.id), meeting)
            meeting.append(run.guest)
            for call in self._post.journal.calls_of(run):
                self.hear(run.guest, call)

    def hear(self, guest: _Guest, call: Event[Any]) -> None:
        """A guest makes a call."""
        hass = self._post.hass
        if len(guest.orders) >= _CALLS or call.time_fired_timestamp - guest.run.time > AT_ONCE:
            return
        orders = async_orders(hass, self._post.check_result.catalog, call.data)
        for var, write in orders.items():
            # A helper may have changed before its call is heard of.
            state = hass.states.get(var.entity)
            if write.relative and var.attribute == STATE and state and state.context.id == guest.run.id:
                orders[var] = write._replace(value=state.state)
        guest.orders.append((call.time_fired_timestamp, orders))

    def close(self, before: float = inf) -> bool:
        """Judge those that began before then. Returns whether any are left."""
        while self._open and (not self._open[0] or self._open[0][0].run.time < before):
            self._judge(self._open.pop(0))
        return bool(self._open)

    def _judge(self, meeting: list[_Guest]) -> None:
        for guest in meeting:
            guest.run.guest = None
        asked = [{var for _, orders in guest.orders for var in orders} for guest in meeting]
        if len(set().union(*asked)) < sum(map(len, asked)):
            for mark in self._marks([each for each in map(self._statement, meeting) if each]):
                self._post.evidence.async_add(mark)
        meeting.clear()

    def _statement(self, guest: _Guest) -> _Statement | None:
        """None if its automation has been edited since."""
        live = self._post.routine(guest.run)
        if live is None or live.config is not guest.routine.config:
            return None
        told = account(guest.trace) if guest.trace else None
        end, sure = self._first_wait(told) if told else (inf, self._never_waits(live))
        writes = {var: write for time, orders in guest.orders if time <= end for var, write in orders.items()}
        return _Statement(guest, told, writes, sure and len(guest.orders) < _CALLS)

    def _first_wait(self, told: RunTrace) -> tuple[float, bool]:
        """When the run or a script of its own first waited, and whether that is certain."""
        sure = True
        for step in told.steps:
            if step.waits:
                return step.time, sure
            if step.child and step.child[0].startswith("script."):
                child = async_child(self._post.hass, step)
                end, known = self._first_wait(account(child)) if child else (inf, False)
                sure &= known
                if end < inf:
                    return end, sure
        return inf, sure and not told.running

    def _never_waits(self, routine: Routine) -> bool:
        behaviour = self._post.check_result.behaviour(routine)
        return behaviour is not None and not behaviour.wait_steps

    def _marks(self, statements: list[_Statement]) -> Iterator[Observation]:
        found: dict[tuple[str, Var], tuple[dict[_Guest, _Statement], list[bool]]] = {}
        for one, other in combinations(statements, 2):
            same = one.guest.run.entity_id == other.guest.run.entity_id
            if same or (sure := self._one_event(one, other)) is None:
                continue
            for var in one.writes.keys() & other.writes.keys():
                first, second = one.writes[var], other.writes[var]
                if kind := _clash(var, first, second):
                    parties, proofs = found.setdefault((kind, var), ({}, []))
                    parties |= {one.guest: one, other.guest: other}
                    slight = too_close(var.attribute, first.value, second.value)
                    proofs.append(kind == "conflict" and sure and one.sure and other.sure and not slight)
        catalog = self._post.check_result.catalog
        # A light that is made from a switch passes each call on.
        behind = {stand_in.switch for _, var in found if (stand_in := catalog[var.entity].stand_in)}
        for (kind, var), (parties, proofs) in found.items():
            yield self._mark(kind, var, list(parties.values()), all(proofs) and var.entity not in behind)

    def _one_event(self, one: _Statement, other: _Statement) -> bool | None:
        """None if two events started them, and False if it is only likely that one did."""
        runs = one.guest.run, other.guest.run
        if not one.told or not other.told:
            alike = runs[0].source == runs[1].source and not self._changed_again(runs[0])
            return False if alike or self._related(*runs) else None
        first, second = one.told.trigger, other.told.trigger
        if (first.get("for") or None) != (second.get("for") or None):
            return None
        if any(first.get(key) is not None and first[key] is second.get(key) for key in ("to_state", "event")):
            return True
        if first.get("platform") in _CLOCKS and second.get("platform") in _CLOCKS:
            apart = (
                "now" in first
                and "now" in second
                and abs(first["now"] - second["now"]) > timedelta(seconds=1)
            )
            return None if apart else True
        if "to_state" in first or "to_state" in second:
            return False if self._related(*runs) else None
        alike = (
            bool(runs[0].source)
            and runs[0].source == runs[1].source
            and not isinstance(first.get("event"), Event)
        )
        return False if alike and abs(runs[0].time - runs[1].time) < _ONE_MESSAGE else None

    def _changed_again(self, run: JournalRun) -> bool:
        """A script that switches an entity on and off again gives both changes one context."""
        changes = self._post.journal.changes.get(entity_in(run.source) or "", ())
        return sum(each.context_id == run.cause for each in changes) > 1

    def _related(self, one: JournalRun, other: JournalRun) -> bool:
        """Whether they heard two entities that one change can reach."""
        first, second = entity_in(one.source), entity_in(other.source)
        roots = self._post.check_result.roots
        return bool(first and second and first != second and roots(first) & roots(second))

    def _mark(self, kind: str, var: Var, parties: list[_Statement], proven: bool) -> Observation:
        latest = {each.guest.routine.key: each for each in parties}
        parties = [latest[key] for key in sorted(latest)]
        values = [each.writes[var].value for each in parties]
        states = self._post.check_result.catalog.states(var.entity) or () if var.attribute == STATE else ()
        where: list[tuple[str, str]] = []
        for guest, told, _, _ in parties:
            if told and (index := told.trigger.get("idx")) is not None:
                where.append((guest.routine.key, f"triggers/{index}"))
            end = self._first_wait(told)[0] if told else inf
            where += places(self._post.culprits.way(guest.routine, guest.trace, var.entity, at=end) or ())
        return Observation(
            kind,
            tuple(sorted(latest)),
            var.entity,
            var.attribute,
            proven and any(value != values[0] for value in values),
            places=tuple(where),
            traces=tuple((each.guest.routine.key, each.told.run_id) for each in parties if each.told),
            shares=tuple(
                Participant(
                    each.guest.routine.key, values.index(value), str(value) if value in states else None
                )
                for each, value in zip(parties, values, strict=True)
            ),
            cause=entity_in(parties[0].guest.run.source) or "",
            last=parties[0].guest.run.time,
        )


def _clash(var: Var, first: PropertyWrite, second: PropertyWrite) -> str | None:
    """Two toggles are a race. Steps up and down add up."""
    if first.relative and second.relative:
        return "race" if var.attribute == STATE else None
    if any(isinstance(each.value, Symbol) or (each.relative and var.attribute) for each in (first, second)):
        return None
    one, other = (
        each.value if isinstance(each.value, Values) else only(each.value) for each in (first, second)
    )
    return None if one & other else "conflict"
