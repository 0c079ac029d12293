"""Finds a run or script call with other work to do that is dropped, as one in single mode is running."""

from collections.abc import Iterator
from itertools import combinations, product
from typing import NamedTuple

from ...analysis.diagrams import route
from ...analysis.graph import Graph
from ...analysis.pairs.shared_triggers import TriggeredRun
from ...analysis.timing.holds import stops_scripts
from ...analysis.timing.overlapping_runs import OverlappingRuns, always_with, overlaps
from ...analysis.timing.scenarios import ScenarioBuilder, is_sure, timeline
from ...edits.fix_context import FixContext
from ...edits.operations import Proposal, Put
from ...model.behaviour import Behaviour, ScriptCall, Step
from ...model.facts import BusyRoutine
from ...model.findings import Finding, Severity, Timeline, TimelineEntry, paragraph
from ...model.home import Routine
from ...model.messages import text
from ...observations.model import Confirmation, Observation
from ...templates.evaluate.symbols import UNDEFINED, Lazy, Symbol
from ..check import Check

_STEPS_TRIED = 16
_MODES = ("parallel", "queued", "restart")

type _RunCall = tuple[TriggeredRun, ScriptCall]


class _Drop(NamedTuple):
    """A run or script call that is dropped."""

    busy: Routine
    """The automation or script that is already running."""
    runs: tuple[TriggeredRun, TriggeredRun]
    """The run that is in progress, and the run that is dropped."""
    lost: Step
    timeline: Timeline
    sure: bool

    @property
    def routines(self) -> tuple[Routine, ...]:
        return tuple(dict.fromkeys(run.behaviour.routine for run in self.runs))

    @property
    def topics(self) -> tuple[()]:
        return ()


def _drops(graph: Graph) -> list[_Drop]:
    callers: dict[Routine, dict[Behaviour, None]] = {}
    for behaviour in graph.automations:
        for call in behaviour.script_calls:
            callers.setdefault(call.script, {})[behaviour] = None
    several = (each for each in graph.automations if each.firings[1:] and each.routine.drops_runs)
    return graph.each(several, _own_triggers) + [
        drop for script, group in callers.items() for drop in graph.search(group, _calls, script, *group)
    ]


def _own_triggers(graph: Graph, behaviour: Behaviour) -> Iterator[_Drop]:
    reported = set()
    for overlap in overlaps(graph, behaviour):
        if overlap.second.firing.index not in reported and (drop := _lost_work(graph, overlap)):
            reported.add(overlap.second.firing.index)
            yield drop


def _lost_work(graph: Graph, overlap: OverlappingRuns) -> _Drop | None:
    """Return a drop if a step of the second run repeats neither the first run's work nor its trigger."""
    first, second, scenario, run, entries = overlap
    behaviour = first.behaviour
    done = {(each.var, each.value) for each in behaviour.effects if each.guard.firings & first.firing.bit}
    calls = {step.asked for step in behaviour.steps if step.asked and step.guard.firings & first.firing.bit}
    reached = (step for step in behaviour.steps if step.guard.firings & second.firing.bit)
    steps = [step for step in reached if not step.guard.firings & first.firing.bit]
    for step in graph.first(_STEPS_TRIED, steps, behaviour):
        own = [each for each in behaviour.effects if each.step is step]
        if own and all((e.var, e.value) in done or e.entity == first.firing.subject for e in own):
            continue
        if not own and step.asked in calls:
            continue
        if witness := scenario.witness(behaviour, scenario.placed(run, step.guard)):
            end = text("dropped_run_end", automation=behaviour.routine, deed=next(iter(own), step))
            events = timeline(witness, (*entries, TimelineEntry(entries[-1].seconds, end)))
            return _Drop(behaviour.routine, (first, second), step, events, is_sure(witness))
    return None


def _calls(graph: Graph, script: Routine, *callers: Behaviour) -> Iterator[_Drop]:
    """Yield each dropped call of a script, with the first call that blocks it."""
    by_event: dict[object, list[_RunCall]] = {}
    for behaviour in callers:
        for call, firing in product(behaviour.script_calls, behaviour.firings):
            if call.script is script and call.step.guard.firings & firing.bit:
                run = TriggeredRun(behaviour, firing)
                by_event.setdefault((firing.channel, firing.hold), []).append((run, call))
    lost = set()
    for calls in by_event.values():
        for first, second in combinations(calls, 2):
            graph.budget.spend()
            if second[1].step not in lost and (drop := _call(graph, first, second)):
                lost.add(drop.lost)
                yield drop


