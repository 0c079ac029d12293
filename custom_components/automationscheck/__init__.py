"""Finds faults in Home Assistant's automations and scripts.

The command line and users of `ha_client` import this package too, so it imports nothing of Home Assistant
at the top. Setting up and unloading are in `lifecycle.py`.
"""

from __future__ import annotations

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

from .const import DOMAIN

if TYPE_CHECKING:
    from homeassistant.core import HomeAssistant
    from homeassistant.helpers.typing import ConfigType

    from .coordinator import CheckEntry


def _config_entry_only(config: ConfigType) -> ConfigType:
    from homeassistant.helpers import config_validation as cv

    return cv.config_entry_only_config_schema(DOMAIN)(config)


CONFIG_SCHEMA = _config_entry_only


async def _async_lifecycle(hass: HomeAssistant) -> ModuleType:
    return await hass.async_add_import_executor_job(import_module, ".lifecycle", __name__)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Register the actions and the card."""
    (await _async_lifecycle(hass)).async_register(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: CheckEntry) -> bool:
    """Set up the config entry and its sensor. The first check follows once Home Assistant has started."""
    await (await _async_lifecycle(hass)).async_start(hass, entry)
    return True


async def async_unload_entry(hass: HomeAssistant, entry: CheckEntry) -> bool:
    """Unload the config entry, which stops all checks."""
    return bool(await (await _async_lifecycle(hass)).async_stop(hass, entry))


async def async_remove_entry(hass: HomeAssistant, entry: CheckEntry) -> None:
    """Delete the integration's repairs, stored files and dashboard resource."""
    await (await _async_lifecycle(hass)).async_remove(hass)
