"""A report together with the marks that runs have left."""

from collections.abc import Sequence
from dataclasses import replace

from ..model.findings import Finding, Report, Severity
from .confirming import confirmed, is_harmless, keys_of, seen_in, shows
from .marks import CYCLES, ERROR, Mark
from .observed import observed_findings


def with_evidence(report: Report, marks: Sequence[Mark]) -> Report:
    """Within each severity, what was seen comes first. Marks of what was not checked are passed over."""
    if not marks:
        return report
    routines = {each.routine.key: each.routine for each in report.behaviours}
    marks = [mark for mark in marks if all(key in routines for key in mark.routines)]
    about: dict[str, list[Finding]] = {key: [] for key in routines}
    for finding in report.findings:
        for key in keys_of(finding) | {routine.key for routine, _ in finding.locations}:
            about.get(key, []).append(finding)

    shown: dict[Finding, list[Mark]] = {}
    unexplained = []
    for mark in marks:
        near = list(dict.fromkeys(finding for key in mark.routines for finding in about[key]))
        for finding in near:
            if shows(mark, finding):
                shown.setdefault(finding, []).append(mark)
        if mark.proven and not any(_explains(finding, mark) for finding in near):
            unexplained.append(mark)

    findings = {
        each.id: confirmed(each, seen_in(shown[each], routines)) if each in shown else each
        for each in report.findings
    }
    causes = [mark for mark in unexplained if not any(_comes_from(mark, other) for other in unexplained)]
    for finding in observed_findings(causes, routines):
        if finding.id not in findings or findings[finding.id].severity is Severity.NOTE:
            findings[finding.id] = finding
    ranked = sorted(findings.values(), key=lambda finding: (finding.severity.rank, finding.seen is None))
    lapsed = frozenset(
        (mark.kind, mark.routines[0]) for mark in marks if mark.kind == "failing" and not mark.proven
    )
    return replace(report, findings=tuple(ranked), lapsed=lapsed)


def _explains(finding: Finding, mark: Mark) -> bool:
    """Whether the finding, once it is confirmed, is the one to report for this mark."""
    if mark.kind == "failing":
        return shows(replace(mark, kind=ERROR), finding)
    if is_harmless(finding):
        return False
    if mark.kind == "conflict":
        return shows(mark, finding) and keys_of(finding).issuperset(mark.routines)
    return shows(mark, finding) or (finding.type in CYCLES and finding.severity is not Severity.NOTE)


def _comes_from(mark: Mark, other: Mark) -> bool:
    """A loop flaps what it switches, and a script's failure is that of the automation that calls it."""
    if (mark.kind, other.kind) == ("flapping", "loop"):
        return not set(mark.routines).isdisjoint(other.routines)
    return (
        mark.kind == other.kind == "failing"
        and other.places[: len(mark.places)] == mark.places != other.places
    )
