"""The `Home` of a configuration on disk."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from homeassistant.const import UnitOfTemperature
from homeassistant.helpers.condition import CONDITIONS
from homeassistant.helpers.trigger import TRIGGERS

from ..adapter.meanings import async_meanings
from ..adapter.offline import checked_templates
from ..adapter.targets import async_targets
from ..engine.home import Home
from . import configuration
from .entities import Entities
from .places import CannotRun, Place
from .reader import Reader
from .routines import Routines, Source
from .storage import Storage, scratch_hass
from .values import mapping


@dataclass(frozen=True)
class Loaded:
    """A home, and where its parts are written."""

    home: Home
    sources: dict[str, Source]
    """By entity id."""
    skip_places: tuple[Place | None, ...]
    """In the order of `home.skipped`."""


async def async_load(path: Path, reader: Reader) -> Loaded:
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
        declared = Entities(hass, reader, storage, folder)
        entities, registry_ids = await declared.async_describe(config)
        targets, secondary = await async_targets(hass)
        if not registry_ids:
            reader.note(
                None,
                "there is no entity registry in .storage, so areas, floors, labels, devices "
                "and helpers made in the editor are unknown",
            )
        home = Home(
            automations=tuple(routines.automations),
            scripts=tuple(routines.scripts),
            skipped=tuple(skip for skip, _ in routines.skipped),
            scenes=declared.scenes,
            entities=entities,
            registry_ids=registry_ids,
            targets=targets,
            secondary=secondary,
            triggers=await async_meanings(hass, "trigger", hass.data[TRIGGERS].values()),
            conditions=await async_meanings(hass, "condition", hass.data[CONDITIONS].values()),
            temperature_unit=_temperature_unit(config["homeassistant"], storage),
            parsed=checked_templates(hass),
        )
    return Loaded(home, routines.sources, tuple(place for _, place in routines.skipped))


def _temperature_unit(core: dict[str, Any], storage: Storage) -> str | None:
    system = core.get("unit_system") or mapping(storage.file("core.config").get("data")).get("unit_system_v2")
    if system in ("us_customary", "imperial"):
        return UnitOfTemperature.FAHRENHEIT
    return UnitOfTemperature.CELSIUS if system == "metric" else None
