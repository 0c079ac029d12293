"""Works out which states and attributes a scene sets on each of its entities."""

from typing import Any

from ..logic.formulas import STATE
from ..logic.value_sets import DOWN
from ..templates.evaluate.symbols import UNDEFINED, options
from .actions import ACTIONS, PropertyWrite, tint
from .coercion import coerced

# Home Assistant has no `reproduce_state` for these, so a scene passes over them.
IGNORED = frozenset({"button", "date", "datetime", "input_button", "lawn_mower", "siren", "time", "valve"})

# The attributes that a scene restores, beside the state, and only while the entity is not off.
_ATTRIBUTES = {
    "climate": ("temperature", "target_temp_low", "target_temp_high", "preset_mode", "fan_mode"),
    "cover": ("current_position", "current_tilt_position"),
    "fan": ("percentage", "preset_mode"),
    "humidifier": ("humidity", "mode"),
    "light": ("brightness", "effect"),
    "media_player": ("volume_level", "source"),
    "water_heater": ("temperature",),
}
# By colour mode, in the order in which Home Assistant looks when a scene names no mode.
_COLORS = {
    "hs": "hs_color",
    "color_temp": "color_temp_kelvin",
    "rgb": "rgb_color",
    "rgbw": "rgbw_color",
    "rgbww": "rgbww_color",
    "xy": "xy_color",
}


def scene_writes(domain: str, setting: Any) -> list[PropertyWrite]:
    """Return the state and attributes that a scene's entry for one entity sets."""
    values = setting if isinstance(setting, dict) else {"state": setting}
    state = values.get("state", UNDEFINED)
    if isinstance(state, bool):
        state = "on" if state else "off"
    if domain not in ACTIONS or domain in IGNORED or any(value in DOWN for _, value in options(state)):
        return []
    writes = [PropertyWrite(STATE, state)]
    if state == "off":
        return writes
    names = _ATTRIBUTES.get(domain, ())
    writes += [PropertyWrite(name, values[name]) for name in names if values.get(name) is not None]
    if domain == "light" and (color := _color(values)):
        writes += [PropertyWrite(color, coerced(color, values[color])), tint(color)]
    return writes


def _color(values: dict[str, Any]) -> str | None:
    """Return the colour attribute that a scene sends. A saved scene holds its colour in every form."""
    mode = values.get("color_mode")
    names = _COLORS.values() if mode in (None, "unknown") else [_COLORS.get(str(mode), "")]
    return next((name for name in names if values.get(name) is not None), None)


def compared_writes(domain: str, writes: list[PropertyWrite]) -> list[PropertyWrite] | None:
    """Return the writes that a scene compares before it sends a command, or None if it always sends one."""
    names = {write.attribute for write in writes}
    if domain == "light" and writes and writes[0].value != "off" and "brightness" not in names:
        return None  # A lit lamp has a brightness, and so differs from the scene.
    return [write for write in writes if write.attribute != "tint"]
