"""What an expression can come to, short of a constant. Any other Python value is a constant."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product
from math import prod
from typing import Any, Literal

from .. import limits
from ..logic.formulas import FALSE, NOW, TRUE, Formula, Opaque, Var, all_of, any_of
from ..logic.variables import EVENT, UNREAD

# A guard built from guards built from guards ... is given up at this depth.
_GUARD_DEPTH = 24


class Symbol:
    """A value that is not known while reading."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Failed(Symbol):
    """Rendering raises an error."""


FAILED = Failed()


@dataclass(frozen=True, slots=True)
class Undefined(Symbol):
    """A name or key that does not exist."""


UNDEFINED = Undefined()


@dataclass(frozen=True, slots=True)
class Ref(Symbol):
    """A variable's value times `scale` plus `offset`."""

    var: Var
    kind: Literal["text", "any", "number"] = "any"
    scale: float = 1
    offset: float = 0
    rounding: Literal["down", "nearest"] | None = None
    default: float | None = None
    """What a number filter makes of a missing value."""

    @property
    def plain(self) -> bool:
        """Whether it is the variable's value itself."""
        return self.scale == 1 and self.offset == 0


@dataclass(frozen=True, slots=True)
class Now(Symbol):
    """The present moment plus some seconds."""

    when: int
    offset: float = 0


@dataclass(frozen=True, slots=True)
class Handle(Symbol):
    """An object that only serves to reach something else, such as `trigger.to_state`."""

    kind: Literal["states", "state", "attributes", "context", "this", "event", "namespace"]
    name: str = ""
    when: int = NOW
    known: Any = field(default=None, compare=False, repr=False)
    """The firing, which may fix some of the fields."""


@dataclass(frozen=True, slots=True)
class Unknown(Symbol):
    """The result of something unreadable. The same operations on the same inputs give the same key."""

    key: int
    reads: frozenset[Var] = frozenset()
    when: int = NOW
    volatile: bool = False
    """Whether it differs every time, as a timestamp does."""

    def test(self, text: str) -> Formula:
        """The atom that says it is true."""
        return Opaque(Var(UNREAD, str(self.key), self.when), text, self.reads)


@dataclass(slots=True, eq=False)
class Choice(Symbol):
    """One of several values, each under a guard that excludes the others."""

    options: tuple[tuple[Formula, Any], ...]
    results: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    """Operations already done on it. A choice over a hundred triggers is asked the same again and again."""


class Record(dict[str, Any], Symbol):
    """A mapping that holds symbols."""

    __slots__ = ()


class Row(list[Any], Symbol):
    """A list that holds symbols."""

    __slots__ = ()


def mapping(items: dict[str, Any]) -> dict[str, Any]:
    """A constant if all its values are."""
    return Record(items) if any(isinstance(value, Symbol) for value in items.values()) else items


def sequence(items: list[Any]) -> list[Any]:
    """A constant if all its items are."""
    return Row(items) if any(isinstance(item, Symbol) for item in items) else items


def options(value: Any) -> Iterable[tuple[Formula, Any]]:
    """Each value it can take, with its guard."""
    return value.options if isinstance(value, Choice) else ((TRUE, value),)


def choice(alternatives: Iterable[tuple[Formula, Any]]) -> Any:
    """Join guarded values, flat and with equal ones merged."""
    merged: dict[Hashable, tuple[list[Formula], Any]] = {}
    for outer, alternative in alternatives:
        for inner, value in options(alternative):
            if (guard := outer & inner).firings:
                simple = value is None or isinstance(value, str | int | float | Ref | Unknown)
                key = (isinstance(value, bool), value) if simple else id(value)
                merged.setdefault(key, ([], value))[0].append(guard)
    if len(merged) < 2:
        return next((value for _, value in merged.values()), FAILED)
    joined = Choice(tuple((any_of(guards), value) for guards, value in merged.values()))
    if len(merged) > limits.ALTERNATIVES or any(guard.depth > _GUARD_DEPTH for guard, _ in joined.options):
        return unknown("choice", joined)
    return joined


def either(test: Formula, then: Any, otherwise: Any) -> Any:
    """One value where the test holds and another where it does not."""
    if test is TRUE or then is otherwise:
        return then
    return otherwise if test is FALSE else choice(((test, then), (~test, otherwise)))


def boolean(test: Formula) -> Any:
    """A test as a value."""
    if test is TRUE or test is FALSE:
        return test is TRUE
    if test.depth > _GUARD_DEPTH:
        return either(test, True, False)
    return Choice(((test, True), (~test, False)))


def lift(name: Hashable, operation: Callable[..., Any], *operands: Any) -> Any:
    """Apply an operation to every combination of its operands' alternatives."""
    choices = [operand for operand in operands if isinstance(operand, Choice)]
    if not choices:
        return FAILED if any(operand is FAILED for operand in operands) else operation(*operands)
    if prod(len(each.options) for each in choices) > limits.ALTERNATIVES:
        return unknown(name, *operands)
    first = choices[0]
    key = (name, *(None if o is first else o if isinstance(o, Choice) else repr(o) for o in operands))
    if key not in first.results:
        first.results[key] = choice(
            (guard, lift(name, operation, *(value for _, value in combination)))
            for combination in product(*map(options, operands))
            if (guard := all_of(guard for guard, _ in combination)).firings
        )
    return first.results[key]


def unknown(name: Hashable, *operands: Any, when: int = NOW, volatile: bool = False) -> Unknown:
    """The unreadable result of an operation."""
    reads: set[Var] = set()
    parts: list[Hashable] = [name]
    for operand in _flattened(operands):
        match operand:
            case Unknown():
                parts.append(operand.key)
                reads |= operand.reads
                when, volatile = max(when, operand.when), volatile or operand.volatile
            case Ref(var=var):
                # Leaves out how far into the run it is read: the result's `when` holds that.
                parts.append(
                    (var.at(min(var.when, NOW)), operand.kind, repr((operand.scale, operand.offset)))
                )
                reads.add(var)
            case Now():
                parts.append(("now", repr(operand.offset)))
                reads.add(Var("clock", when=operand.when))
                volatile = True
            case Handle():
                parts.append((operand.kind, operand.name, str(min(operand.when, NOW))))
                reads.add(
                    Var(EVENT if operand.kind == "event" else operand.name or "states", when=operand.when)
                )
            case Formula():
                parts.append(tuple(map(_fingerprint, operand.atoms)) or id(operand))
                reads |= operand.reads
            case _:
                parts.append(repr(operand))
    when = max(when, *(var.when for var in reads), NOW)
    return Unknown(hash(tuple(parts)), frozenset(reads), when, volatile)


def _fingerprint(atom: Any) -> Hashable:
    return tuple(getattr(atom, slot, None) for slot in ("var", "values", "left", "relation", "right"))


def _flattened(operands: Iterable[Any]) -> Iterator[Any]:
    for operand in operands:
        if isinstance(operand, Choice):
            yield from _flattened(part for option in operand.options for part in option)
        elif isinstance(operand, Record):
            yield from _flattened(part for item in operand.items() for part in item)
        elif isinstance(operand, Row):
            yield from _flattened(operand)
        else:
            yield operand
