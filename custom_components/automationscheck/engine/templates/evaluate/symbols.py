"""Defines the symbolic values of template expressions. Any other Python value stands for a constant."""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from functools import reduce
from itertools import chain, product, repeat
from math import prod
from operator import and_
from types import NoneType
from typing import Any, ClassVar, Literal

from ... import limits
from ...logic.formulas import ANY_FIRING, FALSE, NOW, STATE, TRUE, Formula, Opaque, OpaqueSource, Var, any_of
from ...logic.special_variables import EVENT, LAST_UPDATED, UNREAD

# A value is given up once the guards of its alternatives grow past this.
_GUARD_SIZE = 120
_COMBINATIONS = 32
# Choices by firing mostly exclude each other, so few of their combinations are real.
_COMBINATIONS_PER_FIRING = 4
_COMBINATIONS_TRIED = 20_000
_FEW_READS = 8
_NO_READS: frozenset[Var] = frozenset()
# Working out a longer chain of lazy variables at once could overflow the stack.
_LAZY_DEPTH = 8


class Symbol:
    """The base class of values unknown until run time. Never mutated, though most are unfrozen for speed."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Failed(Symbol):
    """The value of an expression that raises an error when it is rendered."""


FAILED = Failed()


@dataclass(frozen=True, slots=True)
class Undefined(Symbol):
    """The value of a name or key that does not exist."""


UNDEFINED = Undefined()

ANY_NAME = "<any name>"
"""A marker key among a run's variables, meaning that a caller may pass in any other variable."""


@dataclass(slots=True, unsafe_hash=True)
class Ref(Symbol):
    """A symbolic reference to a state, attribute or other variable, times `scale` plus `offset`."""

    var: Var
    kind: Literal["text", "any", "number"] = "any"
    scale: float = 1
    offset: float = 0
    rounding: Literal["down", "to zero", "nearest"] | None = None
    default: float | None = None
    """The number that a filter such as `float(0)` gives for a missing value."""
    exact: bool = True
    """Whether the value is exact. It is not if a rounding in mid-calculation was ignored."""
    zero: float = 0
    """The amount added after rounding, which shifts the number that "to zero" rounds towards."""
    type: str | None = None
    """The value's Python type: None if `kind` implies it, and empty if it is unknown."""

    @property
    def plain(self) -> bool:
        """Whether the reference is the variable's own value, without scale or offset."""
        return self.scale == 1 and self.offset == 0


@dataclass(slots=True, unsafe_hash=True)
class Now(Symbol):
    """The symbolic value of `now()` or `utcnow()`, plus an offset in seconds."""

    when: int
    offset: float = 0
    local: bool = True
    """Whether the time is in the home's time zone."""
    stamp: bool = False
    """Whether the time has been converted to a numeric timestamp."""


@dataclass(slots=True, unsafe_hash=True)
class Handle(Symbol):
    """A symbolic object whose members a template looks up, such as `states` or `trigger.to_state`."""

    kind: Literal["states", "state", "attributes", "context", "this", "event", "namespace"]
    name: str = ""
    when: int = NOW
    known: Any = field(default=None, compare=False, repr=False)
    """The firing that the object belongs to, which may determine some of its fields."""


@dataclass(slots=True, unsafe_hash=True)
class Unknown(Symbol):
    """A value that cannot be worked out. The same operations on the same inputs give the same key."""

    key: int
    reads: frozenset[Var] = frozenset()
    when: int = NOW
    volatile: bool = False
    """Whether the value differs on every evaluation, as a timestamp does."""
    type: str = field(default="", kw_only=True)
    """The value's type as named in `value_types`, or empty if it is unknown."""
    pattern: str = field(default="", kw_only=True)
    """An example of a concatenated text, with a digit in place of each unknown piece."""

    def test(self, source: OpaqueSource) -> Formula:
        """Return an opaque formula that stands for this value being truthy."""
        return Opaque(Var(UNREAD, str(self.key), self.when), source, self.reads)


@dataclass(slots=True, unsafe_hash=True)
class TodayAt(Unknown):
    """The symbolic value of `today_at()`, which can be analysed only when compared with `now()`."""

    seconds: float = 0


@dataclass(slots=True, unsafe_hash=True)
class ClockText(Unknown):
    """The time of day as text, such as "06:30". It sorts as times do, so it can be compared with any text."""

    form: str = "%H:%M"


