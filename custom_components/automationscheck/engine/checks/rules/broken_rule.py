"""Checks the house rules. A breach is an error, and all that stands in the way of a proof is a note."""

from collections.abc import Iterator
from dataclasses import replace

from ...analysis.diagrams import describe_indirection, route
from ...analysis.graph import Graph
from ...analysis.rules.breaches import Breach, breaches, unavailable_in
from ...analysis.rules.findings import rule_finding
from ...analysis.rules.keeping import Lapse, lapses
from ...analysis.rules.moments import Certainty
from ...analysis.rules.reading import ReadRule, read_rule
from ...analysis.rules.requests import Request, RequestIndex, commanding_helpers, is_allowed
from ...analysis.witness_conditions import describe_conditions
from ...edits.fix_context import own_location
from ...edits.rule_guards import guard_the_steps
from ...logic.formulas import In, Var
from ...logic.special_variables import CLOCK, is_worth_showing
from ...model.behaviour import Behaviour, path_conditions, step_of
from ...model.facts import Harmless, OfRule
from ...model.findings import Finding, Paragraph, Severity, paragraph
from ...model.location import Location
from ...model.messages import NamedTarget, Requirement, Text, listing, text
from ...model.rules import Rule, rules_in
from ...observations.confirmation import routine_keys
from ...observations.model import Confirmation, Observation
from ..check import Check

_NOT_LOADED = ("rejected", "rejects")


def _find(graph: Graph) -> Iterator[Finding]:
    if not (rules := rules_in(graph.home.sources)):
        return
    checked = {each.routine for each in graph.automations}
    unread = [
        *graph.skipped,
        *(each for each in graph.home.skipped if each.reason.key not in _NOT_LOADED and not each.dropped),
    ]
    off = [
        graph.finding(Graph.read_alone, each)
        for each in graph.home.automations
        if not each.enabled and each not in checked
    ]
    switched_off = [each for each in off if isinstance(each, Behaviour)]
    index = RequestIndex(graph, [*graph.behaviours, *switched_off])
    idle = {each for each in switched_off if not index.can_be_switched_on(each.routine.entity_id)}
    cut_short = [
        each for each in graph.automations if each.incomplete and each.incomplete.key == "limit_reading"
    ]
    helpers = list(commanding_helpers(graph.home.sources))
    for rule in rules:
        read = graph.finding(read_rule, rule)
        doubts = [*read.mistakes, *(text("rule_skipped", name=each.name) for each in unread)]
        doubts += (text("rule_partly_read", automation=each.routine) for each in cut_short)
        doubts += (
            doubt for names, doubt in helpers if not names.isdisjoint((rule.entity_id, *read.forbidden))
        )
        for behaviour, found in index.requests(read).items() if not read.mistakes else ():
            if (
                requests := tuple(each for each in found if not is_allowed(read, behaviour, each))
                if behaviour.firings
                else ()
            ):
                yield from _judged(graph, read, behaviour, requests, is_idle=behaviour in idle)
        kept = (
            graph.search(graph.behaviours[:1], _unkept, read) if rule.keep and not read.mistakes else [None]
        )
        doubts += [text("rule_keep_too_complex")] * (not kept)
        if kept and kept[0] and (kept[0].severity is Severity.ERROR or not doubts):
            yield kept[0]
        elif doubts:
            yield graph.finding(_unproved, rule, *doubts)


def _judged(
    graph: Graph, read: ReadRule, behaviour: Behaviour, requests: tuple[Request, ...], *, is_idle: bool
) -> Iterator[Finding]:
    """Yield the finding for an automation, unless it is proved to keep the rule."""
    # A request's guard is made anew for each check, so only its step can be part of the cache's key.
    done = graph.searches.run(
        (behaviour,),
        lambda: [_of_automation(graph, read, behaviour, requests, is_idle)],
        (_of_automation, read, behaviour, is_idle, *(each.action for each in requests)),
    )
    if done and done[0]:
        yield done[0]
    elif not done or (behaviour.incomplete and behaviour.incomplete.key != "limit_value"):
        doubt = paragraph(text("rule_partly_read", automation=behaviour.routine))
        yield rule_finding(
            read.rule, Severity.NOTE, (doubt,), [Location(behaviour.routine, "")], behaviour.routine
        )


