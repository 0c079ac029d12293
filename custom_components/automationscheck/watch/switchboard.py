"""Starts and stops watching as the option says. Its code brings the engine along, so it is loaded late."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.importlib import async_import_module
from homeassistant.helpers.storage import Store

from ..const import DOMAIN

if TYPE_CHECKING:
    from .observer import Observer


def evidence_store(hass: HomeAssistant) -> Store[dict[str, Any]]:
    """Where `Evidence` is kept."""
    return Store(hass, 1, f"{DOMAIN}.evidence")


class Switchboard:
    """Holds the observer while there is one."""

    def __init__(self, hass: HomeAssistant, tell: Callable[[], object]) -> None:
        """`tell` is called when the evidence has changed."""
        self.observer: Observer | None = None
        self._hass, self._tell = hass, tell
        self._wanted: bool | None = None
        self._stopped = False

    async def async_set(self, wanted: bool) -> None:
        """One call at a time. Switching it off deletes what was stored."""
        if wanted == self._wanted:
            return
        if wanted:
            await async_import_module(self._hass, f"{__package__}.observer")
            from .observer import Observer

            observer = Observer(self._hass, evidence_store(self._hass), self._tell)
            await observer.evidence.async_load()
            self.observer = None if self._stopped else observer
        elif earlier := self.observer:
            self.observer = None
            earlier.async_stop()
            await earlier.evidence.async_delete()
        else:
            await evidence_store(self._hass).async_remove()
        self._wanted = wanted

    @callback
    def async_stop(self) -> None:
        """For good."""
        self._stopped = True
        if self.observer:
            self.observer.async_stop()

    async def async_flush(self) -> None:
        """Write what is not written yet."""
        if self.observer:
            await self.observer.evidence.async_flush()
