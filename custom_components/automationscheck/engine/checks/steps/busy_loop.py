"""Finds a `repeat` without a delay or wait, in which nothing can make the exit condition true."""

from collections.abc import Iterator

from ...analysis.diagrams import route_to
from ...analysis.graph import Graph
from ...analysis.pairs.shared_triggers import assigned
from ...config.tree import parse
from ...edits.fix_context import FixContext, by_routine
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
    """Yield at most one finding for a routine. It is a note if an unknown action may end the loop."""
    if spinning := [repeat for repeat in behaviour.repeats if _spins(graph, behaviour, repeat)]:
        understood = (each for each in spinning if all(step.understood for step in each.steps))
        sure = [each for each in understood if not each.goes_on.opaque]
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
    starts = [(firing.test, behaviour.view(firing)) for firing in behaviour.firings]
    starts = starts or [(TRUE, Rewriter(timeless))]
    if repeat.awaited is not TRUE and any(
        conceivable(view(repeat.goes_on), ~view(repeat.awaited)) is not NoWitness.IMPOSSIBLE
        for _, view in starts
    ):
        return False
    tested = {timeless(var) for var in (repeat.goes_on & repeat.awaited).reads if var.when != BEFORE}
    derived = filter(None, (graph.definitions.get(var.entity) for var in tested))
    sources = {source for each in derived for source in each.sources}
    for effect in _consequences(graph, behaviour, repeat):
        if effect.entity in sources:
            return False
        if own := [var for var in tested if var.entity == effect.entity]:
            # Setting one property may move another, as a thermostat's target does its temperature.
            same = own == [Var(effect.entity, effect.attribute)]
            ends = [
                conceivable(assigned(effect.var, effect.value), ~view(repeat.goes_on & repeat.awaited))
                for _, view in starts
            ]
            if not same or effect.relative or any(end is not NoWitness.IMPOSSIBLE for end in ends):
                return False
    return any(conceivable(test, view(repeat.guard & repeat.goes_on)) for test, view in starts)


def _consequences(graph: Graph, behaviour: Behaviour, repeat: RepeatLoop) -> Iterator[Effect]:
    """Yield the effects of a loop's body, and those of all the automations that it triggers."""
    body = set(repeat.steps)
    todo, seen = [action for action in behaviour.actions if action.step in body], {behaviour}
    while todo:
        if isinstance(action := todo.pop(), Effect):
            yield action
        for other, _ in graph.started_by(action):
            if other not in seen:
                seen.add(other)
                todo += other.actions


def propose_delay(context: FixContext) -> Iterator[Proposal]:
    """Propose a delay in the loop's body, as late as no condition skips it, so the first round is prompt."""
    for seconds in _PAUSES:
        delay, edits = {"alias": context.say(text("fix_alias_pause")), "delay": {"seconds": seconds}}, {}
        for place in context.finding.locations:
            nodes = parse(place.routine.config).walk()
            step = next(each for each in nodes if f"{each.path}/repeat" == place.path)
            body = step.block("sequence")
            tests = (index for index, each in enumerate(body.nodes) if each.role == "condition")
            edits[place] = Insert(body.keys, next(tests, len(body.nodes)), delay)
        yield Proposal(text("fix_pause", duration=Duration(seconds)), by_routine(edits.items()), cost=seconds)


CHECK = Check(
    ("busy_loop",),
    lambda graph: graph.each((each for each in graph.behaviours if each.repeats), _findings),
    claims_never=True,
    fixes=(propose_delay,),
    confirmed_by=BY_AN_ERROR,
)
