"""Loads Home Assistant's translations of states, attributes, triggers and conditions."""

from collections.abc import Mapping

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers.translation import async_get_translations

from ..engine.domains.states import CLOSED_STATES, GROUP_STATES, domain_of
from ..engine.model.home import Home

# Automations can name entities of these domains even if the home has none.
_COMMON_DOMAINS = frozenset({*CLOSED_STATES, *GROUP_STATES, "group"})


async def async_terms(hass: HomeAssistant, home: Home, language: str) -> Mapping[str, str]:
    """Return Home Assistant's translations for the entities, triggers and conditions of a home."""
    domains = {domain_of(entity_id) for entity_id in home.entities}
    platforms = {entity.translation[0] for entity in home.entities.values() if entity.translation}
    categories = {
        "entity_component": _COMMON_DOMAINS | (domains & {*Platform}),
        "entity": platforms & hass.config.top_level_components,
        "triggers": {domain_of(kind) for kind in home.triggers},
        "conditions": {domain_of(kind) for kind in home.conditions},
    }
    terms: dict[str, str] = {}
    for category, integrations in categories.items():
        terms |= await async_get_translations(hass, language, category, integrations)
    return terms
