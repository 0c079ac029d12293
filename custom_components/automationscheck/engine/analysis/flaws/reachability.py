"""Decides whether a run can reach a flaw, on which triggers, and how severe the flaw therefore is."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from ...logic.formulas import ANY_FIRING, FALSE, NOW, TRUE, Formula, Opaque, Rewriter, relies_on
from ...logic.solver import NoWitness, Witness
from ...logic.special_variables import AFTER_TEMPLATE_ERROR
from ...model.behaviour import Behaviour, Firing, FlawSite, timeless
from ...model.findings import Severity
from ...model.flaws import Flaw
from ...model.home import Routine
from ...templates.lint.inspector import UNDEFINED_NAME
from ..graph import Graph
from ..witness_conditions import facts
from .blueprint_blame import Responsible, responsible_for

# Of a trigger on many entities, the first few stand for all.
_FIRINGS_PER_TRIGGER = 4


class ReachableFlaw(NamedTuple):
    """A flaw that a run can reach, with its severity and the conditions under which it happens."""

    behaviour: Behaviour
    flaw_site: FlawSite
    severity: Severity
    party: Responsible
    firings: tuple[Firing, ...]
    """The firings on which the flaw happens. Empty if it is not limited to some triggers."""
    facts: tuple[Formula, ...]
    """The further conditions that must hold for the flaw to happen."""
    doubtful: bool
    """Whether reaching the flaw depends on a test that could not be read."""

    @property
    def routines(self) -> tuple[Routine]:
        """The routine whose run reaches the flaw, for the `Fault` protocol."""
        return (self.behaviour.routine,)

    @property
    def topics(self) -> tuple[str]:
        """The flaw's subject, for the `Fault` protocol."""
        return (self.flaw_site.flaw.subject,)


def reachable_flaws(graph: Graph, kind: str) -> list[ReachableFlaw]:
    """Return all reachable flaws of one type in the home."""
    flawed = graph.flawed.get(kind, ())
    return [found for each in flawed for found in graph.search((each,), _of_behaviour, each, kind)]


def _of_behaviour(graph: Graph, behaviour: Behaviour, kind: str) -> Iterator[ReachableFlaw]:
    certain = set()
    for flaw_site in behaviour.flaw_sites:
        flaw = flaw_site.flaw
        place = (flaw.subject, flaw.severity, flaw_site.location)
        if (
            flaw.type == kind
            and place not in certain
            and (found := reachable_flaw(graph, behaviour, flaw_site))
        ):
            if found.severity is flaw.severity:
                certain.add(place)
            yield found


def reachable_flaw(graph: Graph, behaviour: Behaviour, flaw_site: FlawSite) -> ReachableFlaw | None:
    """Return how a run reaches a flaw, or None if none does or a blueprint's inputs intend it."""
    flaw, party = flaw_site.flaw, responsible_for(flaw_site)
    if party is Responsible.NOBODY:
        return None
    may_rule_out = _protective_tests(flaw_site)
    # In a blueprint's own code, a flaw is not reported if an unreadable test may rule it out.
    needs_proof = flaw_site.location.routine.blueprint and party is not Responsible.USER
    if needs_proof and relies_on(flaw_site.guard & flaw.inside, may_rule_out):
        return None
    hits: dict[Firing | None, Witness] = {}
    tried: list[_Attempt] = []
    for attempt in _attempts(graph, behaviour, flaw_site):
        tried.append(attempt)
        answer = graph.settle(behaviour, attempt.ask(attempt.when))
        if isinstance(answer, Witness):
            hits[attempt.firing] = answer
            if flaw.when is TRUE and flaw.inside.firings == ANY_FIRING:
                break
    if not hits:
        return None
    witness = next(iter(hits.values()))
    assumed = ([atom for atom in each.atoms if isinstance(atom, Opaque)] for each in hits.values())
    doubtful = (
        _depends_on_caller(behaviour, flaw)
        or _has_tested_the_state(flaw_site)
        or all(any(map(may_rule_out, each)) for each in assumed)
    )
    if doubtful and needs_proof:
        return None
    escapes = [each.when is not TRUE and each.ask(~each.when) is not NoWitness.IMPOSSIBLE for each in tried]
    avoidable = any(escapes) or any(each.inside is FALSE for each in tried)
    certain = any(each.firing in hits and not escape for each, escape in zip(tried, escapes, strict=True))
    severity = Severity.WARNING if avoidable and flaw.severity is Severity.ERROR else flaw.severity
    if doubtful or party is Responsible.AUTHOR or (flaw.only_if_certain and not certain):
        severity = Severity.NOTE
    indexes = {firing.index for firing in hits if firing}
    some = avoidable and indexes < {firing.index for firing in behaviour.firings}
    firings = tuple({firing.index: firing for firing in hits if firing}.values()) if some else ()
    needs = tuple(facts(witness, [Rewriter(timeless)(flaw.when)])) if not certain else ()
    return ReachableFlaw(behaviour, flaw_site, severity, party, firings, needs, doubtful)


