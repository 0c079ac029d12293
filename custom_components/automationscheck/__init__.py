"""Finds conflicts and loops between automations.

The command line and users of `ha_client` import this package too, so Home Assistant
is imported only inside the functions that it calls.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

from .const import DOMAIN

if TYPE_CHECKING:
    from homeassistant.core import HomeAssistant
    from homeassistant.helpers.typing import ConfigType

    from .coordinator import CheckEntry

PLATFORMS = ["sensor"]


def _config_entry_only(config: ConfigType) -> ConfigType:
    from homeassistant.helpers import config_validation as cv

    return cv.config_entry_only_config_schema(DOMAIN)(config)


CONFIG_SCHEMA = _config_entry_only


async def _async_import(hass: HomeAssistant, module: str) -> None:
    """Read a module off the event loop, so that an `import` statement finds it loaded."""
    await hass.async_add_import_executor_job(import_module, f".{module}", __name__)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Register the actions and the card."""
    await _async_import(hass, "services")
    await _async_import(hass, "frontend")
    await _async_import(hass, "assistants.api")
    from .frontend import async_setup_card
    from .services import async_setup_services

    async_setup_services(hass)
    async_setup_card(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: CheckEntry) -> bool:
    """Add the sensor. The first check follows once Home Assistant has started."""
    from .assistants.api import async_register
    from .coordinator import Coordinator
    from .frontend import async_keep_resource

    await async_keep_resource(hass, wanted=True)
    entry.runtime_data = coordinator = Coordinator(hass, entry)
    await coordinator.async_load()
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    coordinator.async_start()
    entry.async_on_unload(async_register(hass, entry))
    return True


async def async_unload_entry(hass: HomeAssistant, entry: CheckEntry) -> bool:
    """Stop checking."""
    await entry.runtime_data.async_stop()
    return await hass.config_entries.async_unload_platforms(entry, PLATFORMS)


async def async_remove_entry(hass: HomeAssistant, entry: CheckEntry) -> None:
    """Leave no repair, stored file or dashboard resource behind."""
    await _async_import(hass, "frontend")
    from .coordinator import async_forget
    from .frontend import async_keep_resource

    await async_forget(hass)
    await async_keep_resource(hass, wanted=False)
