"""Clashes between two automations, and how they add up to findings."""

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
from ..diagrams import detour, route
from ..graph import Graph
from ..witness_conditions import assumptions, circumstances, facts
from .shared_triggers import TriggeredRun

_CROWD = 10
_CLASHES_TOLD = 5
_FACTS = 12


@dataclass(slots=True, eq=False)
class Clash:
    """Two automations that disagree, and the proof."""

    entity: str
    severity: Severity
    sides: tuple[TriggeredRun, TriggeredRun]
    actions: tuple[Effect, Effect | Step]
    witness: Witness
    guards: tuple[Formula, ...]
    """What the situation is described from."""
    link: Effect | Signal | None = None
    """How the first starts the second, if it does."""
    changed: Iterable[str] = ()
    """The entities that the second finds otherwise than the first did."""
    timeline: Timeline | None = None
    advice: Text | None = None
    """Where it depends on more than the sides and their steps."""
    relays: tuple[tuple[TriggeredRun, Effect | Signal], ...] = ()
    """The automations between the first and the second, and how each starts the next."""
    is_harmless: bool = False
    """Whether it is a note because nobody could tell the two results apart."""

    @property
    def routines(self) -> tuple[Routine, ...]:
        """The two automations."""
        return tuple(side.behaviour.routine for side in self.sides)

    @property
    def subject(self) -> str:
        """The entity as both name it. Finding ids rest on this, so it is not the switch behind a light."""
        told = {action.stand_in for action in self.actions if isinstance(action, Effect)}
        return (told.pop() if len(told) == 1 else None) or self.entity

    @property
    def topics(self) -> tuple[str]:
        """What they disagree about."""
        return (self.entity,)

    def locations(self) -> list[Location]:
        """Each side's trigger and step."""
        steps = map(step_of, self.actions)
        return [
            location
            for (behaviour, firing), step in zip(self.sides, steps, strict=True)
            for location in (behaviour.location(firing), step.caller, step.location)
            if location
        ] + [link.step.location for link in (self.link, *(link for _, link in self.relays)) if link]


class KnownClashes:
    """Who is known to fight over what, so that a search need not try every pair of a crowd."""

    def __init__(self) -> None:
        self._known: dict[tuple[str, Severity], set[Behaviour]] = {}
        self._pairs: set[tuple[str, Severity, frozenset[Behaviour]]] = set()

    def add(self, clash: Clash) -> Clash:
        """Note a clash, and pass it on."""
        pair = frozenset(side.behaviour for side in clash.sides)
        self._known.setdefault((clash.entity, clash.severity), set()).update(pair)
        self._pairs.add((clash.entity, clash.severity, pair))
        return clash

    def has(
        self, entity_id: str, first: Behaviour, second: Behaviour, severity: Severity = Severity.WARNING
    ) -> bool:
        """Among a few, every pair counts, since the clash that brought one in may yet be dropped."""
        known = self._known.get((entity_id, severity), ())
        if first not in known or second not in known:
            return False
        return len(known) > _CROWD or (entity_id, severity, frozenset((first, second))) in self._pairs


class ClashText(NamedTuple):
    """What a check has to say of one clash."""

    sentences: tuple[Text | None, ...]
    advice: Text
    trigger: Argument
    second_route: tuple[DiagramNode, ...] | None = None
    """If it is not simply from the second's trigger to its step."""


type DescribeClash = Callable[[Graph, Clash], ClashText]


def group_clashes(
    graph: Graph, kind: str, clashes: Iterable[Clash], tell: DescribeClash
) -> Iterator[Finding]:
    """Join the clashes on an entity, then groups with the same automations. A warning hides its notes."""
    groups: dict[tuple[str, Severity], list[Clash]] = {}
    for clash in clashes:
        groups.setdefault((clash.entity, clash.severity), []).append(clash)
    joined: dict[tuple[frozenset[Routine], Severity], list[Clash]] = {}
    for (entity_id, severity), group in groups.items():
        if severity is Severity.NOTE:
            warned = _routines(groups.get((entity_id, Severity.WARNING), ()))
            group = [clash for clash in group if not warned.issuperset(clash.routines)]
        else:
            group = list(_bringing_someone_in(group))
        if group:
            joined.setdefault((_routines(group), severity), []).extend(group)
    for group in joined.values():
        group.sort(key=lambda clash: (clash.subject, clash.actions[0].attribute))
        yield graph.finding(_finding, kind, tuple(group), tell)


