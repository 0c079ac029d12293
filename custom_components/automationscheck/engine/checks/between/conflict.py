"""Finds two automations that one event starts and that set one property to different values."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, permutations, product
from typing import Any, NamedTuple

from ... import limits
from ...analysis.command_index import Commands
from ...analysis.graph import Graph
from ...analysis.home_solver import is_doubtful
from ...analysis.pairs.clash_findings import Clash, ClashText, KnownClashes, group_clashes
from ...analysis.pairs.pruning import RequiredValues, pairs, required_values
from ...analysis.pairs.search_by_entity import may_conflict, search_entities
from ...analysis.pairs.shared_triggers import (
    HelperChanges,
    TriggeredRun,
    both_ready,
    differ,
    is_final_command,
    runs_on_one_event,
    same_clock,
    undelayed,
    worth_comparing,
)
from ...analysis.pairs.switched_on_and_not_busy import run_limits
from ...domains.level_tolerances import too_close
from ...edits.fix_context import Conditions, FixContext, own_location
from ...edits.formula_to_conditions import InexpressibleError, conditions, copied, is_satisfiable, simplified
from ...edits.operations import Edits, Proposal, SkipLimits
from ...edits.skipping_steps import Test, either, has_just_run, is_on, skip_step, started_by
from ...logic.formulas import FALSE, TRUE, Formula, Opaque, Var, all_of, any_of
from ...logic.solver import NoWitness, Witness
from ...logic.special_variables import LAST_TRIGGERED
from ...model.behaviour import Behaviour, Effect, Firing, path_conditions
from ...model.findings import Finding, Severity
from ...model.home import Routine
from ...model.location import Location
from ...model.messages import Argument, Text, Value, listing, text
from ...observations.confirmation import is_about_its_entities, routine_keys
from ...observations.model import Confirmation, Observation
from ..check import Check

_MANY_ENTITIES = 8
# With more pairs of steps than this, one question about them all comes first.
_FEW_PAIRS = 4
_LATER_STEPS_PER_PAIR = 10
_ALL_ORDERS = 4
_WINNERS = 6
_SILENCING_COST = 10

type _Pair = tuple[TriggeredRun, TriggeredRun]
type _Actions = tuple[Effect, Effect]
type _Formulas = Sequence[Formula]
type _Indexes = tuple[tuple[int, ...], tuple[int, ...]]
"""For each of two runs, the indexes of the effects that set its value."""
type _Setter = tuple[TriggeredRun, tuple[int, ...]]


def _is_contested(graph: Graph, _: str, commands: Commands) -> bool:
    if len(commands) < 2 or not may_conflict(graph, commands):
        return False
    return len({e.value for effects in commands.values() for e in effects if e.step.late is not TRUE}) > 1


def _clashes(graph: Graph, entity_id: str) -> Iterator[Clash]:
    search = _Search(graph)
    attributes = {effect.attribute for own in graph.commands_to(entity_id).values() for effect in own}
    for attribute in sorted(attributes):
        yield from search.over(entity_id, _before_any_wait(graph.writers(Var(entity_id, attribute))))


class _Search:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.possible = graph.solver.possible
        self.known_clashes = KnownClashes()
        self.coincide: dict[tuple[Firing, Firing], bool] = {}

    def over(self, entity_id: str, effects: Commands) -> Iterator[Clash]:
        if len(effects) < 2 or all(effect.toggles for own in effects.values() for effect in own):
            return  # Toggles agree on the value. They are a race.
        for runs, indexes, unequal in _opponents(self.graph, effects):
            pair = (runs[0].behaviour, runs[1].behaviour)
            if self.known_clashes.has(entity_id, *pair):
                continue
            clash = self._clash(runs, effects, indexes, unequal)
            if clash and not self.known_clashes.has(entity_id, *pair, clash.severity):
                yield self.known_clashes.add(clash)

    def _clash(self, runs: _Pair, effects: Commands, indexes: _Indexes, unequal: Formula) -> Clash | None:
        if runs[0].behaviour.routine.key > runs[1].behaviour.routine.key:
            runs, indexes = runs[::-1], indexes[::-1]
        first, second = runs
        mine, theirs = effects[first.behaviour], effects[second.behaviour]
        event = (first.firing.test, second.firing.test, unequal)
        if not self._coincide(first.firing, second.firing):
            return None
        if len(indexes[0]) * len(indexes[1]) > _FEW_PAIRS:
            first_acts = any_of(first.at_once(mine[i]) for i in indexes[0])
            second_acts = any_of(second.at_once(theirs[j]) for j in indexes[1])
            if self.possible(*event, first_acts, second_acts) is NoWitness.IMPOSSIBLE:
                return None
        note, work = None, 0
        # From the end, since a run's last command is the least likely to be overridden.
        for i, j in product(reversed(indexes[0]), reversed(indexes[1])):
            actions = mine[i], theirs[j]
            guards = is_final_command(mine, i, first.at_once), is_final_command(theirs, j, second.at_once)
            work += 1 + (len(mine) - i + len(theirs) - j) // _LATER_STEPS_PER_PAIR
            ready = both_ready(self.graph, runs, actions, guards)
            is_spent = work > limits.PAIRS
            witness = NoWitness.OUT_OF_BUDGET if is_spent else self.possible(*event, *guards, ready)
            if witness is NoWitness.OUT_OF_BUDGET:
                self.graph.searches.mark_partly_checked(
                    (first.behaviour, second.behaviour), text("limit_solver")
                )
                return note
            if isinstance(witness, NoWitness) or not self._in_some_order(runs, actions, event, guards):
                continue
            if not self._doubtful(runs, actions, guards, witness):
                return Clash(mine[i].entity, Severity.WARNING, runs, actions, witness, guards)
            note = note or Clash(
                mine[i].entity,
                Severity.NOTE,
                runs,
                actions,
                witness,
                guards,
                is_harmless=_is_slight(*actions),
            )
        return note

    def _coincide(self, first: Firing, second: Firing) -> bool:
        if (first, second) not in self.coincide:
            self.coincide[first, second] = self.possible(first.test, second.test) is not NoWitness.IMPOSSIBLE
        return self.coincide[first, second]

    def _doubtful(self, runs: _Pair, actions: _Actions, guards: _Formulas, witness: Witness) -> bool:
        first, second = (run.firing for run in runs)
        return (
            is_doubtful(witness, (first.test, guards[0]), (second.test, guards[1]))
            or _other_fields(first, second)
            or _is_slight(*actions)
            or _is_far_fetched(self.graph, first, second, witness)
        )

    def _in_some_order(self, runs: _Pair, actions: _Actions, event: _Formulas, guards: _Formulas) -> bool:
        """Whether both act in at least one order. The first to run may set a helper that blocks the other."""
        for lead in (0, 1):
            leader, follower, action = runs[lead], runs[1 - lead], actions[1 - lead]
            after = HelperChanges(leader.behaviour, leader.at_once)
            if not after.written:
                return True
            guard = after.seen(follower.firing, undelayed(action.step, action.guard))
            if not after.used or self.possible(*event, guards[lead], guard):
                return True
        return False


def _before_any_wait(writers: Commands) -> Commands:
    found = {behaviour: [e for e in own if e.step.late is not TRUE] for behaviour, own in writers.items()}
    return {behaviour: own for behaviour, own in found.items() if own}


def _opponents(graph: Graph, effects: Commands) -> Iterator[tuple[_Pair, _Indexes, Formula]]:
    """Yield the pairs of runs that one event may start, with the condition that their values differ."""

    def needs(setter: _Setter) -> RequiredValues:
        run, indexes = setter
        own = effects[run.behaviour]
        return required_values(run.firing.test & run.at_once(own[index]) for index in indexes)

    for runs in runs_on_one_event(graph, effects):
        for (one, ones), (other, others) in combinations(_by_value(runs, effects).items(), 2):
            graph.budget.spend()
            if (unequal := differ(one, other)) is FALSE:
                continue
            for first, second in pairs(ones, others, needs, graph.budget):
                if worth_comparing(first[0], second[0]):
                    yield (first[0], second[0]), (first[1], second[1]), unequal


def _by_value(runs: list[TriggeredRun], effects: Commands) -> dict[Any, list[_Setter]]:
    found: dict[Any, dict[TriggeredRun, list[int]]] = {}
    for run in runs:
        for index, effect in enumerate(effects[run.behaviour]):
            if effect.guard.firings & run.firing.bit:
                found.setdefault(effect.value, {}).setdefault(run, []).append(index)
    return {value: [(run, tuple(indexes)) for run, indexes in own.items()] for value, own in found.items()}


def _is_slight(first: Effect, second: Effect) -> bool:
    return too_close(first.attribute, first.value, second.value)


def _is_far_fetched(graph: Graph, first: Firing, second: Firing, witness: Witness) -> bool:
    """Whether two different time triggers must coincide while many other conditions hold too."""
    entities = {var.entity for var in witness.domains if "." in var.entity}
    return len(entities) > _MANY_ENTITIES and not same_clock(graph, first, second)


def _other_fields(first: Firing, second: Firing) -> bool:
    """Whether it is only a guess that one event fires both.

    Triggers that pick events by different fields are seldom meant for the same one, and
    a template entity that could not be read may not change at all.
    """
    if any(firing.through and isinstance(firing.test, Opaque) for firing in (first, second)):
        return True
    return first.channel.kind == "event" and bool(
        first.data.keys() - second.data.keys() and second.data.keys() - first.data.keys()
    )


def _describe(graph: Graph, clash: Clash) -> ClashText:
    (first, second), (one, other) = clash.sides, clash.actions
    assert isinstance(other, Effect)
    trigger = _shared_trigger(graph, first.firing, second.firing)
    names = {"first": first.behaviour.routine, "second": second.behaviour.routine}
    values = {"one": Value(one.var, one.value), "other": Value(other.var, other.value)}
    lead = text("conflict", trigger=trigger, **names, what=one.var, **values)
    key = "conflict_slight" if clash.is_harmless else "conflict_unsure"
    doubt = text(key) if clash.severity is Severity.NOTE else None
    return ClashText((lead, doubt), text("conflict_advice"), trigger)


def _shared_trigger(graph: Graph, first: Firing, second: Firing) -> Argument:
    """Return the trigger to name in the message: the narrower of two on one subject, or else both."""
    for narrow, wide in ((first, second), (second, first)):
        if graph.solver.conceivable(narrow.test, ~wide.test) is NoWitness.IMPOSSIBLE:
            if (narrow.kind, narrow.subject) == (wide.kind, wide.subject) and wide.kind != "time_pattern":
                return narrow
            return (
                text("trigger_and_so", narrow=narrow, wide=wide)
                if wide.kind == "time_pattern"
                else listing((wide, narrow))
            )
    return listing((first, second))


class _Disagreement(NamedTuple):
    """A step that, on one firing and under the condition `when`, conflicts with a rival's effect."""

    step: Location
    firing: Firing
    rival: TriggeredRun
    theirs: Effect
    when: Formula


