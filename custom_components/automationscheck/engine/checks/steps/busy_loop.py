"""A repeat with no delay or wait, whose exit nothing inside it brings about."""

from collections.abc import Iterator

from ...analysis.encounters import assigned
from ...analysis.graph import Graph
from ...analysis.routes import route_to
from ...logic.formulas import BEFORE, TRUE, Rewriter, Var
from ...logic.solver import NoWitness
from ...model.arguments import Requirement, text
from ...model.behaviour import Behaviour, Effect, Repeat, timeless
from ...model.findings import Finding, Severity, paragraph
from ..declaration import Check


def _findings(graph: Graph, behaviour: Behaviour) -> Iterator[Finding]:
    """One for each automation or script. An action that is not understood may be the way out."""
    if spinning := [repeat for repeat in behaviour.repeats if _spins(graph, behaviour, repeat)]:
        sure = [
            each for each in spinning if all(s.understood for s in each.steps) and not each.goes_on.opaque
        ]
        yield _finding(behaviour, sure or spinning, Severity.WARNING if sure else Severity.NOTE)


def _finding(behaviour: Behaviour, repeats: list[Repeat], severity: Severity) -> Finding:
    routine, repeat = behaviour.routine, repeats[0]
    endless = repeat.goes_on is TRUE
    needs = Requirement(repeat.goes_on, behaviour.triggers)
    if endless:
        lead = text("busy_loop_endless", automation=routine)
    else:
        lead = text("busy_loop", automation=routine, condition=needs if routine.blueprint else repeat.clause)
    exit_ = text("busy_loop_no_exit" if severity is Severity.WARNING else "busy_loop_no_known_exit")
    return Finding(
        "busy_loop",
        severity,
        (routine,),
        (paragraph(lead, None if repeat.awaited is TRUE else text("busy_loop_wait"), exit_),),
        (text("busy_loop_advice" if repeat.awaited is TRUE else "busy_loop_advice_wait"),),
        tuple(dict.fromkeys(each.location for each in repeats)),
        details={"automation": routine.name, "situation": text("always") if endless else needs},
        routes=route_to(routine, text("hop_busy_loop")),
    )


def _spins(graph: Graph, behaviour: Behaviour, repeat: Repeat) -> bool:
    conceivable = graph.situations.conceivable
    starts = [(firing.test, behaviour.view(firing)) for firing in behaviour.firings] or [
        (TRUE, Rewriter(timeless))
    ]
    if repeat.awaited is not TRUE and any(
        conceivable(view(repeat.goes_on), ~view(repeat.awaited)) is not NoWitness.IMPOSSIBLE
        for _, view in starts
    ):
        return False
    tested = {timeless(var) for var in (repeat.goes_on & repeat.awaited).reads if var.when != BEFORE}
    sources = {
        source for var in tested if (found := graph.definitions.get(var.entity)) for source in found.sources
    }
    for effect in _consequences(graph, behaviour, repeat):
        if effect.entity in sources:
            return False
        if any(var.entity == effect.entity for var in tested):
            # Setting one property may move another, as a thermostat's target does its temperature.
            same = [Var(effect.entity, effect.attribute)] == [
                var for var in tested if var.entity == effect.entity
            ]
            ends = [
                conceivable(assigned(effect.var, effect.value), ~view(repeat.goes_on & repeat.awaited))
                for _, view in starts
            ]
            if not same or effect.relative or any(end is not NoWitness.IMPOSSIBLE for end in ends):
                return False
    return any(conceivable(test, view(repeat.guard & repeat.goes_on)) for test, view in starts)


def _consequences(graph: Graph, behaviour: Behaviour, repeat: Repeat) -> Iterator[Effect]:
    """The body's effects, and those of all the automations that it sets going."""
    body = set(repeat.steps)
    todo, seen = [action for action in behaviour.actions if action.step in body], {behaviour}
    while todo:
        if isinstance(action := todo.pop(), Effect):
            yield action
        for other, _ in graph.started_by(action):
            if other not in seen:
                seen.add(other)
                todo += other.actions


CHECK = Check(
    ("busy_loop",),
    lambda graph: graph.each((each for each in graph.behaviours if each.repeats), _findings),
    claims_never=True,
)
