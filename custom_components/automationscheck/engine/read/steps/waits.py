"""Reads `delay`, `wait_template` and `wait_for_trigger` steps."""

from math import inf
from typing import Any

from homeassistant.const import MAJOR_VERSION, MINOR_VERSION

from ...config.jinja import templates_in
from ...config.tree_nodes import Node
from ...domains.durations import seconds
from ...logic.formulas import FALSE, STATE, TRUE, Formula, Var, any_of
from ...model.behaviour import Firing, Pause, WaitStep
from ...model.location import Location
from ...templates.evaluate.symbols import UNDEFINED, ClosedRecord, options, unknown
from ..scope import NO_HELPERS, RunVariables, Scope
from ..template_result_types import wrong_results
from ..triggers.missed_trigger import endless_wait, late_wait
from ..triggers.reader import change_to, read_trigger
from .walker import GOES_ON, BlockOutcome, StepWalker

# Whether the `variables` of a trigger that ends a wait reach the run.
_PASSES_VARIABLES = (MAJOR_VERSION, MINOR_VERSION) >= (2026, 12)
_NOTHING = frozenset[str]()


def begin_pause(
    scope: Scope, length: float | None, watched: set[str], wait_step: WaitStep | None = None
) -> None:
    """Record that the run waits here, so that any state may have changed afterwards."""
    scope.builder.when += 1
    scope.builder.instant = None
    pause = Pause(length, scope.builder.when, frozenset(watched) if watched else _NOTHING, wait_step)
    if earlier := scope.run_vars.pause:
        total = None if length is None or earlier.seconds is None else length + earlier.seconds
        pause = Pause(total, earlier.since, earlier.watched | watched, wait_step)
    pause.resumed = scope.builder.when
    scope.run_vars = RunVariables(scope.run_vars.names, NO_HELPERS, pause, prompt=False)


def _record_wait(
    scope: Scope, step: Node, length: float | None, until: tuple[Firing, ...] | None, test: Formula | None
) -> WaitStep:
    builder, location, pause = scope.builder, Location(scope.routine, step.path), scope.run_vars.pause
    wait_step = WaitStep(
        location, scope.guard, length, until, test, pause, len(builder.steps), builder.detached
    )
    wait_step.may_time_out = length != inf and step.config.get("continue_on_timeout") is not False
    builder.wait_steps.append(wait_step)
    return wait_step


def read_delay(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """Read a `delay` step. A delay of zero does not count as a wait."""
    lengths = [(test, seconds(value)) for test, value in options(_duration(scope, step, "delay"))]
    waits = any_of([test for test, length in lengths if length != 0])
    if waits is not FALSE:
        known = [length for _, length in lengths if length is not None]
        wait_step = _record_wait(scope, step, None if lengths[1:] else lengths[0][1], None, None)
        wait_step.guard &= waits
        begin_pause(scope, max(known) if len(known) == len(lengths) else None, set(), wait_step)
    return BlockOutcome(waits=waits)


def read_wait(walker: StepWalker, scope: Scope, step: Node) -> BlockOutcome:
    """Read a `wait_template` or `wait_for_trigger` step, and define the `wait` variable."""
    key, enabled, test = ("wait", scope.routine.entity_id, step.path), [], None
    has_timeout = "timeout" in step.config
    timeout = seconds(_duration(scope, step, "timeout")) if has_timeout else inf
    if "wait_template" in step.config:
        if (test := scope.test(step.config["wait_template"], lenient=True)) is TRUE:
            scope.define(wait=ClosedRecord(completed=True, remaining=unknown(key) if has_timeout else None))
            return GOES_ON
        watched, until = {var.entity for var in test.reads}, change_to(test)
    else:
        until = []
        for index, trigger in enumerate(step.block("wait_for_trigger").nodes):
            scope.path = trigger.path
            scope.builder.wait_ids.append(str(trigger.config.get("id", index)))
            if scope.enabled(trigger.config) is not FALSE:
                until += read_trigger(scope, trigger)
                enabled.append(trigger)
        if enabled and not until and not has_timeout:
            scope.flag(endless_wait())
        elif until and all(_has_just_happened(scope, firing) for firing in until):
            scope.flag(late_wait(until[0]))
        watched = {str(firing.data.get("data.entity_id", firing.channel.name)) for firing in until}
    begin_pause(scope, None, watched, _record_wait(scope, step, timeout, tuple(until), test))
    fields = ("completed", "remaining", *(() if "wait_template" in step.config else ("trigger",)))
    scope.define(wait=ClosedRecord({name: unknown((key, name), when=scope.builder.when) for name in fields}))
    if _PASSES_VARIABLES:
        _take_variables(scope, step, enabled)
    return BlockOutcome(waits=TRUE)


def _has_just_happened(scope: Scope, firing: Firing) -> bool:
    """Whether the run has just set the awaited helper, or called a script that fired the awaited event."""
    if firing.channel.kind == "state":
        is_plain = firing.attribute == STATE and not firing.hold
        return is_plain and scope.run_vars.helpers.get(Var(firing.channel.name)) in firing.states
    # A run that fires the event itself may be telling older runs to stop, and waiting to be told so too.
    return not any(path.startswith("data.") for path in firing.data) and any(
        each.channel == firing.channel
        and each.guard is scope.guard
        and each.step.pause is scope.run_vars.pause is None
        and len(each.step.via) > len(scope.via)
        and each.step.arms == scope.builder.arms
        for each in scope.builder.signals
    )


def _duration(scope: Scope, step: Node, key: str) -> Any:
    value, sound = scope.checked(written := step.config[key])
    flaws = wrong_results(written, value, "duration", lambda each: seconds(each) is not None)
    for flaw in flaws if sound else ():
        scope.flag(flaw)
    scope.stop_on_error(step.config)
    return value


def _take_variables(scope: Scope, step: Node, triggers: list[Node]) -> None:
    """Define the `variables` of a wait's triggers. Each is unknown unless all exits give one constant."""
    given = [trigger.config.get("variables") or {} for trigger in triggers]
    if "timeout" in step.config and step.config.get("continue_on_timeout") is not False:
        given.append({})
    for name in {name: None for variables in given for name in variables}:
        first, *others = (variables.get(name, UNDEFINED) for variables in given)
        fixed = first is not UNDEFINED and not templates_in(first) and all(other == first for other in others)
        key = ("wait", scope.routine.entity_id, step.path, name)
        scope.define(**{name: first if fixed else unknown(key, when=scope.builder.when)})
        scope.builder.templates.id_names.discard(name)
