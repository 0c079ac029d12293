"""Reads automations and scripts from the YAML files, for details that a running instance does not keep."""

from typing import Any

from homeassistant.config import async_hass_config_yaml, config_per_platform
from homeassistant.core import HomeAssistant


class ConfigOnDisk:
    """Reads the YAML configuration for one snapshot: at most once, and only on demand."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._config: dict[str, Any] | None = None
        self.unreadable = False

    async def async_config(self) -> dict[str, Any]:
        """Return the whole configuration. Unreadable files give an empty one."""
        if self._config is None:
            try:
                self._config = await async_hass_config_yaml(self._hass)
            except Exception:  # The user may be half way through an edit, and the error can quote a secret.
                self._config, self.unreadable = {}, True
        return self._config

    async def async_routines(self, domain: str) -> list[tuple[str | None, dict[str, Any]]]:
        """Return a domain's automations or scripts with their ids."""
        blocks = [
            each
            for _, each in config_per_platform(await self.async_config(), domain)
            if isinstance(each, dict)
        ]
        if domain == "script":
            return [(key, item) for each in blocks for key, item in each.items() if isinstance(item, dict)]
        return [(each.get("id"), each) for each in blocks if isinstance(each.get("id"), str | None)]
