"""Runs all checks on a home, drops findings that another explains, and merges those with one cause."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from graphlib import TopologicalSorter
from operator import attrgetter

from . import limits
from .analysis.graph import Graph
from .analysis.reconnects import exposed_firings
from .analysis.rules.reading import read_rule
from .analysis.search_cache import SearchCache
from .budget import Budget
from .checks import CHECKS, CONFIRMATIONS, FIXABLE, TYPES
from .checks.check import Fault
from .model.catalog import Catalog
from .model.findings import Finding, Report, Severity, paragraph
from .model.home import Home, Routine, Skipped
from .model.messages import text
from .model.rules import rules_in
from .read.cache import BehaviourCache, ReadHome
from .references.explain import explain
from .references.index import ReferenceIndex
from .references.missing import with_other_sources
from .references.model import Explanation

_ORDER = {name: position for position, name in enumerate(TYPES)}
_NEEDS = {each: [TYPES[name] for name in each.superseded_by] for each in CHECKS}
_IN_TURN = tuple(TopologicalSorter(_NEEDS).static_order())
"""The checks, each after those that can supersede it."""
_FIELDS = attrgetter(*(each.name for each in fields(Finding)))


class Checker:
    """Checks one home repeatedly, and redoes only what a change affects. It is not thread-safe.

    A result depends neither on what was checked before, nor on the order of automations.
    """

    def __init__(self) -> None:
        self._cache, self._results = BehaviourCache(), SearchCache()
        self._findings: dict[tuple[str, int], Finding] = {}
        """The latest findings, by their id and number of parts."""
        self._only: Callable[[Routine], bool] = lambda _: True

    def narrowed(self, only: Callable[[Routine], bool]) -> Checker:
        """Return a checker that looks only at some routines. It starts with a copy of these caches."""
        other = Checker()
        other._cache, other._results, other._only = self._cache.copy(), self._results.copy(), only
        return other

    def check(self, home: Home, budget: Budget | None = None, *, include_disabled: bool = False) -> Report:
        """Run all checks and return the report. Raises `StoppedError` if the budget is stopped."""
        home = self.intern(home)
        with self._graph(home, budget, include_disabled, self._results) as (graph, read):
            findings = _findings(graph)
            unfinished = sorted(graph.searches.unfinished.items(), key=lambda each: each[0].key)
            report = Report(
                findings=(),
                of_routines=findings,
                checked=len(graph.behaviours),
                skipped=(*home.skipped, *read.skipped),
                partly_checked=tuple(Skipped(each.name, why, each.entity_id) for each, why in unfinished),
                changing_steps=sum(each.changing_steps for each in graph.automations),
                unresolved={
                    each.routine: len(each.unresolved) for each in graph.automations if each.unresolved
                },
                called=graph.called,
                behaviours=graph.behaviours,
                confirmations=CONFIRMATIONS,
                fixable=FIXABLE,
                rules={each: graph.finding(read_rule, each).holds for each in rules_in(home.sources)},
                exposed={each: graph.finding(exposed_firings, each) for each in graph.automations},
            )
            return self._completed(report, home, read.catalog)

    def with_new_sources(self, report: Report, home: Home) -> Report:
        """Bring a report up to date after only a dashboard has changed, without checking any automation."""
        return self._completed(report, self.intern(home), Catalog(home))

    def explain(self, home: Home, name: str, budget: Budget | None = None) -> Explanation:
        """Return everything that uses an entity or a device, including automations that are switched off."""
        home = self.intern(home)
        with self._graph(home, budget, True, SearchCache()) as (graph, read):
            return explain(graph, ReferenceIndex(home), name, len(read.skipped))

    def study[T](
        self, home: Home, work: Callable[[Graph], T], budget: Budget, *, include_disabled: bool = False
    ) -> T:
        """Build the home's graph, call `work` with it, and return the result."""
        with self._graph(self.intern(home), budget, include_disabled, SearchCache()) as (graph, _):
            return work(graph)

    def intern(self, home: Home) -> Home:
        """Return the home with unchanged routines replaced by the cached objects that findings name."""
        return self._cache.intern(home)

    def _completed(self, report: Report, home: Home, catalog: Catalog) -> Report:
        """Add the other sources to a report's findings, then sort and merge them."""
        earlier, self._findings = self._findings, {}

        def interned(finding: Finding) -> Finding:
            """Return the last check's object for an unchanged finding, so that it is not rendered again."""
            known = earlier.get(key := (finding.id, len(finding.parts)), finding)
            self._findings[key] = known if known is finding or _FIELDS(known) == _FIELDS(finding) else finding
            return self._findings[key]

        found = with_other_sources(report.of_routines, home, catalog, report.behaviours)
        unique: dict[str, Finding] = {}
        for finding in sorted(found, key=lambda finding: (finding.severity.rank, _ORDER[finding.type])):
            unique.setdefault(finding.id, finding)
        groups: dict[Hashable, list[Finding]] = {}
        for finding in map(interned, unique.values()):
            groups.setdefault(finding.cause.key if finding.cause else finding, []).append(finding)
        findings = tuple(interned(_merged(*group)) if group[1:] else group[0] for group in groups.values())
        return replace(report, findings=findings, consulted=report.consulted | catalog.consulted())

    @contextmanager
    def _graph(
        self, home: Home, budget: Budget | None, include_disabled: bool, results: SearchCache
    ) -> Iterator[tuple[Graph, ReadHome]]:
        wanted = [routine for routine in home.automations if routine.enabled or include_disabled]
        read = self._cache.read(home, filter(self._only, (*wanted, *home.scripts)), budget or Budget())
        graph = Graph(read, results)
        try:
            yield graph, read
        finally:
            graph.release()


def check(home: Home, *, include_disabled: bool = False) -> Report:
    """Check a home once."""
    return Checker().check(home, include_disabled=include_disabled)


def _findings(graph: Graph) -> tuple[Finding, ...]:
    found: list[Finding] = []
    for each in _IN_TURN:
        graph.searches.allow(limits.CHECK_WORK + limits.CHECK_WORK_PER_ROUTINE * len(graph.behaviours))
        superseded = _explained_by(finding for finding in found if finding.type in each.superseded_by)
        found += each.join(graph, [fault for fault in each.find(graph) if not superseded(fault)])
    return tuple(found)


def _merged(first: Finding, *others: Finding) -> Finding:
    """Return one finding for several with a common cause. It shows the first in full, and lists the rest."""
    assert first.cause
    parts, labels = (first, *others), (each.cause.label for each in others if each.cause)
    routines = {routine for each in parts for routine in each.routines}
    return replace(
        first,
        routines=tuple(sorted(routines, key=lambda each: each.key)),
        message=(*first.message, paragraph(text(first.cause.lead), items=labels)),
        locations=tuple(dict.fromkeys(place for each in parts for place in each.locations)),
        parts=parts,
    )


def _explained_by(findings: Iterable[Finding]) -> Callable[[Fault], bool]:
    causes: dict[Routine | None, list[tuple[set[Routine], frozenset[str]]]] = {}
    for finding in findings:
        if finding.severity is not Severity.NOTE:
            cause = (set(finding.routines), finding.topics)
            for routine in finding.routines:
                causes.setdefault(routine, []).append(cause)

    def explained(fault: Fault) -> bool:
        return any(
            routines.issuperset(fault.routines) and (not topics or not topics.isdisjoint(fault.topics))
            for routines, topics in causes.get(next(iter(fault.routines), None), ())
        )

    return explained
