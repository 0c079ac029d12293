"""A trigger's numeric id equals the position of another trigger, which has no id of its own."""

from collections.abc import Iterator

from ...analysis.graph import Graph
from ...analysis.routes import route_to
from ...model.arguments import quoted, text
from ...model.behaviour import Behaviour
from ...model.findings import Finding, Severity, paragraph
from ...model.location import Location
from ..declaration import Check


def _findings(graph: Graph) -> Iterator[Finding]:
    for behaviour in graph.automations:
        if len(behaviour.triggers) < 2:
            continue
        triggers = [(index, each) for index, each in enumerate(behaviour.triggers) if each.firings]
        named = {trigger.id: index for index, trigger in triggers if trigger.named}
        for index, trigger in triggers:
            if not trigger.named and trigger.id in named:
                yield _finding(behaviour, trigger.id, named[trigger.id], index)


def _finding(behaviour: Behaviour, name: str, named: int, unnamed: int) -> Finding:
    """It is a note while nothing tests that id."""
    routine, numbers = behaviour.routine, {"named": named + 1, "unnamed": unnamed + 1}
    tests = [test.location for test in behaviour.tested_ids if test.id == name]
    places = [Location(routine, f"triggers/{index}") for index in (named, unnamed)]
    lead = text("trigger_id_collision", automation=routine, **numbers)
    return Finding(
        "trigger_id_collision",
        Severity.WARNING if tests else Severity.NOTE,
        (routine,),
        (paragraph(lead, text("trigger_id_collision_cause", id=quoted(name), **numbers)),),
        (text("trigger_id_collision_advice", unnamed=unnamed + 1),),
        tuple(dict.fromkeys((*places, *tests))),
        name,
        {"automation": routine.name, "ids": name},
        route_to(routine, text("hop_trigger_id_collision", **numbers)),
    )


CHECK = Check(("trigger_id_collision",), _findings)
