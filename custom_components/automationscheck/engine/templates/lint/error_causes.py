"""Explains why a part of a template raises an error, is undefined, or compares unequal types."""

from collections.abc import Collection, Iterable
from typing import Any

from homeassistant.helpers.template.states import TemplateState
from jinja2.sandbox import modifies_known_mutable

from ...logic.value_sets import DOWN
from ...model.facts import MissingTriggerKey, WrongType
from ...model.findings import Severity
from ...model.messages import Text, listing, quoted, text
from ...near_matches import FAIR, nearest
from ..evaluate import signatures, value_types
from ..evaluate.home_functions import THIS_KEYS
from ..evaluate.symbols import Handle, Record, Symbol
from .inspector import ErrorCause

# What other languages call None. Undefined does much the same.
_NULLS = frozenset({"null", "Null", "NULL", "nil", "undefined", "NONE"})
_SIGNS = {"lt": "<", "lteq": "<=", "gt": ">", "gteq": ">="}
_GIVEN_BY_STEPS = ("repeat", "wait")


def described(value: Any) -> Text:
    """Describe a value for a message: its type, or the text itself for a constant text."""
    if (kind := value_types.type_of(value)) == value_types.TEXT and not isinstance(value, Symbol):
        return text("type_this_text", text=quoted(value))
    return text(f"type_{kind or 'other'}")


def _guess(suggestion: str | None) -> Text | None:
    return text("did_you_mean", name=quoted(suggestion)) if suggestion else None


def undefined_name(
    name: str, known: Iterable[str], *, called: bool = False, quotes: bool = False
) -> ErrorCause:
    """Explain an undefined variable or function. `quotes` means that it may be text missing its quotes."""
    if called:
        suggestion = nearest(name, [*known, *signatures.global_names()], FAIR)
        advice = _guess(suggestion)
        if signatures.exists("filter", name):
            advice = text("undefined_advice_filter", name=name)
        reason = text("undefined_function", name=quoted(name))
        return ErrorCause(reason, advice, name=name, suggestion=suggestion)
    suggestion = nearest(name, [each for each in known if each.isidentifier()], FAIR)
    advice = _guess(suggestion)
    if name in _GIVEN_BY_STEPS:
        advice = text(f"undefined_advice_{name}")
    elif quotes and not suggestion:
        advice = text("undefined_advice_quotes")
    severity = Severity.NOTE if name in _NULLS else Severity.WARNING
    return ErrorCause(text("undefined_name", name=quoted(name)), advice, severity, name, suggestion)


def missing_member(owner: Any, key: Any) -> ErrorCause:
    """Explain a missing key or attribute. In the user's own mapping, only a likely typo has a severity."""
    name = str(key)
    advice: Text | None
    if isinstance(owner, Record) and owner.shape == "trigger":
        suggestion = nearest(name, list(getattr(owner, "given", None) or ()), FAIR)
        advice = _guess(suggestion) or text("trigger_lacks_advice", key=name)
        reason = text("trigger_lacks", key=name)
        fact = None if suggestion else MissingTriggerKey(name)
        return ErrorCause(reason, advice, suggestion=suggestion, word=name, fragile=True, fact=fact)
    keys = _keys_of(owner)
    suggestion = nearest(name, [str(each) for each in keys], FAIR) if isinstance(key, str) else None
    fixed = not isinstance(owner, (dict, list, tuple)) or (isinstance(owner, Record) and owner.shape)
    advice = _guess(suggestion)
    if value_types.type_of(owner) == value_types.FUNCTION:
        advice = text("not_called_advice")
    elif isinstance(owner, Handle) and not suggestion:
        advice = text("lacks_advice_attributes", key=name)
    what = text("type_this") if isinstance(owner, Handle) and owner.kind == "this" else described(owner)
    reason = text("lacks", what=what, key=quoted(name))
    severity = Severity.WARNING if (fixed or suggestion) and isinstance(key, str) else None
    if severity and owner == "":
        severity = Severity.NOTE  # A variable that is left empty is a placeholder.
    return ErrorCause(reason, advice, severity, suggestion=suggestion, word=name)


