"""Conditions contradict each other or their trigger, so that what they lead to never runs."""

from collections.abc import Iterator, Sequence

from ...analysis.graph import Graph
from ...logic.formulas import ANY_FIRING, FALSE, TRUE, And, Formula, In, Rewriter, all_of
from ...logic.solver import NoWitness
from ...model.behaviour import Behaviour, Branch
from ...model.findings import Finding, Severity
from ...model.location import Location
from ...wording import Words, listing, quoted, route_to

FIX = (
    "Correct or remove the wrong condition. If any one of them should be enough, make each a condition "
    "of its own in an Or block."
)
_FIX_ORDER = "Move this option above the one that takes its place, or correct its conditions."
# Only this many of the conditions that lead to a branch are held against it.
_CONTEXT = 40


def check(graph: Graph, earlier: Sequence[Finding]) -> Iterator[Finding]:
    """One finding for each automation or script. What is constantly false is so on purpose."""
    misnamed = {finding.routines[0] for finding in earlier if finding.type == "unknown_trigger_id"}
    misspelt = {(f.routines[0], f.subject) for f in earlier if f.type == "impossible_state"}
    for behaviour in (*graph.automations, *graph.scripts):
        places: dict[str, list[Branch]] = {}
        # A blueprint's branches serve all its inputs; some are bound to be dead for these.
        for branch in behaviour.branches:
            if not behaviour.routine.blueprint or branch.location.path == "conditions":
                places.setdefault(branch.location.path, []).append(branch)
        dead = [
            branches[0]
            for branches in places.values()
            if all(_dead(graph, behaviour, branch) for branch in branches)
            and not any((behaviour.routine, var.entity) in misspelt for var in branches[0].test.reads)
            and (behaviour.routine not in misnamed or branches[0].test.firings == ANY_FIRING)
        ]
        if dead:
            yield _finding(graph, behaviour, dead)


def _context(branch: Branch) -> Sequence[Formula]:
    return branch.context.parts[-_CONTEXT:] if isinstance(branch.context, And) else (branch.context,)


def _views(behaviour: Behaviour, bits: int) -> Iterator[tuple[Formula, Rewriter]]:
    for firing in behaviour.firings:
        if firing.bit & bits:
            yield firing.test, behaviour.timed_view(firing)
    if not behaviour.firings:
        yield TRUE, Rewriter(lambda var: var, only_loose=True)


def _holds(graph: Graph, behaviour: Behaviour, bits: int, formulas: Sequence[Formula]) -> bool:
    return any(
        behaviour.settle(graph.situations.conceivable(test, *map(view, formulas))) is not NoWitness.IMPOSSIBLE
        for test, view in _views(behaviour, bits)
    )


def _independent(behaviour: Behaviour, test: Formula, context: Sequence[Formula]) -> bool:
    """A single test of something that nothing else speaks of can always pass. Most tests are such."""
    if type(test) is not In or "." not in test.var.entity or not test.values:
        return False
    others = (*context, *(firing.test for firing in behaviour.firings))
    return not any(
        var.entity == test.var.entity for each in others for atom in each.atoms for var in atom.variables
    )


def _dead(graph: Graph, behaviour: Behaviour, branch: Branch) -> bool:
    """Only the outermost dead branch counts."""
    test, context = branch.test, _context(branch)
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
            graph.situations.conceivable(*map(Rewriter(lambda var: var), (*context, test)))
            is NoWitness.IMPOSSIBLE
        )
    return True


def _reason(graph: Graph, words: Words, behaviour: Behaviour, branch: Branch) -> str:
    """Name the fewest conditions that cannot hold together."""
    bits = branch.context.firings
    parts = [*_context(branch), *(branch.test.parts if isinstance(branch.test, And) else (branch.test,))]
    for part in list(parts):
        if not _holds(graph, behaviour, ANY_FIRING, [each for each in parts if each is not part]):
            parts = [each for each in parts if each is not part]
    core = all_of(parts)
    needs = listing([text for part in parts if (text := words.requirement(behaviour, part))])
    firings = [firing for firing in behaviour.firings if firing.bit & bits & core.firings]
    if firings and any(
        graph.situations.conceivable(behaviour.timed_view(firing)(core)) for firing in firings
    ):
        triggers = listing(list(dict.fromkeys(map(words.trigger, firings))), "or")
        return f"it runs only if {needs}, which is never so when {triggers}"
    return f"it needs all of these at once: {needs}"


def _finding(graph: Graph, behaviour: Behaviour, dead: list[Branch]) -> Finding:
    words, test = Words(graph.catalog), dead[0].test
    shadowed = _holds(graph, behaviour, ANY_FIRING, (test,)) and not _holds(
        graph, behaviour, ANY_FIRING, (dead[0].turn, test)
    )
    reason = (
        f"whenever {words.requirement(behaviour, test)}, an earlier option is taken first"
        if shadowed
        else _reason(graph, words, behaviour, dead[0])
    )
    whole = dead[0].location.path == "conditions"
    message = f"{'' if whole else 'A branch of '}{quoted(behaviour.routine)} can never run: {reason}."
    if len(dead) > 1:
        message += f" It has {len(dead) - 1} more such {'branch' if len(dead) == 2 else 'branches'}."
    locations: tuple[Location, ...] = tuple(branch.location for branch in dead)
    return Finding(
        "impossible_condition",
        Severity.WARNING,
        (behaviour.routine,),
        message,
        _FIX_ORDER if shadowed else FIX,
        locations,
        details={"automation": behaviour.routine.name, "reason": reason},
        routes=route_to(behaviour.routine, "conditions that never hold"),
    )
