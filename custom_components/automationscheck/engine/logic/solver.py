"""Decides whether formulas can hold together, by narrowing values and branching on alternatives."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum

from .. import limits
from ..budget import Budget
from .formulas import FALSE, TRUE, And, Atom, Compare, Formula, In, Or, Var
from .value_sets import ANYTHING, Values
from .variable_comparisons import assignable

# Open alternatives looked at before each choice. Looking at all would be quadratic.
_LOOKAHEAD = 40
# The fixed cost of one call to the solver, however easy it is.
_QUESTION = 20


class NoWitness(Enum):
    """The solver's answers when it finds no witness. Both are falsy."""

    IMPOSSIBLE = "impossible"
    OUT_OF_BUDGET = "out of budget"

    def __bool__(self) -> bool:
        return False


@dataclass(slots=True)
class Witness:
    """The solver's solution: values of the variables for which all the formulas hold."""

    domains: dict[Var, Values]
    atoms: list[Atom]
    """The tests that the solution relies on."""
    choices: set[Or]
    """The `Or` formulas already queued, so that a shared one is not handled twice."""


class _OutOfBudgetError(Exception):
    pass


def solve(
    formulas: Iterable[Formula],
    universe: Callable[[Var], Values] = lambda _: ANYTHING,
    budget: Budget | None = None,
) -> Witness | NoWitness:
    """Search for a witness with each variable within its `universe`. Resolve `Fired` tests first."""
    search = _Search(universe)
    try:
        answer = search.run(list(formulas))
    except _OutOfBudgetError:
        answer = NoWitness.OUT_OF_BUDGET
    if budget:
        budget.spend(_QUESTION + limits.SOLVER_WORK - search.budget)
    return answer


class _Search:
    __slots__ = ("budget", "compares", "failures", "found", "universe", "verdicts", "widest")

    def __init__(self, universe: Callable[[Var], Values]) -> None:
        self.universe = universe
        self.widest: dict[Var, Values] = {}
        """The answers of `universe`, kept so that `verdicts` can compare them by identity."""
        self.verdicts: dict[Formula, tuple[Values | None, bool | None]] = {}
        """Each test's latest truth, with the values that its variable could have then. Most stay the same."""
        self.budget = limits.SOLVER_WORK
        self.found = Witness({}, [], set())
        self.compares = False
        """Whether any branch has assumed a relation."""
        self.failures: dict[Or, int] = {}

    def run(self, formulas: list[Formula]) -> Witness | NoWitness:
        branches: list[tuple[Witness, list[Formula], list[Or], Or | None]]
        branches = [(self.found, formulas, [], None)]
        while branches:
            start, todo, waiting, source = branches.pop()
            if source:
                self.found = Witness(dict(start.domains), list(start.atoms), set(start.choices))
                waiting = list(waiting)
            undecided = self._propagate(todo, waiting, _LOOKAHEAD if source else limits.SOLVER_WORK)
            if undecided is None or (self.compares and not self._relations_hold()):
                if source:
                    self.failures[source] = self.failures.get(source, 0) + 1
                continue
            if not undecided:
                return self.found
            # The choice that failed most goes first, or unrelated ones would all be tried before it.
            chosen, options = min(undecided, key=lambda each: (-self.failures.get(each[0], 0), len(each[1])))
            waiting += [either for either, _ in reversed(undecided) if either is not chosen]
            # Readable alternatives first, so that a witness assumes as little as it can.
            options.sort(key=lambda option: option.opaque)
            branches += [(self.found, [option], waiting, chosen) for option in reversed(options)]
        return NoWitness.IMPOSSIBLE

    def _propagate(
        self, todo: list[Formula], waiting: list[Or], lookahead: int
    ) -> list[tuple[Or, list[Formula]]] | None:
        """Draw all forced conclusions. Return the next open choices, or None on a contradiction."""
        while self._assume(todo, waiting):
            if not waiting:
                return []
            known: dict[Formula, bool | None] = {}
            undecided: list[tuple[Or, list[Formula]]] = []
            while waiting and len(undecided) < lookahead:
                before = len(known)
                truth = self._truth(either := waiting.pop(), known)
                self._spend(len(known) - before)
                if truth is False:
                    return None
                if truth is None:
                    options = [part for part in either.parts if known[part] is None]
                    if len(options) == 1:
                        todo += options
                    else:
                        undecided.append((either, options))
            if not todo:
                return undecided
            waiting += [either for either, _ in reversed(undecided)]
        return None

    def _assume(self, todo: list[Formula], waiting: list[Or]) -> bool:
        seen: set[Formula] = set()
        domains, atoms = self.found.domains, self.found.atoms
        todo.reverse()
        while todo:
            if (formula := todo.pop()) in seen:
                continue
            seen.add(formula)
            if isinstance(formula, In):
                if (known := domains.get(formula.var)) is None:
                    known = self.universe(formula.var)
                values = formula.values if known is ANYTHING else known & formula.values
                if not (values.inverted or values.words or values.edges):
                    return False
                domains[formula.var] = values
                atoms.append(formula)
            elif type(formula) is And:
                todo += formula.parts[::-1]
            elif type(formula) is Or:
                if formula not in self.found.choices:
                    self.found.choices.add(formula)
                    waiting.append(formula)
            elif type(formula) is Compare:
                atoms.append(formula)
                self.compares = True
            elif formula is FALSE:
                return False
        self._spend(len(seen))
        return True

    def _truth(self, formula: Formula, known: dict[Formula, bool | None]) -> bool | None:
        """Return a formula's truth under the current assumptions, or None if it is still open."""
        if formula in known:
            return known[formula]
        truth: bool | None = None
        if isinstance(formula, In):
            domain = self._domain(formula.var)
            judged, truth = self.verdicts.get(formula, (None, None))
            if judged is not domain:
                shared = domain & formula.values
                truth = False if not shared else True if shared == domain else None
                self.verdicts[formula] = domain, truth
        elif isinstance(formula, (And, Or)):
            decisive = isinstance(formula, Or)
            truth = not decisive
            for part in formula.parts:
                if (outcome := self._truth(part, known)) is None:
                    truth = None
                elif outcome is decisive:
                    truth = decisive
                    break
        elif not isinstance(formula, Compare):
            truth = formula is TRUE
        known[formula] = truth
        return truth

    def _relations_hold(self) -> bool:
        relations = [atom for atom in self.found.atoms if type(atom) is Compare]
        return not relations or assignable(relations, self._domain, self._spend)

    def _domain(self, var: Var) -> Values:
        if (known := self.found.domains.get(var)) is None and (known := self.widest.get(var)) is None:
            known = self.widest[var] = self.universe(var)
        return known

    def _spend(self, work: int) -> None:
        self.budget -= work
        if self.budget < 0:
            raise _OutOfBudgetError
