"""Boolean formulas over a home's variables. Parts are shared, and negation is pushed down to atoms."""

from collections.abc import Callable, Hashable, Iterable
from typing import Literal, NamedTuple

from .value_sets import ANYTHING, MISSING, NUMBERS, PRESENT, Values, only

NOW = 0
"""The time at which a run starts. Higher numbers are later points of the same run."""
BEFORE = -1
"""The time just before the change that fired the trigger."""
AFTER = -2
"""The time just after the change that fired the trigger. It equals NOW unless another run intervened."""
HELD = -3
"""The time just after a change whose trigger then waited for its `for`. The value may have changed since."""

STATE = ""
ANY_FIRING = -1
"""The bit mask of all firings, for a formula that does not depend on which trigger fired."""


class Var(NamedTuple):
    """An entity's state or attribute at one time. An `entity` without a dot is a pseudo-entity (clock)."""

    entity: str
    attribute: str = STATE
    when: int = NOW

    def at(self, when: int) -> Var:
        """Return the same state or attribute at another time."""
        return self if when == self.when else Var(self.entity, self.attribute, when)


class Formula:
    """The base class of Boolean formulas. `&`, `|` and `~` combine them."""

    __slots__ = ("_negation", "_summary")

    # Most formulas are atoms, which need no fields of their own for these.
    firings = ANY_FIRING
    """A bit mask of the automation's firings under which the formula can hold."""
    size = 1
    """The number of parts, with repeats. Of alternatives for single firings, only the largest counts."""
    loose = False
    """Whether the formula refers to firings, or to times other than NOW and BEFORE."""
    opaque = False
    """Whether the formula contains a test that could not be read."""

    def __init__(self) -> None:
        self._negation: Formula | None = None
        self._summary: tuple[int, frozenset[Var]] | None = None

    def __and__(self, other: Formula) -> Formula:
        return other if self is TRUE else self if other is TRUE else all_of((self, other))

    def __or__(self, other: Formula) -> Formula:
        return other if self is FALSE else self if other is FALSE else any_of((self, other))

    def __invert__(self) -> Formula:
        if self._negation is None:
            self._negation = self._negate()
        return self._negation

    def _negate(self) -> Formula:
        return FALSE if self is TRUE else TRUE

    @property
    def atoms(self) -> tuple[Atom, ...]:
        """The atoms of the formula, in reading order."""
        return ()

    @property
    def reads(self) -> set[Var]:
        """The variables that the formula depends on, including the inputs of unreadable tests."""
        return {var for atom in self.atoms for var in atom.variables}

    @property
    def summary(self) -> tuple[int, frozenset[Var]]:
        """A structural hash of the formula, and the variables that it reads. Only for shallow formulas."""
        if self._summary is None:
            self._summary = self._summarise()
        return self._summary

    def _summarise(self) -> tuple[int, frozenset[Var]]:
        # As text, since Python gives -1 and -2 the same hash.
        return hash(str(self.firings)), frozenset()


class _Never(Formula):
    __slots__ = ()
    firings = 0


TRUE = Formula()
FALSE: Formula = _Never()


class Fired(Formula):
    """A formula that holds if the run was started by one of the given firings."""

    __slots__ = ("firings",)
    loose = True

    def __init__(self, firings: int) -> None:
        super().__init__()
        self.firings = firings

    def _negate(self) -> Formula:
        return fired(~self.firings)


class Atom(Formula):
    """The base class of formulas that test variables directly."""

    __slots__ = ()

    @property
    def atoms(self) -> tuple[Atom, ...]:
        return (self,)

    @property
    def variables(self) -> Iterable[Var]:
        """The variables that the atom reads."""
        raise NotImplementedError

    def renamed(self, rename: Callable[[Var], Var]) -> Formula:
        """Return the same test with each variable replaced by `rename(variable)`."""
        raise NotImplementedError


class In(Atom):
    """A test that a variable has one of the given values."""

    __slots__ = ("loose", "numeric", "values", "var")

    def __init__(self, var: Var, values: Values, numeric: bool = False) -> None:
        self._negation = self._summary = None
        self.var, self.values, self.loose = var, values, not BEFORE <= var.when <= NOW
        self.numeric = numeric
        """Whether the test treats the variable as a number, so that its negation allows no other text."""

    def _negate(self) -> Formula:
        rest = ~self.values
        return In(self.var, rest & _NUMERIC if self.numeric else rest, self.numeric)

    def _summarise(self) -> tuple[int, frozenset[Var]]:
        return hash((self.var, self.values)), frozenset(self.variables)

    @property
    def variables(self) -> Iterable[Var]:
        return (self.var,)

    def renamed(self, rename: Callable[[Var], Var]) -> Formula:
        var = rename(self.var)
        return self if var is self.var else In(var, self.values, self.numeric)


