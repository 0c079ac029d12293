"""Runs the pure filters, tests and functions of Jinja and Home Assistant on constants, within cost limits."""

from collections.abc import Callable, Iterable, Iterator, Mapping, MappingView, Sequence
from datetime import timedelta
from functools import cache, wraps
import re
from typing import Any

from homeassistant.helpers.template import TemplateEnvironment
from jinja2 import Environment
from jinja2.runtime import Context, new_context

from ... import limits
from .symbols import Choice

_FILTERS = """
    abs bool capitalize contains count d default difference first flatten float format from_json int intersect
    is_number items join last length list lower map max min multiply regex_findall regex_match regex_replace
    regex_search reject rejectattr replace reverse round select selectattr slugify sort string sum title
    to_json tojson trim union unique upper
"""
_TESTS = """
    != < <= == > >= boolean contains defined divisibleby eq equalto even false float ge greaterthan gt in
    integer is_number iterable le lessthan list lower lt mapping match ne none number odd search sequence
    string true undefined upper
"""
_FUNCTIONS = "bool dict float int is_number max min range slugify timedelta"
PURE = frozenset(f"{_FILTERS} {_TESTS} {_FUNCTIONS}".split())
"""The names of the filters, tests and functions that read nothing of the home."""
_METHODS = {
    str: "capitalize count endswith find format isdigit join lower lstrip removeprefix removesuffix replace "
    "rsplit rstrip split startswith strip title upper",
    dict: "get items keys values",
    list: "count index",
    timedelta: "total_seconds",
}
_PATTERNS = frozenset({"match", "search", "regex_findall", "regex_match", "regex_replace", "regex_search"})
_MULTIPLYING = frozenset({"join", "replace", "regex_replace"})
_COSTLY = _PATTERNS | _MULTIPLYING | {"format", "round", "to_json", "tojson"}
# A repeated group, a counted or backward reference: what makes matching exponential.
_BACKTRACKS = re.compile(r"\)[*+{]|\{\d{2,}|\\\d")
_WIDE_FORMAT = re.compile(r"%(\([^)]*\))?[-+ #0]*(\d*\.)?(\*|\d{3,})")
# A width, or a look-up that the sandbox would have to judge.
_ODD_FIELD = re.compile(r"\{[^}:]*[.\[]|\{[^}]*(\{|\d{3,})")
_INTEGER_BITS = 1024
_MATCHING_STEPS = 20_000_000
_PRODUCT_SIZE = 50 * limits.VALUE_SIZE
_DIGITS = 100
_INDENT = 16


class TooCostlyError(Exception):
    """Raised when an operation on constants could take too much time or memory."""


class DictView(list[Any]):
    """A mapping's keys, values or items as a list, marked because Python can subtract such views."""


class RangeItems(list[int]):
    """The numbers of a `range` as a list. It prints as the range does, which is not as a list."""

    def __init__(self, numbers: range) -> None:
        super().__init__(numbers)
        self._numbers = numbers

    def __repr__(self) -> str:
        return repr(self._numbers)


def size(value: Any) -> int:
    """Return roughly a value's length as text, or raise `TooCostlyError` as soon as it passes the limit."""
    if isinstance(value, str) and len(value) < limits.VALUE_SIZE:
        return len(value) + 1
    total, todo = 0, [value]
    while todo:
        total += 1
        if isinstance(item := todo.pop(), str):
            total += len(item)
        elif isinstance(item, int):
            total += item.bit_length() // 3 if item.bit_length() <= _INTEGER_BITS else limits.VALUE_SIZE
        elif isinstance(item, Choice):
            todo += [option for _, option in item.options]
        elif isinstance(item, (list, tuple, set, dict)):
            todo += item.items() if isinstance(item, dict) else item
        if total + len(todo) > limits.VALUE_SIZE:
            raise TooCostlyError
    return total


def settled(value: Any) -> Any:
    """Return a result with any iterator turned into a list, or raise `TooCostlyError` if it is too large."""
    if isinstance(value, (str, int, float)):
        size(value)
        return value
    if isinstance(value, (Iterator, range, MappingView)) and isinstance(value, Iterable):
        items, total = [], 0
        for item in value:
            items.append(item)
            if (total := total + size(item)) > limits.VALUE_SIZE:
                raise TooCostlyError
        if isinstance(value, range):
            return RangeItems(value)
        return DictView(items) if isinstance(value, MappingView) else items
    size(value)
    return value


def refuse_costly(name: str, arguments: Sequence[Any]) -> None:
    """Raise `TooCostlyError` if a builtin could be too slow or large with these arguments."""
    sizes = [size(value) for value in arguments if isinstance(value, (str, list, tuple, dict, int))]
    if name not in _COSTLY:
        return
    sizes.sort()
    texts = [value for value in arguments if isinstance(value, str)]
    if name in _PATTERNS:
        repeats = max((sum(map(text.count, "*+?{")) + text.count("|") // 4 for text in texts), default=0)
        if any(map(_BACKTRACKS.search, texts)) or max(sum(sizes), 2) ** (repeats + 1) > _MATCHING_STEPS:
            raise TooCostlyError
    if name in _MULTIPLYING and len(sizes) > 1 and sizes[-1] * sizes[-2] > _PRODUCT_SIZE:
        raise TooCostlyError
    if name == "format" and any(_WIDE_FORMAT.search(text) or _ODD_FIELD.search(text) for text in texts):
        raise TooCostlyError
    numbers = [value for value in arguments[1:] if isinstance(value, int)]
    if name == "round" and any(abs(number) > _DIGITS for number in numbers):
        raise TooCostlyError
    if name in ("to_json", "tojson") and any(number > _INDENT for number in numbers):
        raise TooCostlyError


def _guarded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        refuse_costly(name, (*args, *kwargs.values()))
        return settled(function(*args, **kwargs))

    return call


@cache
def environment() -> Environment:
    """Return Home Assistant's Jinja environment, reduced to the pure builtins with cost limits."""
    # `map` and `select` look their filters up here, so those are limited too.
    env = TemplateEnvironment(None)
    tables: list[tuple[Any, str]] = [(env.filters, _FILTERS), (env.tests, _TESTS), (env.globals, _FUNCTIONS)]
    for table, names in tables:
        kept = {name: _guarded(name, table[name]) for name in names.split() if name in table}
        table.clear()
        table.update(kept)
    return env


@cache
def context() -> Context:
    """Return an empty context for the filters that ask for one."""
    return new_context(environment(), None, {})


def method(owner: Any, name: str) -> Callable[..., Any] | None:
    """Return a constant's method with cost limits, or None if it is not a known pure method."""
    for kind, names in _METHODS.items():
        if isinstance(owner, kind) and name in names.split():
            guarded = _guarded(name, getattr(kind, name))
            return lambda *args, **kwargs: guarded(owner, *args, **kwargs)
    return None


def function(name: str) -> Callable[..., Any] | None:
    """Return the pure global function of this name, or None."""
    table: Mapping[str, Any] = environment().globals
    return table.get(name)
