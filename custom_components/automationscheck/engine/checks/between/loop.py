"""Automations that start each other, or one that starts itself."""

from collections.abc import Iterable, Iterator, Sequence

from networkx.utils import UnionFind

from ...analysis.graph import Graph
from ...analysis.routes import detour, route
from ...analysis.simulation.cycles import Cycle, Link, Verdict, cycles_of
from ...logic.formulas import ANY_FIRING
from ...logic.variables import LAST_TRIGGERED
from ...model.arguments import Argument, Named, Value, listing, text
from ...model.behaviour import Behaviour, Effect, Signal, Step, step_of
from ...model.findings import Extent, Finding, Severity, paragraph
from ...model.home import Routine
from ...model.location import Location
from ..declaration import Check

_OUTCOMES = {
    Verdict.ENDLESS: (Severity.ERROR, "loop_endless", "loop_advice"),
    Verdict.RUNS_TO_A_LIMIT: (Severity.WARNING, "loop_to_a_limit", "loop_advice"),
    Verdict.CHASES: (Severity.WARNING, "loop_chases", "loop_chases_advice"),
    Verdict.REPEATS: (Severity.WARNING, "loop_repeats", "loop_advice"),
    Verdict.UNDOES: (Severity.WARNING, "loop_undoes", "loop_advice"),
    Verdict.ASSUMED: (Severity.NOTE, "loop_assumed", "loop_advice"),
    Verdict.ECHOES_CHASE: (Severity.NOTE, "loop_chases", "loop_chases_advice"),
    Verdict.ECHOES: (Severity.NOTE, "loop_echoes", "loop_echoes_advice"),
}
_RECALLS = {
    "restart": (Severity.WARNING, "loop_recall_restart", "loop_recall_advice"),
    "queued": (Severity.WARNING, "loop_recall_queued", "loop_recall_advice"),
    "parallel": (Severity.WARNING, "loop_recall_parallel", "loop_recall_advice"),
}
_LINKS_SHOWN = 8


def _findings(graph: Graph) -> Iterator[Finding]:
    """Cycles that share an automation make one loop. A note inside a worse loop is left out."""
    cycles = [cycle for knot in graph.knots() for cycle in graph.search(knot, _cycles, tuple(knot))]
    cycles += graph.each((each for each in graph.automations if each.recalls), _recalls)
    cycles.sort(key=lambda cycle: (cycle.verdict, len(cycle.links)))
    reported: set[str] = set()
    for notes in (False, True):
        chosen = [
            c for c in cycles if (c.verdict >= Verdict.ASSUMED) == notes and reported.isdisjoint(_members(c))
        ]
        for cycle, members in _joined(chosen):
            reported |= members
            routines = filter(None, map(graph.routine, members))
            yield graph.finding(_finding, cycle, tuple(sorted(routines, key=lambda routine: routine.key)))


def _cycles(graph: Graph, knot: tuple[Behaviour, ...]) -> Iterator[Cycle]:
    """A user can do nothing about a blueprint that may hear of its own runs."""
    for cycle in cycles_of(graph, knot):
        first, *others = cycle.links
        own_run = isinstance(first.action, Effect) and first.action.attribute == LAST_TRIGGERED
        if cycle.verdict is Verdict.ASSUMED and own_run and first.firing.in_blueprint and not others:
            graph.searches.leave_open((first.behaviour,), text("limit_blueprint_loop"))
        else:
            yield cycle


def _joined(cycles: list[Cycle]) -> Iterable[tuple[Cycle, set[str]]]:
    """The first cycle of each loop, and the automations of them all."""
    joined: UnionFind[str] = UnionFind()
    for cycle in cycles:
        members = _members(cycle)
        # One automation for each direction and value is still one sync of the same entities.
        way = sorted({link.action.channel for link in cycle.links if not isinstance(link.action, Step)})
        joined.union(*members, *([str(way)] if way and len(members) > 1 else ()))
    groups: dict[tuple[str, bool], tuple[Cycle, set[str]]] = {}
    for cycle in cycles:
        members = _members(cycle)
        key = (joined[min(members)], True) if len(members) > 1 else (min(members), False)
        groups.setdefault(key, (cycle, set()))[1].update(members)
    return groups.values()


def _members(cycle: Cycle) -> set[str]:
    """Its automations, also those that are run through `automation.trigger`."""
    return {
        entity_id
        for link in cycle.parts
        for entity_id in (link.behaviour.routine.entity_id, *step_of(link.action).via)
        if entity_id.startswith("automation.")
    }