def propose_winner(context: FixContext) -> Iterator[Proposal]:
    """Propose fixes in which one automation wins and the others skip their conflicting steps, in order."""
    behaviours, clashes = context.behaviours, list(_disagreements(context))
    for winner in behaviours[:_WINNERS]:
        rest = [each for each in behaviours if each is not winner]
        for order in permutations(rest) if len(behaviours) <= _ALL_ORDERS else [tuple(rest)]:
            with suppress(InexpressibleError):
                yield _proposal(context, clashes, (winner, *order))


def _disagreements(context: FixContext) -> Iterator[_Disagreement]:
    graph = context.graph
    set_by_them = (effect.var for each in context.behaviours for effect in each.effects)
    for var in dict.fromkeys(var for var in set_by_them if var.entity in context.finding.extent.entities):
        writers = {each: own for each, own in graph.writers(var).items() if each in context.behaviours}
        for runs in runs_on_one_event(graph, writers):
            for mine, rival in permutations(runs, 2):
                if worth_comparing(mine, rival):
                    yield from _between(context, var, mine, rival)


def _between(
    context: FixContext, var: Var, mine: TriggeredRun, rival: TriggeredRun
) -> Iterator[_Disagreement]:
    graph = context.graph
    own, theirs = (graph.writers(var)[run.behaviour] for run in (mine, rival))
    # Where a group passes a change on, the firing is a copy.
    firing = next(each for each in mine.behaviour.firings if each.bit == mine.firing.bit)
    for i, effect in enumerate(own):
        for j, other in enumerate(theirs):
            graph.budget.spend()
            # The result of a toggle depends on the order, whichever state it starts from.
            unequal = TRUE if effect.toggles or other.toggles else differ(effect.value, other.value)
            if unequal is not FALSE:
                guards = is_final_command(own, i, mine.at_once), is_final_command(theirs, j, rival.at_once)
                when = all_of((mine.firing.test, rival.firing.test, unequal, *guards))
                if is_satisfiable(graph, when):
                    yield _Disagreement(own_location(effect.step), firing, rival, other, when)


