"""A state that is used as a number, and a state object that is used as a state."""

from collections.abc import Iterator
import re

from ..domains.states import domain_of
from ..edits.operations import Proposal
from ..model.arguments import text
from ..model.catalog import Catalog
from ..read.needs import is_numeric
from ..syntax.jinja import Keys
from ..syntax.tree import parse
from .case import Case
from .rewording import Change, entities_in, in_code, reworded

_CALL = r"""\((?:'[^']*'|"[^"]*"|[^()'"]|\([^()]*\))*\)"""
_STATE = rf"(?<![\w.])(?:states{_CALL}|[\w.]+\.state(?!\w))"
_NAME = r"(?<![\w.])[a-z_]\w*(?![\w.(\[])"
_OBJECT = r"(?<![\w.])(?:states\.\w+\.\w+|trigger\.(?:to|from)_state)(?![\w.\[])"
# It is rightly compared with `none`, and with another of its kind.
_COMPARED_OBJECT = rf"{_OBJECT}(?=\s*(?>[=!<>]=?\s*|(?:not )?in\b)(?![Nn]one\b|{_OBJECT}))"
_SIGN = r"(?:[<>=!]=|[-+*/<>])"
_NUMBER_AFTER = re.compile(rf"\s*{_SIGN}\s*-?\d")
_NUMBER_BEFORE = re.compile(rf"\d\s*{_SIGN}\s*$")
_SIGN_AFTER, _SIGN_BEFORE = (
    re.compile(r"\s*(?:[<>*/]|-(?![%}]))"),
    re.compile(r"(?:[<>]=?|[*/]|(?<![{%])-)\s*$"),
)
# Two states can be compared as texts, as times are.
_TEXT_AFTER = re.compile(rf"\s*[<>]=?\s*(?>{_STATE})(?!\s*(?:[+*/|]|-(?![%}}])))|\s*[<>]=?\s*['\"]")
_TEXT_BEFORE = re.compile(rf"(?:{_STATE}|['\"])\s*[<>]=?\s*$")
_FILTERED = re.compile(r"\s*\|")
_MOMENT_DOMAINS = ("button", "date", "datetime", "event", "input_button", "input_datetime", "scene", "time")
_CLOCKS = ("sensor.date", "sensor.date_time", "sensor.date_time_iso", "sensor.time", "sensor.time_date")
_KEYWORDS = ("and", "else", "if", "not", "or")
_ONE_EXPRESSION = re.compile(r"(\s*\{\{-?\s*)((?:(?!\}\}).)*?)(\s*-?\}\}\s*)", re.DOTALL)
_PLAIN_STATE = re.compile(r"states\([^,]*\)")
_BINDS_LOOSELY = re.compile(r"\b(?:if|or)\b")
# What goes in front of a test, so that it fails or holds while a value is missing. A default is a guess.
_FORMS = {"{} and ": "fix_number_fails", "not {} or ": "fix_number_holds", "": "fix_number_no_default"}


def convert(case: Case) -> Iterator[Proposal]:
    """States beside a number come first, then those beside anything, then variables."""
    advice, places = {each.key for each in case.finding.advice}, case.finding.locations
    # A plus may have been meant to join texts.
    if (sure := "mixed_advice_number" in advice) or "mixed_advice_join" in advice:
        for operand, anywhere in ((_STATE, False), (_STATE, True), (_NAME, False)):
            for form, detail in _FORMS.items():
                edits = reworded(places, _as_numbers(case, operand, form, anywhere=anywhere))
                yield Proposal(text("fix_number"), edits, (text(detail),), certain=sure and not anywhere)
    if "state_object_advice" in advice:
        edits = reworded(
            places, lambda _, written: in_code(written, _COMPARED_OBJECT, lambda match: f"{match[0]}.state")
        )
        yield Proposal(text("fix_state"), edits, certain=True)


def _as_numbers(case: Case, operand: str, form: str, *, anywhere: bool) -> Change:
    """Works on the text, since Jinja's tree has no columns and cannot be written back as it was typed."""
    catalog, operands = case.graph.catalog, list[str]()

    def converted(match: re.Match[str]) -> str:
        before, after = match.string[: match.start()], match.string[match.end() :]
        beside = _NUMBER_AFTER.match(after) or _NUMBER_BEFORE.search(before)
        if anywhere and not beside and not (_TEXT_AFTER.match(after) or _TEXT_BEFORE.search(before)):
            beside = _SIGN_AFTER.match(after) or _SIGN_BEFORE.search(before)
        is_value = (
            match[0] not in _KEYWORDS and not before.rstrip().endswith("|") and not _FILTERED.match(after)
        )
        wanted = beside and is_value and all(_may_be_number(catalog, each) for each in entities_in(match[0]))
        if not wanted:
            return match[0]
        operands.append(match[0])
        # A test for equality raised no error before, so it must not raise one for a missing value now.
        is_equality = after.lstrip().startswith(("==", "!=")) or before.rstrip().endswith(("==", "!="))
        return f"{match[0]} | float" + "(none)" * (is_equality and not form)

    def change(keys: Keys, written: str) -> str:
        operands.clear()
        new = in_code(written, operand, converted)
        if not form or not operands:
            return new
        if not (whole := _ONE_EXPRESSION.fullmatch(new)) or not _is_a_test(case, keys):
            return written
        tests = [
            f"has_value{each.removeprefix('states')}"
            if _PLAIN_STATE.fullmatch(each)
            else f"is_number({each})"
            for each in dict.fromkeys(operands)
        ]
        test = f"({whole[2]})" if _BINDS_LOOSELY.search(whole[2]) else whole[2]
        return whole[1] + "".join(form.format(each) for each in tests) + test + whole[3]

    return change


def _is_a_test(case: Case, keys: Keys) -> bool:
    """Whether the template at these keys is asked for true or false.

    An `until` is left out: while the entity has no value, a test that is merely false would repeat for ever.
    """
    nodes = (node for place in case.finding.locations for node in parse(place.routine.config).walk())
    return "until" not in keys and any(
        node.kind in ("template", "wait_template") and node.keys in (keys, keys[:-1]) for node in nodes
    )


def _may_be_number(catalog: Catalog, entity_id: str) -> bool:
    """A word or a time would always count as 0, and the fault would only be hidden."""
    if states := catalog.states(entity_id):
        return any(map(is_numeric, states))
    return not (
        domain_of(entity_id) in _MOMENT_DOMAINS
        or catalog[entity_id].device_class in ("date", "timestamp")
        or entity_id in _CLOCKS
    )
