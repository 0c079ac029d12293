"""Delays and waits."""

from typing import Any

from homeassistant.const import MAJOR_VERSION, MINOR_VERSION

from ...logic.formulas import FALSE, TRUE, any_of
from ...model.behaviour import Pause
from ...syntax.jinja import sites_in
from ...syntax.nodes import Node
from ...templates.symbols import UNDEFINED, Fixed, options, unknown
from ..needs import unfit
from ..scope import Memory, Scope, seconds
from ..triggers import read_trigger
from .walker import GOES_ON, Outcome, Walker

# Whether the `variables` of a trigger that ends a wait reach the run.
_PASSES_VARIABLES = (MAJOR_VERSION, MINOR_VERSION) >= (2026, 12)


def begin_pause(scope: Scope, length: float | None, watched: set[str]) -> None:
    """From here on, anything may have changed."""
    scope.reading.when += 1
    scope.reading.instant = None
    pause = Pause(length, scope.reading.when, frozenset(watched))
    if earlier := scope.memory.pause:
        total = None if length is None or earlier.seconds is None else length + earlier.seconds
        pause = Pause(total, earlier.since, earlier.watched | watched)
    scope.memory = Memory(scope.memory.names, {}, pause, prompt=False)


def read_delay(walker: Walker, scope: Scope, step: Node) -> Outcome:
    """A delay of zero is none."""
    lengths = [(test, seconds(value)) for test, value in options(_duration(scope, step, "delay"))]
    waits = any_of([test for test, length in lengths if length != 0])
    if waits is not FALSE:
        known = [length for _, length in lengths if length is not None]
        begin_pause(scope, max(known) if len(known) == len(lengths) else None, set())
    return Outcome(waits=waits)


def read_wait(walker: Walker, scope: Scope, step: Node) -> Outcome:
    """A `wait_template` or `wait_for_trigger` step."""
    key, heard = ("wait", scope.routine.entity_id, step.path), []
    if _timed(step):
        _duration(scope, step, "timeout")
    if "wait_template" in step.config:
        if (test := scope.test(step.config["wait_template"], lenient=True)) is TRUE:
            scope.define(wait=Fixed(completed=True, remaining=unknown(key) if _timed(step) else None))
            return GOES_ON
        watched = {var.entity for var in test.reads}
    else:
        watched = set()
        for index, trigger in enumerate(step.block("wait_for_trigger").nodes):
            scope.path = trigger.path
            scope.reading.wait_ids.append(str(trigger.config.get("id", index)))
            if scope.enabled(trigger.config) is not FALSE:
                firings = read_trigger(scope, trigger)
                watched |= {str(f.data.get("data.entity_id", f.channel.name)) for f in firings}
                heard.append(trigger)
    begin_pause(scope, None, watched)
    fields = ("completed", "remaining", *(() if "wait_template" in step.config else ("trigger",)))
    scope.define(wait=Fixed({name: unknown((key, name), when=scope.reading.when) for name in fields}))
    if _PASSES_VARIABLES:
        _take_variables(scope, step, heard)
    return Outcome(waits=TRUE)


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
        fixed = first is not UNDEFINED and not sites_in(first) and all(other == first for other in others)
        key = ("wait", scope.routine.entity_id, step.path, name)
        scope.define(**{name: first if fixed else unknown(key, when=scope.reading.when)})
        scope.reading.templates.id_names.discard(name)