def _proposal(context: FixContext, clashes: list[_Disagreement], order: tuple[Behaviour, ...]) -> Proposal:
    edits: Edits = {}
    firing_bits: dict[Routine, int] = {}
    details, cost = list[Text](), 0
    for rank, loser in enumerate(order):
        routine, lost = loser.routine, dict[Location, list[_Disagreement]]()
        for clash in clashes:
            if clash.step.routine is routine and clash.rival.behaviour in order[:rank]:
                lost.setdefault(clash.step, []).append(clash)
                firing_bits[routine] = firing_bits.get(routine, 0) | clash.firing.bit
        for step, disagreements in lost.items():
            rivals = listing((each.rival.behaviour.routine for each in disagreements), "or")
            alias = text("fix_alias_yield", rivals=rivals)
            entities = {each.theirs.entity for each in disagreements}
            when = _when_to_give_way(context, loser, step, disagreements)
            edits.setdefault(routine, []).append(skip_step(context, step, entities, alias, when))
            details.append(text("fix_yields", routine=routine, place=step, rivals=rivals))
            cost += 1
        if lost and _is_silenced(context, loser, lost):
            details.append(text("fix_yields_always", routine=routine))
            cost += _SILENCING_COST
    channels = {each.theirs.channel for each in clashes}
    guard = SkipLimits(firing_bits, channels, [each.routine for each in order], same_event=True)
    title = text("fix_let_win", routine=order[0].routine)
    return Proposal(title, edits, tuple(details), cost=cost, guard=guard)


