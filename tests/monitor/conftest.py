"""A house whose automations really run, on a clock that the test moves."""

import asyncio
from datetime import timedelta

from homeassistant.core import Context, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util
from homeassistant.util.yaml import parse_yaml
import pytest
from pytest_homeassistant_custom_component.common import async_fire_time_changed_exact


class Stage:
    """Its switches report when `report` is called, as devices do a moment after a command."""

    def __init__(self, house, freezer):
        self.house, self.hass, self.freezer = house, house.hass, freezer
        self.reports = []
        self.error = None
        self.dimmed = None
        """The context of the last call to a light, which it keeps for whatever it reports next."""
        for service in ("turn_on", "turn_off", "toggle"):
            self.hass.services.async_register("switch", service, self._command)
        self.hass.services.async_register("light", "turn_on", self._dim)
        self.hass.services.async_register("notify", "phone", self._notify)
        self.hass.states.async_set("switch.relay", "off")
        self.hass.states.async_set("sensor.which", "input_boolean.lamp")

    @callback
    def _command(self, call):
        for entity_id in call.data["entity_id"]:
            was_on = self.hass.states.is_state(entity_id, "on")
            on = not was_on if call.service == "toggle" else call.service == "turn_on"
            self.reports.append((entity_id, "on" if on else "off", call.context))

    @callback
    def _dim(self, call):
        self.dimmed = call.context

    @callback
    def _notify(self, call):
        if self.error:
            raise HomeAssistantError(self.error)

    async def start(self, automations, scripts=None, **options):
        if scripts:
            await self.house.load(scripts, "script")
        await self.house.load(parse_yaml(automations) if isinstance(automations, str) else automations)
        await self.house.install(show_notes=True, **options)

    async def still(self):
        """Unlike `async_block_till_done`, this does not wait for a delay to end."""
        for _ in range(40):
            await asyncio.sleep(0)

    async def wait(self, seconds):
        self.freezer.tick(timedelta(seconds=seconds))
        async_fire_time_changed_exact(self.hass, dt_util.utcnow())
        await self.still()

    async def set(self, entity_id, state, user_id=None, context=None, **attributes):
        self.freezer.tick(timedelta(milliseconds=1))
        context = context or Context(user_id=user_id)
        if entity_id.startswith("input_boolean."):
            data = {"entity_id": entity_id}
            await self.hass.services.async_call("input_boolean", f"turn_{state}", data, True, context)
        else:
            self.hass.states.async_set(entity_id, str(state), attributes, context=context)
        await self.still()

    async def open_door(self, times=1, **details):
        for _ in range(times):
            await self.set("input_boolean.door", "off")
            await self.set("input_boolean.door", "on", **details)

    async def report(self, rounds=1, **attributes):
        for number in range(rounds):
            reports, self.reports = self.reports, []
            for entity_id, state, context in reports:
                await self.set(entity_id, state, context=context, **dict.fromkeys(attributes, number))

    async def findings(self, *types):
        found = (await self.house.ask("run"))["findings"]
        return [each for each in found if not types or each["type"] in types]

    async def seen(self):
        """The type, severity, source and count of each finding that was seen."""
        found = await self.findings()
        return [(f["type"], f["severity"], f["source"], f["seen"]["count"]) for f in found if f["seen"]]

    async def why(self, entity_id, **data):
        return await self.house.ask("why", entity_id=entity_id, **data)


@pytest.fixture
async def stage(freezer, house):
    await house.hass.config.async_set_time_zone("UTC")
    freezer.move_to(dt_util.utcnow().replace(hour=22, minute=10, second=0, microsecond=0) + timedelta(days=1))
    for entity_id in ("input_boolean.door", "input_boolean.lamp", "input_select.mode"):
        er.async_get(house.hass).async_update_entity(entity_id, name=entity_id.partition(".")[2])
    yield Stage(house, freezer)
    await house.call("automation.turn_off", entity_id="all")
    await house.call("script.turn_off", entity_id="all")
