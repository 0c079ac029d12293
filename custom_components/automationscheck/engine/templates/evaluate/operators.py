"""Evaluates comparisons, arithmetic and truth for values that may be symbols, but not choices."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from math import ceil, floor, inf
import operator
from typing import Any

from ...logic.formulas import FALSE, TRUE, Formula, In, OpaqueSource, Relation, any_of, compare
from ...logic.special_variables import CLOCK, LAST_TRIGGERED, MOMENTS
from ...logic.value_sets import (
    LARGEST,
    MISSING,
    NOTHING,
    NUMBERS,
    Values,
    canonical,
    is_number,
    one_of,
    only,
    span,
)
from . import builtins, value_types
from .filtered_lists import Subset, SubsetCount, members_of, subset
from .symbols import (
    FAILED,
    UNDEFINED,
    Choice,
    ClockText,
    Handle,
    Now,
    Record,
    Ref,
    Symbol,
    SymbolList,
    TodayAt,
    Unknown,
    boolean,
    lift,
    options,
    sequence,
    unknown,
)
from .text_tests import JoinedText, joined, text_test

_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "eq": operator.eq, "ne": operator.ne, "lt": operator.lt, "lteq": operator.le,
    "gt": operator.gt, "gteq": operator.ge, "in": lambda item, items: item in items,
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "//": operator.floordiv, "%": operator.mod, "**": operator.pow,
}  # fmt: skip
_MIRRORED = {"eq": "eq", "lt": "gt", "lteq": "gteq", "gt": "lt", "gteq": "lteq"}
_RELATIONS: dict[str, Relation] = {"eq": "==", "lt": "<", "lteq": "<="}
_LARGEST_FACTOR = 1e12
_POWER_DIGITS = 1000
_REPEATED_SIZE = 100_000
_FREE_TEXT = ("input_text.", "sensor.", "text.")
_PARTLY_KNOWN = (SubsetCount, Subset, TodayAt, ClockText)
FORMAT_ERRORS = (LookupError, TypeError, ValueError)
"""The exceptions that a format string raises when it does not suit the types of its values."""
_FALSY = one_of(("", 0, False, None, []))


def truth(value: Any, source: OpaqueSource) -> Formula:
    """Return the formula for a value being truthy, as in `{% if %}`. `source` labels an unreadable test."""
    if not isinstance(value, Choice):
        return _truth(value, source)
    return value.test or any_of([guard & _truth(option, source) for guard, option in value.options])


def _truth(value: Any, source: OpaqueSource) -> Formula:
    if not isinstance(value, Symbol):
        return TRUE if value else FALSE
    match value:
        case Unknown():
            return TRUE if value.type == value_types.FUNCTION else value.test(source)
        case Ref(kind="any"):
            return In(value.var, ~_FALSY)
        case Ref(kind="number"):
            return ~_in_range(value, "eq", 0)
        case Ref(var=var) if var.attribute or var.entity.startswith(_FREE_TEXT):
            return In(var, ~only(""))
    return TRUE if value is not FAILED and value is not UNDEFINED and value else FALSE


def among(value: Any, values: Values, source: OpaqueSource) -> Formula:
    """Return the formula for a value being one of `values`. `source` labels an unreadable test."""
    if isinstance(value, Ref) and value.plain:
        return In(value.var, values)
    return any_of([guard & _among(option, values, source) for guard, option in options(value)])


def _among(value: Any, values: Values, source: OpaqueSource) -> Formula:
    if isinstance(value, Ref) and value.plain:
        return In(value.var, values)
    if value is FAILED or value is UNDEFINED:
        return FALSE
    if isinstance(value, Symbol):
        return unknown(values, value).test(source)
    return TRUE if canonical(value) in values else FALSE


def constant(name: str, work: Callable[[], Any], *operands: Any) -> Any:
    """Run an operation on constants, and return FAILED if it raises or an unknown if it is too costly."""
    try:
        return work()
    except builtins.TooCostlyError:
        return unknown(name, *operands)
    except ArithmeticError, AttributeError, LookupError, TypeError, ValueError:
        return FAILED


def comparison(name: str, left: Any, right: Any) -> Any:
    """Return the result of the comparison `eq`, `lt`, `lteq`, `gt`, `gteq` or `in` on two values."""
    if not isinstance(left, Symbol) and not isinstance(right, Symbol):
        return constant(name, lambda: _OPERATORS[name](left, right))
    if left is UNDEFINED or right is UNDEFINED:
        return (name == "eq" and left is right) if name in ("eq", "in") else FAILED
    if _operator_type(name, left, right) is None:
        return FAILED
    if name == "eq" and value_types.never_equal(left, right):
        return False
    is_listed = name == "in" and isinstance(right, (list, tuple))
    if is_listed and all(value_types.never_equal(left, each) for each in right):
        return False
    if name == "in" and isinstance(left, str) and isinstance(right, Ref):
        return text_test(name, right, lambda word: left in word, left)
    words = [right] if name == "eq" else right if name == "in" and isinstance(right, list) else []
    if isinstance(left, JoinedText) and words and all(isinstance(word, str) for word in words):
        return left.among(words)
    if name == "in":
        test = _membership(left, right)
    elif isinstance(left, _PARTLY_KNOWN):
        test = _partly_known(name, left, right)
    elif isinstance(right, _PARTLY_KNOWN):
        test = _partly_known(_MIRRORED[name], right, left)
    elif isinstance(left, Handle) and isinstance(right, Handle):
        test = _same_state(left, right) if name == "eq" else None
    else:
        left, right = _in_seconds(left, right)
        is_ref = isinstance(left, Ref)
        test = _relation(name, left, right) if is_ref else _relation(_MIRRORED[name], right, left)
    if test is None:
        return unknown(name, left, right, type=value_types.BOOLEAN)
    return boolean(test)


def _partly_known(name: str, left: Any, right: Any) -> Formula | None:
    match left, right:
        case SubsetCount(), int() | float():
            return left.passes(lambda number: _OPERATORS[name](number, right))
        case Subset(), list([]) if name == "eq":
            return ~left.test(name)
        case TodayAt(), Now() if name != "eq":
            # The clock is always a little past its whole second.
            past = In(CLOCK.at(right.when), span(left.seconds - right.offset, from_low=True))
            return past if name in ("lt", "lteq") else ~past
        case ClockText(), str():
            return In(CLOCK.at(left.when), _times_that_compare(name, left.form, right))
    return None


def _times_that_compare(name: str, form: str, other: str) -> Values:
    """Return the times of day whose text, in this format, passes a comparison with another text."""

    def printed(seconds: int) -> str:
        return (datetime.min + timedelta(seconds=seconds)).strftime(form)

    day = range(24 * 3600)
    start, end = bisect_left(day, other, key=printed), bisect_right(day, other, key=printed)
    low, high = {"lt": (0, start), "lteq": (0, end), "gt": (end, inf), "gteq": (start, inf)}.get(
        name, (start, end)
    )
    return span(low, high, from_low=True)


def _same_state(left: Handle, right: Handle) -> Formula | None:
    if left.kind != "state" or right.kind != "state":
        return None
    return FALSE if left.name != right.name else TRUE if left.when == right.when else None


def _membership(item: Any, items: Any) -> Formula | None:
    if isinstance(items, Record) and isinstance(item, str):
        return TRUE if item in items else FALSE
    if isinstance(item, (Handle, str)) and (members := members_of(items)) is not None:
        found = [(guard, lift("eq", partial(comparison, "eq"), item, each)) for guard, each in members]
        if any(isinstance(value, Unknown) for _, result in found for _, value in options(result)):
            return None
        return any_of(guard & truth(result, "in") for guard, result in found)
    if not isinstance(item, Ref) or not isinstance(items, (list, tuple, dict)):
        return None
    tests = [_relation("eq", item, member) for member in items]
    return None if None in tests else any_of(test for test in tests if test is not None)


def _relation(name: str, left: Any, right: Any) -> Formula | None:
    if not isinstance(left, Ref) or not left.exact:
        return None
    if isinstance(right, Ref):
        # States are text, which is not ordered as numbers are.
        if not (left.plain and right.plain) or (name != "eq" and "text" in (left.kind, right.kind)):
            return None
        if name in _RELATIONS:
            return compare(left.var, _RELATIONS[name], right.var)
        return compare(right.var, _RELATIONS[_MIRRORED[name]], left.var)
    if isinstance(right, Symbol):
        return None
    if is_number(right):
        if left.kind == "text" or not abs(right) <= LARGEST:  # or not a number at all
            return None
        return _in_range(left, name, right)
    if name != "eq":
        return None
    if left.kind == "number" or (left.kind == "text" and not isinstance(right, str)):
        return In(left.var, only(None)) if right is None and left.var.attribute == LAST_TRIGGERED else FALSE
    return In(left.var, only(right))


def _in_range(ref: Ref, name: str, bound: float) -> Formula:
    low, high = (bound, inf) if name in ("gt", "gteq") else (-inf, bound) if name != "eq" else (bound, bound)
    from_low = to_high = name not in ("gt", "lt")
    if ref.rounding:
        # The whole numbers that pass, then all that round to them.
        half = 0.5 if ref.rounding == "nearest" else 0
        low = low if low == -inf else (ceil(low) if from_low else floor(low) + 1) - half
        high = high if high == inf else (floor(high) if to_high else ceil(high) - 1) + 1 - half
        from_low, to_high = True, False
        if ref.rounding == "to zero" and low <= ref.zero:
            low, from_low = low - 1, False
        if ref.rounding == "to zero" and high <= ref.zero:
            high, to_high = high - 1, True
    low, high = (low - ref.offset) / ref.scale, (high - ref.offset) / ref.scale
    if ref.scale < 0:
        low, high, from_low, to_high = high, low, to_high, from_low
    values: Values = span(low, high, from_low=from_low, to_high=to_high)
    if name == "eq" and ref.kind == "any":
        return In(ref.var, values)
    passes = ref.default is not None and _OPERATORS[name](ref.default, bound)
    return In(ref.var, values | (MISSING if passes else NOTHING), numeric=True)


def _in_seconds(left: Any, right: Any) -> tuple[Any, Any]:
    """Convert `now()` and durations to seconds if the other operand is a time such as `last_triggered`."""
    if not any(isinstance(side, Ref) and side.var.attribute in MOMENTS for side in (left, right)):
        return left, right
    return _seconds(left), _seconds(right)


def _seconds(value: Any) -> Any:
    if isinstance(value, Now):
        return value.offset
    return value.total_seconds() if isinstance(value, timedelta) else value


def arithmetic(name: str, left: Any, right: Any) -> Any:
    """Return the result of the operator `+`, `-`, `*`, `/`, `//`, `%` or `**` on two values."""
    if left is UNDEFINED or right is UNDEFINED:
        return FAILED
    if name == "-" and builtins.DictView in (type(left), type(right)):
        return unknown(name, left, right)
    if not isinstance(left, Symbol) and not isinstance(right, Symbol):
        return constant(name, lambda: _calculate(name, left, right), left, right)
    if (result := _result_type(name, left, right)) is None:
        return FAILED
    if name == "+" and isinstance(left, list) and isinstance(right, list):
        return constant(name, lambda: builtins.settled(sequence([*left, *right])))
    if name == "+" and (isinstance(left, Subset) or isinstance(right, Subset)):
        ones, others = members_of(left), members_of(right)
        return unknown(name, left, right) if ones is None or others is None else subset([*ones, *others])
    if isinstance(left, TodayAt) and name in "+-" and isinstance(right, timedelta):
        seconds = _OPERATORS[name](left.seconds, right.total_seconds())
        return replace(left, key=unknown(name, left, right).key, seconds=seconds)
    first, second = _in_seconds(left, right)
    if isinstance(first, Now) and name in "+-" and (isinstance(second, timedelta) or is_number(second)):
        return replace(first, offset=_OPERATORS[name](first.offset, _seconds(second)))
    if is_number(first) and isinstance(second, Ref) and name in "+-*":
        if name == "-":
            second, name = _linear("*", second, -1), "+"
        first, second = second, first
    if linear := isinstance(first, Ref) and _linear(name, first, second):
        return linear
    joins_text = name == "+" and result == value_types.TEXT
    pattern = value_types.pattern_of(left) + value_types.pattern_of(right) if joins_text else ""
    return unknown(name, left, right, type=result, pattern=pattern)


def _result_type(name: str, left: Any, right: Any) -> str | None:
    """Return the type of an arithmetic result, or None if the operands' types make it raise."""
    if name == "*" and (isinstance(left, float) or isinstance(right, float)):
        # Text and lists can be repeated, but only a whole number of times.
        result = _operator_type(name, left, right)
        return None if result in (value_types.TEXT, value_types.LIST) else result
    if name != "%" or value_types.type_of(left) != value_types.TEXT:
        return _operator_type(name, left, right)
    trials = value_types.trials_of((left, right)) if isinstance(left, str) else []
    raises = trials and value_types.outcome(partial(_calculate, name), trials, FORMAT_ERRORS) is None
    return None if raises else value_types.TEXT


