"""An automation sets an entity and also starts another, which at once sets it to something else."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from .. import limits
from ..catalog import is_helper
from ..encounters import (
    LATER,
    Aftermath,
    Clash,
    Dispute,
    Side,
    assigned,
    differ,
    disputes,
    last_word,
    undelayed,
)
from ..findings import Finding, Severity
from ..graph import Graph
from ..logic.formulas import BEFORE, FALSE, NOW, TRUE, Formula, Rewriter, Var, all_of, compare, equals
from ..logic.solver import Witness
from ..logic.variables import CONTEXT, EVENT, LAST_CHANGED, LAST_TRIGGERED
from ..model import Effect, Rule, Signal
from ..templates.symbols import Symbol
from ..wording import Words, assumptions, circumstances, listing, quoted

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

    def explained(first: Rule, second: Rule, entity_id: str) -> bool:
        shared = involved.get(first.routine.entity_id, set()) & involved.get(second.routine.entity_id, set())
        return any(entity_id in earlier[number].details.get("entities", [entity_id]) for number in shared)

    clashes = [clash for rule in graph.rules for clash in _clashes(graph, rule, explained)]
    for dispute in disputes(clashes, lambda clash: clash.entity):
        yield _finding(Words(graph.catalog), dispute)


def _clashes(graph: Graph, rule: Rule, explained: Callable[[Rule, Rule, str], bool]) -> Iterator[Clash]:
    links = [action for action in rule.actions if graph.hearers(action.channel)]
    contested = (
        [var for var in dict.fromkeys(e.var for e in rule.effects) if len(graph.writers[var]) > 1]
        if links
        else []
    )
    settled: dict[tuple[Rule, str], Severity] = {}
    tries = 0
    for link in links if contested else ():
        for other, heard in graph.started_by(link):
            for var in contested if other is not rule else ():
                writers, key = graph.writers[var], (other, var.entity)
                own = isinstance(link, Effect) and link.entity == var.entity
                # Resetting the flag that started it is how a flag is used.
                if (
                    other not in writers
                    or (own and is_helper(var.entity))
                    or explained(rule, other, var.entity)
                ):
                    continue
                for clash in _candidates(graph, rule, link, Side(other, heard), var):
                    if settled.get(key) is Severity.WARNING or (own and key in settled):
                        break
                    if (tries := tries + 1) > limits.PAIRS:
                        rule.incomplete = "It starts other automations in too many ways to compare them all"
                        return
                    if clash and (key not in settled or clash.severity is Severity.WARNING):
                        settled[key] = clash.severity
                        yield clash


def _candidates(
    graph: Graph, rule: Rule, link: Effect | Signal, second: Side, var: Var
) -> Iterator[Clash | None]:
    mine = graph.writers[var][rule]
    theirs = [
        e
        for e in graph.writers[var][second.rule]
        if e.step.late is not TRUE and e.guard.firings & second.firing.bit
    ]
    for i, effect in reversed(list(enumerate(mine))):
        together = effect.step.pause is link.step.pause or TRUE not in (effect.step.late, link.step.late)
        bits = effect.guard.firings & link.guard.firings
        for j, answer in reversed(list(enumerate(theirs))) if together and bits else ():
            # Values copied from elsewhere are read at different times by the two runs.
            if differ(effect.value, answer.value) is TRUE and not answer.relative:
                guard = last_word(theirs, j, lambda each: undelayed(each.step, each.guard))
                for firing in islice((firing for firing in rule.firings if firing.bit & bits), 4):
                    yield _clash(graph, Side(rule, firing), link, (mine, i), second, answer, guard)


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
        return first.rule.view(first.firing)(action.guard) if action.step.pause is pause else FALSE

    if (mine := last_word(*place, happens) & happens(link)) is FALSE:
        return None
    after = Aftermath(first.rule, happens)
    renamed: dict[Var, None] = {}
    changed = {link.entity, second.firing.through} if isinstance(link, Effect) else {EVENT}

    def rename(var: Var) -> Var:
        if var.when == BEFORE or var.entity not in changed:
            return var.at(NOW) if var.when == BEFORE else after.rename(var)
        renamed[var.at(LATER)] = None
        return var.at(LATER)

    theirs = Rewriter(rename, second.firing.bit)(second.firing.test & guard)
    ties, unsure = _passed_on(first, link, second, renamed)
    if not isinstance(
        witness := graph.situations.possible(first.firing.test, mine, theirs, ties, after.ties()), Witness
    ):
        return None
    if isinstance(link, Effect):
        # Devices report in any order, and correcting the very change it hears is a deliberate override.
        devices = {e.entity for e in first.rule.effects if not is_helper(e.entity)} - changed
        unsure |= not is_helper(link.entity) and any(var.entity in devices for var in theirs.reads)
        unsure |= link.entity == effect.entity
    severity = Severity.NOTE if unsure or assumptions(witness) else Severity.WARNING
    return Clash(effect.entity, severity, (first, second), (effect, answer), witness, (mine, theirs), link)


def _passed_on(
    first: Side, link: Effect | Signal, second: Side, variables: dict[Var, None]
) -> tuple[Formula, bool]:
    """What the second automation reads of the change that starts it, and whether some of it is unknown."""
    if isinstance(link, Signal):
        values = {var: link.data.get(var.attribute) for var in variables}
        if any(isinstance(value, Symbol) for value in link.data.values()):
            values = {var: value for var, value in values.items() if value is not None}
        unsure = len(values) < len(variables) or any(isinstance(value, Symbol) for value in values.values())
        return all_of(TRUE if isinstance(v, Symbol) else equals(var, v) for var, v in values.items()), unsure
    known = {
        e.attribute: e.value for e in first.rule.effects if e.step is link.step and e.entity == link.entity
    }
    known |= {link.attribute: link.value, LAST_CHANGED: 0, f"{CONTEXT}user_id": None}
    if first.firing.channel.kind in ("state", "event"):
        known[f"{CONTEXT}parent_id"] = "a change"
    ties = [assigned(link.var.at(LATER), link.value), compare(link.var.at(LATER), "!=", link.var)]
    for var in variables:
        if var.entity == link.entity and var.attribute != LAST_TRIGGERED:
            ties.append(
                assigned(var, known[var.attribute])
                if var.attribute in known
                else compare(var, "==", var.at(NOW))
            )
    return all_of(ties), isinstance(link.value, Symbol) and not link.relative


def _finding(words: Words, dispute: Dispute) -> Finding:
    clash = dispute.clashes[0]
    (first, second), (one, other), link = clash.sides, clash.actions, clash.link
    assert isinstance(other, Effect)
    assert clash.witness
    assert link
    also = "" if link is one else f" It also {words.action(link)}."
    situation, assumed = words.situation(clash.witness, clash.guards), assumptions(clash.witness)
    message = (
        f"When {words.trigger(first.firing)}, {quoted(first.rule.routine)} {words.action(one)}.{also} "
        f"That starts {quoted(second.rule.routine)}, which at once {words.action(other)}."
        f"{circumstances(situation, assumed)}"
    )
    if others := [quoted(rule.routine) for rule in dispute.rules if rule not in (first.rule, second.rule)]:
        message += f" Also fighting over it: {listing(others)}."
    if more := dispute.entities[1:]:
        message += f" They also disagree on {listing([words.entity(entity) for entity in more])}."
    return Finding(
        "chained_conflict",
        dispute.severity,
        tuple(rule.routine for rule in dispute.rules),
        message,
        FIX,
        tuple(dict.fromkeys((*dispute.locations(), link.step.location))),
        clash.entity,
        {
            "entity": clash.entity,
            "entities": dispute.entities,
            "automation_a": first.rule.routine.name,
            "automation_b": second.rule.routine.name,
            "value_a": words.value(one.value),
            "value_b": words.value(other.value),
            "trigger": words.trigger(first.firing),
            "situation": situation or "always",
            "assumptions": assumed,
        },
        (
            words.route(first.rule, one, first.firing),
            (*words.route(first.rule, link, first.firing), *words.route(second.rule, other)),
        ),
    )