@dataclass(slots=True, unsafe_hash=True)
class AnyState(Unknown):
    """The state of an entity that is not known, such as one that a script is given."""


@dataclass(slots=True, eq=False)
class Choice(Symbol):
    """A value that is one of several alternatives, each under a guard that excludes the others."""

    options: tuple[tuple[Formula, Any], ...]
    test: Formula | None = field(default=None, repr=False)
    """The test, if the value is just True where a test holds and False elsewhere."""
    results: dict[Hashable, Any] = field(default_factory=dict, repr=False)
    """A cache of operations on this choice. A choice over many triggers is used again and again."""


class Lazy:
    """A variable that is evaluated on first use, since most are only ever used in a message."""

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
        """Return the value, evaluating it on the first call."""
        if self._work:
            self._value, self._work, self.depth = self._work(), None, 0
        return self._value


def forced(value: Any) -> Any:
    """Return a variable's value, evaluating it first if it is `Lazy`."""
    return value.get() if isinstance(value, Lazy) else value


class Record(dict[str, Any], Symbol):
    """A mapping that holds symbols."""

    __slots__ = ()
    shape: ClassVar[str] = ""
    """The kind of mapping: `trigger`, `fixed` for another that Home Assistant makes, or empty."""


class ClosedRecord(Record):
    """A mapping that is known to have no other keys, such as the `wait` variable."""

    __slots__ = ()
    shape = "fixed"


class SymbolList(list[Any], Symbol):
    """A list that holds symbols."""

    __slots__ = ()


_COMPARED_BY_VALUE = (str, int, float, Unknown, Ref, NoneType)


def has_symbols(values: Iterable[Any]) -> bool:
    """Whether any of the values is a symbol."""
    return any(map(isinstance, values, repeat(Symbol)))


def mapping(items: dict[str, Any]) -> dict[str, Any]:
    """Return the dict as a `Record` if any value is a symbol, otherwise unchanged."""
    return Record(items) if has_symbols(items.values()) else items


def sequence(items: list[Any]) -> list[Any]:
    """Return the list as a `SymbolList` if any item is a symbol, otherwise unchanged."""
    return SymbolList(items) if has_symbols(items) else items


def options(value: Any) -> Iterable[tuple[Formula, Any]]:
    """Return the (guard, value) alternatives of a value. Anything but a `Choice` has just one."""
    return value.options if isinstance(value, Choice) else ((TRUE, value),)


def choice(alternatives: Iterable[tuple[Formula, Any]]) -> Any:
    """Combine guarded values into one value, flattening nested choices and merging equal ones."""
    merged: dict[Hashable, tuple[list[Formula], Any]] = {}
    for outer, alternative in alternatives:
        for inner, value in alternative.options if type(alternative) is Choice else ((TRUE, alternative),):
            if (guard := outer if inner is TRUE else outer & inner).firings:
                key = (type(value) is bool, value) if isinstance(value, _COMPARED_BY_VALUE) else id(value)
                merged.setdefault(key, ([], value))[0].append(guard)
    if len(merged) < 2:
        return merged.popitem()[1][1] if merged else FAILED
    guarded, too_large = [], len(merged) > limits.ALTERNATIVES
    for guards, value in merged.values():
        guard = any_of(guards) if len(guards) > 1 else guards[0]
        too_large = too_large or guard.size > _GUARD_SIZE
        guarded.append((guard, value))
    joined = Choice(tuple(guarded))
    return unknown("choice", joined) if too_large else joined


def either(test: Formula, then: Any, otherwise: Any) -> Any:
    """Return the value that is `then` where the test holds and `otherwise` where it does not."""
    if test is TRUE or then is otherwise:
        return then
    return otherwise if test is FALSE else choice(((test, then), (~test, otherwise)))


def boolean(test: Formula) -> Any:
    """Convert a formula to a value that is True where it holds and False elsewhere."""
    if test is TRUE or test is FALSE:
        return test is TRUE
    if test.size > _GUARD_SIZE:
        return either(test, True, False)
    fails = ~test
    return Choice(((test, True), (fails, False)), test if test.firings and fails.firings else None)


def lift(name: Hashable, operation: Callable[..., Any], *operands: Any) -> Any:
    """Apply an operation to every combination of its operands' alternatives."""
    first, failed = None, False
    for operand in operands:
        if type(operand) is Choice:
            if first is None or len(operand.options) > len(first.options):
                first = operand
        elif operand is FAILED:
            failed = True
    if first is None:
        return FAILED if failed else operation(*operands)
    key = (name, *[None if operand is first else _identity(operand) for operand in operands])
    if key not in first.results:
        found = _combinations(first, operands)
        results = [(guard, lift(name, operation, *values)) for guard, values in found]
        first.results[key] = choice(results) if results else unknown(name, *operands)
    return first.results[key]


