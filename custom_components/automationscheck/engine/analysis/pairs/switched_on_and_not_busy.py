"""Builds formulas which say that an automation is switched on and can accept another run."""

from homeassistant.helpers.script import DEFAULT_MAX

from ...logic.formulas import TRUE, Formula, In, Var, all_of, equals
from ...logic.value_sets import span
from ...model.behaviour import Behaviour, Step
from ..graph import Graph

CURRENT = "current"
"""The attribute that counts the runs of an automation or script."""


def run_limits(graph: Graph, behaviour: Behaviour, step: Step) -> dict[str, int]:
    """Return the maximum number of runs of each routine on the path to a step that can be busy."""
    on_the_way = [behaviour, *(each for each in graph.behaviours if each.routine.entity_id in step.via)]
    limits = {}
    for each in on_the_way:
        if each.wait_steps and each.mode != "restart":
            most = 1 if each.mode == "single" else each.routine.config.get("max", DEFAULT_MAX)
            limits[each.routine.entity_id] = int(most)
    return limits


def is_switched_on(behaviour: Behaviour) -> Formula:
    """Return a formula which says that the automation's entity is on."""
    return equals(Var(behaviour.routine.entity_id), "on")


def has_room(entity_id: str, limit: int) -> Formula:
    """Return a formula which says that an automation or script has fewer than `limit` runs under way."""
    return In(Var(entity_id, CURRENT), span(high=limit), numeric=True)


def was_ready(graph: Graph, behaviour: Behaviour, step: Step, asking: Formula) -> Formula:
    """Return a formula that the automation was on and not busy, as far as `asking` tests for that."""
    asked = asking.reads
    if Var(behaviour.routine.entity_id) not in asked:
        return TRUE
    limits = run_limits(graph, behaviour, step).items()
    room = (has_room(entity_id, limit) for entity_id, limit in limits if Var(entity_id, CURRENT) in asked)
    return is_switched_on(behaviour) & all_of(room)
