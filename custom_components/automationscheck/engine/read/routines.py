"""Reads one automation or script, from its triggers to its steps, into a `Behaviour`."""

from functools import partial
from typing import Any

from .. import limits
from ..config.tree_nodes import Block, Node
from ..logic.formulas import FALSE, STATE, TRUE, Formula, In, Var, fired
from ..logic.special_variables import LAST_CHANGED, LAST_TRIGGERED, SOME_PARENT
from ..logic.value_sets import span
from ..model.behaviour import ANY_STATE, Behaviour, Channel, Effect, Firing, Signal, Step, Trigger
from ..model.location import Location
from ..model.messages import text
from ..templates.evaluate.symbols import (
    ANY_NAME,
    UNDEFINED,
    Choice,
    Handle,
    Lazy,
    choice,
    forced,
    mapping,
    unknown,
)
from .behaviour_builder import BehaviourBuilder
from .calls.log_events import log_failures
from .scope import NO_HELPERS, RunVariables, Scope
from .steps.readers import READERS
from .steps.walker import StepWalker, read_branch
from .triggers.reader import never_firing, read_trigger
from .triggers.trigger_variable import trigger_variable

# A script on its own is read only for the faults in its own steps.
_SCRIPT_REPEATED_STEPS = 100
_TRIGGERED = Channel("event", "automation_triggered")


def read_triggers(builder: BehaviourBuilder) -> Scope:
    """Read the triggers of the builder's routine, and return the scope in which its runs start."""
    routine = builder.routine
    scope = Scope(builder, routine, RunVariables({"this": Handle("this", routine.entity_id)}, NO_HELPERS))
    if not routine.is_script:
        _read_triggers(scope, builder.tree.block("triggers"))
        builder.templates.tested_ids.clear()
        builder.templates.id_names.clear()
    return scope


def read_runs(scope: Scope) -> Behaviour:
    """Read the rest of a routine, from the scope that `read_triggers` returned."""
    is_only_called = scope.routine.is_script or not scope.builder.triggers
    return (_read_called if is_only_called else _read_automation)(scope, scope.builder.tree)


def _read_triggers(scope: Scope, triggers: Block) -> None:
    builder = scope.builder
    if "trigger_variables" in scope.routine.config:
        scope.path, scope.limited = "trigger_variables", True
        scope.assign(scope.routine.config["trigger_variables"])
        scope.limited = False
    # After an error in `trigger_variables`, Home Assistant attaches none of the triggers.
    is_attached = builder.templates.notes.raises is not TRUE
    sources: list[tuple[Firing, Node]] = []
    for index, trigger in enumerate(triggers.nodes):
        bits, config, scope.path = 0, trigger.config, trigger.path
        if "enabled" not in config or scope.enabled(config) is not FALSE:
            firings = read_trigger(scope, trigger)
            for firing in firings if is_attached else [never_firing(scope, trigger.kind, config)]:
                firing.index, firing.bit = index, 1 << len(sources)
                firing.in_blueprint, firing.written_kind = bool(scope.routine.blueprint), trigger.kind
                bits |= firing.bit
                sources.append((firing, trigger))
                builder.firings.append(firing)
        builder.triggers.append(Trigger(str(config.get("id", index)), "id" in config, bits))
    builder.bits = (1 << len(sources)) - 1 if triggers.nodes else 1

    names = {"this": scope.run_vars.names["this"], "trigger": Lazy(partial(_by_firing, sources), ())}
    own = {
        firing: _own_variables(scope, firing, node) for firing, node in sources if "variables" in node.config
    }
    for name in {name: None for variables in own.values() for name in variables}:
        names[name] = choice((fired(f.bit), own.get(f, {}).get(name, UNDEFINED)) for f in builder.firings)
    scope.run_vars = RunVariables(names, NO_HELPERS)


def _by_firing(sources: list[tuple[Firing, Node]]) -> Any:
    records = tuple((fired(firing.bit), trigger_variable(firing, node)) for firing, node in sources)
    return records[0][1] if len(records) == 1 else Choice(records)


