"""Delays and waits."""

from math import inf
from typing import Any

from homeassistant.const import MAJOR_VERSION, MINOR_VERSION

from ...config.jinja import templates_in
from ...config.nodes import Node
from ...logic.formulas import FALSE, TRUE, Formula, any_of
from ...model.behaviour import Firing, Pause, WaitStep
from ...model.location import Location
from ...templates.evaluate.symbols import UNDEFINED, ClosedRecord, options, unknown
from ..result_types import unfit
from ..scope import RunVariables, Scope, seconds
from ..triggers.reader import change_to, read_trigger
from .walker import GOES_ON, BlockOutcome, StepWalker

# Whether the `variables` of a trigger that ends a wait reach the run.
_PASSES_VARIABLES = (MAJOR_VERSION, MINOR_VERSION) >= (2026, 12)
_NOTHING = frozenset[str]()


def begin_pause(
    scope: Scope, length: float | None, watched: set[str], wait_step: WaitStep | None = None
) -> None:
    """From here on, anything may have changed."""
    scope.reading.when += 1
    scope.reading.instant = None
    pause = Pause(length, scope.reading.when, frozenset(watched) if watched else _NOTHING, wait_step)
    if earlier := scope.memory.pause:
        total = None if length is None or earlier.seconds is None else length + earlier.seconds
        pause = Pause(total, earlier.since, earlier.watched | watched, wait_step)
    scope.memory = RunVariables(scope.memory.names, {}, pause, prompt=False)


def _halt(
    scope: Scope, step: Node, length: float | None, until: tuple[Firing, ...] | None, test: Formula | None
) -> WaitStep:
    reading, location = scope.reading, Location(scope.routine, step.path)
    wait_step = WaitStep(
        location, scope.guard, length, until, test, scope.memory.pause, len(reading.steps), reading.detached
    )
    reading.wait_steps.append(wait_step)
    return wait_step


def read_delay(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """A delay of zero is none."""
    lengths = [(test, seconds(value)) for test, value in options(_duration(scope, step, "delay"))]
    waits = any_of([test for test, length in lengths if length != 0])
    if waits is not FALSE:
        known = [length for _, length in lengths if length is not None]
        wait_step = _halt(scope, step, None if lengths[1:] else lengths[0][1], None, None)
        wait_step.guard &= waits
        begin_pause(scope, max(known) if len(known) == len(lengths) else None, set(), wait_step)
    return BlockOutcome(waits=waits)


def read_wait(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """A `wait_template` or `wait_for_trigger` step."""
    key, heard, test = ("wait", scope.routine.entity_id, step.path), [], None
    timeout = seconds(_duration(scope, step, "timeout")) if _timed(step) else inf
    if "wait_template" in step.config:
        if (test := scope.test(step.config["wait_template"], lenient=True)) is TRUE:
            scope.define(wait=ClosedRecord(completed=True, remaining=unknown(key) if _timed(step) else None))
            return GOES_ON
        watched, until = {var.entity for var in test.reads}, change_to(test)
    else:
        until = []
        for index, trigger in enumerate(step.block("wait_for_trigger").nodes):
            scope.path = trigger.path
            scope.reading.wait_ids.append(str(trigger.config.get("id", index)))
            if scope.enabled(trigger.config) is not FALSE:
                until += read_trigger(scope, trigger)
                heard.append(trigger)
        watched = {str(firing.data.get("data.entity_id", firing.channel.name)) for firing in until}
    begin_pause(scope, None, watched, _halt(scope, step, timeout, tuple(until), test))
    fields = ("completed", "remaining", *(() if "wait_template" in step.config else ("trigger",)))
    scope.define(wait=ClosedRecord({name: unknown((key, name), when=scope.reading.when) for name in fields}))
    if _PASSES_VARIABLES:
        _take_variables(scope, step, heard)
    return BlockOutcome(waits=TRUE)


def _duration(scope: Scope, step: Node, key: str) -> Any:
    value, sound = scope.checked(written := step.config[key])
    for flaw in unfit(written, value, "duration", lambda each: seconds(each) is not None) if sound else ():
        scope.flag(flaw)
    scope.survive(step.config)
    return value


def _timed(step: Node) -> bool:
    return "timeout" in step.config


def _take_variables(scope: Scope, step: Node, triggers: list[Node]) -> None:
    """A variable is known only if every way past the wait gives it the same fixed value."""
    given = [trigger.config.get("variables") or {} for trigger in triggers]
    if _timed(step) and step.config.get("continue_on_timeout") is not False:
        given.append({})
    for name in {name: None for variables in given for name in variables}:
        first, *others = (variables.get(name, UNDEFINED) for variables in given)
        fixed = first is not UNDEFINED and not templates_in(first) and all(other == first for other in others)
        key = ("wait", scope.routine.entity_id, step.path, name)
        scope.define(**{name: first if fixed else unknown(key, when=scope.reading.when)})
        scope.reading.templates.id_names.discard(name)