_NUMERIC = NUMBERS | MISSING
_HOLDS = only(True)


type OpaqueSource = Hashable
"""The origin of an unreadable test: its template, or a `Text` that describes it."""


type TextJudge = Callable[[str], object]


class Opaque(In):
    """A test that could not be read. Its variable stands for the unknown outcome."""

    __slots__ = ("inputs", "judge", "source")
    opaque = True

    def __init__(
        self,
        var: Var,
        source: OpaqueSource,
        inputs: frozenset[Var],
        judge: TextJudge | None = None,
        *,
        holds: bool = True,
    ) -> None:
        """`judge` computes the test's outcome from the text of its only input."""
        super().__init__(var, _HOLDS if holds else ~_HOLDS)
        self.source, self.inputs, self.judge = source, inputs, judge

    @property
    def holds(self) -> bool:
        """Whether the formula requires the unreadable test to be true, as opposed to false."""
        return not self.values.inverted

    def _negate(self) -> Formula:
        return Opaque(self.var, self.source, self.inputs, self.judge, holds=not self.holds)

    @property
    def variables(self) -> Iterable[Var]:
        return self.inputs

    def renamed(self, rename: Callable[[Var], Var]) -> Formula:
        inputs = frozenset(map(rename, self.inputs))
        var = rename(self.var)
        # With inputs from other times, the test needs an outcome variable of its own.
        if moved := sorted(each for each in inputs - self.inputs if each.when != NOW):
            var = var._replace(attribute=f"{var.attribute} {moved}")
        return Opaque(var, self.source, inputs, self.judge, holds=self.holds)


type Relation = Literal["==", "!=", "<", "<="]


class Compare(Atom):
    """A test that compares two variables with each other."""

    __slots__ = ("left", "loose", "relation", "right")

    def __init__(self, left: Var, relation: Relation, right: Var) -> None:
        super().__init__()
        self.loose = not {left.when, right.when} <= {NOW, BEFORE}
        self.left, self.relation, self.right = left, relation, right

    def _negate(self) -> Formula:
        if self.relation in ("==", "!="):
            return Compare(self.left, "!=" if self.relation == "==" else "==", self.right)
        return Compare(self.right, "<=" if self.relation == "<" else "<", self.left)

    def _summarise(self) -> tuple[int, frozenset[Var]]:
        return hash((self.left, self.relation, self.right)), frozenset(self.variables)

    @property
    def variables(self) -> Iterable[Var]:
        return (self.left, self.right)

    def renamed(self, rename: Callable[[Var], Var]) -> Formula:
        return compare(rename(self.left), self.relation, rename(self.right))


class Junction(Formula):
    """The base class of `And` and `Or`, which join two or more formulas."""

    __slots__ = ("_atoms", "firings", "loose", "opaque", "parts", "size")

    def __init__(self, parts: tuple[Formula, ...], firings: int) -> None:
        size, by_firing, loose, opaque = 1, 0, False, False
        for part in parts:
            loose = loose or part.loose
            opaque = opaque or part.opaque
            if (own := part.firings) > 0 and own != firings and own.bit_count() == 1:
                by_firing = max(by_firing, part.size)
            else:
                size += part.size
        self._negation = self._summary = None
        self.parts, self.firings, self.size = parts, firings, size + by_firing
        self.loose, self.opaque = loose, opaque
        self._atoms: tuple[Atom, ...] | None = None

    def _summarise(self) -> tuple[int, frozenset[Var]]:
        keys: list[int] = [type(self) is And]
        reads: frozenset[Var] = frozenset()
        for part in self.parts:
            key, more = part.summary
            keys.append(key)
            if not more <= reads:
                reads = more if reads <= more else reads | more
        return hash(tuple(keys)), reads

    @property
    def atoms(self) -> tuple[Atom, ...]:
        if self._atoms is None:
            found, seen, todo = [], set(), list(self.parts[::-1])
            while todo:
                if (node := todo.pop()) not in seen:
                    seen.add(node)
                    if isinstance(node, Atom):
                        found.append(node)
                    elif isinstance(node, Junction):
                        todo += node.parts[::-1]
            self._atoms = tuple(found)
        return self._atoms


class And(Junction):
    """A formula that holds if all its parts hold."""

    __slots__ = ()

    def _negate(self) -> Formula:
        return any_of([~part for part in self.parts])


