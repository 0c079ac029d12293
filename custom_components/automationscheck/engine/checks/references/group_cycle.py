"""Finds a group that a routine uses and that contains itself."""

from functools import partial

from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import reachable_flaws
from ...observations.confirmation import BY_AN_ERROR
from ..check import Check

CHECK = Check(
    ("group_cycle",),
    partial(reachable_flaws, kind="group_cycle"),
    partial(flaw_findings, everywhere=True),
    claims_never=True,
    confirmed_by=BY_AN_ERROR,
)
