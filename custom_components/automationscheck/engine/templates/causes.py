"""Says why a part of a template raises, is undefined, or cannot vary."""

from collections.abc import Collection, Iterable
from typing import Any

from homeassistant.helpers.template.states import TemplateState
from jinja2.sandbox import modifies_known_mutable

from ..logic.values import DOWN
from ..model.arguments import Text, listing, quoted, text
from ..model.findings import Severity
from ..near_matches import nearest
from . import kinds, signatures
from .inspection import Cause
from .symbols import Handle, Record, Symbol
from .world import THIS_KEYS

# What other languages call None. Undefined does much the same.
_NULLS = frozenset({"null", "Null", "NULL", "nil", "undefined", "NONE"})
_SIGNS = {"lt": "<", "lteq": "<=", "gt": ">", "gteq": ">="}
_CLOSE = 0.75
_GIVEN_BY_STEPS = ("repeat", "wait")


def described(value: Any) -> Text:
    """Its type, or the value itself if that is what counts."""
    if (kind := kinds.type_of(value)) == kinds.TEXT and not isinstance(value, Symbol):
        return text("type_this_text", text=quoted(value))
    return text(f"type_{kind or 'other'}")


def _guess(suggestion: str | None) -> Text | None:
    return text("did_you_mean", name=quoted(suggestion)) if suggestion else None


def undefined_name(name: str, known: Iterable[str], *, called: bool = False, quotes: bool = False) -> Cause:
    """`quotes` says that it stands where text would, as the start of an entity id or as a state."""
    if called:
        suggestion = nearest(name, [*known, *signatures.global_names()], _CLOSE)
        advice = _guess(suggestion)
        if signatures.exists("filter", name):
            advice = text("undefined_advice_filter", name=name)
        return Cause(text("undefined_function", name=quoted(name)), advice, name=name, suggestion=suggestion)
    suggestion = nearest(name, [each for each in known if each.isidentifier()], _CLOSE)
    advice = _guess(suggestion)
    if name in _GIVEN_BY_STEPS:
        advice = text(f"undefined_advice_{name}")
    elif quotes and not suggestion:
        advice = text("undefined_advice_quotes")
    harm = Severity.NOTE if name in _NULLS else Severity.WARNING
    return Cause(text("undefined_name", name=quoted(name)), advice, harm, name, suggestion)


def missing_member(owner: Any, key: Any) -> Cause:
    """Asking a mapping of one's own for a key that it may lack is an accepted way to write things."""
    name, harm = str(key), Severity.WARNING
    advice: Text | None
    if isinstance(owner, Record) and owner.shape == "trigger":
        suggestion = nearest(name, list(getattr(owner, "given", None) or ()), _CLOSE)
        advice = _guess(suggestion) or text("trigger_lacks_advice", key=name)
        return Cause(text("trigger_lacks", key=name), advice, suggestion=suggestion, word=name, fragile=True)
    keys = _keys_of(owner)
    suggestion = nearest(name, [str(each) for each in keys], _CLOSE) if isinstance(key, str) else None
    fixed = not isinstance(owner, (dict, list, tuple)) or (isinstance(owner, Record) and owner.shape)
    advice = _guess(suggestion)
    if kinds.type_of(owner) == kinds.FUNCTION:
        advice = text("not_called_advice")
    elif isinstance(owner, Handle) and not suggestion:
        advice = text("lacks_advice_attributes", key=name)
    what = text("type_this") if isinstance(owner, Handle) and owner.kind == "this" else described(owner)
    return Cause(
        text("lacks", what=what, key=quoted(name)),
        advice,
        harm if (fixed or suggestion) and isinstance(key, str) else None,
        suggestion=suggestion,
        word=name,
    )


def _keys_of(owner: Any) -> Collection[Any]:
    if isinstance(owner, dict):
        return owner
    if isinstance(owner, Handle):
        return THIS_KEYS if owner.kind == "this" else dir(TemplateState)
    return dir(str) if kinds.type_of(owner) == kinds.TEXT else ()


def failed_operator(name: str, operands: tuple[Any, ...]) -> Cause:
    """Of a comparison, a calculation or a slice."""
    sign, types = _SIGNS.get(name, name), set(map(kinds.type_of, operands))
    advice = None
    if types == {kinds.TEXT, kinds.NUMBER}:
        advice = text("mixed_advice_join" if name == "+" else "mixed_advice_number")
    elif types == {kinds.TEXT} and name in ("-", "*", "/"):
        advice = text("mixed_advice_number")
    elif kinds.MOMENT in types:
        advice = text("moment_advice")
    elif kinds.STATE_OBJECT in types:
        advice = text("state_object_advice")
    elif kinds.FUNCTION in types:
        advice = text("not_called_advice")
    what = listing(map(described, operands[: 1 if name == "slice" else 2]))
    return Cause(text("cannot_apply", sign=quoted(sign), what=what), advice, word=sign)


def failed_call(kind: str, name: str, args: tuple[Any, ...], keywords: tuple[str, ...]) -> Cause:
    """Of a function, method, filter or test."""
    count = len(args) - len(keywords)
    if kind == "method" and modifies_known_mutable(args[0], name):
        return Cause(text("changes_value", name=quoted(name)), text("changes_value_advice"), word=name)
    if kind == "method" and kinds.attribute_type(args[0], name) is None:
        return missing_member(args[0], name)
    if signatures.refuses(kind, name, count, keywords):
        return Cause(text("wrong_arguments", name=quoted(name)), word=name)
    if name == "format":
        return Cause(text("wrong_format", format=quoted(str(args[0]))), word=name)
    what = listing(map(described, args[: max(count, 1)]))
    return Cause(text("cannot_apply", sign=quoted(name), what=what), word=name)


def mismatch(left: Any, right: Any) -> Cause:
    """Two values that are never equal. Ruling out an empty or missing value as well does no harm."""
    types = {kinds.type_of(left), kinds.type_of(right)}
    advice = text("mismatch_advice")
    if kinds.STATE_OBJECT in types:
        advice = text("state_object_advice")
    elif kinds.FUNCTION in types:
        advice = text("not_called_advice")
    elif types == {kinds.TEXT, kinds.NUMBER}:
        advice = text("mixed_advice_number")
    elif types == {kinds.TEXT, kinds.BOOLEAN}:
        advice = text("text_for_boolean_advice")
    elif types == {kinds.TEXT, kinds.LIST}:
        advice = text("mismatch_advice_in")
    cautious = kinds.STATE_OBJECT not in types and any(map(is_blank, (left, right)))
    reason = text("mismatch", left=described(left), right=described(right))
    return Cause(reason, advice, Severity.NOTE if cautious else Severity.WARNING)


def is_blank(value: Any) -> bool:
    """Whether a constant stands for "no value"."""
    return not isinstance(value, Symbol) and value in (None, "", [], {}, "none", "None", *DOWN)
