"""The result of the latest check, indexed for the run monitor."""

from functools import cached_property
from weakref import WeakKeyDictionary

from ..engine.config.entity_ids import entity_ids_in_code
from ..engine.domains.dangers import makes_safe
from ..engine.domains.states import domain_of
from ..engine.model.behaviour import Behaviour, Effect, Firing, path_conditions
from ..engine.model.catalog import Catalog, closure
from ..engine.model.findings import Report
from ..engine.model.home import Home, Routine

_READ: WeakKeyDictionary[Behaviour, set[str]] = WeakKeyDictionary()


def _read_by_templates(behaviour: Behaviour) -> set[str]:
    """Return the entities that a routine's template conditions name, as far as a run can reach those."""
    if behaviour not in _READ:
        ways = {way for each in behaviour.branches for way in path_conditions(each.way)}
        written = {node for way in ways for node in way.clause.conditions}
        tests = (each for node in written for each in node.walk() if each.kind == "template")
        _READ[behaviour] = {
            name for each in tests for name in entity_ids_in_code(str(each.config["value_template"]))
        }
    return _READ[behaviour]


class CheckResult:
    """Holds the home and report of one check. Building it blocks; afterwards only the event loop uses it."""

    def __init__(self, home: Home, report: Report) -> None:
        self.home, self.report, self.catalog = home, report, Catalog(home)
        self.routines = {each.routine.entity_id: each.routine for each in report.behaviours}
        self.commanded = {
            entity_id
            for behaviour in report.behaviours
            for effect in behaviour.effects
            for entity_id in (effect.entity, effect.through, effect.switch_as_x)
            if entity_id
        }
        self.unresolved = {each.routine.entity_id for each in report.behaviours if each.unresolved}
        """The routines with a step whose target is unknown, and which may so command other entities too."""
        self.exposed: dict[str, dict[str, Firing]] = {}
        """For each entity whose mere return can fire a trigger, that firing by its automation."""
        self.late_switch_offs: dict[str, tuple[Routine, list[Effect]]] = {}
        """Each routine that switches something off after a wait, with those effects."""
        self.readers: dict[str, list[Routine]] = {}
        """For each entity that a template condition may read, the routines with such a condition."""
        for behaviour in report.behaviours:
            self._add(behaviour)

    def _add(self, behaviour: Behaviour) -> None:
        routine = behaviour.routine
        for firing in self.report.exposed.get(behaviour, ()):
            self.exposed.setdefault(firing.channel.name, {}).setdefault(routine.entity_id, firing)
        late = (each for each in behaviour.effects if each.step.pause and makes_safe(each))
        if effects := [each for each in late if domain_of(each.entity) not in ("automation", "script")]:
            self.late_switch_offs[routine.entity_id] = routine, effects
        for entity_id in _read_by_templates(behaviour):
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
        return {id(each.routine.config): each for each in self.report.behaviours}

    def behaviour(self, routine: Routine | None) -> Behaviour | None:
        """Return the routine's behaviour, or None if it was not read or has been edited since the check."""
        return self._by_config.get(id(routine.config)) if routine else None

    def roots(self, entity_id: str) -> set[str]:
        """Return the entity and all that its state follows: group members, template inputs, source switch."""
        return set(closure([entity_id], self.catalog.followed))
