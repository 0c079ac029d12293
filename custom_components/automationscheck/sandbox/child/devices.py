"""Stand-in devices on Home Assistant's real entity classes, so that its own code validates each call.

Like hardware, a stand-in reports its new state after the command has returned.
"""

from collections.abc import Callable
from datetime import timedelta
from functools import cache
from importlib import import_module
import logging
from typing import Any, ClassVar, NamedTuple

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_platform import EntityPlatform

from .device_commands import DEVICE_COMMANDS, ONLY_WHILE_ON, DeviceCommand, Values

_CLASSES = {"datetime": "DateTime", "vacuum": "StateVacuum"}
# The properties whose name differs from that of the attribute that shows them.
_PROPERTIES = {
    "climate": {"state": "hvac_mode", "temperature": "target_temperature"},
    "cover": {
        "current_position": "current_cover_position",
        "current_tilt_position": "current_cover_tilt_position",
    },
    "number": {"min": "native_min_value", "max": "native_max_value", "step": "native_step"},
    "select": {"state": "current_option"},
    "text": {"min": "native_min", "max": "native_max"},
    "valve": {"current_position": "current_valve_position"},
}
# A number's state is already in the unit that is shown, so nothing must convert it.
_NOT_PROPERTIES = frozenset({"device_class", "supported_features", "unit_of_measurement"})
_KEPT_WHILE_UNAVAILABLE = (
    "device_class",
    "friendly_name",
    "icon",
    "supported_features",
    "unit_of_measurement",
)


class _AnyOption(list[str]):
    """The options of a device of which nothing is known. It accepts any."""

    def __contains__(self, _: object) -> bool:
        return True


_MODES = (
    "available_modes",
    "fan_modes",
    "operation_list",
    "options",
    "preset_modes",
    "source_list",
    "swing_modes",
)
# The command line may know nothing of a device, which must not make a call fail.
_ASSUMED: Values = {
    **{key: _AnyOption([""]) for key in _MODES},
    "hvac_modes": ["off", "heat", "cool", "heat_cool", "auto", "dry", "fan_only"],
    "supported_color_modes": ["color_temp", "hs"],
    "code_arm_required": False,
    "min_temp": -1000,
    "max_temp": 1000,
    "native_min_value": -1e12,
    "native_max_value": 1e12,
}


class SentCommand(NamedTuple):
    """A command that a device has received and not yet answered."""

    device: StandIn
    changes: Values
    context: Context | None

    def answer(self) -> None:
        """Have the device report the result, unless it has dropped out meanwhile."""
        if self.device.available:
            self.device.report(self.changes, self.context)


class StandIn(Entity):
    """A device that keeps the attributes of the real one, and writes its own state."""

    domain: ClassVar[str]
    features: ClassVar[Any]
    _attr_should_poll = False

    def __init__(self, entity_id: str, values: Values, send: Callable[[SentCommand], None]) -> None:
        self.entity_id, self.values, self.send = entity_id, values, send

    def join(self, hass: HomeAssistant, platform: EntityPlatform) -> None:
        """Become the target of the domain's actions. The platform's own way would rewrite the registry."""
        self.add_to_platform_start(hass, platform, None)
        platform.domain_entities[self.entity_id] = self
        self._update_properties()
        if entry := er.async_get(hass).async_get(self.entity_id):
            self.registry_entry = entry
            if self.domain in ("alarm_control_panel", "lock"):
                self.async_registry_entry_updated()  # This reads the default code.

    def report(self, changes: Values, context: Context | None = None) -> None:
        """Change the state or attributes."""
        self.values = self.values | changes
        self._update_properties()
        shown = dict(self.values)
        state = str(shown.pop("state"))
        if state == STATE_UNAVAILABLE:
            kept = (*_KEPT_WHILE_UNAVAILABLE, *_ASSUMED, "min", "max")
            shown = {key: value for key, value in shown.items() if key in kept}
        elif state == "off":
            shown |= {key: None for key in ONLY_WHILE_ON.get(self.domain, ()) if key in shown}
        self.hass.states.async_set(self.entity_id, state, shown, context=context)

    def _update_properties(self) -> None:
        """Set the properties from which Home Assistant's handlers validate, toggle and step."""
        values, names = self.values, _PROPERTIES.get(self.domain, {})
        state, features = values["state"], values.get("supported_features")
        properties = {
            names.get(key, key): value for key, value in values.items() if key not in _NOT_PROPERTIES
        }
        properties = _ASSUMED | properties
        if state == "off" and self.domain in ONLY_WHILE_ON:
            properties |= dict.fromkeys(ONLY_WHILE_ON[self.domain])
        properties |= {
            "available": state != STATE_UNAVAILABLE,
            "is_on": state == "on",
            **{f"is_{each}": state == each for each in ("closed", "closing", "locked", "opening")},
            "reports_position": "current_position" in values,
            "speed_count": round(100 / (values.get("percentage_step") or 1)),
            "supported_features": ~self.features(0) if features is None else self.features(features),
            # Since 2026.12, the unit is under the second name.
            **dict.fromkeys(
                ("temperature_unit", "native_temperature_unit"), self.hass.config.units.temperature_unit
            ),
        }
        for name, value in properties.items():
            setattr(self, f"_attr_{name}", value)

    def _async_write_ha_state(self) -> None:
        """Write nothing, since the properties do not know all of the real device's attributes."""


def _method(command: DeviceCommand) -> Any:
    async def carry_out(self: StandIn, *given: Any, **named: Any) -> None:
        self.send(SentCommand(self, command(self.values, *given, **named), self._context))

    return carry_out


@cache
def stand_in_class(domain: str) -> type[StandIn]:
    """Return the class of a domain's stand-ins. This imports the domain."""
    module, name = import_module(f"homeassistant.components.{domain}"), domain.title().replace("_", "")
    methods = {f"async_{key}": _method(command) for key, command in DEVICE_COMMANDS[domain].items()}
    real = getattr(module, f"{_CLASSES.get(domain, name)}Entity")
    features = getattr(module, f"{name}EntityFeature", int)
    return type(f"{name}StandIn", (StandIn, real), methods | {"domain": domain, "features": features})


def add_stand_ins(
    hass: HomeAssistant, domain: str, devices: dict[str, Values], send: Callable[[SentCommand], None]
) -> dict[str, StandIn]:
    """Add stand-ins with these values to a domain that is set up. Their states are not written."""
    platform = EntityPlatform(
        hass=hass,
        logger=logging.getLogger(__name__),
        domain=domain,
        platform_name="stand_in",
        platform=None,
        scan_interval=timedelta.max,
        entity_namespace=None,
    )
    added = {name: stand_in_class(domain)(name, values, send) for name, values in devices.items()}
    for each in added.values():
        each.join(hass, platform)
    return added
