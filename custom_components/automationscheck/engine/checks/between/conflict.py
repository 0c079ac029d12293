"""One event starts two automations that set one property to different values."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any

from ... import limits
from ...analysis.contests import contests, opponents_meet
from ...analysis.disputes import Clash, Fighters, Story, disputes
from ...analysis.encounters import (
    Aftermath,
    Side,
    both_ready,
    differ,
    last_word,
    meetings,
    one_event,
    same_clock,
    undelayed,
)
from ...analysis.graph import Commands, Graph
from ...analysis.pairing import Demands, demands, pairs
from ...analysis.situations import doubts
from ...domains.levels import too_close
from ...logic.formulas import FALSE, TRUE, Formula, Opaque, Var, any_of
from ...logic.solver import NoWitness, Witness
from ...model.arguments import Argument, Value, listing, text
from ...model.behaviour import Effect, Firing
from ...model.findings import Severity
from ..declaration import Check

_MANY_ENTITIES = 8
# With more pairs of steps than this, one question about them all comes first.
_FEW_PAIRS = 4
_LATER_STEPS_PER_PAIR = 10


type _Places = tuple[tuple[int, ...], tuple[int, ...]]
"""Of each side's effects, those that set its value."""
type _Setter = tuple[Side, tuple[int, ...]]


def _is_contested(graph: Graph, _: str, commands: Commands) -> bool:
    if len(commands) < 2 or not opponents_meet(graph, commands):
        return False
    return len({e.value for effects in commands.values() for e in effects if e.step.late is not TRUE}) > 1


def _clashes(graph: Graph, entity_id: str) -> Iterator[Clash]:
    search = _Search(graph)
    for attribute in sorted(
        {effect.attribute for own in graph.commands_to(entity_id).values() for effect in own}
    ):
        yield from search.over(entity_id, _prompt(graph.writers(Var(entity_id, attribute))))


class _Search:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.possible = graph.situations.possible
        self.fighters = Fighters()
        self.coincide: dict[tuple[Firing, Firing], bool] = {}

    def over(self, entity_id: str, effects: Commands) -> Iterator[Clash]:
        if len(effects) < 2 or all(effect.toggles for own in effects.values() for effect in own):
            return  # Toggles agree on the value. They are a race.
        for sides, places, unequal in _opponents(self.graph, effects):
            pair = (sides[0].behaviour, sides[1].behaviour)
            if self.fighters.has(entity_id, *pair):
                continue
            clash = self._clash(sides, effects, places, unequal)
            if clash and not self.fighters.has(entity_id, *pair, clash.severity):
                yield self.fighters.add(clash)

    def _clash(
        self, sides: tuple[Side, Side], effects: Commands, places: _Places, unequal: Formula
    ) -> Clash | None:
        if sides[0].behaviour.routine.key > sides[1].behaviour.routine.key:
            sides, places = sides[::-1], places[::-1]
        first, second = sides
        mine, theirs = effects[first.behaviour], effects[second.behaviour]
        event = (first.firing.test, second.firing.test, unequal)
        if not self._coincide(first.firing, second.firing):
            return None
        if len(places[0]) * len(places[1]) > _FEW_PAIRS:
            anywhere = (
                any_of(first.at_once(mine[i]) for i in places[0]),
                any_of(second.at_once(theirs[j]) for j in places[1]),
            )
            if self.possible(*event, *anywhere) is NoWitness.IMPOSSIBLE:
                return None
        note, work = None, 0
        # From the end, since a run's last command is the least likely to be overridden.
        for i, j in product(reversed(places[0]), reversed(places[1])):
            actions = mine[i], theirs[j]
            guards = last_word(mine, i, first.at_once), last_word(theirs, j, second.at_once)
            work += 1 + (len(mine) - i + len(theirs) - j) // _LATER_STEPS_PER_PAIR
            ready = both_ready(self.graph, sides, actions, guards)
            witness = (
                self.possible(*event, *guards, ready) if work <= limits.PAIRS else NoWitness.OUT_OF_BUDGET
            )
            if witness is NoWitness.OUT_OF_BUDGET:
                self.graph.searches.leave_open((first.behaviour, second.behaviour), text("limit_solver"))
                return note
            if isinstance(witness, NoWitness) or not self._in_some_order(sides, actions, event, guards):
                continue
            if not self._doubtful(sides, actions, guards, witness):
                return Clash(mine[i].entity, Severity.WARNING, sides, actions, witness, guards)
            note = note or Clash(mine[i].entity, Severity.NOTE, sides, actions, witness, guards)
        return note

    def _coincide(self, first: Firing, second: Firing) -> bool:
        if (first, second) not in self.coincide:
            self.coincide[first, second] = self.possible(first.test, second.test) is not NoWitness.IMPOSSIBLE
        return self.coincide[first, second]

    def _doubtful(
        self,
        sides: tuple[Side, Side],
        actions: tuple[Effect, Effect],
        guards: Sequence[Formula],
        witness: Witness,
    ) -> bool:
        first, second = (side.firing for side in sides)
        return (
            doubts(witness, (first.test, guards[0]), (second.test, guards[1]))
            or _other_fields(first, second)
            or _slight(*actions)
            or _far_fetched(self.graph, first, second, witness)
        )

    def _in_some_order(
        self,
        sides: tuple[Side, Side],
        actions: tuple[Effect, Effect],
        event: Sequence[Formula],
        guards: Sequence[Formula],
    ) -> bool:
        """Whichever runs first may set a helper that holds the other back."""
        for lead in (0, 1):
            leader, follower, action = sides[lead], sides[1 - lead], actions[1 - lead]
            after = Aftermath(leader.behaviour, leader.at_once)
            if not after.written:
                return True
            guard = after.seen(follower.firing, undelayed(action.step, action.guard))
            if not after.used or self.possible(*event, guards[lead], guard):
                return True
        return False


