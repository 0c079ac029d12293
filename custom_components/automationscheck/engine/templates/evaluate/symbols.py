"""What an expression can come to, short of a constant. Any other Python value is a constant."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce
from itertools import islice, product
from math import prod
from operator import and_
from typing import Any, ClassVar, Literal

from ... import limits
from ...logic.formulas import ANY_FIRING, FALSE, NOW, TRUE, Formula, Opaque, OpaqueSource, Var, any_of
from ...logic.variables import EVENT, UNREAD

# A value is given up once the guards of its alternatives grow past this.
_GUARD_SIZE = 120
_COMBINATIONS = 32
# Choices by firing mostly exclude each other, so few of their combinations are real.
_COMBINATIONS_PER_FIRING = 4
_COMBINATIONS_TRIED = 20_000
_FEW_READS = 8
# Working out a longer chain of lazy variables at once could overflow the stack.
_LAZY_DEPTH = 8


class Symbol:
    """A value that is not known while reading. Never changed, though most kinds are too common to freeze."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Failed(Symbol):
    """Rendering raises an error."""


FAILED = Failed()


@dataclass(frozen=True, slots=True)
class Undefined(Symbol):
    """A name or key that does not exist."""


UNDEFINED = Undefined()

ANY_NAME = "<any name>"
"""Among a run's variables, says that it may be given others from outside."""


@dataclass(slots=True, unsafe_hash=True)
class Ref(Symbol):
    """A variable's value times `scale` plus `offset`."""

    var: Var
    kind: Literal["text", "any", "number"] = "any"
    scale: float = 1
    offset: float = 0
    rounding: Literal["down", "to zero", "nearest"] | None = None
    default: float | None = None
    """What a number filter makes of a missing value."""
    exact: bool = True
    """False once a rounding in the middle of the calculation was left out."""
    zero: float = 0
    """What was added after the rounding, which moves the number that "to zero" rounds towards."""
    type: str | None = None
    """Its type in Python, where `kind` does not tell that. Empty if it is not known."""

    @property
    def plain(self) -> bool:
        """Whether it is the variable's value itself."""
        return self.scale == 1 and self.offset == 0


@dataclass(slots=True, unsafe_hash=True)
class Now(Symbol):
    """The present moment plus some seconds."""

    when: int
    offset: float = 0
    local: bool = True
    """Whether its hour and day are those of the home's clock."""
    stamp: bool = False
    """Whether it is a timestamp, which is a number."""


@dataclass(slots=True, unsafe_hash=True)
class Handle(Symbol):
    """An object that only serves to reach something else, such as `trigger.to_state`."""

    kind: Literal["states", "state", "attributes", "context", "this", "event", "namespace"]
    name: str = ""
    when: int = NOW
    known: Any = field(default=None, compare=False, repr=False)
    """The firing, which may fix some of the fields."""


@dataclass(slots=True, unsafe_hash=True)
class Unknown(Symbol):
    """The result of something unreadable. The same operations on the same inputs give the same key."""

    key: int
    reads: frozenset[Var] = frozenset()
    when: int = NOW
    volatile: bool = False
    """Whether it differs every time, as a timestamp does."""
    type: str = field(default="", kw_only=True)
    """See `kinds`."""
    pattern: str = field(default="", kw_only=True)
    """Of text that was put together from pieces."""

    def test(self, source: OpaqueSource) -> Formula:
        """The atom that says it is true."""
        return Opaque(Var(UNREAD, str(self.key), self.when), source, self.reads)


@dataclass(slots=True, unsafe_hash=True)
class TodayAt(Unknown):
    """A time of the present day, which is only known beside the clock."""

    seconds: float = 0


@dataclass(slots=True, eq=False)
class Choice(Symbol):
    """One of several values, each under a guard that excludes the others."""

    options: tuple[tuple[Formula, Any], ...]
    results: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    """Operations already done on it. A choice over a hundred triggers is asked the same again and again."""


class Lazy:
    """A variable that is worked out when first used. Most only ever feed a message."""

    __slots__ = ("_value", "_work", "depth")

    def __init__(self, work: Callable[[], Any], needs: Iterable[Any]) -> None:
        self._work: Callable[[], Any] | None = work
        self._value: Any = None
        self.depth: int = 1
        for each in needs:
            if isinstance(each, Lazy):
                self.depth = max(self.depth, each.depth + 1)
        if self.depth > _LAZY_DEPTH:
            self.get()

    def get(self) -> Any:
        """Its value."""
        if self._work:
            self._value, self._work, self.depth = self._work(), None, 0
        return self._value


def forced(value: Any) -> Any:
    """A variable's value, lazy or not."""
    return value.get() if isinstance(value, Lazy) else value


class Record(dict[str, Any], Symbol):
    """A mapping that holds symbols."""

    __slots__ = ()
    shape: ClassVar[str] = ""
    """`trigger`, or `fixed` for another that Home Assistant makes. Empty for the user's own."""


