"""The state of a home during one play. A starting value is chosen only when something looks at it."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from math import floor
from typing import Any

from ...budget import Budget
from ...logic.formulas import (
    AFTER,
    ANY_FIRING,
    BEFORE,
    STATE,
    TRUE,
    And,
    Compare,
    Fired,
    Formula,
    In,
    Opaque,
    Or,
    Var,
)
from ...logic.relations import related
from ...logic.values import OtherWord, canonical, is_number
from ...logic.variables import CONTEXT, EVENT
from ...model.behaviour import Channel
from ...templates.evaluate.symbols import Ref, Symbol, options
from .scope import LoopScope, StateKey


class OutOfBudgetError(Exception):
    """The knot has used up its share of work."""


class ChoiceEnumerator:
    """Leads successive plays through every combination of choices, and meters their work."""

    def __init__(self, work: int, budget: Budget) -> None:
        self.left, self._budget = work, budget
        self._path: list[list[int]] = []
        self._position = 0

    def pick[T](self, alternatives: Sequence[T]) -> T:
        """The alternative that this play takes."""
        if len(alternatives) == 1:
            return alternatives[0]
        if self._position == len(self._path):
            self._path.append([0, len(alternatives)])
        self._position += 1
        return alternatives[self._path[self._position - 1][0]]

    def advance(self) -> bool:
        """Prepare the next play. False once all have been tried, and the next start may follow."""
        del self._path[self._position :]
        while self._path and self._path[-1][0] + 1 == self._path[-1][1]:
            self._path.pop()
        if self._path:
            self._path[-1][0] += 1
        self._position = 0
        return bool(self._path)

    def spend(self, work: int = 1) -> None:
        """Count work done."""
        self._budget.spend(work)
        self.left -= work
        if self.left < 0:
            raise OutOfBudgetError


class Truth(IntEnum):
    """The outcome of a test, in the order in which `and` and `or` combine them."""

    NO = 0
    ASSUMED = 1
    YES = 2


# How parts combine, the outcome of none, and the outcome that settles it.
_ALL = (min, Truth.YES, Truth.NO)
_ANY = (max, Truth.NO, Truth.YES)


@dataclass(frozen=True, slots=True)
class UniqueValue:
    """A value that was never there before, such as a timestamp."""

    number: int


@dataclass(slots=True, eq=False)
class SimulatedEvent:
    """A change or event, as a trigger sees it."""

    channel: Channel
    time: int
    data: Mapping[str, Any] | None = None
    """The fields of an event that an automation fired. One from outside can hold anything."""


class SimulatedState:
    """Every value that each variable has had."""

    def __init__(self, stage: LoopScope, choices: ChoiceEnumerator) -> None:
        self.stage, self.choices = stage, choices
        self.time = 0
        self.initial: dict[StateKey, Hashable] = {}
        self.history: dict[StateKey, list[tuple[int, Hashable]]] = {}
        self.fingerprint = 0
        """Equal whenever all the current values are."""

    def get(self, key: StateKey, time: int, hints: Sequence[Hashable] = ()) -> Hashable:
        """A variable's value at a time. `hints` are more starting values worth trying."""
        if history := self.history.get(key):
            for since, value in reversed(history):
                if since <= time:
                    return value
        if key not in self.initial:
            definition = self.stage.graph.definitions.get(key[0]) if key[1] == STATE else None
            if definition and definition.value is not None:
                view = StateView(self, SimulatedEvent(Channel("state", key[0]), time), time)
                return next(
                    (view.value(v) for guard, v in options(definition.value) if view.holds(guard)), None
                )
            candidates = self.stage.candidates(key)
            if extra := [hint for hint in hints if hint not in candidates]:
                usual = self.stage.graph.solver.usual(Var(*key))
                candidates = [*candidates, *(hint for hint in extra if hint in usual)]
            self.initial[key] = self.choices.pick(candidates)
        return self.initial[key]

    def set(self, key: StateKey, value: Hashable) -> None:
        """Give a variable a value from the present time on."""
        history = self.history.setdefault(key, [])
        for each in (history[-1][1], value) if history else (value,):
            self.fingerprint ^= hash((key, "" if isinstance(each, UniqueValue) else repr(each)))
        history.append((self.time, value))