def _call(graph: Graph, first: _RunCall, second: _RunCall) -> _Drop | None:
    (one, earlier), (other, later) = first, second
    if one.behaviour is other.behaviour:
        in_parallel = any(a is b and m != n for (a, m), (b, n) in product(earlier.step.arms, later.step.arms))
        is_same_moment = one == other and earlier.step.pause is later.step.pause
        together = is_same_moment and (earlier.detached or in_parallel)
    else:
        together = earlier.step.pause is None and later.step.pause is None
    wait_step = next((each for each in earlier.wait_steps if each.test is None and each.seconds != 0), None)
    if not together or wait_step is None or not _differ(earlier.given, later.given):
        return None
    if not (earlier.works_after_wait or later.works_after_wait):
        return None
    # Whoever asks whether it runs, or stops it first, has thought of the overlap.
    asked = {var.entity for call in (earlier, later) for var in call.step.guard.reads}
    if earlier.script.entity_id in asked or stops_scripts(one.behaviour) or stops_scripts(other.behaviour):
        return None
    if not (always_with(graph, one.firing, other.firing) or always_with(graph, other.firing, one.firing)):
        return None
    scenario = ScenarioBuilder(graph)
    scenario.require(scenario.start(one), wait_step.guard)
    scenario.require(scenario.hear(other), later.step.guard)
    if (witness := scenario.witness(one.behaviour)) is None:
        return None
    events = timeline(witness, _call_entries(one, other, earlier.script))
    sure = is_sure(witness) and earlier.step.pause is None
    return _Drop(earlier.script, (one, other), later.step, events, sure)


def _differ(first: object, second: object) -> bool:
    """Whether two calls are known to give different values."""
    ones, others = ({} if given is UNDEFINED else given for given in (first, second))
    if not isinstance(ones, dict) or not isinstance(others, dict):
        return False
    pairs = ((ones.get(name), others.get(name)) for name in ones.keys() | others.keys())
    return any(
        one != other and not all(isinstance(each, (Symbol, Lazy)) for each in (one, other))
        for one, other in pairs
    )


def _call_entries(one: TriggeredRun, other: TriggeredRun, script: Routine) -> Iterator[TimelineEntry]:
    first = text("dropped_call_first", trigger=one.firing, automation=one.behaviour.routine, script=script)
    yield TimelineEntry(0, first, one.firing)
    yield TimelineEntry(0, text("dropped_call_second", automation=other.behaviour.routine, script=script))
    yield TimelineEntry(0, text("dropped_call_end", script=script))


def _findings(graph: Graph, drops: list[_Drop]) -> Iterator[Finding]:
    groups: dict[tuple[Routine, bool], list[_Drop]] = {}
    for drop in drops:
        groups.setdefault((drop.busy, drop.sure), []).append(drop)
    for (busy, sure), group in groups.items():
        if sure or (busy, True) not in groups:
            yield graph.finding(_finding, *group)


def _finding(_: Graph, *drops: _Drop) -> Finding:
    drop = drops[0]
    busy, second = drop.busy, drop.runs[1]
    routines = sorted({routine for each in drops for routine in each.routines}, key=lambda each: each.key)
    places = [
        place
        for each in drops
        for place in (each.lost.caller or each.lost.location, *(b.location(f) for b, f in each.runs[::-1]))
    ]
    if busy.is_script:
        lead = text("dropped_call", script=busy, trigger=second.firing)
    else:
        lead = text("dropped_run", automation=busy, number=second.firing.index + 1)
    return Finding(
        "dropped_run",
        Severity.WARNING if drop.sure else Severity.NOTE,
        tuple(routines),
        (paragraph(lead, None if drop.sure else text("conflict_unsure")),),
        (text("dropped_call_advice" if busy.is_script else "dropped_run_advice", routine=busy),),
        tuple(dict.fromkeys(places)),
        busy.key if busy.is_script else "",
        {"automation": routines[0].name, "trigger": second.firing},
        (route(second.behaviour, drop.lost, second.firing),),
        timeline=drop.timeline,
        facts=(BusyRoutine(busy),),
    )


def change_mode(context: FixContext) -> Iterator[Proposal]:
    """Propose the modes parallel, queued and restart. Only the user knows which of them is right."""
    busy = context.finding.fact(BusyRoutine)
    assert busy
    for cost, mode in enumerate(_MODES):
        title = text(f"fix_mode_{mode}", routine=busy.routine)
        yield Proposal(title, {busy.routine: [Put(("mode",), mode)]}, cost=cost)


def _was_seen(observation: Observation, finding: Finding) -> bool:
    return any((routine.key, path) in observation.places for routine, path in finding.locations)


CHECK = Check(
    ("dropped_run",),
    _drops,
    _findings,
    fixes=(change_mode,),
    confirmed_by=Confirmation("dropped_run", _was_seen, {"conflict_unsure": None}),
)
