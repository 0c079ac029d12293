"""The fix for a conflict: the losers' steps are skipped just when the winner sets something else."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import permutations
from typing import NamedTuple

from ..analysis.encounters import Side, differ, last_word, meetings, one_event
from ..analysis.readiness import run_limits
from ..edits.operations import Edit, Guard, Proposal
from ..logic.formulas import FALSE, TRUE, Formula, Var, all_of, any_of
from ..logic.variables import LAST_TRIGGERED
from ..model.arguments import Text, listing, text
from ..model.behaviour import Behaviour, Effect, Firing, premises
from ..model.home import Routine
from ..model.location import Location
from .case import Case, Conditions, own_step
from .guards import Test, any_way, has_just_run, is_on, skip_step, started_by
from .rendering import UnsayableError, conditions, copied, holds_somewhere, simplified

_ALL_ORDERS = 4
_WINNERS = 6
_SILENCING_COST = 10


class _Clash(NamedTuple):
    """When a step, on one of its automation's firings, disagrees with another automation."""

    step: Location
    firing: Firing
    rival: Side
    theirs: Effect
    when: Formula


def let_one_win(case: Case) -> Iterator[Proposal]:
    """Propose each automation as the winner. With more than two, the others need an order too."""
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
            # The result of a toggle depends on the order, whichever state it starts from.
            unequal = TRUE if effect.toggles or other.toggles else differ(effect.value, other.value)
            if unequal is not FALSE:
                words = last_word(own, i, mine.at_once), last_word(theirs, j, rival.at_once)
                when = all_of((mine.firing.test, rival.firing.test, unequal, *words))
                if holds_somewhere(graph, when):
                    yield _Clash(own_step(effect.step), firing, rival, other, when)


def _proposal(case: Case, clashes: list[_Clash], order: tuple[Behaviour, ...]) -> Proposal:
    edits: dict[Routine, list[Edit]] = {}
    aimed: dict[Routine, int] = {}
    details, cost = list[Text](), 0
    for rank, loser in enumerate(order):
        routine, lost = loser.routine, dict[Location, list[_Clash]]()
        for clash in clashes:
            if clash.step.routine is routine and clash.rival.behaviour in order[:rank]:
                lost.setdefault(clash.step, []).append(clash)
                aimed[routine] = aimed.get(routine, 0) | clash.firing.bit
        for step, those in lost.items():
            rivals = listing((each.rival.behaviour.routine for each in those), "or")
            alias, entities = text("fix_alias_yield", rivals=rivals), {each.theirs.entity for each in those}
            edits.setdefault(routine, []).append(
                skip_step(case, step, entities, alias, _when_to_give_way(case, loser, step, those))
            )
            details.append(text("fix_yields", routine=routine, place=step, rivals=rivals))
            cost += 1
        if lost and _is_silenced(case, loser, lost):
            details.append(text("fix_yields_always", routine=routine))
            cost += _SILENCING_COST
    channels = {each.theirs.channel for each in clashes}
    guard = Guard(aimed, channels, [each.routine for each in order], same_event=True)
    return Proposal(
        text("fix_let_win", routine=order[0].routine), edits, tuple(details), cost=cost, guard=guard
    )


def _is_silenced(case: Case, loser: Behaviour, lost: dict[Location, list[_Clash]]) -> bool:
    """Whether none of its triggers leaves it anything to do while the winners act."""
    for firing in loser.firings:
        for step in (each for each in loser.steps if not each.delegates):
            own = [each for each in lost.get(own_step(step), ()) if each.firing is firing]
            entities = {each.entity for each in loser.effects if each.step is step}
            skipped = any_of(each.when for each in own if entities <= {other.theirs.entity for other in own})
            if holds_somewhere(case.graph, firing.test, loser.view(firing)(step.guard), ~skipped):
                return False
    return True


def _when_to_give_way(case: Case, loser: Behaviour, step: Location, clashes: list[_Clash]) -> list[Test]:
    """The tests under which a step is skipped. Firings that need the same tests share them."""
    groups: dict[tuple[Firing, Behaviour], list[_Clash]] = {}
    for clash in clashes:
        groups.setdefault((clash.firing, clash.rival.behaviour), []).append(clash)
    cases: list[tuple[list[Test], list[Firing]]] = []
    for (firing, _), own in groups.items():
        tests = _rival_acts(case, firing.test & _acts(loser, firing, step), own)
        if (alike := next((firings for known, firings in cases if known == tests), None)) is None:
            cases.append((tests, alike := []))
        alike.append(firing)
    return any_way([[started_by(loser, firings), *tests] for tests, firings in cases])


def _acts(loser: Behaviour, firing: Firing, place: Location) -> Formula:
    """When the step does anything. At other times it does not matter whether it is skipped."""
    steps = [each for each in loser.steps if own_step(each) == place and not each.delegates]
    effects = [each for each in loser.effects if each.step in steps]
    with_effects = {each.step for each in effects}
    guards = [each.guard for each in steps if not each.understood or each not in with_effects]
    return loser.view(firing)(any_of([*guards, *(each.guard for each in effects)]))


def _rival_acts(case: Case, known: Formula, clashes: list[_Clash]) -> list[Test]:
    """The tests for one rival setting something else: it is on, is not dropped, and its conditions hold."""
    graph, firing, (rival, theirs) = case.graph, clashes[0].firing, clashes[0].rival
    when = simplified(graph, any_of(each.when for each in clashes), known)
    try:
        situations = [conditions(graph, when, firing)]
    except UnsayableError:
        situations = [_in_their_words(case, known, each) for each in clashes]
    limits = {
        key: limit for each in clashes for key, limit in run_limits(graph, rival, each.theirs.step).items()
    }
    # It is running both when it has just started and when it was dropped, but only a start is recorded.
    not_dropped = [
        f"(state_attr('{entity_id}', 'current') < {limit} or {has_just_run(entity_id, firing, theirs)})"
        for entity_id, limit in limits.items()
    ]
    tests = [is_on(rival), *not_dropped, *any_way([list(each) for each in situations])]
    read = {rival.routine.entity_id, *(var.entity for var in when.reads)}
    writes = (each for each in rival.effects if each.entity in read and each.attribute != LAST_TRIGGERED)
    if not holds_somewhere(graph, known, when, any_of(map(clashes[0].rival.at_once, writes))):
        return tests
    # If it ran first, it has changed what its conditions read. That it ran then shows that they held.
    if holds_somewhere(graph, known, any_of(each.rival.started() for each in clashes), ~when):
        raise UnsayableError
    return any_way([[has_just_run(rival.routine.entity_id, firing, theirs)], tests])


def _in_their_words(case: Case, known: Formula, clash: _Clash) -> Conditions:
    """What cannot be said from a formula, such as a sun condition or a template, is copied from the rival."""
    graph, view, written = case.graph, clash.rival.behaviour.view(clash.rival.firing), []
    for premise in premises(clash.theirs.step.way):
        if (test := simplified(graph, view(premise.test), known)) is not TRUE:
            try:
                conditions(graph, test, clash.firing)
            except UnsayableError:
                written += copied(premise.clause)
                known &= view(premise.test)
    return [*written, *conditions(graph, simplified(graph, clash.when, known), clash.firing)]
