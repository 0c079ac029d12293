"""Builds a firing's `trigger` variable. `tests/engine/test_trigger_variable.py` compares it with HA's."""

from datetime import timedelta
from typing import Any

from ...config.tree_nodes import Config, Node
from ...domains import device_automations
from ...logic.formulas import AFTER, BEFORE, HELD, NOW, Var
from ...logic.special_variables import EVENT
from ...logic.value_sets import is_number
from ...model.behaviour import Firing
from ...near_matches import nearest
from ...templates.evaluate.base import UnreadableError
from ...templates.evaluate.symbols import Handle, Now, Record, Ref, unknown
from ..conditions.reader import identity

_CHANGE = frozenset({"entity_id", "from_state", "to_state"})
_PURPOSE = _CHANGE | {"for"}
# What each type of trigger can give, beside the keys that all have.
_KEYS: dict[str, frozenset[str]] = {
    "event": frozenset({"event"}),
    "homeassistant": frozenset({"event"}),
    "mqtt": frozenset({"topic", "payload", "payload_json", "qos"}),
    "numeric_state": _PURPOSE | {"above", "below"},
    "state": _PURPOSE | {"attribute"},
    "sun": frozenset({"event", "offset"}),
    "sun.sunrise": frozenset(),
    "sun.sunset": frozenset(),
    "tag": frozenset({"event"}),
    "template": _PURPOSE,
    "time": frozenset({"entity_id", "now"}),
    "time_pattern": frozenset({"now"}),
    "webhook": frozenset({"webhook_id", "json", "data", "query"}),
    "zone": _CHANGE | {"event", "zone"},
}
# Keys of a state or an event that templates often look up on the trigger by mistake.
_MISPLACED = (
    "attributes",
    "event_data",
    "event_type",
    "friendly_name",
    "name",
    "new_state",
    "old_state",
    "state",
)
# Only these and their near misses are ever taken for undefined: a later release may add others.
_CONFIRMED = frozenset(_MISPLACED).union(*_KEYS.values())
# These keys describe the trigger and not the event, so two triggers do not share them.
_OWN = frozenset({"above", "below", "description", "for", "platform", "webhook_id"})
_SOMETIMES = frozenset({"payload_json", "json", "data"})
_NAMED_PLATFORMS = frozenset({*_KEYS, "calendar", "conversation", "geo_location", "persistent_notification"})


class _TriggerVariable(Record):
    """The `trigger` variable: it stores the known values, and creates symbols for other keys on demand."""

    __slots__ = ("config", "given", "is_device_message")
    shape = "trigger"

    config: Config
    given: frozenset[str] | None
    """The keys that this type of trigger provides, or None if it may provide any."""
    is_device_message: bool

    def _lacks(self, key: object) -> bool:
        if self.given is None or key in self.given:
            return False
        return key in _CONFIRMED or (isinstance(key, str) and nearest(key, self.given) is not None)

    def __missing__(self, key: str) -> Any:
        if self._lacks(key):
            raise KeyError(key)
        if key == "now" and self.given:
            return Now(NOW)
        # What a device sends is set by its discovery message, so not every value can occur.
        if key in _OWN or (self.is_device_message and key in _KEYS["mqtt"]):
            return unknown(("trigger", key, identity(self.config)))
        return Ref(Var(EVENT, key))

    def __contains__(self, key: object) -> bool:
        if super().__contains__(key) or (key in (self.given or ()) and key not in _SOMETIMES):
            return True
        if self._lacks(key):
            return False
        raise UnreadableError


def trigger_variable(firing: Firing, trigger: Node) -> Record:
    """Return a firing's `trigger` variable. Only keys that its type is known to lack are undefined."""
    config, kind = trigger.config, trigger.kind
    data = _TriggerVariable(
        id=str(config.get("id", firing.index)), idx=str(firing.index), alias=config.get("alias")
    )
    data.config, data.is_device_message = config, device_automations.is_mqtt(kind, config)
    if platform := _platform(firing, kind, config):
        data["platform"] = platform
    if data.is_device_message:
        data.given = _KEYS["mqtt"]
        if (payload := device_automations.mqtt_payload(config)) is not None:
            data["payload"] = payload
    elif firing.kind:
        plain = firing.kind if kind == "device" else kind
        data.given = _KEYS.get(plain, _PURPOSE)
        data.update((key, value) for key, value in _values(firing, plain).items() if key in data.given)
    else:
        data.given = None
    return data


def _platform(firing: Firing, kind: str, config: Config) -> str | None:
    if kind == "device":
        return "device" if firing.kind else device_automations.platform(config)
    return kind if "." in kind or kind in _NAMED_PLATFORMS else None


def _values(firing: Firing, kind: str) -> dict[str, Any]:
    settings, (channel, name) = firing.settings, firing.channel
    match kind:
        case "event" | "tag":
            return {"event": Handle("event", known=firing)}
        case "homeassistant":
            return {"event": name}
        case "mqtt":
            return {} if {"+", "#"} & set(name) else {"topic": name}
        case "sun":
            return {"event": settings["event"], "offset": timedelta(seconds=settings["offset"])}
        case "time":
            return {"entity_id": firing.subject}
    if channel != "state":
        return {}
    values: dict[str, Any] = {
        "entity_id": name,
        "from_state": Handle("state", name, BEFORE),
        "to_state": Handle("state", name, HELD if firing.hold else AFTER, firing),
        "attribute": settings.get("attribute"),
    }
    if kind == "zone":
        values |= {"event": settings["event"], "zone": Handle("state", settings["zone"])}
    if settings.get("for") is None:
        values["for"] = None
    elif not isinstance(firing.hold, str):
        values["for"] = timedelta(seconds=firing.hold)
    for key in ("above", "below"):
        if (bound := settings.get(key)) is None or is_number(bound):
            values[key] = bound
    return values
