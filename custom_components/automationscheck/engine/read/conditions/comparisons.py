"""Builds the formulas that triggers and conditions share: a state change, and a number within bounds."""

from functools import partial
from math import inf
from typing import Any

from ...logic.formulas import BEFORE, Formula, In, OpaqueSource, Var, all_of, compare
from ...logic.value_sets import ANYTHING, Values, is_number, span
from ...templates.evaluate.operators import as_number, comparison, truth
from ...templates.evaluate.symbols import FAILED, Ref, Symbol, lift
from ..scope import Scope


def change(var: Var, start: Values, end: Values) -> Formula:
    """Return the formula for a variable having just changed from a `start` value to an `end` value."""
    before, may_stay = var.at(BEFORE), False
    # Where one side is a single word, "differs" needs no relation between two variables.
    if len(end.words) == 1 and not end.inverted and not end.edges:
        start &= ~end
    elif len(start.words) == 1 and not start.inverted and not start.edges:
        end &= ~start
    else:
        may_stay = bool(start & end)
    parts: list[Formula] = [] if end is ANYTHING else [In(var, end)]
    if start is not ANYTHING:
        parts.append(In(before, start))
    if may_stay:
        parts.append(compare(before, "!=", var))
    return all_of(parts)


def bounded(scope: Scope, value: Any, bounds: list[tuple[str, Any]], source: OpaqueSource) -> Formula:
    """Return the formula for a value being within all bounds. A bound is a number or an entity id."""
    if isinstance(value, Ref) and value.plain and not value.rounding and value.default is None:
        # The usual case: a state against constant bounds.
        given = dict(bounds)
        low, high = given.pop("gt", -inf), given.pop("lt", inf)
        if bounds and not given and is_number(low) and is_number(high) and low < high:
            return In(value.var, span(low, high), numeric=True)
    number = lift("number", _number, value)
    tests = []
    for name, bound in bounds:
        if isinstance(bound, str) and "." in bound and bound[0].isalpha():
            limit = lift("number", _number, scope.read(bound.lower()))
        else:
            limit = _number(bound)
        tests.append(truth(lift(name, partial(comparison, name), number, limit), source))
    return all_of(tests)


def _number(value: Any) -> Any:
    if isinstance(value, Symbol):
        return as_number("float", value) or value
    try:
        return value if is_number(value) else float(value)
    except TypeError, ValueError:
        return FAILED


def bounds_of(config: Any) -> list[tuple[str, Any]]:
    """Return the `above` and `below` of a numeric state trigger or condition as (operator, bound) pairs."""
    keys = {"gt": "above", "lt": "below"}
    return [(name, config[key]) for name, key in keys.items() if config.get(key) is not None]
