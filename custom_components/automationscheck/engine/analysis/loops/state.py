"""Holds the state of a home during one loop simulation. Starting values are chosen when first read."""

from collections.abc import Container, Hashable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from math import floor
from typing import Any

from ...budget import Budget
from ...logic.formulas import (
    AFTER,
    ANY_FIRING,
    BEFORE,
    And,
    Atom,
    Compare,
    Formula,
    In,
    Junction,
    Opaque,
    Var,
)
from ...logic.special_variables import CONTEXT, EVENT
from ...logic.value_sets import OtherWord, canonical, is_number
from ...logic.variable_comparisons import related
from ...model.behaviour import Channel
from ...templates.evaluate.symbols import Ref, Symbol, options
from .scope import LoopScope, StateKey


class OutOfBudgetError(Exception):
    """Raised when the simulations of a loop candidate have used up their share of work."""


class ChoiceEnumerator:
    """Leads successive simulations through every combination of choices, and counts their work."""

    def __init__(self, work: int, budget: Budget) -> None:
        self.left, self._budget = work, budget
        self._path: list[list[int]] = []
        self._position = 0

    def pick[T](self, alternatives: Sequence[T]) -> T:
        """Return the alternative that the current simulation takes."""
        if len(alternatives) == 1:
            return alternatives[0]
        if self._position == len(self._path):
            self._path.append([0, len(alternatives)])
        self._position += 1
        return alternatives[self._path[self._position - 1][0]]

    def advance(self) -> bool:
        """Move to the next combination of choices. Returns False, and resets, once all have been tried."""
        del self._path[self._position :]
        while self._path and self._path[-1][0] + 1 == self._path[-1][1]:
            self._path.pop()
        if self._path:
            self._path[-1][0] += 1
        self._position = 0
        return bool(self._path)

    def spend(self, work: int = 1) -> None:
        """Count work, and raise `OutOfBudgetError` once the loop candidate's share is used up."""
        self._budget.spend(work)
        self.left -= work
        if self.left < 0:
            raise OutOfBudgetError


class Truth(IntEnum):
    """The three outcomes of a test, ordered so that `min` is "and" and `max` is "or"."""

    NO = 0
    ASSUMED = 1
    YES = 2


# The outcome of no parts, and the outcome of one part that settles it.
_ALL = (Truth.YES, Truth.NO)
_ANY = (Truth.NO, Truth.YES)


@dataclass(frozen=True, slots=True)
class UniqueValue:
    """A simulated value that differs from every earlier one, such as a timestamp."""

    number: int


@dataclass(slots=True, eq=False)
class SimulatedEvent:
    """A state change or an event in the simulation, which triggers can react to."""

    channel: Channel
    time: int
    data: Mapping[str, Any] | None = None
    """The fields of an event that an automation fired. None for an outside event, which can hold anything."""


class SimulatedState:
    """Records every value that each variable has had during a simulation."""

    def __init__(self, scope: LoopScope, choices: ChoiceEnumerator) -> None:
        self.scope, self.choices = scope, choices
        self.time = 0
        self.initial: dict[StateKey, Hashable] = {}
        self.narrowed: dict[StateKey, list[Hashable]] = {}
        """The starting values that are still possible for variables that were only tested so far."""
        self.history: dict[StateKey, list[tuple[int, Hashable]]] = {}
        self._derived: dict[tuple[StateKey, int], Hashable] = {}
        self.fingerprint = 0
        """A hash of all current values, to notice a state that recurs."""

    def get(self, key: StateKey, time: int, hints: Sequence[Hashable] = ()) -> Hashable:
        """Return a variable's value at a time. `hints` are further starting values worth trying."""
        if history := self.history.get(key):
            for since, value in reversed(history):
                if since <= time:
                    return value
        if key not in self.initial:
            if (derived := self.scope.derived_value(key)) is not None:
                if (key, time) not in self._derived:
                    view = StateView(self, SimulatedEvent(Channel("state", key[0]), time), time)
                    values = (view.value(each) for guard, each in options(derived) if view.holds(guard))
                    self._derived[key, time] = next(values, None)
                return self._derived[key, time]
            self.initial[key] = self.choices.pick(self._candidates(key, hints))
        return self.initial[key]

    def _candidates(self, key: StateKey, hints: Sequence[Hashable]) -> list[Hashable]:
        if narrowed := self.narrowed.get(key):
            return narrowed
        candidates = self.scope.candidates(key)
        if extra := [hint for hint in hints if hint not in candidates]:
            usual = self.scope.graph.solver.usual(Var(*key))
            return [*candidates, *(hint for hint in extra if hint in usual)]
        return candidates

    def is_open(self, key: StateKey, time: int) -> bool:
        """Whether a variable still has its starting value at a time, and that is not chosen yet."""
        if key in self.initial or ((history := self.history.get(key)) and history[0][0] <= time):
            return False
        return self.scope.derived_value(key) is None

    def is_in(self, key: StateKey, values: Container[Hashable], hints: Sequence[Hashable] = ()) -> bool:
        """Test a starting value that is not chosen yet.

        Only the outcome is chosen, so that values which no test tells apart share one simulation.
        """
        sides: dict[bool, list[Hashable]] = {}
        for each in self._candidates(key, hints):
            sides.setdefault(each in values, []).append(each)
        outcome, self.narrowed[key] = self.choices.pick(list(sides.items()))
        if len(self.narrowed[key]) == 1:
            self.initial[key] = self.narrowed[key][0]
        return outcome

    def has(self, key: StateKey, value: Hashable, hints: Sequence[Hashable] = ()) -> bool:
        """Whether a variable has this value now. If it has another, that one is left open."""
        if self.is_open(key, self.time):
            return self.is_in(key, (value,), hints)
        return self.get(key, self.time) == value

    def set(self, key: StateKey, value: Hashable) -> None:
        """Give a variable a value from the present time on."""
        history = self.history.setdefault(key, [])
        for each in (history[-1][1], value) if history else (value,):
            self.fingerprint ^= hash((key, "" if isinstance(each, UniqueValue) else repr(each)))
        history.append((self.time, value))


