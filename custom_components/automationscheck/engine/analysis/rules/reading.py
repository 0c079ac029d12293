"""Reads a house rule's conditions into a formula, and finds the mistakes in the rule itself."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...config.tree import parse
from ...domains.actions import ACTIONS
from ...domains.states import domain_of
from ...logic.formulas import FALSE, Formula
from ...logic.solver import NoWitness
from ...logic.value_sets import DOWN, canonical
from ...model.behaviour import Behaviour, WrittenConditions
from ...model.findings import Severity
from ...model.messages import NamedTarget, Text, quoted, text
from ...model.rules import Rule, askable_states
from ..graph import Graph


@dataclass(frozen=True, eq=False)
class ReadRule:
    """A rule with its conditions as a formula."""

    rule: Rule
    holds: Formula
    written: WrittenConditions
    forbidden: dict[str, object]
    """The forbidden state of each entity that a command finally reaches."""
    entities: frozenset[str]
    """The entities that the conditions read, with those from which they get their states."""
    mistakes: tuple[Text, ...]
    """Why the rule cannot be judged as it is written."""


def read_rule(graph: Graph, rule: Rule) -> ReadRule:
    """Read a rule."""
    routine = rule.as_automation()
    read = graph.read_alone(routine)
    written = WrittenConditions(routine, parse(routine.config).block("conditions").nodes)
    if not isinstance(read, Behaviour) or not rule.state:
        return ReadRule(rule, FALSE, written, {}, frozenset(), (text("rule_unreadable"),))
    holds = read.view(read.firings[0])(read.gate)
    entities = graph.definitions.with_sources(var.entity for var in holds.reads)
    mistakes = tuple(_mistakes(graph, rule, read))
    if not mistakes and graph.solver.with_dropouts(holds) is NoWitness.IMPOSSIBLE:
        mistakes = (text("rule_never_applies"),)
    return ReadRule(rule, holds, written, rule.forbidden(graph.catalog), frozenset(entities), mistakes)


def _mistakes(graph: Graph, rule: Rule, read: Behaviour) -> Iterator[Text]:
    catalog, entity = graph.catalog, NamedTarget(rule.entity_id)
    states = askable_states(catalog, rule.entity_id)
    if catalog.is_missing("entity_id", rule.entity_id):
        yield text("rule_missing_entity", entity=rule.entity_id)
    elif not all(domain_of(each) in ACTIONS for each in catalog.leaves(rule.entity_id)):
        yield text("rule_not_commanded", entity=entity)
    elif states is not None and rule.state not in states:
        yield text("rule_wrong_state", entity=entity, state=quoted(rule.state))
    for flaw in (site.flaw for site in read.flaw_sites if site.flaw.severity is not Severity.NOTE):
        yield text(f"{flaw.type}_lead", where=text("source_rule", name=rule.source), reason=flaw.reason)
    for mention in read.mentions:
        known = catalog.states(mention.entity)
        for state in mention.states:
            if known and state not in (*map(canonical, known), *DOWN):
                yield text(
                    "rule_impossible_state", entity=NamedTarget(mention.entity), state=quoted(str(state))
                )
