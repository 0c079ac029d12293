"""A repeat with no delay or wait, whose exit nothing inside it brings about."""

from collections.abc import Iterator

from ...analysis.diagrams import route_to
from ...analysis.graph import Graph
from ...analysis.pairs.shared_triggers import assigned
from ...config.tree import parse
from ...edits.context import FixContext, by_routine
from ...edits.operations import Insert, Proposal
from ...logic.formulas import BEFORE, TRUE, Rewriter, Var
from ...logic.solver import NoWitness
from ...model.behaviour import Behaviour, Effect, RepeatLoop, timeless
from ...model.findings import Finding, Severity, paragraph
from ...model.messages import Duration, Requirement, text
from ...observations.confirmation import BY_AN_ERROR
from ..check import Check

_PAUSES = (1, 60)


def _findings(graph: Graph, behaviour: Behaviour) -> Iterator[Finding]:
    """One for each automation or script. An action that is not understood may be the way out."""
    if spinning := [repeat for repeat in behaviour.repeats if _spins(graph, behaviour, repeat)]:
        sure = [
            each for each in spinning if all(s.understood for s in each.steps) and not each.goes_on.opaque
        ]
        yield _finding(behaviour, sure or spinning, Severity.WARNING if sure else Severity.NOTE)


def _finding(behaviour: Behaviour, repeats: list[RepeatLoop], severity: Severity) -> Finding:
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


def _spins(graph: Graph, behaviour: Behaviour, repeat: RepeatLoop) -> bool:
    conceivable = graph.solver.conceivable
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


def _consequences(graph: Graph, behaviour: Behaviour, repeat: RepeatLoop) -> Iterator[Effect]:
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


def pause_each_round(case: FixContext) -> Iterator[Proposal]:
    """As late as no condition can skip it, so that the first round is as prompt as before."""
    for seconds in _PAUSES:
        delay, edits = {"alias": case.say(text("fix_alias_pause")), "delay": {"seconds": seconds}}, {}
        for place in case.finding.locations:
            step = next(
                each for each in parse(place.routine.config).walk() if f"{each.path}/repeat" == place.path
            )
            body = step.block("sequence")
            tests = (index for index, each in enumerate(body.nodes) if each.role == "condition")
            edits[place] = Insert(body.keys, next(tests, len(body.nodes)), delay)
        yield Proposal(text("fix_pause", duration=Duration(seconds)), by_routine(edits.items()), cost=seconds)


CHECK = Check(
    ("busy_loop",),
    lambda graph: graph.each((each for each in graph.behaviours if each.repeats), _findings),
    claims_never=True,
    fixes=(pause_each_round,),
    confirmed_by=BY_AN_ERROR,
)
