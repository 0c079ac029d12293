"""Automations that start each other, or one that starts itself."""

from collections.abc import Iterator, Sequence

from networkx.utils import UnionFind

from ...analysis.graph import Graph
from ...analysis.simulation.cycles import Cycle, Link, Verdict, cycles_of
from ...logic.formulas import ANY_FIRING
from ...model.behaviour import Behaviour, Effect, Signal, Step, step_of
from ...model.findings import Finding, Hop, Severity
from ...model.home import Routine
from ...wording import Words, hop_of, listing, quoted

_GUARD = (
    "Narrow a trigger with To or From, so that it does not hear this change. Or add a condition that stops "
    "the next run: only if the value differs, or only if no automation made the change."
)
_OUTCOMES = {
    Verdict.ENDLESS: (Severity.ERROR, "One change starts this, and it never settles.", _GUARD),
    Verdict.RUNS_TO_A_LIMIT: (Severity.WARNING, "This goes round until the value reaches its limit.", _GUARD),
    Verdict.CHASES: (
        Severity.WARNING,
        "One change settles, but two quick changes chase each other for ever, since devices answer late.",
        "Copy a value only if the other entity differs, or only if no automation made the change.",
    ),
    Verdict.CANCELS: (Severity.WARNING, "", "Retry inside one run, with a Repeat step that holds a delay."),
    Verdict.REPEATS: (Severity.WARNING, "The second run repeats work: it again {}.", _GUARD),
    Verdict.UNDOES: (Severity.WARNING, "The second run undoes the first: it {}.", _GUARD),
    Verdict.ASSUMED: (
        Severity.NOTE,
        "Whether this happens rests on a value or test that could not be read.",
        _GUARD,
    ),
    Verdict.ECHOES: (Severity.NOTE, "The echo changes nothing, so it settles.", "Nothing needs to change."),
    Verdict.UNDECIDED: (Severity.NOTE, "It has too many situations to tell whether it settles.", _GUARD),
}
_RECALLS = {
    "restart": "In restart mode, that cancels the very run that made the call.",
    "queued": "In queued mode, the run then waits for a run that is queued behind it.",
    "parallel": "In parallel mode, runs pile up until the maximum is reached.",
}
_LINKS_SHOWN = 8


def check(graph: Graph, _: Sequence[Finding]) -> Iterator[Finding]:
    """Cycles that share an automation make one loop. A note inside a worse loop is left out."""
    cycles = [cycle for knot in graph.knots() for cycle in cycles_of(graph, knot)]
    cycles += [cycle for behaviour in graph.automations for cycle in _recalls(graph, behaviour)]
    routines = {routine.entity_id: routine for routine in graph.catalog.home.automations}
    words, reported = Words(graph.catalog), set[str]()
    for notes in (False, True):
        chosen = [
            (cycle, members)
            for cycle in sorted(cycles, key=lambda cycle: (cycle.verdict, len(cycle.links)))
            if (cycle.verdict >= Verdict.ASSUMED) == notes and not (members := _members(cycle)) & reported
        ]
        joined: UnionFind[str] = UnionFind()
        for cycle, members in chosen:
            # One automation for each direction and value is still one sync of the same entities.
            way = sorted({link.action.channel for link in cycle.links if not isinstance(link.action, Step)})
            joined.union(*members, *([str(way)] if way and len(members) > 1 else ()))
        groups: dict[tuple[str, bool], tuple[Cycle, set[str]]] = {}
        for cycle, members in chosen:
            key = (joined[min(members)], True) if len(members) > 1 else (min(members), False)
            groups.setdefault(key, (cycle, set()))[1].update(members)
        for cycle, members in groups.values():
            reported |= members
            yield _finding(
                words, cycle, sorted((routines[each] for each in members), key=lambda routine: routine.key)
            )


def _members(cycle: Cycle) -> set[str]:
    """Its automations, also those that are run through `automation.trigger`."""
    return {
        entity_id
        for link in cycle.links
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


def _does(words: Words, behaviour: Behaviour, action: Effect | Signal | Step) -> str:
    step = step_of(action)
    triggered = [words.entity(each) for each in step.via if each.startswith("automation.")]
    way = f"triggers {listing(triggered)}, which " if triggered else ""
    if isinstance(action, Step):
        return f"{way}runs {action.action}"
    if isinstance(action, Effect) and not action.relative:
        values = {
            words.value(e.value): None for e in behaviour.effects if e.step is step and e.var == action.var
        }
        if len(values) > 1:
            return f"{way}sets {words.variable(action.var)} to {listing(list(values), 'or')}"
    return way + words.action(action)


def _finding(words: Words, cycle: Cycle, routines: list[Routine]) -> Finding:
    links = cycle.links
    if cycle.work is None:
        start = min(range(len(links)), key=lambda index: links[index].behaviour.routine.key)
        links = links[start:] + links[:start]
    severity, outcome, fix = _OUTCOMES[cycle.verdict]
    outcome = (
        outcome.format(cycle.work and _does(words, links[0].behaviour, cycle.work))
        or _RECALLS[links[0].behaviour.mode]
    )
    shown = links if len(links) <= _LINKS_SHOWN else links[: _LINKS_SHOWN - 2]
    parts = [
        f"{quoted(link.behaviour.routine)} {_does(words, link.behaviour, link.action)}" for link in shown
    ]
    if len(shown) < len(links):
        parts.append(f"{len(links) - len(shown):,} more automations")
    first = quoted(links[0].behaviour.routine)
    if cycle.verdict is Verdict.UNDECIDED:
        names = listing([quoted(routine) for routine in routines])
        message = f"What {names} changes may lead to another run. {outcome}"
    else:
        opening = f"When {words.trigger(links[0].firing)}, " if links[0].firing else ""
        message = (
            f"{opening}{parts[0]}. {''.join(f'Because of that, {part}. ' for part in parts[1 : len(shown)])}"
        )
        message += f"So it goes on through {parts[-1]}. " if len(shown) < len(links) else ""
        message += f"That starts {first} again. {outcome}"
    on_chain = _members(cycle)
    if others := [quoted(routine) for routine in routines if routine.entity_id not in on_chain]:
        message += f" Also part of it: {listing(others)}."
    details = {"chain": " → ".join([*parts, first])}
    if len(routines) == 1:
        details["automation"] = routines[0].name
    locations = [
        location
        for link in links
        for location in (
            link.firing and link.behaviour.location(link.firing),
            step_of(link.action).caller,
            step_of(link.action).location,
        )
        if location
    ]
    return Finding(
        "loop" if len(routines) > 1 else "self_trigger",
        severity,
        tuple(routines),
        message,
        fix,
        tuple(dict.fromkeys(locations)),
        details=details,
        routes=(tuple(hop for link in links for hop in _hops(words, link)),),
    )


def _hops(words: Words, link: Link) -> tuple[Hop, ...]:
    if isinstance(link.action, Step):
        return hop_of(link.behaviour.routine), Hop("step", "automation.trigger")
    return words.route(link.behaviour, link.action)
