"""Defines clashes between two automations, and groups them into findings."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from ...logic.formulas import Formula
from ...logic.solver import Witness
from ...model.behaviour import Behaviour, Effect, Signal, Step, path_conditions, step_of
from ...model.facts import Harmless
from ...model.findings import DiagramNode, Extent, Finding, Paragraph, Severity, Timeline, paragraph
from ...model.home import Routine
from ...model.location import Location
from ...model.messages import Argument, NamedTarget, Requirement, Text, Value, listing, text
from ..diagrams import describe_indirection, route
from ..graph import Graph
from ..witness_conditions import assumptions, describe_conditions, facts
from .shared_triggers import TriggeredRun

_CROWD = 10
_MAX_DESCRIBED = 5
_MAX_FACTS = 12


@dataclass(slots=True, eq=False)
class Clash:
    """A disagreement between two runs about one entity, with the witness that shows it."""

    entity: str
    severity: Severity
    sides: tuple[TriggeredRun, TriggeredRun]
    actions: tuple[Effect, Effect | Step]
    witness: Witness
    guards: tuple[Formula, ...]
    """The formulas from which the message describes the situation."""
    link: Effect | Signal | None = None
    """The action with which the first automation starts the second, if it does."""
    changed: Iterable[str] = ()
    """The entities that change between the first run and the second."""
    timeline: Timeline | None = None
    advice: Text | None = None
    """The advice to give, if it depends on more than the two runs and their steps."""
    relays: tuple[tuple[TriggeredRun, Effect | Signal], ...] = ()
    """The automations between the first and the second, and how each starts the next."""
    is_harmless: bool = False
    """Whether the clash is a note because nobody could tell the two results apart."""

    @property
    def routines(self) -> tuple[Routine, ...]:
        """The two automations that clash."""
        return tuple(side.behaviour.routine for side in self.sides)

    @property
    def subject(self) -> str:
        """The entity as both steps name it, not the switch behind a light. Finding ids depend on this."""
        named = {action.switch_as_x for action in self.actions if isinstance(action, Effect)}
        return (named.pop() if len(named) == 1 else None) or self.entity

    @property
    def topics(self) -> tuple[str]:
        """The entity that the two runs disagree about, for the `Fault` protocol."""
        return (self.entity,)

    def locations(self) -> list[Location]:
        """Return the locations of both runs' triggers and steps, and of the steps that link the runs."""
        found: list[Location] = []
        for (behaviour, firing), step in zip(self.sides, map(step_of, self.actions), strict=True):
            found += filter(None, (behaviour.location(firing), step.caller, step.location))
        links = (self.link, *(link for _, link in self.relays))
        return found + [link.step.location for link in links if link]


class KnownClashes:
    """Remembers which automations clash over each entity, so that a search can skip known pairs."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, Severity], set[Behaviour]] = {}
        self._pairs: set[tuple[str, Severity, frozenset[Behaviour]]] = set()

    def add(self, clash: Clash) -> Clash:
        """Record a clash, and return it."""
        pair = frozenset(side.behaviour for side in clash.sides)
        self._known.setdefault((clash.entity, clash.severity), set()).update(pair)
        self._pairs.add((clash.entity, clash.severity, pair))
        return clash

    def has(
        self, entity_id: str, first: Behaviour, second: Behaviour, severity: Severity = Severity.WARNING
    ) -> bool:
        """Whether a pair can be skipped: it is known to clash, or both are in a crowd that clashes."""
        # Among a few automations every pair counts, since the clash that brought one in may yet be dropped.
        known = self._known.get((entity_id, severity), ())
        if first not in known or second not in known:
            return False
        return len(known) > _CROWD or (entity_id, severity, frozenset((first, second))) in self._pairs


class ClashText(NamedTuple):
    """The wording that a check supplies for one clash."""

    sentences: tuple[Text | None, ...]
    advice: Text
    trigger: Argument
    second_route: tuple[DiagramNode, ...] | None = None
    """The second run's diagram, if it is not simply the path from its trigger to its step."""
    blames_second: bool = False
    """Whether only the second automation is at fault, so that the title names it alone."""


type DescribeClash = Callable[[Graph, Clash], ClashText]


def group_clashes(
    graph: Graph, kind: str, clashes: Iterable[Clash], describe: DescribeClash
) -> Iterator[Finding]:
    """Yield findings that join the clashes by entity, then by automations. A warning hides its notes."""
    groups: dict[tuple[str, Severity], list[Clash]] = {}
    for clash in clashes:
        groups.setdefault((clash.entity, clash.severity), []).append(clash)
    joined: dict[tuple[frozenset[Routine], Severity], list[Clash]] = {}
    for (entity_id, severity), group in groups.items():
        if severity is Severity.NOTE:
            warned = _routines(groups.get((entity_id, Severity.WARNING), ()))
            group = [clash for clash in group if not warned.issuperset(clash.routines)]
        else:
            group = list(_adding_a_routine(group))
        if group:
            joined.setdefault((_routines(group), severity), []).extend(group)
    for group in joined.values():
        group.sort(key=lambda clash: (clash.subject, clash.actions[0].attribute))
        yield graph.finding(_finding, kind, tuple(group), describe)


