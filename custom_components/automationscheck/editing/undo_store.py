"""Keeps what is needed to undo our latest writes. It quotes configuration, so only its owner can read it."""

import asyncio
from contextlib import suppress
from secrets import token_hex
from typing import Any, TypedDict

from homeassistant.config import AUTOMATION_CONFIG_PATH, SCRIPT_CONFIG_PATH
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.singleton import singleton
from homeassistant.helpers.storage import Store
import probatio

from ..const import DOMAIN

MAX_UNDOS = 20


class EntryRecord(TypedDict):
    """One automation or script that a write changed. The old values are None if the write added it."""

    data_hash: str
    comment_hashes: list[str]
    old_data_hash: str | None
    old_text: str | None


class FileRecord(TypedDict):
    """One file that a write changed. While its text has that hash, `old_text` goes from `start` to `end`."""

    name: str
    text_hash: str
    start: int
    end: int
    old_text: str
    entries: list[EntryRecord]


class UndoRecord(TypedDict):
    """One write."""

    id: str
    title: str
    files: list[FileRecord]


_ENTRY = {
    "data_hash": str,
    "comment_hashes": [str],
    "old_data_hash": probatio.Maybe(str),
    "old_text": probatio.Maybe(str),
}
_FILE = {
    "name": probatio.In((AUTOMATION_CONFIG_PATH, SCRIPT_CONFIG_PATH)),
    "text_hash": str,
    "start": int,
    "end": int,
    "old_text": str,
    "entries": [_ENTRY],
}
_RECORD = probatio.Schema({"id": str, "title": str, "files": [_FILE]}, required=True)


class UndoStore:
    """The store `undo`. It is read on first use."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._store = Store[dict[str, Any]](hass, 1, f"{DOMAIN}.undo", private=True, atomic_writes=True)
        self._records: list[UndoRecord] | None = None
        self._loading = asyncio.Lock()

    async def async_records(self) -> list[UndoRecord]:
        """The writes that can be undone, oldest first. A damaged record is left out."""
        async with self._loading:
            if self._records is None:
                records = []
                with suppress(HomeAssistantError, LookupError, TypeError):
                    for stored in (await self._store.async_load() or {})["undos"]:
                        with suppress(probatio.Invalid):
                            records.append(_RECORD(stored))
                self._records = records
        return self._records

    async def async_add(self, title: str, files: list[FileRecord]) -> str:
        """Store a write, and return the id with which it is undone."""
        record = UndoRecord(id=token_hex(8), title=title, files=files)
        await self._async_keep([*await self.async_records(), record][-MAX_UNDOS:])
        return record["id"]

    async def async_discard(self, undo_id: str) -> None:
        """Forget a write that has been undone."""
        await self._async_keep([each for each in await self.async_records() if each["id"] != undo_id])

    async def async_remove(self) -> None:
        """Delete the file."""
        self._records = []
        await self._store.async_remove()

    async def _async_keep(self, records: list[UndoRecord]) -> None:
        self._records = records
        await self._store.async_save({"undos": records})


@singleton(f"{DOMAIN}_undos")
def undo_store(hass: HomeAssistant) -> UndoStore:
    """The instance's one store, which outlives a reload of the integration."""
    return UndoStore(hass)