def _own_variables(scope: Scope, firing: Firing, trigger: Node) -> dict[str, Any]:
    inner, variables = scope.enter(fired(firing.bit)), trigger.config["variables"]
    inner.path = trigger.path
    inner.define(trigger=trigger_variable(firing, trigger))
    inner.assign(variables)
    return {name: forced(inner.run_vars.names[name]) for name in variables}


def _read_automation(scope: Scope, tree: Node) -> Behaviour:
    builder = scope.builder
    if not builder.firings:
        return builder.result()
    builder.templates.notes.raises = FALSE
    if "variables" in tree.config or "trigger_variables" in tree.config:
        given = dict(scope.run_vars.names)
        for scope.path in ("trigger_variables", "variables"):
            scope.assign(tree.config.get(scope.path), keep=given)
        scope.stop_on_error({})
    scope.record_ids("variables")
    gate = TRUE
    if (conditions := tree.block("conditions")).nodes:
        gate, scope.way, _ = read_branch(scope, conditions)
    if builder.mode == "queued":
        # A queued run may start long after its trigger.
        builder.instant = builder.when = builder.when + 1
    started = builder.when
    _record_start(scope, gate)
    scope.define(context=Lazy(partial(_context, builder.firings, scope.routine.entity_id), ()))
    outcome, _ = StepWalker(READERS, limits.REPEATED_STEPS).block(scope, gate, tree.block("actions").nodes)
    if builder.mode == "queued" and outcome.waits is not FALSE:
        builder.mark_stale(0, started)
    _add_state_ages(builder)
    log_failures(builder)
    return builder.result(gate, outcome.waits)


def _context(firings: list[Firing], entity_id: str) -> Any:
    """Return the `context` variable, which steps can read but an automation's conditions cannot."""
    parents = {"state": SOME_PARENT, "event": SOME_PARENT, "sun": None, "time": None}
    other = unknown(("parent", entity_id))
    parent = choice((fired(firing.bit), parents.get(firing.channel.kind, other)) for firing in firings)
    return mapping({"id": f"a new run of {entity_id}", "parent_id": parent, "user_id": None})


def _record_start(scope: Scope, gate: Formula) -> None:
    """Record the `last_triggered` update and the `automation_triggered` event that start each run."""
    builder, entity_id = scope.builder, scope.routine.entity_id
    is_heard = builder.is_heard
    if is_heard(Channel("state", entity_id)) or is_heard(ANY_STATE) or is_heard(_TRIGGERED):
        location, now = Location(scope.routine, ""), unknown("now", volatile=True)
        step = Step(location, text("step_start"), gate, FALSE, None, (), True, way=scope.way)
        data = {"data.entity_id": entity_id, "data.name": scope.routine.name}
        builder.signals.append(Signal(step, _TRIGGERED, data, gate))
        builder.effects.append(Effect(step, entity_id, LAST_TRIGGERED, now, gate, True))


def _add_state_ages(builder: BehaviourBuilder) -> None:
    """Add to each state firing how long the state has lasted, if a condition or template tests that."""
    if not any(firing.states for firing in builder.firings):
        return
    tests = [branch.test for branch in builder.branches] + [
        site.flaw.inside for site, _ in builder.flaw_sites
    ]
    variables = (var for test in tests for atom in test.atoms for var in atom.variables)
    asked = {var.entity for var in variables if var.attribute == LAST_CHANGED}
    for firing in builder.firings if asked else ():
        names_states = firing.states and firing.attribute == STATE
        if firing.subject in asked and names_states and not isinstance(firing.hold, str):
            age = span(-firing.hold - 1, -firing.hold, to_high=True)
            firing.test &= In(Var(firing.channel.name, LAST_CHANGED), age, numeric=True)


def _read_called(scope: Scope, tree: Node) -> Behaviour:
    """Read a script, or an automation without triggers, whose caller may pass in any variable."""
    steps = tree.block("sequence" if scope.routine.is_script else "actions").nodes
    fields = dict.fromkeys(tree.config.get("fields") or ())
    scope.run_vars = RunVariables({"this": scope.run_vars.names["this"], ANY_NAME: True}, NO_HELPERS)
    scope.path = "variables"
    scope.assign(tree.config.get("variables"), keep=fields)
    StepWalker(READERS, _SCRIPT_REPEATED_STEPS).block(scope, TRUE, steps)
    return scope.builder.result()
