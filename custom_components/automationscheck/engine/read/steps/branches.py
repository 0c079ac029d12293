"""Reads the steps that contain other steps: `choose`, `if`, `sequence` and `parallel`."""

from collections.abc import Sequence

from ...config.tree_nodes import Block, Node
from ...logic.formulas import TRUE, Formula
from ...model.behaviour import Branch, PathCondition, WrittenConditions
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.location import Location
from ...model.messages import text
from ...templates.evaluate.symbols import unknown
from ...templates.lint.inspector import NEVER
from ..scope import Scope, longer
from .repeats import assigned
from .walker import GOES_ON, BlockOutcome, StepWalker, any_outcome, read_branch


def _fork(walker: StepWalker, scope: Scope, arms: list[tuple[Block, Block]], default: Block) -> BlockOutcome:
    """Read branches of which the first matching one runs. All conditions are read before any steps."""
    tests: list[Formula] = []
    ways: list[tuple[Formula, Sequence[Node], PathCondition | None]] = []
    remaining, passed_over, default_steps = TRUE, scope.way, default.nodes
    for conditions, steps in arms:
        if not scope.reaches(remaining):
            break
        test, way, enabled = read_branch(scope, conditions, remaining, passed_over)
        tests.append(test)
        ways.append((remaining & test, steps.nodes, way))
        if default_steps or len(tests) < len(arms):
            remaining &= (fails := ~test)
            passed_over = PathCondition(WrittenConditions(scope.routine, enabled, False), fails, passed_over)
    ways.append((remaining, default_steps, passed_over))
    if default_steps and not scope.via:
        location, guard = Location(scope.routine, default.path), scope.guard
        scope.builder.branches.append(Branch(location, guard, guard, remaining, TRUE, passed_over, True))
    builder, outcomes, branch_vars = scope.builder, [], []
    when = latest = builder.when
    for taken, nodes, way in ways:
        builder.when = when
        outcome, run_vars = walker.block(scope, taken, nodes, way) if nodes else (GOES_ON, scope.run_vars)
        latest = max(latest, builder.when)
        if outcome is not GOES_ON:
            outcomes.append(outcome.under(taken))
        branch_vars.append(run_vars)
    builder.when = latest
    run_vars = branch_vars.pop()
    for test, taken_vars in zip(reversed(tests), reversed(branch_vars), strict=True):
        run_vars = scope.merged(test, taken_vars, run_vars)
    scope.run_vars = run_vars
    return any_outcome(outcomes) if outcomes else GOES_ON


def read_choose(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """Read a `choose` step with its options and its default."""
    options = step.block("choose").nodes
    arms = [(option.block("conditions"), option.block("sequence")) for option in options]
    _note_open_option(scope, options)
    return _fork(walker, scope, arms, step.block("default"))


def _note_open_option(scope: Scope, options: tuple[Node, ...]) -> None:
    """Flag the `choose` options that never run because an earlier one has only disabled conditions."""
    for number, option in enumerate(options[:-1], 1):
        conditions = option.block("conditions").nodes
        if conditions and all(node.config.get("enabled") is False for node in conditions):
            reason, scope.path = text("open_option", number=number), options[number].path
            advice, details = text("open_option_advice", number=number), {"reason": reason}
            scope.flag(Flaw(NEVER, "open option", reason, Severity.WARNING, advice, details, fragile=True))
            return


def read_if(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """Read an `if` step with its `then` and `else` blocks."""
    return _fork(walker, scope, [(step.block("if"), step.block("then"))], step.block("else"))


def read_sequence(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """Read the steps nested in a `sequence` step."""
    outcome, scope.run_vars = walker.block(scope, TRUE, step.block("sequence").nodes)
    return outcome


def read_parallel(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """Read a `parallel` step. A wait in one branch delays the later steps, but not the other branches."""
    outcomes = []
    # A branch may wait for a variable that another branch assigns.
    later = [name for arm in step.block("parallel").nodes[1:] for name in assigned(arm)]
    scope.define(**{name: unknown((step.path, name)) for name in later if name not in scope.run_vars.names})
    before = pause = scope.run_vars.pause
    outer = scope.builder.arms
    for number, arm in enumerate(step.block("parallel").nodes):
        scope.builder.arms = (*outer, (step, number))
        outcome, run_vars = walker.block(scope, TRUE, [arm])
        outcomes.append(outcome)
        pause = longer(pause, run_vars.pause)
        scope.run_vars = run_vars.with_pause(before)
    scope.run_vars, scope.builder.arms = scope.run_vars.with_pause(pause), outer
    return any_outcome(outcomes)
