"""Finds the faults in a `Home`. It never touches `hass`, so it runs in an executor or on its own."""

from .checks import CHECKS
from .findings import Finding, Report
from .graph import Graph
from .home import Home, Skip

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
        for r in (*graph.rules, *graph.scripts)
        if r.incomplete
    ]
    report = Report(
        findings=tuple(unique.values()),
        checked=len(graph.rules) + len(graph.scripts) - len(partial),
        skipped=(*home.skipped, *graph.skipped, *partial),
        changing_steps=sum(len(rule.changing) for rule in graph.rules),
        unresolved={rule.routine: count for rule in graph.rules if (count := rule.unresolved)},
    )
    graph.release()
    return report
