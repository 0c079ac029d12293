"""Picks the triggers that can fire when an entity merely comes back from unavailable or unknown."""

from typing import TYPE_CHECKING

from ..config.tree_nodes import as_list
from ..domains.dangers import is_alarming_or_momentary
from ..domains.states import domain_of, is_helper
from ..logic.value_sets import DOWN
from ..model.behaviour import ANY_STATE, Behaviour, Firing
from ..model.catalog import Catalog

if TYPE_CHECKING:  # The monitor uses this module before networkx is loaded.
    from .graph import Graph

# Purpose-specific triggers pass over a return.
_KINDS = ("device", "numeric_state", "state", "template", "zone")
# These have their state before automations start, and never drop out.
_ALWAYS_THERE = ("schedule", "sun")
PRESSED = ("button", "event")
"""The domains in which `unknown` means never pressed, so that leaving it is a real press."""


def exposed_firings(graph: Graph, behaviour: Behaviour) -> tuple[Firing, ...]:
    """Return the firings that a return may cause, and for which that is not meant."""
    own = (each for each in behaviour.firings if each.channel.kind == "state" and each.channel != ANY_STATE)
    plain = (each for each in own if each.kind in _KINDS and each.written_kind in _KINDS)
    return tuple(each for each in plain if not _is_exempt(each, graph.catalog))


def _is_exempt(firing: Firing, catalog: Catalog) -> bool:
    entity_id, settings = firing.channel.name, firing.settings
    if any(each in DOWN for key in ("from", "to") for each in as_list(settings.get(key))):
        return True  # The trigger is about dropouts.
    if as_list(settings.get("from")) not in ([], ["*"]) and domain_of(entity_id) != "zone":
        return True
    if domain_of(entity_id) == "alarm_control_panel" and firing.states == ("triggered",):
        return True
    return all(
        is_helper(each) or domain_of(each) in _ALWAYS_THERE or is_alarming_or_momentary(each, catalog[each])
        for each in ([entity_id] if catalog[entity_id].device_class else catalog.leaves(entity_id))
    )
