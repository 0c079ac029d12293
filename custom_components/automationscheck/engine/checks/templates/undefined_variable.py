"""A template reads a name that nothing defines."""

from collections.abc import Iterator

from ...analysis.flaw_findings import flaw_findings
from ...analysis.graph import Graph
from ...analysis.occurrences import Occurrence, occurrences
from ...model.findings import Severity
from ..declaration import Check


def _undefined(graph: Graph) -> Iterator[Occurrence]:
    """A name that another caller gives is an optional one, and may be left out while nothing raises."""
    for each in occurrences(graph, "undefined_variable"):
        optional = each.sighting.flaw.severity is Severity.WARNING and _is_given_elsewhere(graph, each)
        yield each._replace(severity=Severity.NOTE) if optional else each


def _is_given_elsewhere(graph: Graph, occurrence: Occurrence) -> bool:
    routine, name = occurrence.sighting.location.routine, occurrence.sighting.flaw.subject
    graph.budget.spend(len(graph.behaviours))
    return any((routine, name) in behaviour.given for behaviour in graph.behaviours)


CHECK = Check(("undefined_variable",), _undefined, flaw_findings, claims_never=True)
