"""Walks a sequence of steps, keeping track of guards, stops and waits."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from homeassistant.const import MAJOR_VERSION, MINOR_VERSION

from ... import limits
from ...config.tree_nodes import Block, Node
from ...logic.formulas import FALSE, TRUE, Formula, all_of, any_of
from ...model.behaviour import Branch, PathCondition, WrittenConditions
from ...model.location import Location
from ...model.messages import text
from ..conditions.reader import read_condition, read_each
from ..scope import RunVariables, Scope
from .idle_conditions import flag_idle_conditions


class BlockOutcome(NamedTuple):
    """The conditions under which a step or block stops the run or waits, once it is reached."""

    stops: Formula = FALSE
    waits: Formula = FALSE

    def under(self, test: Formula) -> BlockOutcome:
        """Return the outcome for a step that is taken only if the test holds."""
        return self if self is GOES_ON else BlockOutcome(test & self.stops, test & self.waits)


GOES_ON = BlockOutcome()


def any_outcome(outcomes: Sequence[BlockOutcome]) -> BlockOutcome:
    """Combine outcomes into one that stops or waits whenever any of them does."""
    if all(outcome is GOES_ON for outcome in outcomes):
        return GOES_ON
    return BlockOutcome(any_of([each.stops for each in outcomes]), any_of([each.waits for each in outcomes]))


# Whether a step's `enabled` is a limited template without variables.
_ENABLED_IS_LIMITED = (MAJOR_VERSION, MINOR_VERSION) < (2026, 11)

type StepReader = Callable[[StepWalker, Scope, Node], BlockOutcome]
type Tested = tuple[Formula, PathCondition | None, tuple[Node, ...]]
"""The result of reading conditions: their formula, the path condition after them, the enabled nodes."""


def branch(
    scope: Scope,
    path: str,
    tests: dict[Node, Formula],
    turn: Formula = TRUE,
    way: PathCondition | None = None,
) -> Tested:
    """Record conditions as a branch. `turn` and `way` state that no earlier option was taken."""
    scope.record_ids(path)
    test, way = all_of(tests.values()), way or scope.way
    for node, each in tests.items():
        way = PathCondition(WrittenConditions(scope.routine, (node,)), each, way)
    if not scope.via:
        context = scope.guard if turn is TRUE else scope.guard & turn
        scope.builder.branches.append(
            Branch(Location(scope.routine, path), scope.guard, context, test, turn, way)
        )
    return test, way, tuple(tests)


def read_branch(scope: Scope, block: Block, turn: Formula = TRUE, way: PathCondition | None = None) -> Tested:
    """Read a list of conditions and record it as a branch of the behaviour."""
    return branch(scope, block.path, read_each(scope, block.nodes), turn, way)


class StepWalker:
    """Reads the steps of one automation or script."""

    def __init__(self, readers: Mapping[str, StepReader], repeated_steps: int) -> None:
        self.readers = readers
        self.steps = 0
        self.repeated_steps = repeated_steps
        self.followed: dict[tuple[str, int], tuple[set[Formula], Formula]] = {}

    def block(
        self, outer: Scope, test: Formula, steps: Sequence[Node], way: PathCondition | None = None
    ) -> tuple[BlockOutcome, RunVariables]:
        """Read steps that run if the test holds. A failed condition ends only this block."""
        scope = outer.enter(test, way)
        if scope.depth > limits.NESTING:
            raise limits.TooLargeError(text("limit_nesting", limit=limits.NESTING))
        passed, stops, waits = TRUE, [], []
        exits: list[tuple[Formula, RunVariables]] = []
        builder = scope.builder
        for step in steps:
            if not scope.guard.firings & builder.bits:
                break
            self._count(scope)
            scope.path, enabled = step.path, TRUE
            if "enabled" in step.config:
                enabled = scope.enabled(
                    step.config, variables=not _ENABLED_IS_LIMITED, limited=_ENABLED_IS_LIMITED
                )
                if enabled is FALSE:
                    continue
            if step.role == "condition":
                test, way, _ = branch(scope, step.path, {step: read_condition(scope, step)})
                holds = test | ~enabled
                exits.append((holds, scope.run_vars))
                passed, scope.guard = passed & holds, scope.guard & holds
                scope.way = way if enabled is TRUE else scope.way
                continue
            if step.blocks and step is not steps[-1] and not scope.via:
                flag_idle_conditions(scope, step)
                scope.path = step.path
            builder.templates.notes.raises = FALSE
            read = self.readers[step.kind]
            outcome = read(self, scope, step) if enabled is TRUE else self._maybe(read, scope, enabled, step)
            if builder.templates.tested_ids:
                scope.record_ids(step.path)
            if outcome is GOES_ON:
                continue
            if outcome.waits is not FALSE:
                waits.append(passed & outcome.waits)
                scope.late |= outcome.waits
            if outcome.stops is not FALSE:
                stops.append(passed & outcome.stops)
                scope.guard &= ~outcome.stops
        run_vars = scope.run_vars
        for holds, earlier in reversed(exits) if exits and scope.depth > 1 else ():
            run_vars = scope.merged(holds, run_vars, earlier)
        return BlockOutcome(any_of(stops), any_of(waits)) if stops or waits else GOES_ON, run_vars

    def _count(self, scope: Scope) -> None:
        scope.builder.context.budget.spend(limits.STEP_WORK)
        self.steps += 1
        self.repeated_steps -= len(scope.via) > 1
        if self.steps > limits.STEPS:
            raise limits.TooLargeError(text("limit_steps", limit=limits.STEPS))

    def _maybe(self, read: StepReader, scope: Scope, test: Formula, step: Node) -> BlockOutcome:
        inner = scope.enter(test)
        outcome = read(self, inner, step)
        scope.run_vars = scope.merged(test, inner.run_vars, scope.run_vars)
        return outcome.under(test)
