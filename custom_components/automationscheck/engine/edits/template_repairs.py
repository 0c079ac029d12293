"""Proposes repairs for common slips in a template's text, such as a missing pair of quotation marks.

Each repair is tried on every faulty template. The second check tells which one, if any, removes the fault.
"""

from collections.abc import Callable, Iterator
from functools import partial

from homeassistant.core import valid_entity_id

from ..config.template_tokens import Code
from ..config.walk import Keys
from ..model.location import Location
from ..model.messages import text
from ..templates.evaluate.home_functions import READING
from .fix_context import FixContext
from .operations import Proposal
from .template_guards import is_a_test
from .text_edits import replace_texts

type _Changes = Iterator[tuple[int, int, str]]

_METHODS = frozenset(
    {"date", "isoformat", "isoweekday", "lower", "time", "timestamp", "total_seconds", "upper", "weekday"}
)


def repair(context: FixContext) -> Iterator[Proposal]:
    """Propose each repair that changes the faulty template."""
    finding, places = context.finding, context.finding.locations
    faulty = {each.details.get("template") for each in (finding, *finding.parts)}

    def repaired(find: Callable[[Code], _Changes], keys: Keys, written: str) -> str:
        if faulty.isdisjoint((None, written)) or (
            find is _compare_with_zero and not is_a_test(context, keys)
        ):
            return written
        code = Code(written)
        return code.with_changes(find(code))

    for title, find in _REPAIRS.items():
        yield Proposal(text(title), replace_texts(places, partial(repaired, find)))
    # This slip is in a variable, and shows only where the variable is used.
    whole = [Location(routine, "") for routine in dict.fromkeys(each.routine for each in places)]
    edits = replace_texts(whole, lambda _, written: (code := Code(written)).with_changes(_add_braces(code)))
    yield Proposal(text("fix_add_braces"), edits)


def _drop_outer_quotes(code: Code) -> _Changes:
    """Remove a quotation mark that stands before the first braces or after the last."""
    template = code.template
    for position in (len(template) - len(template.lstrip()), len(template.rstrip()) - 1):
        if (
            code.tokens
            and template[position] in "'\""
            and {template[position - 1 : position], template[position + 1 : position + 2]} & {*"{}"}
        ):
            yield position, position + 1, ""


def _first_arguments(code: Code) -> Iterator[int]:
    """Yield the index of the first argument of each function that reads an entity."""
    return (index + 2 for index, token in code if token.text in READING and code[index + 1].text == "(")


def _quote_entity(code: Code) -> _Changes:
    """Put quotation marks round an entity id, as in `states(sensor.heat)`."""
    for first in _first_arguments(code):
        entity_id = code.text(first, first + 2)
        is_variable = code[first].text in ("repeat", "this", "trigger", "wait") or entity_id.endswith(
            ".entity_id"
        )
        if valid_entity_id(entity_id) and code[first + 3].text in (",", ")") and not is_variable:
            yield code[first].start, code[first + 2].end, f"'{entity_id}'"


def _unquote_variable(code: Code) -> _Changes:
    """Take the quotation marks off a variable, as in `states('lamp')`."""
    for token in (code[first] for first in _first_arguments(code)):
        if token.kind == "string" and token.text[1:-1].isidentifier():
            yield token.start, token.end, token.text[1:-1]


def _drop_doubled_domain(code: Code) -> _Changes:
    """Remove the second domain in `states.light.light.hall`."""
    for index, token in code:
        domain = code[index + 2].text
        if token.text == "states" and code.text(index, index + 5) == f"states.{domain}.{domain}.":
            yield code[index + 3].start, code[index + 4].end, ""


def _call_method(code: Code) -> _Changes:
    """Add the brackets to a method, as in `now().weekday`."""
    for index, token in code:
        is_member = code[index - 1].text == "." and code[index - 2].text == ")"
        if (
            (token.text in _METHODS and is_member) or (token.text == "now" and code[index - 1].text != ".")
        ) and code[index + 1].text not in ("(", "="):
            yield token.end, token.end, "()"


def _after_attribute(code: Code) -> Iterator[int]:
    """Yield the index of the token that follows each `state_attr(…)`."""
    return (
        last + 1
        for first, last in code.operands()
        if code[first].text == "state_attr" and code[last].text == ")"
    )


def _default_for_none(code: Code) -> _Changes:
    """Let the `default` of an attribute replace None too."""
    for bar in _after_attribute(code):
        if code.text(bar, bar + 2).replace(" ", "") in ("|default(", "|d("):
            end = code.partner(bar + 2) - 1
            if end > bar + 2 and code[end].text.lower() != "true":
                yield code[end].end, code[end].end, ", true"


def _test_for_none(code: Code) -> _Changes:
    """Turn an attribute's `is defined`, which None passes, into `is not none`."""
    for first in _after_attribute(code):
        words = [code[first + step].text for step in range(3)]
        if words[:2] == ["is", "defined"]:
            yield code[first].start, code[first + 1].end, "is not none"
        elif words == ["is", "not", "defined"]:
            yield code[first].start, code[first + 2].end, "is none"


def _compare_with_zero(code: Code) -> _Changes:
    """Make a test of a condition that gives only a number, such as a count."""
    last = len(code.tokens) - 2
    if code[0].kind == "variable_begin" and code.test_around(1, 1) == (1, last):
        is_count = code[last].text in ("count", "length")
        if is_count or (last == 1 and code[1].kind == "name"):
            yield code[last].end, code[last].end, " > 0"


def _add_braces(code: Code) -> _Changes:
    """Print a variable's value in place of its name, as in `{% if start is defined %} start {% endif %}`."""
    tested = {
        token.text
        for index, token in code
        if token.kind == "name" and code.text(index + 1, index + 2) == "is defined"
    }
    for index, token in code:
        written = code.template[token.start : code[index + 1].start].rstrip()
        if token.kind == "data" and written in tested:
            yield token.start, token.start + len(written), f"{{{{ {written} }}}}"


_REPAIRS = {
    "fix_drop_quotes": _drop_outer_quotes,
    "fix_quote_entity": _quote_entity,
    "fix_unquote_variable": _unquote_variable,
    "fix_doubled_domain": _drop_doubled_domain,
    "fix_call_method": _call_method,
    "fix_default_for_none": _default_for_none,
    "fix_test_for_none": _test_for_none,
    "fix_above_zero": _compare_with_zero,
}
