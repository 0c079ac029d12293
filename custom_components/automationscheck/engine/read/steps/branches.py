"""Steps that hold other steps, apart from loops."""

from typing import Any

from ...logic.formulas import TRUE, Formula
from ...model.catalog import as_list
from ...model.home import Config
from ..conditions import read_conditions
from ..scope import Scope, longer
from .walker import GOES_ON, Outcome, Walker, any_outcome


def _fork(
    walker: Walker, scope: Scope, arms: list[tuple[Any, str, Any, str]], otherwise: Any, path: str
) -> Outcome:
    """The first arm whose conditions hold. All conditions are looked at before any arm runs."""
    tested: list[tuple[Formula, Formula]] = []
    remaining = TRUE
    for conditions, where, _, _ in arms:
        if not scope.reaches(remaining):
            break
        test = walker.branch(scope, read_conditions(scope, conditions, where), where, remaining)
        tested.append((test, remaining & test))
        if otherwise or len(tested) < len(arms):
            remaining &= ~test
    when = scope.reading.when
    outcomes, memories = [], []
    for (_, taken), (_, _, steps, where) in zip(
        [*tested, (TRUE, remaining)], [*arms[: len(tested)], (None, "", otherwise, path)], strict=True
    ):
        latest, scope.reading.when = scope.reading.when, when
        outcome, memory = walker.block(scope, taken, steps, where) if steps else (GOES_ON, scope.memory)
        scope.reading.when = max(latest, scope.reading.when)
        outcomes.append(outcome.under(taken))
        memories.append(memory)
    memory = memories.pop()
    for (test, _), taken_memory in zip(reversed(tested), reversed(memories), strict=True):
        memory = scope.merged(test, taken_memory, memory)
    scope.memory = memory
    return any_outcome(outcomes)


def read_choose(walker: Walker, scope: Scope, step: Config, path: str) -> Outcome:
    """A `choose` step."""
    arms = [
        (
            arm.get("conditions"),
            f"{path}/choose/{n}/conditions",
            arm.get("sequence"),
            f"{path}/choose/{n}/sequence",
        )
        for n, arm in enumerate(as_list(step["choose"]))
    ]
    return _fork(walker, scope, arms, step.get("default"), f"{path}/default")


def read_if(walker: Walker, scope: Scope, step: Config, path: str) -> Outcome:
    """An `if` step."""
    arm = (step["if"], f"{path}/if", step.get("then"), f"{path}/then")
    return _fork(walker, scope, [arm], step.get("else"), f"{path}/else")


def read_sequence(walker: Walker, scope: Scope, step: Config, path: str) -> Outcome:
    """A `sequence` step."""
    outcome, scope.memory = walker.block(scope, TRUE, step["sequence"], f"{path}/sequence")
    return outcome


def read_parallel(walker: Walker, scope: Scope, step: Config, path: str) -> Outcome:
    """A wait in one arm holds back the steps after the block, but not the other arms."""
    outcomes = []
    before = pause = scope.memory.pause
    for index, arm in enumerate(as_list(step["parallel"])):
        where = f"{path}/parallel/{index}"
        if isinstance(arm, list):
            outcome, memory = walker.block(scope, TRUE, arm, where)
        else:
            outcome, memory = walker.block(scope, TRUE, [arm], f"{path}/parallel", index)
        outcomes.append(outcome)
        pause = longer(pause, memory.pause)
        scope.memory = memory._replace(pause=before)
    scope.memory = scope.memory._replace(pause=pause)
    return any_outcome(outcomes)
