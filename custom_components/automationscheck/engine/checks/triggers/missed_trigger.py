"""A trigger cannot hear what it is there for."""

from functools import partial

from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import occurrences
from ..check import Check

CHECK = Check(
    ("missed_trigger",),
    partial(occurrences, kind="missed_trigger"),
    flaw_findings,
    claims_never=True,
)