class Or(Junction):
    """A formula that holds if any of its parts holds."""

    __slots__ = ()

    def _negate(self) -> Formula:
        return all_of([~part for part in self.parts])


def all_of(formulas: Iterable[Formula]) -> Formula:
    """Join formulas with "and". Contradictions are kept, so that FALSE only ever comes from a constant."""
    parts: dict[Formula, None] = {}
    firings = ANY_FIRING
    for formula in formulas:
        if formula is FALSE:
            return FALSE
        firings &= formula.firings
        if type(formula) is And:
            for part in formula.parts:
                parts[part] = None
        elif formula is not TRUE:
            parts[formula] = None
    return And(tuple(parts), firings) if len(parts) > 1 else next(iter(parts), TRUE)


def any_of(formulas: Iterable[Formula]) -> Formula:
    """Join formulas with "or", merging the tests of one variable and the tests of firings."""
    parts: dict[object, Formula] = {}
    firings = 0
    for formula in formulas:
        firings |= formula.firings
        for part in formula.parts if isinstance(formula, Or) else (formula,):
            key = Fired if type(part) is Fired else (part.var, part.numeric) if type(part) is In else part
            if part is not FALSE and (known := parts.setdefault(key, part)) is not part:
                parts[key] = part = _merged(known, part)
            if part is TRUE:
                return TRUE
    return Or(tuple(parts.values()), firings) if len(parts) > 1 else next(iter(parts.values()), FALSE)


def _merged(first: Formula, second: Formula) -> Formula:
    if isinstance(first, In) and isinstance(second, In):
        values = first.values | second.values
        return TRUE if values == ANYTHING else In(first.var, values, numeric=first.numeric)
    return fired(first.firings | second.firings)


def fired(firings: int) -> Formula:
    """Return a formula which says that one of the firings in this bit mask started the run."""
    return FALSE if firings == 0 else TRUE if firings == ANY_FIRING else Fired(firings)


def equals(var: Var, value: object) -> Formula:
    """Return a formula which says that a variable has this value."""
    return In(var, only(value))


def compare(left: Var, relation: Relation, right: Var) -> Formula:
    """Return a formula that compares two variables, or a constant if they are the same variable."""
    if left == right:
        return TRUE if relation in ("==", "<=") else FALSE
    return Compare(left, relation, right)


def relies_on(formula: Formula, counts: Callable[[Opaque], bool] = lambda _: True) -> bool:
    """Whether a formula's form alone shows that it needs one of the unreadable tests that count."""
    return _relies_on(formula, counts, {})


def _relies_on(formula: Formula, counts: Callable[[Opaque], bool], known: dict[Formula, bool]) -> bool:
    if not (formula.opaque and isinstance(formula, Junction)):
        return isinstance(formula, Opaque) and counts(formula)
    if formula not in known:
        needed = (_relies_on(part, counts, known) for part in formula.parts)
        known[formula] = any(needed) if isinstance(formula, And) else all(needed)
    return known[formula]


class Rewriter:
    """Renames the variables of formulas, and resolves their `Fired` tests for a given firing."""

    __slots__ = ("_done", "_firing", "_only_loose", "_rename")

    def __init__(
        self, rename: Callable[[Var], Var], firing: int = ANY_FIRING, *, only_loose: bool = False
    ) -> None:
        self._rename, self._firing, self._only_loose = rename, firing, only_loose
        self._done: dict[Formula, Formula] = {}

    def __call__(self, formula: Formula) -> Formula:
        if not formula.firings & self._firing:
            return FALSE
        if self._only_loose and not formula.loose:
            return formula
        if (done := self._done.get(formula)) is None:
            if isinstance(formula, Junction):
                done = (all_of if isinstance(formula, And) else any_of)(map(self, formula.parts))
            else:
                done = formula.renamed(self._rename) if isinstance(formula, Atom) else TRUE
            self._done[formula] = done
        return done


class SkippedIfMissing(In):
    """A test that an entity has no value, for where Home Assistant skips such an entity.

    Unlike a plain test for "unavailable", it does not let a witness make the entity unavailable.
    """

    __slots__ = ()

    def __init__(self, var: Var, *, holds: bool = True) -> None:
        super().__init__(var, MISSING if holds else PRESENT)

    def _negate(self) -> Formula:
        return SkippedIfMissing(self.var, holds=self.values is not MISSING)

    def renamed(self, rename: Callable[[Var], Var]) -> Formula:
        return SkippedIfMissing(rename(self.var), holds=self.values is MISSING)
