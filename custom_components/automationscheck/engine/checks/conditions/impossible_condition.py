"""Conditions contradict each other or their trigger, so that what they lead to never runs."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import groupby
from typing import NamedTuple

from ...analysis.diagrams import route_to
from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import ReachableFlaw, occurrences
from ...analysis.graph import Graph
from ...edits.conversions import convert
from ...logic.formulas import ANY_FIRING, FALSE, TRUE, And, Formula, In, Rewriter, all_of
from ...logic.solver import NoWitness
from ...model.behaviour import Behaviour, Branch, Firing, WrittenConditions, path_conditions
from ...model.findings import TRIGGER_IDS, Extent, Finding, Paragraph, Severity, paragraph
from ...model.home import Routine
from ...model.messages import Requirement, Text, listing, text
from ...read.conditions.reader import identity
from ..check import Check

# Only this many of the conditions that lead to a branch are held against it.
_CONTEXT = 40
_BRANCHES_TOLD = 3
# Too short to tell anything of a secret in the conditions.
_FINGERPRINT = 4


class _Dead(NamedTuple):
    """A branch that never runs."""

    behaviour: Behaviour
    branch: Branch

    @property
    def routines(self) -> tuple[Routine]:
        return (self.behaviour.routine,)

    @property
    def topics(self) -> set[str]:
        test = self.branch.test
        return {var.entity for var in test.reads} | ({TRIGGER_IDS} if test.firings != ANY_FIRING else set())


def _dead_branches(graph: Graph, behaviour: Behaviour) -> Iterator[_Dead]:
    """What is constantly false is so on purpose."""
    places: dict[str, list[Branch]] = {}
    # A blueprint's branches serve all its inputs; some are bound to be dead for these.
    for branch in behaviour.branches:
        if not behaviour.routine.blueprint or branch.location.path == "conditions":
            places.setdefault(branch.location.path, []).append(branch)
    for branches in places.values():
        if all(_dead(graph, behaviour, branch) for branch in branches):
            yield _Dead(behaviour, branches[0])


def _context(branch: Branch) -> Sequence[Formula]:
    return branch.context.parts[-_CONTEXT:] if isinstance(branch.context, And) else (branch.context,)


def _holds(graph: Graph, behaviour: Behaviour, bits: int, formulas: Sequence[Formula]) -> bool:
    conceivable = graph.solver.conceivable
    if not behaviour.firings:
        answer = conceivable(TRUE, *map(Rewriter(lambda var: var, only_loose=True), formulas))
        return graph.settle(behaviour, answer) is not NoWitness.IMPOSSIBLE
    for firing in behaviour.firings:
        if firing.bit & bits:
            answer = conceivable(firing.test, *map(behaviour.timed_view(firing), formulas))
            if graph.settle(behaviour, answer) is not NoWitness.IMPOSSIBLE:
                return True
    return False


def _independent(behaviour: Behaviour, test: Formula, context: Sequence[Formula]) -> bool:
    """Tests of things that nothing else speaks of can always pass. Most tests are such."""
    if test.firings != ANY_FIRING:
        return False
    entities = set()
    for atom in test.atoms:
        if (
            type(atom) is not In
            or "." not in atom.var.entity
            or not atom.values
            or atom.var.entity in entities
        ):
            return False
        entities.add(atom.var.entity)
    for other in (*context, *[firing.test for firing in behaviour.firings]):
        for atom in other.atoms:
            for var in atom.variables:
                if var.entity in entities:
                    return False
    return bool(entities)


def _dead(graph: Graph, behaviour: Behaviour, branch: Branch) -> bool:
    """Only the outermost dead branch counts."""
    test, context = branch.test, _context(branch)
    if isinstance(branch.context, And) and len(branch.context.parts) > _CONTEXT:
        graph.searches.leave_open((behaviour,), text("limit_search_depth"))
    if _independent(behaviour, test, context):
        return False
    if (
        test is TRUE
        or test is FALSE
        or _holds(graph, behaviour, branch.context.firings & test.firings, (*context, test))
    ):
        return False
    # A branch that only a trigger without entities, or a constant, leads to.
    if (
        not test.firings & sum(firing.bit for firing in behaviour.firings)
        and not isinstance(test, And)
        and behaviour.firings
    ):
        return False
    if not _holds(graph, behaviour, branch.context.firings, (branch.context,)):
        return False
    # The trigger that would suit it, or a wait before it, may be switched off for now.
    if behaviour.switched_off or not all(trigger.firings for trigger in behaviour.triggers):
        return (
            graph.solver.conceivable(*map(Rewriter(lambda var: var), (*context, test)))
            is NoWitness.IMPOSSIBLE
        )
    return True


def _fewest[T](graph: Graph, behaviour: Behaviour, tests: dict[T, Formula]) -> dict[T, Formula]:
    """Of tests that cannot hold together, as few as still cannot."""
    for key in list(tests):
        rest = {other: test for other, test in tests.items() if other is not key}
        if rest and not _holds(graph, behaviour, ANY_FIRING, list(rest.values())):
            tests = rest
    return tests


def _triggers_against(graph: Graph, behaviour: Behaviour, branch: Branch, core: Formula) -> list[Firing]:
    """The triggers that lead to the branch, if the tests could hold but for them."""
    firings = [firing for firing in behaviour.firings if firing.bit & branch.context.firings & core.firings]
    alone = any(graph.solver.conceivable(behaviour.timed_view(firing)(core)) for firing in firings)
    return firings if alone else []


def _is_shadowed(graph: Graph, behaviour: Behaviour, branch: Branch) -> bool:
    alone = branch.turn is not TRUE and _holds(graph, behaviour, ANY_FIRING, (branch.test,))
    return alone and not _holds(graph, behaviour, ANY_FIRING, (branch.turn, branch.test))


def _reason(graph: Graph, behaviour: Behaviour, branch: Branch, shadowed: bool) -> Text:
    """As the solver holds it, for programs."""
    test = branch.test
    if shadowed:
        return text("reason_shadowed", needs=Requirement(test, behaviour.triggers))
    parts = [*_context(branch), *(test.parts if isinstance(test, And) else (test,))]
    core = list(_fewest(graph, behaviour, {part: part for part in parts}))
    needs = listing(Requirement(part, behaviour.triggers) for part in core)
    if firings := _triggers_against(graph, behaviour, branch, all_of(core)):
        return text("reason_against_trigger", needs=needs, triggers=listing(firings, "or"))
    return text("reason_contradiction", needs=needs)


def _explanation(graph: Graph, behaviour: Behaviour, branch: Branch, shadowed: bool) -> Paragraph:
    """In the conditions that the user wrote."""
    routine, path = branch.location.routine, branch.location.path
    what = routine if path == "conditions" else text("branch_of", automation=routine, place=branch.location)
    if routine.blueprint:
        return paragraph(
            text("impossible_condition_inputs", what=what, reason=_reason(graph, behaviour, branch, shadowed))
        )
    way = path_conditions(branch.way)[-_CONTEXT:]
    if shadowed:
        return paragraph(text("impossible_condition_shadowed", what=what), items=_own(branch))
    core = _fewest(graph, behaviour, {path_condition: path_condition.test for path_condition in way})
    clauses = [path_condition.clause for path_condition in core]
    if firings := _triggers_against(graph, behaviour, branch, all_of(core.values())):
        return paragraph(
            text("impossible_condition_trigger", what=what, triggers=listing(firings, "or")), items=clauses
        )
    return paragraph(text("impossible_condition", what=what), items=clauses)


def _dead_ends(graph: Graph) -> list[_Dead | ReachableFlaw]:
    branching = (each for each in graph.behaviours if each.branches)
    return [*graph.each(branching, _dead_branches), *occurrences(graph, "impossible_condition")]


def _findings(graph: Graph, dead: list[_Dead | ReachableFlaw]) -> Iterator[Finding]:
    """One for the branches of each automation or script, and one for each template."""
    branches = [each for each in dead if isinstance(each, _Dead)]
    for behaviour, group in groupby(branches, lambda each: each.behaviour):
        yield graph.finding(_finding, behaviour, *(each.branch for each in group))
    yield from flaw_findings(graph, (each for each in dead if isinstance(each, ReachableFlaw)))


def _finding(graph: Graph, behaviour: Behaviour, *branches: Branch) -> Finding:
    routine = behaviour.routine
    told = {branch: _is_shadowed(graph, behaviour, branch) for branch in branches[:_BRANCHES_TOLD]}
    message = [_explanation(graph, behaviour, *each) for each in told.items()]
    if untold := len(branches) - len(told):
        message.append(paragraph(text("impossible_condition_more", count=untold)))
    shadowed = sorted(set(told.values()))
    return Finding(
        "impossible_condition",
        Severity.WARNING,
        (routine,),
        tuple(message),
        tuple(
            text("impossible_condition_advice_order" if each else "impossible_condition_advice")
            for each in shadowed
        ),
        tuple(branch.location for branch in branches),
        details={
            "automation": routine.name,
            "reason": _reason(graph, behaviour, branches[0], told[branches[0]]),
        },
        routes=route_to(routine, text("hop_impossible_condition")),
        extent=Extent(branches=tuple((branch.location.path, _fingerprint(branch)) for branch in branches)),
    )


def _own(branch: Branch) -> list[WrittenConditions]:
    clauses = (path_condition.clause for path_condition in path_conditions(branch.way))
    return [
        each for each in clauses if each.holds and each.conditions[0].path.startswith(branch.location.path)
    ]


def _fingerprint(branch: Branch) -> str:
    written = sorted(identity(node.config) for clause in _own(branch) for node in clause.conditions)
    return sha256("".join(written).encode()).hexdigest()[:_FINGERPRINT]


CHECK = Check(
    ("impossible_condition",),
    _dead_ends,
    _findings,
    claims_never=True,
    superseded_by=("impossible_state", "unknown_trigger_id"),
    fixes=(convert,),
)
