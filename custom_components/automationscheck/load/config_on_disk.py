"""Reads automations and scripts from the YAML files, for details that a running instance does not keep."""

from collections.abc import Iterable
from pathlib import Path
import re
from typing import Any

from homeassistant.config import async_hass_config_yaml, config_per_platform
from homeassistant.core import HomeAssistant

from ..engine.config.yaml_line_numbers import annotation


class ConfigOnDisk:
    """Reads the YAML configuration for one snapshot: at most once, and only on demand."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._config: dict[str, Any] | None = None
        self._lines: dict[str, list[str]] = {}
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

    def still_has_keys(self, config_id: object, keys: Iterable[object]) -> bool:
        """Whether an automation's file still has these keys, each as many lines from its id as when loaded.

        This blocks. It only searches the file's text, which is far quicker than parsing the configuration.
        """
        if (at_id := annotation(config_id)) is None:
            return False
        name, loaded_line = at_id
        lines = dict(enumerate(self._lines_of(name), 1))
        written = re.compile(rf"""\bid: *['"]?{re.escape(str(config_id))}['"]? *(?=[,}}#]|$)""")
        found = [number for number, line in lines.items() if "id:" in line for _ in written.finditer(line)]
        if len(found) != 1:
            return False

        def is_in_place(key: object) -> bool:
            note = annotation(key)
            line = lines.get(note[1] - loaded_line + found[0], "") if note and note[0] == name else ""
            return bool(re.match(rf"""[^#]*(?<![\w-]){re.escape(str(key))}['"]? *:""", line))

        return all(map(is_in_place, keys))

    def _lines_of(self, name: str) -> list[str]:
        if name not in self._lines:
            try:
                self._lines[name] = Path(name).read_text(encoding="utf-8", errors="replace").split("\n")
            except OSError:
                self._lines[name] = []
        return self._lines[name]
