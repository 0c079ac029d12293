"""Finds automations that start on the same event and whose result depends on which runs first."""

from collections.abc import Iterator
from functools import partial
from itertools import product, starmap

from ...analysis.command_index import Commands
from ...analysis.diagrams import route
from ...analysis.graph import Graph
from ...analysis.home_solver import is_doubtful
from ...analysis.pairs.clash_findings import Clash, ClashText, KnownClashes, group_clashes
from ...analysis.pairs.parallel_and_snapshot_races import parallel_branch_clashes, snapshot_clashes
from ...analysis.pairs.pruning import RequiredValues, pairs, required_values
from ...analysis.pairs.search_by_entity import search_entities
from ...analysis.pairs.shared_triggers import (
    HelperChanges,
    TriggeredRun,
    both_ready,
    runs_on_one_event,
    same_clock,
    undelayed,
    worth_comparing,
)
from ...analysis.witness_conditions import assumptions
from ...domains.states import is_helper
from ...edits.fix_context import FixContext
from ...edits.formula_to_conditions import is_satisfiable
from ...edits.operations import Edits, Proposal, SkipLimits
from ...edits.skipping_steps import either, has_just_run, is_on, skip_run, started_by
from ...logic.formulas import NOW, STATE, TRUE, Var
from ...logic.solver import NoWitness, Witness
from ...logic.special_variables import LAST_TRIGGERED
from ...model.behaviour import Behaviour, Channel, Effect, Firing, Step
from ...model.findings import Severity
from ...model.home import Routine
from ...model.messages import NamedTarget, Value, listing, text
from ...observations.confirmation import between_its_automations
from ..check import Check

_CHANGES_TRIED = 8
_READERS_TRIED = 16


def _races(graph: Graph) -> list[Clash]:
    """Return all races. A blueprint's parallel branches are left out, since its user cannot change them."""
    own = [each for each in graph.automations if not each.routine.blueprint]
    branching = (each for each in own if any(step.arms for step in each.steps))
    snapshotting = (each for each in graph.automations if each.snapshots[1:])
    return [
        *search_entities(graph, _clashes, _is_contested),
        *graph.each(branching, parallel_branch_clashes),
        *graph.each(snapshotting, snapshot_clashes),
    ]


def _is_contested(_: Graph, entity_id: str, commands: Commands) -> bool:
    toggling = (each for each, own in commands.items() for e in own if e.toggles)
    return is_helper(entity_id) or (len(commands) > 1 and len(set(toggling)) > 1)


def _clashes(graph: Graph, entity_id: str) -> Iterator[Clash]:
    writers = graph.writers(Var(entity_id))
    yield from _toggles(graph, entity_id, writers)
    if is_helper(entity_id):
        yield from _helper_races(graph, entity_id, writers)


def _required(run: TriggeredRun) -> RequiredValues:
    return required_values([run.firing.test])


def _toggles(graph: Graph, entity_id: str, writers: Commands) -> Iterator[Clash]:
    toggles = {each: some for each, own in writers.items() if (some := [e for e in own if e.toggles])}
    known_clashes = KnownClashes()
    for runs in runs_on_one_event(graph, toggles):
        position = {run: number for number, run in enumerate(runs)}
        for first, second in pairs(runs, runs, lambda run: required_values([run.started()]), graph.budget):
            pair = (first.behaviour, second.behaviour)
            is_in_order = position[first] <= position[second]
            if not (is_in_order and worth_comparing(first, second)) or known_clashes.has(entity_id, *pair):
                continue
            mine, theirs = (graph.first(_CHANGES_TRIED, toggles[each], each) for each in pair)
            found = (_both_toggle(graph, (first, second), actions) for actions in product(mine, theirs))
            if clash := next(filter(None, found), None):
                yield known_clashes.add(clash)


def _both_toggle(
    graph: Graph, runs: tuple[TriggeredRun, TriggeredRun], actions: tuple[Effect, Effect]
) -> Clash | None:
    (first, second), (one, other) = runs, actions
    guards = first.at_once(one), second.at_once(other)
    ready = both_ready(graph, runs, actions, guards)
    result = graph.solver.possible(first.firing.test, second.firing.test, *guards, ready)
    if not isinstance(witness := graph.settle(first.behaviour, result), Witness):
        return None
    unsure = is_doubtful(witness, (first.firing.test, guards[0]), (second.firing.test, guards[1]))
    steps = (
        first.behaviour.view(first.firing)(one.step.guard),
        second.behaviour.view(second.firing)(other.step.guard),
    )
    return Clash(one.entity, Severity.NOTE if unsure else Severity.WARNING, runs, actions, witness, steps)


