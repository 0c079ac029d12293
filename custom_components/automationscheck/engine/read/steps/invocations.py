"""Calls, and the scripts and automations that they run as part of their caller."""

from typing import Any

from ...domains.actions import Write
from ...logic.formulas import FALSE, STATE, TRUE, Formula
from ...model.behaviour import Channel
from ...model.home import Config, Routine
from ...templates.symbols import ANY_NAME, UNDEFINED, Handle, Symbol, forced, mapping, unknown
from ..calls import ActionCall
from ..conditions import read_conditions
from ..scope import Scope
from .waits import begin_pause
from .walker import GOES_ON, Outcome, Walker, part

_SCRIPT_ACTIONS = frozenset({"script.turn_on", "script.turn_off", "script.toggle", "script.reload"})


def read_call(walker: Walker, scope: Scope, step: Config, path: str) -> Outcome:
    """An action call, which may run a script or an automation."""
    call, waits = ActionCall(scope, step, path, walker.library.heard), FALSE
    if "data" in step or "data_template" in step:
        call.note_trigger_ids()
    for test, action in call.names():
        if script := walker.library.scripts.get(action or ""):
            waits |= test & _run(walker, call, test, script, call.data())
        elif action == "automation.trigger":
            targets, resolved = call.targets("automation")
            caller = call.step(action, test)
            caller.understood = caller.delegates = resolved
            for guard, entity_id in targets:
                if automation := walker.library.routines.get(entity_id):
                    waits |= (
                        test & guard & _run(walker, call, test & guard, automation, call.field("variables"))
                    )
        else:
            for guard, entity_id in call.perform(action, test):
                if script := walker.library.routines.get(entity_id):
                    _start(walker, call, guard, script)
            if action and action.startswith("script.") and action not in _SCRIPT_ACTIONS:
                # A script that is not known here may well wait.
                begin_pause(scope, None, set())
                waits |= test
    scope.reading.when += 1
    if name := step.get("response_variable"):
        scope.define(
            **{str(name): unknown(("response", scope.routine.entity_id, path), when=scope.reading.when)}
        )
    return GOES_ON if waits is FALSE else Outcome(waits=waits)


def _start(walker: Walker, call: ActionCall, test: Formula, script: Routine) -> None:
    """`script.turn_on` does not wait for the script."""
    pause = call.scope.memory.pause
    _run(walker, call, test, script, call.field("variables"))
    call.scope.memory = call.scope.memory._replace(pause=pause)


def _run(walker: Walker, call: ActionCall, test: Formula, routine: Routine, given: Any) -> Formula:
    """Read a script, or a triggered automation, as part of its caller. Returns when it waits."""
    scope, behaviour, entity_id = call.scope, call.scope.reading.behaviour, routine.entity_id
    is_script = entity_id.startswith("script.")
    if routine is behaviour.routine or entity_id in scope.via:
        step = call.step(entity_id if is_script else "automation.trigger", test)
        if routine is behaviour.routine and not is_script:
            behaviour.recalls.append(step)
            step.guard &= _enter(walker, call, TRUE, routine, given)[1]
        return FALSE
    key = None
    if walker.repeated_steps < 0 and scope.via:
        values = {name: forced(value) for name, value in given.items()} if isinstance(given, dict) else given
        key = (entity_id, unknown("given", mapping(values) if isinstance(values, dict) else values).key)
    if key and (followed := walker.followed.get(key)):
        if scope.guard & test not in followed[0] and behaviour.firings:
            behaviour.incomplete = (
                "Its scripts call each other in too many ways; repeated calls were left out"
            )
        return FALSE if followed[1] is FALSE else TRUE
    if Channel("state", entity_id) in walker.library.heard and is_script:
        call.write(call.step(entity_id, test), TRUE, entity_id, [Write(STATE, "on"), Write(STATE, "off")])
    inner, allowed = _enter(walker, call, test, routine, given)
    steps = routine.config.get("sequence") if is_script else part(routine.config, "actions")
    outcome, memory = walker.block(inner, allowed, steps, "sequence" if is_script else "actions")
    scope.reading.templates.tested_ids.clear()
    scope.memory = scope.merged(test & allowed, memory._replace(names=scope.memory.names), scope.memory)
    if is_script and outcome.waits is not FALSE and scope.late is not TRUE:
        behaviour.lingering.append((routine, inner.guard & ~scope.late & outcome.waits))
    if key:
        walker.followed.setdefault(key, (set(), outcome.waits))[0].add(inner.guard)
    return allowed & outcome.waits


def _enter(
    walker: Walker, call: ActionCall, test: Formula, routine: Routine, given: Any
) -> tuple[Scope, Formula]:
    """The scope in which a called routine starts, and when its conditions let it."""
    walker.note_ids(call.scope, call.location.path)
    scope, config = call.scope.enter(test), routine.config
    scope.routine, scope.via, scope.depth = routine, (*scope.via, routine.entity_id), scope.depth - 1
    scope.caller = scope.caller or call.location
    names: dict[str, Any] = {"this": Handle("this", routine.entity_id)}
    if isinstance(given, dict):
        names |= given
    elif isinstance(given, Symbol) and given is not UNDEFINED:
        names[ANY_NAME] = True
    if routine.entity_id.startswith("automation."):
        names["trigger"] = {"platform": None}
    scope.memory = scope.memory._replace(names=names)
    scope.assign({**(config.get("trigger_variables") or {}), **(config.get("variables") or {})}, keep=names)
    if "trigger" in names and call.field("skip_condition") is False:
        return scope, read_conditions(scope, part(config, "conditions"), "conditions")
    return scope, TRUE
