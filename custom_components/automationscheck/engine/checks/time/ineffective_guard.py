"""Finds a guard that is meant to ignore another automation's changes, but lets them through."""

from collections.abc import Iterator
from itertools import starmap
from typing import NamedTuple

from ...analysis.diagrams import route
from ...analysis.graph import Graph
from ...analysis.pairs.shared_triggers import TriggeredRun, differ
from ...analysis.timing.overlapping_runs import CLOCKS
from ...analysis.timing.scenarios import ScenarioBuilder, delay_before, due_after, is_sure, timeline
from ...domains.states import is_helper
from ...logic.formulas import STATE, TRUE, Formula, Var, all_of, any_of, equals
from ...logic.solver import NoWitness
from ...logic.special_variables import CONTEXT, SOME_PARENT
from ...model.behaviour import Behaviour, Effect
from ...model.findings import Extent, Finding, Severity, Timeline, TimelineEntry, paragraph
from ...model.home import Routine
from ...model.messages import Duration, NamedTarget, Text, text
from ...weak_cache import weak_cache
from ..check import Check

_PARENT, _USER = f"{CONTEXT}parent_id", f"{CONTEXT}user_id"


class _Leak(NamedTuple):
    """A change that gets past a guard."""

    changer: TriggeredRun
    change: Effect
    listener: TriggeredRun
    reason: Text
    advice: Text
    timeline: Timeline

    @property
    def routines(self) -> tuple[Routine, ...]:
        return tuple(dict.fromkeys(run.behaviour.routine for run in (self.changer, self.listener)))

    @property
    def topics(self) -> tuple[str]:
        return (self.change.entity,)


def _leaks(graph: Graph) -> list[_Leak]:
    lifting = (each for each in graph.automations if len(each.effects) > 2)
    asking = (each for each in graph.automations if each.branches and _asks_for_parent(each))
    return graph.each(lifting, _reset_too_soon) + graph.each(asking, _mistaken_for_manual)


def _brief_guards(behaviour: Behaviour) -> Iterator[tuple[Effect, list[Effect], Effect]]:
    """Yield each helper or automation that is set and reset without a wait, with the commands in between."""
    raised: dict[Var, int] = {}
    for position, effect in enumerate(behaviour.effects):
        if effect.attribute == STATE and not effect.relative and is_helper(effect.entity):
            first, raised[effect.var] = raised.get(effect.var), position
            earlier = None if first is None else behaviour.effects[first]
            is_same_moment = earlier and earlier.step.pause is effect.step.pause
            if earlier and is_same_moment and differ(earlier.value, effect.value) is TRUE:
                between = behaviour.effects[first:position]
                yield earlier, [each for each in between if not is_helper(each.entity)], effect


def _work(run: TriggeredRun) -> Formula:
    """Return the condition under which a run does anything before its first wait."""
    steps = (step for step in run.behaviour.steps if step.pause is None)
    return any_of(step.guard for step in steps if step.guard.firings & run.firing.bit)


def _firings(behaviour: Behaviour, *effects: Effect) -> list[TriggeredRun]:
    bits = all_of(effect.guard for effect in effects).firings
    firings = (each for each in behaviour.firings if each.bit & bits and not isinstance(each.hold, str))
    return [TriggeredRun(behaviour, firing) for firing in firings]


def _reset_too_soon(graph: Graph, behaviour: Behaviour) -> Iterator[_Leak]:
    """Yield the changes that a device reports only after the guard against them has been reset."""
    for raised, changes, lowered in _brief_guards(behaviour):
        for change in changes:
            for hearer, firing in graph.started_by(change):
                listener = TriggeredRun(hearer, firing)
                found = (
                    _late_report(graph, changer, raised, change, lowered, listener)
                    for changer in _firings(behaviour, raised, change, lowered)
                    if not firing.through and _is_held_back(graph, listener, raised, lowered)
                )
                if leak := next(filter(None, found), None):
                    yield leak


def _is_held_back(graph: Graph, listener: TriggeredRun, raised: Effect, lowered: Effect) -> bool:
    if raised.entity == listener.behaviour.routine.entity_id:
        return bool(raised.value == "off")
    work = listener.behaviour.view(listener.firing)(_work(listener))
    return raised.var in work.reads and (
        graph.solver.conceivable(listener.firing.test, work, equals(raised.var, raised.value))
        is NoWitness.IMPOSSIBLE
    )


def _late_report(
    graph: Graph,
    changer: TriggeredRun,
    raised: Effect,
    change: Effect,
    lowered: Effect,
    listener: TriggeredRun,
) -> _Leak | None:
    scenario = ScenarioBuilder(graph)
    run = scenario.start(changer)
    _forbid_earlier_writers(scenario, changer, change)
    scenario.require(run, all_of(each.guard for each in (raised, change, lowered)))
    scenario.apply(run, change)
    scenario.set(lowered.var, lowered.value)
    scenario.require(scenario.hear(listener), _work(listener))
    if (witness := scenario.witness(changer.behaviour)) is None or not is_sure(witness):
        return None
    automation, entity = changer.behaviour.routine, NamedTarget(change.entity)
    names, seconds = {"automation": automation, "guard": raised, "deed": change}, delay_before(raised.step)
    if raised.step.pause is None:
        opening = [TimelineEntry(0, text("guard_raised", trigger=changer.firing, **names), changer.firing)]
    else:
        waits = text("waits_for", duration=Duration(seconds)) if seconds else text("waits")
        begins = text("overlap_begins", trigger=changer.firing, automation=automation, waits=waits)
        later = text("guard_raised_later", **names)
        opening = [TimelineEntry(0, begins, changer.firing), TimelineEntry(seconds, later)]
    entries = (
        *opening,
        TimelineEntry(seconds, text("guard_lowered", automation=automation, deed=lowered)),
        TimelineEntry(None, text("guard_passed", entity=entity, watcher=listener.behaviour.routine)),
    )
    reason, advice = text("guard_too_soon", entity=entity), text("guard_too_soon_advice", entity=entity)
    return _Leak(changer, change, listener, reason, advice, timeline(witness, entries))


