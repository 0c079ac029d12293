"""What an entity says it can take, in the attributes that Home Assistant checks a call against."""

CAPABILITIES: dict[str, tuple[str, ...]] = {
    "climate": ("hvac_modes", "preset_modes", "fan_modes", "swing_modes", "min_temp", "max_temp"),
    "event": ("event_types",),
    "fan": ("preset_modes",),
    "humidifier": ("available_modes", "min_humidity", "max_humidity"),
    "input_number": ("min", "max"),
    "number": ("min", "max"),
    "water_heater": ("operation_list",),
}
"""By domain, the attributes that `Entity.capabilities` keeps."""
