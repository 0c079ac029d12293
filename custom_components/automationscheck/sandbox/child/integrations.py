"""Lists the only integrations that the child may load. None of them talks to a device or a network."""

DEVICE_DOMAINS = frozenset(
    {
        *("alarm_control_panel", "button", "climate", "cover", "date", "datetime", "fan", "humidifier"),
        *("lawn_mower", "light", "lock", "media_player", "number", "remote", "select", "siren", "switch"),
        *("text", "time", "vacuum", "valve", "water_heater"),
    }
)
"""The domains whose entities get a stand-in that answers commands."""

ENTITY_DOMAINS = DEVICE_DOMAINS | {"binary_sensor", "device_tracker", "event", "sensor", "update", "weather"}
"""The domains in which a template, a group or a helper may make an entity."""

INPUT_HELPERS = frozenset(
    {
        *("counter", "input_boolean", "input_button", "input_datetime", "input_number", "input_select"),
        *("input_text", "schedule", "timer"),
    }
)

CLOCK_HELPERS = frozenset({"derivative", "integration", "sun", "time_date", "tod", "utility_meter"})
"""The integrations whose entities change as time passes."""

HELPERS = CLOCK_HELPERS | {
    *("bayesian", "generic_hygrostat", "generic_thermostat", "group", "min_max", "switch", "switch_as_x"),
    *("template", "threshold"),
}
"""The integrations that make entities from other entities or from the time, without the recorder."""

_TRIGGERS_AND_CONDITIONS = frozenset(
    {
        *("air_quality", "battery", "device_automation", "door", "doorbell", "garage_door", "gate"),
        *("geo_location", "humidity", "illuminance", "moisture", "motion", "occupancy", "power", "tag"),
        *("temperature", "vibration", "window"),
    }
)

ALLOWED = frozenset(
    {
        *("automation", "blueprint", "homeassistant", "persistent_notification", "person", "scene", "script"),
        *("trace", "zone"),
        *ENTITY_DOMAINS,
        *INPUT_HELPERS,
        *HELPERS,
        *_TRIGGERS_AND_CONDITIONS,
    }
)