def _forbid_earlier_writers(scenario: ScenarioBuilder, changer: TriggeredRun, change: Effect) -> None:
    """Rule out that another run on the same event sets the value first, leaving no change to report."""
    due, writers = due_after(changer.firing, change.step), scenario.graph.writers(change.var)
    for other in starmap(TriggeredRun, scenario.graph.listeners_on(changer.firing.channel)):
        for effect in writers.get(other.behaviour, ()):
            sooner = due_after(other.firing, effect.step) < due
            if sooner and effect.value == change.value and effect.guard.firings & other.firing.bit:
                scenario.forbid(other, effect.guard)


@weak_cache
def _asks_for_parent(behaviour: Behaviour) -> bool:
    tests = (branch.test for branch in behaviour.branches if branch.test.loose)
    return any(var.attribute == _PARENT for test in tests for var in test.reads)


def _mistaken_for_manual(graph: Graph, behaviour: Behaviour) -> Iterator[_Leak]:
    """Yield time-triggered changes that a guard takes for manual ones, as both lack a parent and a user."""
    for firing in behaviour.firings:
        listener, entity_id = TriggeredRun(behaviour, firing), firing.channel.name
        if firing.channel.kind != "state" or firing.hold or _is_mirror(graph, behaviour, entity_id):
            continue
        for writer, effects in graph.commands_to(entity_id).items():
            found = (
                _no_parent(graph, changer, change, listener)
                for change in effects
                if change.step.pause is None and change.attribute == STATE
                for changer in _firings(writer, change)
                if changer.firing.channel.kind in CLOCKS
            )
            if leak := next(filter(None, found), None):
                yield leak


def _is_mirror(graph: Graph, behaviour: Behaviour, entity_id: str) -> bool:
    """Whether an automation's own commands come back to it, so that its test is there to end that echo."""
    writers = graph.commands_to(entity_id)
    followers = (hearer for effect in behaviour.effects for hearer, _ in graph.started_by(effect))
    return behaviour in writers or any(each in writers for each in followers)


def _no_parent(graph: Graph, changer: TriggeredRun, change: Effect, listener: TriggeredRun) -> _Leak | None:
    scenario = ScenarioBuilder(graph)
    scenario.perform(scenario.start(changer), change)
    run = scenario.hear(listener)
    for step in listener.behaviour.steps:
        guard = scenario.placed(run, step.guard)
        parents = [var for var in guard.reads if var[:2] == (change.entity, _PARENT)]
        if not parents or step.pause:
            continue
        nobody = equals(parents[0]._replace(attribute=_USER), None)
        guarded = graph.solver.conceivable(guard, equals(parents[0], SOME_PARENT)) is NoWitness.IMPOSSIBLE
        if not guarded:
            continue
        witness = scenario.witness(changer.behaviour, guard, nobody, equals(parents[0], None))
        if witness and is_sure(witness):
            automation, entity = changer.behaviour.routine, NamedTarget(change.entity)
            begins = text("overlap_begins_deed", trigger=changer.firing, automation=automation, deed=change)
            mistaken = text("guard_mistaken", entity=entity, watcher=listener.behaviour.routine)
            entries = (TimelineEntry(0, begins, changer.firing), TimelineEntry(None, mistaken))
            reason, advice = text("guard_no_parent"), text("guard_no_parent_advice")
            return _Leak(changer, change, listener, reason, advice, timeline(witness, entries))
    return None


def _findings(graph: Graph, leaks: list[_Leak]) -> Iterator[Finding]:
    groups: dict[tuple[Behaviour, Text], list[_Leak]] = {}
    for leak in leaks:
        groups.setdefault((leak.listener.behaviour, leak.advice), []).append(leak)
    return (graph.finding(_finding, *group) for group in groups.values())


def _finding(_: Graph, *leaks: _Leak) -> Finding:
    changer, change, listener, reason, advice, events = leaks[0]
    routines = sorted({routine for leak in leaks for routine in leak.routines}, key=lambda each: each.key)
    places = (*(leak.change.step.location for leak in leaks), listener.behaviour.location(listener.firing))
    entities = sorted({leak.change.entity for leak in leaks})
    names = {"watcher": listener.behaviour.routine, "automation": changer.behaviour.routine}
    return Finding(
        "ineffective_guard",
        Severity.WARNING,
        tuple(routines),
        (paragraph(text("ineffective_guard", entity=NamedTarget(change.entity), reason=reason, **names)),),
        (advice,),
        tuple(dict.fromkeys(places)),
        entities[0],
        {"automation": listener.behaviour.routine.name, "entity": change.entity, "reason": reason},
        (route(changer.behaviour, change, changer.firing),),
        frozenset(entities),
        Extent(tuple(entities)),
        events,
    )


CHECK = Check(("ineffective_guard",), _leaks, _findings, superseded_by=("loop", "self_trigger"))