class StateView:
    """The state as one trigger or run sees it."""

    __slots__ = ("_known", "firing", "happening", "state", "time")

    def __init__(
        self, state: SimulatedState, happening: SimulatedEvent, time: int, firing: int = ANY_FIRING
    ) -> None:
        self.state, self.happening, self.time, self.firing = state, happening, time, firing
        self._known: dict[Formula, Truth] = {}

    def read(self, var: Var, hints: Sequence[Hashable] = ()) -> Any:
        """A variable's value, or a symbol if the automation that fired the event left it open."""
        happening = self.happening
        if var.entity == EVENT and happening.data is not None:
            path = var.attribute
            while path and path not in happening.data:
                path = path.rpartition(".")[0]
            found = happening.data.get(path)
            return found if path == var.attribute or isinstance(found, Symbol) else None
        if var.when == AFTER and var.attribute.startswith(CONTEXT):
            # A group or template entity takes over the context of the change it follows.
            var = var._replace(entity=happening.channel.name)
        time = (
            happening.time - 1 if var.when == BEFORE else happening.time if var.when == AFTER else self.time
        )
        return self.state.get(var[:2], time, hints)

    def value(self, value: Any) -> Any:
        """A constant for a reference; other symbols stay."""
        if not isinstance(value, Ref):
            return value if isinstance(value, Symbol) else canonical(value)
        found = self.read(value.var)
        if not is_number(found):
            return found
        found = found * value.scale + value.offset
        return (
            floor(found + (0.5 if value.rounding == "nearest" else 0)) if value.rounding else round(found, 9)
        )

    def holds(self, formula: Formula) -> Truth:
        """Whether a formula holds. Parts are looked at only as far as needed, since each may be a choice."""
        if not formula.firings & self.firing:
            return Truth.NO
        if formula is TRUE or type(formula) is Fired:
            return Truth.YES
        if (truth := self._known.get(formula)) is None:
            self.state.choices.spend()
            truth = self._known[formula] = self._work_out(formula)
        return truth

    def _work_out(self, formula: Formula) -> Truth:
        if isinstance(formula, (And, Or)):
            combine, truth, decisive = _ALL if isinstance(formula, And) else _ANY
            for part in formula.parts:
                if (truth := combine(truth, self.holds(part))) is decisive:
                    break
            return truth
        if isinstance(formula, Opaque):
            return self._guess(formula.var, formula.holds)
        if isinstance(formula, In):
            value = self.read(formula.var)
            if isinstance(value, Symbol) or (isinstance(value, UniqueValue) and not formula.values.inverted):
                return self._guess(Var(repr(formula.values), formula.var.attribute), True)
            return (
                Truth.YES
                if (OtherWord(0) if isinstance(value, UniqueValue) else value) in formula.values
                else Truth.NO
            )
        assert isinstance(formula, Compare)
        left = self.read(formula.left)
        near = [left, left - 1, left + 1] if is_number(left) else [] if isinstance(left, Symbol) else [left]
        right = self.read(formula.right, near if "<" in formula.relation else near[:1])
        if isinstance(left, Symbol) or isinstance(right, Symbol):
            return Truth.ASSUMED
        return Truth.YES if related(left, formula.relation, right) else Truth.NO

    def _guess(self, var: Var, wanted: bool) -> Truth:
        initial = self.state.initial
        if var[:2] not in initial:
            initial[var[:2]] = self.state.choices.pick((wanted, not wanted))
        return Truth.ASSUMED if initial[var[:2]] == wanted else Truth.NO
