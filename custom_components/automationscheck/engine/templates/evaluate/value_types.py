"""The type of a value whose content is not known, and what Python does with that type."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from itertools import product
import re
from typing import Any

from homeassistant.helpers.template.states import TemplateState

from ...logic.variables import MOMENTS
from .symbols import Handle, Now, Record, Ref, Symbol, SymbolList, Unknown, unknown

TEXT, NUMBER, BOOLEAN, LIST, MAPPING = "text", "number", "boolean", "list", "mapping"
STATE_OBJECT, FUNCTION, NOTHING, MOMENT = "state", "function", "none", "moment"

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
    "datetime": (MOMENT,),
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
"""What `typeof` can give."""
_MOST_SAMPLES = 16
# Text with one of these is neither a number nor a duration, whatever stands beside it.
_WORDY = re.compile(r"[^\d\s:.+\-eE_]")
_LITERAL = re.compile(r"""[,\[\](){}'"]""")


def type_of(value: Any) -> str:
    """Empty unless it is certain."""
    if not isinstance(value, Symbol):
        return next((name for types, name in _OF_CONSTANTS if isinstance(value, types)), "")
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
    """The outcome of a test such as `is string`, if the value's type settles it."""
    if test not in _TESTED or (kind := type_of(value)) in ("", STATE_OBJECT, FUNCTION):
        return None
    return kind in _TESTED[test] and (kind == TEXT or None)


def typed(value: Unknown, name: str, pattern: str = "") -> Unknown:
    """The same unknown, of this type."""
    return replace(value, type=name, pattern=pattern) if name != value.type or pattern else value


def as_text(value: Any) -> Any:
    """A symbol that was printed. It stays readable, for a number filter to turn back."""
    if isinstance(value, Symbol) and (isinstance(value, Now) or type_of(value) == MOMENT):
        return typed(unknown("printed", value), TEXT)
    if isinstance(value, (Ref, Unknown)) and type_of(value) not in ("", TEXT):
        return replace(value, type=TEXT)
    return value


def pattern_of(value: Any) -> str:
    """The text of a value, with a digit for each part that is not known."""
    if isinstance(value, Symbol):
        return (isinstance(value, Unknown) and value.pattern) or "1"
    return str(value)


def is_wordy(value: Any) -> bool:
    """Whether an unknown is text that Home Assistant will not parse, and that is no number or duration."""
    pattern = value.pattern if isinstance(value, Unknown) else ""
    return bool(_WORDY.search(pattern)) and not _LITERAL.search(pattern)


def never_equal(left: Any, right: Any) -> bool:
    """Whether their types alone tell two values apart. A state object is None if its entity is gone."""
    types = {NUMBER if name == BOOLEAN else name for name in (type_of(left), type_of(right))}
    return len(types) == 2 and "" not in types and types != {STATE_OBJECT, NOTHING}


@cache
def result_type(operation: Callable[[Any, Any], Any], left: str, right: str) -> str | None:
    """What an operator gives for two types. None if it always raises, and empty if that is not known."""
    if not left or not right:
        return ""
    return outcome(operation, list(product(_SAMPLES[left], _SAMPLES[right])), (TypeError,))


def outcome(
    operation: Callable[..., Any], trials: list[tuple[Any, ...]], errors: tuple[type[Exception], ...]
) -> str | None:
    """As `result_type`. `errors` are those that say nothing of the values, but only of their types."""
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
    """Values to try in place of these. Empty if there are none that stand for all."""
    samples = [list(_samples(operand)) for operand in operands]
    count = 1
    for each in samples:
        count *= len(each)
    return list(product(*samples)) if count <= _MOST_SAMPLES else []


def _samples(value: Any) -> Iterator[Any]:
    if not isinstance(value, Symbol):
        yield value
    elif isinstance(value, SymbolList):
        for items in trials_of(tuple(value)):
            yield from (list(items), items)
    elif (name := type_of(value)) not in ("", LIST, MAPPING, STATE_OBJECT):
        yield from _SAMPLES[name]


def attribute_type(owner: Any, name: str) -> str | None:
    """The type of an attribute. None if it has none by that name, and empty if that is not known."""
    if not isinstance(owner, Symbol):
        samples = (owner,)
    elif (kind := type_of(owner)) == STATE_OBJECT:
        return "" if hasattr(TemplateState, name) else None
    elif not kind:
        return ""
    else:
        samples = _SAMPLES[kind]
    found = [getattr(sample, name) for sample in samples if hasattr(sample, name)]
    return None if not found else FUNCTION if callable(found[0]) else ""
