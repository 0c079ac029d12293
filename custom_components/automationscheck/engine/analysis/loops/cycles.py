"""Simulates a loop candidate from every starting change, and classifies each cycle that appears."""

from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from itertools import starmap, takewhile
from typing import NamedTuple

import networkx as nx

from ... import limits
from ...domains.states import domain_of, is_helper
from ...logic.formulas import TRUE, relies_on
from ...model.behaviour import Behaviour, Effect, Firing, Signal, Step
from ...model.messages import text
from ...templates.evaluate.symbols import Ref, Symbol
from ..graph import Graph
from ..pairs.shared_triggers import TriggeredRun
from ..pairs.trigger_chains import StartFilter
from .scope import LoopScope
from .simulation import ONE_AT_A_TIME, RUNS_PER_OPERATION, ChangeCause, LoopRun, SimulatedRun
from .state import ChoiceEnumerator, OutOfBudgetError, SimulatedEvent, Truth

# Up to this many effects, simulating a loop candidate costs less than ruling it out first.
_SMALL = 12
_LONG_RING = 8

type _LinkTest = Callable[[Behaviour, Effect | Signal, TriggeredRun], bool]


class CycleKind(IntEnum):
    """The kinds of cycle, by what the repeated runs do, worst first."""

    ENDLESS = 0
    RUNS_TO_A_LIMIT = 1
    CHASES = 2
    CANCELS = 3
    REPEATS = 4
    UNDOES = 5
    ASSUMED = 6
    ECHOES_CHASE = 7
    """Automations undo each other's changes, though each only starts itself and alone would settle."""
    ECHOES = 8


class CycleLink(NamedTuple):
    """One link of a cycle: an automation, the firing that started it, and its action that starts the next."""

    behaviour: Behaviour
    firing: Firing
    action: Effect | Signal | Step


class Cycle(NamedTuple):
    """A chain of automations in which the last starts the first again."""

    verdict: CycleKind
    links: tuple[CycleLink, ...]
    work: Effect | Step | None = None
    """The step or effect that the second run repeats or undoes."""
    partners: tuple[CycleLink, ...] = ()
    """Automations outside the chain that keep resetting what the chain sets, and so keep it going."""

    @property
    def parts(self) -> tuple[CycleLink, ...]:
        """All links that keep the cycle going, including the partners."""
        return self.links + self.partners


def cycles_of(graph: Graph, loop: Sequence[Behaviour]) -> list[Cycle]:
    """Simulate a loop candidate, and return the worst cycle found for each set of its automations."""
    if all(each.waits is TRUE and each.mode in ONE_AT_A_TIME for each in loop):
        return []  # Each is still busy with its first run when the change comes back.
    is_large = sum(len(behaviour.effects) for behaviour in loop) > _SMALL
    if is_large and not _can_cycle(graph, loop, StartFilter(graph).possible):
        return []
    # The search ends once every member is in a cycle of the worst kind that is possible here.
    worst_possible = CycleKind.ENDLESS if _can_cycle(graph, loop, _is_readable) else CycleKind.ASSUMED
    scope = LoopScope(graph, loop)
    choices = ChoiceEnumerator(limits.LOOP_WORK + limits.LOOP_WORK_PER_MEMBER * len(loop), graph.budget)
    worst: dict[frozenset[Behaviour], Cycle] = {}
    settled: set[Behaviour] = set()
    try:
        for cycles in _simulate_all(scope, choices):
            for cycle in cycles:
                members = frozenset(link.behaviour for link in cycle.parts)
                if members not in worst or cycle.verdict < worst[members].verdict:
                    worst[members] = cycle
                if cycle.verdict <= worst_possible:
                    settled |= members
            if settled.issuperset(loop) and (len(loop) == 1 or any(len(members) > 1 for members in worst)):
                break
    except OutOfBudgetError:
        graph.searches.mark_partly_checked(
            (each for each in loop if each not in settled), text("limit_situations")
        )
    return list(worst.values())


def _can_cycle(graph: Graph, loop: Sequence[Behaviour], counts: _LinkTest) -> bool:
    """Whether a cycle remains among the links that pass a test."""
    members = set(loop)
    links: nx.DiGraph[Behaviour] = nx.DiGraph()
    for behaviour in loop:
        for action in behaviour.actions:
            for second in starmap(TriggeredRun, graph.started_by(action)):
                is_new = second.behaviour in members and not links.has_edge(behaviour, second.behaviour)
                if is_new and counts(behaviour, action, second):
                    links.add_edge(behaviour, second.behaviour)
    return not nx.is_directed_acyclic_graph(links)