class StateView:
    """Evaluates variables and formulas as one trigger or run sees the simulated state."""

    __slots__ = ("_known", "event", "firing", "state", "time")

    def __init__(
        self, state: SimulatedState, event: SimulatedEvent, time: int, firing: int = ANY_FIRING
    ) -> None:
        self.state, self.event, self.time, self.firing = state, event, time, firing
        self._known: dict[Formula, Truth] = {}

    def read(self, var: Var, hints: Sequence[Hashable] = ()) -> Any:
        """Return a variable's value, or a symbol if it is an event field whose value is not known."""
        event = self.event
        if var.entity == EVENT and event.data is not None:
            path = var.attribute
            while path and path not in event.data:
                path = path.rpartition(".")[0]
            found = event.data.get(path)
            return found if path == var.attribute or isinstance(found, Symbol) else None
        return self.state.get(*self._place(var), hints)

    def _place(self, var: Var) -> tuple[StateKey, int]:
        """Return the key under which the state keeps a variable, and the time at which it is read."""
        entity_id, attribute, when = var
        if when == AFTER and attribute.startswith(CONTEXT):
            # A group or template entity takes over the context of the change it follows.
            entity_id = self.event.channel.name
        time = self.event.time - 1 if when == BEFORE else self.event.time if when == AFTER else self.time
        return (entity_id, attribute), time

    def value(self, value: Any) -> Any:
        """Resolve a reference to the value that it has now. Other symbols are returned unchanged."""
        if not isinstance(value, Ref):
            return value if isinstance(value, Symbol) else canonical(value)
        found = self.read(value.var)
        if not is_number(found):
            return found
        found = found * value.scale + value.offset
        half = 0.5 if value.rounding == "nearest" else 0
        return floor(found + half) if value.rounding else round(found, 9)

    def holds(self, formula: Formula) -> Truth:
        """Evaluate a formula. Its parts are evaluated lazily, since each may branch the simulation."""
        if (truth := self._known.get(formula)) is None:
            truth = self._known[formula] = self._work_out(formula)
        return truth

    def _work_out(self, formula: Formula) -> Truth:
        if not formula.firings & self.firing:
            return Truth.NO
        if not isinstance(formula, (Junction, Atom)):
            return Truth.YES  # Only TRUE, or a test for this firing, gets here.
        self.state.choices.spend()
        if isinstance(formula, Junction):
            truth, decisive = _ALL if type(formula) is And else _ANY
            known = self._known
            for part in formula.parts:
                # Guards share most of their parts, so the lookup is worth doing without a call.
                if (outcome := known.get(part)) is None:
                    outcome = known[part] = self._work_out(part)
                if outcome is decisive:
                    return decisive
                if outcome is Truth.ASSUMED:
                    truth = outcome
            return truth
        if isinstance(formula, Opaque):
            return self._guess(formula.var, formula.holds)
        if isinstance(formula, In):
            is_stored = formula.var.entity != EVENT or self.event.data is None
            if is_stored and self.state.is_open(*(place := self._place(formula.var))):
                return Truth.YES if self.state.is_in(place[0], formula.values) else Truth.NO
            value = self.read(formula.var)
            if isinstance(value, Symbol) or (isinstance(value, UniqueValue) and not formula.values.inverted):
                return self._guess(Var(repr(formula.values), formula.var.attribute), True)
            member = OtherWord(0) if isinstance(value, UniqueValue) else value
            return Truth.YES if member in formula.values else Truth.NO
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
