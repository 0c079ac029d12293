"""Reads action call steps, following called scripts and triggered automations as part of the caller."""

from typing import Any

from ...config.tree_nodes import Config
from ...domains.actions import PropertyWrite
from ...logic.formulas import FALSE, STATE, TRUE, Formula
from ...model.behaviour import Channel, ScriptCall, Step, UnreadCall
from ...model.home import Routine
from ...model.messages import text
from ...templates.evaluate.symbols import ANY_NAME, UNDEFINED, Handle, Symbol, forced, mapping, unknown
from ..behaviour_builder import BehaviourBuilder
from ..calls.action_call import ActionCall
from ..calls.flaws import inspect_call, inspect_settings, wrong_responses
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
    """Read an action call and any script or automation it runs. `written` is false for a device action."""
    call, waits, builder = ActionCall(scope, step, path), FALSE, scope.builder
    catalog, response = builder.catalog, None
    if call.is_templated:
        inspect_settings(call)
    for test, action in call.names():
        script = catalog.script(action) if action and action.startswith("script.") else None
        if written and not script:
            inspect_call(call, action, test)
        if script:
            outer, builder.responses = builder.responses, []
            waits |= test & _run(walker, call, test, script, call.data())
            if step.get("response_variable") and action:
                for flaw in wrong_responses(action, builder.responses):
                    scope.flag(flaw)
            response = _response(builder.responses, script, builder) if test is TRUE else None
            builder.responses = outer
        elif action == "automation.trigger":
            targets, resolved = call.targets("automation")
            caller = call.step(action, test)
            caller.understood = caller.delegates = resolved
            caller.unread = None if resolved else UnreadCall("automation")
            for guard, entity_id, _ in targets:
                if automation := catalog.routine(entity_id):
                    taken = test & guard
                    waits |= taken & _run(walker, call, taken, automation, call.field("variables"))
        else:
            asked = requests(call, action) if action and written else ()
            for guard, entity_id in call.perform(action, test, asked):
                if script := catalog.routine(entity_id):
                    _start(walker, call, guard, script)
            while call.passed_on:
                guard, steps = call.passed_on.pop(0)
                waits |= test & guard & _run(walker, call, test & guard, steps, unknown(("command", path)))
            if action and action.startswith("script.") and action not in _SCRIPT_ACTIONS:
                # A script that is not known here may well wait.
                begin_pause(scope, None, set())
                waits |= test
    builder.when += 1
    if not scope.run_vars.prompt:
        builder.instant = None
    if name := step.get("response_variable"):
        unread = unknown(("response", scope.routine.entity_id, path), when=builder.when)
        scope.define(**{str(name): response or unread})
    return GOES_ON if waits is FALSE else BlockOutcome(waits=waits)


def _response(responses: list[tuple[Formula, Any]], script: Routine, builder: BehaviourBuilder) -> Any:
    """Return a script's response if its only exit is a final `stop` step, otherwise None."""
    if len(responses) != 1 or not isinstance(responses[0][1], dict):
        return None
    steps = builder.context.tree(script).block("sequence").nodes
    plain = steps and steps[-1].kind == "stop" and not any(step.role == "condition" for step in steps)
    return responses[0][1] if plain else None


def _start(walker: StepWalker, call: ActionCall, test: Formula, script: Routine) -> None:
    """Read a script started by `script.turn_on`, which the caller does not wait for."""
    pause, builder = call.scope.run_vars.pause, call.scope.builder
    outer, builder.detached = builder.detached, True
    _run(walker, call, test, script, call.field("variables"), detached=True)
    call.scope.run_vars, builder.detached = call.scope.run_vars.with_pause(pause), outer