def _is_readable(_: Behaviour, action: Effect | Signal, second: TriggeredRun) -> bool:
    """Whether an action can happen and start a run without relying on a test that could not be read."""
    return action.step.late is not TRUE and not relies_on(second.started()) and not relies_on(action.guard)


def _simulate_all(scope: LoopScope, choices: ChoiceEnumerator) -> Iterator[list[Cycle]]:
    """Run every simulation of a scope, and yield the cycles of each.

    Two quick changes are tried where a single one came back to its automation and then settled. After a
    mere echo, they are tried only if another automation listens to the same entity.
    """
    todo = [(start, False, False) for start in scope.starts]
    for start, twice, needs_partner in todo:
        came_back = echoed = False
        while True:
            simulation = LoopRun(scope, choices)
            simulation.perform(start, twice=twice)
            yield [cycle for cycle in _classify(simulation, twice) if cycle.partners or not needs_partner]
            depth = max((run.depth for run in simulation.runs), default=0)
            if not (simulation.endless or simulation.assumed_rounds):
                came_back |= depth > (1 if simulation.returned else 2)
                echoed |= simulation.returned
            if not choices.advance():
                break
        if twice or start.channel.kind != "state" or start.hold:
            continue
        if came_back or (
            echoed and len({behaviour for behaviour, _ in scope.listeners_on(start.channel)}) > 1
        ):
            todo.append((start, True, not came_back))


