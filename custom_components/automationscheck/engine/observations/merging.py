"""Merges the observations of real runs into the report of a check."""

from collections.abc import Sequence
from dataclasses import replace

from ..model.findings import Confidence, Finding, Report, Severity
from .confirmation import confirmed, routine_keys, seen_in
from .model import BREACH, CYCLES, ERROR, GROWING, Observation
from .observed_findings import observed_breach, observed_findings


def with_observations(report: Report, observations: Sequence[Observation]) -> Report:
    """Return the report with findings confirmed or added by observations, seen ones first per severity."""
    # Observations of routines that were not checked are ignored.
    if not observations:
        return report
    routines = {each.routine.key: each.routine for each in report.behaviours}
    observations = [each for each in observations if all(key in routines for key in each.routines)]
    rules = {(each.id, each.version): each for each in report.rules}
    observations = [
        each for each in observations if each.kind != BREACH or (each.subject, each.attribute) in rules
    ]
    about: dict[str, list[Finding]] = {key: [] for key in routines}
    for finding in report.findings:
        for key in {source.key for source in finding.sources}:
            about.get(key, []).append(finding)

    shown: dict[Finding, list[Observation]] = {}
    unexplained = []
    for observation in observations:
        near = list(dict.fromkeys(finding for key in observation.routines for finding in about[key]))
        for finding in near:
            if _shows(report, observation, finding):
                shown.setdefault(finding, []).append(observation)
        if observation.proven and not any(_explains(report, finding, observation) for finding in near):
            unexplained.append(observation)

    findings = {each.id: each for each in report.findings}
    for finding, own in shown.items():
        findings[finding.id] = confirmed(finding, seen_in(own, routines), report.confirmations[finding.type])
    causes = [each for each in unexplained if not any(_comes_from(each, other) for other in unexplained)]
    breaches = (
        observed_breach(each, rules[each.subject, each.attribute], routines)
        for each in causes
        if each.kind == BREACH
    )
    for finding in (*observed_findings(causes, routines), *breaches):
        if finding.id not in findings or findings[finding.id].severity is Severity.NOTE:
            findings[finding.id] = finding
    ranked = sorted(findings.values(), key=lambda finding: (finding.severity.rank, finding.seen is None))
    stopped = (each for each in observations if each.kind == "failing" and not each.proven)
    lapsed = frozenset((each.kind, each.routines[0]) for each in stopped)
    return replace(report, findings=tuple(ranked), lapsed=lapsed)


def _shows(report: Report, observation: Observation, finding: Finding) -> bool:
    """Whether an observation is an instance of the fault that the finding claims."""
    rule = report.confirmations.get(finding.type)
    return bool(rule and rule.kind == observation.kind and rule.shows(observation, finding))


def _explains(report: Report, finding: Finding, observation: Observation) -> bool:
    """Whether the finding, once confirmed, is the one to report for this observation."""
    if observation.kind == "failing":
        return _shows(report, replace(observation, kind=ERROR), finding)
    if finding.severity is Severity.NOTE and finding.confidence is Confidence.PROVEN:
        return False
    if observation.kind == "conflict":
        return _shows(report, observation, finding) and routine_keys(finding).issuperset(observation.routines)
    if observation.kind in (*GROWING, BREACH):
        return _shows(report, observation, finding)
    is_loop = finding.type in CYCLES and finding.severity is not Severity.NOTE
    return is_loop or _shows(report, observation, finding)


def _comes_from(observation: Observation, other: Observation) -> bool:
    """Whether an observation is a symptom of another: a loop's flapping, or a called script's failure."""
    if (observation.kind, other.kind) == ("flapping", "loop"):
        return not set(observation.routines).isdisjoint(other.routines)
    is_prefix = other.places[: len(observation.places)] == observation.places != other.places
    return observation.kind == other.kind == "failing" and is_prefix
