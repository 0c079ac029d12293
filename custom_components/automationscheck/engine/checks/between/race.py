"""Automations on one event whose result depends on their order."""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import combinations, product

from ...analysis.circumstances import assumptions
from ...analysis.disputes import Clash, Fighters, Story, disputes
from ...analysis.encounters import Aftermath, Side, meetings, one_event, same_clock, undelayed
from ...analysis.graph import Graph
from ...analysis.routes import route
from ...analysis.situations import doubts
from ...domains.states import is_helper
from ...logic.formulas import NOW, STATE, TRUE, Var
from ...logic.solver import NoWitness, Witness
from ...model.arguments import Named, text
from ...model.behaviour import Behaviour, Effect, Step
from ...model.findings import Severity
from ..declaration import Check

_CHANGES_TRIED = 8
_READERS_TRIED = 16


def _clashes(graph: Graph) -> Iterator[Clash]:
    contested = {var.entity: writers for var, writers in graph.writers.items() if var.attribute == STATE}
    for entity_id, writers in contested.items():
        if len(writers) > 1:
            yield from _toggles(graph, entity_id, writers)
    readers = cache(_readers)
    for entity_id, writers in contested.items():
        if is_helper(entity_id):
            yield from _helper(graph, entity_id, writers, readers)


def _toggles(graph: Graph, entity_id: str, writers: dict[Behaviour, list[Effect]]) -> Iterator[Clash]:
    toggles = {behaviour: [e for e in own if e.toggles] for behaviour, own in writers.items()}
    fighters = Fighters()
    for first, second in (pair for sides in meetings(graph, toggles) for pair in combinations(sides, 2)):
        if fighters.has(entity_id, first.behaviour, second.behaviour) or not one_event(first, second):
            continue
        pairs = product(toggles[first.behaviour][:_CHANGES_TRIED], toggles[second.behaviour][:_CHANGES_TRIED])
        if clash := next(filter(None, (_both_toggle(graph, (first, second), pair) for pair in pairs)), None):
            yield fighters.add(clash)


def _both_toggle(graph: Graph, sides: tuple[Side, Side], actions: tuple[Effect, Effect]) -> Clash | None:
    (first, second), (one, other) = sides, actions
    guards = first.at_once(one), second.at_once(other)
    witness = graph.settle(
        first.behaviour, graph.situations.possible(first.firing.test, second.firing.test, *guards)
    )
    if not isinstance(witness, Witness):
        return None
    unsure = doubts(witness, (first.firing.test, guards[0]), (second.firing.test, guards[1]))
    steps = (
        first.behaviour.view(first.firing)(one.step.guard),
        second.behaviour.view(second.firing)(other.step.guard),
    )
    return Clash(one.entity, Severity.NOTE if unsure else Severity.WARNING, sides, actions, witness, steps)


def _readers(behaviour: Behaviour) -> dict[Var, list[Step]]:
    """The steps before any wait that depend on each variable."""
    found: dict[Var, list[Step]] = {}
    for step in behaviour.steps:
        if step.late is not TRUE:
            for var in {var.at(NOW) for var in step.guard.reads if var.when >= NOW}:
                found.setdefault(var, []).append(step)
    return found


def _helper(
    graph: Graph,
    entity_id: str,
    writers: dict[Behaviour, list[Effect]],
    readers: Callable[[Behaviour], dict[Var, list[Step]]],
) -> Iterator[Clash]:
    """A helper changes at once, so an automation that runs second sees what the first did."""
    fighters = Fighters()
    for first, second, effects in _beside_a_writer(graph, writers):
        if fighters.has(entity_id, first.behaviour, second.behaviour):
            continue
        steps = readers(second.behaviour).get(Var(entity_id), ())[:_READERS_TRIED]
        found = (_sees(graph, (first, second), *pair) for pair in product(effects[:_CHANGES_TRIED], steps))
        if clash := min(filter(None, found), key=lambda clash: clash.severity.rank, default=None):
            yield fighters.add(clash)


def _beside_a_writer(
    graph: Graph, writers: dict[Behaviour, list[Effect]]
) -> Iterator[tuple[Side, Side, list[Effect]]]:
    """Each writer with its effects before any wait, and each other automation on the same channel."""
    for behaviour, effects in writers.items():
        for firing in behaviour.firings:
            if own := [e for e in effects if e.guard.firings & firing.bit and e.step.late is not TRUE]:
                yield from (
                    (Side(behaviour, firing), Side(other, heard), own)
                    for other, heard in graph.hearers(firing.channel)
                    if other is not behaviour and heard.hold == firing.hold
                )


def _sees(graph: Graph, sides: tuple[Side, Side], effect: Effect, step: Step) -> Clash | None:
    """The second automation takes a step only if the first got ahead of it."""
    first, second = sides
    results = {(e.var, e.value) for e in second.behaviour.effects if e.step is step}
    if results and results <= {
        (e.var, e.value) for e in first.behaviour.effects if e.step.guard is effect.step.guard
    }:
        return None  # The first does the same anyway, so both orders end alike.
    possible, guard = graph.situations.possible, undelayed(step, step.guard)
    event = (first.firing.test, second.firing.test, first.at_once(effect))
    alone = second.behaviour.view(second.firing)(guard)
    after = Aftermath(first.behaviour, first.at_once).seen(second.firing, guard)
    if not isinstance(witness := graph.settle(second.behaviour, possible(*event, after, ~alone)), Witness):
        return None
    # After a call to a device, the other automation has looked before the helper changes.
    # Clocks that merely strike together now and then are no pair of alternatives.
    same = same_clock(graph, first.firing, second.firing)
    sure = (
        same
        and effect.step.prompt
        and not assumptions(witness)
        and possible(*event, alone) is NoWitness.IMPOSSIBLE
    )
    return Clash(
        effect.entity,
        Severity.WARNING if sure else Severity.NOTE,
        sides,
        (effect, step),
        witness,
        (event[2], after),
        changed=[each.entity for each in first.behaviour.effects if is_helper(each.entity)],
    )


def _story(clash: Clash) -> Story:
    (first, second), (one, other) = clash.sides, clash.actions
    shared = {"trigger": first.firing, "first": first.behaviour.routine, "second": second.behaviour.routine}
    if isinstance(other, Effect):
        lead = text("race_toggles", entity=Named(clash.entity), **shared)
        return Story((lead, text("race_toggles_result")), text("race_toggles_advice"), first.firing)
    result = next((effect for effect in second.behaviour.effects if effect.step is other), other)
    lead = text("race_helper", deed=one, **shared)
    order = text(
        "race_helper_result", first=first.behaviour.routine, second=second.behaviour.routine, answer=result
    )
    way = route(second.behaviour, result, second.firing)
    return Story((lead, order, text("race_helper_order")), text("race_helper_advice"), first.firing, way)


CHECK = Check(
    ("race",),
    _clashes,
    lambda graph, clashes: disputes(graph, "race", clashes, _story),
    superseded_by=("conflict",),
)
