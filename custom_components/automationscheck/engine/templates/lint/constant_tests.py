"""Why a test that looks at the home can have only one outcome. Any other constant test is so on purpose."""

from typing import Any, NamedTuple

from jinja2 import nodes

from ...logic.formulas import ANY_FIRING, FALSE, NOW, STATE, TRUE, Formula, In, Junction
from ...logic.solver import NoWitness, solve
from ...logic.values import NUMBERS, canonical, is_number
from ...model.catalog import Catalog
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.messages import NamedTarget, TemplateExcerpt, Text, listing, quoted, text
from ..evaluate import value_types
from ..evaluate.operators import truth
from ..evaluate.symbols import UNDEFINED, Choice, Handle, Ref, Symbol, options
from . import error_causes
from .inspector import NEVER, ErrorCause

_NEVER_TRUE = (value_types.LIST, value_types.NUMBER, value_types.STATE_OBJECT)


class ConstantOutcome(NamedTuple):
    """The only outcome of a test, if it has only one, and the oddity behind that."""

    passes: bool | None = None
    cause: ErrorCause | None = None

    def __invert__(self) -> ConstantOutcome:
        return self if self.passes is None else ConstantOutcome(not self.passes, self.cause)

    def joined(self, other: ConstantOutcome, deciding: bool) -> ConstantOutcome:
        """`deciding` is the outcome of one side that settles both: True for `or`."""
        for each in (self, other):
            if each.passes is deciding:
                return each
        return (
            OPEN
            if None in (self.passes, other.passes)
            else ConstantOutcome(not deciding, self.cause or other.cause)
        )


OPEN = ConstantOutcome()


def outcome_of(value: Any) -> bool | None:
    """None if it can be either."""
    if isinstance(value, bool):
        return value
    found = {truth(option, "") for _, option in options(value)}
    return True if found == {TRUE} else False if found == {FALSE} else None


def values_of(value: Any) -> list[Any]:
    """Each that it can take."""
    return [option for _, option in options(value)]


def words_of(value: Any, catalog: Catalog) -> tuple[str, ...] | None:
    """The states that a value can be, if it is an entity's state and none of them is a number."""
    if not isinstance(value, Ref) or value.kind == "number" or value.var.attribute != STATE:
        return None
    states = catalog.states(value.var.entity)
    return states if states and not any(is_number(canonical(state)) for state in states) else None


def follows_states(value: Any) -> bool:
    """Whether it is one of several constants by what the home is like, and not by which trigger fired."""
    return isinstance(value, Choice) and all(
        not isinstance(option, Symbol) and not has_firings(guard) and all(v.when >= NOW for v in guard.reads)
        for guard, option in value.options
    )


def has_firings(formula: Formula) -> bool:
    """Whether it asks which trigger fired."""
    if isinstance(formula, Junction):
        return formula.loose and any(map(has_firings, formula.parts))
    return formula.firings != ANY_FIRING


def of_truth(node: nodes.Node, value: Any, catalog: Catalog) -> ErrorCause | None:
    """Of a value that is taken for true or false, and is always true."""
    if isinstance(node, nodes.Const) and isinstance(value, str):
        return ErrorCause(text("bare_text", text=quoted(value)), text("bare_text_advice"), word=value)
    if value_types.type_of(value) == value_types.FUNCTION:
        return ErrorCause(text("bare_function"), text("not_called_advice"))
    if isinstance(value, Ref) and words_of(value, catalog):
        return ErrorCause(
            text("bare_state", entity=NamedTarget(value.var.entity)), text("text_for_boolean_advice")
        )
    if follows_states(value) and (
        false := [each for each in values_of(value) if each in ("false", "off", "no")]
    ):
        return ErrorCause(text("bare_text", text=quoted(false[0])), text("text_for_boolean_advice"))
    return None


