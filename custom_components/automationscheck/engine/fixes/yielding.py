"""A conflict ends when the losers' steps give way, in just those situations in which they disagree."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple

from ..analysis.encounters import Side, differ, last_word, meetings, one_event
from ..logic.formulas import FALSE, TRUE, Formula, Var, all_of, any_of
from ..model.arguments import Named, Text, listing, text
from ..model.behaviour import Behaviour, Effect, Firing, premises
from ..model.location import Location
from .case import Case, Conditions, every, guard_step, keys_of, none, own_step, started_by
from .edits import Edit, Proposal, Put
from .rendering import UnsayableError, conditions, copied, holds_somewhere, simplified

_ALL_ORDERS = 4
_WINNERS = 6


class _Clash(NamedTuple):
    """When a step, on one of its automation's firings, disagrees with another automation."""

    step: Location
    firing: Firing
    rival: Side
    theirs: Effect
    when: Formula


def let_one_win(case: Case) -> Iterator[Proposal]:
    """With more than two, the others need an order too. Any will do that silences nobody."""
    fighters = case.behaviours
    clashes = list(_clashes(case))
    for winner in fighters[:_WINNERS]:
        rest = [each for each in fighters if each is not winner]
        for order in permutations(rest) if len(fighters) <= _ALL_ORDERS else [tuple(rest)]:
            with suppress(UnsayableError):
                yield _proposal(case, clashes, (winner, *order))


def _clashes(case: Case) -> Iterator[_Clash]:
    graph = case.graph
    set_by_them = (effect.var for each in case.behaviours for effect in each.effects)
    for var in dict.fromkeys(var for var in set_by_them if var.entity in case.finding.extent.entities):
        writers = {each: own for each, own in graph.writers(var).items() if each in case.behaviours}
        for sides in meetings(graph, writers):
            for mine, rival in permutations(sides, 2):
                if one_event(mine, rival):
                    yield from _between(case, var, mine, rival)


def _between(case: Case, var: Var, mine: Side, rival: Side) -> Iterator[_Clash]:
    graph = case.graph
    own, theirs = (graph.writers(var)[side.behaviour] for side in (mine, rival))
    # Where a group passes a change on, the firing is a copy.
    firing = next(each for each in mine.behaviour.firings if each.bit == mine.firing.bit)
    for i, effect in enumerate(own):
        for j, other in enumerate(theirs):
            graph.budget.spend()
            if (unequal := differ(effect.value, other.value)) is not FALSE:
                words = last_word(own, i, mine.at_once), last_word(theirs, j, rival.at_once)
                when = all_of((mine.firing.test, rival.firing.test, unequal, *words))
                if holds_somewhere(graph, when):
                    yield _Clash(own_step(effect.step), firing, rival, other, when)


def _proposal(case: Case, clashes: list[_Clash], order: tuple[Behaviour, ...]) -> Proposal:
    edits, details, cost = {}, list[Text](), 0
    for rank, loser in enumerate(order):
        lost: dict[Location, list[_Clash]] = {}
        for clash in clashes:
            if clash.step.routine is loser.routine and clash.rival.behaviour in order[:rank]:
                lost.setdefault(clash.step, []).append(clash)
        if not lost:
            continue
        idle = _idle_triggers(case, loser, lost)
        own: list[Edit] = [Put((*keys_of(loser.location(each)), "enabled"), False) for each in idle.values()]
        details += (text("fix_trigger_off", routine=loser.routine, number=index + 1) for index in idle)
        for step, those in lost.items():
            if those := [each for each in those if each.firing.index not in idle]:
                edit, said = _give_way(case, loser, step, those, idle)
                others = _also_set(case, loser, step)
                own.append(edit)
                details += (said, *([text("fix_also_skips", entities=listing(others))] if others else ()))
                if busy := [
                    each.rival.behaviour.routine for each in those if _drops_runs(each.rival.behaviour)
                ]:
                    details.append(text("fix_yields_busy", rivals=listing(busy, "or")))
                cost += 2 * len(others)
        edits[loser.routine], cost = own, cost + len(own) + len(idle)
    return Proposal(text("fix_let_win", routine=order[0].routine), edits, tuple(details), cost=cost)