class _Attempt(NamedTuple):
    """One firing on which to try a flaw."""

    firing: Firing | None
    ask: Callable[[Formula], Witness | NoWitness]
    """Asks the solver for a run that gets to the flaw's place, and in which a formula holds."""
    inside: Formula
    when: Formula


def _attempts(graph: Graph, behaviour: Behaviour, flaw_site: FlawSite) -> Iterator[_Attempt]:
    flaw = flaw_site.flaw
    for firing, test, view in _views(behaviour, flaw_site):
        guard, inside, when = view(flaw_site.guard), view(flaw.inside), view(flaw.when)
        if flaw.when is not TRUE and AFTER_TEMPLATE_ERROR in flaw_site.guard.atoms:
            # What goes wrong only at times is not reached at those times if an earlier test raises.
            guard &= ~view(AFTER_TEMPLATE_ERROR)
        ask = graph.solver.available if when.atoms else graph.solver.conceivable
        yield _Attempt(firing, partial(ask, test, guard, inside), inside, when)


def _views(behaviour: Behaviour, flaw_site: FlawSite) -> Iterator[tuple[Firing | None, Formula, Rewriter]]:
    """Yield the firings to try for a flaw, each with its test and the rewriter for its guards."""
    # A value that was decided earlier in the run is taken to be decided the same way now.
    timed = not flaw_site.flaw.when.atoms or flaw_site.flaw.only_if_certain
    if not behaviour.firings or flaw_site.location.path.startswith("trigger"):
        yield None, TRUE, Rewriter((lambda var: var) if timed else timeless, only_loose=True)
        return
    tried: Counter[tuple[int, bool]] = Counter()
    concerned = flaw_site.flaw.when.firings & flaw_site.flaw.inside.firings
    for firing in behaviour.firings:
        if firing.bit & flaw_site.guard.firings:
            tried[alike := (firing.index, bool(firing.bit & concerned))] += 1
            if tried[alike] <= _FIRINGS_PER_TRIGGER:
                yield firing, firing.test, behaviour.timed_view(firing) if timed else behaviour.view(firing)


def _depends_on_caller(behaviour: Behaviour, flaw: Flaw) -> bool:
    """Whether a script that is read on its own gives a blank only for values that nobody may ever pass."""
    unread = (atom for atom in flaw.when.atoms if isinstance(atom, Opaque))
    return (
        behaviour.routine.is_script and flaw.values[-1:] == ("",) and any(not atom.inputs for atom in unread)
    )


def _has_tested_the_state(flaw_site: FlawSite) -> bool:
    """Whether a flaw needs a certain attribute of an entity whose state the run has tested."""
    flaw = flaw_site.flaw
    if flaw.only_if_certain or not any(var.attribute for var in flaw.when.reads):
        return False
    tested = {var[:2] for var in (flaw_site.guard & flaw.inside).reads if var.when >= NOW}
    return any((var.entity, "") in tested for var in flaw.when.reads)


def _protective_tests(flaw_site: FlawSite) -> Callable[[Opaque], bool]:
    """Return a function that says whether an unreadable test may be there just to rule the flaw out.

    An unconditional flaw is wrong behind any test, unless a blueprint or a caller filled in the values.
    """
    flaw = flaw_site.flaw
    filled_in = flaw_site.location.routine.blueprint or (flaw_site.caller and flaw.type == UNDEFINED_NAME)
    if flaw.when is TRUE and not filled_in:
        return lambda _: False
    choosing = {atom.var for atom in flaw.when.atoms if isinstance(atom, Opaque)}
    concerned = {var.entity for var in flaw.when.reads}

    def may_rule_out(test: Opaque) -> bool:
        related = ("." not in var.entity or var.entity in concerned for var in test.inputs)
        return test.var not in choosing and (not test.inputs or any(related))

    return may_rule_out
