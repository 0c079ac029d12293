"""An automation sets an entity and also starts another, which at once sets it to something else."""

from collections.abc import Iterator
from functools import partial

from ... import limits
from ...analysis.diagrams import route
from ...analysis.graph import Graph
from ...analysis.pairs.grouping import Clash, ClashText, KnownClashes, group_clashes
from ...analysis.pairs.shared_triggers import HelperChanges, TriggeredRun, differ, is_final_command, undelayed
from ...analysis.pairs.trigger_chains import ChainLinks, StartFilter, heard_as, passed_on
from ...analysis.witness_conditions import assumptions
from ...domains.states import is_helper
from ...logic.formulas import FALSE, TRUE, Formula, Var, equals
from ...logic.solver import Witness
from ...model.behaviour import Behaviour, Effect, Signal
from ...model.findings import Severity
from ...model.messages import listing, text
from ...observations.confirmation import between_its_automations
from ..check import Check

_FIRINGS_TRIED = 4


def _clashes(graph: Graph) -> Iterator[Clash]:
    starts, known_clashes = StartFilter(graph), KnownClashes()
    for behaviour in graph.heard_actions:
        # It depends on who was found before, so it cannot be kept for the next check.
        if not behaviour.incomplete:
            yield from graph.searches.run(
                (behaviour,), partial(_started_by, graph, behaviour, starts, known_clashes)
            )


def _started_by(
    graph: Graph, behaviour: Behaviour, starts: StartFilter, known_clashes: KnownClashes
) -> Iterator[Clash]:
    tries = 0
    for link, relays, second, var in _handovers(graph, behaviour, starts):
        pair = (var.entity, behaviour, second.behaviour)
        # Correcting the very change that it hears is never worse than a note.
        worst = Severity.NOTE if isinstance(link, Effect) and link.entity == var.entity else Severity.WARNING
        if known_clashes.has(*pair) or known_clashes.has(*pair, worst):
            continue
        for clash in _candidates(graph, behaviour, link, relays, second, var):
            if (tries := tries + 1) > limits.PAIRS:
                graph.searches.leave_open((behaviour,), text("limit_chains"))
                return
            if clash and not known_clashes.has(*pair, clash.severity):
                yield known_clashes.add(clash)
            if clash and clash.severity is worst:
                break


def _handovers(
    graph: Graph, behaviour: Behaviour, starts: StartFilter
) -> Iterator[tuple[Effect | Signal, ChainLinks, TriggeredRun, Var]]:
    """Each way in which it starts another automation, with each property that both set."""
    written = dict.fromkeys(effect.var for effect in behaviour.effects)
    contested = [var for var in written if len(graph.writers(var)) > 1]
    for link in graph.heard_actions[behaviour] if contested else ():
        # Resetting the flag that started it is how a flag is used.
        flag = link.entity if isinstance(link, Effect) and is_helper(link.entity) else None
        if not (open_to := [var for var in contested if var.entity != flag]):
            continue
        for relays, second in starts.onwards(behaviour, link):
            graph.budget.spend(len(open_to))
            shared = [var for var in open_to if second.behaviour in graph.writers(var)]
            # One on the way that sets it too is the nearer party, and the link itself is no conflict.
            shared = [
                var for var in shared if not any(side.behaviour in graph.writers(var) for side, _ in relays)
            ]
            sender, last = (relays[-1][0].behaviour, relays[-1][1]) if relays else (behaviour, link)
            if shared and starts.possible(sender, last, second):
                yield from ((link, relays, second, var) for var in shared)


def _candidates(
    graph: Graph,
    behaviour: Behaviour,
    link: Effect | Signal,
    relays: ChainLinks,
    second: TriggeredRun,
    var: Var,
) -> Iterator[Clash | None]:
    mine = graph.writers(var)[behaviour]
    theirs = [
        e
        for e in graph.writers(var)[second.behaviour]
        if e.step.late is not TRUE and e.guard.firings & second.firing.bit
    ]
    for i, effect in reversed(list(enumerate(mine))):
        together = effect.step.pause is link.step.pause or TRUE not in (effect.step.late, link.step.late)
        bits = effect.guard.firings & link.guard.firings
        for j, answer in reversed(list(enumerate(theirs))) if together and bits else ():
            # Values copied from elsewhere are read at different times by the two runs.
            if differ(effect.value, answer.value) is TRUE and not answer.relative:
                guard = is_final_command(theirs, j, lambda each: undelayed(each.step, each.guard))
                firings = [firing for firing in behaviour.firings if firing.bit & bits]
                for firing in graph.first(_FIRINGS_TRIED, firings, behaviour):
                    yield _clash(
                        graph, TriggeredRun(behaviour, firing), link, relays, (mine, i), second, answer, guard
                    )


