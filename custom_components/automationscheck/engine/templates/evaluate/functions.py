"""Applies a template's functions, methods, filters and tests to constants or symbols."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
import re
from typing import Any

from homeassistant.core import valid_entity_id
from homeassistant.exceptions import TemplateError as HassTemplateError
from jinja2 import TemplateError, Undefined
from jinja2.sandbox import modifies_known_mutable

from . import builtins, filtered_lists, operators, signatures, value_types
from .home_functions import READING, Absent, HomeFunctions
from .symbols import (
    FAILED,
    UNDEFINED,
    AnyState,
    Ref,
    Symbol,
    Unknown,
    all_of_entity,
    boolean,
    either,
    has_symbols,
    unknown,
)
from .text_tests import JoinedText, text_test

_TEXT_TESTS = ("endswith", "match", "regex_match", "regex_search", "search", "startswith")
_DIFFERENT = ("ne", "!=")
_COMPARISONS = {
    "eq": "eq", "==": "eq", "equalto": "eq", "lt": "lt", "le": "lteq", "gt": "gt", "ge": "gteq", "in": "in",
    "<": "lt", "lessthan": "lt", "<=": "lteq", ">": "gt", "greaterthan": "gt", ">=": "gteq",
}  # fmt: skip
NUMBER_FILTERS = {"float": 1, "int": 1, "multiply": 2, "round": 3}
"""The filters that convert to a number, each with the position of its default argument."""
_RESULTS = {
    **dict.fromkeys(("count", "length"), value_types.NUMBER),
    **dict.fromkeys(("expand", "list", "regex_findall", "sort"), value_types.LIST),
    **dict.fromkeys(
        ("capitalize", "format", "join", "lower", "regex_replace", "replace", "slugify", "states", "string",
         "title", "to_json", "trim", "upper"),
        value_types.TEXT,
    ),
}  # fmt: skip
# The result type of these filters follows from their arguments' types.
_KEEP_TYPE = ("abs", "max", "min", "sum")


def call(
    home: HomeFunctions, text: str, kind: str, name: str, args: tuple[Any, ...], keywords: dict[str, Any]
) -> Any:
    """Return the result of a function, method, filter or test. No argument may be a `Choice`."""
    operands = (*args, *keywords.values())
    if _cannot_be_called(kind, name, args, keywords):
        return FAILED
    result = None
    if kind == "method":
        result = home.method(args[0], name, args[1:])
    elif kind == "filter" and name in ("default", "d"):
        result = _with_default(name, *args, **keywords)
    elif kind == "filter" and name in filtered_lists.FILTERS and _needs_symbols(name, args, operands):
        result = _filters(home, text)(name, args, keywords)
    elif not keywords and name not in builtins.PURE:
        result = home.call(name, text, *args)
    if result is None and has_symbols(operands):
        result = _on_symbol(kind, name, args, keywords) if args else None
    elif result is None and (work := _builtin(kind, name, args, keywords)):
        try:
            result = operators.constant(name, work, *operands)
            return UNDEFINED if isinstance(result, Undefined) else result
        except TemplateError, HassTemplateError, re.error:
            pass  # Such as `map` with a filter that reads the home.
    if result is not None:
        return None if result is Absent else result
    if (result_type := _result_type(kind, name, args, keywords)) is None:
        return FAILED
    # Quotation marks between the items can turn the text around them into a literal.
    quoting = name == "join" and any(isinstance(each, str) and {*each} & {*"'\""} for each in args[1:])
    unread = unknown(
        (name, *keywords),
        *operands,
        when=home.when,
        volatile=name == "random",
        type=result_type,
        pattern="1'\"1" if quoting else "",
    )
    if name == "states" and args and isinstance(args[0], Unknown):
        return AnyState(unread.key, unread.reads, unread.when, type=result_type)
    reads = [
        all_of_entity(leaf, home.when)
        for arg in args
        for item in (arg if isinstance(arg, list) else (arg,))
        if isinstance(item, str) and valid_entity_id(item)
        for leaf in (item, *home.catalog.leaves(item))
    ]
    return replace(unread, reads=unread.reads.union(*reads)) if reads else unread


def _cannot_be_called(kind: str, name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> bool:
    if kind != "method":
        return signatures.refuses(kind, name, len(args), tuple(keywords))
    owner = args[0]
    if owner is UNDEFINED or modifies_known_mutable(owner, name):
        return True
    return not isinstance(owner, dict) and value_types.attribute_type(owner, name) is None


def _result_type(kind: str, name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> str | None:
    """Return the result type of an unevaluated call, or None if its argument types make it raise."""

    def tried(*values: Any) -> Any:
        named = dict(zip(keywords, values[len(args) :], strict=True))
        work = _builtin(kind, name, values[: len(args)], named)
        return work() if work else UNDEFINED

    # Only a format that is written out can be judged.
    formats = name == "format" and bool(args) and isinstance(args[0], str)
    trials = value_types.trials_of((*args, *keywords.values())) if formats or name != "format" else []
    errors = operators.FORMAT_ERRORS if formats else (TypeError,)
    found = value_types.outcome(tried, trials, errors) if trials else ""
    if found is None or name in _KEEP_TYPE:
        return found
    if kind == "method" and name == "strftime":
        return value_types.TEXT
    if kind == "method" and name == "replace" and value_types.type_of(args[0]) == value_types.MOMENT:
        return "" if "tzinfo" in keywords else value_types.MOMENT
    if name == "strptime" and len(args) == 2 and not keywords and isinstance(args[1], str):
        return "" if "%z" in args[1] or "%:z" in args[1] else value_types.NAIVE_MOMENT
    if kind == "method":
        return found if value_types.type_of(args[0]) == value_types.TEXT else ""
    if name in NUMBER_FILTERS:
        defaults = (*args[NUMBER_FILTERS[name] :][:1], keywords.get("default", 0))
        numeric = all(value_types.type_of(each) == value_types.NUMBER for each in defaults)
        return value_types.NUMBER if numeric else ""
    return value_types.BOOLEAN if kind == "test" else _RESULTS.get(name, "")


def _needs_symbols(name: str, args: tuple[Any, ...], operands: tuple[Any, ...]) -> bool:
    """Whether a list holds symbols, or is put through a test that reads the home."""
    if has_symbols(operands):
        return True
    return name in ("map", "reject", "select") and len(args) > 1 and args[1] in READING


def _filters(home: HomeFunctions, text: str) -> filtered_lists.ListFilters:
    return filtered_lists.ListFilters(
        home.member,
        lambda kind, name, *args: call(home, text, kind, name, args, {}),
        lambda value: operators.truth(value, text),
    )


def _builtin(
    kind: str, name: str, args: tuple[Any, ...], keywords: dict[str, Any]
) -> Callable[[], Any] | None:
    env = builtins.environment()
    if kind == "filter" and name in env.filters:
        return lambda: env.call_filter(name, args[0], args[1:], keywords, builtins.context())
    if kind == "test" and name in env.tests:
        return lambda: env.call_test(name, args[0], args[1:], keywords)
    if kind == "method" and (method := builtins.method(args[0], name)):
        return partial(method, *args[1:], **keywords)
    if kind == "function" and (function := builtins.function(name)):
        return partial(function, *args, **keywords)
    return None


def _on_symbol(kind: str, name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Apply a filter or test to a symbol if the result can still be analysed, otherwise return None."""
    value, *rest = args
    if kind == "test" and name in _COMPARISONS and len(rest) == 1:
        return operators.comparison(_COMPARISONS[name], value, rest[0])
    if kind == "test" and name in _DIFFERENT and len(rest) == 1:
        same = operators.comparison("eq", value, rest[0])
        return None if isinstance(same, Unknown) else boolean(~operators.truth(same, name))
    if name in _TEXT_TESTS and isinstance(value, Ref) and not has_symbols(rest):
        return None if keywords else text_test(name, value, partial(_judge, kind, name, rest), *rest)
    if kind == "test" or name == "is_number":
        return operators.type_test(name, value)
    if name == "typeof" and (classes := value_types.CLASSES.get(value_types.type_of(value))):
        return either(operators.truth(unknown(name, value), name), *classes)
    if name in ("float", "int") or (name == "round" and rest in ([], [0]) and not keywords):
        given = [*rest, *keywords.values()] if name != "round" else []
        default = Absent if given[:1] == [None] else given[0] if given else None
        return FAILED if value is UNDEFINED else operators.as_number(name, value, default)
    if name == "string" and isinstance(value, JoinedText):
        return value
    if name in ("string", "trim") and isinstance(value, Ref) and value.kind != "number":
        return replace(value, kind="text")
    if value is UNDEFINED and name in ("count", "length"):
        return 0
    if isinstance(value, list) and name in ("count", "length", "list"):
        return value if name == "list" else len(value)
    return None


def _with_default(name: str, value: Any, default_value: Any = "", boolean: Any = False) -> Any:
    """Apply the filter `default`, or return None if the result cannot be analysed."""
    also_if_false = bool(boolean) and not isinstance(boolean, Symbol)
    if value is UNDEFINED or (also_if_false and not isinstance(value, Symbol) and not value):
        return Absent if default_value is None else default_value
    if isinstance(value, Ref) and value.kind == "any" and also_if_false:
        return either(operators.truth(value, name), value, default_value)
    if isinstance(value, Unknown):
        return value if value.type and boolean is False else None
    return Absent if value is None else value


def _judge(kind: str, name: str, rest: list[Any], word: str) -> Any:
    work = _builtin(kind, name, (word, *rest), {})
    try:
        return work and operators.constant(name, work)
    except re.error:
        return None
