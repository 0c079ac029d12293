"""Finds a template that raises an error, or that never returns the kind of value needed where it is used."""

from functools import partial

from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import reachable_flaws
from ...edits.spelling import respell_in_template
from ...edits.template_guards import guard_trigger_key
from ...edits.template_repairs import repair
from ...edits.type_conversions import convert
from ...observations.confirmation import BY_AN_ERROR_BEFORE_THE_CALL
from ..check import Check

CHECK = Check(
    ("broken_template",),
    partial(reachable_flaws, kind="broken_template"),
    flaw_findings,
    claims_never=True,
    fixes=(convert, respell_in_template, guard_trigger_key, repair),
    confirmed_by=BY_AN_ERROR_BEFORE_THE_CALL,
)