def _is_silenced(context: FixContext, loser: Behaviour, lost: dict[Location, list[_Disagreement]]) -> bool:
    """Whether the losing automation has nothing left to do, on any trigger, while the winners act."""
    for firing in loser.firings:
        for step in (each for each in loser.steps if not each.delegates):
            own = [each for each in lost.get(own_location(step), ()) if each.firing is firing]
            entities = {each.entity for each in loser.effects if each.step is step}
            skipped = any_of(each.when for each in own if entities <= {other.theirs.entity for other in own})
            if is_satisfiable(context.graph, firing.test, loser.view(firing)(step.guard), ~skipped):
                return False
    return True


def _when_to_give_way(
    context: FixContext, loser: Behaviour, step: Location, clashes: list[_Disagreement]
) -> list[Test]:
    """Return the tests under which a loser's step is skipped. Firings with the same tests share them."""
    groups: dict[tuple[Firing, Behaviour], list[_Disagreement]] = {}
    for clash in clashes:
        groups.setdefault((clash.firing, clash.rival.behaviour), []).append(clash)
    variants: list[tuple[list[Test], list[Firing]]] = []
    for (firing, _), own in groups.items():
        tests = _rival_acts(context, firing.test & _acts(loser, firing, step), own)
        if (alike := next((firings for known, firings in variants if known == tests), None)) is None:
            variants.append((tests, alike := []))
        alike.append(firing)
    return either([[started_by(loser, firings), *tests] for tests, firings in variants])


