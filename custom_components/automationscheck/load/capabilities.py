"""The features, modes and ranges that Home Assistant checks a call against, where they hold steady."""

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
_RESTLESS = frozenset({"media_player", "group"})
_NOT_NUMBERS = frozenset({"date", "enum", "timestamp", "uptime"})


def capabilities(domain: str, attributes: Mapping[str, Any]) -> dict[str, Any]:
    """Of `CAPABILITIES`, as plain values. An attribute can hold anything."""
    found: dict[str, Any] = {}
    for key in CAPABILITIES.get(domain, ()):
        value = None if key in _UNCHECKED else attributes.get(key)
        if key.startswith(("min", "max")):
            if isinstance(value, int | float) and not isinstance(value, bool):
                found[key] = float(value)
        elif value and isinstance(value, list | tuple) and all(isinstance(each, str) for each in value):
            found[key] = tuple(map(str, value))
    return found


def is_numeric(attributes: Mapping[str, Any]) -> bool:
    """For a sensor that is not running. A device class alone may be one that Home Assistant does not know."""
    measures = attributes.get("unit_of_measurement") or attributes.get("state_class")
    return bool(measures) and str(attributes.get("device_class")) not in _NOT_NUMBERS


class _Seen(NamedTuple):
    entity: ref[LiveEntity]
    values: dict[str, Any]
    """Its capabilities and features. None for one that has been seen to change."""


class CapabilityCache:
    """Remembers them from check to check, to keep them while an entity is away and to see them change."""

    def __init__(self, hass: HomeAssistant) -> None:
        self.unseen: set[str] = set()
        """The entities that could tell more once they are available."""
        self._hass = hass
        self._seen: dict[str, _Seen] = {}

    def add_to(self, known: Entity, entity_id: str, state: State | None) -> Entity:
        """The entity with its `features`, `capabilities` and `numeric`."""
        domain = entity_id.partition(".")[0]
        live = private_attributes.live_entity(self._hass, domain, entity_id)
        if domain == "sensor":
            return known._replace(numeric=private_attributes.must_be_numeric(live)) if live else known
        self.unseen.discard(entity_id)
        if state is None or state.state == STATE_UNAVAILABLE:
            seen = self._seen.get(entity_id)
            if (
                seen is None
                and state
                and (domain in CAPABILITIES or ATTR_SUPPORTED_FEATURES in state.attributes)
            ):
                self.unseen.add(entity_id)
            values = seen.values if seen else {}
        elif live:
            values = self._steady(entity_id, domain, live)
        else:
            values = capabilities(domain, state.attributes)
            features = state.attributes.get(ATTR_SUPPORTED_FEATURES)
            if isinstance(features, int) and domain not in _RESTLESS and not known.members:
                values[ATTR_SUPPORTED_FEATURES] = int(features)
        values = {key: value for key, value in values.items() if value is not None}
        if not values:
            return known
        return known._replace(features=values.pop(ATTR_SUPPORTED_FEATURES, None), capabilities=values or None)

    def keep_only(self, present: Mapping[str, Entity]) -> None:
        """Forget the entities that are gone."""
        self.unseen &= present.keys()
        self._seen = {entity_id: seen for entity_id, seen in self._seen.items() if entity_id in present}

    def _steady(self, entity_id: str, domain: str, live: LiveEntity) -> dict[str, Any]:
        try:
            values = self._read(domain, live)
        except Exception:  # An integration's property can raise anything.
            values = {}
        seen = self._seen.get(entity_id)
        # A reload makes a new object. Only a helper is edited in place.
        if seen and seen.entity() is live and domain != "input_number":
            changed = (key for key, value in seen.values.items() if values.get(key) != value)
            values |= dict.fromkeys(changed)
        if values or seen or domain in CAPABILITIES:
            self._seen[entity_id] = _Seen(ref(live), values)
        return values

    def _read(self, domain: str, live: LiveEntity) -> dict[str, Any]:
        """From the entity itself, since `customize` can put anything in its state."""
        values = capabilities(domain, live.capability_attributes or {}) if domain in CAPABILITIES else {}
        for key, widest in zip(TEMPERATURES, (min, max), strict=True) if values else ():
            # The state shows them rounded. Which of the two a call is held to depends on the release.
            if (shown := values.pop(key, None)) is not None and private_attributes.is_stored(live, key):
                unit = getattr(live, "native_temperature_unit", None) or getattr(
                    live, "temperature_unit", None
                )
                exact = TemperatureConverter.convert(
                    getattr(live, key), unit, self._hass.config.units.temperature_unit
                )
                values[key] = widest(shown, float(round(exact, 6)))
        restless = domain in _RESTLESS or live.platform.platform_name in _RESTLESS
        if not restless and private_attributes.is_stored(live, ATTR_SUPPORTED_FEATURES):
            values[ATTR_SUPPORTED_FEATURES] = int(live.supported_features or 0)
        return values
