"""Stores what is needed to undo our latest writes. The file quotes configuration, so it is private."""

from contextlib import suppress
from secrets import token_hex
from typing import Any, TypedDict

from homeassistant.config import AUTOMATION_CONFIG_PATH, SCENE_CONFIG_PATH, SCRIPT_CONFIG_PATH
from homeassistant.core import HomeAssistant
from homeassistant.helpers.singleton import singleton
from homeassistant.util import dt as dt_util
from homeassistant.util.hass_dict import HassKey
import probatio

from ..const import DOMAIN
from ..runtime.store import StoredData

MAX_UNDOS = 20
_DATA_KEY: HassKey[UndoStore] = HassKey(f"{DOMAIN}_undos")


class EntryRecord(TypedDict):
    """The undo data of one changed automation or script. The old values are None if the write added it."""

    data_hash: str
    comment_hashes: list[str]
    old_data_hash: str | None
    old_text: str | None


class FileRecord(TypedDict):
    """The undo data of one file. While it still has `text_hash`, `old_text` replaces `start` to `end`."""

    name: str
    text_hash: str
    start: int
    end: int
    old_text: str
    entries: list[EntryRecord]


class SourceRecord(TypedDict):
    """The undo data of a helper, person or page. While it still has `hash`, it can be set to `old`."""

    storage: str
    key: str | None
    name: str
    hash: str
    old: Any


class UndoRecord(TypedDict):
    """The undo data of one write: its id, its title, and the files and other sources that it changed."""

    id: str
    title: str
    time: str
    touched: list[str]
    """The entity ids of the automations, scripts and scenes that it changed."""
    files: list[FileRecord]
    sources: list[SourceRecord]


_ENTRY = {
    "data_hash": str,
    "comment_hashes": [str],
    "old_data_hash": probatio.Maybe(str),
    "old_text": probatio.Maybe(str),
}
_FILE = {
    "name": probatio.In((AUTOMATION_CONFIG_PATH, SCENE_CONFIG_PATH, SCRIPT_CONFIG_PATH)),
    "text_hash": str,
    "start": int,
    "end": int,
    "old_text": str,
    "entries": [_ENTRY],
}
_SOURCE = {"storage": str, "key": probatio.Maybe(str), "name": str, "hash": str, "old": dict}
_RECORD = probatio.Schema(
    {"id": str, "title": str, "time": str, "touched": [str], "files": [_FILE], "sources": [_SOURCE]},
    required=True,
)


class UndoStore(StoredData):
    """Stores the latest writes, so that they can be undone."""

    KEY, PRIVATE = "undo", True

    def __init__(self, hass: HomeAssistant) -> None:
        super().__init__(hass)
        self.records: list[UndoRecord] = []
        """The writes that can be undone, oldest first."""

    def _restore(self, data: dict[str, Any]) -> None:
        for stored in data["undos"]:
            with suppress(probatio.Invalid):
                self.records.append(_RECORD(stored))

    def _dump(self) -> dict[str, Any]:
        return {"undos": self.records}

    async def async_add(
        self, title: str, touched: list[str], files: list[FileRecord], sources: list[SourceRecord]
    ) -> str:
        """Store a write, and return the id with which it is undone."""
        record = UndoRecord(
            id=token_hex(8),
            title=title,
            time=dt_util.utcnow().isoformat(),
            touched=touched,
            files=files,
            sources=sources,
        )
        await self._async_keep([*self.records, record][-MAX_UNDOS:])
        return record["id"]

    async def async_discard(self, undo_id: str) -> None:
        """Forget a write that has been undone."""
        await self._async_keep([each for each in self.records if each["id"] != undo_id])

    async def _async_keep(self, records: list[UndoRecord]) -> None:
        self.records = records
        await self._file.async_save(self._dump())


@singleton(_DATA_KEY, async_=True)
async def async_undo_store(hass: HomeAssistant) -> UndoStore:
    """Return the one undo store, which outlives a reload of the integration. It is read on first use."""
    store = UndoStore(hass)
    await store.async_load()
    return store
