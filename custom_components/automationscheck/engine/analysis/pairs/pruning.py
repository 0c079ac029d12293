"""Finds the pairs whose conditions do not plainly exclude each other, without comparing every pair."""

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from itertools import product

from ...budget import Budget
from ...logic.formulas import And, Formula, In, Var
from ...logic.value_sets import Values

type RequiredValues = dict[Var, Values]

# Up to this many pairs, asking the solver costs less than sorting them.
_FEW = 16


def required_values(alternatives: Iterable[Formula]) -> RequiredValues:
    """Return the values that variables must have, whichever of these formulas holds."""
    found: RequiredValues | None = None
    for formula in alternatives:
        own: RequiredValues = {}
        for part in formula.parts if isinstance(formula, And) else (formula,):
            if isinstance(part, In):
                own[part.var] = own[part.var] & part.values if part.var in own else part.values
        found = own if found is None else {var: found[var] | own[var] for var in found if var in own}
    return found or {}


def _compatible[T](
    ones: Mapping[T, RequiredValues], others: Mapping[T, RequiredValues], budget: Budget
) -> Iterator[tuple[T, T]]:
    """Yield the pairs whose required values overlap, in the order of `itertools.product`."""
    second = list(others.items())
    var, by_value, free = _index([needs for _, needs in second])
    for one, needs in ones.items():
        listed = needs[var].listed() if var in needs else None
        matching = (place for value in listed or () for place in by_value.get(value, ()))
        places = range(len(second)) if listed is None else sorted({*free, *matching})
        budget.spend(1 + len(places))
        for place in places:
            other, theirs = second[place]
            if all(values & theirs[each] for each, values in needs.items() if each in theirs):
                yield one, other


def _index(everyone: list[RequiredValues]) -> tuple[Var, dict[Hashable, list[int]], list[int]]:
    """Index positions by the most distinguishing variable. Return it, the index and the positions left."""
    indexes: dict[Var, dict[Hashable, list[int]]] = {}
    for place, needs in enumerate(everyone):
        for var, values in needs.items():
            for value in values.listed() or ():
                indexes.setdefault(var, {}).setdefault(value, []).append(place)
    var = max(indexes, key=lambda each: len(indexes[each]), default=Var(""))
    by_value = indexes.get(var, {})
    placed = {place for places in by_value.values() for place in places}
    return var, by_value, [place for place in range(len(everyone)) if place not in placed]


def pairs[T](
    ones: Collection[T], others: Collection[T], needs: Callable[[T], RequiredValues], budget: Budget
) -> Iterable[tuple[T, T]]:
    """Return the pairs whose required values can hold together. Small inputs are not filtered."""
    if len(ones) * len(others) <= _FEW:
        budget.spend(len(ones) * len(others))
        return product(ones, others)
    return _compatible({each: needs(each) for each in ones}, {each: needs(each) for each in others}, budget)
