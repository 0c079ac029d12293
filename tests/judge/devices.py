"""Simulated devices on Home Assistant's real entity classes.

Like hardware, a device reports its new state after the command has returned:
commands wait in `Wire.pending` until the replay delivers them.
"""

from dataclasses import dataclass, field
from typing import Any

from homeassistant.components import cover, light, select, switch
from homeassistant.core import Context


@dataclass
class Command:
    context: Context
    device: Device
    values: dict[str, Any]


@dataclass
class Wire:
    pending: list[Command] = field(default_factory=list)
    sent: list[Command] = field(default_factory=list)


class Device:
    _attr_should_poll = False
    available = property(lambda self: self.values["state"] != "unavailable")

    def __init__(self, entity_id: str, spec: dict[str, Any], wire: Wire) -> None:
        self.entity_id = self._attr_unique_id = entity_id
        self._attr_name = entity_id.split(".")[1].replace("_", " ")
        self.spec, self.wire = spec, wire
        self.values = {"state": spec["states"][0]}

    def send(self, **values: Any) -> None:
        command = Command(self._context, self, values)
        self.wire.pending.append(command)
        self.wire.sent.append(command)

    def report(self, values: dict[str, Any], context: Context) -> None:
        self.values.update(values)
        self.async_set_context(context)
        self.async_write_ha_state()


class OnOff(Device):
    is_on = property(lambda self: self.values["state"] == "on")

    async def async_turn_on(self, **_: Any) -> None:
        self.send(state="on")

    async def async_turn_off(self, **_: Any) -> None:
        self.send(state="off")


class Switch(OnOff, switch.SwitchEntity):
    pass


class Light(OnOff, light.LightEntity):
    _attr_color_mode = light.ColorMode.BRIGHTNESS
    _attr_supported_color_modes = frozenset({light.ColorMode.BRIGHTNESS})
    _attr_brightness = 255


class Cover(Device, cover.CoverEntity):
    _attr_supported_features = cover.CoverEntityFeature.OPEN | cover.CoverEntityFeature.CLOSE
    is_closed = property(lambda self: self.values["state"] == "closed")
    current_cover_position = property(lambda self: 0 if self.is_closed else 100)

    async def async_open_cover(self, **_: Any) -> None:
        self.send(state="open", position=100)

    async def async_close_cover(self, **_: Any) -> None:
        self.send(state="closed", position=0)


class Select(Device, select.SelectEntity):
    options = property(lambda self: self.spec["states"])
    current_option = property(lambda self: self.values["state"])

    async def async_select_option(self, option: str) -> None:
        self.send(state=option)


DEVICES = {"switch": Switch, "light": Light, "cover": Cover, "select": Select}
