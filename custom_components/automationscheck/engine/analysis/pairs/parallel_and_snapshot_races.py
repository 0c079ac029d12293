"""Finds races between the branches of a `parallel` step, and between a scene snapshot and a command."""

from collections.abc import Iterator
from itertools import combinations, product

from ...domains.states import is_helper
from ...logic.formulas import TRUE, Var
from ...logic.solver import Witness
from ...model.behaviour import Behaviour, Effect, Step
from ...model.findings import Severity, TimelineEntry
from ...model.messages import NamedTarget, text
from ..graph import Graph
from ..timing.scenarios import ScenarioBuilder, delay_before, is_sure, timeline
from ..witness_conditions import assumptions
from .clash_findings import Clash
from .shared_triggers import TriggeredRun, assigned, differ


def parallel_branch_clashes(graph: Graph, behaviour: Behaviour) -> Iterator[Clash]:
    """Yield clashes in which two branches of a `parallel` step set a property differently at once."""
    own: dict[Var, list[Effect]] = {}
    for effect in behaviour.effects:
        own.setdefault(effect.var, []).append(effect)
    reported = set()
    for effects in own.values():
        for one, other in combinations([each for each in effects if each.step.arms], 2):
            graph.budget.spend()
            is_candidate = one.entity not in reported and _are_rivals(one, other, effects)
            if is_candidate and (clash := _branch_clash(graph, behaviour, one, other)):
                reported.add(one.entity)
                yield clash


def _are_rivals(one: Effect, other: Effect, effects: list[Effect]) -> bool:
    """Whether two effects differ, run in parallel, and neither is overridden at once by a later step."""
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


def _branch_clash(graph: Graph, behaviour: Behaviour, one: Effect, other: Effect) -> Clash | None:
    for firing in behaviour.firings:
        run, view = TriggeredRun(behaviour, firing), behaviour.view(firing)
        guards = view(one.guard), view(other.guard)
        witness = graph.settle(behaviour, graph.solver.possible(firing.test, *guards))
        if isinstance(witness, Witness) and not assumptions(witness):
            return Clash(one.entity, Severity.WARNING, (run, run), (one, other), witness, guards)
    return None


def snapshot_clashes(graph: Graph, behaviour: Behaviour) -> Iterator[Clash]:
    """Yield clashes in which a restored snapshot undoes a command that the device had not yet answered."""
    for taken, restored in combinations(behaviour.snapshots, 2):
        if taken.scene != restored.scene or restored.entities is not None or taken.step.pause:
            continue
        steps = taken.step, restored.step
        for entity_id in taken.entities or ():
            found = (
                _undo_clash(graph, TriggeredRun(behaviour, own), steps, TriggeredRun(other, theirs), effect)
                for other, effects in graph.writers(Var(entity_id)).items()
                for own, theirs in product(behaviour.firings, other.firings)
                if other is not behaviour and (own.channel, own.hold) == (theirs.channel, theirs.hold)
                for effect in effects[-1:]
            )
            if not is_helper(entity_id) and (clash := next(filter(None, found), None)):
                yield clash


def _undo_clash(
    graph: Graph, saver: TriggeredRun, steps: tuple[Step, Step], changer: TriggeredRun, effect: Effect
) -> Clash | None:
    snapshot, restore = steps
    if restore.pause is None or effect.relative or effect.step.pause:
        return None
    if (differs := ~assigned(effect.var, effect.value)).firings == 0:
        return None
    scenario = ScenarioBuilder(graph)
    run = scenario.start(saver)
    restores = scenario.require(run, snapshot.guard & restore.guard)
    guards = restores, scenario.require(scenario.hear(changer), effect.guard)
    if (witness := scenario.witness(saver.behaviour, differs)) is None:
        return None
    names = {"automation": saver.behaviour.routine, "entity": NamedTarget(effect.entity)}
    entries = (
        TimelineEntry(0, text("snapshot_taken", trigger=saver.firing, **names), saver.firing),
        TimelineEntry(0, text("beat_does", automation=changer.behaviour.routine, deed=effect)),
        TimelineEntry(delay_before(restore), text("snapshot_restored", **names)),
    )
    severity = Severity.WARNING if is_sure(witness) else Severity.NOTE
    sides, actions = (changer, saver), (effect, restore)
    history = timeline(witness, entries)
    return Clash(effect.entity, severity, sides, actions, witness, guards, timeline=history)
