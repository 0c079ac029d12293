"""Reads `repeat` steps."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ... import limits
from ...config.tree_nodes import Block, Node
from ...logic.formulas import ANY_FIRING, FALSE, TRUE, Formula, Rewriter, all_of
from ...model.behaviour import RepeatLoop, WrittenConditions
from ...model.location import Location
from ...templates.evaluate.symbols import FAILED, UNDEFINED, mapping, options, unknown
from ..conditions.reader import read_conditions, read_each
from ..scope import NO_HELPERS, Scope
from ..template_result_types import is_numeric, wrong_results
from .walker import GOES_ON, BlockOutcome, StepWalker, any_outcome, read_branch

_UNROLLED_COUNT = 4


def read_repeat(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """Read a `repeat` step. A short constant loop is unrolled, and any other body is read once."""
    config = step.config["repeat"]
    outer = scope.run_vars.names.get("repeat", UNDEFINED)
    items, sound = scope.checked(written := config.get("for_each", config.get("count")))
    need, fits = ("number", is_numeric) if "count" in config else ("list", lambda v: isinstance(v, list))
    for flaw in wrong_results(written, items, need, fits) if sound else ():
        scope.flag(flaw)
    outcomes = []
    for test, option in options(items):
        if option is FAILED or not scope.reaches(test):
            continue
        if "count" in config and str(option).isdecimal() and int(option) <= _UNROLLED_COUNT:
            option = [None] * int(option)
        inner = scope.enter(test)
        if isinstance(option, (list, tuple)) and len(option) <= limits.UNROLLED:
            outcome = _unrolled(walker, inner, option, step.block("sequence"))
        else:
            outcome = _looped(walker, inner, step)
        outcomes.append(outcome.under(test))
        scope.run_vars = scope.merged(test, inner.run_vars, scope.run_vars)
    scope.define(repeat=outer)
    return any_outcome(outcomes)


def _unrolled(walker: StepWalker, scope: Scope, items: Sequence[Any], steps: Block) -> BlockOutcome:
    stops, waits = FALSE, FALSE
    for index, item in enumerate(items, 1):
        repeat = {"index": index, "first": index == 1, "last": index == len(items), "item": item}
        scope.define(repeat=mapping(repeat))
        outcome, scope.run_vars = walker.block(scope, ~stops, steps.nodes)
        stops, waits = stops | outcome.stops, waits | outcome.waits
        scope.late |= outcome.waits
    return BlockOutcome(stops, waits)


def _looped(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """Read a loop's body once for all iterations. Variables that it assigns become unknown."""
    builder, location = scope.builder, Location(scope.routine, f"{step.path}/repeat")
    identity = (scope.routine.entity_id, location.path)
    builder.instant = None
    changing = {name: unknown((identity, name)) for name in ("repeat", *assigned(step))}
    scope.define(**changing)
    entered, way = read_branch(scope, step.block("while"))[:2] if "while" in step.blocks else (TRUE, None)
    first, before, first_wait = len(builder.steps), scope.run_vars, len(builder.wait_steps)
    begun = builder.when = builder.when + 1
    outcome, run_vars = walker.block(scope, entered, step.block("sequence").nodes, way)
    each_round = Rewriter(lambda var: var.at(begun) if var.when == begun - 1 else var)
    retested = entered if entered.firings != ANY_FIRING else each_round(entered)
    for inner in builder.steps[first:]:
        inner.loop_test = retested & (inner.loop_test or TRUE)
    if outcome.waits is not FALSE:
        builder.mark_stale(first, begun)
    scope.run_vars = replace(run_vars, names=before.names, helpers=NO_HELPERS)
    if run_vars.pause and run_vars.pause is not before.pause:
        scope.run_vars = scope.run_vars.with_pause(replace(run_vars.pause, last=None))
    builder.when += 1
    if block := step.blocks.get("while") or step.blocks.get("until"):
        tests = read_each(scope, block.nodes)
        test, holds = all_of(tests.values()), "while" in step.blocks
        scope.define(**{name: unknown((identity, name, "again")) for name in changing})
        counts = not _alike(test, read_conditions(scope, block))
        awaited = [wait_step.test for wait_step in builder.wait_steps[first_wait:]]
        # A wait for a condition that already holds takes no time.
        never_waits = outcome == GOES_ON or (outcome.stops is FALSE and awaited and None not in awaited)
        if never_waits and not counts and not scope.via:
            clause, body = WrittenConditions(scope.routine, tuple(tests), holds), tuple(builder.steps[first:])
            again, awaits = test if holds else ~test, all_of(filter(None, awaited))
            builder.repeats.append(RepeatLoop(location, scope.guard & entered, again, clause, body, awaits))
    return outcome.under(entered)


def _alike(first: Formula, second: Formula) -> bool:
    """Whether two evaluations of the same conditions depend on the same variables."""
    ones, others = ([getattr(atom, "var", None) for atom in each.atoms] for each in (first, second))
    return ones == others


def assigned(step: Node) -> Iterator[str]:
    """Yield the names of the variables that a step and the steps nested in it assign."""
    for node in step.walk():
        if node.kind == "variables":
            yield from map(str, node.config["variables"])
        elif node.kind != "stop" and (name := node.config.get("response_variable")):
            yield str(name)
        elif node.kind in ("wait_template", "wait_for_trigger"):
            yield "wait"
        elif node.role == "trigger":
            yield from map(str, node.config.get("variables") or ())