def _recalls(graph: Graph, behaviour: Behaviour) -> Iterator[Cycle]:
    """`automation.trigger` waits for the run it starts, so single mode drops a call to itself."""
    for step in behaviour.recalls if behaviour.mode in _RECALLS else ():
        guard = step.guard
        if behaviour.mode != "restart":
            guard &= ~step.late
            # The call carries no trigger, and a flag may stop the second run from calling again.
            flagged = {var[:2] for var in guard.reads} & {effect.var[:2] for effect in behaviour.effects}
            if behaviour.mode == "parallel" and (guard.firings != ANY_FIRING or flagged):
                continue
        for firing in behaviour.firings:
            if graph.situations.conceivable(firing.test, behaviour.timed_view(firing)(guard)):
                yield Cycle(Verdict.CANCELS, (Link(behaviour, firing, step),))
                return


def _deed(behaviour: Behaviour, action: Effect | Signal | Step) -> Argument:
    step = step_of(action)
    deed: Argument = action
    if isinstance(action, Effect) and not action.relative:
        values = [Value(e.var, e.value) for e in behaviour.effects if e.step is step and e.var == action.var]
        deed = text("deed_sets", what=action.var, value=listing(values, "or"))
    triggered = [Named(each) for each in step.via if each.startswith("automation.")]
    return text("deed_triggers", automations=listing(triggered), deed=deed) if triggered else deed


def _finding(_: Graph, cycle: Cycle, routines: tuple[Routine, ...]) -> Finding:
    links = cycle.links
    if cycle.work is None:
        lowest = min(range(len(links)), key=lambda index: links[index].behaviour.routine.key)
        links = links[lowest:] + links[:lowest]
    first = links[0].behaviour
    severity, outcome, advice = (
        _RECALLS[first.mode] if cycle.verdict is Verdict.CANCELS else _OUTCOMES[cycle.verdict]
    )
    shown = links if len(links) <= _LINKS_SHOWN else links[: _LINKS_SHOWN - 2]
    deeds = [
        {"automation": each.behaviour.routine, "deed": _deed(each.behaviour, each.action)} for each in shown
    ]
    chain = [text("loop_link", **deed) for deed in deeds]
    story = [text("loop_next", **deed) for deed in deeds]
    story[0] = text("loop_first", trigger=links[0].firing, **deeds[0])
    if left_out := len(links) - len(shown):
        chain.append(text("more_automations", count=left_out))
        story.append(text("loop_goes_on", count=left_out))
    story.append(text("loop_again", automation=first.routine))

    kind = "loop" if len(routines) > 1 else "self_trigger"
    lead = text(f"{kind}_unsure" if severity is Severity.NOTE else kind, automations=listing(routines))
    result = text(outcome, deed=_deed(first, cycle.work)) if cycle.work else text(outcome)
    message = [paragraph(lead, result, items=story, ordered=True)]
    on_chain = _members(cycle._replace(partners=()))
    others = [routine for routine in routines if routine.entity_id not in on_chain]
    detours = [detour(link.behaviour.routine, link.action) for link in shown]
    if others or any(detours):
        message.append(
            paragraph(*detours, text("loop_others", automations=listing(others)) if others else None)
        )
    details: dict[str, Argument] = {"chain": listing([*chain, first.routine], "arrow", len(chain) + 1)}
    if len(routines) == 1:
        details["automation"] = routines[0].name
    return Finding(
        kind,
        severity,
        routines,
        tuple(message),
        (text(advice),),
        tuple(dict.fromkeys(place for link in links + cycle.partners for place in _locations(link) if place)),
        details=details,
        extent=Extent(_carriers(links)),
        routes=(tuple(hop for link in links for hop in route(link.behaviour, link.action)),),
    )


def _carriers(links: Sequence[Link]) -> tuple[str, ...]:
    """The entities on the chain, and any others that its steps set and its triggers hear."""
    heard = {firing.channel for link in links for firing in link.behaviour.firings}
    effects = (
        effect
        for link in links
        for effect in link.behaviour.effects
        if effect is link.action or (effect.step is step_of(link.action) and effect.channel in heard)
    )
    return tuple(sorted({effect.entity for effect in effects}))


def _locations(link: Link) -> tuple[Location | None, ...]:
    step = step_of(link.action)
    return link.behaviour.location(link.firing), step.caller, step.location


CHECK = Check(("loop", "self_trigger"), _findings)
