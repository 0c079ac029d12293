"""Knows when Home Assistant started, so that an entity's first state is not taken for a change."""

from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util
from homeassistant.util.hass_dict import HassKey

from ...const import DOMAIN

START_SECONDS = 600
"""How long before or after a start its entities appear."""
_STARTED: HassKey[float] = HassKey(f"{DOMAIN}_started")


@callback
def async_note_start(hass: HomeAssistant) -> None:
    """Record that Home Assistant has just started."""
    hass.data[_STARTED] = dt_util.utcnow().timestamp()


@callback
def async_started_at(hass: HomeAssistant) -> float | None:
    """Return when Home Assistant started, or None if the integration was added after that."""
    return hass.data.get(_STARTED)
