"""A trigger cannot hear what it is there for."""

from functools import partial

from ...analysis.flaw_findings import flaw_findings
from ...analysis.occurrences import occurrences
from ..declaration import Check

CHECK = Check(
    ("missed_trigger",),
    partial(occurrences, kind="missed_trigger"),
    flaw_findings,
    claims_never=True,
)
