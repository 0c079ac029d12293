"""Reads the features, modes and ranges that entities support, leaving out those that change at run time."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import ref

from homeassistant.const import ATTR_SUPPORTED_FEATURES, STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers.entity import Entity as LiveEntity
from homeassistant.util.unit_conversion import TemperatureConverter

from ..engine.domains.capabilities import CAPABILITIES
from ..engine.model.home import Entity
from .ha_internals import private_attributes

# A humidifier's mode goes to the device unchecked.
_UNCHECKED = frozenset({"available_modes"})
TEMPERATURES = ("min_temp", "max_temp")
# Their features follow what is playing, or which members are available.
_CHANGING_FEATURES = frozenset({"media_player", "group"})
_NOT_NUMBERS = frozenset({"date", "enum", "timestamp", "uptime"})


def capabilities(domain: str, attributes: Mapping[str, Any]) -> dict[str, Any]:
    """Return the attributes listed in `CAPABILITIES` as plain values, skipping any of the wrong type."""
    found: dict[str, Any] = {}
    for key in CAPABILITIES.get(domain, ()):
        value = None if key in _UNCHECKED else attributes.get(key)
        if key.startswith(("min", "max")):
            if isinstance(value, int | float) and not isinstance(value, bool):
                found[key] = float(value)
        elif key == "pattern":
            found |= {key: str(value)} if value else {}
        elif value and isinstance(value, list | tuple) and all(isinstance(each, str) for each in value):
            found[key] = tuple(map(str, value))
    return found


def is_numeric(attributes: Mapping[str, Any]) -> bool:
    """Whether a sensor's attributes show that its state is a number."""
    # A device class alone does not count, since it may be one that Home Assistant does not know.
    measures = attributes.get("unit_of_measurement") or attributes.get("state_class")
    return bool(measures) and str(attributes.get("device_class")) not in _NOT_NUMBERS


class _CachedValues(NamedTuple):
    live: ref[LiveEntity]
    values: dict[str, Any]
    """The entity's capabilities and features. A value that has been seen to change is None."""


class CapabilityCache:
    """Remembers capabilities between checks, to keep them during an outage and to notice changes."""

    def __init__(self, hass: HomeAssistant) -> None:
        self.unseen: set[str] = set()
        """The unavailable entities whose capabilities cannot be read until they are available."""
        self._hass = hass
        self._seen: dict[str, _CachedValues] = {}

    def add_to(self, entity: Entity, entity_id: str, state: State | None) -> Entity:
        """Return the entity with its `features`, `capabilities` and `numeric` filled in."""
        domain = entity_id.partition(".")[0]
        live = private_attributes.live_entity(self._hass, domain, entity_id)
        if domain == "sensor":
            return entity._replace(numeric=private_attributes.must_be_numeric(live)) if live else entity
        self.unseen.discard(entity_id)
        if state is None or state.state == STATE_UNAVAILABLE:
            seen = self._seen.get(entity_id)
            has_any = state and (domain in CAPABILITIES or ATTR_SUPPORTED_FEATURES in state.attributes)
            if has_any and seen is None:
                self.unseen.add(entity_id)
            values = seen.values if seen else {}
        elif live:
            values = self._stable_values(entity_id, domain, live)
        else:
            values = capabilities(domain, state.attributes)
            features = state.attributes.get(ATTR_SUPPORTED_FEATURES)
            if isinstance(features, int) and domain not in _CHANGING_FEATURES and not entity.members:
                values[ATTR_SUPPORTED_FEATURES] = int(features)
        values = {key: value for key, value in values.items() if value is not None}
        if not values:
            return entity
        supported = values.pop(ATTR_SUPPORTED_FEATURES, None)
        return entity._replace(features=supported, capabilities=values or None)

    def keep_only(self, present: Mapping[str, Entity]) -> None:
        """Forget the entities that are gone."""
        self.unseen &= present.keys()
        self._seen = {entity_id: seen for entity_id, seen in self._seen.items() if entity_id in present}

    def _stable_values(self, entity_id: str, domain: str, live: LiveEntity) -> dict[str, Any]:
        try:
            values = self._read(domain, live)
        except Exception:  # An integration's property can raise anything.
            values = {}
        seen = self._seen.get(entity_id)
        # A reload makes a new object. Only a helper is edited in place.
        if seen and seen.live() is live and not domain.startswith("input_"):
            changed = (key for key, value in seen.values.items() if values.get(key) != value)
            values |= dict.fromkeys(changed)
        if values or seen or domain in CAPABILITIES:
            self._seen[entity_id] = _CachedValues(ref(live), values)
        return values

    def _read(self, domain: str, live: LiveEntity) -> dict[str, Any]:
        """Read capabilities from the entity object, since `customize` can put anything in its state."""
        values = capabilities(domain, live.capability_attributes or {}) if domain in CAPABILITIES else {}
        system_unit = self._hass.config.units.temperature_unit
        for key, widest in zip(TEMPERATURES, (min, max), strict=True):
            # The state shows them rounded. Which of the two a call is held to depends on the release.
            if (shown := values.pop(key, None)) is not None and private_attributes.is_stored(live, key):
                native = getattr(live, "native_temperature_unit", None)
                unit = native or getattr(live, "temperature_unit", None)
                exact = TemperatureConverter.convert(getattr(live, key), unit, system_unit)
                values[key] = widest(shown, float(round(exact, 6)))
        changing = domain in _CHANGING_FEATURES or live.platform.platform_name in _CHANGING_FEATURES
        if not changing and private_attributes.is_stored(live, ATTR_SUPPORTED_FEATURES):
            values[ATTR_SUPPORTED_FEATURES] = int(live.supported_features or 0)
        return values
