"""Delays and waits."""

from ...logic.formulas import FALSE, TRUE, any_of
from ...model.behaviour import Pause
from ...syntax.nodes import Node
from ...templates.symbols import options, unknown
from ..scope import Memory, Scope, seconds
from ..triggers import read_trigger
from .walker import GOES_ON, Outcome, Walker


def begin_pause(scope: Scope, length: float | None, watched: set[str]) -> None:
    """From here on, anything may have changed."""
    scope.reading.when += 1
    pause = Pause(length, scope.reading.when, frozenset(watched))
    if earlier := scope.memory.pause:
        total = None if length is None or earlier.seconds is None else length + earlier.seconds
        pause = Pause(total, earlier.since, earlier.watched | watched)
    scope.memory = Memory(scope.memory.names, {}, pause, prompt=False)


def read_delay(walker: Walker, scope: Scope, step: Node) -> Outcome:
    """A delay of zero is none."""
    delay = step.config["delay"]
    lengths = [(test, seconds(value)) for test, value in options(scope.value(delay))]
    waits = any_of([test for test, length in lengths if length != 0])
    if waits is not FALSE:
        known = [length for _, length in lengths if length is not None]
        begin_pause(scope, max(known) if len(known) == len(lengths) else None, set())
    return Outcome(waits=waits)


def read_wait(walker: Walker, scope: Scope, step: Node) -> Outcome:
    """A `wait_template` or `wait_for_trigger` step."""
    if "wait_template" in step.config:
        if (test := scope.test(step.config["wait_template"], step.path)) is TRUE:
            return GOES_ON
        watched = {var.entity for var in test.reads}
    else:
        watched = set()
        for index, trigger in enumerate(step.block("wait_for_trigger").nodes):
            scope.reading.wait_ids.append(str(trigger.config.get("id", index)))
            if scope.enabled(trigger.config) is not FALSE:
                firings = read_trigger(scope, trigger)
                watched |= {str(f.data.get("data.entity_id", f.channel.name)) for f in firings}
    begin_pause(scope, None, watched)
    scope.define(wait=unknown(("wait", scope.routine.entity_id, step.path), when=scope.reading.when))
    return Outcome(waits=TRUE)
