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


def still_has_keys(config_id: object, keys: Iterable[object]) -> bool:
    """Whether an automation's file still has these loaded keys, each as far from its id as it was.

    This takes a moment, whereas parsing the configuration takes many times as long as a check after a save.
    """
    if (at_id := annotation(config_id)) is None:
        return False
    try:
        text = Path(at_id[0]).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return False
    ids = re.finditer(rf"""\bid: *['"]?{re.escape(str(config_id))}['"]? *(?=[,}}#]|$)""", text, re.MULTILINE)
    if len(starts := [each.start() for each in ids]) != 1:
        return False
    lines, shift = dict(enumerate(text.split("\n"), 1)), text.count("\n", 0, starts[0]) + 1 - at_id[1]

    def is_in_place(key: object) -> bool:
        note = annotation(key)
        line = lines.get(note[1] + shift, "") if note and note[0] == at_id[0] else ""
        return bool(re.match(rf"""[^#]*(?<![\w-]){re.escape(str(key))}['"]? *:""", line))

    return all(map(is_in_place, keys))