def _of_automation(
    graph: Graph, read: ReadRule, behaviour: Behaviour, requests: tuple[Request, ...], is_idle: bool
) -> Finding | None:
    found: list[Breach] = []
    for request in sorted(requests, key=lambda each: bool(each.doubt)):
        if request.doubt and found:
            break
        own = None
        for each in breaches(graph, read, behaviour, request):
            own = own if own and each.doubt else each
            if request.doubt or not each.doubt:
                break
        found += filter(None, [own])
    if not found:
        return None
    found = [each for each in found if not each.doubt] or found
    first, routine = found[0], behaviour.routine
    steps = [step_of(each.request.action) for each in found]
    places = [place for step in steps for place in (step.location, own_location(step))]
    if is_idle:
        message = (
            paragraph(
                text("rule_switched_off_unsure" if first.doubt else "rule_switched_off", automation=routine)
            ),
        )
        return replace(
            rule_finding(read.rule, Severity.NOTE, message, places, routine),
            facts=(OfRule(read.rule), Harmless()),
        )
    if first.doubt:
        where = text("flaw_place", whole=places[0].routine, place=places[0])
        doubt = text(first.doubt, automation=routine, where=where, entity=NamedTarget(read.rule.entity_id))
        return rule_finding(
            read.rule,
            Severity.NOTE,
            (paragraph(doubt, describe_indirection(routine, steps[0])),),
            places,
            routine,
        )
    finding = rule_finding(
        read.rule,
        Severity.ERROR,
        _story(graph, read, first),
        [*places, behaviour.location(first.run.firing)],
        routine,
    )
    return replace(finding, routes=(route(behaviour, first.request.action, first.run.firing),))


def _story(graph: Graph, read: ReadRule, breach: Breach) -> tuple[Paragraph, ...]:
    (behaviour, firing), action, witness = breach.run, breach.request.action, breach.witness
    assert witness
    routine, step = behaviour.routine, step_of(action)
    lead = text("rule_breach", automation=routine, trigger=firing, deed=action)
    sentences = [
        lead,
        text("rule_while", conditions=read.written) if read.rule.conditions else None,
        describe_indirection(routine, action),
    ]
    if breach.has_waited and read.rule.conditions:
        sentences.append(text("rule_after_a_wait"))
    for change in breach.changes:
        key = (
            "rule_own_change"
            if change.certainty is Certainty.CERTAIN
            else "rule_own_late_change"
            if change.behaviour is behaviour
            else "rule_other_change"
        )
        sentences.append(text(key, automation=change.behaviour.routine, deed=change.effect))
    if down := unavailable_in(witness):
        sentences.append(text("rule_dropout", entities=listing(map(NamedTarget, down)), count=len(down)))
    conditions = describe_conditions(graph, witness, [(breach.run, path_conditions(step.way))], ())
    return (
        paragraph(*sentences),
        *([paragraph(text("rule_its_conditions"), items=conditions)] if conditions else ()),
    )


def _unkept(graph: Graph, read: ReadRule) -> list[Finding | None]:
    """Return the finding for a state that nothing ends, or None. A search that gave up returns nothing."""
    lapse: Lapse | None = min(lapses(graph, read), key=lambda each: not each.is_sure, default=None)
    if lapse is None:
        return [None]
    rule, entity = read.rule, NamedTarget(lapse.entity_id)
    cause = (
        text("rule_time_passes")
        if lapse.cause == CLOCK.entity
        else text("rule_entity_changes", entity=NamedTarget(lapse.cause))
    )
    places = [Location(rule.source, ""), *(own_location(effect.step) for _, effect in lapse.enders)]
    if not lapse.is_sure or lapse.witness is None:
        return [
            rule_finding(
                rule,
                Severity.NOTE,
                (paragraph(text("rule_keep_unsure", cause=cause, entity=entity)),),
                places,
            )
        ]
    message = [
        paragraph(
            text(
                "rule_not_kept",
                cause=cause,
                entity=entity,
                state=rule.forbidden_value,
                conditions=read.written,
            )
        )
    ]
    if lapse.enders:
        known = {*read.holds.reads, Var(lapse.entity_id)}
        facts = (
            In(var, values)
            for var, values in lapse.witness.domains.items()
            if var.when == 0 and "." in var.entity and var not in known
        )
        situation = [Requirement(each) for each in facts if is_worth_showing(each)]
        enders = listing(each.routine for each, _ in lapse.enders)
        message.append(
            paragraph(
                text("rule_enders_if" if situation else "rule_enders", automations=enders), items=situation
            )
        )
    finding = rule_finding(rule, Severity.ERROR, tuple(message), places)
    return [replace(finding, advice=(text("rule_keep_advice", entity=entity),))]


def _unproved(_: Graph, rule: Rule, *doubts: Text) -> Finding:
    return rule_finding(rule, Severity.NOTE, (paragraph(*doubts),), [Location(rule.source, "")])


def _shows(observation: Observation, finding: Finding) -> bool:
    is_same = observation.subject == finding.subject and routine_keys(finding) == set(observation.routines)
    return is_same and finding.severity is Severity.ERROR


CHECK = Check(
    ("broken_rule",), _find, fixes=(guard_the_steps,), confirmed_by=Confirmation("broken_rule", _shows)
)
