"""Steps that hold other steps, apart from loops."""

from collections.abc import Iterable

from ...config.nodes import Block, Node
from ...logic.formulas import TRUE, Formula
from ...model.behaviour import PathCondition, WrittenConditions
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.messages import text
from ...templates.evaluate.symbols import unknown
from ...templates.lint.inspector import NEVER
from ..scope import Scope, longer
from .repeats import assigned
from .walker import GOES_ON, BlockOutcome, StepWalker, any_outcome, read_branch


def _fork(
    walker: StepWalker, scope: Scope, arms: list[tuple[Block, Block]], otherwise: Block
) -> BlockOutcome:
    """The first arm whose conditions hold. All conditions are looked at before any arm runs."""
    tests: list[Formula] = []
    ways: list[tuple[Formula, Iterable[Node], PathCondition | None]] = []
    remaining, passed_over, last_resort = TRUE, scope.way, otherwise.nodes
    for conditions, steps in arms:
        if not scope.reaches(remaining):
            break
        test, way, enabled = read_branch(scope, conditions, remaining, passed_over)
        tests.append(test)
        ways.append((remaining & test, steps.nodes, way))
        if last_resort or len(tests) < len(arms):
            remaining &= (fails := ~test)
            passed_over = PathCondition(WrittenConditions(scope.routine, enabled, False), fails, passed_over)
    ways.append((remaining, last_resort, passed_over))
    reading, outcomes, memories = scope.reading, [], []
    when = latest = reading.when
    for taken, nodes, way in ways:
        reading.when = when
        outcome, memory = walker.block(scope, taken, nodes, way) if nodes else (GOES_ON, scope.memory)
        latest = max(latest, reading.when)
        if outcome is not GOES_ON:
            outcomes.append(outcome.under(taken))
        memories.append(memory)
    reading.when = latest
    memory = memories.pop()
    for test, taken_memory in zip(reversed(tests), reversed(memories), strict=True):
        memory = scope.merged(test, taken_memory, memory)
    scope.memory = memory
    return any_outcome(outcomes) if outcomes else GOES_ON


def read_choose(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """A `choose` step."""
    options = step.block("choose").nodes
    arms = [(option.block("conditions"), option.block("sequence")) for option in options]
    _note_open_option(scope, options)
    return _fork(walker, scope, arms, step.block("default"))


def _note_open_option(scope: Scope, options: tuple[Node, ...]) -> None:
    """Disabling an option's conditions does not disable the option: it is then always taken."""
    for number, option in enumerate(options[:-1], 1):
        conditions = option.block("conditions").nodes
        if conditions and all(node.config.get("enabled") is False for node in conditions):
            reason, scope.path = text("open_option", number=number), options[number].path
            advice, details = text("open_option_advice", number=number), {"reason": reason}
            scope.flag(Flaw(NEVER, "open option", reason, Severity.WARNING, advice, details, fragile=True))
            return


def read_if(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """An `if` step."""
    return _fork(walker, scope, [(step.block("if"), step.block("then"))], step.block("else"))


def read_sequence(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """A `sequence` step."""
    outcome, scope.memory = walker.block(scope, TRUE, step.block("sequence").nodes)
    return outcome


def read_parallel(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """A wait in one arm holds back the steps after the block, but not the other arms."""
    outcomes = []
    # An arm may wait for what another assigns.
    later = [name for arm in step.block("parallel").nodes[1:] for name in assigned(arm)]
    scope.define(**{name: unknown((step.path, name)) for name in later if name not in scope.memory.names})
    before = pause = scope.memory.pause
    outer = scope.reading.arms
    for number, arm in enumerate(step.block("parallel").nodes):
        scope.reading.arms = (*outer, (step, number))
        outcome, memory = walker.block(scope, TRUE, [arm])
        outcomes.append(outcome)
        pause = longer(pause, memory.pause)
        scope.memory = memory.with_pause(before)
    scope.memory, scope.reading.arms = scope.memory.with_pause(pause), outer
    return any_outcome(outcomes)
