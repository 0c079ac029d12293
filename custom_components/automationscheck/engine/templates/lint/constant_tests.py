"""Explains template tests that a mistake leaves with one outcome. Other constant tests count as intended."""

from dataclasses import replace
import re
from typing import Any, NamedTuple

from jinja2 import nodes

from ...config.jinja import names_inside
from ...logic.formulas import ANY_FIRING, FALSE, NOW, STATE, TRUE, Formula, In, Junction, any_of
from ...logic.solver import NoWitness, solve
from ...logic.special_variables import TIME_RANGES
from ...logic.value_sets import NUMBERS, canonical, is_number
from ...model.catalog import Catalog
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.messages import NamedTarget, Text, listing, quoted, text
from ..evaluate import value_types
from ..evaluate.operators import truth
from ..evaluate.symbols import UNDEFINED, AnyState, Choice, Handle, Ref, Symbol, options
from . import error_causes
from .inspector import ALWAYS, NEVER, ErrorCause, template_flaw

_NEVER_TRUE = (value_types.LIST, value_types.NUMBER, value_types.STATE_OBJECT)


class ConstantOutcome(NamedTuple):
    """The only outcome of a test (None if it can vary), and the mistake that causes it."""

    passes: bool | None = None
    cause: ErrorCause | None = None

    def __invert__(self) -> ConstantOutcome:
        return self if self.passes is None else ConstantOutcome(not self.passes, self.cause)

    def joined(self, other: ConstantOutcome, deciding: bool) -> ConstantOutcome:
        """Combine the outcomes of both operands. `deciding` is True for `or` and False for `and`."""
        for each in (self, other):
            if each.passes is deciding:
                return each
        if None in (self.passes, other.passes):
            return OPEN
        return ConstantOutcome(not deciding, self.cause or other.cause)


OPEN = ConstantOutcome()


def outcome_of(value: Any) -> bool | None:
    """Return whether a value is always truthy or always falsy, or None if it can be either."""
    if isinstance(value, bool):
        return value
    if isinstance(value, Choice) and value.test:
        return None
    outcome = None
    for _, option in options(value):
        found = truth(option, "")
        if found not in (TRUE, FALSE) or outcome not in (None, found):
            return None
        outcome = found
    return outcome is TRUE


def values_of(value: Any) -> list[Any]:
    """Return each alternative of a value, without the guards."""
    return [option for _, option in options(value)]


def states_of(value: Any, catalog: Catalog) -> tuple[str, ...] | None:
    """Return the possible states if the value is the state of an entity that is never numeric, else None."""
    if not isinstance(value, Ref) or value.kind == "number" or value.var.attribute != STATE:
        return None
    states = catalog.states(value.var.entity)
    return states if states and not any(is_number(canonical(state)) for state in states) else None


def follows_states(value: Any) -> bool:
    """Whether a value is a choice of constants that depends on states, not on which trigger fired."""
    return isinstance(value, Choice) and all(
        not isinstance(option, Symbol) and not has_firings(guard) and all(v.when >= NOW for v in guard.reads)
        for guard, option in value.options
    )


def has_firings(formula: Formula) -> bool:
    """Whether a formula depends on which trigger fired."""
    if isinstance(formula, Junction):
        return formula.loose and any(map(has_firings, formula.parts))
    return formula.firings != ANY_FIRING


def explain_truth(node: nodes.Node, value: Any, catalog: Catalog) -> ErrorCause | None:
    """Explain why a value used as a test is always true, such as a bare state or the text "off"."""
    if isinstance(node, nodes.Const) and isinstance(value, str):
        return ErrorCause(text("bare_text", text=quoted(value)), text("bare_text_advice"), word=value)
    if value_types.type_of(value) == value_types.FUNCTION:
        return ErrorCause(text("bare_function"), text("not_called_advice"))
    if isinstance(value, Ref) and states_of(value, catalog):
        reason = text("bare_state", entity=NamedTarget(value.var.entity))
        return ErrorCause(reason, text("text_for_boolean_advice"), of_entity=True)
    if follows_states(value) and (false := [v for v in values_of(value) if v in ("false", "off", "no")]):
        return ErrorCause(text("bare_text", text=quoted(false[0])), text("text_for_boolean_advice"))
    return None


def explain_false_text(node: nodes.Node, value: Any, template: str) -> ErrorCause | None:
    """Explain a variable that holds the text "false" and is used as a test, if that is unexpected."""
    if not isinstance(node, nodes.Name) or not isinstance(value, str) or value.lower() != "false":
        return None
    if re.search(r"""['"]false['"]|\bbool\b""", template, re.IGNORECASE):
        return None
    advice = text("false_as_text_advice", name=node.name)
    return ErrorCause(text("false_as_text", name=quoted(node.name)), advice, word=node.name)


def explain_difference(node: nodes.Node, left: Any, right: Any) -> ErrorCause | None:
    """Explain that a reading is subtracted from itself. A trigger's state may be older than it seems."""
    if not isinstance(left, Ref) or left != right or left.kind == "text" or "." not in left.var.entity:
        return None
    if "trigger" in names_inside(node):
        return None
    reason = text("minus_itself", entity=NamedTarget(left.var.entity))
    return ErrorCause(reason, text("minus_itself_advice"), word="-", fragile=True)


