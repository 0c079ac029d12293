"""What a call that is being made asks of which entities."""

from collections.abc import Mapping
from typing import Any, NamedTuple, cast

from homeassistant.const import ATTR_ENTITY_ID, ENTITY_MATCH_ALL
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids

from ...engine.domains.actions import ACTIONS, EntityCall, PropertyWrite
from ...engine.domains.states import domain_of
from ...engine.logic.formulas import STATE, Var
from ...engine.logic.values import canonical
from ...engine.model.catalog import Catalog
from ...engine.templates.evaluate.home_functions import HomeFunctions
from ...engine.templates.evaluate.symbols import UNDEFINED


class _Present(NamedTuple):
    """A home in which every value is known."""

    hass: HomeAssistant
    catalog: Catalog

    def read(self, entity_id: str, attribute: str = STATE) -> Any:
        state = self.hass.states.get(entity_id)
        return state and canonical(state.attributes.get(attribute) if attribute else state.state)


@callback
def async_targets_of(hass: HomeAssistant, catalog: Catalog, call: Mapping[str, Any]) -> list[str]:
    """The entities that a `call_service` event or a trace's `params` reaches, with groups opened."""
    domain, data = call["domain"], {**call["service_data"], **(call.get("target") or {})}
    if data.get(ATTR_ENTITY_ID) == ENTITY_MATCH_ALL:
        return hass.states.async_entity_ids(domain)
    named = TargetSelection(data | {ATTR_ENTITY_ID: catalog.entity_ids(data.get(ATTR_ENTITY_ID))})
    selected = async_extract_referenced_entity_ids(hass, named)
    there = filter(hass.states.get, sorted(selected.referenced | selected.indirectly_referenced))
    leaves = (
        leaf
        for each in there
        if domain in (domain_of(each), "homeassistant")
        for leaf in catalog.leaves(each)
    )
    return list(dict.fromkeys(leaves))


@callback
def async_orders(hass: HomeAssistant, catalog: Catalog, call: Mapping[str, Any]) -> dict[Var, PropertyWrite]:
    """A relative value is worked out from the states as they are now."""
    data, world = call["service_data"], cast(HomeFunctions, _Present(hass, catalog))
    return {
        Var(entity_id, write.attribute): write
        for entity_id in async_targets_of(hass, catalog, call)
        for setter in ACTIONS.get(domain_of(entity_id), {}).get(call["service"], ())
        for write in setter(EntityCall(world, entity_id, lambda name: data.get(name, UNDEFINED)))
        if write.value is not UNDEFINED
    }
