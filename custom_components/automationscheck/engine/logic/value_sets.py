"""Sets of values: some words (non-numbers) or all but some, together with ranges of numbers."""

from bisect import bisect_right
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from math import floor, inf, isfinite
import re
from typing import TypeIs

type Edge = tuple[float, int]
"""A bound just below (0) or just above (1) a number, so that open and closed ends sort together."""

LARGEST = 1e30
"""The size from which numbers are treated as words, so that arithmetic on bounds cannot overflow."""
_LOWEST: Edge = (-inf, 1)
_HIGHEST: Edge = (inf, 0)
_EVERY_NUMBER = (_LOWEST, _HIGHEST)
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,30})(\.\d+)?", re.ASCII)


@dataclass(frozen=True, slots=True)
class OtherWord:
    """A placeholder for a word that no formula names."""

    number: int


def is_number(value: object) -> TypeIs[float]:
    """Whether a value is an int or a float, and not a bool."""
    return isinstance(value, (int, float)) and not isinstance(value, bool)


def canonical(value: object) -> Hashable:
    """Convert a value to the form in which values are compared: the state "20.0" is the number 20."""
    if isinstance(value, str):
        if found := _NUMBER.fullmatch(value):
            return float(value) if found[2] else int(value)
        return str(value)
    if value is None or (isinstance(value, (int, float)) and -LARGEST < value < LARGEST):
        return value
    return str(list(value) if isinstance(value, tuple) else value)


@dataclass(slots=True, unsafe_hash=True)
class Values:
    """A set of canonical values. Never changed, but not frozen: that triples the cost of making one."""

    words: frozenset[Hashable] = frozenset()
    inverted: bool = False
    """Whether the set holds every word except those in `words`."""
    edges: tuple[Edge, ...] = ()
    """The starts and ends of the set's ranges of numbers, in order."""
    _rest: Values | None = field(default=None, compare=False, repr=False)
    """The cached complement of the set."""

    def __bool__(self) -> bool:
        return self.inverted or bool(self.words or self.edges)

    def __contains__(self, value: Hashable) -> bool:
        if type(value) is not str and is_number(value):
            return bisect_right(self.edges, (value, 0)) % 2 == 1
        return (value in self.words) != self.inverted

    def __invert__(self) -> Values:
        if self._rest is None:
            edges = self.edges
            edges = edges[1:] if edges and edges[0] == _LOWEST else (_LOWEST, *edges)
            edges = edges[:-1] if edges and edges[-1] == _HIGHEST else (*edges, _HIGHEST)
            self._rest = Values(self.words, not self.inverted, edges)
        return self._rest

    def __and__(self, other: Values) -> Values:
        if self is ANYTHING:
            return other
        if self.inverted and not self.words:
            words = other.words  # Shared, since even an empty set is large and formulas keep it.
        elif other.inverted and not other.words:
            words = self.words
        elif self.inverted:
            words = self.words | other.words if other.inverted else other.words - self.words
        else:
            words = self.words - other.words if other.inverted else self.words & other.words
        edges = _overlap(self.edges, other.edges) if self.edges and other.edges else ()
        return Values(words, self.inverted and other.inverted, edges)

    def __or__(self, other: Values) -> Values:
        if self.inverted or other.inverted:
            return ~(~self & ~other)
        words = self.words | other.words if self.words and other.words else self.words or other.words
        return Values(words, False, _united(self.edges, other.edges))

    def ranges(self) -> Iterator[tuple[Edge, Edge]]:
        """Yield the start and end of each range of numbers."""
        return zip(self.edges[::2], self.edges[1::2], strict=True)

    def listed(self) -> list[Hashable] | None:
        """Return all members of the set, or None if there are infinitely many."""
        if self.inverted or any(low[0] != high[0] for low, high in self.ranges()):
            return None
        return [*sorted(self.words, key=str), *(edge[0] for edge in self.edges[::2])]

    def samples(self, count: int) -> list[Hashable]:
        """Return up to `count` different members of the set, always the same ones."""
        found: list[Hashable] = [] if self.inverted else sorted(self.words, key=str)
        for (low, _), (high, _) in self.ranges():
            if len(found) >= count:
                break
            found += [low] if low == high else between(low, high, count)
        if self.inverted:
            found += map(OtherWord, range(count))
        return found[:count]


def between(low: float, high: float, count: int) -> list[float]:
    """Return `count` numbers strictly between two bounds, whole ones if there is room."""
    if high - low > count + 1:
        first = floor(low) + 1 if isfinite(low) else floor(min(high, count + 1)) - count
        return [first + step for step in range(count)]
    return [low + (high - low) * (step + 1) / (count + 1) for step in range(count)]


def _overlap(first: tuple[Edge, ...], second: tuple[Edge, ...]) -> tuple[Edge, ...]:
    if _EVERY_NUMBER in (first, second):
        return second if first == _EVERY_NUMBER else first
    found: list[Edge] = []
    # A time pattern has hundreds of ranges, and most lie before the other set begins.
    i, j = bisect_right(first, second[0]) // 2 * 2, bisect_right(second, first[0]) // 2 * 2
    while i < len(first) and j < len(second):
        low, high = max(first[i], second[j]), min(first[i + 1], second[j + 1])
        if low < high:
            found += (low, high)
        if first[i + 1] < second[j + 1]:
            i += 2
        else:
            j += 2
    return tuple(found)


def _united(first: tuple[Edge, ...], second: tuple[Edge, ...]) -> tuple[Edge, ...]:
    if not first or not second:
        return first or second
    both, found = first + second, list[Edge]()
    for low, high in sorted(zip(both[::2], both[1::2], strict=True)):
        if found and low <= found[-1]:
            found[-1] = max(found[-1], high)
        else:
            found += (low, high)
    return tuple(found)


def one_of(values: Iterable[object]) -> Values:
    """Return the set of these values."""
    given = tuple(values)
    for value in given:
        if not isinstance(value, str):
            return _of(given)
    return _of_texts(given)


def _of(values: tuple[object, ...]) -> Values:
    members = [canonical(value) for value in values]
    numbers = sorted({value for value in members if is_number(value)})
    words = frozenset(value for value in members if not is_number(value))
    return Values(words, edges=tuple((number, side) for number in numbers for side in (0, 1)))


# A few states, such as "on", make up most tests. Numbers stay out, since the cache takes 1 for True.
_of_texts = lru_cache(maxsize=512)(_of)


def only(value: object) -> Values:
    """Return the set that holds just this value."""
    return _of_texts((value,)) if isinstance(value, str) else _of((value,))


def span(low: float = -inf, high: float = inf, *, from_low: bool = False, to_high: bool = False) -> Values:
    """Return the set of numbers between two bounds. `from_low` and `to_high` include the bounds."""
    start, end = max(_LOWEST, (low, int(not from_low))), min(_HIGHEST, (high, int(to_high)))
    return Values(edges=(start, end) if start < end else ())


NOTHING = Values()
ANYTHING = Values(inverted=True, edges=_EVERY_NUMBER)
NUMBERS = span()
DOWN = ("unavailable", "unknown")
MISSING = Values(frozenset({*DOWN, None}))
"""The values of a state or attribute that has no real value: unavailable, unknown and None."""
PRESENT = ~MISSING
