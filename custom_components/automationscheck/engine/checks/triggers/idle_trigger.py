"""A trigger starts the automation, and no branch acts on it."""

from collections.abc import Iterator, Sequence

from ...analysis.graph import Graph
from ...logic.formulas import FALSE
from ...logic.solver import NoWitness
from ...model.behaviour import Behaviour, Firing
from ...model.findings import Finding, Hop, Severity
from ...wording import Words, quoted, short

FIX = (
    "If a branch is meant for this trigger, compare its condition with the trigger, letter by letter. "
    "Otherwise add a branch, or remove the trigger."
)


def check(graph: Graph, earlier: Sequence[Finding]) -> Iterator[Finding]:
    """A blueprint's unused triggers are not the user's mistake, and a dead branch has its own finding."""
    explained = {finding.routines[0] for finding in earlier if finding.type == "impossible_condition"}
    words = Words(graph.catalog)
    for behaviour in graph.automations:
        if (
            len(behaviour.triggers) < 2
            or behaviour.routine.blueprint
            or behaviour.routine in explained
            or behaviour.incomplete
        ):
            continue
        idle: dict[str, list[Firing]] = {}
        for trigger in behaviour.triggers:
            firings = [firing for firing in behaviour.firings if firing.bit & trigger.firings]
            if firings and not any(_serves(graph, behaviour, firing) for firing in firings):
                idle.setdefault(trigger.id, []).extend(firings)
        if sum(map(len, idle.values())) < len(behaviour.firings):
            yield from (_finding(words, behaviour, name, firings) for name, firings in idle.items())


def _serves(graph: Graph, behaviour: Behaviour, firing: Firing) -> bool:
    view = behaviour.timed_view(firing)
    guards = [step.guard for step in behaviour.steps]
    if behaviour.waits is not FALSE:
        # It can cancel a waiting run in restart mode, or hold other triggers off by waiting itself.
        guards.append(behaviour.gate if behaviour.mode == "restart" else behaviour.gate & behaviour.waits)
    return any(
        behaviour.settle(graph.situations.conceivable(firing.test, view(guard))) is not NoWitness.IMPOSSIBLE
        for guard in dict.fromkeys(guards)
        if guard.firings & firing.bit
    )


def _finding(words: Words, behaviour: Behaviour, name: str, firings: list[Firing]) -> Finding:
    trigger = words.trigger(firings[0])
    named = f" (id “{short(name)}”)" if behaviour.triggers[firings[0].index].named else ""
    routine = behaviour.routine
    return Finding(
        "idle_trigger",
        Severity.NOTE if behaviour.switched_off else Severity.WARNING,
        (routine,),
        f"{quoted(routine)} starts when {trigger}{named}, but then none of its steps can run.",
        FIX,
        tuple(dict.fromkeys(map(behaviour.location, firings))),
        name,
        {"automation": routine.name, "ids": name},
        ((*words.start(behaviour, firings[0]), Hop("step", "no step runs")),),
    )
