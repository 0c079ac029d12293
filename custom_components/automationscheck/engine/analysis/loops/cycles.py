"""Tries every start of a knot, and judges each cycle that turns up."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import starmap, takewhile
from typing import NamedTuple

import networkx as nx

from ... import limits
from ...domains.states import domain_of, is_helper
from ...logic.formulas import TRUE
from ...model.behaviour import Behaviour, Effect, Firing, Signal, Step
from ...model.messages import text
from ...templates.evaluate.symbols import Ref, Symbol
from ..graph import Graph
from ..pairs.shared_triggers import TriggeredRun
from ..pairs.trigger_chains import StartFilter
from .scope import LoopScope
from .simulation import RUNS_PER_OPERATION, ChangeCause, LoopRun, SimulatedRun
from .state import ChoiceEnumerator, OutOfBudgetError, SimulatedEvent, Truth

# Up to this many effects, playing a knot through costs less than ruling it out first.
_SMALL = 12
_LONG_RING = 8


class CycleKind(IntEnum):
    """What a cycle does, worst first."""

    ENDLESS = 0
    RUNS_TO_A_LIMIT = 1
    CHASES = 2
    CANCELS = 3
    REPEATS = 4
    UNDOES = 5
    ASSUMED = 6
    ECHOES_CHASE = 7
    """Each automation only starts itself, and alone would settle."""
    ECHOES = 8


class CycleLink(NamedTuple):
    """An automation, what started it, and how it starts the next."""

    behaviour: Behaviour
    firing: Firing
    action: Effect | Signal | Step


class Cycle(NamedTuple):
    """Links whose last leads back to the first."""

    verdict: CycleKind
    links: tuple[CycleLink, ...]
    work: Effect | Step | None = None
    """What is repeated or undone."""
    partners: tuple[CycleLink, ...] = ()
    """Automations off the chain that keep setting back what it sets, so that it is a change each time."""

    @property
    def parts(self) -> tuple[CycleLink, ...]:
        """All that it takes to keep it going."""
        return self.links + self.partners


def cycles_of(graph: Graph, knot: Sequence[Behaviour]) -> list[Cycle]:
    """The worst cycle found for each set of automations."""
    if sum(len(behaviour.effects) for behaviour in knot) > _SMALL and not _can_go_round(graph, knot):
        return []
    stage, choices = (
        LoopScope(graph, knot),
        ChoiceEnumerator(limits.LOOP_WORK + limits.LOOP_WORK_PER_MEMBER * len(knot), graph.budget),
    )
    worst: dict[frozenset[Behaviour], Cycle] = {}
    endless: set[Behaviour] = set()
    try:
        for cycles in _plays(stage, choices):
            for cycle in cycles:
                members = frozenset(link.behaviour for link in cycle.parts)
                if members not in worst or cycle.verdict < worst[members].verdict:
                    worst[members] = cycle
                if cycle.verdict is CycleKind.ENDLESS:
                    endless |= members
            if endless.issuperset(knot) and (len(knot) == 1 or any(len(members) > 1 for members in worst)):
                break
    except OutOfBudgetError:
        graph.searches.leave_open((each for each in knot if each not in endless), text("limit_situations"))
    return list(worst.values())


def _can_go_round(graph: Graph, knot: Sequence[Behaviour]) -> bool:
    """Whether a cycle is left once top-level conditions are taken into account."""
    starts, members = StartFilter(graph), set(knot)
    links: nx.DiGraph[Behaviour] = nx.DiGraph()
    for behaviour in knot:
        for action in behaviour.actions:
            for second in starmap(TriggeredRun, graph.started_by(action)):
                if (
                    second.behaviour in members
                    and not links.has_edge(behaviour, second.behaviour)
                    and starts.possible(behaviour, action, second)
                ):
                    links.add_edge(behaviour, second.behaviour)
    return not nx.is_directed_acyclic_graph(links)


def _plays(stage: LoopScope, choices: ChoiceEnumerator) -> Iterator[list[Cycle]]:
    """The cycles of each play.

    Two quick changes are tried where one came back to its automation, and then settled. A bare echo is tried
    so only with a partner, which has to listen to the same entity.
    """
    todo = [(start, False, False) for start in stage.starts]
    for start, twice, needs_partner in todo:
        came_back = echoed = False
        while True:
            play = LoopRun(stage, choices)
            play.perform(start, twice=twice)
            yield [cycle for cycle in _judge(play, twice) if cycle.partners or not needs_partner]
            depth = max((run.depth for run in play.runs), default=0)
            came_back |= not play.endless and depth > (1 if play.returned else 2)
            echoed |= not play.endless and play.returned
            if not choices.advance():
                break
        if twice or start.channel.kind != "state" or start.hold:
            continue
        if came_back or (echoed and len({behaviour for behaviour, _ in stage.hearers(start.channel)}) > 1):
            todo.append((start, True, not came_back))


def _judge(play: LoopRun, twice: bool) -> Iterator[Cycle]:
    if play.endless:
        yield from _endless(play, twice)
    elif not twice:
        ran: set[Behaviour] = set()
        for run in play.runs:
            if run.behaviour in ran and run.cause:
                play.choices.spend(run.depth // RUNS_PER_OPERATION)
                first = next(
                    (each for each in run.cause.run.lineage() if each.behaviour is run.behaviour), None
                )
                if first and (cycle := _settling(play, first, run, run.cause)):
                    yield cycle
            ran.add(run.behaviour)
        for cause, first in play.echoes:
            yield Cycle(CycleKind.ECHOES, _links(first, cause)[0])


def _links(first: SimulatedRun, last: ChangeCause) -> tuple[tuple[CycleLink, ...], bool]:
    """The way from a run to one of its consequences, and whether any of it was assumed."""
    runs = [*takewhile(lambda run: run is not first, last.run.lineage()), first]
    causes = [last, *(run.cause for run in runs[:-1] if run.cause)]
    links = tuple(
        CycleLink(cause.run.behaviour, cause.run.firing, cause.action) for cause in reversed(causes)
    )
    return links, last.assumed or any(run.assumed for run in runs)


def _endless(play: LoopRun, twice: bool) -> Iterator[Cycle]:
    """The cycles of the later half of the longest chain. Earlier ones may have died out."""
    chain = list(play.runs[-1].lineage())[::-1]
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
            verdict = (
                CycleKind.CHASES
                if twice
                else CycleKind.ENDLESS
                if _unbounded(play, links)
                else CycleKind.RUNS_TO_A_LIMIT
            )
            partners, doubtful = _partners(play, run, links) if twice else ((), False)
            if partners and all(link.behaviour is run.behaviour for link in links):
                verdict = CycleKind.ECHOES_CHASE
            sure = not (assumed or run.assumed or doubtful)
            yield Cycle(verdict if sure else CycleKind.ASSUMED, links, partners=partners)


def _partners(
    play: LoopRun, last: SimulatedRun, links: tuple[CycleLink, ...]
) -> tuple[tuple[CycleLink, ...], bool]:
    """Who keeps setting back what a cycle sets, and whether any of that was assumed.

    Each of two quick changes has a chain of its own, and the other one may run through other automations.
    """
    play.choices.spend(len(play.runs) // RUNS_PER_OPERATION)
    carried = {link.action.var[:2] for link in links if isinstance(link.action, Effect)}
    setting = {
        behaviour: [each for each in actions if isinstance(each, Effect) and each.var[:2] in carried]
        for behaviour, actions in play.stage.actions.items()
    }
    origins: dict[SimulatedRun, SimulatedEvent] = {}
    for run in play.runs:
        origins[run] = origins[run.cause.run] if run.cause else run.view.happening
    own: set[Behaviour] = set()
    other: set[Behaviour] = set()
    for run in play.runs:
        if any(map(run.does, setting[run.behaviour])):
            (own if origins[run] is origins[last] else other).add(run.behaviour)
    # One that acts on both changes is in the cycle already, or in a conflict that is the cause.
    if own & other:
        return (), False
    changes = [(run, effect) for run in play.runs for effect in run.changed if effect.var[:2] in carried]
    partners: dict[Behaviour, CycleLink] = {}
    assumed = False
    # What is only in the earlier half has died out.
    for run, effect in changes[len(changes) // 2 :]:
        if run.behaviour not in own:
            partners.setdefault(run.behaviour, CycleLink(run.behaviour, run.firing, effect))
            assumed |= run.assumed or run.does(effect) is Truth.ASSUMED
    return tuple(partners.values()), assumed


def _unbounded(play: LoopRun, links: tuple[CycleLink, ...]) -> bool:
    """A number that is moved step by step reaches its limit, unless it has none."""
    catalog = play.stage.graph.catalog
    return play.repeating or all(
        domain_of(action.entity) == "counter"
        and not catalog[action.entity].bounded
        and not any(getattr(atom, "numeric", False) for atom in play.stage.tests.get(action.var[:2], ()))
        for _, _, action in links
        if isinstance(action, Effect) and isinstance(action.value, Ref) and not action.value.plain
    )


def _settling(play: LoopRun, first: SimulatedRun, again: SimulatedRun, cause: ChangeCause) -> Cycle | None:
    """Compare two runs of one automation. One branch starting another, once, is by design."""
    links, assumed = _links(first, cause)
    behaviour = first.behaviour
    play.choices.spend(len(behaviour.steps) + len(behaviour.effects))
    settings = {effect.step for effect in behaviour.effects} | {
        step for step in behaviour.steps if step.delegates
    }

    def cycle(verdict: CycleKind, truth: Truth, work: Effect | Step) -> Cycle:
        sure = truth is Truth.YES and not assumed and not again.assumed
        return Cycle(verdict if sure else CycleKind.ASSUMED, links, work)

    for step in behaviour.steps:
        if (
            step not in settings
            and step.late is not TRUE
            and (truth := again.does(step))
            and first.does(step)
        ):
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
