"""One automation or script as a `Behaviour`."""

from functools import partial
from typing import Any

from .. import limits
from ..config.nodes import Block, Node
from ..logic.formulas import FALSE, STATE, TRUE, Formula, In, Var, all_of, fired
from ..logic.values import span
from ..logic.variables import LAST_CHANGED, LAST_TRIGGERED, SOME_PARENT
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
from .builder import BehaviourBuilder
from .calls.log_events import log_failures
from .scope import RunVariables, Scope
from .steps.readers import READERS
from .steps.walker import StepWalker, read_branch
from .triggers.reader import read_trigger
from .triggers.trigger_variable import trigger_variable

# A script on its own is read only for the faults in its own steps.
_SCRIPT_REPEATED_STEPS = 100
_TRIGGERED = Channel("event", "automation_triggered")


def read_behaviour(reading: BehaviourBuilder, *, steps: bool = True) -> Behaviour:
    """Without `steps`, only an automation's triggers are read."""
    routine = reading.routine
    scope = Scope(reading, routine, RunVariables({"this": Handle("this", routine.entity_id)}, {}))
    tree = reading.sources.tree(routine)
    if not routine.is_script:
        _read_triggers(scope, tree.block("triggers"))
        reading.templates.tested_ids.clear()
        reading.templates.id_names.clear()
    if not steps:
        reading.incomplete = text("limit_reading")
        return reading.result()
    return (_read_script if routine.is_script else _read_automation)(scope, tree)


def _read_triggers(scope: Scope, triggers: Block) -> None:
    reading = scope.reading
    if "trigger_variables" in scope.routine.config:
        scope.path = "trigger_variables"
        scope.assign(scope.routine.config["trigger_variables"])
    sources: list[tuple[Firing, Node]] = []
    for index, trigger in enumerate(triggers.nodes):
        bits, config, scope.path = 0, trigger.config, trigger.path
        if "enabled" not in config or scope.enabled(config) is not FALSE:
            for firing in read_trigger(scope, trigger):
                firing.index, firing.bit = index, 1 << len(sources)
                firing.in_blueprint = bool(scope.routine.blueprint)
                bits |= firing.bit
                sources.append((firing, trigger))
                reading.firings.append(firing)
        reading.triggers.append(Trigger(str(config.get("id", index)), "id" in config, bits))
    reading.bits = (1 << len(sources)) - 1

    names = {"this": scope.memory.names["this"], "trigger": Lazy(partial(_by_firing, sources), ())}
    own = {
        firing: _own_variables(scope, firing, node) for firing, node in sources if "variables" in node.config
    }
    for name in {name: None for variables in own.values() for name in variables}:
        names[name] = choice((fired(f.bit), own.get(f, {}).get(name, UNDEFINED)) for f in reading.firings)
    scope.memory = RunVariables(names, {})


def _by_firing(sources: list[tuple[Firing, Node]]) -> Any:
    records = tuple((fired(firing.bit), trigger_variable(firing, node)) for firing, node in sources)
    return records[0][1] if len(records) == 1 else Choice(records)


def _own_variables(scope: Scope, firing: Firing, trigger: Node) -> dict[str, Any]:
    inner, variables = scope.enter(fired(firing.bit)), trigger.config["variables"]
    inner.path = trigger.path
    inner.define(trigger=trigger_variable(firing, trigger))
    inner.assign(variables)
    return {name: forced(inner.memory.names[name]) for name in variables}


def _read_automation(scope: Scope, tree: Node) -> Behaviour:
    reading = scope.reading
    if not reading.firings:
        return reading.result()
    reading.templates.notes.raises = FALSE
    if "variables" in tree.config or "trigger_variables" in tree.config:
        given = dict(scope.memory.names)
        for scope.path in ("trigger_variables", "variables"):
            scope.assign(tree.config.get(scope.path), keep=given)
        scope.survive({})
    scope.note_ids("variables")
    gate = TRUE
    if (conditions := tree.block("conditions")).nodes:
        gate, scope.way, _ = read_branch(scope, conditions)
    if reading.mode == "queued":
        # Its turn may come long after its trigger.
        reading.instant = reading.when = reading.when + 1
    _announce(scope, gate)
    scope.define(context=Lazy(partial(_context, reading.firings, scope.routine.entity_id), ()))
    outcome, _ = StepWalker(READERS, limits.REPEATED_STEPS).block(scope, gate, tree.block("actions").nodes)
    _add_ages(reading)
    log_failures(reading)
    return reading.result(gate, outcome.waits)


def _context(firings: list[Firing], entity_id: str) -> Any:
    """The variable `context`, which steps have and an automation's conditions do not."""
    parents = {"state": SOME_PARENT, "event": SOME_PARENT, "sun": None, "time": None}
    other = unknown(("parent", entity_id))
    parent = choice((fired(firing.bit), parents.get(firing.channel.kind, other)) for firing in firings)
    return mapping({"id": f"a new run of {entity_id}", "parent_id": parent, "user_id": None})


def _announce(scope: Scope, gate: Formula) -> None:
    """Each run updates the automation's own entity and fires an event."""
    reading, entity_id = scope.reading, scope.routine.entity_id
    is_heard = reading.is_heard
    if is_heard(Channel("state", entity_id)) or is_heard(ANY_STATE) or is_heard(_TRIGGERED):
        step = Step(
            Location(scope.routine, ""), text("step_start"), gate, FALSE, None, (), True, way=scope.way
        )
        data = {"data.entity_id": entity_id, "data.name": scope.routine.name}
        reading.signals.append(Signal(step, _TRIGGERED, data, gate))
        reading.effects.append(
            Effect(step, entity_id, LAST_TRIGGERED, unknown("now", volatile=True), gate, True)
        )


def _add_ages(reading: BehaviourBuilder) -> None:
    """Where a condition asks how long a state has lasted, a trigger on that state knows."""
    if not reading.branches or not any(firing.states for firing in reading.firings):
        return
    tests = all_of([branch.test for branch in reading.branches if branch.test is not FALSE])
    asked = {var.entity for atom in tests.atoms for var in atom.variables if var.attribute == LAST_CHANGED}
    for firing in reading.firings if asked else ():
        if (
            firing.subject in asked
            and firing.states
            and firing.attribute == STATE
            and not isinstance(firing.hold, str)
        ):
            age = span(-firing.hold - 1, -firing.hold, to_high=True)
            firing.test &= In(Var(firing.channel.name, LAST_CHANGED), age, numeric=True)


def _read_script(scope: Scope, tree: Node) -> Behaviour:
    steps = tree.block("sequence").nodes
    fields = dict.fromkeys(tree.config.get("fields") or ())
    scope.memory = RunVariables({**scope.memory.names, ANY_NAME: True}, {})
    scope.path = "variables"
    scope.assign(tree.config.get("variables"), keep=fields)
    StepWalker(READERS, _SCRIPT_REPEATED_STEPS).block(scope, TRUE, steps)
    return scope.reading.result()
