"""An automation sets an entity and also starts another, which at once sets it to something else."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice, starmap

from ... import limits
from ...analysis.disputes import Clash, Dispute, Story, disputes
from ...analysis.encounters import Aftermath, Side, differ, last_word, undelayed
from ...analysis.graph import Graph
from ...analysis.handover import Starts, heard_as, passed_on
from ...logic.formulas import FALSE, TRUE, Formula, Var, equals
from ...logic.solver import Witness
from ...model.behaviour import Behaviour, Effect, Signal
from ...model.catalog import is_helper
from ...model.findings import Finding, Severity
from ...wording import Words, assumptions, quoted

_FIRINGS_TRIED = 4
FIX = (
    "Let one automation decide the value: remove the step from the other, or give the second a condition "
    "that rules this case out."
)


def check(graph: Graph, earlier: Sequence[Finding]) -> Iterator[Finding]:
    """Two automations that are already in one loop, conflict or race are left to that finding."""
    involved: dict[str, set[int]] = {}
    for number, finding in enumerate(earlier):
        for routine in finding.routines if finding.severity is not Severity.NOTE else ():
            involved.setdefault(routine.entity_id, set()).add(number)

    fighting: set[tuple[Behaviour, str]] = set()

    def explained(first: Behaviour, second: Behaviour, entity_id: str) -> bool:
        if (first, entity_id) in fighting and (second, entity_id) in fighting:
            return True
        shared = involved.get(first.routine.entity_id, set()) & involved.get(second.routine.entity_id, set())
        return any(entity_id in earlier[number].details.get("entities", [entity_id]) for number in shared)

    starts = Starts(graph)
    clashes = []
    for behaviour in graph.automations:
        for clash in _clashes(graph, behaviour, explained, starts):
            clashes.append(clash)
            if clash.severity is Severity.WARNING:
                fighting.update((side.behaviour, clash.entity) for side in clash.sides)
    for dispute in disputes(clashes):
        yield _finding(Words(graph.catalog), dispute)


def _clashes(
    graph: Graph, behaviour: Behaviour, explained: Callable[[Behaviour, Behaviour, str], bool], starts: Starts
) -> Iterator[Clash]:
    links = [action for action in behaviour.actions if graph.hearers(action.channel)]
    contested = (
        [var for var in dict.fromkeys(e.var for e in behaviour.effects) if len(graph.writers[var]) > 1]
        if links
        else []
    )
    settled: dict[tuple[Behaviour, str], Severity] = {}
    tries = 0
    for link in links if contested else ():
        for second in starmap(Side, graph.started_by(link)):
            other = second.behaviour
            # Resetting the flag that started it is how a flag is used.
            flag = link.entity if isinstance(link, Effect) and is_helper(link.entity) else None
            shared = [var for var in contested if other in graph.writers[var] and var.entity != flag]
            if other is behaviour or not shared or not starts.possible(behaviour, link, second):
                continue
            for var in shared:
                key, own = (other, var.entity), isinstance(link, Effect) and link.entity == var.entity
                if explained(behaviour, other, var.entity):
                    continue
                for clash in _candidates(graph, behaviour, link, second, var):
                    if (tries := tries + 1) > limits.PAIRS:
                        behaviour.incomplete = (
                            "It starts other automations in too many ways to compare them all"
                        )
                    if behaviour.incomplete:
                        return
                    if clash and (key not in settled or clash.severity is Severity.WARNING):
                        if settled.get(key) is not Severity.WARNING:
                            yield clash
                        settled[key] = clash.severity
                    if settled.get(key) is Severity.WARNING or (own and key in settled):
                        break


def _candidates(
    graph: Graph, behaviour: Behaviour, link: Effect | Signal, second: Side, var: Var
) -> Iterator[Clash | None]:
    mine = graph.writers[var][behaviour]
    theirs = [
        e
        for e in graph.writers[var][second.behaviour]
        if e.step.late is not TRUE and e.guard.firings & second.firing.bit
    ]
    for i, effect in reversed(list(enumerate(mine))):
        together = effect.step.pause is link.step.pause or TRUE not in (effect.step.late, link.step.late)
        bits = effect.guard.firings & link.guard.firings
        for j, answer in reversed(list(enumerate(theirs))) if together and bits else ():
            # Values copied from elsewhere are read at different times by the two runs.
            if differ(effect.value, answer.value) is TRUE and not answer.relative:
                guard = last_word(theirs, j, lambda each: undelayed(each.step, each.guard))
                for firing in islice(
                    (firing for firing in behaviour.firings if firing.bit & bits), _FIRINGS_TRIED
                ):
                    yield _clash(graph, Side(behaviour, firing), link, (mine, i), second, answer, guard)


def _clash(
    graph: Graph,
    first: Side,
    link: Effect | Signal,
    place: tuple[list[Effect], int],
    second: Side,
    answer: Effect,
    guard: Formula,
) -> Clash | None:
    effect, pause = place[0][place[1]], link.step.pause

    def happens(action: Effect | Signal) -> Formula:
        if pause is None or effect.step.pause is not pause:
            return first.at_once(action)
        return first.behaviour.view(first.firing)(action.guard) if action.step.pause is pause else FALSE

    if (mine := last_word(*place, happens) & happens(link)) is FALSE:
        return None
    after = Aftermath(first.behaviour, happens)
    switch = Var(second.behaviour.routine.entity_id)
    if switch in after.written:
        guard &= equals(switch, "on")
    theirs, renamed = heard_as(link, second, guard, after.rename)
    handed, unsure = passed_on(first.behaviour, link, renamed)
    if not isinstance(
        witness := first.behaviour.settle(
            graph.situations.possible(first.firing.test, mine, theirs, handed, after.helper_values())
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
    return Clash(effect.entity, severity, (first, second), (effect, answer), witness, (mine, theirs), link)


def _finding(words: Words, dispute: Dispute) -> Finding:
    clash = dispute.clashes[0]
    (first, second), (one, other) = clash.sides, clash.actions
    assert isinstance(other, Effect)
    assert clash.link
    trigger = words.trigger(first.firing)
    also = "" if clash.link is one else f" It also {words.action(clash.link)}."
    text = (
        f"When {trigger}, {quoted(first.behaviour.routine)} {words.action(one)}.{also} "
        f"That starts {quoted(second.behaviour.routine)}, which at once {words.action(other)}."
    )
    route = (*words.route(first.behaviour, clash.link, first.firing), *words.route(second.behaviour, other))
    return dispute.finding(words, "chained_conflict", Story(text, trigger, route), FIX)
