"""A group that is used contains itself."""

from functools import partial

from ...analysis.flaw_findings import flaw_findings
from ...analysis.occurrences import occurrences
from ..declaration import Check

CHECK = Check(
    ("group_cycle",),
    partial(occurrences, kind="group_cycle"),
    partial(flaw_findings, everywhere=True),
    claims_never=True,
)
