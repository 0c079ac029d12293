"""Finds a condition or template test that reads something and yet always passes."""

from functools import partial

from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import reachable_flaws
from ...edits.type_conversions import convert
from ..check import Check

CHECK = Check(
    ("constant_condition",),
    partial(reachable_flaws, kind="constant_condition"),
    flaw_findings,
    claims_never=True,
    fixes=(convert,),
)
