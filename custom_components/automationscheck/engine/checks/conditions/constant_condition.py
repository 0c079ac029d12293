"""A test looks at something, and yet always passes."""

from functools import partial

from ...analysis.flaw_findings import flaw_findings
from ...analysis.occurrences import occurrences
from ..declaration import Check

CHECK = Check(
    ("constant_condition",),
    partial(occurrences, kind="constant_condition"),
    flaw_findings,
    claims_never=True,
)