def _routines(clashes: Iterable[Clash]) -> frozenset[Routine]:
    return frozenset(routine for clash in clashes for routine in clash.routines)


def _bringing_someone_in(clashes: list[Clash]) -> Iterator[Clash]:
    known: set[Routine] = set()
    for clash in clashes:
        if not known.issuperset(clash.routines):
            known.update(clash.routines)
            yield clash


def _finding(graph: Graph, kind: str, clashes: tuple[Clash, ...], tell: DescribeClash) -> Finding:
    clash, story = clashes[0], tell(graph, clashes[0])
    (first, second), (one, other) = clash.sides, clash.actions
    routines = sorted(_routines(clashes), key=lambda routine: routine.key)
    entities = sorted({each.entity for each in clashes})
    needed = [Requirement(fact) for fact in facts(clash.witness, clash.guards)]
    details = {
        "entity": clash.subject,
        "entities": sorted({each.subject for each in clashes}),
        "automation_a": first.behaviour.routine.name,
        "automation_b": second.behaviour.routine.name,
        "trigger": story.trigger,
        "situation": listing(needed, most=_FACTS) if needed else text("always"),
        "assumptions": list(map(Requirement, assumptions(clash.witness))),
    }
    if isinstance(other, Effect):
        details |= {"value_a": Value(one.var, one.value), "value_b": Value(other.var, other.value)}
    return Finding(
        kind,
        clash.severity,
        tuple(routines),
        tuple(_message(graph, clashes, tell, story, routines)),
        (story.advice,),
        tuple(dict.fromkeys(location for each in clashes for location in each.locations())),
        clash.subject,
        details,
        (
            route(first.behaviour, one, first.firing),
            story.second_route or route(second.behaviour, other, second.firing),
        ),
        frozenset(entities),
        Extent(tuple(entities)),
        clash.timeline,
        facts=(Harmless(),) if all(each.is_harmless for each in clashes) else (),
    )


def _message(
    graph: Graph, clashes: tuple[Clash, ...], tell: DescribeClash, story: ClashText, routines: list[Routine]
) -> Iterator[Paragraph]:
    """Clashes that come about in the same way are told once. The `story` is that of the first."""
    alike: dict[Hashable, list[Clash]] = {}
    for clash in clashes:
        ways = [step_of(action).way for action in clash.actions]
        starts = [(behaviour, firing.bit) for behaviour, firing in clash.sides]
        alike.setdefault((*starts, *ways, clash.link and clash.link.step), []).append(clash)
    groups = list(alike.values())
    for clash, *rest in groups[:_CLASHES_TOLD]:
        detours = map(detour, clash.routines, clash.actions, strict=True)
        likewise = text("likewise", entities=listing(_object(each, clash) for each in rest)) if rest else None
        own = story if clash is clashes[0] else tell(graph, clash)
        yield paragraph(*own.sentences, *detours, likewise)
        if needed := _circumstances(graph, clash):
            yield paragraph(text("happens_when"), items=needed)
    if untold := [clash for group in groups[_CLASHES_TOLD:] for clash in group]:
        involved = _routines(untold)
        names = listing(routine for routine in routines if routine in involved)
        entities = listing(NamedTarget(clash.entity) for clash in untold)
        yield paragraph(text("further_clashes", automations=names, entities=entities))


def _object(clash: Clash, told: Clash) -> Argument:
    """What a further clash is over, with its values unless they were just told."""
    one, other = clash.actions
    if not isinstance(other, Effect) or _settings(clash) == _settings(told):
        return NamedTarget(clash.entity)
    values = listing((Value(one.var, one.value), Value(other.var, other.value)))
    return text("with_detail", text=one.var, detail=values)


def _settings(clash: Clash) -> list[Hashable]:
    return [(action.attribute, action.value) for action in clash.actions if isinstance(action, Effect)]


def _circumstances(graph: Graph, clash: Clash) -> list[Argument]:
    first, second = (path_conditions(step_of(action).way) for action in clash.actions)
    changed = set(clash.changed)
    second = [each for each in second if changed.isdisjoint(var.entity for var in each.test.reads)]
    return circumstances(
        graph, clash.witness, list(zip(clash.sides, (first, second), strict=True)), clash.guards
    )
