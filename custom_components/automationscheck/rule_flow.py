"""The form in which a house rule is added or edited, on the integration's page."""

from copy import deepcopy
from typing import Any

from homeassistant.config_entries import SOURCE_RECONFIGURE, ConfigSubentryFlow, SubentryFlowResult
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import selector
from homeassistant.helpers.typing import VolDictType
import probatio

from .engine.config.tree_nodes import as_list
from .engine.domains.actions import ACTIONS
from .engine.model.catalog import Catalog
from .engine.model.home import Home
from .engine.model.rules import askable_states
from .load.entities import describe
from .load.live.rules import async_condition_test


class _WrittenConditions(selector.ConditionSelector):
    """Validates conditions, but keeps them as they were written, since only that can be stored."""

    def __call__(self, data: Any) -> Any:
        super().__call__(deepcopy(data))
        return as_list(data)


class _StateOfTheEntity(selector.StateSelector):
    """Offers the states of the entity that is picked in the same form."""

    def serialize(self) -> dict[str, Any]:
        return {**super().serialize(), "context": {"filter_entity": "entity_id"}}


_FIELDS: VolDictType = {
    probatio.Required("name"): selector.TextSelector(),
    probatio.Required("entity_id"): selector.EntitySelector(
        {"filter": {"domain": sorted({*ACTIONS, "group"})}}
    ),
    probatio.Required("state"): _StateOfTheEntity({"hide_states": ["unavailable", "unknown"]}),
    probatio.Optional("conditions"): _WrittenConditions(),
    probatio.Optional("except"): selector.EntitySelector(
        {"filter": {"domain": ["automation", "script"]}, "multiple": True}
    ),
    probatio.Optional("keep"): selector.BooleanSelector(),
}


class RuleFlow(ConfigSubentryFlow):
    """Adds or edits one rule."""

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> SubentryFlowResult:
        """Show the form, or store what the user submitted if it has no mistake."""
        is_new = self.source != SOURCE_RECONFIGURE
        errors = await self._async_errors(user_input) if user_input else {}
        if user_input and not errors:
            data = {key: value for key, value in user_input.items() if key != "name"}
            if is_new:
                return self.async_create_entry(title=user_input["name"], data=data)
            return self.async_update_and_abort(
                self._get_entry(), self._get_reconfigure_subentry(), title=user_input["name"], data=data
            )
        if not user_input and not is_new:
            subentry = self._get_reconfigure_subentry()
            user_input = {"name": subentry.title, **subentry.data}
        schema = self.add_suggested_values_to_schema(probatio.Schema(_FIELDS), user_input)
        return self.async_show_form(
            step_id="user" if is_new else "reconfigure", data_schema=schema, errors=errors
        )

    async_step_reconfigure = async_step_user

    async def _async_errors(self, given: dict[str, Any]) -> dict[str, str]:
        entity_id, conditions = given["entity_id"], given.get("conditions", [])
        if not given["name"].strip():
            return {"name": "no_name"}
        if (state := self.hass.states.get(entity_id)) is None:
            return {"entity_id": "no_entity"}
        catalog = Catalog(Home(entities={entity_id: describe(self.hass, entity_id, state.attributes)}))
        if given["state"] not in (askable_states(catalog, entity_id) or [given["state"]]):
            return {"state": "no_such_state"}
        if given.get("keep") and not conditions:
            return {"keep": "keep_without_conditions"}
        try:
            (await async_condition_test(self.hass, conditions)).async_unload()
        except HomeAssistantError, probatio.Invalid:
            return {"conditions": "invalid_conditions"}
        return {}
