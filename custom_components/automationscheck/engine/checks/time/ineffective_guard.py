"""A guard against the changes that an automation makes lets them through."""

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
from ...logic.variables import CONTEXT, SOME_PARENT
from ...model.behaviour import Behaviour, Effect
from ...model.findings import Extent, Finding, Severity, Timeline, TimelineEntry, paragraph
from ...model.home import Routine
from ...model.messages import Duration, NamedTarget, Text, text
from ..check import Check

_PARENT, _USER = f"{CONTEXT}parent_id", f"{CONTEXT}user_id"


class _Leak(NamedTuple):
    """A change that gets past a guard."""

    changer: TriggeredRun
    change: Effect
    watcher: TriggeredRun
    reason: Text
    advice: Text
    timeline: Timeline

    @property
    def routines(self) -> tuple[Routine, ...]:
        return tuple(dict.fromkeys(side.behaviour.routine for side in (self.changer, self.watcher)))

    @property
    def topics(self) -> tuple[str]:
        return (self.change.entity,)


def _leaks(graph: Graph) -> list[_Leak]:
    lifting = (each for each in graph.automations if len(each.effects) > 2 and any(_lifted(each)))
    asking = (each for each in graph.automations if each.branches and _asks_for_parent(each))
    return graph.each(lifting, _lifted_too_soon) + graph.each(asking, _taken_for_a_hand)


def _lifted(behaviour: Behaviour) -> Iterator[tuple[Effect, list[Effect], Effect]]:
    """A helper or automation that is set and set back with no wait, and the commands to devices between."""
    raised: dict[Var, int] = {}
    for position, effect in enumerate(behaviour.effects):
        if effect.attribute == STATE and not effect.relative and is_helper(effect.entity):
            first, raised[effect.var] = raised.get(effect.var), position
            earlier = None if first is None else behaviour.effects[first]
            if (
                earlier
                and earlier.step.pause is effect.step.pause
                and differ(earlier.value, effect.value) is TRUE
            ):
                between = behaviour.effects[first:position]
                yield earlier, [each for each in between if not is_helper(each.entity)], effect


def _work(side: TriggeredRun) -> Formula:
    """When it does anything without waiting."""
    steps = (step for step in side.behaviour.steps if step.pause is None)
    return any_of(step.guard for step in steps if step.guard.firings & side.firing.bit)


def _firings(behaviour: Behaviour, *effects: Effect) -> list[TriggeredRun]:
    bits = all_of(effect.guard for effect in effects).firings
    return [
        TriggeredRun(behaviour, firing)
        for firing in behaviour.firings
        if firing.bit & bits and not isinstance(firing.hold, str)
    ]


def _lifted_too_soon(graph: Graph, behaviour: Behaviour) -> Iterator[_Leak]:
    """A device reports after the command has returned, by when the guard is gone."""
    for raised, changes, lowered in _lifted(behaviour):
        for change in changes:
            for hearer, firing in graph.started_by(change):
                watcher = TriggeredRun(hearer, firing)
                found = (
                    _slips(graph, side, raised, change, lowered, watcher)
                    for side in _firings(behaviour, raised, change, lowered)
                    if not firing.through and _is_held_back(graph, watcher, raised, lowered)
                )
                if leak := next(filter(None, found), None):
                    yield leak


def _is_held_back(graph: Graph, watcher: TriggeredRun, raised: Effect, lowered: Effect) -> bool:
    if raised.entity == watcher.behaviour.routine.entity_id:
        return bool(raised.value == "off")
    work = watcher.behaviour.view(watcher.firing)(_work(watcher))
    return raised.var in work.reads and (
        graph.solver.conceivable(watcher.firing.test, work, equals(raised.var, raised.value))
        is NoWitness.IMPOSSIBLE
    )


def _slips(
    graph: Graph, side: TriggeredRun, raised: Effect, change: Effect, lowered: Effect, watcher: TriggeredRun
) -> _Leak | None:
    scenario = ScenarioBuilder(graph)
    run = scenario.start(side)
    _nobody_first(scenario, side, change)
    scenario.require(run, all_of(each.guard for each in (raised, change, lowered)))
    scenario.apply(run, change)
    scenario.set(lowered.var, lowered.value)
    scenario.require(scenario.hear(watcher), _work(watcher))
    if (witness := scenario.witness(side.behaviour)) is None or not is_sure(witness):
        return None
    automation, entity = side.behaviour.routine, NamedTarget(change.entity)
    names, seconds = {"automation": automation, "guard": raised, "deed": change}, delay_before(raised.step)
    if raised.step.pause is None:
        opening = [TimelineEntry(0, text("guard_raised", trigger=side.firing, **names), side.firing)]
    else:
        waits = text("waits_for", duration=Duration(seconds)) if seconds else text("waits")
        opening = [
            TimelineEntry(
                0,
                text("overlap_begins", trigger=side.firing, automation=automation, waits=waits),
                side.firing,
            ),
            TimelineEntry(seconds, text("guard_raised_later", **names)),
        ]
    entries = (
        *opening,
        TimelineEntry(seconds, text("guard_lowered", automation=automation, deed=lowered)),
        TimelineEntry(None, text("guard_passed", entity=entity, watcher=watcher.behaviour.routine)),
    )
    reason, advice = text("guard_too_soon", entity=entity), text("guard_too_soon_advice", entity=entity)
    return _Leak(side, change, watcher, reason, advice, timeline(witness, entries))


