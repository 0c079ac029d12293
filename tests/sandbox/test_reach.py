"""Which parts of a home a scenario loads."""

import pytest

from custom_components.automationscheck.load.snapshot import async_snapshot
from custom_components.automationscheck.sandbox.job import scenario_play
from custom_components.automationscheck.sandbox.live_copy import async_copy
from custom_components.automationscheck.sandbox.reach import Reach
from custom_components.automationscheck.sandbox.scenario import Scenario, moment

from .conftest import DOOR, LAMP, OTHER, do, rule


def template(code):
    return {"trigger": "template", "value_template": f"{{{{ {code} }}}}"}


def event(kind, **data):
    return {"trigger": "event", "event_type": kind, "event_data": data}


@pytest.mark.parametrize(
    ("step", "trigger", "is_loaded"),
    [
        (do("input_boolean.turn_on", LAMP), LAMP, True),
        (do("input_boolean.turn_on", LAMP), OTHER, False),
        ({"condition": "state", "entity_id": LAMP, "state": "on"}, LAMP, False),
        (do("input_boolean.turn_on", "{{ which }}"), OTHER, True),
        (do("input_boolean.turn_on", "all"), OTHER, True),
        (do("light.turn_on", "{{ which }}"), OTHER, False),
        (do("script.lamp"), LAMP, True),
        ({"scene": "scene.lamp"}, LAMP, True),
        ({"event": "ring"}, event("ring"), True),
        ({"event": "ring"}, event("knock"), False),
        (do("notify.phone"), event("call_service", domain="notify"), True),
        (do("notify.phone"), event("call_service", domain="light"), False),
        ({"delay": 1}, event("state_changed"), True),
        ({"delay": 1}, template("is_state('input_boolean.other', 'on')"), False),
        ({"delay": 1}, template("is_state(states('input_text.which'), 'on')"), True),
        ({"delay": 1}, template("now().hour == 3"), True),
        ({"delay": 1}, {"trigger": "time", "at": "12:00:30"}, True),
        ({"delay": 1}, {"trigger": "time", "at": "13:00:00"}, False),
    ],
)
async def test_a_second_automation_is_loaded_if_the_first_can_start_it(house, hass, step, trigger, is_loaded):
    await house.load({"lamp": {"sequence": [do("input_boolean.toggle", LAMP)]}}, "script")
    await house.load([{"id": "a", "name": "Lamp", "entities": {LAMP: "on"}}], "scene")
    await house.load([rule("First", step), rule("Second", on=trigger)])
    copy = await async_copy(hass, await async_snapshot(hass))
    scenario = Scenario([{"set": {DOOR: {"state": "on"}}}, {"wait": 60}], {}, moment("2027-01-01 12:00"))
    loaded = {name for part in scenario_play(copy, Reach(copy), scenario).parts for name in part.provides}
    await house.call("automation.turn_off", entity_id="all")
    assert "automation.first" in loaded
    assert ("automation.second" in loaded) == is_loaded
