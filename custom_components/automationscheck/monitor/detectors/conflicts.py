"""Detects runs that one event started and that request different values of the same entity."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import combinations, islice
from math import inf
from typing import Any, NamedTuple

from homeassistant.components.trace.models import BaseTrace
from homeassistant.core import Event, State

from ...engine.domains.actions import PropertyWrite
from ...engine.domains.level_tolerances import too_close
from ...engine.logic.formulas import STATE, Var
from ...engine.logic.value_sets import Values, only
from ...engine.model.home import Routine
from ...engine.model.trace import RunTrace, entity_in
from ...engine.observations.model import Observation, Participant
from ...engine.templates.evaluate.symbols import Symbol
from ...load.live.call_effects import async_call_effects
from ...load.live.traces import async_child, read_trace, trace_outline
from ..context import MonitorContext
from ..journal import JournalRun
from ..step_locator import places

AT_ONCE = 2.0
"""The seconds within which runs and calls count as simultaneous. A slow device delays the next call."""
CAUSES = 256
_MAX_GROUPS = 64
_MAX_MEMBERS = 32
_CALLS = 64
_CACHED = 1000
_CLOCKS = ("sun", "time", "time_pattern")
# Two messages on one topic are seldom closer than this.
_ONE_MESSAGE = 0.05


@dataclass(slots=True, eq=False)
class _GroupMember:
    run: JournalRun
    routine: Routine
    trace: BaseTrace | None
    group: _Group
    calls: list[tuple[float, _Call]]


@dataclass(slots=True, eq=False)
class _Group:
    """The runs that have one cause."""

    time: float
    members: list[_GroupMember]
    first_to_ask: dict[Var, JournalRun]
    """For each state or attribute, the first run that has requested a value of it."""
    is_contested: bool = False
    """Whether two members have asked for the same state or attribute."""


class _Call(NamedTuple):
    """The values that an action call requests, and a key that is equal for calls that request the same."""

    writes: dict[Var, PropertyWrite]
    key: Hashable


class _Requests(NamedTuple):
    """The values that one run had requested by the time that it ended or first waited."""

    member: _GroupMember
    run_trace: RunTrace | None
    writes: dict[Var, PropertyWrite]
    sure: bool


@dataclass(slots=True)
class _Repeats:
    """The groups that took a known course since the store was last told."""

    observations: list[Observation]
    latest: Sequence[tuple[str, str, float]] = ()
    """The routine's key, the trace's run id and the time of each run in the latest of these groups."""
    times: int = 0


class ConflictDetector:
    """Groups runs by their cause and records their conflicts. A run without a group costs one look-up."""

    def __init__(self, context: MonitorContext) -> None:
        self._context = context
        self.first: dict[Hashable, JournalRun] = {}
        """The first run of each cause: a context id or, for a run without one, the second when it began."""
        self._open: list[_Group] = []
        self._verdicts: dict[Hashable, list[Observation]] = {}
        """What was observed in groups that took a certain course. A conflict mostly repeats itself."""
        self._repeats: dict[Hashable, _Repeats] = {}
        self._calls: dict[str, _Call] = {}
        """The values that each call requests, unless they depend on a current state."""

    def forget(self) -> None:
        """Clear what is cached about calls and conflicts, as the home may have changed."""
        self._count_repeats()
        self._verdicts.clear()
        self._calls.clear()

    def drop_old_causes(self) -> None:
        """Forget the older half of the recorded causes."""
        self.first = dict(islice(self.first.items(), CAUSES // 2, None))

    def join(self, cause: Hashable, run: JournalRun) -> None:
        """Put a run in a group with the earlier run that has the same cause, if they are simultaneous."""
        first = self.first[cause]
        if run.time - first.time > AT_ONCE:
            self.first[cause] = run
            return
        if not first.member:
            if first.entity_id == run.entity_id:
                return
            self._open_group(first)
        if first.member and len(first.member.group.members) < _MAX_MEMBERS:
            self._admit(run, first.member.group)
        if len(self._open) > _MAX_GROUPS:
            self._evaluate(self._open.pop(0))

    def _open_group(self, first: JournalRun) -> None:
        """Begin a group with the first run of a cause, and with the calls that it has made so far."""
        journal, group = self._context.journal, _Group(first.time, [], {})
        self._open.append(group)
        # One event can fire several of an automation's triggers.
        for run in dict.fromkeys((first, *journal.recent.get(first.entity_id, ()))):
            if run.cause == first.cause and run.time >= first.time and (member := self._admit(run, group)):
                for call in journal.calls_of(run):
                    self.record_call(member, call)

    def _admit(self, run: JournalRun, group: _Group) -> _GroupMember | None:
        """Add a run to a group. Its trace is taken now, since a few more runs push it out."""
        if (routine := self._context.routine(run)) is None:
            return None
        member = run.member = _GroupMember(run, routine, self._context.trace(run), group, [])
        group.members.append(member)
        return member

    def record_call(self, member: _GroupMember, event: Event[Any]) -> None:
        """Record the values that an action call of a grouped run requests."""
        run, group, time, data = member.run, member.group, event.time_fired_timestamp, event.data
        if len(member.calls) < _CALLS and time - run.time <= AT_ONCE:
            key = f"{data['domain']}.{data['service']} {data['service_data']!r}"
            call = self._calls.get(key) or self._requested(key, event, run)
            member.calls.append((time, call))
            for var in call.writes:
                group.is_contested |= group.first_to_ask.setdefault(var, run) is not run

    def _requested(self, key: str, call: Event[Any], run: JournalRun) -> _Call:
        hass, read = self._context.hass, []

        def current(entity_id: str) -> State | None:
            read.append(entity_id)
            return hass.states.get(entity_id)

        writes = async_call_effects(hass, self._context.check_result.catalog, call.data, current)
        for var, write in writes.items():
            # A helper may have changed before the event of its call arrives.
            state = current(var.entity) if write.relative and var.attribute == STATE else None
            if state and state.context.id == run.id:
                writes[var] = write._replace(value=state.state)
        requested = _Call(writes, tuple(writes.items()))
        if not read and len(self._calls) < _CACHED:
            self._calls[key] = requested
        return requested

    def close(self, before: float = inf) -> bool:
        """Evaluate the groups that began before this time. Return whether any groups are still open."""
        while self._open and self._open[0].time < before:
            self._evaluate(self._open.pop(0))
        self._count_repeats()
        return bool(self._open)

    def _evaluate(self, group: _Group) -> None:
        # Members refer back to their group, and only the garbage collector could free such a cycle.
        members, group.members = group.members, []
        for member in members:
            member.run.member = None
        if group.is_contested:
            self._record(members)

    def _record(self, group: list[_GroupMember]) -> None:
        store, course = self._context.store, self._course(group)
        repeats = self._repeats.get(course)
        if not repeats and (known := self._verdicts.get(course)) is not None and all(map(store.holds, known)):
            repeats = self._repeats[course] = _Repeats(known)
        if repeats:
            repeats.times += 1
            # Keeping the members themselves for seconds would make full garbage collections more frequent.
            repeats.latest = [(one.routine.key, one.trace.run_id, one.run.time) for one in group if one.trace]
            return
        self._count_repeats()
        requests = [each for each in map(self._requests, group) if each]
        found = list(self._observations(requests))
        for observation in found:
            store.async_add(observation)
        if course and len(requests) == len(group) and len(self._verdicts) < _CACHED:
            self._verdicts[course] = found

    def _count_repeats(self) -> None:
        """Pass the repeats on to the store, which is too slow to be told of each one."""
        store = self._context.store
        for repeats in self._repeats.values():
            run_ids = {key: run_id for key, run_id, _ in repeats.latest}
            began = {key: time for key, _, time in repeats.latest}
            for observation in filter(store.holds, repeats.observations):
                traces = tuple((key, run_ids[key]) for key in observation.routines)
                store.async_count(observation, repeats.times, traces, began[observation.routines[0]])
        self._repeats.clear()

    def _course(self, group: list[_GroupMember]) -> Hashable:
        """Return a key for all that a group's verdict depends on, or None unless one event started it."""
        parts, events, automations = [], set(), set()
        for member in group:
            behaviour = self._context.check_result.behaviour(member.routine)
            if behaviour is None or (outline := trace_outline(member.trace)) is None:
                return None
            trigger = outline.trigger
            events.add(id(trigger.get("to_state") or trigger.get("event") or member))
            automations.add(behaviour)
            calls = [call.key for _, call in member.calls]
            parts.append((behaviour, member.run.source, str(trigger.get("for")), outline.course, *calls))
        return tuple(parts) if len(events) == 1 and len(automations) == len(group) else None

    def _requests(self, member: _GroupMember) -> _Requests | None:
        """Return what a run requested, or None if its automation has been edited since."""
        live = self._context.routine(member.run)
        if live is None or live.config is not member.routine.config:
            return None
        run_trace = read_trace(member.trace) if member.trace else None
        behaviour = self._context.check_result.behaviour(live)
        never_waits = behaviour is not None and not behaviour.wait_steps
        end, sure = self._first_wait(run_trace) if run_trace else (inf, never_waits)
        writes = dict(each for time, call in member.calls if time <= end for each in call.writes.items())
        return _Requests(member, run_trace, writes, sure and len(member.calls) < _CALLS)

    def _first_wait(self, run_trace: RunTrace) -> tuple[float, bool]:
        """Return when the run or a script that it called first waited, and whether that is certain."""
        sure = True
        for step in run_trace.steps:
            if step.waits:
                return step.time, sure
            if step.child and step.child[0].startswith("script."):
                child = async_child(self._context.hass, step)
                end, known = self._first_wait(read_trace(child)) if child else (inf, False)
                sure &= known
                if end < inf:
                    return end, sure
        return inf, sure and not run_trace.running

    def _observations(self, requests: list[_Requests]) -> Iterator[Observation]:
        found: dict[tuple[str, Var], tuple[dict[_GroupMember, _Requests], list[bool]]] = {}
        for one, other in combinations(requests, 2):
            same = one.member.run.entity_id == other.member.run.entity_id
            if same or (sure := self._one_event(one, other)) is None:
                continue
            for var in one.writes.keys() & other.writes.keys():
                first, second = one.writes[var], other.writes[var]
                if kind := _clash(var, first, second):
                    parties, proofs = found.setdefault((kind, var), ({}, []))
                    parties |= {one.member: one, other.member: other}
                    slight = too_close(var.attribute, first.value, second.value)
                    proofs.append(kind == "conflict" and sure and one.sure and other.sure and not slight)
        catalog = self._context.check_result.catalog
        # A light that is made from a switch passes each call on.
        behind = {source.switch for _, var in found if (source := catalog[var.entity].switch_as_x)}
        for (kind, var), (parties, proofs) in found.items():
            proven = all(proofs) and var.entity not in behind
            yield self._observation(kind, var, list(parties.values()), proven)

    def _one_event(self, one: _Requests, other: _Requests) -> bool | None:
        """Return True if one event started both runs, False if that is only likely, and None if two did."""
        runs = one.member.run, other.member.run
        if not one.run_trace or not other.run_trace:
            alike = runs[0].source == runs[1].source and not self._changed_again(runs[0])
            return False if alike or self._related(*runs) else None
        first, second = one.run_trace.trigger, other.run_trace.trigger
        if (first.get("for") or None) != (second.get("for") or None):
            return None
        if any(first.get(key) is not None and first[key] is second.get(key) for key in ("to_state", "event")):
            return True
        if first.get("platform") in _CLOCKS and second.get("platform") in _CLOCKS:
            timed = "now" in first and "now" in second
            return None if timed and abs(first["now"] - second["now"]) > timedelta(seconds=1) else True
        if "to_state" in first or "to_state" in second:
            return False if self._related(*runs) else None
        is_event = isinstance(first.get("event"), Event)
        alike = bool(runs[0].source) and runs[0].source == runs[1].source and not is_event
        return False if alike and abs(runs[0].time - runs[1].time) < _ONE_MESSAGE else None

    def _changed_again(self, run: JournalRun) -> bool:
        """Whether the trigger's entity changed twice in one context, as when a script pulses a switch."""
        changes = self._context.journal.changes.get(entity_in(run.source) or "", ())
        return sum(each.context_id == run.cause for each in changes) > 1

    def _related(self, one: JournalRun, other: JournalRun) -> bool:
        """Whether the runs were triggered by two different entities that one change can reach."""
        first, second = entity_in(one.source), entity_in(other.source)
        roots = self._context.check_result.roots
        return bool(first and second and first != second and roots(first) & roots(second))

    def _observation(self, kind: str, var: Var, parties: list[_Requests], proven: bool) -> Observation:
        latest = {each.member.routine.key: each for each in parties}
        parties = [latest[key] for key in sorted(latest)]
        values = [each.writes[var].value for each in parties]
        states = self._context.check_result.catalog.states(var.entity) or () if var.attribute == STATE else ()
        where: list[tuple[str, str]] = []
        traces, participants = [], []
        for (member, run_trace, _, _), value in zip(parties, values, strict=True):
            key, state = member.routine.key, str(value) if value in states else None
            participants.append(Participant(key, values.index(value), state))
            if run_trace:
                traces.append((key, run_trace.run_id))
                if (index := run_trace.trigger.get("idx")) is not None:
                    where.append((key, f"triggers/{index}"))
            end = self._first_wait(run_trace)[0] if run_trace else inf
            where += places(self._context.locator.stack(member.routine, member.trace, var.entity, at=end))
        return Observation(
            kind,
            tuple(sorted(latest)),
            var.entity,
            var.attribute,
            proven and any(value != values[0] for value in values),
            places=tuple(where),
            traces=tuple(traces),
            shares=tuple(participants),
            cause=entity_in(parties[0].member.run.source) or "",
            last=parties[0].member.run.time,
        )


def _clash(var: Var, first: PropertyWrite, second: PropertyWrite) -> str | None:
    """Return "race" for two toggles, "conflict" for incompatible values, or None. Relative steps add up."""
    if first.relative and second.relative:
        return "race" if var.attribute == STATE else None
    if any(isinstance(each.value, Symbol) or (each.relative and var.attribute) for each in (first, second)):
        return None
    values = first.value, second.value
    one, other = (value if isinstance(value, Values) else only(value) for value in values)
    return None if one & other else "conflict"