def _nobody_first(scenario: ScenarioBuilder, side: TriggeredRun, change: Effect) -> None:
    """A device that the same event has already brought to that value has nothing left to report."""
    due, writers = due_after(side.firing, change.step), scenario.graph.writers(change.var)
    for other in starmap(TriggeredRun, scenario.graph.hearers(side.firing.channel)):
        for effect in writers.get(other.behaviour, ()):
            sooner = due_after(other.firing, effect.step) < due
            if sooner and effect.value == change.value and effect.guard.firings & other.firing.bit:
                scenario.forbid(other, effect.guard)


def _asks_for_parent(behaviour: Behaviour) -> bool:
    tests = (branch.test for branch in behaviour.branches if branch.test.loose)
    return any(var.attribute == _PARENT for test in tests for var in test.reads)


def _taken_for_a_hand(graph: Graph, behaviour: Behaviour) -> Iterator[_Leak]:
    """A run that the clock starts has neither parent nor user, just as a wall switch has not."""
    for firing in behaviour.firings:
        watcher, entity_id = TriggeredRun(behaviour, firing), firing.channel.name
        if firing.channel.kind != "state" or firing.hold or _is_mirror(graph, behaviour, entity_id):
            continue
        for changer, effects in graph.commands_to(entity_id).items():
            found = (
                _no_parent(graph, side, change, watcher)
                for change in effects
                for side in _firings(changer, change)
                if side.firing.channel.kind in CLOCKS
                and change.step.pause is None
                and change.attribute == STATE
            )
            if leak := next(filter(None, found), None):
                yield leak


def _is_mirror(graph: Graph, behaviour: Behaviour, entity_id: str) -> bool:
    """Its own commands come back to it, and the test is there to end that echo."""
    writers = graph.commands_to(entity_id)
    followers = (hearer for effect in behaviour.effects for hearer, _ in graph.started_by(effect))
    return behaviour in writers or any(each in writers for each in followers)


def _no_parent(graph: Graph, side: TriggeredRun, change: Effect, watcher: TriggeredRun) -> _Leak | None:
    scenario = ScenarioBuilder(graph)
    scenario.perform(scenario.start(side), change)
    run = scenario.hear(watcher)
    for step in watcher.behaviour.steps:
        guard = scenario.placed(run, step.guard)
        parents = [var for var in guard.reads if var[:2] == (change.entity, _PARENT)]
        if not parents or step.pause:
            continue
        nobody = equals(parents[0]._replace(attribute=_USER), None)
        guarded = graph.solver.conceivable(guard, equals(parents[0], SOME_PARENT)) is NoWitness.IMPOSSIBLE
        witness = (
            scenario.witness(side.behaviour, guard, nobody, equals(parents[0], None)) if guarded else None
        )
        if witness and is_sure(witness):
            entity = NamedTarget(change.entity)
            entries = (
                TimelineEntry(
                    0,
                    text(
                        "overlap_begins_deed",
                        trigger=side.firing,
                        automation=side.behaviour.routine,
                        deed=change,
                    ),
                    side.firing,
                ),
                TimelineEntry(None, text("guard_mistaken", entity=entity, watcher=watcher.behaviour.routine)),
            )
            return _Leak(
                side,
                change,
                watcher,
                text("guard_no_parent"),
                text("guard_no_parent_advice"),
                timeline(witness, entries),
            )
    return None


def _findings(graph: Graph, leaks: list[_Leak]) -> Iterator[Finding]:
    groups: dict[tuple[Behaviour, Text], list[_Leak]] = {}
    for leak in leaks:
        groups.setdefault((leak.watcher.behaviour, leak.advice), []).append(leak)
    return (graph.finding(_finding, *group) for group in groups.values())


def _finding(_: Graph, *leaks: _Leak) -> Finding:
    changer, change, watcher, reason, advice, story = leaks[0]
    routines = sorted(
        {routine for leak in leaks for routine in leak.routines}, key=lambda routine: routine.key
    )
    entities = sorted({leak.change.entity for leak in leaks})
    names = {"watcher": watcher.behaviour.routine, "automation": changer.behaviour.routine}
    return Finding(
        "ineffective_guard",
        Severity.WARNING,
        tuple(routines),
        (paragraph(text("ineffective_guard", entity=NamedTarget(change.entity), reason=reason, **names)),),
        (advice,),
        tuple(
            dict.fromkeys(
                (*(leak.change.step.location for leak in leaks), watcher.behaviour.location(watcher.firing))
            )
        ),
        entities[0],
        {"automation": watcher.behaviour.routine.name, "entity": change.entity, "reason": reason},
        (route(changer.behaviour, change, changer.firing),),
        frozenset(entities),
        Extent(tuple(entities)),
        story,
    )


CHECK = Check(("ineffective_guard",), _leaks, _findings, superseded_by=("loop", "self_trigger"))