def _identity(operand: Any) -> Hashable:
    """Return an operand's cache key. A constant's is its repr, since Python treats 1 and True as equal."""
    return operand if isinstance(operand, (Choice, Ref, Unknown)) else repr(operand)


def _combinations(largest: Choice, operands: tuple[Any, ...]) -> list[tuple[Formula, tuple[Any, ...]]]:
    """Return the operands' values that can occur together, with their guards, unless they are too many."""
    places = [place for place, operand in enumerate(operands) if type(operand) is Choice]
    if len(places) == 1:
        before, after = operands[: places[0]], operands[places[0] + 1 :]
        return [(guard, (*before, value, *after)) for guard, value in largest.options if guard.firings]
    # Independent choices multiply, as in a message put together from many optional parts.
    if prod(len(operands[place].options) for place in places) >= _COMBINATIONS_TRIED:
        return []
    by_firing = largest.options[0][0].firings != ANY_FIRING
    most = max(_COMBINATIONS, len(largest.options) * (_COMBINATIONS_PER_FIRING if by_firing else 1))
    found = []
    for combination in product(*map(options, operands)):
        guards, values = zip(*combination, strict=True)
        if (guard := reduce(and_, guards)).firings:
            found.append((guard, values))
            if len(found) > most:
                return []
    return found


def unknown(
    name: Hashable, *operands: Any, when: int = NOW, volatile: bool = False, type: str = "", pattern: str = ""
) -> Unknown:
    """Return an `Unknown` for an operation's result, with the variables that its operands read."""
    reads = already_reduced = _NO_READS
    parts: list[Hashable] = [name]
    todo = [*operands[::-1]]
    while todo:
        if not isinstance(operand := todo.pop(), (Symbol, Formula)):
            parts.append(repr(operand))
            continue
        if isinstance(operand, Choice):
            if "unknown" not in operand.results:
                operand.results["unknown"] = unknown("choice", *chain.from_iterable(operand.options))
            operand = operand.results["unknown"]
        if isinstance(operand, Unknown):
            parts.append(operand.key)
            more = already_reduced = operand.reads
            when, volatile = max(when, operand.when), volatile or operand.volatile
        elif isinstance(operand, (Record, SymbolList)):
            todo += reversed(
                [*chain.from_iterable(operand.items())] if isinstance(operand, dict) else operand
            )
            continue
        else:
            part, more = _part_of_key(operand)
            parts.append(part)
            volatile = volatile or isinstance(operand, Now)
            for var in more:
                when = max(when, var.when)
        # Most values read nothing new, and share the set of their operand.
        if not more <= reads:
            reads = more if reads <= more else reads | more
    if len(reads) > _FEW_READS and reads is not already_reduced:
        # Keep only the latest read of each variable, which is all that the checks need.
        reads = frozenset({(*var[:2], min(var.when, NOW)): var for var in sorted(reads)}.values())
    return Unknown(hash(tuple(parts)), reads, max(when, NOW), volatile, type=type, pattern=pattern)


def all_of_entity(entity_id: str, when: int) -> frozenset[Var]:
    """Return the variables that stand for reading anything of an entity: its state, and any update."""
    attributes = (STATE, LAST_UPDATED) if "." in entity_id else (STATE,)
    return frozenset(Var(entity_id, attribute, when) for attribute in attributes)


def _part_of_key(operand: Any) -> tuple[Hashable, frozenset[Var]]:
    """Return what an operand adds to the key of an unknown result, and the variables that it reads."""
    match operand:
        case Formula():
            return operand.summary
        case Ref(var=var):
            # Leaves out how far into the run it is read: the result's `when` holds that.
            linear = repr((operand.scale, operand.offset))
            return (var.at(min(var.when, NOW)), operand.kind, linear), frozenset({var})
        case Now():
            return ("now", repr(operand.offset), operand.local), frozenset({Var("clock", when=operand.when)})
        case Handle():
            owner = EVENT if operand.kind == "event" else operand.name or "states"
            part = (operand.kind, operand.name, str(min(operand.when, NOW)))
            return part, all_of_entity(owner, operand.when)
    return repr(operand), _NO_READS