def _readers(behaviour: Behaviour) -> dict[str, list[Step]]:
    """Map each entity to the steps before any wait whose conditions read its state."""
    found: dict[str, list[Step]] = {}
    for step in (each for each in behaviour.steps if each.late is not TRUE):
        states = (var for var in step.guard.reads if var.attribute == STATE and var.when >= NOW)
        for entity_id in {var.entity for var in states}:
            found.setdefault(entity_id, []).append(step)
    return found


def _helper_races(graph: Graph, entity_id: str, writers: Commands) -> Iterator[Clash]:
    """Yield the races over a helper. It changes at once, so a second run sees what the first did."""

    def readers(behaviour: Behaviour) -> list[Step]:
        return graph.searches.shared((_readers, behaviour), partial(_readers, behaviour)).get(entity_id, [])

    known_clashes = KnownClashes()
    for (channel, hold), changes in _changes(writers).items():
        listeners_on = starmap(TriggeredRun, graph.listeners_on(channel))
        together = [run for run in listeners_on if run.firing.hold == hold]
        if all(run.behaviour is together[0].behaviour for run in together):
            continue  # Only one automation hears the event.
        others = [run for run in together if readers(run.behaviour)]
        for first, second in pairs(changes, others, _required, graph.budget):
            behaviours = (first.behaviour, second.behaviour)
            if first.behaviour is second.behaviour or known_clashes.has(entity_id, *behaviours):
                continue
            if graph.solver.conceivable(first.firing.test, second.firing.test) is NoWitness.IMPOSSIBLE:
                continue
            effects = graph.first(_CHANGES_TRIED, changes[first], first.behaviour)
            steps = graph.first(_READERS_TRIED, readers(second.behaviour), second.behaviour)
            found = (_order_clash(graph, (first, second), *pair) for pair in product(effects, steps))
            if clash := min(filter(None, found), key=lambda clash: clash.severity.rank, default=None):
                yield known_clashes.add(clash)


def _changes(writers: Commands) -> dict[tuple[Channel, float | str], dict[TriggeredRun, list[Effect]]]:
    """Group the effects before any wait by their trigger's channel and `for` time, then by run."""
    found: dict[tuple[Channel, float | str], dict[TriggeredRun, list[Effect]]] = {}
    for behaviour, effects in writers.items():
        for firing in behaviour.firings:
            if own := [e for e in effects if e.guard.firings & firing.bit and e.step.late is not TRUE]:
                found.setdefault((firing.channel, firing.hold), {})[TriggeredRun(behaviour, firing)] = own
    return found


def _order_clash(
    graph: Graph, runs: tuple[TriggeredRun, TriggeredRun], effect: Effect, step: Step
) -> Clash | None:
    """Return a clash if the second automation takes a step only when the first has run before it."""
    first, second = runs
    graph.budget.spend(len(first.behaviour.effects) + len(second.behaviour.effects))
    if any(var[:2] == (first.behaviour.routine.entity_id, LAST_TRIGGERED) for var in step.guard.reads):
        return None  # It asks whether the first has just run, so its author has thought of the order.
    results = {(e.var, e.value) for e in second.behaviour.effects if e.step is step}
    alongside = ((e.var, e.value) for e in first.behaviour.effects if e.step.guard is effect.step.guard)
    if results and results.issubset(alongside):
        return None  # The first does the same anyway, so both orders end alike.
    started = graph.started_by(effect)
    if any(each is second.behaviour and firing.bit & step.guard.firings for each, firing in started):
        return None  # The change starts the second once more, so it takes the step in either order.
    possible, guard = graph.solver.possible, undelayed(step, step.guard)
    event = (first.firing.test, second.firing.test, first.at_once(effect))
    alone = second.behaviour.view(second.firing)(guard)
    after = HelperChanges(first.behaviour, first.at_once).seen(second.firing, guard)
    if not isinstance(witness := graph.settle(second.behaviour, possible(*event, after, ~alone)), Witness):
        return None
    # After a call to a device, the other automation has looked before the helper changes.
    # Clocks that merely strike together now and then are no pair of alternatives.
    is_prompt = same_clock(graph, first.firing, second.firing) and effect.step.prompt
    sure = is_prompt and not assumptions(witness) and possible(*event, alone) is NoWitness.IMPOSSIBLE
    severity = Severity.WARNING if sure else Severity.NOTE
    changed = [each.entity for each in first.behaviour.effects if is_helper(each.entity)]
    return Clash(effect.entity, severity, runs, (effect, step), witness, (event[2], after), changed=changed)


