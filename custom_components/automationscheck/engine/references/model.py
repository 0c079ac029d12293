"""Defines the data classes that list what uses an entity."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace

from ..model.home import OtherSource, Routine
from ..model.location import Location
from ..model.messages import Argument


@dataclass(frozen=True, slots=True)
class Usage:
    """One use of an entity by an automation, script, scene, group or template entity."""

    entity_id: str
    path: str
    does: tuple[Argument, ...]
    when: tuple[Argument, ...] = ()
    """The triggers that lead to this use. Any one of them is enough."""
    conditions: tuple[Argument, ...] = ()
    via: tuple[str, ...] = ()
    """The scripts, scenes and groups through which the entity is reached."""


@dataclass(slots=True)
class Explanation:
    """The complete lists of what changes an entity, what it triggers, and what reads it."""

    unresolved: list[Location]
    """The steps in the home whose target is unknown, and so may be this entity."""
    skipped: int
    """The number of automations and scripts that could only be searched as text."""
    called: Mapping[Routine, tuple[Routine, ...]]
    """The scripts and automations that each routine calls."""
    changed_by: list[Usage] = field(default_factory=list)
    triggers: list[Usage] = field(default_factory=list)
    read_by: list[Usage] = field(default_factory=list)
    shown_on: dict[OtherSource, int] = field(default_factory=dict)
    """The dashboards, energy settings and house rules that name the entity, and how often."""
    follows: list[str] = field(default_factory=list)
    """The entities from which a group or template entity gets its state."""
    sources: dict[str, OtherSource] = field(default_factory=dict)
    """The listed helpers, people and template entities, by entity id."""
    unloaded: dict[str, Routine] = field(default_factory=dict)
    """The listed routines that Home Assistant has not loaded, by entity id."""

    def without(self, entity_ids: Container[str]) -> Explanation:
        """Return a copy without the usages by these automations, scripts or other entities."""
        sections = (self.changed_by, self.triggers, self.read_by)
        changed_by, triggers, read_by = (
            [each for each in section if each.entity_id not in entity_ids] for section in sections
        )
        return replace(self, changed_by=changed_by, triggers=triggers, read_by=read_by)
