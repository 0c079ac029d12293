"""Lists the entity attributes, such as `min` and `max`, against which Home Assistant checks a call."""

from typing import NamedTuple

from homeassistant.const import MAJOR_VERSION, MINOR_VERSION

CAPABILITIES: dict[str, tuple[str, ...]] = {
    "climate": ("hvac_modes", "preset_modes", "fan_modes", "swing_modes", "min_temp", "max_temp"),
    "event": ("event_types",),
    "fan": ("preset_modes",),
    "humidifier": ("available_modes", "min_humidity", "max_humidity"),
    "input_number": ("min", "max"),
    # An input text's pattern is enforced since 2026.12.
    "input_text": ("min", "max", "pattern")
    if (MAJOR_VERSION, MINOR_VERSION) >= (2026, 12)
    else ("min", "max"),
    "number": ("min", "max"),
    "water_heater": ("operation_list",),
}
"""The attributes that `Entity.capabilities` keeps, by domain."""


class FieldLimit(NamedTuple):
    """A field of a call and the attributes that limit it: a list, a pattern, or a minimum and maximum."""

    field: str
    attributes: tuple[str, ...]
    is_length: bool = False
    """Whether the minimum and maximum limit the length of a text."""


_OPTION = (FieldLimit("option", ("options",)),)
_VALUE = (FieldLimit("value", ("min", "max")),)
_PRESET = (FieldLimit("preset_mode", ("preset_modes",)),)
_TEMPERATURES = ("temperature", "target_temp_low", "target_temp_high")

LIMITS: dict[str, tuple[FieldLimit, ...]] = {
    "climate.set_fan_mode": (FieldLimit("fan_mode", ("fan_modes",)),),
    "climate.set_hvac_mode": (FieldLimit("hvac_mode", ("hvac_modes",)),),
    "climate.set_preset_mode": _PRESET,
    "climate.set_swing_mode": (FieldLimit("swing_mode", ("swing_modes",)),),
    "climate.set_temperature": tuple(FieldLimit(field, ("min_temp", "max_temp")) for field in _TEMPERATURES),
    "fan.set_preset_mode": _PRESET,
    "fan.turn_on": _PRESET,
    "humidifier.set_humidity": (FieldLimit("humidity", ("min_humidity", "max_humidity")),),
    "input_number.set_value": _VALUE,
    "input_select.select_option": _OPTION,
    "input_text.set_value": (
        FieldLimit("value", ("min", "max"), is_length=True),
        FieldLimit("value", ("pattern",)),
    ),
    "number.set_value": _VALUE,
    "select.select_option": _OPTION,
    "water_heater.set_operation_mode": (FieldLimit("operation_mode", ("operation_list",)),),
}
"""The field limits that Home Assistant checks for each action before the entity gets the call."""
