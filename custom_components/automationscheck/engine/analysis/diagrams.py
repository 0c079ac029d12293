"""Builds the path from a trigger to an automation's action, for diagrams and messages."""

from ..domains.states import domain_of
from ..logic.formulas import TRUE
from ..model.behaviour import Behaviour, Effect, Firing, Signal, Step, step_of
from ..model.findings import DiagramNode
from ..model.home import Routine
from ..model.messages import Argument, AttributeName, NamedTarget, Text, Value, listing, text


def routine_node(routine: Routine) -> DiagramNode:
    """Return the diagram node for an automation or script."""
    return DiagramNode(domain_of(routine.entity_id), NamedTarget(routine.entity_id), routine.entity_id)


def route_to(routine: Routine, fault: Text) -> tuple[tuple[DiagramNode, ...]]:
    """Return the diagram for a fault that lies within one automation or script."""
    return ((routine_node(routine), DiagramNode("step", fault)),)


def start(behaviour: Behaviour, firing: Firing | None) -> tuple[DiagramNode, ...]:
    """Return the first nodes of a diagram: the trigger, if there is one, and its automation."""
    trigger = [DiagramNode("trigger", text("hop_trigger", trigger=firing), firing.subject)] if firing else []
    return (*trigger, routine_node(behaviour.routine))


def route(
    behaviour: Behaviour, action: Effect | Signal | Step, firing: Firing | None = None
) -> tuple[DiagramNode, ...]:
    """Return the diagram nodes from a trigger, through its automation, to one of its actions."""
    between = [
        DiagramNode(_kind(each), each, each.id if each.key == "entity_id" else None)
        for each in _between(action)
    ]
    step = step_of(action)
    if step.late is TRUE:
        # The wait is in the automation itself, or in one of the scripts that it calls.
        waiting = step.pause.last.location.routine.entity_id if step.pause and step.pause.last else None
        position = step.via.index(waiting) + 1 if waiting in step.via else 0
        between.insert(position, DiagramNode("wait", text("hop_waits")))
    return (*start(behaviour, firing), *between, _end(action))


def describe_indirection(routine: Routine, action: Effect | Signal | Step) -> Text | None:
    """Return a sentence that names the scripts, scenes or groups through which an action works, if any."""
    parts = [text(f"through_{_kind(each)}", name=each) for each in _between(action)]
    return text("through", automation=routine, ways=listing(parts)) if parts else None


def _between(action: Effect | Signal | Step) -> list[NamedTarget]:
    found = [NamedTarget(entity_id) for entity_id in step_of(action).via]
    if isinstance(action, Effect):
        found += filter(None, (action.target, NamedTarget(action.through) if action.through else None))
    return found


def _kind(named: NamedTarget) -> str:
    if named.key != "entity_id":
        return named.key.removesuffix("_id")
    return domain if (domain := domain_of(named.id)) in ("automation", "script", "scene") else "group"


def _end(action: Effect | Signal | Step) -> DiagramNode:
    if isinstance(action, Step):
        return DiagramNode("step", action.action)
    if isinstance(action, Signal):
        return DiagramNode("event", action.channel.name)
    value: Argument = text("hop_toggled") if action.toggles else Value(action.var, action.value)
    if action.attribute:
        value = text("hop_attribute", attribute=AttributeName(action.var), value=value)
    return DiagramNode("entity", NamedTarget(action.entity), action.entity, value)
