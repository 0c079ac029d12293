"""The days of the week on which a workday sensor can be on."""

from collections.abc import Mapping
from typing import Any

from homeassistant.const import WEEKDAYS
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er

WORKDAY = "workday"


def workday_sensor(hass: HomeAssistant, entry_id: str) -> str | None:
    """The sensor of a config entry."""
    return er.async_get(hass).async_get_entity_id("binary_sensor", WORKDAY, entry_id)


def working_days(options: Mapping[str, Any]) -> tuple[int, ...] | None:
    """From its entry's options, if they have the usual shape. Monday is 0."""
    included, excluded, offset = (options.get(key) for key in ("workdays", "excludes", "days_offset"))
    if not (isinstance(included, list) and isinstance(excluded, list) and isinstance(offset, int | float)):
        return None
    # A holiday that counts as a workday can fall on any day.
    days = [day for day in WEEKDAYS if (day in included or "holiday" in included) and day not in excluded]
    return tuple(sorted((WEEKDAYS.index(day) - int(offset)) % 7 for day in days))
