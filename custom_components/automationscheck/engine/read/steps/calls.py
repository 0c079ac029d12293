"""Calls, and the scripts and automations that they run as part of their caller."""

from typing import Any

from ...config.nodes import Config
from ...domains.actions import PropertyWrite
from ...logic.formulas import FALSE, STATE, TRUE, Formula
from ...model.behaviour import Channel, ScriptCall, Step
from ...model.home import Routine
from ...model.messages import text
from ...templates.evaluate.symbols import ANY_NAME, UNDEFINED, Handle, Symbol, forced, mapping, unknown
from ..builder import BehaviourBuilder
from ..calls.action_call import ActionCall
from ..calls.flaws import inspect_call, inspect_settings
from ..calls.schema_requests import requests
from ..calls.script_fields import inspect_fields
from ..conditions.reader import read_conditions
from ..scope import Scope
from .waits import begin_pause
from .walker import GOES_ON, BlockOutcome, StepWalker

_SCRIPT_ACTIONS = frozenset({"script.turn_on", "script.turn_off", "script.toggle", "script.reload"})


def read_call(
    walker: StepWalker, scope: Scope, step: Config, path: str, *, written: bool = True
) -> BlockOutcome:
    """An action call, which may run a script or an automation. A device action is not `written`."""
    call, waits, reading = ActionCall(scope, step, path), FALSE, scope.reading
    catalog, response = reading.catalog, None
    if call.is_templated:
        inspect_settings(call)
    for test, action in call.names():
        script = catalog.script(action) if action and action.startswith("script.") else None
        if written and not script:
            inspect_call(call, action, test)
        if script:
            outer, reading.responses = reading.responses, []
            waits |= test & _run(walker, call, test, script, call.data())
            response = _response(reading.responses, script, reading) if test is TRUE else None
            reading.responses = outer
        elif action == "automation.trigger":
            targets, resolved = call.targets("automation")
            caller = call.step(action, test)
            caller.understood = caller.delegates = resolved
            for guard, entity_id, _ in targets:
                if automation := catalog.routine(entity_id):
                    waits |= (
                        test & guard & _run(walker, call, test & guard, automation, call.field("variables"))
                    )
        else:
            for guard, entity_id in call.perform(
                action, test, requests(call, action) if action and written else ()
            ):
                if script := catalog.routine(entity_id):
                    _start(walker, call, guard, script)
            if action and action.startswith("script.") and action not in _SCRIPT_ACTIONS:
                # A script that is not known here may well wait.
                begin_pause(scope, None, set())
                waits |= test
    reading.when += 1
    if not scope.memory.prompt:
        reading.instant = None
    if name := step.get("response_variable"):
        unread = unknown(("response", scope.routine.entity_id, path), when=reading.when)
        scope.define(**{str(name): response or unread})
    return GOES_ON if waits is FALSE else BlockOutcome(waits=waits)


def _response(responses: list[tuple[Formula, Any]], script: Routine, reading: BehaviourBuilder) -> Any:
    """Known if the script has no other end than its last step."""
    if len(responses) != 1 or not isinstance(responses[0][1], dict):
        return None
    steps = reading.sources.tree(script).block("sequence").nodes
    plain = steps and steps[-1].kind == "stop" and not any(step.role == "condition" for step in steps)
    return responses[0][1] if plain else None


def _start(walker: StepWalker, call: ActionCall, test: Formula, script: Routine) -> None:
    """`script.turn_on` does not wait for the script."""
    pause, reading = call.scope.memory.pause, call.scope.reading
    outer, reading.detached = reading.detached, True
    _run(walker, call, test, script, call.field("variables"), detached=True)
    call.scope.memory, reading.detached = call.scope.memory.with_pause(pause), outer


