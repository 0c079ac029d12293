"""Reads the unit system and the location, from `homeassistant:` or else from `.storage/core.config`."""

from typing import Any

from homeassistant.const import UnitOfTemperature
from homeassistant.helpers import config_validation as cv
import probatio

from ...engine.model.daylight import HomeLocation
from .yaml_values import plain

_LOCATION = probatio.Schema(
    {
        probatio.Required("latitude"): cv.latitude,
        probatio.Required("longitude"): cv.longitude,
        probatio.Required("elevation", default=0): probatio.Coerce(int),
        probatio.Required("time_zone"): probatio.All(str, cv.time_zone),
    }
)


def temperature_unit(core: dict[str, Any], stored: dict[str, Any]) -> str | None:
    """Return the temperature unit of the configured unit system, or None if that is not known."""
    system = core.get("unit_system") or stored.get("unit_system_v2")
    if system in ("us_customary", "imperial"):
        return UnitOfTemperature.FAHRENHEIT
    return UnitOfTemperature.CELSIUS if system == "metric" else None


def location(core: dict[str, Any], stored: dict[str, Any]) -> HomeLocation | None:
    """Return the home's location, or None if a part of it is not given or is a missing secret."""
    given = stored | core["site"]
    try:
        fields = {key: plain(given[key]) for key in HomeLocation._fields if key in given}
        return HomeLocation(**_LOCATION(fields))
    except probatio.Invalid, ValueError, OverflowError:
        return None
