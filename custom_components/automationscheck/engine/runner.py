"""Runs the checks on a home, and sees to it that one cause gives one finding."""

from collections.abc import Callable, Iterable
from graphlib import TopologicalSorter

from .analysis.graph import Graph
from .checks import CHECKS, TYPES
from .checks.declaration import Fault
from .model.findings import Finding, Report, Severity
from .model.home import Home, Routine, Skip
from .read.shelf import Shelf

_ORDER = {name: position for position, name in enumerate(TYPES)}


def check(home: Home, shelf: Shelf | None = None, *, include_disabled: bool = False) -> Report:
    """The result does not depend on the order of automations, nor on what the shelf holds."""
    shelf = shelf or Shelf()
    graph = Graph(shelf.recognised(home), shelf, include_disabled=include_disabled)
    found = _findings(graph)
    partial = [Skip(routine.name, reason, routine.entity_id) for routine, reason in graph.unfinished.items()]
    report = Report(
        findings=found,
        checked=len(graph.behaviours) - len(partial),
        skipped=(*home.skipped, *graph.skipped, *partial),
        changing_steps=sum(each.changing_steps for each in graph.automations),
        unresolved={each.routine: each.unresolved for each in graph.automations if each.unresolved},
        called={each.routine: each.called for each in graph.behaviours if each.called},
    )
    graph.release()
    return report


def _findings(graph: Graph) -> tuple[Finding, ...]:
    found: list[Finding] = []
    needs = {each: [TYPES[name] for name in each.superseded_by] for each in CHECKS}
    for each in TopologicalSorter(needs).static_order():
        superseded = _explained_by(finding for finding in found if finding.type in each.superseded_by)
        found += each.join(graph, [fault for fault in each.find(graph) if not superseded(fault)])
    unique: dict[str, Finding] = {}
    for finding in sorted(found, key=lambda finding: (finding.severity.rank, _ORDER[finding.type])):
        unique.setdefault(finding.id, finding)
    return tuple(unique.values())


def _explained_by(findings: Iterable[Finding]) -> Callable[[Fault], bool]:
    causes: dict[Routine, list[tuple[set[Routine], frozenset[str]]]] = {}
    for finding in findings:
        if finding.severity is not Severity.NOTE:
            cause = (set(finding.routines), finding.topics)
            for routine in finding.routines:
                causes.setdefault(routine, []).append(cause)

    def explained(fault: Fault) -> bool:
        return any(
            routines.issuperset(fault.routines) and (not topics or not topics.isdisjoint(fault.topics))
            for routines, topics in causes.get(next(iter(fault.routines)), ())
        )

    return explained
