"""Proposes the fix for a state that is used as a number, or a state object that is used as a state."""

from collections.abc import Callable, Iterator
from functools import partial

from ..config.entity_ids import entity_ids_in_code
from ..config.template_tokens import Code
from ..config.walk import Keys
from ..domains.states import domain_of
from ..model.catalog import Catalog
from ..model.facts import WrongType
from ..model.messages import text
from ..read.template_result_types import is_numeric
from .fix_context import FixContext
from .operations import Proposal
from .template_guards import FAILS, HOLDS, guards, is_a_test
from .text_edits import replace_texts

_TIME_DOMAINS = ("button", "date", "datetime", "event", "input_button", "input_datetime", "scene", "time")
_CLOCKS = ("sensor.date", "sensor.date_time", "sensor.date_time_iso", "sensor.time", "sensor.time_date")

_ORDERING = ("<", "<=", ">", ">=")
_EQUALITY = ("==", "!=")
_ARITHMETIC = ("*", "-", "/", "//")
_OPERATORS = (*_ORDERING, *_EQUALITY, *_ARITHMETIC, "+")
# How a test is guarded, so that it fails or holds while a value is missing. A default would be a guess.
_GUARDS = {FAILS: "fix_number_fails", HOLDS: "fix_number_holds", "": "fix_number_no_default"}

type _Picker = Callable[[Code, int, int], bool]
"""A function that says whether the operand between two tokens should be converted to a number."""


def convert(context: FixContext) -> Iterator[Proposal]:
    """Propose adding `.state` or `| float`: to states beside a number, then any operator, then variables."""
    fact, places = context.finding.fact(WrongType), context.finding.locations
    if fact and fact.needed == "state":
        edits = replace_texts(places, lambda _, written: _with_state(written))
        yield Proposal(text("fix_state"), edits, certain=True)
    elif fact:
        for picks in (_is_state_beside_number, _is_state_beside_operator, _is_name_beside_number):
            for guard, detail in _GUARDS.items():
                edits = replace_texts(places, partial(_with_numbers, context, picks, guard))
                certain = fact.sure and picks is not _is_state_beside_operator
                yield Proposal(text("fix_number"), edits, (text(detail),), certain=certain)


def _is_state(code: Code, first: int, last: int) -> bool:
    is_call = (code[first].text, code[first + 1].text, code[last].text) == ("states", "(", ")")
    return is_call or (code[last - 1].text, code[last].text) == (".", "state")


def _is_beside_number(code: Code, first: int, last: int) -> bool:
    after = code[last + 2 + (code[last + 2].text == "-")]
    sides = ((code[last + 1], after), (code[first - 1], code[first - 2]))
    return any(sign.text in _OPERATORS and other.kind in ("float", "integer") for sign, other in sides)


def _is_state_beside_number(code: Code, first: int, last: int) -> bool:
    return _is_state(code, first, last) and _is_beside_number(code, first, last)


def _is_name_beside_number(code: Code, first: int, last: int) -> bool:
    return first == last and _is_beside_number(code, first, last)


def _is_state_beside_operator(code: Code, first: int, last: int) -> bool:
    """Whether a state stands beside an operator in a test that calculates. Others may compare as text."""
    start, end = code.test_around(first, last)
    calculates = any(
        code[index].text in (*_ARITHMETIC, "+", "|") or code[index].kind in ("float", "integer")
        for index in range(start, end + 1)
    )
    has_operator = not {code[first - 1].text, code[last + 1].text}.isdisjoint((*_ORDERING, *_ARITHMETIC))
    is_operand = has_operator or _is_beside_number(code, first, last)
    return calculates and _is_state(code, first, last) and is_operand


def _with_numbers(context: FixContext, picks: _Picker, guard: str, keys: Keys, template: str) -> str:
    """Add `| float` to the operands that are picked, and the guard to each test that holds one."""
    code, changes = Code(template), list[tuple[int, int, str]]()
    tests: dict[tuple[int, int], dict[str, None]] = {}
    for first, last in code.operands():
        operand = code.text(first, last)
        numeric = (_may_be_number(context.graph.catalog, each) for each in entity_ids_in_code(operand))
        if picks(code, first, last) and code[last + 1].text != "|" and all(numeric):
            # A test for equality raised no error before, so it must not raise one for a missing value now.
            is_lenient = not guard and not {code[first - 1].text, code[last + 1].text}.isdisjoint(_EQUALITY)
            changes.append((code[last].end, code[last].end, " | float(none)" if is_lenient else " | float"))
            is_plain = code[first].text == "states" and last == first + 3
            check = f"has_value({code[first + 2].text})" if is_plain else f"is_number({operand})"
            tests.setdefault(code.test_around(first, last), {})[check] = None
    if guard and tests and not is_a_test(context, keys):
        return template
    return code.with_changes([*changes, *(guards(code, tests, guard) if guard else ())])


def _with_state(template: str) -> str:
    """Add `.state` to each state object that is compared, unless with `none` or with another such object."""
    code = Code(template)
    objects = {
        first: last
        for first, last in code.operands()
        if code.text(first, last) in ("trigger.from_state", "trigger.to_state")
        or (last == first + 4 and [code[first + i].text for i in (0, 1, 3)] == ["states", ".", "."])
    }
    return code.with_changes(
        (code[last].end, code[last].end, ".state")
        for last in objects.values()
        if code[last + 1].text in (*_ORDERING, *_EQUALITY, "in", "not")
        and code[last + 2].text.lower() != "none"
        and last + 2 not in objects
    )


def _may_be_number(catalog: Catalog, entity_id: str) -> bool:
    """Whether an entity's state can be a number. Converting a word or a time would only hide the fault."""
    if states := catalog.states(entity_id):
        return any(map(is_numeric, states))
    is_time = domain_of(entity_id) in _TIME_DOMAINS or entity_id in _CLOCKS
    return not is_time and catalog[entity_id].device_class not in ("date", "timestamp")