def _routines(clashes: Iterable[Clash]) -> frozenset[Routine]:
    return frozenset(routine for clash in clashes for routine in clash.routines)


def _adding_a_routine(clashes: list[Clash]) -> Iterator[Clash]:
    known: set[Routine] = set()
    for clash in clashes:
        if not known.issuperset(clash.routines):
            known.update(clash.routines)
            yield clash


def _finding(graph: Graph, kind: str, clashes: tuple[Clash, ...], describe: DescribeClash) -> Finding:
    clash, wording = clashes[0], describe(graph, clashes[0])
    (first, second), (one, other) = clash.sides, clash.actions
    routines = sorted(_routines(clashes), key=lambda routine: routine.key)
    entities = sorted({each.entity for each in clashes})
    needed = [Requirement(fact) for fact in facts(clash.witness, clash.guards)]
    details = {
        "entity": clash.subject,
        "entities": sorted({each.subject for each in clashes}),
        "automation_a": first.behaviour.routine.name,
        "automation_b": second.behaviour.routine.name,
        "trigger": wording.trigger,
        "situation": listing(needed, most=_MAX_FACTS) if needed else text("always"),
        "assumptions": list(map(Requirement, assumptions(clash.witness))),
    }
    if isinstance(other, Effect):
        details |= {"value_a": Value(one.var, one.value), "value_b": Value(other.var, other.value)}
    second_route = wording.second_route or route(second.behaviour, other, second.firing)
    return Finding(
        kind,
        clash.severity,
        tuple(routines),
        tuple(_message(graph, clashes, describe, wording, routines)),
        (wording.advice,),
        tuple(dict.fromkeys(location for each in clashes for location in each.locations())),
        clash.subject,
        details,
        (route(first.behaviour, one, first.firing), second_route),
        frozenset(entities),
        Extent(tuple(entities)),
        clash.timeline,
        facts=(Harmless(),) if all(each.is_harmless for each in clashes) else (),
        blamed=tuple(
            dict.fromkeys(each.sides[1].behaviour.routine for each in clashes if wording.blames_second)
        ),
    )


def _message(
    graph: Graph,
    clashes: tuple[Clash, ...],
    describe: DescribeClash,
    wording: ClashText,
    routines: list[Routine],
) -> Iterator[Paragraph]:
    """Yield a finding's paragraphs, describing similar clashes once. `wording` is the first clash's."""
    alike: dict[Hashable, list[Clash]] = {}
    for clash in clashes:
        paths = [step_of(action).way for action in clash.actions]
        starts = [(behaviour, firing.bit) for behaviour, firing in clash.sides]
        alike.setdefault((*starts, *paths, clash.link and clash.link.step), []).append(clash)
    groups = list(alike.values())
    for clash, *rest in groups[:_MAX_DESCRIBED]:
        detours = map(describe_indirection, clash.routines, clash.actions, strict=True)
        subjects = [_further_subject(each, clash) for each in rest]
        likewise = text("likewise", entities=listing(subjects)) if rest else None
        own = wording if clash is clashes[0] else describe(graph, clash)
        yield paragraph(*own.sentences, *detours, likewise)
        if needed := _conditions(graph, clash):
            yield paragraph(text("happens_when"), items=needed)
    if remaining := [clash for group in groups[_MAX_DESCRIBED:] for clash in group]:
        involved = _routines(remaining)
        names = listing(routine for routine in routines if routine in involved)
        entities = listing(NamedTarget(clash.entity) for clash in remaining)
        yield paragraph(text("further_clashes", automations=names, entities=entities))


def _further_subject(clash: Clash, described: Clash) -> Argument:
    """Name what a further clash is about, with its values unless they equal those just described."""
    one, other = clash.actions
    if not isinstance(other, Effect) or _settings(clash) == _settings(described):
        return NamedTarget(clash.entity)
    values = listing((Value(one.var, one.value), Value(other.var, other.value)))
    return text("with_detail", text=one.var, detail=values)


def _settings(clash: Clash) -> list[Hashable]:
    return [(action.attribute, action.value) for action in clash.actions if isinstance(action, Effect)]


def _conditions(graph: Graph, clash: Clash) -> list[Argument]:
    first, second = (path_conditions(step_of(action).way) for action in clash.actions)
    changed = set(clash.changed)
    second = [each for each in second if changed.isdisjoint(var.entity for var in each.test.reads)]
    paths = list(zip(clash.sides, (first, second), strict=True))
    return describe_conditions(graph, clash.witness, paths, clash.guards)
