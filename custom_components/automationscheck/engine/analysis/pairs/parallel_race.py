"""Races that need no shared helper: between branches of one run, and with a snapshot."""

from collections.abc import Iterator
from itertools import combinations, product

from ...domains.states import is_helper
from ...logic.formulas import TRUE, Var
from ...logic.solver import Witness
from ...model.behaviour import Behaviour, Effect, SceneSnapshot, Step
from ...model.findings import Severity, TimelineEntry
from ...model.messages import NamedTarget, text
from ..graph import Graph
from ..timing.scenarios import ScenarioBuilder, delay_before, is_sure, timeline
from ..witness_conditions import assumptions
from .grouping import Clash
from .shared_triggers import TriggeredRun, assigned, differ


def between_branches(graph: Graph, behaviour: Behaviour) -> Iterator[Clash]:
    """Two branches of a `parallel` step set one property differently, at the same moment."""
    own: dict[Var, list[Effect]] = {}
    for effect in behaviour.effects:
        own.setdefault(effect.var, []).append(effect)
    told = set()
    for effects in own.values():
        for one, other in combinations([each for each in effects if each.step.arms], 2):
            graph.budget.spend()
            if (
                one.entity not in told
                and _are_rivals(one, other, effects)
                and (clash := _both(graph, behaviour, one, other))
            ):
                told.add(one.entity)
                yield clash


def _are_rivals(one: Effect, other: Effect, effects: list[Effect]) -> bool:
    """Neither may be overridden at once by its own branch, or by a step after both."""
    apart = any(a is b and m != n for (a, m), (b, n) in product(one.step.arms, other.step.arms))
    if not apart or one.step.pause is not other.step.pause or one.relative or other.relative:
        return False
    overridden = (
        later.step.pause is each.step.pause
        and later.step.arms in (each.step.arms, ())
        and later.guard is each.guard
        for each in (one, other)
        for later in effects[effects.index(each) + 1 :]
    )
    return differ(one.value, other.value) is TRUE and not any(overridden)


def _both(graph: Graph, behaviour: Behaviour, one: Effect, other: Effect) -> Clash | None:
    for firing in behaviour.firings:
        side, view = TriggeredRun(behaviour, firing), behaviour.view(firing)
        guards = view(one.guard), view(other.guard)
        witness = graph.settle(behaviour, graph.solver.possible(firing.test, *guards))
        if isinstance(witness, Witness) and not assumptions(witness):
            return Clash(one.entity, Severity.WARNING, (side, side), (one, other), witness, guards)
    return None


def over_a_snapshot(graph: Graph, behaviour: Behaviour) -> Iterator[Clash]:
    """A snapshot is taken before a device has answered another automation, and is then restored."""
    for taken, restored in combinations(behaviour.snapshots, 2):
        if taken.scene != restored.scene or restored.entities is not None or taken.step.pause:
            continue
        for entity_id in taken.entities or ():
            found = (
                _undone(
                    graph,
                    TriggeredRun(behaviour, firing),
                    taken,
                    restored.step,
                    TriggeredRun(other, theirs),
                    effect,
                )
                for other, effects in graph.writers(Var(entity_id)).items()
                for firing, theirs in product(behaviour.firings, other.firings)
                if other is not behaviour and (firing.channel, firing.hold) == (theirs.channel, theirs.hold)
                for effect in effects[-1:]
            )
            if not is_helper(entity_id) and (clash := next(filter(None, found), None)):
                yield clash


def _undone(
    graph: Graph,
    keeper: TriggeredRun,
    taken: SceneSnapshot,
    restore: Step,
    changer: TriggeredRun,
    effect: Effect,
) -> Clash | None:
    if (
        restore.pause is None
        or effect.relative
        or effect.step.pause
        or (differs := ~assigned(effect.var, effect.value)).firings == 0
    ):
        return None
    scenario = ScenarioBuilder(graph)
    run = scenario.start(keeper)
    guards = (
        scenario.require(run, taken.step.guard & restore.guard),
        scenario.require(scenario.hear(changer), effect.guard),
    )
    if (witness := scenario.witness(keeper.behaviour, differs)) is None:
        return None
    names = {"automation": keeper.behaviour.routine, "entity": NamedTarget(effect.entity)}
    entries = (
        TimelineEntry(0, text("snapshot_taken", trigger=keeper.firing, **names), keeper.firing),
        TimelineEntry(0, text("beat_does", automation=changer.behaviour.routine, deed=effect)),
        TimelineEntry(delay_before(restore), text("snapshot_restored", **names)),
    )
    severity = Severity.WARNING if is_sure(witness) else Severity.NOTE
    return Clash(
        effect.entity,
        severity,
        (changer, keeper),
        (effect, restore),
        witness,
        guards,
        timeline=timeline(witness, entries),
    )
