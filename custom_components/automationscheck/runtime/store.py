"""The base class of our files in `.storage`."""

from abc import ABC, abstractmethod
from contextlib import suppress
import logging
import os
from typing import Any, ClassVar

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.storage import Store
from homeassistant.util import dt as dt_util

from ..const import DOMAIN

_LOGGER = logging.getLogger(__name__)


class StoredData(ABC):
    """Data that is kept in one file of `.storage`. It is empty until it is loaded."""

    KEY: ClassVar[str]
    """The file's name after `automationscheck.`. Users have these files, so it cannot change."""
    VERSION: ClassVar[int] = 1
    PRIVATE: ClassVar[bool] = False
    """Whether only Home Assistant's own user may read the file."""
    FILE: ClassVar[type[Store[dict[str, Any]]]] = Store
    """The `Store` class to use. Set a subclass to migrate earlier versions of the file."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._file = self.FILE(hass, self.VERSION, f"{DOMAIN}.{self.KEY}", self.PRIVATE, atomic_writes=True)
        self._save_within: float | None = None

    @abstractmethod
    def _restore(self, data: dict[str, Any]) -> None:
        """Set this object's data from the file's content. It may raise any error if that is damaged."""

    @abstractmethod
    def _dump(self) -> dict[str, Any]:
        """Return the data to write to the file."""

    async def async_load(self) -> str | None:
        """Load the file. If it cannot be read, rename it and return its new name."""
        try:
            if (data := await self._file.async_load()) is not None:
                self._restore(data)
        except Exception as error:
            aside = f"{self._file.path}.unreadable.{dt_util.utcnow():%Y%m%dT%H%M%S}"
            with suppress(OSError):
                await self._hass.async_add_executor_job(os.rename, self._file.path, aside)
            _LOGGER.warning("%s could not be read (%s); see %s", self._file.key, type(error).__name__, aside)
            return os.path.basename(aside)
        return None

    @callback
    def _async_save_within(self, seconds: float = 1) -> None:
        """Schedule a write, unless one is due sooner: asking the `Store` again would postpone that."""
        if self._save_within is None or seconds < self._save_within:
            self._save_within = seconds
            self._file.async_delay_save(self._dump_now, seconds)

    def _dump_now(self) -> dict[str, Any]:
        self._save_within = None
        return self._dump()

    async def async_flush(self) -> None:
        """Write any pending change now, since another instance reads the file after a reload."""
        if self._save_within is not None:
            await self._file.async_save(self._dump_now())

    async def async_remove(self) -> None:
        """Delete the file, and cancel any pending write."""
        self._save_within = None
        await self._file.async_remove()