def _classify(simulation: LoopRun, twice: bool) -> Iterator[Cycle]:
    for run in simulation.assumed_rounds:
        yield from _assumed(simulation, run)
    if simulation.endless:
        yield from _endless(simulation, twice)
    elif not twice:
        ran: set[Behaviour] = set()
        for run in simulation.runs:
            if run.behaviour in ran and run.cause:
                simulation.choices.spend(run.depth // RUNS_PER_OPERATION)
                ancestors = run.cause.run.lineage()
                first = next((each for each in ancestors if each.behaviour is run.behaviour), None)
                if first and (cycle := _finite_cycle(simulation, first, run, run.cause)):
                    yield cycle
            ran.add(run.behaviour)
        for cause, first in simulation.echoes:
            yield Cycle(CycleKind.ECHOES, _links(first, cause)[0])


def _links(first: SimulatedRun, last: ChangeCause) -> tuple[tuple[CycleLink, ...], bool]:
    """Return the links from a run to a change that follows from it, and whether any of them was assumed."""
    runs = [*takewhile(lambda run: run is not first, last.run.lineage()), first]
    causes = [last, *(run.cause for run in runs[:-1] if run.cause)]
    links = tuple(CycleLink(cause.run.behaviour, cause.run.firing, cause.action) for cause in causes[::-1])
    return links, last.assumed or any(run.assumed for run in runs)


def _assumed(simulation: LoopRun, last: SimulatedRun) -> Iterator[Cycle]:
    """Yield the cycles in the last round of a chain that rests on an unreadable test."""
    simulation.choices.spend(last.depth)
    later: dict[Behaviour, SimulatedRun] = {}
    for run in last.lineage():
        if (again := later.get(run.behaviour)) and again.cause:
            yield Cycle(CycleKind.ASSUMED, _links(run, again.cause)[0])
        later[run.behaviour] = run
        if run is not last and run.link == last.link:
            return


def _endless(simulation: LoopRun, twice: bool) -> Iterator[Cycle]:
    """Yield the cycles in the later half of the longest chain of runs. Earlier ones may have died out."""
    chain = list(simulation.runs[-1].lineage())[::-1]
    latest: dict[Behaviour, SimulatedRun] = {}
    lengths: set[int] = set()
    for run in chain:
        first = latest.get(run.behaviour)
        latest[run.behaviour] = run
        if first and run.cause and run.depth > len(chain) // 2:
            # In a long ring every member closes the same cycle.
            if (length := run.depth - first.depth) > _LONG_RING and length in lengths:
                continue
            lengths.add(length)
            links, assumed = _links(first, run.cause)
            verdict = CycleKind.CHASES
            if not twice:
                verdict = CycleKind.ENDLESS if _unbounded(simulation, links) else CycleKind.RUNS_TO_A_LIMIT
            partners, doubtful = _partners(simulation, run, links) if twice else ((), False)
            if partners and all(link.behaviour is run.behaviour for link in links):
                verdict = CycleKind.ECHOES_CHASE
            sure = not (assumed or run.assumed or doubtful)
            yield Cycle(verdict if sure else CycleKind.ASSUMED, links, partners=partners)


def _partners(
    simulation: LoopRun, last: SimulatedRun, links: tuple[CycleLink, ...]
) -> tuple[tuple[CycleLink, ...], bool]:
    """Return the automations that keep resetting what a cycle sets, and whether any of that was assumed.

    Each of two quick changes has a chain of its own, and the other chain may run through other automations.
    """
    simulation.choices.spend(len(simulation.runs) // RUNS_PER_OPERATION)
    carried = {link.action.var[:2] for link in links if isinstance(link.action, Effect)}
    setting = {
        behaviour: [each for each in actions if isinstance(each, Effect) and each.var[:2] in carried]
        for behaviour, actions in simulation.scope.actions.items()
    }
    origins: dict[SimulatedRun, SimulatedEvent] = {}
    for run in simulation.runs:
        origins[run] = origins[run.cause.run] if run.cause else run.view.event
    own: set[Behaviour] = set()
    other: set[Behaviour] = set()
    for run in simulation.runs:
        if any(map(run.does, setting[run.behaviour])):
            (own if origins[run] is origins[last] else other).add(run.behaviour)
    # An automation that acts on both changes is in the cycle already, or in a conflict that causes it.
    if own & other:
        return (), False
    changes = [(run, each) for run in simulation.runs for each in run.changed if each.var[:2] in carried]
    partners: dict[Behaviour, CycleLink] = {}
    assumed = False
    # Changes that occur only in the earlier half have died out.
    for run, effect in changes[len(changes) // 2 :]:
        if run.behaviour not in own:
            partners.setdefault(run.behaviour, CycleLink(run.behaviour, run.firing, effect))
            assumed |= run.assumed or run.does(effect) is Truth.ASSUMED
    return tuple(partners.values()), assumed


def _unbounded(simulation: LoopRun, links: tuple[CycleLink, ...]) -> bool:
    """Whether a cycle never ends, as opposed to stepping a number until it reaches its limit."""
    catalog, tests = simulation.scope.graph.catalog, simulation.scope.tests
    return simulation.repeating or all(
        domain_of(action.entity) == "counter"
        and not catalog[action.entity].bounded
        and not any(getattr(atom, "numeric", False) for atom in tests.get(action.var[:2], ()))
        for _, _, action in links
        if isinstance(action, Effect) and isinstance(action.value, Ref) and not action.value.plain
    )


def _finite_cycle(
    simulation: LoopRun, first: SimulatedRun, again: SimulatedRun, cause: ChangeCause
) -> Cycle | None:
    """Return a cycle if an automation's second run repeats, undoes or echoes the work of its first."""
    # One branch that starts another branch once is by design, and is no cycle.
    links, assumed = _links(first, cause)
    behaviour = first.behaviour
    simulation.choices.spend(len(behaviour.steps) + len(behaviour.effects))
    settings = {effect.step for effect in behaviour.effects}

    def cycle(verdict: CycleKind, truth: Truth, work: Effect | Step) -> Cycle:
        sure = truth is Truth.YES and not assumed and not again.assumed
        return Cycle(verdict if sure else CycleKind.ASSUMED, links, work)

    for step in behaviour.steps:
        is_work = step not in settings and not step.delegates and step.late is not TRUE
        if is_work and (truth := again.does(step)) and first.does(step):
            return cycle(CycleKind.REPEATS, min(truth, first.does(step)), step)
    echo = None
    # The step without a path is the run's own bookkeeping, not work.
    set_before = {
        effect.var: effect for effect in behaviour.effects if effect.step.location.path and first.does(effect)
    }
    for effect in behaviour.effects:
        if (earlier := set_before.get(effect.var)) is None or not (truth := again.does(effect)):
            continue
        truth = min(truth, first.does(earlier))
        old, new = first.view.value(earlier.value), again.view.value(effect.value)
        if earlier.step is effect.step and (effect.relative or (effect in again.changed and old == new)):
            return cycle(CycleKind.REPEATS, truth, effect)
        # Moving a helper on from state to state is how a sequence is built.
        moves_on = is_helper(effect.entity) and effect.channel == cause.action.channel
        if old != new and not moves_on and not isinstance(old, Symbol) and not isinstance(new, Symbol):
            return cycle(CycleKind.UNDOES, truth, effect)
        if earlier.step is effect.step:
            echo = Cycle(CycleKind.ECHOES, links)
    return echo
