"""Infers the types of symbolic values, and what Python's operations do with those types."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from itertools import product
from math import prod
import re
from typing import Any

from homeassistant.core import State
from homeassistant.helpers.template.states import TemplateState

from ...logic.formulas import NOW
from ...logic.special_variables import MOMENTS
from .symbols import Handle, Now, Record, Ref, Symbol, SymbolList, Unknown, unknown

TEXT, NUMBER, BOOLEAN, LIST, MAPPING = "text", "number", "boolean", "list", "mapping"
STATE_OBJECT, FUNCTION, NOTHING, MOMENT = "state", "function", "none", "moment"
NAIVE_MOMENT = "naive_moment"
"""A date and time without a time zone, which cannot be compared with one that has a zone."""

_SAMPLES: dict[str, tuple[Any, ...]] = {
    TEXT: ("1",),
    NUMBER: (1, 1.5),
    BOOLEAN: (True,),
    LIST: ([], ()),
    MAPPING: ({},),
    STATE_OBJECT: (object(),),
    FUNCTION: (len,),
    NOTHING: (None,),
    MOMENT: (datetime(2000, 1, 1, tzinfo=UTC),),
    NAIVE_MOMENT: (datetime.fromisoformat("2000-01-01"),),
}
_OF_CONSTANTS = (
    (str, TEXT),
    (bool, BOOLEAN),
    ((int, float), NUMBER),
    ((list, tuple), LIST),
    (dict, MAPPING),
    (type(None), NOTHING),
)
# The types that can pass each test of a type.
_TESTED = {
    "boolean": (BOOLEAN,),
    "datetime": (MOMENT, NAIVE_MOMENT),
    "float": (NUMBER,),
    "integer": (NUMBER,),
    "iterable": (TEXT, LIST, MAPPING),
    "list": (LIST,),
    "mapping": (MAPPING,),
    "number": (NUMBER, BOOLEAN),
    "sequence": (TEXT, LIST, MAPPING),
    "set": (),
    "string": (TEXT,),
    "string_like": (TEXT,),
    "tuple": (LIST,),
}
CLASSES = {TEXT: ("str", "str"), NUMBER: ("int", "float"), LIST: ("list", "tuple")}
"""The class names that `typeof` can return for each type."""
_MOST_SAMPLES = 16
# Text with one of these is neither a number nor a duration, whatever stands beside it.
_WORDY = re.compile(r"[^\d\s:.+\-eE_]")
_LITERAL = re.compile(r"""[,\[\](){}'"]""")
# Home Assistant leaves the quotation marks on a result that is one quoted text.
_QUOTED = re.compile(r"""(['"])[^'"]*\1""")


def type_of(value: Any) -> str:
    """Return the name of a value's type, or an empty string if it is not certain."""
    if not isinstance(value, Symbol):
        for types, name in _OF_CONSTANTS:
            if isinstance(value, types):
                return name
        return ""
    match value:
        case Unknown():
            return value.type
        case Ref(type=None):
            return "" if value.kind == "any" or value.var.attribute in MOMENTS else value.kind
        case Ref(type=str(name)):
            return name
        case Now():
            return NUMBER if value.stamp else MOMENT
        case Handle(kind="state"):
            return STATE_OBJECT
    return LIST if isinstance(value, SymbolList) else MAPPING if isinstance(value, Record) else ""


def passes(value: Any, test: str) -> bool | None:
    """Return the outcome of a test such as `is string` if the value's type decides it, otherwise None."""
    if test not in _TESTED or (kind := type_of(value)) in ("", STATE_OBJECT, FUNCTION):
        return None
    return kind in _TESTED[test] and (kind == TEXT or None)


def as_text(value: Any) -> Any:
    """Return a symbol as printed text. It keeps its reference, so a number filter can convert it back."""
    if isinstance(value, Symbol) and (isinstance(value, Now) or type_of(value) in (MOMENT, NAIVE_MOMENT)):
        return unknown("printed", value, type=TEXT)
    if isinstance(value, (Ref, Unknown)) and type_of(value) not in ("", TEXT):
        return replace(value, type=TEXT)
    return value


def pattern_of(value: Any) -> str:
    """Return an example of a value's text, with a digit for each part that is unknown."""
    if isinstance(value, Symbol):
        return (isinstance(value, Unknown) and value.pattern) or "1"
    return str(value)


def is_wordy(value: Any) -> bool:
    """Whether an unknown is text that Home Assistant will not parse, and that is no number or duration."""
    pattern = value.pattern if isinstance(value, Unknown) else ""
    return bool(
        _QUOTED.fullmatch(pattern.strip()) or (_WORDY.search(pattern) and not _LITERAL.search(pattern))
    )


def never_equal(left: Any, right: Any) -> bool:
    """Whether two values' types alone make them unequal. A missing entity's state object equals None."""
    types = {NUMBER if name == BOOLEAN else name for name in (type_of(left), type_of(right))}
    return len(types) == 2 and "" not in types and types != {STATE_OBJECT, NOTHING}


@cache
def result_type(operation: Callable[[Any, Any], Any], left: str, right: str) -> str | None:
    """Return an operator's result type for two types: None if it always raises, empty if unknown."""
    if not left or not right:
        return ""
    return outcome(operation, list(product(_SAMPLES[left], _SAMPLES[right])), (TypeError,))


def outcome(
    operation: Callable[..., Any], trials: list[tuple[Any, ...]], errors: tuple[type[Exception], ...]
) -> str | None:
    """Try an operation on samples and return its result type: None if it always raises, empty if unknown."""
    # `errors` are the exceptions that depend only on the operands' types, not on their values.
    types: set[str | None] = set()
    for operands in trials:
        try:
            types.add(type_of(operation(*operands)))
        except errors:
            types.add(None)
        except Exception:
            return ""
    found = types - {None}
    return None if not found else found.pop() if len(found) == 1 else ""


def trials_of(operands: tuple[Any, ...]) -> list[tuple[Any, ...]]:
    """Return combinations of sample values for the operands, or none if samples cannot represent them."""
    samples = []
    for operand in operands:
        if not (own := list(_samples(operand))):
            return []
        samples.append(own)
    return list(product(*samples)) if prod(map(len, samples)) <= _MOST_SAMPLES else []


def _samples(value: Any) -> Iterator[Any]:
    if not isinstance(value, Symbol):
        yield value
    elif isinstance(value, SymbolList):
        for items in trials_of(tuple(value)):
            yield from (list(items), items)
    elif (name := type_of(value)) not in ("", LIST, MAPPING, STATE_OBJECT):
        yield from _SAMPLES[name]


def attribute_type(owner: Any, name: str) -> str | None:
    """Return None if the owner lacks the attribute, `FUNCTION` for a method, and otherwise empty text."""
    if not isinstance(owner, Symbol):
        samples = (owner,)
    elif (kind := type_of(owner)) == STATE_OBJECT:
        # A trigger's states are plain ones, without the extras of `states.light.hall`.
        return "" if hasattr(State if getattr(owner, "when", NOW) < NOW else TemplateState, name) else None
    elif not kind:
        return ""
    else:
        samples = _SAMPLES[kind]
    found = [getattr(sample, name) for sample in samples if hasattr(sample, name)]
    return None if not found else FUNCTION if callable(found[0]) else ""
