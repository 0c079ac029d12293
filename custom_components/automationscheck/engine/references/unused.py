"""Finds the automations, scripts, scenes and helpers that nothing else needs."""

from typing import TYPE_CHECKING

from ..domains.dangers import DANGER_CLASSES, DANGER_WORDS
from ..domains.states import domain_of
from ..model.behaviour import Behaviour
from ..model.home import Home
from .index import ReferenceIndex
from .names import SWITCHED_KEYS

if TYPE_CHECKING:
    from ..analysis.graph import Graph

HELPER_DOMAINS = frozenset(
    {
        "counter",
        "input_boolean",
        "input_button",
        "input_datetime",
        "input_number",
        "input_select",
        "input_text",
        "schedule",
        "timer",
    }
)


def made_helpers(home: Home) -> set[str]:
    """Return the entities of the groups, helpers and template entities. One that switches something works."""
    sources = (each for each in home.sources if each.role in ("group", "helper", "template"))
    return {
        each.entity_id for each in sources if each.entity_id and each.config.keys().isdisjoint(SWITCHED_KEYS)
    }


def not_needed(index: ReferenceIndex, graph: Graph) -> list[str]:
    """Return the scripts, scenes and helpers that nothing names or reaches, and the everyday automations."""
    home, reached = index.home, set[str | None]()
    for behaviour in graph.behaviours:
        own = {name for each in behaviour.effects for name in (each.entity, each.through)}
        own |= {each.entity_id for each in behaviour.called} | {each.subject for each in behaviour.firings}
        reached |= own - {behaviour.routine.entity_id}
    things = {each for each in home.entities if domain_of(each) in (*HELPER_DOMAINS, "script")}
    things |= made_helpers(home) | home.scenes.keys()
    unnamed = (
        each for each in things - reached if all(source.entity_id == each for source in index.naming(each))
    )
    automations = (each.routine.entity_id for each in graph.automations if not _waits_for_danger(graph, each))
    return sorted((*unnamed, *automations))


def _waits_for_danger(graph: Graph, behaviour: Behaviour) -> bool:
    """Whether a trigger is for smoke, gas, water or an alarm. Such an automation is meant not to run."""
    watched = graph.definitions.with_sources(name for each in behaviour.firings if (name := each.subject))
    if any(graph.catalog[each].device_class in DANGER_CLASSES for each in watched):
        return True
    triggers = behaviour.routine.config.get("triggers", behaviour.routine.config.get("trigger"))
    return bool(DANGER_WORDS.search(f"{watched} {triggers}".lower()))
