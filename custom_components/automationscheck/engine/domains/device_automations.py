"""Rewrites device triggers, conditions and actions as the plain ones that they stand for."""

from typing import Any

from homeassistant.components.binary_sensor.device_condition import IS_ON
from homeassistant.components.binary_sensor.device_trigger import TURNED_ON

from ..config.tree_nodes import Config
from ..model.catalog import Catalog
from .states import domain_of

NOT_IN_STATE = "not in state"
"""The condition type that stands for a state condition inside a `not`."""
# The device trigger types that are not simply the name of their state.
_STATES = {"turned_on": "on", "turned_off": "off", "opened": "open"}
_ATTRIBUTES = {
    "current_humidity_changed": "current_humidity",
    "current_temperature_changed": "current_temperature",
    "position": "current_position",
    "target_humidity_changed": "humidity",
    "tilt_position": "current_tilt_position",
}
# Types that take the value from a field: the field, and the attribute it is compared with.
_FIELDS = {
    "is_hvac_mode": ("hvac_mode", None),
    "is_mode": ("mode", "mode"),
    "is_preset_mode": ("preset_mode", "preset_mode"),
    "selected_option": ("option", None),
}
_ACTIONS: dict[tuple[str, str], tuple[str, dict[str, Any]]] = {
    ("cover", "close"): ("close_cover", {}),
    ("cover", "close_tilt"): ("close_cover_tilt", {}),
    ("cover", "open"): ("open_cover", {}),
    ("cover", "open_tilt"): ("open_cover_tilt", {}),
    ("cover", "set_position"): ("set_cover_position", {}),
    ("cover", "set_tilt_position"): ("set_cover_tilt_position", {}),
    ("cover", "stop"): ("stop_cover", {}),
    ("light", "brightness_decrease"): ("turn_on", {"brightness_step_pct": -10}),
    ("light", "brightness_increase"): ("turn_on", {"brightness_step_pct": 10}),
    ("light", "flash"): ("turn_on", {}),
    ("vacuum", "clean"): ("start", {}),
    ("vacuum", "dock"): ("return_to_base", {}),
}
# The integrations whose device triggers call their platform "device". Others keep that of a plain trigger.
_DEVICE_PLATFORMS = frozenset(
    {
        "binary_sensor", "bthome", "button", "deconz", "lcn", "lutron_caseta", "nest", "netatmo", "rfxtrx",
        "sensor", "shelly", "tasmota", "wemo", "xiaomi_ble", "yolink", "zha", "zwave_js",
    }
)  # fmt: skip


def platform(config: Config) -> str | None:
    """Return the `trigger.platform` of an integration's own device trigger, or None if it is not known."""
    domain = config.get("domain")
    return "mqtt" if domain == "mqtt" else "device" if domain in _DEVICE_PLATFORMS else None


def is_mqtt(kind: str, config: Config) -> bool:
    """Whether a trigger is an MQTT device trigger."""
    return kind == "device" and config.get("domain") == "mqtt"


def mqtt_identity(config: Config) -> Config:
    """Return the settings that identify an MQTT device trigger. The old `discovery_id` is not one of them."""
    return {key: str(config.get(key)) for key in ("domain", "device_id", "type", "subtype")}


def mqtt_payload(config: Config) -> str | None:
    """Return the payload of a Zigbee2MQTT `action` trigger, which is its subtype, or None for others."""
    return str(config.get("subtype")) if config.get("type") == "action" else None


def _entity(config: Config, catalog: Catalog) -> str | None:
    """Return the entity id, if the configuration belongs to its domain and not to an integration (ZHA)."""
    found = catalog.entity_ids(config.get("entity_id"))
    return found[0] if found and domain_of(found[0]) == config.get("domain") else None


def _numeric(config: Config, kind: str) -> dict[str, Any] | None:
    if config["domain"] == "sensor" or kind in _ATTRIBUTES:
        return {"attribute": _ATTRIBUTES.get(kind) if config["domain"] != "sensor" else None}
    return None


def plain_trigger(config: Config, catalog: Catalog) -> tuple[str, Config] | None:
    """Return the type and settings of the plain trigger that a device trigger attaches, if known."""
    if (entity_id := _entity(config, catalog)) is None:
        return None
    kind, plain = str(config.get("type")), {**config, "entity_id": entity_id}
    if (numeric := _numeric(config, kind)) is not None:
        return "numeric_state", plain | numeric
    if config["domain"] == "binary_sensor":
        return "state", plain | {"to": "on" if kind in TURNED_ON else "off"}
    if kind in ("enters", "leaves"):
        return "zone", plain | {"event": kind.removesuffix("s")}
    if kind in ("changed_states", "current_option_changed", "hvac_mode_changed"):
        return "state", {"to": None} | plain
    if kind == "pressed":
        return "state", plain
    return "state", plain | {"to": _STATES.get(kind, kind)}


def plain_condition(config: Config, catalog: Catalog) -> tuple[str, Config] | None:
    """Return the type and settings of the plain condition that a device condition tests, if known."""
    if (entity_id := _entity(config, catalog)) is None:
        return None
    kind, plain = str(config.get("type")), {**config, "entity_id": entity_id}
    name = kind.removeprefix("is_")
    if (numeric := _numeric(config, name)) is not None:
        return "numeric_state", plain | numeric
    if config["domain"] == "binary_sensor":
        return "state", plain | {"state": "on" if kind in IS_ON else "off"}
    if kind in _FIELDS:
        key, attribute = _FIELDS[kind]
        return "state", plain | {"state": config.get(key), "attribute": attribute}
    if kind == "is_not_home":
        return NOT_IN_STATE, plain | {"state": "home"}
    return "state", plain | {"state": ["cleaning", "returning"] if kind == "is_cleaning" else name}


def plain_action(config: Config) -> dict[str, Any]:
    """Return the action call that a device action makes."""
    domain, kind = str(config.get("domain")), str(config.get("type"))
    default = f"alarm_{kind}" if domain == "alarm_control_panel" else kind
    name, data = _ACTIONS.get((domain, kind), (default, {}))
    fields = {key: value for key, value in config.items() if key != "device_id"}
    if kind == "set_tilt_position":
        fields["tilt_position"] = fields.get("position")
    return {"action": f"{domain}.{name}", "data": fields | data}
