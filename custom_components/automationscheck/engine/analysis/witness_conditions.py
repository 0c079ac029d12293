"""What a witness needs of the home: in the conditions that the user wrote, as far as they say it."""

from collections.abc import Iterable, Iterator, Sequence

from ..logic.formulas import BEFORE, NOW, TRUE, Atom, Compare, Formula, In, Opaque, Var
from ..logic.solver import NoWitness, Witness
from ..logic.values import only
from ..logic.variables import is_telling
from ..model.behaviour import PathCondition
from ..model.messages import LISTED, Argument, Requirement, text
from .graph import Graph
from .pairs.shared_triggers import TriggeredRun

# Only this many of the options that were passed over are tested for going without saying.
_TESTED = 30


def facts(witness: Witness, guards: Iterable[Formula]) -> list[Atom]:
    """The values that the witness gives to all that the guards test."""
    atoms = [atom for guard in guards for atom in guard.atoms]
    tested = {atom.var: None for atom in atoms if type(atom) is In and atom.var.when <= NOW}
    values = [In(var, witness.domains[var]) for var in tested if var in witness.domains]
    relations = [
        atom
        for atom in witness.atoms
        if isinstance(atom, Compare) and atom.left[:2] != atom.right[:2] and atom in atoms
    ]
    return [*filter(is_telling, values), *relations]


def assumptions(witness: Witness) -> list[Opaque]:
    """The unreadable tests that the witness takes for granted."""
    found = {(atom.source, atom.holds): atom for atom in witness.atoms if isinstance(atom, Opaque)}
    return list(found.values())[:LISTED]


def circumstances(
    graph: Graph,
    witness: Witness,
    ways: Sequence[tuple[TriggeredRun, list[PathCondition]]],
    guards: Iterable[Formula],
) -> list[Argument]:
    """The conditions on each side's way, then whatever else the guards need."""
    assumed = assumptions(witness)
    found: list[Argument] = []
    covered: set[tuple[str, str]] = set()
    quoted: set[object] = set()
    for path_condition, test in _needed(graph, ways):
        sources = {atom.source for atom in test.atoms if isinstance(atom, Opaque)}
        unread = any(atom.source in sources for atom in assumed)
        found.append(text("assumed", test=path_condition.clause) if unread else path_condition.clause)
        covered |= {var[:2] for var in test.reads}
        quoted |= sources
    sides = [side for side, _ in ways]
    found += [
        Requirement(fact)
        for fact in facts(witness, guards)
        if not covered.issuperset(var[:2] for var in fact.variables) and not _goes_without_saying(fact, sides)
    ]
    from_blueprint = any(side.behaviour.routine.blueprint for side in sides)
    return found + [
        text("assumed_in_blueprint") if from_blueprint else text("assumed", test=Requirement(atom))
        for atom in assumed
        if atom.source not in quoted
    ]


def _needed(
    graph: Graph, ways: Sequence[tuple[TriggeredRun, list[PathCondition]]]
) -> Iterator[tuple[PathCondition, Formula]]:
    """A blueprint's conditions are not the user's, so the facts speak for them."""
    tests = [
        (path_condition, test)
        for side, way in ways
        for path_condition in way
        if not path_condition.clause.routine.blueprint
        and (test := side.behaviour.view(side.firing)(path_condition.test)) is not TRUE
    ]
    known = [
        *(side.firing.test for side, _ in ways),
        *(test for path_condition, test in tests if path_condition.clause.holds),
    ]
    for number, (path_condition, test) in enumerate(tests):
        passed_over = not path_condition.clause.holds and number < _TESTED
        if not passed_over or graph.solver.conceivable(*known, ~test) is not NoWitness.IMPOSSIBLE:
            yield path_condition, test


def _goes_without_saying(fact: Atom, sides: Iterable[TriggeredRun]) -> bool:
    """A trigger says it already, or it is only that a light which is off has no brightness."""
    if not isinstance(fact, In) or fact.var.when == BEFORE:
        return False
    if fact.var.attribute == "brightness" and fact.values == only(None):
        return True
    return any(
        firing.attribute is not None
        and fact.var == Var(firing.channel.name, firing.attribute)
        and not firing.accepts & ~fact.values
        for _, firing in sides
    )
