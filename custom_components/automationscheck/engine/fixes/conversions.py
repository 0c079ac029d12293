"""A state that is used as a number, and a state object that is used as a state."""

from collections.abc import Iterator
import re

from ..model.arguments import text
from .case import Case
from .edits import Proposal
from .rewording import Change, in_code, reworded

_CALL = r"""\((?:'[^']*'|"[^"]*"|[^()'"]|\([^()]*\))*\)"""
_STATE = rf"(?<![\w.])(?:states{_CALL}|[\w.]+\.state(?!\w))"
_NAME = r"(?<![\w.])[a-z_]\w*(?![\w.(\[])"
_OBJECT = (
    r"(?<![\w.])(?:states\.\w+\.\w+|trigger\.(?:to|from)_state)(?![\w.\[])(?=\s*(?:[=!<>]|(?:not )?in\b))"
)
_SIGN = r"(?:[<>=!]=|[-+*/<>])"
_NUMBER_AFTER = re.compile(rf"\s*{_SIGN}\s*-?\d")
_NUMBER_BEFORE = re.compile(rf"\d\s*{_SIGN}\s*$")
_SIGN_AFTER, _SIGN_BEFORE = (
    re.compile(r"\s*(?:[<>*/]|-(?![%}]))"),
    re.compile(r"(?:[<>]=?|[*/]|(?<![{%])-)\s*$"),
)
# Two states can be compared as texts, as times are.
_TEXT_AFTER = re.compile(rf"\s*[<>]=?\s*(?>{_STATE})(?!\s*\|)|\s*[<>]=?\s*['\"]")
_TEXT_BEFORE = re.compile(rf"(?:{_STATE}|['\"])\s*[<>]=?\s*$")
_FILTERED = re.compile(r"\s*\|")
_KEYWORDS = ("and", "else", "if", "not", "or")


def convert(case: Case) -> Iterator[Proposal]:
    """States beside a number come first, then those beside anything, then variables."""
    advice, places = {each.key for each in case.finding.advice}, case.finding.locations
    if "mixed_advice_number" in advice:
        for operand, anywhere in ((_STATE, False), (_STATE, True), (_NAME, False)):
            edits = reworded(places, _as_numbers(operand, anywhere=anywhere))
            yield Proposal(text("fix_number"), edits, (text("fix_number_default"),), certain=not anywhere)
    if "state_object_advice" in advice:
        edits = reworded(
            places, lambda _, written: in_code(written, _OBJECT, lambda match: f"{match[0]}.state")
        )
        yield Proposal(text("fix_state"), edits, certain=True)


def _as_numbers(operand: str, *, anywhere: bool) -> Change:
    """Works on the text, since Jinja's tree has no columns and cannot be written back as it was typed."""

    def converted(match: re.Match[str]) -> str:
        before, after = match.string[: match.start()], match.string[match.end() :]
        beside = _NUMBER_AFTER.match(after) or _NUMBER_BEFORE.search(before)
        if anywhere and not beside and not (_TEXT_AFTER.match(after) or _TEXT_BEFORE.search(before)):
            beside = _SIGN_AFTER.match(after) or _SIGN_BEFORE.search(before)
        is_value = (
            match[0] not in _KEYWORDS and not before.rstrip().endswith("|") and not _FILTERED.match(after)
        )
        return f"{match[0]} | float(0)" if beside and is_value else match[0]

    return lambda _, template: in_code(template, operand, converted)
