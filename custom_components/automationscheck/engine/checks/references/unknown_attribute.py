"""Finds a trigger, condition or template that reads an attribute which the entity never has."""

from collections.abc import Iterator
from functools import partial

from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import reachable_flaws
from ...config.template_tokens import Code
from ...config.walk import Keys, last_name
from ...edits.fix_context import FixContext
from ...edits.operations import Edits, Proposal
from ...edits.spelling import choices
from ...edits.text_edits import replace_texts
from ...model.facts import Misspelling
from ...templates.lint.missing_attributes import UNKNOWN_ATTRIBUTE
from ..check import Check


def respell(context: FixContext) -> Iterator[Proposal]:
    """Propose the entity's attributes whose names are nearest to the missing one."""
    if (fact := context.finding.fact(Misspelling)) is None:
        return
    known = context.graph.catalog[str(context.finding.details["entity"])].attributes or ()

    def edits(new: str) -> Edits:
        return replace_texts(context.finding.locations, partial(_respelt, fact.written, new))

    yield from choices(context, fact.written, fact.meant, sorted(known), edits, guess=True)


def _respelt(old: str, new: str, keys: Keys, written: str) -> str:
    if last_name(keys) == "attribute":
        return new if written == old else written
    code = Code(written)
    return code.with_changes(
        (token.start, token.end, token.text.replace(old, new))
        for index, token in code
        if (token.is_string(old) and code[index - 1].text == ",")
        or (code[index - 2].text == "attributes" and (token.text == old or token.is_string(old)))
    )


CHECK = Check(
    (UNKNOWN_ATTRIBUTE,),
    partial(reachable_flaws, kind=UNKNOWN_ATTRIBUTE),
    partial(flaw_findings, everywhere=True),
    claims_never=True,
    fixes=(respell,),
)
