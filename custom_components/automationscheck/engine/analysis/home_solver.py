"""Runs the solver with what is known of a home: each variable's possible values, and the invariants."""

from collections.abc import Iterable, Iterator

from ..budget import Budget
from ..domains.states import is_helper
from ..logic.formulas import BEFORE, STATE, Compare, Formula, In, Opaque, Var, any_of, equals
from ..logic.solver import NoWitness, Witness, solve
from ..logic.special_variables import (
    CLOCK,
    CONTEXT,
    EVENT,
    FAULTS,
    LAST_TRIGGERED,
    MOMENTS,
    SUN,
    TIME_RANGES,
    ZONE,
)
from ..logic.value_sets import ANYTHING, MISSING, PRESENT, Values, one_of, only, span
from ..model.catalog import Catalog
from ..read.derived_entities import DerivedStates
from .invariants import Invariants

_PAST = span(high=0, to_high=True)


class HomeSolver:
    """Finds a state of the home in which formulas hold, assuming more or less about availability."""

    def __init__(self, catalog: Catalog, definitions: DerivedStates, budget: Budget) -> None:
        self.catalog, self.definitions, self._budget = catalog, definitions, budget
        self._usual: dict[tuple[str, str], Values] = {}
        self._invariants = Invariants(catalog, definitions)

    def conceivable(self, *formulas: Formula) -> Witness | NoWitness:
        """Solve with entities in any state at all. Use this to prove that something never happens."""
        return solve(formulas, _widest, self._budget)

    def with_dropouts(self, *formulas: Formula) -> Witness | NoWitness:
        """Solve with entities in their real states or unavailable. Use this to prove a house rule."""
        variables = list({var: None for formula in formulas for var in sorted(formula.reads)})

        def can_be_missing(var: Var) -> bool:
            is_always_there = var.when != BEFORE and is_helper(var.entity) and self.catalog.states(var.entity)
            return "." in var.entity and (bool(var.attribute) or not is_always_there)

        def universe(var: Var) -> Values:
            return self.usual(var) | MISSING if can_be_missing(var) else self.usual(var)

        invariants = [
            any_of((each, In(var, MISSING))) if can_be_missing(var) else each
            for var in variables
            for each in self._invariants.about(var, variables)
        ]
        return solve((*formulas, *invariants), universe, self._budget)

    def available(self, *formulas: Formula) -> Witness | NoWitness:
        """Solve with every entity available. Use this to show that a step fails."""
        variables = {var: None for formula in formulas for var in formula.reads}

        def universe(var: Var) -> Values:
            if var[:2] == FAULTS[:2]:
                return ANYTHING
            return self.usual(var) | only(None) if var.attribute and "." in var.entity else self.usual(var)

        return solve((*formulas, *self._invariants.among(list(variables))), universe, self._budget)

    def possible(self, *formulas: Formula) -> Witness | NoWitness:
        """Solve with entities available unless a test asks otherwise, to show that something happens."""
        down: set[Var] = set()
        variables: dict[Var, None] = {}
        judged: list[Opaque] = []
        for formula in formulas:
            for atom in formula.atoms:
                if type(atom) is In:
                    variables[atom.var] = None
                    values = atom.values
                    if not (values.inverted or atom.numeric or values.words.isdisjoint(MISSING.words)):
                        down.add(atom.var)
                elif type(atom) is Compare:
                    variables[atom.left] = variables[atom.right] = None
                elif type(atom) is Opaque and atom.judge:
                    judged.append(atom)
        invariants = self._invariants.among([var for var in variables if var not in down])
        invariants += [invariant for atom in judged for invariant in _text_test_outcomes(atom, formulas)]
        down.update(var for var in variables if var.attribute == "brightness")

        def universe(var: Var) -> Values:
            return self.usual(var) | MISSING if var in down else self.usual(var)

        return solve((*formulas, *invariants), universe if down else self.usual, self._budget)

    def usual(self, var: Var) -> Values:
        """Return the values that a variable can have while its entity is available."""
        if (values := self._usual.get(key := var[:2])) is None:
            values = self._usual[key] = self._universe(var)
        return values

    def _universe(self, var: Var) -> Values:
        if var[:2] == FAULTS[:2]:
            return only("unmended")
        if "." not in var.entity or var.attribute.startswith(CONTEXT):
            return TIME_RANGES.get(var[:2], ANYTHING)
        if var.attribute in MOMENTS:
            return _PAST | only(None) if var.attribute == LAST_TRIGGERED else _PAST
        if var.attribute.startswith(ZONE):
            return one_of((False, True))
        states = self.catalog.states(var.entity) if var.attribute == STATE else None
        return one_of(states) if states else PRESENT


