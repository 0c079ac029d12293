"""Builds a finding about a house rule, for the check and for breaches that only runs show."""

from collections.abc import Iterable

from ...model.facts import OfRule
from ...model.findings import DiagramNode, Extent, Finding, Paragraph, Severity
from ...model.home import Routine
from ...model.location import Location
from ...model.messages import NamedTarget, text
from ...model.rules import Rule
from ..diagrams import routine_node


def rule_finding(
    rule: Rule,
    severity: Severity,
    message: tuple[Paragraph, ...],
    places: Iterable[Location],
    routine: Routine | None = None,
) -> Finding:
    """Return the finding about a rule and one automation, or about the rule as a whole."""
    entity = DiagramNode("entity", NamedTarget(rule.entity_id), rule.entity_id, rule.forbidden_value)
    return Finding(
        "broken_rule",
        severity,
        (routine,) if routine else (),
        message,
        (text("rule_advice" if severity is Severity.ERROR else "rule_unproved_advice"),),
        tuple(dict.fromkeys(places)),
        rule.id,
        {"rule": rule.id, "entity": rule.entity_id},
        ((routine_node(routine), entity) if routine else (entity,),),
        extent=Extent((rule.entity_id,)),
        facts=(OfRule(rule),),
    )
