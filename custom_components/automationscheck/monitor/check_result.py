"""The result of the latest check, indexed for the run monitor."""

from functools import cached_property

from ..engine.config.entity_ids import entity_ids_in_code
from ..engine.model.behaviour import Behaviour
from ..engine.model.catalog import Catalog, closure
from ..engine.model.findings import Report
from ..engine.model.home import Home, Routine


class CheckResult:
    """Holds the home and report of one check. Building it blocks; afterwards only the event loop uses it."""

    def __init__(self, home: Home, report: Report) -> None:
        self.home, self.report, self.catalog = home, report, Catalog(home)
        self.commanded = {
            entity_id
            for behaviour in report.behaviours
            for effect in behaviour.effects
            for entity_id in (effect.entity, effect.through, effect.switch_as_x)
            if entity_id
        }
        self.unresolved = {each.routine.entity_id for each in report.behaviours if each.unresolved}
        """The routines with a step whose target is unknown, and which may so command other entities too."""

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
    def _behaviours(self) -> dict[str, Behaviour]:
        return {each.routine.key: each for each in self.report.behaviours}

    def behaviour(self, routine: Routine | None) -> Behaviour | None:
        """Return the routine's behaviour, or None if it was not read or has been edited since the check."""
        found = self._behaviours.get(routine.key) if routine else None
        return found if found and routine and found.routine.config is routine.config else None

    def roots(self, entity_id: str) -> set[str]:
        """Return the entity and all that its state follows: group members, template inputs, source switch."""

        def followed(each: str) -> list[str]:
            entity = self.catalog[each]
            switch = [entity.switch_as_x.switch] if entity.switch_as_x else []
            return [*entity.members, *entity_ids_in_code(entity.template or ""), *switch]

        return set(closure([entity_id], followed))
