"""Finds an automation that sets an entity and starts another, which at once sets it to something else."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from typing import NamedTuple

from ... import limits
from ...analysis.diagrams import route
from ...analysis.graph import Graph
from ...analysis.pairs.clash_findings import Clash, ClashText, KnownClashes, group_clashes
from ...analysis.pairs.shared_triggers import HelperChanges, TriggeredRun, differ, is_final_command, undelayed
from ...analysis.pairs.trigger_chains import ChainLinks, StartFilter, guard_after_change, values_after_change
from ...analysis.witness_conditions import assumptions
from ...domains.states import is_helper
from ...logic.formulas import FALSE, TRUE, Formula, Var, any_of, equals
from ...logic.solver import NoWitness, Witness
from ...model.behaviour import Behaviour, Effect, Firing, Signal
from ...model.findings import Severity
from ...model.messages import listing, text
from ...observations.confirmation import between_its_automations
from ..check import Check

_FIRINGS_TRIED = 4
# Up to this many pairs of steps, asking about each costs no more than asking about all of them first.
_FEW_PAIRS = 2

type _Place = tuple[list[Effect], int]
"""An automation's effects on one property, and the index of one of them."""


def _clashes(graph: Graph) -> Iterator[Clash]:
    starts, known_clashes = StartFilter(graph), KnownClashes()
    for behaviour in (each for each in graph.heard_actions if not each.incomplete):
        search = partial(_started_by, graph, behaviour, starts)
        for clash in graph.searches.run((behaviour,), search, (_started_by, behaviour)):
            pair = (clash.entity, behaviour, clash.sides[1].behaviour)
            if not known_clashes.has(*pair) and not known_clashes.has(*pair, clash.severity):
                yield known_clashes.add(clash)


def _started_by(graph: Graph, behaviour: Behaviour, starts: StartFilter) -> Iterator[Clash]:
    known_clashes = KnownClashes()
    tries = 0
    for link, chain, second, var in _chains(graph, behaviour, starts):
        pair = (var.entity, behaviour, second.behaviour)
        # Correcting the very change that it hears is never worse than a note.
        worst = Severity.NOTE if isinstance(link, Effect) and link.entity == var.entity else Severity.WARNING
        if known_clashes.has(*pair) or known_clashes.has(*pair, worst):
            continue
        for clash in _candidates(graph, behaviour, link, chain, second, var):
            if (tries := tries + 1) > limits.PAIRS:
                graph.searches.mark_partly_checked((behaviour,), text("limit_chains"))
                return
            if clash and not known_clashes.has(*pair, clash.severity):
                yield known_clashes.add(clash)
            if clash and clash.severity is worst:
                break


def _chains(
    graph: Graph, behaviour: Behaviour, starts: StartFilter
) -> Iterator[tuple[Effect | Signal, ChainLinks, TriggeredRun, Var]]:
    """Yield each chain by which an automation starts another, with each property that both set."""
    rivals: dict[Behaviour, list[Var]] = {}
    for var in dict.fromkeys(effect.var for effect in behaviour.effects):
        graph.budget.spend(len(writers := graph.writers(var)))
        for rival in (each for each in writers if each is not behaviour):
            rivals.setdefault(rival, []).append(var)
    for link in graph.heard_by_others(behaviour) if rivals else ():
        if rivals.keys().isdisjoint(starts.may_reach(link)):
            continue
        # Resetting the flag that started it is how a flag is used.
        flag = link.entity if isinstance(link, Effect) and is_helper(link.entity) else None
        for chain, second in starts.reachable_runs(behaviour, link, rivals.keys()):
            graph.budget.spend(len(rivals[second.behaviour]))
            # An automation on the way that sets it too is the nearer party, and its link is no conflict.
            nearer = {var for run, _ in chain for var in rivals.get(run.behaviour, ())}
            shared = [var for var in rivals[second.behaviour] if var.entity != flag and var not in nearer]
            sender, last = (chain[-1][0].behaviour, chain[-1][1]) if chain else (behaviour, link)
            if shared and starts.possible(sender, last, second):
                yield from ((link, chain, second, var) for var in shared)


@dataclass(slots=True)
class _Chain:
    """One way in which a run starts another, through the runs in between."""

    first: TriggeredRun
    link: Effect | Signal
    relays: ChainLinks
    second: TriggeredRun
    after_wait: bool
    """Whether the steps of interest come after the same wait as the link, and not at the start of the run."""

    def happens(self, action: Effect | Signal) -> Formula:
        """Return the condition under which the first run takes an action together with the link."""
        if not self.after_wait:
            return self.first.at_once(action)
        is_together = action.step.pause is self.link.step.pause
        return self.first.behaviour.view(self.first.firing)(action.guard) if is_together else FALSE

    def leads_to(self, guard: Formula) -> _Answer:
        """Return the conditions under which the chain gets through, and the second run passes a guard."""
        after = HelperChanges(self.first.behaviour, self.happens)
        switch = Var(self.second.behaviour.routine.entity_id)
        if switch in after.written:
            guard &= equals(switch, "on")
        passed, unsure, sender, last = TRUE, False, self.first.behaviour, self.link
        for run, onward in self.relays:
            heard, renamed = guard_after_change(last, run, undelayed(onward.step, onward.guard), after.rename)
            values, vague = values_after_change(sender, last, renamed)
            passed, unsure, sender, last = passed & heard & values, unsure or vague, run.behaviour, onward
        theirs, renamed = guard_after_change(last, self.second, guard, after.rename)
        values, vague = values_after_change(sender, last, renamed)
        changed = [var.entity for var in (*after.used, *renamed)]
        return _Answer(theirs, (passed & values, after.helper_values()), unsure or vague, changed)


