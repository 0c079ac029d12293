"""The result of the latest check, indexed for the run monitor."""

from functools import cached_property
from typing import NamedTuple

from ..engine.config.entity_ids import entity_ids_in_code
from ..engine.domains.dangers import makes_safe
from ..engine.domains.states import domain_of
from ..engine.model.behaviour import Behaviour, Effect, Firing, path_conditions
from ..engine.model.catalog import Catalog, closure
from ..engine.model.findings import Report
from ..engine.model.home import Home, Routine
from ..engine.weak_cache import weak_cache


class _Watched(NamedTuple):
    """What watching needs to know of one routine."""

    commanded: tuple[str, ...]
    late_switch_offs: tuple[Effect, ...]
    read_by_templates: tuple[str, ...]
    """The entities that its template conditions name, as far as a run can reach those."""


@weak_cache
def _watched(behaviour: Behaviour) -> _Watched:
    effects = behaviour.effects
    commanded = {name for each in effects for name in (each.entity, each.through, each.switch_as_x) if name}
    late = (each for each in effects if each.step.pause and makes_safe(each))
    ways = {way for each in behaviour.branches for way in path_conditions(each.way)}
    written = {node for way in ways for node in way.clause.conditions}
    tests = (each for node in written for each in node.walk() if each.kind == "template")
    return _Watched(
        tuple(commanded),
        tuple(each for each in late if domain_of(each.entity) not in ("automation", "script")),
        tuple({name for each in tests for name in entity_ids_in_code(str(each.config["value_template"]))}),
    )


class CheckResult:
    """Holds the home and report of one check. Building it blocks; afterwards only the event loop uses it."""

    def __init__(self, home: Home, report: Report) -> None:
        self.home, self.report, self.catalog = home, report, Catalog(home)
        self.routines = {each.routine.entity_id: each.routine for each in report.behaviours}
        self.commanded: set[str] = set()
        self.unresolved = {each.routine.entity_id for each in report.behaviours if each.unresolved}
        """The routines with a step whose target is unknown, and which may so command other entities too."""
        self.exposed: dict[str, dict[str, Firing]] = {}
        """For each entity whose mere return can fire a trigger, that firing by its automation."""
        self.late_switch_offs: dict[str, tuple[Routine, tuple[Effect, ...]]] = {}
        """Each routine that switches something off after a wait, with those effects."""
        self.readers: dict[str, list[Routine]] = {}
        """For each entity that a template condition may read, the routines with such a condition."""
        for behaviour in report.behaviours:
            self._add(behaviour)

    def _add(self, behaviour: Behaviour) -> None:
        routine, watched = behaviour.routine, _watched(behaviour)
        self.commanded.update(watched.commanded)
        for firing in self.report.exposed.get(behaviour, ()):
            self.exposed.setdefault(firing.channel.name, {}).setdefault(routine.entity_id, firing)
        if watched.late_switch_offs:
            self.late_switch_offs[routine.entity_id] = routine, watched.late_switch_offs
        for entity_id in watched.read_by_templates:
            self.readers.setdefault(entity_id, []).append(routine)

    @cached_property
    def confirmable(self) -> set[tuple[str, str]]:
        """The pairs of observation kind and routine key that would confirm one of the report's findings."""
        return {
            (confirmation.kind, routine.key)
            for finding in self.report.findings
            if (confirmation := self.report.confirmations.get(finding.type))
            for routine in finding.sources
        }

    @cached_property
    def _by_config(self) -> dict[int, Behaviour]:
        """The behaviours by the identity of their configuration, which only an edit replaces."""
        return {id(each.routine.config): each for each in self.report.behaviours}

    def behaviour(self, routine: Routine | None) -> Behaviour | None:
        """Return the routine's behaviour, or None if it was not read or has been edited since the check."""
        return self._by_config.get(id(routine.config)) if routine else None

    def roots(self, entity_id: str) -> set[str]:
        """Return the entity and all that its state follows: group members, template inputs, source switch."""
        return set(closure([entity_id], self.catalog.followed))
