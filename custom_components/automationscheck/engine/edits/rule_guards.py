"""Proposes the edits that hold a forbidden command back while a rule's conditions hold."""

from collections.abc import Iterator
from copy import deepcopy

from ..analysis.rules.reading import read_rule
from ..analysis.rules.requests import request_of
from ..logic.formulas import STATE
from ..model.behaviour import Effect
from ..model.facts import OfRule
from ..model.findings import Severity
from ..model.location import Location
from ..model.messages import NamedTarget, listing, quoted, text
from ..model.rules import Rule
from .fix_context import FixContext, by_routine, none, own_location
from .operations import Edit, Proposal, Put, SkipLimits, Wrap
from .skipping_steps import Test, skip_step


def guard_the_steps(context: FixContext) -> Iterator[Proposal]:
    """Propose to guard the automation's own steps, or else the steps in the scripts that it calls."""
    finding, graph = context.finding, context.graph
    if not (fact := finding.fact(OfRule)) or finding.severity is not Severity.ERROR or not context.behaviours:
        return
    rule, (behaviour,) = fact.rule, context.behaviours
    read = read_rule(graph, rule)
    effects = [
        each for each in behaviour.effects if each.entity in read.forbidden and each.attribute == STATE
    ]
    offending = [
        each for each in effects if each.step.location in finding.locations and request_of(graph, read, each)
    ]
    limits = SkipLimits({}, {each.channel for each in effects}, any_start=True)
    title = text("fix_rule", entity=NamedTarget(rule.entity_id))
    for in_scripts in (False, True):
        place_of = {each: each.step.location if in_scripts else own_location(each.step) for each in effects}
        places = dict.fromkeys(place_of[each] for each in offending)
        there = {place: [each for each in effects if place_of[each] == place] for place in places}
        scripts = [each.routine for each in places if each.routine is not behaviour.routine]
        # A step that also asks for other states would lose those too.
        is_plain = all(each in offending or each.toggles for own in there.values() for each in own)
        excepted = (each for each in graph.behaviours if each.routine.entity_id in rule.exceptions)
        if is_plain and places and not any(script in each.called for each in excepted for script in scripts):
            edits = by_routine((place, _edit(context, rule, place, own)) for place, own in there.items())
            details = (text("fix_rule_in_script", scripts=listing(scripts)),) if scripts else ()
            yield Proposal(title, edits, details, cost=in_scripts, guard=limits)


def _edit(context: FixContext, rule: Rule, place: Location, effects: list[Effect]) -> Edit:
    tests: list[Test] = [*deepcopy(rule.conditions)]
    if any(each.toggles for each in effects):
        tests.append(none([{"condition": "state", "entity_id": rule.entity_id, "state": rule.state}]))
    entities = {name for each in effects for name in (each.entity, each.switch_as_x) if name}
    edit = skip_step(context, place, entities, text("alias_rule", rule=quoted(rule.source)), tests)
    assert isinstance(edit, Wrap)
    if tests:
        return edit
    rest = edit.value["then"]
    if not rest:
        return Put((*edit.keys, "enabled"), False)
    return Put(edit.keys, {"sequence": rest} if rest[1:] else rest[0])