def _run(
    walker: StepWalker,
    call: ActionCall,
    test: Formula,
    routine: Routine,
    given: Any,
    *,
    detached: bool = False,
) -> Formula:
    """Read a script, or a triggered automation, as part of its caller. Returns when it waits."""
    scope, reading, entity_id, is_script = (
        call.scope,
        call.scope.reading,
        routine.entity_id,
        routine.is_script,
    )
    if routine is reading.routine or entity_id in scope.via:
        step = call.step(entity_id if is_script else "automation.trigger", test)
        if routine is reading.routine and not is_script:
            reading.recalls.append(step)
            step.guard &= _enter(call, TRUE, routine, given)[1]
        return FALSE
    key = None
    if walker.repeated_steps < 0 and scope.via:
        values = {name: forced(value) for name, value in given.items()} if isinstance(given, dict) else given
        key = (entity_id, unknown("given", mapping(values) if isinstance(values, dict) else values).key)
    if key and (followed := walker.followed.get(key)):
        if scope.guard & test not in followed[0] and reading.firings:
            reading.incomplete = text("limit_script_calls")
        return FALSE if followed[1] is FALSE else TRUE
    start = (
        call.step(entity_id, test) if is_script and reading.is_heard(Channel("state", entity_id)) else None
    )
    if start:
        call.write(start, TRUE, entity_id, [PropertyWrite(STATE, "on")])
    first, halted = len(reading.flaw_sites), len(reading.wait_steps)
    entry = scope.step(call.location, entity_id, test) if is_script and routine.drops_runs else None
    inner, allowed = _enter(call, test, routine, given)
    reading.called[routine] = None
    steps = reading.sources.tree(routine).block("sequence" if is_script else "actions")
    outcome, memory = walker.block(inner, allowed, steps.nodes)
    scope.reading.templates.tested_ids.clear()
    if is_script and (given or len(reading.flaw_sites) > first):
        inspect_fields(call, routine, {} if given is UNDEFINED else given, first)
    wait_steps = [
        wait_step for wait_step in reading.wait_steps[halted:] if wait_step.position < len(reading.steps)
    ]
    if entry and wait_steps:
        reading.script_calls.append(ScriptCall(routine, entry, given, tuple(wait_steps), detached))
    scope.memory = scope.merged(test & allowed, memory.with_names(scope.memory.names), scope.memory)
    if start:
        _end(call, start, test, entity_id, outcome.waits)
    if is_script and outcome.waits is not FALSE and scope.late is not TRUE:
        reading.lingering.append((routine, inner.guard & ~scope.late & outcome.waits))
    if key:
        walker.followed.setdefault(key, (set(), outcome.waits))[0].add(inner.guard)
    return allowed & outcome.waits


def _end(call: ActionCall, start: Step, test: Formula, script: str, waits: Formula) -> None:
    """A script is on until its last wait is over."""
    step = start
    if waits is not FALSE:
        step = call.step(script, test)
        step.late |= waits
    call.write(step, TRUE, script, [PropertyWrite(STATE, "off")])


def _enter(call: ActionCall, test: Formula, routine: Routine, given: Any) -> tuple[Scope, Formula]:
    """The scope in which a called routine starts, and when its conditions let it."""
    call.scope.note_ids(call.location.path)
    scope, config = call.scope.enter(test), routine.config
    scope.routine, scope.via, scope.depth = routine, (*scope.via, routine.entity_id), scope.depth - 1
    scope.caller = scope.caller or call.location
    names: dict[str, Any] = {"this": Handle("this", routine.entity_id)}
    if isinstance(given, dict):
        names |= given
        scope.reading.given |= {(routine, name): None for name in given}
    elif isinstance(given, Symbol) and given is not UNDEFINED:
        names[ANY_NAME] = True
    if routine.entity_id.startswith("automation."):
        names["trigger"] = {"platform": None}
    scope.memory, scope.path = scope.memory.with_names(names), "variables"
    scope.assign({**(config.get("trigger_variables") or {}), **(config.get("variables") or {})}, keep=names)
    allowed = TRUE
    if "trigger" in names and call.field("skip_condition") is False:
        allowed = read_conditions(scope, scope.reading.sources.tree(routine).block("conditions"))
    inherited = call.scope.memory.names.get("context") if routine.is_script else None
    scope.define(context=inherited or unknown(("context", routine.entity_id)))
    return scope, allowed
