"""Finds template calls that Jinja accepts but that cannot work, such as `float` on a state object."""

from typing import Any

from homeassistant.core import valid_entity_id
from jinja2 import nodes

from ...config.entity_ids import REGISTRY_ID
from ...model.catalog import Catalog
from ...model.messages import NamedTarget, quoted, text
from ..evaluate import value_types
from ..evaluate.filtered_lists import members_of
from ..evaluate.functions import NUMBER_FILTERS
from ..evaluate.home_functions import READING
from ..evaluate.symbols import Symbol
from .constant_tests import states_of
from .inspector import ErrorCause

GENERATORS = frozenset({"map", "reject", "rejectattr", "select", "selectattr", "unique"})
"""The filters that return a generator instead of a list."""
NEED_A_LIST = frozenset({"count", "last", "length", "random"})
_EQUALITY = ("eq", "==", "equalto", "ne", "!=")


def misuse(node: nodes.Node, name: str, args: list[Any], catalog: Catalog) -> ErrorCause | None:
    """Explain why a call cannot work with these arguments, if so. A filter's subject is `args[0]`."""
    if not args:
        return None
    subject, rest = args[0], args[1:]
    if name in NUMBER_FILTERS:
        return _object_for_value("never_a_number", name, subject) or _word_for_number(name, subject, catalog)
    if name == "bool":
        return _object_for_value("never_a_boolean", name, subject)
    if name in GENERATORS:
        return _wrong_items(name, subject, rest)
    match node:
        case nodes.Call(args=[nodes.Const(value=str(written)), *_]) if name in READING:
            if written and not valid_entity_id(written.lower()):
                reason = text("no_entity_id", text=quoted(written))
                return ErrorCause(reason, text("no_entity_id_advice"), word=written)
    return None


def _object_for_value(reason: str, name: str, subject: Any) -> ErrorCause | None:
    """Explain a conversion that is given a state object or a function, where its value was meant."""
    if (kind := value_types.type_of(subject)) not in (value_types.STATE_OBJECT, value_types.FUNCTION):
        return None
    advice = text("state_object_advice" if kind == value_types.STATE_OBJECT else "not_called_advice")
    return ErrorCause(text(reason, name=quoted(name), what=text(f"type_{kind}")), advice, word=name)


def _word_for_number(name: str, subject: Any, catalog: Catalog) -> ErrorCause | None:
    """Explain a conversion to a number that is given a state which is always a word."""
    if states_of(subject, catalog):
        what = text("state_of", entity=NamedTarget(subject.var.entity))
        return ErrorCause(text("never_a_number", name=quoted(name), what=what), word=name, of_entity=True)
    return None


def _wrong_items(name: str, subject: Any, rest: list[Any]) -> ErrorCause | None:
    if is_one_id(subject):
        return explain_letters(subject)
    members = members_of(subject) if isinstance(subject, Symbol) else None
    compares = name in ("select", "reject") and len(rest) == 2 and rest[0] in _EQUALITY
    if compares and members and isinstance(rest[1], str):
        states = all(value_types.type_of(item) == value_types.STATE_OBJECT for _, item in members)
        if states:
            return ErrorCause(text("selects_states"), text("selects_states_advice"), word=name)
    return None


def is_one_id(value: Any) -> bool:
    """Whether a value is the id of a single entity or device."""
    return isinstance(value, str) and (valid_entity_id(value) or bool(REGISTRY_ID.fullmatch(value)))


def explain_letters(one_id: str) -> ErrorCause:
    """Explain that looping over a single id, instead of a list, gives its letters."""
    return ErrorCause(text("letters", text=quoted(one_id)), text("letters_advice"))