def explain_comparison(name: str, left: Any, right: Any) -> ErrorCause | None:
    """Explain why an `eq` or `in` comparison never holds, or return None if it is no mistake."""
    if name == "in" and not isinstance(right, (list, tuple)):
        return None
    ones, others = values_of(left), [*right] if name == "in" else values_of(right)
    if not others or not any(isinstance(side, Symbol) and side is not UNDEFINED for side in (left, right)):
        return None
    present = [one for one in ones if one is not None and one is not UNDEFINED]
    live = isinstance(left, (Ref, Handle)) or isinstance(right, (Ref, Handle)) or len(present) == len(ones)
    if present and live and all(value_types.never_equal(one, other) for one in present for other in others):
        example = next((other for other in others if not error_causes.is_blank(other)), others[0])
        return error_causes.mismatch(present[0], example)
    if follows_states(left) and not isinstance(right, Symbol) and not any(map(error_causes.is_blank, others)):
        return never_among(ones, others)
    return None


def never_among(values: list[Any], wanted: list[Any]) -> ErrorCause:
    """Explain that a test looks for values which the expression never has."""
    real = (quoted(str(each)) for each in values if str(each).lower() not in ("unavailable", "unknown"))
    expected = listing(map(quoted, map(str, wanted)), "or")
    reason = text("never_among", wanted=expected, values=listing(real, "or"))
    return ErrorCause(reason, word=str(wanted[0]), fragile=True)


def explain_type_test(name: str, node: nodes.Node, value: Any) -> ErrorCause | None:
    """Explain why `is defined` or `is none` on a state, an attribute or a trigger's key has one outcome."""
    match name, node:
        case (("defined" | "undefined"), nodes.Getattr(node=nodes.Name(name="trigger"), attr=key)):
            if isinstance(value, Choice) and None in values_of(value):
                return ErrorCause(text("always_given", key=key), text("always_defined_advice"), word=name)
        case (("defined" | "undefined"), nodes.Call(node=nodes.Name(name="state_attr"))):
            return ErrorCause(text("always_defined"), text("always_defined_advice"), Severity.NOTE, word=name)
        case (("defined" | "undefined" | "none"), nodes.Call(node=nodes.Name(name="states"))):
            return ErrorCause(text("always_text"), text("always_text_advice"), Severity.NOTE, word=name)
    return None


def explain_or(left: Formula, right: Formula) -> ErrorCause | None:
    """Explain an `or` that is always true because its two tests together cover every value."""
    if type(left) is not In or type(right) is not In or left.var != right.var:
        return None
    covers_numbers = left.numeric and right.numeric and not NUMBERS & ~(left.values | right.values)
    alone = any(side.numeric and not NUMBERS & ~side.values for side in (left, right))
    if ((left | right) is TRUE or covers_numbers) and not alone:
        return ErrorCause(text("covers_all"), text("covers_all_advice"), word=" or ", fragile=True)
    return None


def covering_or(tests: list[Formula]) -> Flaw | None:
    """Return a flaw for an "Or" block whose members all test one value, and together cover all of it."""
    variables = {var for test in tests for var in test.reads}
    if len(tests) < 2 or len(variables) != 1 or any(not each.atoms or has_firings(each) for each in tests):
        return None
    (var,) = variables
    within = In(var, TIME_RANGES[var[:2]]) if var[:2] in TIME_RANGES else TRUE
    if solve((within, ~any_of(tests))) is not NoWitness.IMPOSSIBLE:
        return None
    reason, subject = text("covers_all"), f"or {var.entity} {var.attribute}"
    details = {"template": None, "reason": reason}
    return Flaw(ALWAYS, subject, reason, Severity.WARNING, text("covers_all_advice"), details, fragile=True)


def is_shadowed(earlier: Formula, test: Formula) -> bool:
    """Whether a test could pass, but never once those before it have failed."""
    if earlier.reads.isdisjoint(test.reads) or has_firings(earlier) or has_firings(test):
        return False
    return solve((earlier, test)) is NoWitness.IMPOSSIBLE and bool(solve((test,)))


def never_true(result: Any, catalog: Catalog) -> Text | None:
    """Return the reason why a template condition never prints "true", or None if it can."""
    if (words := states_of(result, catalog)) and not any(word.lower() == "true" for word in words):
        return text("never_true", what=text("state_of", entity=NamedTarget(result.var.entity)))
    if isinstance(result, AnyState):
        return text("never_true", what=text("any_state"))
    kind = value_types.type_of(result)
    if value_types.is_wordy(result) or (isinstance(result, Symbol) and kind in _NEVER_TRUE):
        return text("never_true", what=text(f"type_{kind}"))
    if not follows_states(result):
        return None
    printed = [str(each).strip() for each in values_of(result)]
    others = [word for word in printed if word.lower() not in ("", "false")]
    passes = any(word.lower() == "true" for word in others)
    return text("never_true", what=listing(map(quoted, others), "or")) if others and not passes else None


def never_passes(template: str, reason: Text) -> Flaw:
    """Return the flaw for a template condition that can never pass."""
    return replace(template_flaw(NEVER, template, reason, text("never_true_advice")), fragile=True)
