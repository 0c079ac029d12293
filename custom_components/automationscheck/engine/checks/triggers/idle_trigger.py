"""Finds a trigger that starts the automation although no branch acts on it."""

from collections.abc import Iterator

from ...analysis.diagrams import start
from ...analysis.graph import Graph
from ...edits.dead_parts import listed, removal, remove_nodes
from ...edits.fix_context import FixContext, keys_of
from ...edits.operations import Proposal, at
from ...logic.formulas import FALSE, TRUE
from ...logic.solver import NoWitness
from ...model.behaviour import Behaviour, Firing
from ...model.findings import DiagramNode, Finding, Severity, paragraph
from ...model.messages import NamedTarget, listing, text
from ..check import Check


def _is_suspect(behaviour: Behaviour) -> bool:
    """Whether an automation could have an idle trigger. A blueprint's are not the user's mistake."""
    if len(behaviour.firings) < 2 or behaviour.routine.blueprint or behaviour.incomplete:
        return False
    return all(step.guard is not TRUE for step in behaviour.steps)


def _findings(graph: Graph, behaviour: Behaviour) -> Iterator[Finding]:
    idle: dict[str, list[Firing]] = {}
    for trigger in behaviour.triggers:
        firings = [firing for firing in behaviour.firings if firing.bit & trigger.firings]
        if not any(_serves(graph, behaviour, firing) for firing in firings):
            unserved = firings
        else:
            unserved = [each for each in firings if _is_ruled_out(graph, behaviour, each)]
        if unserved:
            idle.setdefault(trigger.id, []).extend(unserved)
    if sum(map(len, idle.values())) < len(behaviour.firings):
        yield from (_finding(behaviour, name, firings) for name, firings in idle.items())


def _is_ruled_out(graph: Graph, behaviour: Behaviour, firing: Firing) -> bool:
    """Whether the conditions contradict the trigger for one of the entities that it lists."""
    tested = any(var.entity == firing.subject for var in behaviour.gate.reads)
    if not tested or firing.kind != "state" or firing.subject not in _listed(graph, behaviour, firing):
        return False
    answer = graph.solver.conceivable(firing.test, behaviour.timed_view(firing)(behaviour.gate))
    return graph.settle(behaviour, answer) is NoWitness.IMPOSSIBLE


def _listed(graph: Graph, behaviour: Behaviour, firing: Firing) -> list[str]:
    trigger = at(behaviour.routine.config, keys_of(behaviour.location(firing)))
    return graph.catalog.entity_ids(trigger.get("entity_id"))


def _serves(graph: Graph, behaviour: Behaviour, firing: Firing) -> bool:
    view = behaviour.timed_view(firing)
    guards = [step.guard for step in behaviour.steps]
    if behaviour.waits is not FALSE:
        # It can cancel a waiting run in restart mode, or hold other triggers off by waiting itself.
        guards.append(behaviour.gate if behaviour.mode == "restart" else behaviour.gate & behaviour.waits)
    return any(
        graph.settle(behaviour, graph.solver.conceivable(firing.test, view(guard)))
        is not NoWitness.IMPOSSIBLE
        for guard in dict.fromkeys(guards)
        if guard.firings & firing.bit
    )


def _finding(behaviour: Behaviour, name: str, firings: list[Firing]) -> Finding:
    routine, firing = behaviour.routine, firings[0]
    is_whole = all(each in firings for each in behaviour.firings if each.index == firing.index)
    return Finding(
        "idle_trigger",
        Severity.NOTE if behaviour.switched_off else Severity.WARNING,
        (routine,),
        (paragraph(text("idle_trigger", automation=routine, trigger=firing, number=firing.index + 1)),),
        (text("idle_trigger_advice" if is_whole else "idle_entity_advice", number=firing.index + 1),),
        tuple(dict.fromkeys(map(behaviour.location, firings))),
        name,
        {"automation": routine.name, "ids": name},
        ((*start(behaviour, firing), DiagramNode("step", text("hop_idle_trigger"))),),
    )


def remove(context: FixContext) -> Iterator[Proposal]:
    """Propose removing the idle triggers, or the idle entities from a trigger's list."""
    (behaviour,), graph, places = context.behaviours, context.graph, context.finding.locations
    firings = [each for each in behaviour.firings if behaviour.location(each) in places]
    if not any(_serves(graph, behaviour, each) for each in firings):
        yield from remove_nodes(context, places, text("fix_nothing_changes"))
        return
    idle = [each for each in firings if _is_ruled_out(graph, behaviour, each)]
    parts = [part for each in idle for part in listed(behaviour.location(each), str(each.subject))]
    title = text("fix_remove_listed", names=listing(NamedTarget(str(each.subject)) for each in idle))
    yield from removal(context, parts, title, text("fix_nothing_changes"))


CHECK = Check(
    ("idle_trigger",),
    lambda graph: graph.each(filter(_is_suspect, graph.automations), _findings),
    claims_never=True,
    superseded_by=("impossible_condition", "constant_condition"),
    fixes=(remove,),
)
