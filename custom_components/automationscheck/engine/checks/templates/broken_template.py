"""A template raises, or never gives what its place needs."""

from functools import partial

from ...analysis.flaw_findings import flaw_findings
from ...analysis.occurrences import occurrences
from ..declaration import Check

CHECK = Check(
    ("broken_template",),
    partial(occurrences, kind="broken_template"),
    flaw_findings,
    claims_never=True,
)
