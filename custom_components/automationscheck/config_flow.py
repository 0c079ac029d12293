"""The config flow that adds the integration, and its options flow."""

from typing import Any

from homeassistant.config_entries import (
    ConfigEntry,
    ConfigFlow,
    ConfigFlowResult,
    ConfigSubentryFlow,
    OptionsFlow,
)
from homeassistant.core import callback
import probatio

from .const import DOMAIN, NAME, OPTIONS
from .engine.model.rules import RULE
from .rule_flow import RuleFlow


class CheckConfigFlow(ConfigFlow, domain=DOMAIN):
    """Adds the integration after one confirmation. The manifest allows a single entry."""

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Ask for confirmation, then create the config entry."""
        if user_input is None:
            return self.async_show_form(step_id="user")
        return self.async_create_entry(title=NAME, data={})

    @staticmethod
    @callback
    def async_get_options_flow(config_entry: ConfigEntry) -> OptionsFlow:
        """Return the flow that edits the options."""
        return CheckOptionsFlow()

    @classmethod
    @callback
    def async_get_supported_subentry_types(
        cls, config_entry: ConfigEntry
    ) -> dict[str, type[ConfigSubentryFlow]]:
        """Return the flow that adds and edits house rules."""
        return {RULE: RuleFlow}


class CheckOptionsFlow(OptionsFlow):
    """Edits the options. They apply without a reload, so the sensor keeps its value meanwhile."""

    async def async_step_init(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Show the options form, or save what the user submitted."""
        if user_input is not None:
            return self.async_create_entry(data=user_input)
        switches = {
            probatio.Optional(key, default=self.config_entry.options.get(key, default)): bool
            for key, default in OPTIONS.items()
        }
        return self.async_show_form(step_id="init", data_schema=probatio.Schema(switches))
