"""The unit system and the location, from `homeassistant:` or else from what the editor stored."""

from typing import Any

from homeassistant.const import UnitOfTemperature
from homeassistant.helpers import config_validation as cv
import probatio

from ...engine.model.daylight import HomeLocation
from .storage import StorageFolder
from .yaml_values import mapping, plain

_SITE = probatio.Schema(
    {
        probatio.Required("latitude"): cv.latitude,
        probatio.Required("longitude"): cv.longitude,
        probatio.Required("elevation", default=0): probatio.Coerce(int),
        probatio.Required("time_zone"): probatio.All(str, cv.time_zone),
    }
)


def _stored(storage: StorageFolder) -> dict[str, Any]:
    return mapping(storage.file("core.config").get("data"))


def temperature_unit(core: dict[str, Any], storage: StorageFolder) -> str | None:
    """Of temperatures in attributes."""
    system = core.get("unit_system") or _stored(storage).get("unit_system_v2")
    if system in ("us_customary", "imperial"):
        return UnitOfTemperature.FAHRENHEIT
    return UnitOfTemperature.CELSIUS if system == "metric" else None


def site(core: dict[str, Any], storage: StorageFolder) -> HomeLocation | None:
    """None if a part of it is not given, or is a secret that is missing."""
    given = _stored(storage) | core["site"]
    try:
        return HomeLocation(**_SITE({key: plain(given[key]) for key in HomeLocation._fields if key in given}))
    except probatio.Invalid, ValueError, OverflowError:
        return None
