"""Relates what a run tested on its way to the state of the home at the moment of one of its steps."""

from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from itertools import pairwise
from math import inf
from typing import NamedTuple

from ...domains.states import domain_of, is_helper
from ...logic.formulas import (
    AFTER,
    BEFORE,
    FALSE,
    NOW,
    TRUE,
    Formula,
    In,
    Rewriter,
    Var,
    all_of,
    any_of,
    compare,
)
from ...logic.special_variables import CLOCK, DAY, SUN, TIME_RANGES, sun_is_up
from ...logic.value_sets import NOTHING, Values, span
from ...model.behaviour import Behaviour, Effect, Firing, Step, waits_of
from ...model.catalog import closure
from ...templates.evaluate.symbols import Ref
from ..graph import Graph
from ..pairs.shared_triggers import ANOTHER_TIME, LATER, TriggeredRun, assigned
from .reading import ReadRule

# The sun's phase counts seconds only near sunrise and sunset.
_SUN_SECONDS = 7200


class Certainty(IntEnum):
    """How sure it is that a change comes between a test and the step."""

    CERTAIN = 0
    POSSIBLE = 1
    """It depends on how fast a device answers, or on the order in which runs take their turns."""
    DOUBTFUL = 2
    """It depends on conditions that were not followed."""


class Change(NamedTuple):
    """An effect that changes something which a rule's conditions read."""

    behaviour: Behaviour
    effect: Effect
    happens: Formula
    after: int
    """Only what the run reads after this time can show the change."""
    certainty: Certainty


