"""The answer to "what uses this?", as data."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace

from ..model.home import Routine
from ..model.messages import Argument


@dataclass(frozen=True, slots=True)
class Usage:
    """One way in which an automation, script, scene, group or template entity has to do with the entity."""

    entity_id: str
    path: str
    does: tuple[Argument, ...]
    when: tuple[Argument, ...] = ()
    """The triggers, any one of which is enough."""
    conditions: tuple[Argument, ...] = ()
    via: tuple[str, ...] = ()
    """The scripts, scenes and groups on the way."""


@dataclass(slots=True)
class Explanation:
    """Nothing in it is cut short."""

    changed_by: list[Usage]
    triggers: list[Usage]
    read_by: list[Usage]
    follows: list[str]
    """The entities from which a group or template entity gets its state."""
    unresolved: int
    """Steps in the home whose target is unknown, and so may be this entity."""
    skipped: int
    """Automations and scripts in which only its written id could be looked for."""
    called: Mapping[Routine, tuple[Routine, ...]]
    """As in `Report`."""
    unloaded: dict[str, Routine] = field(default_factory=dict)
    """Those among the entries that Home Assistant has not loaded, by entity id."""

    def without(self, entity_ids: Container[str]) -> Explanation:
        """Less the entries of these."""
        parts = (self.changed_by, self.triggers, self.read_by)
        changed_by, triggers, read_by = (
            [each for each in part if each.entity_id not in entity_ids] for part in parts
        )
        return replace(self, changed_by=changed_by, triggers=triggers, read_by=read_by)
