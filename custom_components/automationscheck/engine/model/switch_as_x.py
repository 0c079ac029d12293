"""Lights, covers and the like that are made from a switch."""

from typing import NamedTuple

from ..domains.states import ON_OFF, domain_of

_STATES = {"cover": ("closed", "open"), "lock": ("locked", "unlocked"), "valve": ("closed", "open")}


class SourceSwitch(NamedTuple):
    """The switch behind an entity."""

    switch: str
    states: tuple[str, ...]
    """The entity's own, while the switch is off and while it is on."""


def source_switch(entity_id: str, switch: str, *, inverted: bool = False) -> SourceSwitch:
    """Only covers, locks and valves can be inverted."""
    if (states := _STATES.get(domain_of(entity_id))) is None:
        return SourceSwitch(switch, ON_OFF)
    return SourceSwitch(switch, states[::-1] if inverted else states)