class Moment:
    """The moment at which a run takes a step, either at once or after a wait."""

    def __init__(self, graph: Graph, read: ReadRule, run: TriggeredRun, step: Step, *, waited: bool) -> None:
        self._graph, self._read, self.run, self.step = graph, read, run, step
        self._pause = step.pause if waited else None
        resumed = self._pause.resumed if self._pause else step.when if waited else NOW
        self.resumed = max(resumed, step.stale_before)
        """The time since which the run has not waited. Everything that it read earlier may have changed."""
        since = self._pause.since if self._pause else resumed
        self._first_wait = min(filter(None, (since, step.stale_before)), default=NOW)
        self._late = step.late if waited else ~step.late
        self._changing: set[str] = set()
        self.changes = list(self._changes())
        self._changing = {each.effect.entity for each in self.changes}
        self._changing |= {each for each in read.entities if self._sources(each) & self._changing}
        self._view = Rewriter(self._as_read, run.firing.bit)

    def _sources(self, entity_id: str) -> set[str]:
        return self._graph.definitions.with_sources([entity_id])

    def _as_read(self, var: Var) -> Var:
        """Give one time to all that is read without a wait in between, unless a run changes it."""
        if var.when < NOW:
            return var if var.when != AFTER else self._at_the_trigger(var)
        if var.when >= self.resumed:
            return var if var.entity in self._changing else var.at(self.resumed)
        return var.at(NOW) if var.when < self._first_wait else var

    def _at_the_trigger(self, var: Var) -> Var:
        if var.when == BEFORE:
            return var
        return var.at(AFTER if var.entity in self._changing and not self.resumed else NOW)

    def _at_the_step(self, var: Var) -> Var:
        return var.at(LATER if var.entity in self._changing else self.resumed)

    def formulas(self, guard: Formula, most: Certainty) -> tuple[Formula, Formula, Formula]:
        """Return that the run gets here, that the rule's conditions hold then, and what relates the two."""
        fired = Rewriter(self._at_the_trigger)(self.run.firing.test)
        reached = fired & self._view(guard & self._late & (self.step.loop_test or TRUE))
        holds = Rewriter(self._at_the_step)(self._read.holds)
        changes = [each for each in self.changes if each.certainty <= most]
        changes = [each._replace(happens=self._happens(each)) for each in changes]
        reads = reached.reads.union(holds.reads, *(each.happens.reads for each in changes))
        changing = sorted({var.at(NOW) for var in reads if var.entity in self._changing})
        facts = [each for var in changing for each in self._history(var, reads, changes, most)]
        if self.resumed and self.longest_wait is not None:
            facts += self.time_that_passed(holds, self.longest_wait)
        return reached, holds, all_of((*facts, self._awaited()))

    def _happens(self, change: Change) -> Formula:
        if change.behaviour is self.run.behaviour:
            return self._view(change.happens)
        others = {each.effect.entity for each in self.changes if each.behaviour is not change.behaviour}

        def as_read_by_the_other(var: Var) -> Var:
            return (
                var.at(ANOTHER_TIME)
                if var.entity in others and var.when != BEFORE
                else self._at_the_trigger(var)
            )

        return Rewriter(as_read_by_the_other)(change.happens)

    def _history(
        self, var: Var, reads: set[Var], changes: list[Change], most: Certainty
    ) -> Iterator[Formula]:
        """Yield how a variable gets from each time at which it is read to the next."""
        own = [each for each in changes if each.effect.var in (var, Var(var.entity))]
        if most is Certainty.DOUBTFUL and var.entity not in {each.effect.entity for each in self.changes}:
            return  # It follows an entity that changes, and does so a moment later.
        times = {each.when for each in reads if each[:2] == var[:2] and self.resumed <= each.when}
        for earlier, later in pairwise(sorted({self.resumed or AFTER, *times, LATER} - {ANOTHER_TIME})):
            value, new = compare(var.at(later), "==", var.at(earlier)), var.at(later)
            for change in (each for each in own if self._can_come_between(each, earlier, later)):
                effect, is_certain = change.effect, change.certainty is Certainty.CERTAIN
                is_known = effect.attribute == var.attribute and not isinstance(effect.value, Ref)
                gets = change.happens & (assigned(new, effect.value) if is_known else TRUE)
                value = gets | (~change.happens & value if is_certain else value)
            yield value

    def _can_come_between(self, change: Change, earlier: int, later: int) -> bool:
        if change.certainty is Certainty.CERTAIN:
            return later == LATER  # The run's own tests have been read with the new value already.
        if later != LATER:
            return change.after < later
        return earlier != self.step.when or not self._is_direct()

    def _is_direct(self) -> bool:
        """Whether the step reaches its entity at once. Other runs get a turn while a call is passed on."""
        effects = [each for each in self.run.behaviour.effects if each.step is self.step]
        reached = {(domain_of(each.entity), each.entity, each.through) for each in effects}
        return bool(effects) and reached == {(domain_of(str(self.step.action)), effects[0].entity, None)}

    def _changes(self) -> Iterator[Change]:
        behaviour, step, read = self.run.behaviour, self.step, self._read.entities
        repeats = step.loop_test is not None
        earlier = [
            each
            for each in behaviour.actions
            if each.guard.firings & self.run.firing.bit and each.step is not step
            if repeats or step.arms or self.resumed <= each.step.when < step.when
        ] + [each for each in behaviour.effects if repeats and each.step is step]
        for effect in (each for each in earlier if isinstance(each, Effect) and each.entity in read):
            is_in_order = not (repeats or step.arms or effect.step.arms) and effect.step.pause is step.pause
            certainty = Certainty.CERTAIN if is_helper(effect.entity) and is_in_order else Certainty.POSSIBLE
            is_before = effect.step.when < step.when and not repeats
            yield Change(
                behaviour,
                effect,
                effect.guard if is_before else TRUE,
                effect.step.when if is_before else AFTER,
                certainty,
            )
        writers = {
            other: effects
            for name in sorted(filter(is_helper, read))
            for other, effects in self._graph.commands_to(name).items()
            if other is not behaviour
        }
        if writers:
            yield from self._changes_by_others(
                [each for action in earlier for each in self._graph.started_by(action)]
            )

    def _changes_by_others(self, started: list[tuple[Behaviour, Firing]]) -> Iterator[Change]:
        """Yield the changes by other runs on the same event, and by all that those or this run start."""
        graph, firing = self._graph, self.run.firing
        listeners = [] if self.resumed else graph.listeners_on(firing.channel)
        together = [
            each for each in listeners if each[0] is not self.run.behaviour and each[1].hold == firing.hold
        ]

        def starts(listener: tuple[Behaviour, Firing]) -> list[tuple[Behaviour, Firing]]:
            return graph.started_at_once(*listener)

        later = closure([*started, *(each for listener in together for each in starts(listener))], starts)
        for listeners, certainty in ((together, Certainty.POSSIBLE), (later, Certainty.DOUBTFUL)):
            for other, own in (each for each in listeners if each[0] is not self.run.behaviour):
                for effect in (each for each in other.effects if each.entity in self._read.entities):
                    happens = other.at_once(effect, own)
                    if is_helper(effect.entity) and happens is not FALSE:
                        yield Change(
                            other,
                            effect,
                            own.test & happens if certainty is Certainty.POSSIBLE else TRUE,
                            AFTER,
                            certainty,
                        )

    def _awaited(self) -> Formula:
        """Return what the last wait was for, if nothing else can have ended it."""
        wait = self._pause.last if self._pause and self._pause.resumed == self.resumed else None
        if wait is None or wait.may_time_out:
            return TRUE
        if wait.test:
            return Rewriter(
                lambda var: var.at(self.resumed) if var.when == self.resumed - 1 else self._as_read(var),
                self.run.firing.bit,
            )(wait.test)
        resumed = Rewriter(lambda var: var.at(ANOTHER_TIME if var.when == BEFORE else self.resumed))
        return any_of(resumed(each.test) for each in wait.until) if wait.until else TRUE

    @cached_property
    def longest_wait(self) -> float | None:
        """The most seconds that the run can have waited, or None if a template, loop or queue decides."""
        waits = waits_of(self._pause) or []
        if any(each.seconds == inf for each in waits):
            return inf
        if self.step.stale_before or not self._pause:
            return None if self.resumed else 0
        lengths = [each.seconds for each in waits if each.seconds is not None]
        return sum(lengths) if waits and len(lengths) == len(waits) else self._pause.seconds

    def time_that_passed(self, holds: Formula, most: float) -> Iterator[Formula]:
        """Yield what the time of day at the step says about that at the start, at most so long before."""
        waits = waits_of(self._pause) or []
        least = (waits[0].seconds or 0) if len(waits) == 1 and waits[0].until is None else 0
        atoms: list[Formula] = [*holds.atoms]
        if any(var.entity == "sun.sun" for var in holds.reads):
            atoms += sun_is_up(self.resumed), ~sun_is_up(self.resumed)
        for atom in (each for each in atoms if type(each) is In):
            if atom.var[:2] == CLOCK[:2] and most < DAY:
                yield ~atom | In(CLOCK, _earlier(atom, least, most, DAY))
            elif atom.var[:2] == SUN[:2] and most <= _SUN_SECONDS:
                yield ~atom | In(SUN, _earlier(atom, least, most, TIME_RANGES[SUN[:2]].edges[-1][0]))


def _earlier(atom: In, least: float, most: float, period: float) -> Values:
    """Return the times that lie between `least` and `most` seconds before those of a test."""
    found = NOTHING
    for (low, _), (high, is_included) in (atom.values & TIME_RANGES[atom.var[:2]]).ranges():
        for shift in (0, period):
            found |= span(low - most + shift, high - least + shift, from_low=True, to_high=bool(is_included))
    return found