class ClosedRecord(Record):
    """A mapping that has these keys and never any others."""

    __slots__ = ()
    shape = "fixed"


class SymbolList(list[Any], Symbol):
    """A list that holds symbols."""

    __slots__ = ()


def mapping(items: dict[str, Any]) -> dict[str, Any]:
    """A constant if all its values are."""
    return Record(items) if any(isinstance(value, Symbol) for value in items.values()) else items


def sequence(items: list[Any]) -> list[Any]:
    """A constant if all its items are."""
    return SymbolList(items) if any(isinstance(item, Symbol) for item in items) else items


def options(value: Any) -> Iterable[tuple[Formula, Any]]:
    """Each value it can take, with its guard."""
    return value.options if isinstance(value, Choice) else ((TRUE, value),)


def choice(alternatives: Iterable[tuple[Formula, Any]]) -> Any:
    """Join guarded values, flat and with equal ones merged."""
    merged: dict[Hashable, tuple[list[Formula], Any]] = {}
    for outer, alternative in alternatives:
        for inner, value in options(alternative):
            if (guard := outer & inner).firings:
                simple = value is None or isinstance(value, (str, int, float, Ref, Unknown))
                key = (isinstance(value, bool), value) if simple else id(value)
                merged.setdefault(key, ([], value))[0].append(guard)
    if len(merged) < 2:
        return next((value for _, value in merged.values()), FAILED)
    joined = Choice(
        tuple([(any_of(each) if each[1:] else each[0], value) for each, value in merged.values()])
    )
    if len(merged) > limits.ALTERNATIVES or any(guard.size > _GUARD_SIZE for guard, _ in joined.options):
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
    if test.size > _GUARD_SIZE:
        return either(test, True, False)
    return Choice(((test, True), (~test, False)))


def lift(name: Hashable, operation: Callable[..., Any], *operands: Any) -> Any:
    """Apply an operation to every combination of its operands' alternatives."""
    choices = [operand for operand in operands if isinstance(operand, Choice)]
    if not choices:
        return FAILED if any(operand is FAILED for operand in operands) else operation(*operands)
    first = max(choices, key=lambda each: len(each.options)) if choices[1:] else choices[0]
    key = (name, *(None if operand is first else _identity(operand) for operand in operands))
    if key not in first.results:
        # Independent choices multiply, as in a message put together from many optional parts.
        sizes = [len(each.options) for each in choices]
        by_firing = first.options[0][0].firings != ANY_FIRING
        most = max(_COMBINATIONS, max(sizes) * (_COMBINATIONS_PER_FIRING if by_firing else 1))
        found = list(islice(_combinations(operands), most + 1)) if prod(sizes) < _COMBINATIONS_TRIED else []
        first.results[key] = (
            choice((guard, lift(name, operation, *values)) for guard, values in found)
            if 0 < len(found) <= most
            else unknown(name, *operands)
        )
    return first.results[key]


def _identity(operand: Any) -> Hashable:
    """A constant goes by how it is written, since Python takes 1 for True."""
    return operand if isinstance(operand, (Choice, Ref, Unknown)) else repr(operand)


def _combinations(operands: Iterable[Any]) -> Iterator[tuple[Formula, tuple[Any, ...]]]:
    for combination in product(*map(options, operands)):
        guards, values = zip(*combination, strict=True)
        if (guard := reduce(and_, guards)).firings:
            yield guard, values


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
                parts.append(("now", repr(operand.offset), operand.local))
                reads.add(Var("clock", when=operand.when))
                volatile = True
            case Handle():
                parts.append((operand.kind, operand.name, str(min(operand.when, NOW))))
                reads.add(
                    Var(EVENT if operand.kind == "event" else operand.name or "states", when=operand.when)
                )
            case Formula():
                key, variables = operand.summary
                parts.append(key)
                reads |= variables
            case _:
                parts.append(repr(operand))
    when = max(when, *(var.when for var in reads), NOW)
    if len(reads) > _FEW_READS:
        # Of one variable read again and again, the latest reading tells all that the checks ask.
        reads = set({var.at(min(var.when, NOW)): var for var in sorted(reads)}.values())
    return Unknown(hash(tuple(parts)), frozenset(reads), when, volatile)


def _flattened(operands: Iterable[Any]) -> Iterator[Any]:
    for operand in operands:
        if isinstance(operand, Choice):
            if "unknown" not in operand.results:
                operand.results["unknown"] = unknown(
                    "choice", *(part for each in operand.options for part in each)
                )
            yield operand.results["unknown"]
        elif isinstance(operand, Record):
            yield from _flattened(part for item in operand.items() for part in item)
        elif isinstance(operand, SymbolList):
            yield from _flattened(operand)
        else:
            yield operand
