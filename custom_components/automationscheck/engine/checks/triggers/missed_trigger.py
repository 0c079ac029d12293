"""Finds a trigger that does not fire for the change that it is meant to catch."""

from functools import partial

from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import reachable_flaws
from ..check import Check

CHECK = Check(
    ("missed_trigger",), partial(reachable_flaws, kind="missed_trigger"), flaw_findings, claims_never=True
)
