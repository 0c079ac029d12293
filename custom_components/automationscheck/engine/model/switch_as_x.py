"""Describes Switch as X entities: lights, covers and the like that are made from a switch."""

from typing import NamedTuple

from ..domains.states import ON_OFF, domain_of

_STATES = {"cover": ("closed", "open"), "lock": ("locked", "unlocked"), "valve": ("closed", "open")}


class SourceSwitch(NamedTuple):
    """The switch behind a Switch as X entity, and how its states map to the entity's."""

    switch: str
    states: tuple[str, ...]
    """The entity's state while the switch is off, and its state while the switch is on."""


def source_switch(entity_id: str, switch: str, *, inverted: bool = False) -> SourceSwitch:
    """Build the `SourceSwitch` of an entity. `inverted` affects only covers, locks and valves."""
    if (states := _STATES.get(domain_of(entity_id))) is None:
        return SourceSwitch(switch, ON_OFF)
    return SourceSwitch(switch, states[::-1] if inverted else states)
