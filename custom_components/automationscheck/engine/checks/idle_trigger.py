"""A trigger starts the automation, and no branch acts on it."""

from collections.abc import Iterator, Sequence

from ..findings import Finding, Hop, Severity
from ..graph import Graph
from ..logic.formulas import FALSE
from ..logic.solver import NoWitness
from ..model import Firing, Rule
from ..wording import Words, quoted, short

FIX = (
    "If a branch is meant for this trigger, compare its condition with the trigger, letter by letter. "
    "Otherwise add a branch, or remove the trigger."
)


def check(graph: Graph, earlier: Sequence[Finding]) -> Iterator[Finding]:
    """A blueprint's unused triggers are not the user's mistake, and a dead branch has its own finding."""
    explained = {finding.routines[0] for finding in earlier if finding.type == "impossible_condition"}
    words = Words(graph.catalog)
    for rule in graph.rules:
        if len(rule.triggers) < 2 or rule.routine.blueprint or rule.routine in explained or rule.incomplete:
            continue
        idle: dict[str, list[Firing]] = {}
        for trigger in rule.triggers:
            firings = [firing for firing in rule.firings if firing.bit & trigger.firings]
            if firings and not any(_serves(graph, rule, firing) for firing in firings):
                idle.setdefault(trigger.id, []).extend(firings)
        if sum(map(len, idle.values())) < len(rule.firings):
            yield from (_finding(words, rule, name, firings) for name, firings in idle.items())


def _serves(graph: Graph, rule: Rule, firing: Firing) -> bool:
    view = rule.timed_view(firing)
    guards = [step.guard for step in rule.steps]
    if rule.waits is not FALSE:
        # It can cancel a waiting run in restart mode, or hold other triggers off by waiting itself.
        guards.append(rule.gate if rule.mode == "restart" else rule.gate & rule.waits)
    return any(
        rule.settle(graph.situations.conceivable(firing.test, view(guard))) is not NoWitness.IMPOSSIBLE
        for guard in dict.fromkeys(guards)
        if guard.firings & firing.bit
    )


def _finding(words: Words, rule: Rule, name: str, firings: list[Firing]) -> Finding:
    trigger = words.trigger(firings[0])
    named = f" (id “{short(name)}”)" if rule.triggers[firings[0].index].named else ""
    routine = rule.routine
    return Finding(
        "idle_trigger",
        Severity.NOTE if rule.switched_off else Severity.WARNING,
        (routine,),
        f"{quoted(routine)} starts when {trigger}{named}, but then none of its steps can run.",
        FIX,
        tuple(dict.fromkeys(map(rule.location, firings))),
        name,
        {"automation": routine.name, "ids": name},
        ((*words.start(rule, firings[0]), Hop("step", "no step runs")),),
    )
