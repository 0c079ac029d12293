"""Lights, covers and the like that are made from a switch."""

from typing import NamedTuple

from ..domains.states import ON_OFF, domain_of

_STATES = {"cover": ("closed", "open"), "lock": ("locked", "unlocked"), "valve": ("closed", "open")}


class StandIn(NamedTuple):
    """The switch behind an entity."""

    switch: str
    states: tuple[str, ...]
    """The entity's own, while the switch is off and while it is on."""


def stand_in(entity_id: str, switch: str, *, inverted: bool = False) -> StandIn:
    """Only covers, locks and valves can be inverted."""
    if (states := _STATES.get(domain_of(entity_id))) is None:
        return StandIn(switch, ON_OFF)
    return StandIn(switch, states[::-1] if inverted else states)
