"""Works out how a change from outside is made to a helper or a person."""

from typing import Any

from homeassistant.const import STATE_HOME, STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import HomeAssistant, State
from homeassistant.util import dt as dt_util

from .device_commands import Values

_SETTERS = {
    "counter": ("set_value", "value"),
    "input_number": ("set_value", "value"),
    "input_select": ("select_option", "option"),
    "input_text": ("set_value", "value"),
}


def helper_call(old: State, values: Values) -> tuple[str, dict[str, Any]] | None:
    """Return the action and data that give a helper or an automation a state, or None if none does."""
    domain, state = old.domain, str(values.get("state", STATE_UNKNOWN))
    if state in (STATE_UNAVAILABLE, STATE_UNKNOWN):
        return None
    if domain in ("automation", "input_boolean"):
        return f"turn_{state}", {}
    if domain in _SETTERS:
        return _SETTERS[domain][0], {_SETTERS[domain][1]: state}
    if domain == "input_button":
        return "press", {}
    if domain == "input_datetime":
        return "set_datetime", {
            "".join(each for each in ("date", "time") if old.attributes[f"has_{each}"]): state
        }
    if domain == "timer" and state == "active":
        end = dt_util.parse_datetime(str(values.get("finishes_at")))
        # A timer counts from the last whole second.
        return "start", {"duration": end - dt_util.utcnow().replace(microsecond=0)} if end else {}
    return ({"idle": "cancel", "paused": "pause"}.get(state, state), {}) if domain == "timer" else None


def with_position(hass: HomeAssistant, domain: str, values: Values) -> Values:
    """Add the zone and the coordinates that go with a person's or a tracker's new state."""
    state = values.get("state", STATE_UNKNOWN)
    if domain not in ("device_tracker", "person") or state in (STATE_UNAVAILABLE, STATE_UNKNOWN):
        return values
    zones = {each.name: each for each in hass.states.async_all("zone")}
    zone = hass.states.get("zone.home") if state == STATE_HOME else zones.get(state)
    home = {"latitude": hass.config.latitude, "longitude": hass.config.longitude}
    # A degree is about a hundred kilometres.
    away = home | {"latitude": home["latitude"] + (-1 if home["latitude"] > 0 else 1)}
    position = {key: zone.attributes.get(key, away[key]) for key in home} if zone else away
    return {**position, "gps_accuracy": 0, "in_zones": [zone.entity_id] if zone else [], **values}