def _widest(var: Var) -> Values:
    return ANYTHING if "." in var.entity else TIME_RANGES.get(var[:2], ANYTHING)


def _text_test_outcomes(test: Opaque, formulas: Iterable[Formula]) -> Iterator[Formula]:
    """Yield formulas that fix the outcome of an opaque text test for each word that other tests name."""
    named = {
        (atom.var, word): None
        for formula in formulas
        for atom in formula.atoms
        if type(atom) is In and atom.var in test.inputs
        for word in sorted(word for word in atom.values.words if isinstance(word, str))
    }
    for var, word in named:
        if test.judge and isinstance(verdict := test.judge(word), bool):
            yield ~equals(var, word) | (test if verdict == test.holds else ~test)


def is_doubtful(witness: Witness, first: Iterable[Formula], second: Iterable[Formula]) -> bool:
    """Whether the witness may rely on a test that in reality keeps the two automations apart.

    That is so if one has an unreadable test, or a threshold held in a helper, on something that the other
    tests in a different way.
    """
    sides = [{atom for formula in side for atom in formula.atoms} for side in (first, second)]
    assumed = [atom for atom in witness.atoms if isinstance(atom, Opaque)]
    all_copies = all(any(_are_blueprint_copies(atom, other) for other in assumed) for atom in assumed)
    for atom in witness.atoms:
        if all_copies and isinstance(atom, Opaque):
            continue
        is_relation = isinstance(atom, Compare) and atom.left[:2] != atom.right[:2]
        if not (is_relation or isinstance(atom, Opaque)):
            continue
        if isinstance(atom, Opaque) and atom.judge and all(_is_named(witness, var) for var in atom.inputs):
            continue
        owners = {topic_of(var) for var in atom.variables}
        for own, other in (sides, sides[::-1]):
            if atom in own and not any(_alike(atom, each) for each in other):
                tested = {topic_of(var) for each in other for var in each.variables}
                if owners & tested or owners & {topic.partition(".")[0] for topic in tested}:
                    return True
    return False


def _is_named(witness: Witness, var: Var) -> bool:
    """Whether the witness limits a variable to a few words, for which text tests have known outcomes."""
    values = witness.domains.get(var)
    return values is not None and not values.inverted and not values.edges


def topic_of(var: Var) -> str:
    """Return what a variable is about. Clock, time sensors and sun are one topic; event fields each one."""
    if var.entity == EVENT and var.attribute.startswith("data."):
        return f"{EVENT}.{'.'.join(var.attribute.split('.')[:2])}"
    return CLOCK.entity if var.entity in ("sensor.time", "sensor.date", "sun.sun", SUN.entity) else var.entity


def _alike(first: Formula, second: Formula) -> bool:
    if isinstance(first, Compare) and isinstance(second, Compare):
        return (first.left, first.relation, first.right) == (second.left, second.relation, second.right)
    return isinstance(first, Opaque) and isinstance(second, Opaque) and first.var == second.var


def _are_blueprint_copies(first: Opaque, second: Opaque) -> bool:
    """Whether two failed tests are the same line in two uses of a blueprint, on different entities."""
    if first.holds or second.holds:
        return False
    mine, theirs = ({var.entity for var in atom.inputs} for atom in (first, second))
    return first.source == second.source and bool(mine - theirs) and bool(theirs - mine)