def _operator_type(name: str, left: Any, right: Any) -> str | None:
    return value_types.result_type(_OPERATORS[name], value_types.type_of(left), value_types.type_of(right))


def _linear(name: str, ref: Ref, number: Any) -> Ref | None:
    is_usable = is_number(number) and abs(number) <= _LARGEST_FACTOR
    if not is_usable or ref.kind == "text" or name not in ("+", "-", "*", "/"):
        return None
    apply = _OPERATORS[name]
    scaling = name in "*/"
    if scaling and not number:
        return None
    if ref.rounding and (scaling or number % 1):
        # A second more or less does not matter to a moment; elsewhere it moves the bounds.
        ref = replace(ref, rounding=None, exact=ref.var.attribute in MOMENTS)
    scale = apply(ref.scale, number) if scaling else ref.scale
    if not 1 / _LARGEST_FACTOR < abs(scale) < _LARGEST_FACTOR:
        return None
    default = None if ref.default is None else apply(ref.default, number)
    offset, zero = apply(ref.offset, number), apply(ref.zero, number) if ref.rounding else 0
    return replace(ref, kind="number", scale=scale, offset=offset, default=default, zero=zero, type=None)


def _calculate(name: str, left: Any, right: Any) -> Any:
    if name == "%" and isinstance(left, str):
        builtins.refuse_costly("format", (left,))
    sizes = builtins.size(left), builtins.size(right)
    if name == "**" and is_number(right) and abs(right) * sizes[0] > _POWER_DIGITS:
        raise builtins.TooCostlyError
    for items, times, length in ((left, right, sizes[0]), (right, left, sizes[1])):
        repeats = name == "*" and isinstance(items, (str, list, tuple)) and is_number(times)
        if repeats and times * length > _REPEATED_SIZE:
            raise builtins.TooCostlyError
    return builtins.settled(_OPERATORS[name](left, right))


