"""One event starts two automations that set one property to different values."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product
from typing import Any

from ... import limits
from ...analysis.disputes import Clash, Dispute, Story, disputes
from ...analysis.encounters import Aftermath, Side, differ, last_word, meetings, one_event, undelayed
from ...analysis.graph import Graph
from ...analysis.situations import doubts
from ...logic.formulas import FALSE, TRUE, Formula, Opaque, any_of
from ...logic.solver import NoWitness, Witness
from ...logic.values import is_number
from ...model.behaviour import Behaviour, Effect, Firing
from ...model.findings import Finding, Severity
from ...wording import Words, quoted

FIX = (
    "Decide which automation should win. Give the other a condition that rules this situation out, "
    "or merge them into one automation with a Choose step."
)
_FULL_SCALE = {"brightness": 255, "current_position": 100, "percentage": 100, "volume_level": 1}
_SLIGHT = 0.03
_MANY_ENTITIES = 8
# With more pairs of steps than this, one question about them all comes first.
_FEW_PAIRS = 4
_LATER_STEPS_PER_PAIR = 10


def check(graph: Graph, _: Sequence[Finding]) -> Iterator[Finding]:
    """All the automations that fight over an entity make one finding."""
    for dispute in disputes(_Search(graph).clashes()):
        yield _finding(Words(graph.catalog), dispute)


class _Search:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.possible = graph.situations.possible
        self.coincide: dict[tuple[Firing, Firing], bool] = {}

    def clashes(self) -> Iterator[Clash]:
        """One opponent is enough to put an automation in the finding, so most pairs are never tried."""
        fighting: dict[str, set[Behaviour]] = {}
        for var, writers in sorted(self.graph.writers.items()):
            if len(writers) < 2:
                continue
            prompt = {
                behaviour: now
                for behaviour, own in writers.items()
                if (now := [e for e in own if e.step.late is not TRUE])
            }
            if all(effect.toggles for own in prompt.values() for effect in own):
                continue  # Toggles agree on the value. They are a race.
            known, noted = fighting.setdefault(var.entity, set()), set[Behaviour]()
            for sides in meetings(self.graph, prompt):
                by_value: dict[Any, dict[Side, list[int]]] = {}
                for side in sides:
                    for index, effect in enumerate(prompt[side.behaviour]):
                        if effect.guard.firings & side.firing.bit:
                            by_value.setdefault(effect.value, {}).setdefault(side, []).append(index)
                for (one, ones), (other, others) in combinations(by_value.items(), 2):
                    if (unequal := differ(one, other)) is FALSE:
                        continue
                    for first, second in product(ones, others):
                        if (first.behaviour in known and second.behaviour in known) or not one_event(
                            first, second
                        ):
                            continue
                        pair = (first.behaviour, second.behaviour)
                        clash = self._clash((first, second), prompt, (ones[first], others[second]), unequal)
                        if clash and (clash.severity is Severity.WARNING or not noted.issuperset(pair)):
                            (known if clash.severity is Severity.WARNING else noted).update(pair)
                            yield clash

    def _clash(
        self,
        sides: tuple[Side, Side],
        effects: dict[Behaviour, list[Effect]],
        places: tuple[list[int], list[int]],
        unequal: Formula,
    ) -> Clash | None:
        if sides[0].behaviour.routine.key > sides[1].behaviour.routine.key:
            sides, places = sides[::-1], places[::-1]
        first, second = sides
        if (key := (first.firing, second.firing)) not in self.coincide:
            self.coincide[key] = (
                self.possible(first.firing.test, second.firing.test) is not NoWitness.IMPOSSIBLE
            )
        if not self.coincide[key]:
            return None
        event = (first.firing.test, second.firing.test, unequal)
        if len(places[0]) * len(places[1]) > _FEW_PAIRS:
            anywhere = (
                any_of(s.at_once(effects[s.behaviour][i]) for i in own)
                for s, own in zip(sides, places, strict=True)
            )
            if self.possible(*event, *anywhere) is NoWitness.IMPOSSIBLE:
                return None
        note, work = None, 0
        # From the end, since a run's last command is the least likely to be overridden.
        for i, j in product(reversed(places[0]), reversed(places[1])):
            actions = effects[first.behaviour][i], effects[second.behaviour][j]
            guards = (
                last_word(effects[first.behaviour], i, first.at_once),
                last_word(effects[second.behaviour], j, second.at_once),
            )
            work += (
                1
                + (len(effects[first.behaviour]) - i + len(effects[second.behaviour]) - j)
                // _LATER_STEPS_PER_PAIR
            )
            witness = self.possible(*event, *guards) if work <= limits.PAIRS else NoWitness.OUT_OF_BUDGET
            if witness is NoWitness.OUT_OF_BUDGET:
                return note or Clash(actions[0].entity, Severity.NOTE, sides, actions, None, guards)
            if isinstance(witness, NoWitness) or not self._in_some_order(sides, actions, event, guards):
                continue
            if not (
                doubts(witness, (first.firing.test, guards[0]), (second.firing.test, guards[1]))
                or _other_fields(first.firing, second.firing)
                or _slight(*actions)
                or _far_fetched(first.firing, second.firing, witness)
            ):
                return Clash(actions[0].entity, Severity.WARNING, sides, actions, witness, guards)
            note = note or Clash(actions[0].entity, Severity.NOTE, sides, actions, witness, guards)
        return note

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


def _slight(first: Effect, second: Effect) -> bool:
    """Whether two levels are too close to tell apart."""
    full = _FULL_SCALE.get(first.attribute)
    return bool(
        full
        and is_number(first.value)
        and is_number(second.value)
        and abs(first.value - second.value) < _SLIGHT * full
    )


def _far_fetched(first: Firing, second: Firing, witness: Witness) -> bool:
    """Two different clocks meet for an instant, at which a long list of other things must hold too."""
    entities = {var.entity for var in witness.domains if "." in var.entity}
    return first.channel.kind == "time" and first.phrase != second.phrase and len(entities) > _MANY_ENTITIES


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


def _finding(words: Words, dispute: Dispute) -> Finding:
    clash = dispute.clashes[0]
    (first, second), (one, other) = clash.sides, clash.actions
    assert isinstance(other, Effect)
    trigger = _shared_trigger(words, first.firing, second.firing)
    text = (
        f"When {trigger}, {quoted(first.behaviour.routine)} sets {words.variable(one.var)} "
        f"to {words.value(one.value)} and "
        f"{quoted(second.behaviour.routine)} sets it to {words.value(other.value)}."
    )
    if _slight(one, other):
        text += " The difference is slight."
    elif dispute.severity is Severity.NOTE:
        text += " It is not established that this really comes about."
    story = Story(text, trigger, words.route(second.behaviour, other, second.firing))
    return dispute.finding(words, "conflict", story, FIX)


def _shared_trigger(words: Words, first: Firing, second: Firing) -> str:
    """Where one trigger only says less than the other, the other is enough."""
    shorter, longer = sorted(map(words.trigger, (first, second)), key=len)
    return longer if longer.startswith(shorter) else f"{longer} and {shorter}"
