"""Describes the conditions under which a witness happens, in the user's own wording where possible."""

from collections.abc import Iterable, Iterator, Sequence

from ..logic.formulas import BEFORE, NOW, TRUE, Atom, Compare, Formula, In, Opaque
from ..logic.solver import NoWitness, Witness
from ..logic.special_variables import is_worth_showing
from ..logic.value_sets import only
from ..model.behaviour import PathCondition
from ..model.messages import LISTED, Argument, Requirement, text
from .graph import Graph
from .pairs.shared_triggers import TriggeredRun

# The solver is asked for only this many conditions whether the others already imply that they fail.
_TESTED = 30


def facts(witness: Witness, guards: Iterable[Formula]) -> list[Atom]:
    """Return the values and relations that the witness needs of the variables which the guards test."""
    atoms = [atom for guard in guards for atom in guard.atoms]
    tested = {atom.var: None for atom in atoms if type(atom) is In and atom.var.when <= NOW}
    values = [In(var, witness.domains[var]) for var in tested if var in witness.domains]
    compared = (atom for atom in witness.atoms if isinstance(atom, Compare))
    relations = [atom for atom in compared if atom.left[:2] != atom.right[:2] and atom in atoms]
    return [*filter(is_worth_showing, values), *relations]


def assumptions(witness: Witness) -> list[Opaque]:
    """Return the first few unreadable tests whose outcome the witness assumes."""
    found = {(atom.source, atom.holds): atom for atom in witness.atoms if isinstance(atom, Opaque)}
    return list(found.values())[:LISTED]


def describe_conditions(
    graph: Graph,
    witness: Witness,
    paths: Sequence[tuple[TriggeredRun, list[PathCondition]]],
    guards: Iterable[Formula],
) -> list[Argument]:
    """List the conditions on each run's path, and then anything else that the guards require."""
    assumed = assumptions(witness)
    found: list[Argument] = []
    covered: set[tuple[str, str]] = set()
    quoted: set[object] = set()
    for condition, test in _conditions_to_quote(graph, paths):
        sources = {atom.source for atom in test.atoms if isinstance(atom, Opaque)}
        unread = any(atom.source in sources for atom in assumed)
        found.append(text("assumed", test=condition.clause) if unread else condition.clause)
        covered |= {var[:2] for var in test.reads}
        quoted |= sources
    runs = [run for run, _ in paths]
    found += [
        Requirement(fact)
        for fact in facts(witness, guards)
        if not covered.issuperset(var[:2] for var in fact.variables) and not _is_obvious(fact, runs)
    ]
    from_blueprint = any(run.behaviour.routine.blueprint for run in runs)
    return found + [
        text("assumed_in_blueprint") if from_blueprint else text("assumed", test=Requirement(atom))
        for atom in assumed
        if atom.source not in quoted
    ]


def _conditions_to_quote(
    graph: Graph, paths: Sequence[tuple[TriggeredRun, list[PathCondition]]]
) -> Iterator[tuple[PathCondition, Formula]]:
    """Yield the path conditions worth quoting. A blueprint's are left out: the user did not write them."""
    tests = [
        (condition, test)
        for run, path in paths
        for condition in path
        if not condition.clause.routine.blueprint
        and (test := run.behaviour.view(run.firing)(condition.test)) is not TRUE
    ]
    known = [run.firing.test for run, _ in paths]
    known += [test for condition, test in tests if condition.clause.holds]
    for number, (condition, test) in enumerate(tests):
        passed_over = not condition.clause.holds and number < _TESTED
        if not passed_over or graph.solver.conceivable(*known, ~test) is not NoWitness.IMPOSSIBLE:
            yield condition, test


def _is_obvious(fact: Atom, runs: Iterable[TriggeredRun]) -> bool:
    """Whether a fact only repeats a trigger, or says that a light which is off has no brightness."""
    if not isinstance(fact, In) or fact.var.when == BEFORE:
        return False
    if fact.var.attribute == "brightness" and fact.values == only(None):
        return True
    watching = (firing for _, firing in runs if (firing.channel.name, firing.attribute, NOW) == fact.var)
    return any(not firing.accepts & ~fact.values for firing in watching)