def _keys_of(owner: Any) -> Collection[Any]:
    if isinstance(owner, dict):
        return owner
    if isinstance(owner, Handle):
        return THIS_KEYS if owner.kind == "this" else dir(TemplateState)
    return dir(str) if value_types.type_of(owner) == value_types.TEXT else ()


def failed_operator(name: str, operands: tuple[Any, ...]) -> ErrorCause:
    """Explain why a comparison, calculation or slice raises an error for these operands."""
    sign, types = _SIGNS.get(name, name), set(map(value_types.type_of, operands))
    advice = wrong_type = None
    if types == {value_types.TEXT, value_types.NUMBER}:
        advice = text("mixed_advice_join" if name == "+" else "mixed_advice_number")
        wrong_type = WrongType("number", sure=name != "+")
    elif types == {value_types.TEXT} and name in ("-", "*", "/"):
        advice, wrong_type = text("mixed_advice_number"), WrongType("number")
    elif types == {value_types.MOMENT, value_types.NAIVE_MOMENT}:
        advice = text("naive_moment_advice")
    elif value_types.MOMENT in types:
        advice = text("moment_advice")
    elif value_types.STATE_OBJECT in types:
        advice, wrong_type = text("state_object_advice"), WrongType("state")
    elif value_types.FUNCTION in types:
        advice = text("not_called_advice")
    what = listing(map(described, operands[: 1 if name == "slice" else 2]))
    reason = text("cannot_apply", sign=quoted(sign), what=what)
    return ErrorCause(reason, advice, word=sign, fact=wrong_type)


def failed_call(kind: str, name: str, args: tuple[Any, ...], keywords: tuple[str, ...]) -> ErrorCause:
    """Explain why a function, method, filter or test raises an error for these arguments."""
    count = len(args) - len(keywords)
    if kind == "method" and modifies_known_mutable(args[0], name):
        return ErrorCause(text("changes_value", name=quoted(name)), text("changes_value_advice"), word=name)
    if kind == "method" and value_types.attribute_type(args[0], name) is None:
        return missing_member(args[0], name)
    if signatures.refuses(kind, name, count, keywords):
        return ErrorCause(text("wrong_arguments", name=quoted(name)), word=name)
    if name == "format":
        return ErrorCause(text("wrong_format", format=quoted(str(args[0]))), word=name)
    what = listing(map(described, args[: max(count, 1)]))
    return ErrorCause(text("cannot_apply", sign=quoted(name), what=what), word=name)


def mismatch(left: Any, right: Any) -> ErrorCause:
    """Explain that two values are never equal because of their types. A blank value gives only a note."""
    types = {value_types.type_of(left), value_types.type_of(right)}
    advice, wrong_type = text("mismatch_advice"), None
    if value_types.STATE_OBJECT in types:
        advice, wrong_type = text("state_object_advice"), WrongType("state")
    elif value_types.FUNCTION in types:
        advice = text("not_called_advice")
    elif types == {value_types.TEXT, value_types.NUMBER}:
        advice, wrong_type = text("mixed_advice_number"), WrongType("number")
    elif types == {value_types.TEXT, value_types.BOOLEAN}:
        advice = text("text_for_boolean_advice")
    elif types == {value_types.TEXT, value_types.LIST}:
        advice = text("mismatch_advice_in")
    cautious = value_types.STATE_OBJECT not in types and any(map(is_blank, (left, right)))
    reason = text("mismatch", left=described(left), right=described(right))
    return ErrorCause(reason, advice, Severity.NOTE if cautious else Severity.WARNING, fact=wrong_type)


def is_blank(value: Any) -> bool:
    """Whether a constant stands for "no value"."""
    return not isinstance(value, Symbol) and value in (None, "", [], {}, "none", "None", *DOWN)
