"""The automation editor's own way of saving. Only its HTTP API is public.

That API needs a token and releases the editor's lock before the reload, and nothing public gives the lock.
Without it, a save in the editor at the same moment is lost.
`tests/create/test_editor.py` fails when a release changes what is used here.
"""

from __future__ import annotations

import asyncio
from inspect import getclosurevars
from pathlib import Path
from typing import TYPE_CHECKING, Any

from homeassistant.core import HomeAssistant
from homeassistant.util.yaml import dump

if TYPE_CHECKING:
    from homeassistant.components.config.automation import EditAutomationConfigView

_ROUTE = "/api/config/{domain}/config/{{config_key}}"


class Editor:
    """One editor's file. Hold `lock` from reading to the last write, or a save in the editor can be lost."""

    def __init__(self, hass: HomeAssistant, view: EditAutomationConfigView) -> None:
        """Use `find_editor`."""
        self._hass = hass
        self._view = view
        self.lock: asyncio.Lock = view.mutation_lock
        self.path = Path(hass.config.path(view.path))

    async def async_read(self) -> list[dict[str, Any]] | None:
        """The stored automations, or None if the editor cannot work with the file."""
        try:
            stored = await self._view.read_config(self._hass)
        except Exception:
            # The loader lets Python's own errors escape, as for the date 2026-02-30.
            return None
        usable = isinstance(stored, list) and all(isinstance(item, dict) for item in stored)
        return stored if usable else None

    async def async_render(
        self, stored: list[dict[str, Any]], config_id: str, config: dict[str, Any]
    ) -> bytes:
        """What the editor would write to add or replace one of the automations just read."""
        self._view._write_value(self._hass, stored, config_id, config)
        return (await self._hass.async_add_executor_job(dump, stored)).encode()


def find_editor(hass: HomeAssistant, domain: str = "automation") -> Editor | None:
    """Home Assistant keeps the view, and so its lock, only in the closure of its route's handler."""
    if "config" not in hass.config.components:
        return None
    for route in hass.http.app.router.routes():
        if (
            route.method == "POST"
            and route.resource
            and route.resource.canonical == _ROUTE.format(domain=domain)
        ):
            view: Any = getclosurevars(route.handler).nonlocals.get("view")
            if hasattr(view, "mutation_lock") and hasattr(view, "_write_value"):
                return Editor(hass, view)
    return None
