"""Walks a sequence of steps, keeping track of guards, stops and waits."""

from collections.abc import Callable, Container, Mapping, Sequence
from typing import Any, NamedTuple

from homeassistant.helpers import config_validation as cv

from ... import limits
from ...logic.formulas import FALSE, TRUE, Formula, any_of
from ...model.behaviour import Branch, Channel
from ...model.catalog import as_list
from ...model.home import Config, Routine
from ...model.location import Location
from ..conditions import read_condition
from ..scope import Memory, Scope


class Outcome(NamedTuple):
    """How a step or block ends, given that it was reached."""

    stops: Formula = FALSE
    waits: Formula = FALSE

    def under(self, test: Formula) -> Outcome:
        """The outcome of a step that is taken only if the test holds."""
        return self if self is GOES_ON else Outcome(test & self.stops, test & self.waits)


GOES_ON = Outcome()


def any_outcome(outcomes: Sequence[Outcome]) -> Outcome:
    """It stops, or waits, when any of these does."""
    if all(outcome is GOES_ON for outcome in outcomes):
        return GOES_ON
    return Outcome(any_of([each.stops for each in outcomes]), any_of([each.waits for each in outcomes]))


type StepReader = Callable[[Walker, Scope, Config, str], Outcome]


class Library(NamedTuple):
    """What steps can call, and which of the changes that this makes anybody hears."""

    routines: Mapping[str, Routine]
    """Automations and scripts by entity id."""
    scripts: Mapping[str, Routine]
    """By action name, which stays when the entity is renamed."""
    heard: Container[Channel]


def part(config: Config, key: str) -> Any:
    """An automation's `triggers`, `conditions` or `actions`, in either spelling."""
    return config[key] if key in config else config.get(key[:-1])


class Walker:
    """Reads the steps of one automation or script."""

    def __init__(self, readers: Mapping[str, StepReader], library: Library, repeated_steps: int) -> None:
        self.readers, self.library = readers, library
        self.steps = 0
        self.repeated_steps = repeated_steps
        self.followed: dict[tuple[str, int], tuple[set[Formula], Formula]] = {}

    def block(
        self, outer: Scope, test: Formula, steps: Any, path: str, first: int = 0
    ) -> tuple[Outcome, Memory]:
        """Read steps that run if the test holds. A failed condition ends only this block."""
        scope = outer.enter(test)
        if scope.depth > limits.NESTING:
            raise limits.TooLargeError(f"Its blocks and scripts are nested more than {limits.NESTING} deep")
        passed, stops, waits = TRUE, [], []
        exits: list[tuple[Formula, Memory]] = []
        for index, step in enumerate(as_list(steps), first):
            if not scope.reaches():
                break
            self._count(scope)
            if (enabled := scope.enabled(step) if isinstance(step, dict) else TRUE) is FALSE:
                continue
            here = f"{path}/{index}"
            kind = (
                cv.determine_script_action(step)
                if isinstance(step, dict)
                else cv.SCRIPT_ACTION_CHECK_CONDITION
            )
            if kind == cv.SCRIPT_ACTION_CHECK_CONDITION:
                holds = self.branch(scope, read_condition(scope, step, here), here) | ~enabled
                exits.append((holds, scope.memory))
                passed, scope.guard = passed & holds, scope.guard & holds
                continue
            outcome = (
                self._step(scope, kind, step, here)
                if enabled is TRUE
                else self._maybe(scope, enabled, kind, step, here)
            )
            self.note_ids(scope, here)
            if outcome.waits is not FALSE:
                waits.append(passed & outcome.waits)
                scope.late |= outcome.waits
            if outcome.stops is not FALSE:
                stops.append(passed & outcome.stops)
                scope.guard &= ~outcome.stops
        memory = scope.memory
        for holds, earlier in reversed(exits if scope.depth > 1 else ()):
            memory = scope.merged(holds, memory, earlier)
        return Outcome(any_of(stops), any_of(waits)) if stops or waits else GOES_ON, memory

    def _count(self, scope: Scope) -> None:
        self.steps += 1
        self.repeated_steps -= len(scope.via) > 1
        if self.steps > limits.STEPS:
            raise limits.TooLargeError(f"With its scripts it has more than {limits.STEPS:,} steps")

    def _step(self, scope: Scope, kind: str, step: Config, path: str) -> Outcome:
        return self.readers[kind](self, scope, step, path)

    def _maybe(self, scope: Scope, test: Formula, kind: str, step: Config, path: str) -> Outcome:
        inner = scope.enter(test)
        outcome = self._step(inner, kind, step, path)
        scope.memory = scope.merged(test, inner.memory, scope.memory)
        return outcome.under(test)

    def branch(self, scope: Scope, test: Formula, path: str, turn: Formula = TRUE) -> Formula:
        """Record conditions that were just read."""
        self.note_ids(scope, path)
        if not scope.via:
            scope.reading.behaviour.branches.append(
                Branch(Location(scope.routine, path), scope.guard & turn, test, turn)
            )
        return test

    def note_ids(self, scope: Scope, path: str) -> None:
        """Record the trigger ids that templates have tested since the last call."""
        if tested := scope.reading.templates.tested_ids:
            if not scope.via:
                scope.reading.behaviour.tested_ids += [
                    (item, Location(scope.routine, path)) for item in tested
                ]
            tested.clear()
