"""Whether an automation is switched on and has room for another run, as its entity shows it."""

from homeassistant.helpers.script import DEFAULT_MAX

from ...logic.formulas import TRUE, Formula, In, Var, all_of, equals
from ...logic.values import span
from ...model.behaviour import Behaviour, Step
from ..graph import Graph

CURRENT = "current"
"""The attribute that counts the runs of an automation or script."""


def run_limits(graph: Graph, behaviour: Behaviour, step: Step) -> dict[str, int]:
    """The automations and scripts on the way to a step that can be busy, and how many runs each takes."""
    on_the_way = [behaviour, *(each for each in graph.behaviours if each.routine.entity_id in step.via)]
    return {
        each.routine.entity_id: 1
        if each.mode == "single"
        else int(each.routine.config.get("max", DEFAULT_MAX))
        for each in on_the_way
        if each.wait_steps and each.mode != "restart"
    }


def is_switched_on(behaviour: Behaviour) -> Formula:
    """The automation is on."""
    return equals(Var(behaviour.routine.entity_id), "on")


def has_room(entity_id: str, limit: int) -> Formula:
    """The automation or script would not drop a new run."""
    return In(Var(entity_id, CURRENT), span(high=limit), numeric=True)


def was_ready(graph: Graph, behaviour: Behaviour, step: Step, asking: Formula) -> Formula:
    """What follows from an automation having taken a step, as far as the formula `asking` looks at it."""
    asked = asking.reads
    if Var(behaviour.routine.entity_id) not in asked:
        return TRUE
    limits = run_limits(graph, behaviour, step).items()
    return is_switched_on(behaviour) & all_of(
        has_room(entity_id, limit) for entity_id, limit in limits if Var(entity_id, CURRENT) in asked
    )