def _acts(loser: Behaviour, firing: Firing, place: Location) -> Formula:
    """Return the condition under which a step does anything. Skipping it matters only then."""
    steps = [each for each in loser.steps if own_location(each) == place and not each.delegates]
    effects = [each for each in loser.effects if each.step in steps]
    with_effects = {each.step for each in effects}
    guards = [each.guard for each in steps if not each.understood or each not in with_effects]
    return loser.view(firing)(any_of([*guards, *(each.guard for each in effects)]))


def _rival_acts(context: FixContext, known: Formula, clashes: list[_Disagreement]) -> list[Test]:
    """Return the tests that a rival sets another value: it is on, is not dropped, and its conditions hold."""
    graph, firing, (rival, theirs) = context.graph, clashes[0].firing, clashes[0].rival
    when = simplified(graph, any_of(each.when for each in clashes), known)
    try:
        alternatives = [conditions(graph, when, firing)]
    except InexpressibleError:
        alternatives = [_copied_conditions(context, known, each) for each in clashes]
    limits = dict(item for each in clashes for item in run_limits(graph, rival, each.theirs.step).items())
    # It is running both when it has just started and when it was dropped, but only a start is recorded.
    not_dropped = [
        f"(state_attr('{entity_id}', 'current') < {limit} or {has_just_run(entity_id, firing, theirs)})"
        for entity_id, limit in limits.items()
    ]
    tests = [is_on(rival), *not_dropped, *either([list(each) for each in alternatives])]
    read = {rival.routine.entity_id, *(var.entity for var in when.reads)}
    writes = (each for each in rival.effects if each.entity in read and each.attribute != LAST_TRIGGERED)
    if not is_satisfiable(graph, known, when, any_of(map(clashes[0].rival.at_once, writes))):
        return tests
    # If it ran first, it has changed what its conditions read. That it ran then shows that they held.
    if is_satisfiable(graph, known, any_of(each.rival.started() for each in clashes), ~when):
        raise InexpressibleError
    return either([[has_just_run(rival.routine.entity_id, firing, theirs)], tests])


def _copied_conditions(context: FixContext, known: Formula, clash: _Disagreement) -> Conditions:
    """Return a rival's conditions, copying those that no formula expresses, such as a sun condition."""
    graph, view, written = context.graph, clash.rival.behaviour.view(clash.rival.firing), []
    for path_condition in path_conditions(clash.theirs.step.way):
        if (test := simplified(graph, view(path_condition.test), known)) is not TRUE:
            try:
                conditions(graph, test, clash.firing)
            except InexpressibleError:
                written += copied(path_condition.clause)
                known &= view(path_condition.test)
    return [*written, *conditions(graph, simplified(graph, clash.when, known), clash.firing)]


def _was_seen(observation: Observation, finding: Finding) -> bool:
    keys = routine_keys(finding)
    parties = {each.side for each in observation.shares if each.key in keys}
    return is_about_its_entities(observation, finding) and len(parties) > 1


CHECK = Check(
    ("conflict",),
    lambda graph: search_entities(graph, _clashes, _is_contested),
    lambda graph, clashes: group_clashes(graph, "conflict", clashes, _describe),
    fixes=(propose_winner,),
    confirmed_by=Confirmation("conflict", _was_seen, {"conflict_unsure": None}),
)