def _clash(
    graph: Graph,
    first: TriggeredRun,
    link: Effect | Signal,
    relays: ChainLinks,
    place: tuple[list[Effect], int],
    second: TriggeredRun,
    answer: Effect,
    guard: Formula,
) -> Clash | None:
    effect, pause = place[0][place[1]], link.step.pause

    def happens(action: Effect | Signal) -> Formula:
        if pause is None or effect.step.pause is not pause:
            return first.at_once(action)
        return first.behaviour.view(first.firing)(action.guard) if action.step.pause is pause else FALSE

    if (mine := is_final_command(*place, happens) & happens(link)) is FALSE:
        return None
    after = HelperChanges(first.behaviour, happens)
    switch = Var(second.behaviour.routine.entity_id)
    if switch in after.written:
        guard &= equals(switch, "on")
    handed, unsure, sender, last = TRUE, False, first.behaviour, link
    for side, onward in relays:
        heard, renamed = heard_as(last, side, undelayed(onward.step, onward.guard), after.rename)
        values, vague = passed_on(sender, last, renamed)
        handed, unsure, sender, last = handed & heard & values, unsure or vague, side.behaviour, onward
    theirs, renamed = heard_as(last, second, guard, after.rename)
    values, vague = passed_on(sender, last, renamed)
    handed, unsure = handed & values, unsure or vague or _reads_the_relays(theirs, relays, link)
    if not isinstance(
        witness := graph.settle(
            first.behaviour,
            graph.solver.possible(first.firing.test, mine, theirs, handed, after.helper_values()),
        ),
        Witness,
    ):
        return None
    if isinstance(link, Effect):
        # Devices report in any order, and correcting the very change it hears is a deliberate override.
        devices = {e.entity for e in first.behaviour.effects if not is_helper(e.entity)} - {link.entity}
        unsure |= not is_helper(link.entity) and any(var.entity in devices for var in theirs.reads)
        unsure |= link.entity == effect.entity
    severity = Severity.NOTE if unsure or assumptions(witness) else Severity.WARNING
    changed = [var.entity for var in (*after.used, *renamed)]
    return Clash(
        effect.entity,
        severity,
        (first, second),
        (effect, answer),
        witness,
        (mine, theirs),
        link,
        changed,
        relays=relays,
    )


def _reads_the_relays(guard: Formula, relays: ChainLinks, link: Effect | Signal) -> bool:
    """What those on the way change is not followed, apart from the last link."""
    changed = {effect.entity for side, _ in relays for effect in side.behaviour.effects}
    changed |= {link.entity} if relays and isinstance(link, Effect) and not is_helper(link.entity) else set()
    changed -= {last.entity for _, last in relays[-1:] if isinstance(last, Effect)}
    return any(var.entity in changed for var in guard.reads)


def _story(_: Graph, clash: Clash) -> ClashText:
    (first, second), (one, other), link = clash.sides, clash.actions, clash.link
    assert link
    names = {"first": first.behaviour.routine, "second": second.behaviour.routine}
    lead = text("chained_conflict", trigger=first.firing, deed=one, answer=other, **names)
    cause = None if link is one else text("chained_conflict_link", link=link, **names)
    between = [hop for side, onward in clash.relays for hop in route(side.behaviour, onward)]
    way = (*route(first.behaviour, link, first.firing), *between, *route(second.behaviour, other))
    if clash.relays:
        steps = [(first, link), *clash.relays]
        links = (
            text("chained_conflict_step", automation=side.behaviour.routine, deed=each)
            for side, each in steps
        )
        cause = text("chained_conflict_links", links=listing(links, "arrow"))
    return ClashText((lead, cause), text("chained_conflict_advice"), first.firing, way)


CHECK = Check(
    ("chained_conflict",),
    _clashes,
    lambda graph, clashes: group_clashes(graph, "chained_conflict", clashes, _story),
    superseded_by=("conflict", "loop", "race"),
    confirmed_by=between_its_automations("chained_conflict"),
)
