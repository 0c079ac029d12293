"""A faulty example of docs/checks.md is clean after its fix, and then does what the fixed one does."""

import asyncio
from datetime import timedelta
from functools import partial

from homeassistant.core import callback
from homeassistant.helpers import area_registry, entity_registry
from homeassistant.helpers.target import TargetSelection, async_extract_referenced_entity_ids
from homeassistant.util import dt as dt_util
import pytest
from pytest_homeassistant_custom_component.common import async_fire_time_changed_exact

from custom_components.automationscheck.engine.checks import FIXABLE
from tests.judge.examples import example

HOUR = 3600
PORCH = "binary_sensor.porch"
AT_THE_PORCH = [{PORCH: "off", "light.porch": "off"}, {PORCH: "on"}, {PORCH: "off"}, {PORCH: "on"}]
# The fix to choose, the states at 04:00, and then each change or wait in seconds.
PLAYS = {
    "conflict": (
        "“No heat while airing” win",
        {"person.me": "away", "sensor.indoors": 10, "binary_sensor.skylight": "on", "switch.radiator": "on"},
        {"person.me": "home"},
        {"person.me": "away", "binary_sensor.skylight": "off"},
        {"person.me": "home"},
    ),
    "loop": (
        "",
        {"switch.downstairs": "off", "switch.upstairs": "off"},
        *({f"switch.{floor}stairs": state} for floor, state in (("down", "on"), ("up", "off"), ("up", "on"))),
    ),
    "self_trigger": ("", {"light.study": "off"}, {"light.study": "on"}, {"light.study": "off"}),
    "unknown_trigger_id": (
        "",
        {"binary_sensor.pantry": "off", "light.pantry": "off"},
        {"binary_sensor.pantry": "on"},
    ),
    "stale_after_delay": (
        "",
        {"person.me": "not_home", "lock.side_door": "locked"},
        *({"person.me": "home"}, 60, {"person.me": "not_home"}, 120, {"person.me": "home"}, 120),
    ),
    "fires_on_reconnect": (
        "",
        {"device_tracker.phone": "home", "lock.front_door": "locked"},
        *({"device_tracker.phone": each} for each in ("unavailable", "home")),
        60,
        *({"device_tracker.phone": each} for each in ("not_home", "home")),
    ),
    "cut_short": (
        "",
        {"binary_sensor.hall_motion": "off", "binary_sensor.front_door": "off", "light.hall": "off"},
        *({"binary_sensor.front_door": "on"}, 30, {"binary_sensor.hall_motion": "on"}, 180),
        {"binary_sensor.hall_motion": "off"},
    ),
    "dropped_run": (
        "",
        {"binary_sensor.garage_door": "off", "light.garage": "off", "siren.garage": "off"},
        *({"binary_sensor.garage_door": "on"}, 120, 480),
    ),
    "impossible_state": (
        "",
        {"binary_sensor.hatch": "off", "siren.loft": "off"},
        {"binary_sensor.hatch": "on"},
    ),
    "busy_loop": (
        "",
        {"sensor.tank_level": 5, "valve.inlet": "closed"},
        HOUR + 1,
        1,
        {"sensor.tank_level": 95},
        1,
    ),
    "trigger_id_collision": ("", {"switch.workshop": "off"}, 4 * HOUR + 1, 10 * HOUR),
    "broken_template": (
        "",
        AT_THE_PORCH[0] | {"sensor.daylight": 50},
        {PORCH: "on"},
        {"sensor.daylight": 5},
        *AT_THE_PORCH[2:],
    ),
    "constant_condition": ("", *AT_THE_PORCH),
    "undefined_variable": ("", *AT_THE_PORCH),
    "unknown_entity": ("", *AT_THE_PORCH),
    "unknown_attribute": ("", *AT_THE_PORCH),
    "unknown_target": ("", *AT_THE_PORCH),
    "unknown_action": ("", *AT_THE_PORCH),
    "not_loaded": ("", *AT_THE_PORCH),
}
# Only the author knows what these were meant to be, so no fix gives the manual's own example.
WITHOUT = ("idle_trigger", "race", "impossible_condition", "invalid_action", "unused_input")
COMMANDS = {
    **{f"{domain}.turn_{state}": state for domain in ("light", "siren", "switch") for state in ("on", "off")},
    "lock.lock": "locked",
    "lock.unlock": "unlocked",
    "valve.open_valve": "open",
}


class Devices:
    """They report a moment after a command, and note each one that changes something."""

    def __init__(self, hass, freezer):
        self.hass, self.freezer, self.log = hass, freezer, []
        for action, state in COMMANDS.items():
            hass.services.async_register(*action.split("."), partial(self._command, state))

    @callback
    def _command(self, state, call):
        named = async_extract_referenced_entity_ids(self.hass, TargetSelection(call.data))
        settings = {key: value for key, value in call.data.items() if not key.endswith("_id")}
        for entity_id in named.referenced | named.indirectly_referenced:
            if (now := self.hass.states.get(entity_id)) and (settings or now.state != state):
                self.log.append((f"{dt_util.utcnow():%H:%M}", entity_id, state, settings))
                self.hass.loop.call_soon(
                    partial(self.hass.states.async_set, entity_id, state, context=call.context)
                )

    def set(self, states):
        for entity_id, state in states.items():
            self.hass.states.async_set(entity_id, str(state))

    async def play(self, house, start, *changes):
        await house.call("automation.turn_off", entity_id="all")
        self.freezer.move_to((dt_util.utcnow() + timedelta(days=1)).replace(hour=4, minute=0, second=0))
        self.set(start)
        await house.call("automation.turn_on", entity_id="all")
        self.log = []
        for change in changes:
            if isinstance(change, dict):
                self.set(change)
            else:
                self.freezer.tick(change)
                async_fire_time_changed_exact(self.hass, dt_util.utcnow())
            for _ in range(40):
                await asyncio.sleep(0)
        await house.call("automation.turn_off", entity_id="all")
        return self.log


def automations(kind, label):
    return [{"id": f"rule_{number}"} | each for number, each in enumerate(example(kind, label)["automation"])]


def test_each_type_is_played():
    assert {*PLAYS, *WITHOUT} == FIXABLE - {"broken_rule"}  # Its fix is played with the rules.


@pytest.mark.parametrize("kind", PLAYS)
async def test_the_fix_does_what_the_fixed_example_does(freezer, mending, hass, kind):
    choice, start, *changes = PLAYS[kind]
    await hass.config.async_set_time_zone("UTC")
    registry, house, devices = entity_registry.async_get(hass), mending.house, Devices(hass, freezer)
    registry.async_get_or_create("light", "test", "porch", suggested_object_id="porch")
    registry.async_update_entity(
        "light.porch", area_id=area_registry.async_get(hass).async_create("Front Garden").id
    )
    devices.set(start)
    await house.load(automations(kind, "Faulty"))
    await house.install()
    fixes = await mending.fixes()
    assert mending.finding["type"] == kind
    await mending.apply(next(each for each in fixes if choice in each["title"]))
    assert await mending.findings() == []
    mended = await devices.play(house, start, *changes)
    await house.load(automations(kind, "Fixed"))
    assert mended == await devices.play(house, start, *changes) != []