def _drops_runs(winner: Behaviour) -> bool:
    """No condition can tell: it is running both when it has just started and when it was dropped."""
    return winner.mode == "single" and winner.waits is not FALSE


def _idle_triggers(case: Case, loser: Behaviour, lost: dict[Location, list[_Clash]]) -> dict[int, Firing]:
    """Those after which no step would be left. Raises if that is all of them."""
    working, affected = set(), {clash.firing.index: clash.firing for each in lost.values() for clash in each}
    for firing in loser.firings:
        for step in (each for each in loser.steps if not each.delegates):
            skipped = any_of(each.when for each in lost.get(own_step(step), ()) if each.firing is firing)
            if holds_somewhere(case.graph, firing.test, loser.view(firing)(step.guard), ~skipped):
                working.add(firing.index)
                break
    if not working:
        raise UnsayableError
    # Such a trigger still ends a run that waits.
    cancels = loser.mode == "restart" and loser.halts
    return {} if cancels else {index: firing for index, firing in affected.items() if index not in working}


def _give_way(
    case: Case, loser: Behaviour, step: Location, clashes: list[_Clash], idle: dict[int, Firing]
) -> tuple[Edit, Text]:
    acts = {
        firing: firing.test & _acts(loser, firing, step)
        for firing in loser.firings
        if firing.index not in idle
    }
    reaching = [firing for firing, known in acts.items() if holds_somewhere(case.graph, known)]
    cases: list[tuple[Conditions, list[Firing]]] = []
    for firing in reaching:
        for tests in _situations(
            case, firing, acts[firing], [each for each in clashes if each.firing is firing]
        ):
            if (alike := next((firings for known, firings in cases if known == tests), None)) is None:
                cases.append((tests, alike := []))
            alike.append(firing)
    ways = [[*started_by(loser, firings, reaching), *tests] for tests, firings in cases]
    rivals = listing((each.rival.behaviour.routine for each in clashes), "or")
    if not all(ways):
        said = text("fix_step_off", routine=loser.routine, place=step, rivals=rivals)
        return Put((*keys_of(step), "enabled"), False), said
    condition = case.labelled(text("fix_alias_yield", rivals=rivals), [none(list(map(every, ways)))])
    return guard_step(step, condition), text("fix_yields", routine=loser.routine, place=step, rivals=rivals)


def _acts(loser: Behaviour, firing: Firing, place: Location) -> Formula:
    """When the step does anything. At other times it does not matter whether it is skipped."""
    steps = [each for each in loser.steps if own_step(each) == place and not each.delegates]
    effects = [each for each in loser.effects if each.step in steps]
    with_effects = {each.step for each in effects}
    guards = [each.guard for each in steps if not each.understood or each not in with_effects]
    return loser.view(firing)(any_of([*guards, *(each.guard for each in effects)]))


def _situations(case: Case, firing: Firing, known: Formula, clashes: list[_Clash]) -> list[Conditions]:
    """Each set of conditions under which to give way."""
    graph = case.graph
    if (whole := simplified(graph, any_of(each.when for each in clashes), known)) is FALSE:
        return []
    with suppress(UnsayableError):
        return [conditions(graph, whole, firing)]
    return [_in_their_words(case, firing, known, each) for each in clashes]


def _in_their_words(case: Case, firing: Firing, known: Formula, clash: _Clash) -> Conditions:
    """What cannot be said from a formula, such as a sun condition or a template, is copied from the rival."""
    graph, view, written = case.graph, clash.rival.behaviour.view(clash.rival.firing), []
    for premise in premises(clash.theirs.step.way):
        if (test := simplified(graph, view(premise.test), known)) is not TRUE:
            try:
                conditions(graph, test, firing)
            except UnsayableError:
                written += copied(premise.clause)
                known &= view(premise.test)
    return [*written, *conditions(graph, simplified(graph, clash.when, known), firing)]


def _also_set(case: Case, loser: Behaviour, step: Location) -> list[Named]:
    entities = (each.entity for each in loser.effects if own_step(each.step) == step)
    return [Named(each) for each in dict.fromkeys(entities) if each not in case.finding.extent.entities]