def _run(
    walker: StepWalker,
    call: ActionCall,
    test: Formula,
    routine: Routine,
    given: Any,
    *,
    detached: bool = False,
) -> Formula:
    """Read a script or triggered automation inside its caller, and return the formula for it waiting."""
    scope, builder = call.scope, call.scope.builder
    entity_id, is_script = routine.entity_id, routine.is_script
    if routine.kind == "template" and entity_id in scope.via:
        return FALSE  # Its steps command the entity itself.
    if routine is builder.routine or entity_id in scope.via:
        step = call.step(entity_id if is_script else "automation.trigger", test)
        step.unread = UnreadCall(routine.kind, frozenset({entity_id}))
        if routine is builder.routine and not is_script:
            builder.recalls.append(step)
            step.guard &= _enter(call, TRUE, routine, given)[1]
        return FALSE
    key = None
    if walker.repeated_steps < 0 and scope.via:
        values = {name: forced(value) for name, value in given.items()} if isinstance(given, dict) else given
        key = (entity_id, unknown("given", mapping(values) if isinstance(values, dict) else values).key)
    if key and (followed := walker.followed.get(key)):
        if scope.guard & test not in followed[0] and builder.firings:
            builder.incomplete = text("limit_script_calls")
        return FALSE if followed[1] is FALSE else TRUE
    is_heard = routine.kind == "script" and builder.is_heard(Channel("state", entity_id))
    start = call.step(entity_id, test) if is_heard else None
    if start:
        call.write(start, TRUE, entity_id, [PropertyWrite(STATE, "on")])
    first, first_wait = len(builder.flaw_sites), len(builder.wait_steps)
    entry = (
        scope.step(call.location, entity_id, test)
        if routine.kind == "script" and routine.drops_runs
        else None
    )
    is_queued = routine.config.get("mode") == "queued"
    inner, allowed = _enter(call, test, routine, given)
    begun = builder.when = builder.when + is_queued
    first_step, builder.called[routine] = len(builder.steps), None
    steps = builder.context.tree(routine).block("sequence" if is_script else "actions")
    outcome, run_vars = walker.block(inner, allowed, steps.nodes)
    if is_queued and outcome.waits is not FALSE:
        builder.mark_stale(first_step, begun)
    scope.builder.templates.tested_ids.clear()
    if is_script and (given or len(builder.flaw_sites) > first):
        inspect_fields(call, routine, {} if given is UNDEFINED else given, first)
    if entry and (waits := builder.wait_steps[first_wait:]):
        followed_by_steps = tuple(each for each in waits if each.position < len(builder.steps))
        builder.script_calls.append(
            ScriptCall(
                routine, entry, given, followed_by_steps or tuple(waits), bool(followed_by_steps), detached
            )
        )
    scope.run_vars = scope.merged(test & allowed, run_vars.with_names(scope.run_vars.names), scope.run_vars)
    if start:
        _end(call, start, test, entity_id, outcome.waits)
    if routine.kind == "script" and outcome.waits is not FALSE and scope.late is not TRUE:
        builder.lingering.append((routine, inner.guard & ~scope.late & outcome.waits))
    if key:
        walker.followed.setdefault(key, (set(), outcome.waits))[0].add(inner.guard)
    return allowed & outcome.waits


def _end(call: ActionCall, start: Step, test: Formula, script: str, waits: Formula) -> None:
    """Record that a script's entity turns off, which happens after its last wait."""
    step = start
    if waits is not FALSE:
        step = call.step(script, test)
        step.late |= waits
    call.write(step, TRUE, script, [PropertyWrite(STATE, "off")])


def _enter(call: ActionCall, test: Formula, routine: Routine, given: Any) -> tuple[Scope, Formula]:
    """Return the scope in which a called routine starts, and the formula for its conditions passing."""
    call.scope.record_ids(call.location.path)
    scope, config = call.scope.enter(test), routine.config
    scope.routine, scope.via, scope.depth = routine, (*scope.via, routine.entity_id), scope.depth - 1
    scope.caller = scope.caller or call.location
    names: dict[str, Any] = {"this": Handle("this", routine.entity_id)}
    if isinstance(given, dict):
        names |= given
        scope.builder.given |= {(routine, name): None for name in given}
    elif isinstance(given, Symbol) and given is not UNDEFINED:
        names[ANY_NAME] = True
    if routine.entity_id.startswith("automation."):
        names["trigger"] = {"platform": None}
    scope.run_vars, scope.path = scope.run_vars.with_names(names), "variables"
    scope.assign({**(config.get("trigger_variables") or {}), **(config.get("variables") or {})}, keep=names)
    allowed = TRUE
    if "trigger" in names and call.field("skip_condition") is False:
        allowed = read_conditions(scope, scope.builder.context.tree(routine).block("conditions"))
    inherited = call.scope.run_vars.names.get("context") if routine.is_script else None
    scope.define(context=inherited or unknown(("context", routine.entity_id)))
    return scope, allowed
