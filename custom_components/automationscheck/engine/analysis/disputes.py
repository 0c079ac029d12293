"""Clashes between two automations, and how they add up to findings."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ..logic.formulas import Formula
from ..logic.solver import Witness
from ..model.behaviour import Behaviour, Effect, Signal, Step, step_of
from ..model.findings import Finding, Hop, Severity
from ..model.location import Location
from ..wording import Words, assumptions, circumstances, listing, quoted
from .encounters import Side


@dataclass(slots=True)
class Clash:
    """Two automations that disagree, and the proof."""

    entity: str
    severity: Severity
    sides: tuple[Side, Side]
    actions: tuple[Effect, Effect | Step]
    witness: Witness | None
    guards: tuple[Formula, ...]
    """What the situation is described from."""
    link: Effect | Signal | None = None
    """How the first starts the second, if it does."""

    def locations(self) -> list[Location]:
        """Each side's trigger and step."""
        steps = map(step_of, self.actions)
        return [
            location
            for (behaviour, firing), step in zip(self.sides, steps, strict=True)
            for location in (behaviour.location(firing), step.caller, step.location)
            if location
        ] + ([self.link.step.location] if self.link else [])


class Story(NamedTuple):
    """What a check has to say of a dispute's first clash."""

    text: str
    trigger: str
    second_route: tuple[Hop, ...]


class Dispute(NamedTuple):
    """The clashes that make one finding."""

    severity: Severity
    behaviours: list[Behaviour]
    entities: list[str]
    clashes: list[Clash]

    def finding(self, words: Words, kind: str, story: Story, fix: str) -> Finding:
        """Tell the first clash in full, and name the rest."""
        clash = self.clashes[0]
        (first, second), (one, other) = clash.sides, clash.actions
        situation = words.situation(clash.witness, clash.guards) if clash.witness else ""
        assumed = (
            assumptions(clash.witness) if clash.witness else ["their intricate conditions can hold together"]
        )
        message = story.text + circumstances(situation, assumed)
        if others := [
            quoted(behaviour.routine)
            for behaviour in self.behaviours
            if behaviour not in (first.behaviour, second.behaviour)
        ]:
            message += f" Also involved: {listing(others)}."
        if more := self.entities[1:]:
            message += f" It also concerns {listing([words.entity(entity) for entity in more])}."
        details = {
            "entity": clash.entity,
            "entities": self.entities,
            "automation_a": first.behaviour.routine.name,
            "automation_b": second.behaviour.routine.name,
            "trigger": story.trigger,
            "situation": situation or "always",
            "assumptions": assumed,
        }
        if isinstance(other, Effect):
            details |= {"value_a": words.value(one.value), "value_b": words.value(other.value)}
        routines = tuple(behaviour.routine for behaviour in self.behaviours)
        routes = (words.route(first.behaviour, one, first.firing), story.second_route)
        return Finding(
            kind, self.severity, routines, message, fix, self._locations(), clash.entity, details, routes
        )

    def _locations(self) -> tuple[Location, ...]:
        return tuple(dict.fromkeys(location for clash in self.clashes for location in clash.locations()))


def disputes(clashes: Iterable[Clash]) -> list[Dispute]:
    """Join the clashes on an entity, then groups with the same automations. A warning hides its notes."""
    groups: dict[tuple[str, Severity], list[Clash]] = {}
    for clash in clashes:
        groups.setdefault((clash.entity, clash.severity), []).append(clash)
    joined: dict[tuple[frozenset[Behaviour], Severity], list[Clash]] = {}
    for (entity_id, severity), group in groups.items():
        if severity is Severity.NOTE:
            warned = _behaviours(groups.get((entity_id, Severity.WARNING), ()))
            group = [clash for clash in group if not warned.issuperset(_behaviours([clash]))]
        if group:
            joined.setdefault((_behaviours(group), severity), []).extend(group)
    return [
        Dispute(
            severity,
            sorted(behaviours, key=lambda behaviour: behaviour.routine.key),
            sorted({clash.entity for clash in group}),
            sorted(group, key=lambda clash: (clash.entity, clash.actions[0].attribute)),
        )
        for (behaviours, severity), group in joined.items()
    ]


def _behaviours(clashes: Iterable[Clash]) -> frozenset[Behaviour]:
    return frozenset(side.behaviour for clash in clashes for side in clash.sides)
