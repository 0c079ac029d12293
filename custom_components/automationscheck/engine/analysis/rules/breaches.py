"""Decides whether an automation can make a request while a rule's conditions hold."""

from collections.abc import Iterator
from typing import NamedTuple

from ...logic.formulas import BEFORE, FALSE, TRUE, Formula, Opaque
from ...logic.solver import NoWitness, Witness
from ...logic.value_sets import PRESENT
from ...model.behaviour import Behaviour, step_of
from ...references.names import names_in
from ..graph import Graph
from ..home_solver import is_doubtful
from ..pairs.shared_triggers import TriggeredRun
from .moments import Certainty, Change, Moment
from .reading import ReadRule
from .requests import Request


class Breach(NamedTuple):
    """A way in which an automation breaks a rule, or may."""

    request: Request
    run: TriggeredRun
    witness: Witness | None
    doubt: str
    """The key of the reason why the breach is not established. It is empty if it is."""
    has_waited: bool = False
    changes: tuple[Change, ...] = ()
    """The changes to what the rule's conditions read that come before the request, or can."""


def breaches(graph: Graph, read: ReadRule, behaviour: Behaviour, request: Request) -> Iterator[Breach]:
    """Yield a breach for each trigger that can lead to a request, at once and after a wait."""
    step = step_of(request.action)
    for firing in behaviour.firings:
        if firing.bit & request.guard.firings and firing.channel.kind != "never":
            for waited in [each for each, never in ((False, TRUE), (True, FALSE)) if step.late is not never]:
                moment = Moment(graph, read, TriggeredRun(behaviour, firing), step, waited=waited)
                if breach := _breach(graph, read, moment, request):
                    yield breach


def _breach(graph: Graph, read: ReadRule, moment: Moment, request: Request) -> Breach | None:
    solver, run = graph.solver, moment.run
    reached, holds, facts = moment.formulas(request.guard, Certainty.DOUBTFUL)
    proof = solver.with_dropouts(reached, holds, facts)
    if proof is NoWitness.IMPOSSIBLE:
        return None
    if request.doubt or not isinstance(proof, Witness):
        return Breach(request, run, None, request.doubt or "rule_too_complex")
    # The plainest story has no other run and no unavailable entity in it.
    for most in (Certainty.CERTAIN, Certainty.POSSIBLE)[: 1 + bool(moment.changes)]:
        witness: Witness | NoWitness = proof
        if moment.changes:
            reached, holds, facts = moment.formulas(request.guard, most)
            witness = solver.with_dropouts(reached, holds, facts)
        if isinstance(witness, Witness) and (reached.opaque or unavailable_in(witness)):
            witness = solver.possible(reached, holds, facts) or witness
        if isinstance(witness, Witness):
            doubt = "rule_unread_test" * _is_unsure(graph, read, run, witness, reached, holds)
            if moment.longest_wait is None and (at_once := list(moment.time_that_passed(holds, 0))):
                doubt = doubt if solver.with_dropouts(reached, holds, facts, *at_once) else "rule_unread_wait"
            changes = tuple(each for each in moment.changes if each.certainty <= most)
            return Breach(request, run, witness, doubt, bool(moment.resumed), changes)
    return Breach(request, run, None, "rule_chain")


def unavailable_in(witness: Witness) -> list[str]:
    """Return the entities that a witness needs to be unavailable."""
    down = (var for var, values in witness.domains.items() if not values & PRESENT)
    return sorted(
        {var.entity for var in down if "." in var.entity and not var.attribute and var.when != BEFORE}
    )


def _is_unsure(
    graph: Graph, read: ReadRule, run: TriggeredRun, witness: Witness, reached: Formula, holds: Formula
) -> bool:
    """Whether a trigger or a test that was not understood may be the one that keeps the rule."""
    if holds is TRUE:
        return False
    if not run.firing.kind and not read.entities.isdisjoint(names_in(run.firing.settings)):
        return True
    for test in (each for each in witness.atoms if isinstance(each, Opaque) and each in reached.atoms):
        inputs = graph.definitions.with_sources(var.entity for var in test.inputs)
        if not inputs or "states" in inputs or not inputs.isdisjoint(read.entities):
            return True
    # A template entity that cannot be read may stand for just what the other side tests.
    own, theirs = ({var.entity for var in each.reads} for each in (reached, holds))
    for one, other in ((own, theirs), (theirs, own)):
        for definition in filter(None, map(graph.definitions.get, sorted(one - other))):
            if definition.value is None and definition.sources & graph.definitions.with_sources(other):
                return True
    return is_doubtful(witness, [reached], [holds])
