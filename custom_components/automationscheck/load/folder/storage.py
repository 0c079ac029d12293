"""Reads a `.storage` folder, and loads copies of its registries into a temporary Home Assistant."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from homeassistant import loader
from homeassistant.config_entries import ConfigEntries
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError, UnsupportedStorageVersionError
from homeassistant.helpers import (
    area_registry as ar,
    condition,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    frame,
    issue_registry as ir,
    label_registry as lr,
    trigger,
)
from homeassistant.helpers.storage import STORAGE_DIR
from homeassistant.util.json import load_json_object

from ..ha_internals.yaml_hooks import only_check_templates
from .file_positions import FilePosition
from .yaml_files import YamlReader
from .yaml_values import mapping

_ENTRIES = "core.config_entries"
# What loading a file of another shape than Home Assistant writes can raise.
_MALFORMED = (HomeAssistantError, LookupError, TypeError, ValueError, AttributeError, NotImplementedError)


class StorageFolder:
    """Read-only access to a `.storage` folder, which need not exist."""

    def __init__(self, folder: Path, reader: YamlReader) -> None:
        self.config_dir, self.path = folder, folder / STORAGE_DIR
        self._reader = reader
        self._files: dict[str, dict[str, Any]] = {}

    def file(self, key: str) -> dict[str, Any]:
        """Return the JSON of a storage file, or an empty mapping if the file is absent or damaged."""
        if key not in self._files:
            try:
                self._files[key] = load_json_object(self.path / key)
            except HomeAssistantError:
                self.leave_out(key, "it cannot be read as JSON")
        return self._files[key]

    def items(self, key: str, name: str | None = None) -> list[dict[str, Any]]:
        """Return the mappings in a storage file's `data` list, or in the list under `data[name]`."""
        data = self.file(key).get("data")
        items = mapping(data).get(name) if name else data
        return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []

    def config_entries(self) -> list[dict[str, Any]]:
        """Return the config entries: the integrations and helpers that were set up in the UI."""
        return self.items(_ENTRIES, "entries")

    def leave_out(self, key: str, reason: str) -> None:
        """Treat a storage file as absent from now on, and record a notice with the reason."""
        self._files[key] = {}
        self._reader.note(FilePosition.at(self.path / key), f"{key} was left out: {reason}")


@asynccontextmanager
async def scratch_hass(storage: StorageFolder) -> AsyncIterator[HomeAssistant]:
    """Yield an unstarted Home Assistant with copies of the registries, as it rewrites what it loads."""
    while True:
        with TemporaryDirectory(prefix="automationscheck-") as scratch:
            hass = HomeAssistant(scratch)
            try:
                if await _async_prepare(hass, storage):
                    yield hass
                    return
            finally:
                # Stopping does not wait for what a setup has begun, which could write while the folder goes.
                await hass.async_block_till_done()
                await hass.async_stop(force=True)


async def _async_prepare(hass: HomeAssistant, storage: StorageFolder) -> bool:
    """Load the registries. Return False if a file was left out, which leaves the instance half loaded."""
    hass.config.skip_pip = True
    hass.config.safe_mode = True  # imports no custom integration
    loader.async_setup(hass)
    frame.async_setup(hass)
    only_check_templates(hass)
    dr.async_setup(hass)
    hass.config_entries = ConfigEntries(hass, {})
    await ir.async_load(hass)
    await trigger.async_setup(hass)
    await condition.async_setup(hass)

    copies = Path(hass.config.path(STORAGE_DIR))
    copies.mkdir()
    no_secrets: dict[str, Any] = {"data": {}, "options": {}}
    for key, registry in ((_ENTRIES, None), *((each.STORAGE_KEY, each) for each in (lr, fr, ar, dr, er))):
        if content := storage.file(key):
            if key == _ENTRIES:
                # Migrating the device registry needs the entries, but not the passwords in them.
                entries: list[Any] = [entry | no_secrets for entry in storage.config_entries()]
                content = content | {"data": {"entries": entries}}
            (copies / key).write_text(json.dumps(content), encoding="utf-8")
        try:
            await (registry.async_load(hass) if registry else hass.config_entries.async_initialize())
        except _MALFORMED as err:
            if not content:
                raise
            if isinstance(err, UnsupportedStorageVersionError):
                storage.leave_out(key, "a newer Home Assistant wrote it; upgrade the homeassistant package")
            else:
                storage.leave_out(key, "Home Assistant cannot load it")
            return False
    return True
