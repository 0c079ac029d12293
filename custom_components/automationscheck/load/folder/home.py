"""Loads a configuration folder or a single YAML file into a `Home`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from homeassistant.config import YAML_CONFIG_FILE
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.util.yaml import SECRET_YAML

from ...engine.model.home import Home, Skipped, Source
from ...render.translations import ENGLISH
from ..ha_internals.yaml_hooks import checked_templates
from ..inventory_file import FILE_NAME, InventoryFile
from ..sources.helpers import with_actions
from . import configuration, core_actions, core_settings, what_can_be_missing
from .automations import RoutineCollector, RoutineSource
from .declared_entities import DOMAINS, DeclaredEntities
from .file_positions import FilePosition
from .notices import CannotRunError
from .storage import StorageFolder, scratch_hass
from .yaml_files import YamlReader
from .yaml_values import mapping


@dataclass(frozen=True)
class LoadedFolder:
    """A `Home` that was loaded from files, with the file positions of its automations and scripts."""

    home: Home
    sources: dict[str, RoutineSource]
    """Where each automation and script is written, by entity id."""
    skip_places: tuple[FilePosition | None, ...]
    """The file position of each entry of `home.skipped`, in the same order."""
    other_places: dict[str, FilePosition | None]
    """Where each scene, group, helper, template entity and person is written, by entity id."""
    dashboards: list[Path]
    """The files of the YAML dashboards. They are not read."""
    has_inventory: bool

    def written(self, source: Source) -> RoutineSource:
        """Return where any source is written. Only an automation's or script's has its lines noted."""
        known = self.sources.get(source.entity_id) if source.kind in ("automation", "script") else None
        return known or RoutineSource(self.other_places.get(source.entity_id), source.config)


class OpenFolder(NamedTuple):
    """A loaded folder, with the temporary Home Assistant and the raw parts from which it was made."""

    loaded: LoadedFolder
    hass: HomeAssistant
    storage: StorageFolder
    entities: DeclaredEntities
    core: dict[str, Any]
    """What was kept of `homeassistant:`."""


async def async_load(path: Path, reader: YamlReader, language: str = ENGLISH) -> LoadedFolder:
    """Load the configuration at a path, or raise `CannotRunError`. Notices go to `reader.notices`."""
    async with async_open(path, reader, language) as folder:
        return folder.loaded


@asynccontextmanager
async def async_open(path: Path, reader: YamlReader, language: str) -> AsyncIterator[OpenFolder]:
    """Load a configuration as `async_load` does, and keep its temporary Home Assistant for a while."""
    file, folder = configuration.find(path)
    storage = StorageFolder(folder, reader)
    async with scratch_hass(storage) as hass:
        reader.has_secrets = (folder / SECRET_YAML).is_file()
        config = await configuration.async_read(hass, reader, file, folder)
        exported = _inventory(hass, folder / FILE_NAME)
        routines = RoutineCollector(hass, reader, storage, exported.switched_off if exported else ())
        unloadable = _missing_parts(reader, routines)
        repeated = list(map(routines.skip_for_part, reader.repeated))
        await routines.async_add_automations(config)
        await routines.async_add_scripts(config)
        if not (routines.automations or routines.scripts or routines.skipped or unloadable):
            raise CannotRunError(FilePosition.at(file), "no automations found")
        entities = DeclaredEntities(hass, reader, storage)
        home = await entities.async_describe(config, language)
        core, stored = config["homeassistant"], mapping(storage.file("core.config").get("data"))
        home = replace(
            home,
            automations=tuple(routines.automations),
            scripts=tuple(routines.scripts),
            skipped=tuple(skip for skip, _ in routines.skipped),
            temperature_unit=core_settings.temperature_unit(core, stored),
            site=core_settings.location(core, stored),
            parsed=checked_templates(hass),
        )
        all_read = file == folder / YAML_CONFIG_FILE and not reader.incomplete
        complete = {*DOMAINS, "automation", "script"} - entities.incomplete if all_read else set()
        declared = {f"script.{key}" for key in routines.script_keys} | core_actions.of_platforms(config)
        declared |= {f"{domain}.{name}" for domain, names in core["commands"].items() for name in names}
        complete |= core["commands"].keys() if all_read else set()
        inventory = await what_can_be_missing.async_inventory(hass, home, storage, complete, declared)
        home = replace(
            home, inventory=replace(inventory, dropped=(*unloadable, *repeated, *inventory.dropped))
        )
        if exported:
            home = exported.added_to(home, complete & {"automation", "script"})
        else:
            reader.note(None, what_can_be_missing.not_checked_notice(home))
        loaded = LoadedFolder(
            replace(home, entities=with_actions(home.entities, home.sources)),
            routines.sources,
            tuple(place for _, place in routines.skipped),
            {source.entity_id: place for source, place in entities.sources.items()},
            [folder / name for name in core["dashboards"] if (folder / name).is_file()],
            exported is not None,
        )
        yield OpenFolder(loaded, hass, storage, entities, core)


def _inventory(hass: HomeAssistant, path: Path) -> InventoryFile | None:
    """Read the inventory if there is one, and register the ids that it knows for what the YAML defines."""
    if not path.exists():
        return None
    registry = er.async_get(hass)
    try:
        exported = InventoryFile(path)
    except ValueError as error:
        raise CannotRunError(FilePosition.at(path), f"this inventory cannot be used: {error}") from None
    for entity_id, (platform, unique_id) in exported.unique_ids.items():
        domain, _, object_id = entity_id.partition(".")
        registry.async_get_or_create(domain, platform, unique_id, suggested_object_id=object_id)
    return exported


def _missing_parts(reader: YamlReader, routines: RoutineCollector) -> list[Skipped]:
    """Return missing secrets and files as faults. In a partial checkout they become only notices."""
    if reader.has_secrets:
        return list(map(routines.skip_for_part, reader.missing))
    for part in reader.missing:
        reader.note(part.place, part.notice)
    return []
