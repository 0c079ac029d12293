"""Finds a trigger whose numeric id equals the position of another trigger that has no id of its own."""

from collections.abc import Iterator

from homeassistant.util import ensure_unique_string

from ...analysis.diagrams import route_to
from ...analysis.graph import Graph
from ...edits.fix_context import FixContext, keys_of
from ...edits.operations import Proposal, Put
from ...model.behaviour import Behaviour
from ...model.findings import Finding, Severity, paragraph
from ...model.location import Location
from ...model.messages import quoted, text
from ..check import Check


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
    """Build the finding for one collision. It is only a note if nothing tests that id."""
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


def propose_trigger_id(context: FixContext) -> Iterator[Proposal]:
    """Propose an id for the trigger that has none, so that the shared id means only the other trigger."""
    (behaviour,), unnamed = context.behaviours, context.finding.locations[1]
    new = ensure_unique_string("other", [each.id for each in behaviour.triggers])
    title = text("fix_trigger_id", place=unnamed, id=quoted(new))
    yield Proposal(title, {behaviour.routine: [Put((*keys_of(unnamed), "id"), new)]}, certain=True)


CHECK = Check(("trigger_id_collision",), _findings, fixes=(propose_trigger_id,))
