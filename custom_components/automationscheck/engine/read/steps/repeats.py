"""The `repeat` step."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ... import limits
from ...config.nodes import Block, Node
from ...logic.formulas import FALSE, TRUE, Formula, all_of
from ...model.behaviour import RepeatLoop, WrittenConditions
from ...model.location import Location
from ...templates.evaluate.symbols import FAILED, UNDEFINED, mapping, options, unknown
from ..conditions.reader import read_conditions, read_each
from ..result_types import is_numeric, unfit
from ..scope import Scope
from .walker import GOES_ON, BlockOutcome, StepWalker, any_outcome, read_branch

_UNROLLED_COUNT = 4


def read_repeat(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """Short constant loops are read round by round, and others once."""
    config = step.config["repeat"]
    outer = scope.memory.names.get("repeat", UNDEFINED)
    items, sound = scope.checked(written := config.get("for_each", config.get("count")))
    need, fits = (
        ("number", is_numeric) if "count" in config else ("list", lambda each: isinstance(each, list))
    )
    for flaw in unfit(written, items, need, fits) if sound else ():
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
        scope.memory = scope.merged(test, inner.memory, scope.memory)
    scope.define(repeat=outer)
    return any_outcome(outcomes)


def _unrolled(
    walker: StepWalker, scope: Scope, items: list[Any] | tuple[Any, ...], steps: Block
) -> BlockOutcome:
    stops, waits = FALSE, FALSE
    for index, item in enumerate(items, 1):
        scope.define(
            repeat=mapping({"index": index, "first": index == 1, "last": index == len(items), "item": item})
        )
        outcome, scope.memory = walker.block(scope, ~stops, steps.nodes)
        stops, waits, scope.late = (
            stops | outcome.stops,
            waits | outcome.waits,
            scope.late | outcome.waits,
        )
    return BlockOutcome(stops, waits)


def _looped(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """Read the body once, for any round: what it assigns is unknown in it and after it."""
    reading, location = scope.reading, Location(scope.routine, f"{step.path}/repeat")
    identity = (scope.routine.entity_id, location.path)
    reading.instant = None
    changing = {name: unknown((identity, name)) for name in ("repeat", *assigned(step))}
    scope.define(**changing)
    entered, way = read_branch(scope, step.block("while"))[:2] if "while" in step.blocks else (TRUE, None)
    first, before, halted = len(reading.steps), scope.memory, len(reading.wait_steps)
    reading.when += 1
    outcome, memory = walker.block(scope, entered, step.block("sequence").nodes, way)
    scope.memory = replace(memory, names=before.names, helpers={})
    if memory.pause and memory.pause is not before.pause:
        scope.memory = scope.memory.with_pause(replace(memory.pause, last=None))
    reading.when += 1
    if block := step.blocks.get("while") or step.blocks.get("until"):
        tests = read_each(scope, block.nodes)
        test, holds = all_of(tests.values()), "while" in step.blocks
        scope.define(**{name: unknown((identity, name, "again")) for name in changing})
        counts = not _alike(test, read_conditions(scope, block))
        awaited = [wait_step.test for wait_step in reading.wait_steps[halted:]]
        # A wait for what is already so is none.
        hasty = outcome == GOES_ON or (outcome.stops is FALSE and awaited and None not in awaited)
        if hasty and not counts and not scope.via:
            clause, body = WrittenConditions(scope.routine, tuple(tests), holds), tuple(reading.steps[first:])
            reading.repeats.append(
                RepeatLoop(
                    location,
                    scope.guard & entered,
                    test if holds else ~test,
                    clause,
                    body,
                    all_of(filter(None, awaited)),
                )
            )
    return outcome.under(entered)


def _alike(first: Formula, second: Formula) -> bool:
    """Whether two readings of the same conditions rest on the same unknowns."""
    return [getattr(atom, "var", None) for atom in first.atoms] == [
        getattr(atom, "var", None) for atom in second.atoms
    ]


def assigned(step: Node) -> Iterator[str]:
    """The names that the steps inside it assign, at any depth."""
    for node in step.walk():
        if node.kind == "variables":
            yield from map(str, node.config["variables"])
        elif node.kind != "stop" and (name := node.config.get("response_variable")):
            yield str(name)
        elif node.kind in ("wait_template", "wait_for_trigger"):
            yield "wait"
        elif node.role == "trigger":
            yield from map(str, node.config.get("variables") or ())