def of_comparison(name: str, left: Any, right: Any) -> ErrorCause | None:
    """Of an `eq` or `in` that never holds."""
    if name == "in" and not isinstance(right, (list, tuple)):
        return None
    ones, others = values_of(left), [*right] if name == "in" else values_of(right)
    if not others or not any(isinstance(side, Symbol) and side is not UNDEFINED for side in (left, right)):
        return None
    present = [one for one in ones if one is not None and one is not UNDEFINED]
    live = isinstance(left, (Ref, Handle)) or isinstance(right, (Ref, Handle)) or len(present) == len(ones)
    if present and live and all(value_types.never_equal(one, other) for one in present for other in others):
        telling = next((other for other in others if not error_causes.is_blank(other)), others[0])
        return error_causes.mismatch(present[0], telling)
    if follows_states(left) and not isinstance(right, Symbol) and not any(map(error_causes.is_blank, others)):
        return never_among(ones, others)
    return None


def never_among(values: list[Any], wanted: list[Any]) -> ErrorCause:
    """Of a test that none of some constants passes."""
    real = (quoted(str(each)) for each in values if str(each).lower() not in ("unavailable", "unknown"))
    reason = text(
        "never_among", wanted=listing(map(quoted, map(str, wanted)), "or"), values=listing(real, "or")
    )
    return ErrorCause(reason, word=str(wanted[0]), fragile=True)


def of_type_test(name: str, node: nodes.Node) -> ErrorCause | None:
    """Of `is defined` or `is none` on the result of a function that is always the one and never the other."""
    match name, node:
        case (("defined" | "undefined"), nodes.Call(node=nodes.Name(name="state_attr"))):
            return ErrorCause(text("always_defined"), text("always_defined_advice"), Severity.NOTE, word=name)
        case (("defined" | "undefined" | "none"), nodes.Call(node=nodes.Name(name="states"))):
            return ErrorCause(text("always_text"), text("always_text_advice"), Severity.NOTE, word=name)
    return None


def of_either(left: Formula, right: Formula) -> ErrorCause | None:
    """Of two tests that each can fail, but not both at once."""
    if type(left) is not In or type(right) is not In or left.var != right.var:
        return None
    either = left | right
    covered = either is TRUE or (
        left.numeric and right.numeric and not NUMBERS & ~(left.values | right.values)
    )
    alone = any(side.numeric and not NUMBERS & ~side.values for side in (left, right))
    return (
        ErrorCause(text("covers_all"), text("covers_all_advice"), word=" or ", fragile=True)
        if covered and not alone
        else None
    )


def is_shadowed(earlier: Formula, test: Formula) -> bool:
    """Whether a test could pass, but never once those before it have failed."""
    if earlier.reads.isdisjoint(test.reads) or has_firings(earlier) or has_firings(test):
        return False
    return solve((earlier, test)) is NoWitness.IMPOSSIBLE and bool(solve((test,)))


def never_true(result: Any, catalog: Catalog) -> Text | None:
    """A condition passes only if its template prints the word true."""
    if words_of(result, catalog) and not any(w.lower() == "true" for w in words_of(result, catalog) or ()):
        return text("never_true", what=text("state_of", entity=NamedTarget(result.var.entity)))
    if value_types.is_wordy(result) or (
        isinstance(result, Symbol) and value_types.type_of(result) in _NEVER_TRUE
    ):
        return text("never_true", what=text(f"type_{value_types.type_of(result)}"))
    if not follows_states(result):
        return None
    printed = [str(each).strip() for each in values_of(result)]
    others = [word for word in printed if word.lower() not in ("", "false")]
    passes = any(word.lower() == "true" for word in others)
    return text("never_true", what=listing(map(quoted, others), "or")) if others and not passes else None


def never_passes(template: str, reason: Text) -> Flaw:
    """Of a whole template condition."""
    details = {"template": template, "reason": reason}
    return Flaw(
        NEVER,
        template,
        reason,
        Severity.WARNING,
        text("never_true_advice"),
        details,
        TemplateExcerpt(template),
        (template,),
        fragile=True,
    )