def _describe(_: Graph, clash: Clash) -> ClashText:
    (first, second), (one, other) = clash.sides, clash.actions
    names = {"first": first.behaviour.routine, "second": second.behaviour.routine}
    shared, entity = {"trigger": first.firing, **names}, NamedTarget(clash.entity)
    if clash.timeline:
        lead = text("race_snapshot", entity=entity, **shared)
        return ClashText((lead,), text("race_snapshot_advice", entity=entity), first.firing)
    if first is second and isinstance(other, Effect):
        values = {"one": Value(one.var, one.value), "other": Value(other.var, other.value)}
        lead = text("race_branches", what=one.var, **values, **shared)
        return ClashText((lead,), text("race_branches_advice"), first.firing)
    if isinstance(other, Effect):
        lead = text("race_toggles", entity=entity, **shared)
        return ClashText((lead, text("race_toggles_result")), text("race_toggles_advice"), first.firing)
    result = next((effect for effect in second.behaviour.effects if effect.step is other), other)
    lead = text("race_helper", deed=one, **shared)
    order = text("race_helper_result", **names, answer=result)
    way = route(second.behaviour, result, second.firing)
    return ClashText((lead, order, text("race_helper_order")), text("race_helper_advice"), first.firing, way)


def run_only_one(context: FixContext) -> Iterator[Proposal]:
    """Propose that, of automations whose conditions exclude each other, none runs after another just has."""
    edits: Edits = {}
    firing_bits: dict[Routine, int] = {}
    for behaviour in context.behaviours:
        rivals = [
            each
            for other in context.behaviours
            if other is not behaviour
            for each in _alternatives(context, behaviour, other)
        ]
        if rivals:
            alike: dict[tuple[str, str], list[Firing]] = {}
            for firing, (other, theirs) in rivals:
                alike.setdefault(
                    (is_on(other), has_just_run(other.routine.entity_id, firing, theirs)), []
                ).append(firing)
            ways = [[started_by(behaviour, firings), *tests] for tests, firings in alike.items()]
            alias = text(
                "fix_alias_single_run", others=listing((run.behaviour.routine for _, run in rivals), "or")
            )
            edits[behaviour.routine] = [skip_run(context, behaviour, alias, either(ways))]
            firing_bits[behaviour.routine] = sum({firing.bit for firing, _ in rivals})
    guard = SkipLimits(firing_bits, None, context.finding.routines)
    yield Proposal(text("fix_single_run"), edits, (text("fix_single_run_detail"),), guard=guard)


def _alternatives(
    context: FixContext, own: Behaviour, other: Behaviour
) -> Iterator[tuple[Firing, TriggeredRun]]:
    """Yield the firings on which only the other run's change of a helper lets this one's conditions pass."""
    # Only two that both test and set a helper are alternatives. A mere reader may want the new value.
    graph, tested = (
        context.graph,
        {var.entity for var in own.gate.reads} & {each.entity for each in own.effects},
    )
    if not any(each.entity in tested and is_helper(each.entity) for each in other.effects):
        return
    for firing, theirs in product(own.firings, other.firings):
        mine, run = TriggeredRun(own, firing), TriggeredRun(other, theirs)
        together = (firing.channel, firing.hold) == (theirs.channel, theirs.hold)
        if (
            together
            and is_satisfiable(graph, firing.test, theirs.test)
            and not is_satisfiable(graph, mine.started(), run.started())
        ):
            yield firing, run


CHECK = Check(
    ("race",),
    _races,
    lambda graph, clashes: group_clashes(graph, "race", clashes, _describe),
    superseded_by=("conflict",),
    fixes=(run_only_one,),
    confirmed_by=between_its_automations("race"),
)
