"""A guard against the changes that an automation makes lets them through."""

from collections.abc import Iterator
from itertools import starmap
from typing import NamedTuple

from ...analysis.encounters import Side, differ
from ...analysis.graph import Graph
from ...analysis.overlaps import CLOCKS
from ...analysis.plots import Plot, delay_before, due_after, is_sure, timeline
from ...analysis.routes import route
from ...domains.states import is_helper
from ...logic.formulas import STATE, TRUE, Formula, Var, all_of, any_of, equals
from ...logic.solver import NoWitness
from ...logic.variables import CONTEXT, SOME_PARENT
from ...model.arguments import Duration, Named, Text, text
from ...model.behaviour import Behaviour, Effect
from ...model.findings import Extent, Finding, Severity, paragraph
from ...model.home import Routine
from ...model.timeline import Beat, Timeline
from ..declaration import Check

_PARENT, _USER = f"{CONTEXT}parent_id", f"{CONTEXT}user_id"


class _Leak(NamedTuple):
    """A change that gets past a guard."""

    changer: Side
    change: Effect
    watcher: Side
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


def _work(side: Side) -> Formula:
    """When it does anything without waiting."""
    steps = (step for step in side.behaviour.steps if step.pause is None)
    return any_of(step.guard for step in steps if step.guard.firings & side.firing.bit)


def _firings(behaviour: Behaviour, *effects: Effect) -> list[Side]:
    bits = all_of(effect.guard for effect in effects).firings
    return [
        Side(behaviour, firing)
        for firing in behaviour.firings
        if firing.bit & bits and not isinstance(firing.hold, str)
    ]


def _lifted_too_soon(graph: Graph, behaviour: Behaviour) -> Iterator[_Leak]:
    """A device reports after the command has returned, by when the guard is gone."""
    for raised, changes, lowered in _lifted(behaviour):
        for change in changes:
            for hearer, firing in graph.started_by(change):
                watcher = Side(hearer, firing)
                found = (
                    _slips(graph, side, raised, change, lowered, watcher)
                    for side in _firings(behaviour, raised, change, lowered)
                    if not firing.through and _is_held_back(graph, watcher, raised, lowered)
                )
                if leak := next(filter(None, found), None):
                    yield leak


def _is_held_back(graph: Graph, watcher: Side, raised: Effect, lowered: Effect) -> bool:
    if raised.entity == watcher.behaviour.routine.entity_id:
        return bool(raised.value == "off")
    work = watcher.behaviour.view(watcher.firing)(_work(watcher))
    return raised.var in work.reads and (
        graph.situations.conceivable(watcher.firing.test, work, equals(raised.var, raised.value))
        is NoWitness.IMPOSSIBLE
    )


def _slips(
    graph: Graph, side: Side, raised: Effect, change: Effect, lowered: Effect, watcher: Side
) -> _Leak | None:
    plot = Plot(graph)
    run = plot.start(side)
    _nobody_first(plot, side, change)
    plot.require(run, all_of(each.guard for each in (raised, change, lowered)))
    plot.apply(run, change)
    plot.set(lowered.var, lowered.value)
    plot.require(plot.hear(watcher), _work(watcher))
    if (witness := plot.witness(side.behaviour)) is None or not is_sure(witness):
        return None
    automation, entity = side.behaviour.routine, Named(change.entity)
    names, seconds = {"automation": automation, "guard": raised, "deed": change}, delay_before(raised.step)
    if raised.step.pause is None:
        opening = [Beat(0, text("guard_raised", trigger=side.firing, **names), side.firing)]
    else:
        waits = text("waits_for", duration=Duration(seconds)) if seconds else text("waits")
        opening = [
            Beat(
                0,
                text("overlap_begins", trigger=side.firing, automation=automation, waits=waits),
                side.firing,
            ),
            Beat(seconds, text("guard_raised_later", **names)),
        ]
    beats = (
        *opening,
        Beat(seconds, text("guard_lowered", automation=automation, deed=lowered)),
        Beat(None, text("guard_passed", entity=entity, watcher=watcher.behaviour.routine)),
    )
    reason, advice = text("guard_too_soon", entity=entity), text("guard_too_soon_advice", entity=entity)
    return _Leak(side, change, watcher, reason, advice, timeline(witness, beats))


def _nobody_first(plot: Plot, side: Side, change: Effect) -> None:
    """A device that the same event has already brought to that value has nothing left to report."""
    due, writers = due_after(side.firing, change.step), plot.graph.writers(change.var)
    for other in starmap(Side, plot.graph.hearers(side.firing.channel)):
        for effect in writers.get(other.behaviour, ()):
            sooner = due_after(other.firing, effect.step) < due
            if sooner and effect.value == change.value and effect.guard.firings & other.firing.bit:
                plot.forbid(other, effect.guard)


def _asks_for_parent(behaviour: Behaviour) -> bool:
    tests = (branch.test for branch in behaviour.branches if branch.test.loose)
    return any(var.attribute == _PARENT for test in tests for var in test.reads)


def _taken_for_a_hand(graph: Graph, behaviour: Behaviour) -> Iterator[_Leak]:
    """A run that the clock starts has neither parent nor user, just as a wall switch has not."""
    for firing in behaviour.firings:
        watcher, entity_id = Side(behaviour, firing), firing.channel.name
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


def _no_parent(graph: Graph, side: Side, change: Effect, watcher: Side) -> _Leak | None:
    plot = Plot(graph)
    plot.perform(plot.start(side), change)
    run = plot.hear(watcher)
    for step in watcher.behaviour.steps:
        guard = plot.placed(run, step.guard)
        parents = [var for var in guard.reads if var[:2] == (change.entity, _PARENT)]
        if not parents or step.pause:
            continue
        nobody = equals(parents[0]._replace(attribute=_USER), None)
        guarded = graph.situations.conceivable(guard, equals(parents[0], SOME_PARENT)) is NoWitness.IMPOSSIBLE
        witness = plot.witness(side.behaviour, guard, nobody, equals(parents[0], None)) if guarded else None
        if witness and is_sure(witness):
            entity = Named(change.entity)
            beats = (
                Beat(
                    0,
                    text(
                        "overlap_begins_deed",
                        trigger=side.firing,
                        automation=side.behaviour.routine,
                        deed=change,
                    ),
                    side.firing,
                ),
                Beat(None, text("guard_mistaken", entity=entity, watcher=watcher.behaviour.routine)),
            )
            return _Leak(
                side,
                change,
                watcher,
                text("guard_no_parent"),
                text("guard_no_parent_advice"),
                timeline(witness, beats),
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
        (paragraph(text("ineffective_guard", entity=Named(change.entity), reason=reason, **names)),),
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
