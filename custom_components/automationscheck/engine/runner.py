"""Runs the checks on a home."""

from .analysis.graph import Graph
from .checks import CHECKS
from .model.findings import Finding, Report
from .model.home import Home, Skip

TYPES = tuple(name for names in CHECKS for name in names)


def check(home: Home, *, include_disabled: bool = False) -> Report:
    """Run every check. The result does not depend on the order of automations."""
    graph = Graph(home, include_disabled=include_disabled)
    found: list[Finding] = []
    for run in CHECKS.values():
        found += list(run(graph, found))
    unique: dict[str, Finding] = {}
    for finding in sorted(found, key=lambda finding: (finding.severity.rank, TYPES.index(finding.type))):
        unique.setdefault(finding.id, finding)
    partial = [
        Skip(r.routine.name, r.incomplete, r.routine.entity_id)
        for r in (*graph.automations, *graph.scripts)
        if r.incomplete
    ]
    report = Report(
        findings=tuple(unique.values()),
        checked=len(graph.automations) + len(graph.scripts) - len(partial),
        skipped=(*home.skipped, *graph.skipped, *partial),
        changing_steps=sum(len(behaviour.changing) for behaviour in graph.automations),
        unresolved={
            behaviour.routine: count for behaviour in graph.automations if (count := behaviour.unresolved)
        },
    )
    graph.release()
    return report
