"""The `Home` of a configuration on disk."""

from dataclasses import dataclass, replace
from pathlib import Path

from ...adapter.offline import checked_templates
from ...engine.model.home import Home
from ...present.catalogue import ENGLISH
from ..places import CannotRun, Place
from . import configuration, core_settings
from .declared import Entities
from .routines import Routines, Source
from .storage import Storage, scratch_hass
from .yaml_files import Reader


@dataclass(frozen=True)
class Loaded:
    """A home, and where its parts are written."""

    home: Home
    sources: dict[str, Source]
    """By entity id."""
    skip_places: tuple[Place | None, ...]
    """In the order of `home.skipped`."""


async def async_load(path: Path, reader: Reader, language: str = ENGLISH) -> Loaded:
    """Raises `CannotRun`. What was missing is left in `reader.notices`."""
    file, folder = configuration.find(path)
    storage = Storage(folder, reader)
    async with scratch_hass(storage) as hass:
        config = await configuration.async_read(hass, reader, file, folder)
        routines = Routines(hass, reader, storage, folder)
        await routines.async_add_automations(config)
        if not routines.automations and not routines.skipped:
            raise CannotRun(Place.at(file), "no automations found")
        await routines.async_add_scripts(config)
        home = await Entities(hass, reader, storage, folder).async_describe(config, language)
        if not home.registry_ids:
            reader.note(
                None,
                "there is no entity registry in .storage, so areas, floors, labels, devices "
                "and helpers made in the editor are unknown",
            )
        home = replace(
            home,
            automations=tuple(routines.automations),
            scripts=tuple(routines.scripts),
            skipped=tuple(skip for skip, _ in routines.skipped),
            temperature_unit=core_settings.temperature_unit(config["homeassistant"], storage),
            site=core_settings.site(config["homeassistant"], storage),
            parsed=checked_templates(hass),
        )
    return Loaded(home, routines.sources, tuple(place for _, place in routines.skipped))
