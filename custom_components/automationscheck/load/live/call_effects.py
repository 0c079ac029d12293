"""Works out which entities a live action call targets, and which values it sets on them."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, cast

from homeassistant.const import ATTR_ENTITY_ID, ENTITY_MATCH_ALL
from homeassistant.core import HomeAssistant, State, callback
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids

from ...engine.domains.actions import ACTIONS, EntityCall, PropertyWrite
from ...engine.domains.states import domain_of
from ...engine.logic.formulas import STATE, Var
from ...engine.logic.value_sets import canonical
from ...engine.model.catalog import Catalog
from ...engine.templates.evaluate.home_functions import HomeFunctions
from ...engine.templates.evaluate.symbols import UNDEFINED


class _CurrentStates(NamedTuple):
    """Gives the action setters the current states, in place of the engine's symbolic `HomeFunctions`."""

    get: Callable[[str], State | None]
    catalog: Catalog

    def read(self, entity_id: str, attribute: str = STATE) -> Any:
        state = self.get(entity_id)
        return state and canonical(state.attributes.get(attribute) if attribute else state.state)


@callback
def async_targets_of(hass: HomeAssistant, catalog: Catalog, call: Mapping[str, Any]) -> list[str]:
    """Return the entities that a `call_service` event or a trace's `params` targets, groups expanded."""
    domain, data = call["domain"], {**call["service_data"], **(call.get("target") or {})}
    if data.get(ATTR_ENTITY_ID) == ENTITY_MATCH_ALL:
        return hass.states.async_entity_ids(domain)
    named = TargetSelection(data | {ATTR_ENTITY_ID: catalog.entity_ids(data.get(ATTR_ENTITY_ID))})
    selected = async_extract_referenced_entity_ids(hass, named)
    existing = filter(hass.states.get, sorted(selected.referenced | selected.indirectly_referenced))
    matching = (each for each in existing if domain in (domain_of(each), "homeassistant"))
    return list(dict.fromkeys(leaf for each in matching for leaf in catalog.leaves(each)))


@callback
def async_call_effects(
    hass: HomeAssistant,
    catalog: Catalog,
    call: Mapping[str, Any],
    before: Callable[[str], State | None] | None = None,
) -> dict[Var, PropertyWrite]:
    """Return the value that a call sets for each state and attribute. `before` replaces current states."""
    data, states = (
        call["service_data"],
        cast(HomeFunctions, _CurrentStates(before or hass.states.get, catalog)),
    )
    return {
        Var(entity_id, write.attribute): write
        for entity_id in async_targets_of(hass, catalog, call)
        for setter in ACTIONS.get(domain_of(entity_id), {}).get(call["service"], ())
        for write in setter(EntityCall(states, entity_id, lambda name: data.get(name, UNDEFINED)))
        if write.value is not UNDEFINED
    }