class _Answer(NamedTuple):
    """The second run's guard as it reads the home, and what the chain has changed by then."""

    guard: Formula
    changes: tuple[Formula, ...]
    unsure: bool
    changed: list[str]


def _candidates(
    graph: Graph,
    behaviour: Behaviour,
    link: Effect | Signal,
    relays: ChainLinks,
    second: TriggeredRun,
    var: Var,
) -> Iterator[Clash | None]:
    mine, answers = graph.writers(var)[behaviour], graph.writers(var)[second.behaviour]
    theirs = [e for e in answers if e.step.late is not TRUE and e.guard.firings & second.firing.bit]

    @cache
    def chain_of(firing: Firing, after_wait: bool) -> _Chain | None:
        chain = _Chain(TriggeredRun(behaviour, firing), link, relays, second, after_wait)
        is_small = len(mine) * len(theirs) <= _FEW_PAIRS
        return chain if is_small or _both_act(graph, chain, mine, theirs) else None

    for i, effect in reversed(list(enumerate(mine))):
        same_pause = effect.step.pause is link.step.pause
        together = same_pause or TRUE not in (effect.step.late, link.step.late)
        bits = effect.guard.firings & link.guard.firings
        for j, answer in reversed(list(enumerate(theirs))) if together and bits else ():
            # Values copied from elsewhere are read at different times by the two runs.
            if differ(effect.value, answer.value) is TRUE and not answer.relative:
                firings = [firing for firing in behaviour.firings if firing.bit & bits]
                for firing in graph.first(_FIRINGS_TRIED, firings, behaviour):
                    if chain := chain_of(firing, same_pause and link.step.pause is not None):
                        yield _clash(graph, chain, (mine, i), (theirs, j))


def _both_act(graph: Graph, chain: _Chain, mine: list[Effect], theirs: list[Effect]) -> bool:
    """Whether both runs may set the property at all. One question often rules out every pair of steps."""
    if (acts := chain.happens(chain.link) & any_of(map(chain.happens, mine))) is FALSE:
        return False
    answer = chain.leads_to(any_of(undelayed(each.step, each.guard) for each in theirs))
    result = graph.solver.possible(chain.first.firing.test, acts, answer.guard, *answer.changes)
    return result is not NoWitness.IMPOSSIBLE


def _clash(graph: Graph, chain: _Chain, own: _Place, other: _Place) -> Clash | None:
    first, link, effect = chain.first, chain.link, own[0][own[1]]
    if (mine := is_final_command(*own, chain.happens) & chain.happens(link)) is FALSE:
        return None
    theirs, changes, unsure, changed = chain.leads_to(
        is_final_command(*other, lambda each: undelayed(each.step, each.guard))
    )
    result = graph.solver.possible(first.firing.test, mine, theirs, *changes)
    if not isinstance(witness := graph.settle(first.behaviour, result), Witness):
        return None
    unsure |= _reads_chain_changes(theirs, chain.relays, link)
    if isinstance(link, Effect):
        # Devices report in any order, and correcting the very change it hears is a deliberate override.
        devices = {e.entity for e in first.behaviour.effects if not is_helper(e.entity)} - {link.entity}
        unsure |= not is_helper(link.entity) and any(var.entity in devices for var in theirs.reads)
        unsure |= link.entity == effect.entity
    severity = Severity.NOTE if unsure or assumptions(witness) else Severity.WARNING
    runs, actions, guards = (first, chain.second), (effect, other[0][other[1]]), (mine, theirs)
    return Clash(effect.entity, severity, runs, actions, witness, guards, link, changed, relays=chain.relays)


def _reads_chain_changes(guard: Formula, chain: ChainLinks, link: Effect | Signal) -> bool:
    """Whether a guard reads an entity that is changed along the chain. Only the last link is modelled."""
    changed = {effect.entity for run, _ in chain for effect in run.behaviour.effects}
    changed |= {link.entity} if chain and isinstance(link, Effect) and not is_helper(link.entity) else set()
    changed -= {last.entity for _, last in chain[-1:] if isinstance(last, Effect)}
    return any(var.entity in changed for var in guard.reads)


def _describe(_: Graph, clash: Clash) -> ClashText:
    (first, second), (one, other), link = clash.sides, clash.actions, clash.link
    assert link
    names = {"first": first.behaviour.routine, "second": second.behaviour.routine}
    lead = text("chained_conflict", trigger=first.firing, deed=one, answer=other, **names)
    cause = None if link is one else text("chained_conflict_link", link=link, **names)
    between = [node for run, onward in clash.relays for node in route(run.behaviour, onward)]
    way = (*route(first.behaviour, link, first.firing), *between, *route(second.behaviour, other))
    if clash.relays:
        steps = [(run.behaviour.routine, action) for run, action in ((first, link), *clash.relays)]
        links = (text("chained_conflict_step", automation=routine, deed=action) for routine, action in steps)
        cause = text("chained_conflict_links", links=listing(links, "arrow"))
    return ClashText((lead, cause), text("chained_conflict_advice"), first.firing, way)


CHECK = Check(
    ("chained_conflict",),
    _clashes,
    lambda graph, clashes: group_clashes(graph, "chained_conflict", clashes, _describe),
    superseded_by=("conflict", "loop", "race"),
    confirmed_by=between_its_automations("chained_conflict"),
)
