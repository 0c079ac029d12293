"""Finds a template that reads a variable that nothing defines."""

from collections.abc import Iterator

from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import ReachableFlaw, reachable_flaws
from ...analysis.graph import Graph
from ...edits.spelling import respell_in_template
from ...edits.template_repairs import repair
from ...model.findings import Severity
from ...observations.confirmation import BY_AN_ERROR_BEFORE_THE_CALL
from ..check import Check


def _undefined(graph: Graph) -> Iterator[ReachableFlaw]:
    """Yield the undefined variables. One that another caller passes is optional: a note, unless it raises."""
    for each in reachable_flaws(graph, "undefined_variable"):
        optional = each.flaw_site.flaw.severity is Severity.WARNING and _is_given_elsewhere(graph, each)
        yield each._replace(severity=Severity.NOTE) if optional else each


def _is_given_elsewhere(graph: Graph, occurrence: ReachableFlaw) -> bool:
    routine, name = occurrence.flaw_site.location.routine, occurrence.flaw_site.flaw.subject
    graph.budget.spend(len(graph.behaviours))
    return any((routine, name) in behaviour.given for behaviour in graph.behaviours)


CHECK = Check(
    ("undefined_variable",),
    _undefined,
    flaw_findings,
    claims_never=True,
    fixes=(respell_in_template, repair),
    confirmed_by=BY_AN_ERROR_BEFORE_THE_CALL,
)