def _prompt(writers: Commands) -> Commands:
    found = {behaviour: [e for e in own if e.step.late is not TRUE] for behaviour, own in writers.items()}
    return {behaviour: own for behaviour, own in found.items() if own}


def _opponents(graph: Graph, effects: Commands) -> Iterator[tuple[tuple[Side, Side], _Places, Formula]]:
    """The pairs that one event may start and whose values may differ, and when those do."""

    def needs(setter: _Setter) -> Demands:
        side, places = setter
        return demands(side.firing.test & side.at_once(effects[side.behaviour][index]) for index in places)

    for sides in meetings(graph, effects):
        for (one, ones), (other, others) in combinations(_by_value(sides, effects).items(), 2):
            graph.budget.spend()
            if (unequal := differ(one, other)) is FALSE:
                continue
            for first, second in pairs(ones, others, needs, graph.budget):
                if one_event(first[0], second[0]):
                    yield (first[0], second[0]), (first[1], second[1]), unequal


def _by_value(sides: list[Side], effects: Commands) -> dict[Any, list[_Setter]]:
    found: dict[Any, dict[Side, list[int]]] = {}
    for side in sides:
        for index, effect in enumerate(effects[side.behaviour]):
            if effect.guard.firings & side.firing.bit:
                found.setdefault(effect.value, {}).setdefault(side, []).append(index)
    return {value: [(side, tuple(places)) for side, places in own.items()] for value, own in found.items()}


def _slight(first: Effect, second: Effect) -> bool:
    return too_close(first.attribute, first.value, second.value)


def _far_fetched(graph: Graph, first: Firing, second: Firing, witness: Witness) -> bool:
    """Two different clocks meet for an instant, at which a long list of other things must hold too."""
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


def _story(graph: Graph, clash: Clash) -> Story:
    (first, second), (one, other) = clash.sides, clash.actions
    assert isinstance(other, Effect)
    trigger = _shared_trigger(graph, first.firing, second.firing)
    lead = text(
        "conflict",
        trigger=trigger,
        first=first.behaviour.routine,
        second=second.behaviour.routine,
        what=one.var,
        one=Value(one.var, one.value),
        other=Value(other.var, other.value),
    )
    doubt = "conflict_slight" if _slight(one, other) else "conflict_unsure"
    return Story(
        (lead, text(doubt) if clash.severity is Severity.NOTE else None), text("conflict_advice"), trigger
    )


def _shared_trigger(graph: Graph, first: Firing, second: Firing) -> Argument:
    """Where a trigger on the same thing only asks for less, the other says enough."""
    for narrow, wide in ((first, second), (second, first)):
        if graph.situations.conceivable(narrow.test, ~wide.test) is NoWitness.IMPOSSIBLE:
            alike = (narrow.kind, narrow.subject) == (wide.kind, wide.subject) and wide.channel.kind != "time"
            return narrow if alike else listing((wide, narrow))
    return listing((first, second))


CHECK = Check(
    ("conflict",),
    lambda graph: contests(graph, _clashes, _is_contested),
    lambda graph, clashes: disputes(graph, "conflict", clashes, _story),
)
