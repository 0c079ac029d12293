"""Compares what was reported about a home with what happened in it."""

from dataclasses import dataclass
from typing import Any

from custom_components.automationscheck.engine.observations.observed_findings import TYPES as OBSERVED

from .home import running
from .replay import Replay, Truth

Finding = dict[str, Any]
CYCLES = ("loop", "self_trigger")
JUDGED = ("conflict", *CYCLES)


@dataclass
class Verdict:
    alarms: int
    false: list[str]
    faults: int
    missed: list[str]


async def observe(description: dict[str, Any]) -> tuple[list[Finding], Truth]:
    """The alarms that a replay can judge, and what it saw."""
    async with running(description, live=True) as home:
        if rejected := home.rejected():
            raise ValueError(f"Home Assistant rejects {rejected} in {description['name']}")
        truth = await Replay(home).explore()
        await home.install()
        return [finding for finding in await home.alarms() if finding["type"] in JUDGED], truth


async def watch(description: dict[str, Any]) -> Verdict:
    """Whether just what happened in the replay is `seen`."""
    async with running(description, live=True) as home:
        await home.install()
        await home.alarms()
        truth = await Replay(home).explore()
        seen = [each for each in await home.alarms() if each["seen"]]
    verdict = compare([each for each in seen if each["type"] in JUDGED], truth)
    verdict.false += [f"{f['type']} {f['entity_ids']}" for f in seen if f["type"] in OBSERVED]
    return verdict


def compare(findings: list[Finding], truth: Truth) -> Verdict:
    false = [f"{f['severity']} {f['type']} {f['entity_ids']}" for f in findings if not _happened(f, truth)]
    faults = len(truth.conflicts) + len(truth.endless)
    return Verdict(len(findings), false, faults, sorted(_missed(findings, truth)))


def _entities_of(finding: Finding) -> list[str]:
    return finding.get("entities") or [finding.get("entity")]


def _happened(finding: Finding, truth: Truth) -> bool:
    """Every automation and entity that the finding names took part in what it claims."""
    blamed = set(finding["entity_ids"])
    if finding["type"] == "conflict":
        seen = [(pair, e) for pair, e in truth.conflicts if pair <= blamed and e in _entities_of(finding)]
        return {a for pair, _ in seen for a in pair} == blamed and {e for _, e in seen} == set(
            _entities_of(finding)
        )
    if finding.get("severity") == "error" and not blamed & truth.runaways:
        return False
    if finding["type"] == "self_trigger":
        return blamed in truth.cycles
    return {a for cycle in truth.cycles if len(cycle) > 1 and cycle <= blamed for a in cycle} == blamed


def _missed(findings: list[Finding], truth: Truth) -> list[str]:
    conflicts = [f for f in findings if f["type"] == "conflict"]
    cycling = {a for f in findings if f["type"] in CYCLES for a in f["entity_ids"]}
    # Opposite commands in flight can keep a cycle alive; the conflict is then the cause to report.
    unexplained = [
        group
        for group in truth.endless
        if not group & cycling and not any(len(group & set(f["entity_ids"])) > 1 for f in conflicts)
    ]
    return [
        f"conflict {sorted(pair)} {entity}"
        for pair, entity in truth.conflicts
        if not any(pair <= set(f["entity_ids"]) and entity in _entities_of(f) for f in conflicts)
    ] + [f"endless {sorted(group)}" for group in unexplained]
