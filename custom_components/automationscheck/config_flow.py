"""Adding the integration, and its options."""

from typing import Any

from homeassistant.config_entries import ConfigEntry, ConfigFlow, ConfigFlowResult, OptionsFlow
from homeassistant.core import callback
import probatio

from .const import DOMAIN, NAME, OPTIONS


class CheckConfigFlow(ConfigFlow, domain=DOMAIN):
    """One confirmation; the manifest allows a single entry."""

    VERSION = 1

    async def async_step_user(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Ask, then add."""
        if user_input is None:
            return self.async_show_form(step_id="user")
        return self.async_create_entry(title=NAME, data={})

    @staticmethod
    @callback
    def async_get_options_flow(config_entry: ConfigEntry) -> OptionsFlow:
        """The options."""
        return CheckOptionsFlow()


class CheckOptionsFlow(OptionsFlow):
    """Applied without a reload, so the sensor keeps its value meanwhile."""

    async def async_step_init(self, user_input: dict[str, Any] | None = None) -> ConfigFlowResult:
        """Show or save the switches."""
        if user_input is not None:
            return self.async_create_entry(data=user_input)
        switches = {
            probatio.Optional(key, default=self.config_entry.options.get(key, default)): bool
            for key, default in OPTIONS.items()
        }
        return self.async_show_form(step_id="init", data_schema=probatio.Schema(switches))
