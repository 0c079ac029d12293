"""A trigger's numeric id equals the position of another trigger, which has no id of its own."""

from collections.abc import Iterator, Sequence

from ...analysis.graph import Graph
from ...model.findings import Finding, Severity
from ...model.location import Location
from ...wording import quoted, route_to

FIX = "Give each trigger an id that is a word, and use those in the conditions."


def check(graph: Graph, _: Sequence[Finding]) -> Iterator[Finding]:
    """It is a note while nothing tests that id."""
    for behaviour in graph.automations:
        named = {
            each.id: index for index, each in enumerate(behaviour.triggers) if each.named and each.firings
        }
        for position, trigger in enumerate(behaviour.triggers):
            if trigger.named or not trigger.firings or trigger.id not in named:
                continue
            tests = [location for name, location in behaviour.tested_ids if name == trigger.id]
            message = (
                f"In {quoted(behaviour.routine)}, trigger {named[trigger.id] + 1} has the id “{trigger.id}”. "
                f"Trigger {position + 1} has none, so it gets the same id from its position, which counts "
                "from 0. A test for that id passes for both."
            )
            places = [
                Location(behaviour.routine, f"triggers/{index}") for index in (named[trigger.id], position)
            ]
            yield Finding(
                "trigger_id_collision",
                Severity.WARNING if tests else Severity.NOTE,
                (behaviour.routine,),
                message,
                FIX,
                tuple(dict.fromkeys((*places, *tests))),
                trigger.id,
                {"automation": behaviour.routine.name, "ids": trigger.id},
                route_to(behaviour.routine, f"has two triggers with the id {trigger.id}"),
            )
