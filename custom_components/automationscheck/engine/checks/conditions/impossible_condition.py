"""Finds conditions that contradict each other or their trigger, so that their branch never runs."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from itertools import groupby
from typing import NamedTuple

from ...analysis.diagrams import route_to
from ...analysis.flaws.findings import flaw_findings
from ...analysis.flaws.reachability import ReachableFlaw, reachable_flaws
from ...analysis.graph import Graph
from ...config.key_spellings import LABEL_KEYS
from ...config.tree import parse
from ...edits.dead_parts import remove_nodes
from ...edits.fix_context import FixContext, by_routine
from ...edits.operations import Edit, Proposal, Put
from ...edits.template_repairs import repair
from ...edits.type_conversions import convert
from ...logic.formulas import ANY_FIRING, FALSE, TRUE, And, Formula, In, Rewriter, all_of
from ...logic.solver import NoWitness
from ...model.behaviour import Behaviour, Branch, Firing, WrittenConditions, path_conditions
from ...model.findings import TRIGGER_IDS, Extent, Finding, Paragraph, Severity, paragraph
from ...model.home import Routine
from ...model.location import Location
from ...model.messages import Requirement, Text, listing, text
from ...read.conditions.reader import identity
from ...read.template_result_types import empty_range
from ...templates.lint.constant_tests import has_firings
from ..check import Check

# Only this many of the conditions that lead to a branch are held against it.
_CONTEXT = 40
_BRANCHES_SHOWN = 3
# Too short to reveal anything of a secret in the conditions.
_FINGERPRINT_LENGTH = 4


class _DeadBranch(NamedTuple):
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


def _dead_branches(graph: Graph, behaviour: Behaviour) -> Iterator[_DeadBranch]:
    """Yield the branches that never run. A constant false is taken to be on purpose."""
    places: dict[str, list[Branch]] = {}
    # A blueprint's branches serve all its inputs; some are bound to be dead for these.
    for branch in behaviour.branches:
        if not behaviour.routine.blueprint or branch.location.path == "conditions":
            places.setdefault(branch.location.path, []).append(branch)
    for branches in places.values():
        if all(_is_dead(graph, behaviour, branch) for branch in branches):
            yield _DeadBranch(behaviour, branches[0])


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
    """Whether a test reads only entities that nothing else tests, so that it can pass. Most tests do."""
    if test.firings != ANY_FIRING:
        return False
    entities = set()
    for atom in test.atoms:
        if (
            type(atom) is not In
            or not atom.values
            or "." not in atom.var.entity
            or atom.var.entity in entities
        ):
            return False
        entities.add(atom.var.entity)
    others = (*context, *[firing.test for firing in behaviour.firings])
    variables = (var for other in others for atom in other.atoms for var in atom.variables)
    return bool(entities) and not any(var.entity in entities for var in variables)


def _is_dead(graph: Graph, behaviour: Behaviour, branch: Branch) -> bool:
    """Whether a branch never runs although what encloses it does."""
    test, context = branch.test, _context(branch)
    if isinstance(branch.context, And) and len(branch.context.parts) > _CONTEXT:
        graph.searches.mark_partly_checked((behaviour,), text("limit_search_depth"))
    if test is TRUE or test is FALSE or _independent(behaviour, test, context):
        return False
    if _holds(graph, behaviour, branch.context.firings & test.firings, (*context, test)):
        return False
    # A branch that only a trigger without entities, or a constant, leads to.
    all_bits = sum(firing.bit for firing in behaviour.firings)
    if behaviour.firings and not test.firings & all_bits and not isinstance(test, And):
        return False
    if not _holds(graph, behaviour, branch.outer.firings, (branch.outer,)):
        return False
    # A default is often there just in case. It is a mistake only if the conditions before rule it out.
    if branch.is_default and (has_firings(test) or not _holds(graph, behaviour, ANY_FIRING, (test,))):
        return False
    # The trigger that would suit it, or a wait before it, may be switched off for now.
    if behaviour.switched_off or not all(trigger.firings for trigger in behaviour.triggers):
        formulas = map(Rewriter(lambda var: var), (*context, test))
        return graph.solver.conceivable(*formulas) is NoWitness.IMPOSSIBLE
    return True


def _minimal_core[T](graph: Graph, behaviour: Behaviour, tests: dict[T, Formula]) -> dict[T, Formula]:
    """Reduce contradictory tests to a minimal set that is still contradictory."""
    for key in list(tests):
        rest = {other: test for other, test in tests.items() if other is not key}
        if rest and not _holds(graph, behaviour, ANY_FIRING, list(rest.values())):
            tests = rest
    return tests


def _triggers_against(graph: Graph, behaviour: Behaviour, branch: Branch, core: Formula) -> list[Firing]:
    """Return the firings that lead to the branch, if only they make the tests contradictory."""
    firings = [firing for firing in behaviour.firings if firing.bit & branch.context.firings & core.firings]
    alone = any(graph.solver.conceivable(behaviour.timed_view(firing)(core)) for firing in firings)
    return firings if alone else []


def _is_shadowed(graph: Graph, behaviour: Behaviour, branch: Branch) -> bool:
    alone = branch.turn is not TRUE and _holds(graph, behaviour, ANY_FIRING, (branch.test,))
    return alone and not _holds(graph, behaviour, ANY_FIRING, (branch.turn, branch.test))


def _reason(graph: Graph, behaviour: Behaviour, branch: Branch, shadowed: bool) -> Text:
    """Return the contradiction in the solver's terms, for the finding's machine-readable details."""
    test = branch.test
    if shadowed:
        return text("reason_shadowed", needs=Requirement(test, behaviour.triggers))
    parts = [*_context(branch), *(test.parts if isinstance(test, And) else (test,))]
    core = list(_minimal_core(graph, behaviour, {part: part for part in parts}))
    needs = listing(Requirement(part, behaviour.triggers) for part in core)
    if firings := _triggers_against(graph, behaviour, branch, all_of(core)):
        return text("reason_against_trigger", needs=needs, triggers=listing(firings, "or"))
    return text("reason_contradiction", needs=needs)


def _explanation(graph: Graph, behaviour: Behaviour, branch: Branch, shadowed: bool) -> Paragraph:
    """Return a paragraph that explains the contradiction with the conditions that the user wrote."""
    routine, path = branch.location.routine, branch.location.path
    what = routine if path == "conditions" else text("branch_of", automation=routine, place=branch.location)
    if routine.blueprint:
        reason = _reason(graph, behaviour, branch, shadowed)
        return paragraph(text("impossible_condition_inputs", what=what, reason=reason))
    way = path_conditions(branch.way)[-_CONTEXT:]
    if shadowed:
        return paragraph(text("impossible_condition_shadowed", what=what), items=_own_conditions(branch))
    core = _minimal_core(graph, behaviour, {path_condition: path_condition.test for path_condition in way})
    clauses = [path_condition.clause for path_condition in core]
    if firings := _triggers_against(graph, behaviour, branch, all_of(core.values())):
        lead = text("impossible_condition_trigger", what=what, triggers=listing(firings, "or"))
        return paragraph(lead, items=clauses)
    return paragraph(text("impossible_condition", what=what), items=clauses)


def _faults(graph: Graph) -> list[_DeadBranch | ReachableFlaw]:
    branching = (each for each in graph.behaviours if each.branches)
    return [*graph.each(branching, _dead_branches), *reachable_flaws(graph, "impossible_condition")]


def _findings(graph: Graph, dead: list[_DeadBranch | ReachableFlaw]) -> Iterator[Finding]:
    """Yield one finding for the dead branches of each routine, and one for each impossible template."""
    branches = [each for each in dead if isinstance(each, _DeadBranch)]
    for behaviour, group in groupby(branches, lambda each: each.behaviour):
        yield graph.finding(_finding, behaviour, *(each.branch for each in group))
    yield from flaw_findings(graph, (each for each in dead if isinstance(each, ReachableFlaw)))


def _finding(graph: Graph, behaviour: Behaviour, *branches: Branch) -> Finding:
    routine = behaviour.routine
    shown = {branch: _is_shadowed(graph, behaviour, branch) for branch in branches[:_BRANCHES_SHOWN]}
    message = [_explanation(graph, behaviour, *each) for each in shown.items()]
    if left_out := len(branches) - len(shown):
        message.append(paragraph(text("impossible_condition_more", count=left_out)))
    shadowed = sorted(set(shown.values()))
    advice = (
        "impossible_condition_advice_order" if each else "impossible_condition_advice" for each in shadowed
    )
    reason = _reason(graph, behaviour, branches[0], shown[branches[0]])
    return Finding(
        "impossible_condition",
        Severity.WARNING,
        (routine,),
        tuple(message),
        tuple(map(text, advice)),
        tuple(branch.location for branch in branches),
        details={"automation": routine.name, "reason": reason},
        routes=route_to(routine, text("hop_impossible_condition")),
        extent=Extent(branches=tuple((branch.location.path, _fingerprint(branch)) for branch in branches)),
    )


def _own_conditions(branch: Branch) -> list[WrittenConditions]:
    clauses, path = (each.clause for each in path_conditions(branch.way)), branch.location.path
    return [each for each in clauses if each.holds and each.conditions[0].path.startswith(path)]


def _fingerprint(branch: Branch) -> str:
    written = sorted(
        identity(node.config) for clause in _own_conditions(branch) for node in clause.conditions
    )
    return sha256("".join(written).encode()).hexdigest()[:_FINGERPRINT_LENGTH]


def mend_range(context: FixContext) -> Iterator[Proposal]:
    """Propose what an `above` that is not under its `below` can mean: outside the two, or between them."""
    outside, between = list[tuple[Location, Edit]](), list[tuple[Location, Edit]]()
    for place in context.finding.locations:
        for node in parse(place.routine.config).walk():
            if node.kind != "numeric_state" or node.role != "condition" or not empty_range(node.config):
                continue
            if f"{node.path}/".startswith(f"{place.path}/"):
                config = node.config
                sides = [
                    {k: v for k, v in config.items() if k not in (other, *LABEL_KEYS)}
                    for other in ("below", "above")
                ]
                labels = {key: value for key, value in config.items() if key in LABEL_KEYS}
                outside.append((place, Put(node.keys, labels | {"condition": "or", "conditions": sides})))
                between.append((place, Put((*node.keys, "above"), config["below"])))
                between.append((place, Put((*node.keys, "below"), config["above"])))
    yield Proposal(text("fix_range_outside"), by_routine(outside))
    yield Proposal(text("fix_range_between"), by_routine(between))


def remove(context: FixContext) -> Iterator[Proposal]:
    """Propose removing the options of a "Choose" that are never taken."""
    paths = [place.path.rpartition("/") for place in context.finding.locations]
    if context.finding.extent.branches and all(option and last == "conditions" for option, _, last in paths):
        options = [Location(context.finding.routines[0], option) for option, _, _ in paths]
        yield from remove_nodes(context, options, text("fix_nothing_changes"))


CHECK = Check(
    ("impossible_condition",),
    _faults,
    _findings,
    claims_never=True,
    superseded_by=("impossible_state", "unknown_trigger_id"),
    fixes=(convert, mend_range, repair, remove),
)