def concatenation(left: Any, right: Any) -> Any:
    """Join two pieces of text. Whitespace around a symbol is dropped, as it is around a whole result."""
    left, right = ("" if side is UNDEFINED else side for side in (left, right))
    if not isinstance(left, Symbol) and not isinstance(right, Symbol):
        return constant("~", lambda: builtins.settled(f"{left}{right}"), left, right)
    for blank, other in ((left, right), (right, left)):
        if isinstance(blank, str) and not blank.strip():
            return other
    return joined(left, right)


def as_number(name: str, value: Any, default: Any = None) -> Any:
    """Apply `float`, `int` or `round` to a symbol, or return None if the result cannot be analysed."""
    if isinstance(value, Now):
        return value
    if not isinstance(value, Ref):
        return None
    rounding = value.rounding or {"int": "to zero", "round": "nearest"}.get(name)
    if value.default is None and is_number(default):
        value = replace(value, default=default)
    certain = default is None or is_number(default)
    return replace(value, kind="number", rounding=rounding, type=None if certain else "")


def type_test(name: str, value: Any) -> Any:
    """Return the result of a test such as `is defined` or `is none` on a symbol, or None if unknown."""
    if value is UNDEFINED:
        return name in ("undefined", "iterable", "sequence")
    if name == "undefined":
        defined = type_test("defined", value)
        return None if defined is None else not defined
    if (fits := value_types.passes(value, name)) is not None:
        return fits
    if isinstance(value, Unknown) and value.type and name in ("defined", "none"):
        return name == "defined"
    if isinstance(value, Ref):
        if name == "none" and value.type == "" and value.kind == "number":
            return boolean(~In(value.var, NUMBERS, numeric=True))
        if name == "none":
            if value.var.attribute in MOMENTS:
                value = replace(value, kind="number")
            return boolean(_relation("eq", value, None) or FALSE)
        if name == "is_number" or (name == "number" and value.kind == "any"):
            return value.kind == "number" or boolean(In(value.var, NUMBERS, numeric=True))
        if name == "defined" and (value.kind != "any" or value.var.entity == CLOCK.entity):
            return True
    elif isinstance(value, (Handle, Now, Record, SymbolList)):
        is_mapping = isinstance(value, Record) or None
        return {"defined": True, "none": False, "string": False, "mapping": is_mapping}.get(name)
    return None
