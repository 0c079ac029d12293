"""Connects the judge to the sandbox's devices and clock. Commands wait until the judge delivers them."""

from dataclasses import dataclass, field
from time import time

from homeassistant.setup import async_setup_component

from custom_components.automationscheck.sandbox.child.clock import Clock
from custom_components.automationscheck.sandbox.child.devices import SentCommand, add_stand_ins

DAY = 86_400
# More turns of the event loop than any chain of runs in these homes takes.
_TURNS = 40
ATTRIBUTES = {
    "switch": {},
    "light": {"supported_features": 0, "supported_color_modes": ["brightness"], "brightness": 255},
    "cover": {"supported_features": 3},
    "select": {},
}


@dataclass
class Wire:
    pending: list[SentCommand] = field(default_factory=list)
    sent: list[SentCommand] = field(default_factory=list)

    def send(self, command):
        self.pending.append(command)
        self.sent.append(command)

    async def connect(self, hass, entity_id, states):
        """Add a device that has the first of these states."""
        domain, name = entity_id.split(".")
        await async_setup_component(hass, domain, {})
        values = {"state": states[0], "friendly_name": name.replace("_", " "), **ATTRIBUTES[domain]}
        values |= {"options": states} if domain == "select" else {}
        device = add_stand_ins(hass, domain, {entity_id: values}, self.send)[entity_id]
        device.report({})
        return device


class DayClock(Clock):
    """It begins at the next midnight."""

    def __init__(self, hass):
        super().__init__(hass.loop, time() // DAY * DAY + DAY, _TURNS)

    def skip_to(self, second_of_day):
        """The next time that it is so late. Nothing that matters may be waiting."""
        self.elapsed += (second_of_day - self.elapsed) % DAY
