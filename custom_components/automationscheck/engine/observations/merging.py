"""A report together with the marks that runs have left."""

from collections.abc import Sequence
from dataclasses import replace

from ..model.findings import Confidence, Finding, Report, Severity
from .confirmation import confirmed, routine_keys, seen_in
from .model import CYCLES, ERROR, Observation
from .observed_findings import observed_findings


def with_observations(report: Report, marks: Sequence[Observation]) -> Report:
    """Within each severity, what was seen comes first. Marks of what was not checked are passed over."""
    if not marks:
        return report
    routines = {each.routine.key: each.routine for each in report.behaviours}
    marks = [mark for mark in marks if all(key in routines for key in mark.routines)]
    about: dict[str, list[Finding]] = {key: [] for key in routines}
    for finding in report.findings:
        for key in {source.key for source in finding.sources}:
            about.get(key, []).append(finding)

    shown: dict[Finding, list[Observation]] = {}
    unexplained = []
    for mark in marks:
        near = list(dict.fromkeys(finding for key in mark.routines for finding in about[key]))
        for finding in near:
            if _shows(report, mark, finding):
                shown.setdefault(finding, []).append(mark)
        if mark.proven and not any(_explains(report, finding, mark) for finding in near):
            unexplained.append(mark)

    findings = {
        each.id: confirmed(each, seen_in(shown[each], routines), report.confirmations[each.type])
        if each in shown
        else each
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


def _shows(report: Report, mark: Observation, finding: Finding) -> bool:
    """Whether an observation is a case of what the finding claims."""
    confirmation = report.confirmations.get(finding.type)
    return bool(confirmation and confirmation.kind == mark.kind and confirmation.shows(mark, finding))


def _explains(report: Report, finding: Finding, mark: Observation) -> bool:
    """Whether the finding, once it is confirmed, is the one to report for this mark."""
    if mark.kind == "failing":
        return _shows(report, replace(mark, kind=ERROR), finding)
    if finding.severity is Severity.NOTE and finding.confidence is Confidence.PROVEN:
        return False
    if mark.kind == "conflict":
        return _shows(report, mark, finding) and routine_keys(finding).issuperset(mark.routines)
    return _shows(report, mark, finding) or (finding.type in CYCLES and finding.severity is not Severity.NOTE)


def _comes_from(mark: Observation, other: Observation) -> bool:
    """A loop flaps what it switches, and a script's failure is that of the automation that calls it."""
    if (mark.kind, other.kind) == ("flapping", "loop"):
        return not set(mark.routines).isdisjoint(other.routines)
    return (
        mark.kind == other.kind == "failing"
        and other.places[: len(mark.places)] == mark.places != other.places
    )
