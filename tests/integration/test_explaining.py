"""The action `explain`, and `--explain`."""

import json

from homeassistant.core import Context
from homeassistant.exceptions import ServiceValidationError, Unauthorized
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.automationscheck.cli.command import run
from tests.monitor.parts import DOOR, LAMP, NOTIFY, OTHER, on_door, rule, turn, when

HEAT = "sensor.heat"
READ = f"{{{{ states('{HEAT}') }}}}"
ABOVE = {"entity_id": "sensor.other", "above": HEAT}


@pytest.fixture
def uses(house):
    async def uses(entity_id, part):
        if not house.entry:
            await house.install()
        found = (await house.ask("explain", entity_id=entity_id))[part]
        return [(each["entity_id"], each["path"], each["message"]) for each in found]

    return uses


@pytest.mark.parametrize(
    ("automation", "path", "words"),
    [
        (on_door("A", NOTIFY | {"data": {"message": READ}}), "actions/0", "in the data of notify.phone"),
        (on_door("A", NOTIFY | {"data": {"description": {HEAT: 1}}}), "actions/0", "in the data of"),
        (
            on_door("A", NOTIFY, variables={"a": "{{ states.sensor.heat.state }}"}),
            "variables",
            "in a variable",
        ),
        (on_door("A", {"variables": {"a": READ}}), "actions/0", "in a variable"),
        (rule("A", {"trigger": "numeric_state", **ABOVE}, NOTIFY), "triggers/0", "takes a threshold"),
        (
            on_door("A", NOTIFY, conditions={"condition": "numeric_state", **ABOVE}),
            "conditions/0",
            "a threshold",
        ),
        (on_door("A", NOTIFY, conditions=READ), "conditions/0", "tests it"),
        (on_door("A", {"wait_template": READ}), "actions/0", "waits for it"),
        (on_door("A", {"wait_for_trigger": when(HEAT)}), "actions/0/wait_for_trigger/0", "waits for it"),
        (on_door("A", {"delay": READ}), "actions/0", "names it"),
        (
            on_door("A", {"sequence": [{"delay": READ}], "enabled": False}),
            "actions/0/sequence/0",
            "is disabled",
        ),
        (on_door("A", {"delay": READ}, initial_state=False), "actions/0", "It is switched off."),
        (on_door("A", {"delay": READ}, mode="wrong"), "actions/0", "It is not loaded."),
    ],
)
async def test_each_way_to_read_it(house, uses, automation, path, words):
    near_miss = on_door("B", {"delay": "{{ states('sensor.heat_2') }}"}, description=HEAT)
    await house.load([automation, near_miss])
    ((entity_id, found, message),) = await uses(HEAT, "read_by")
    assert (entity_id, found, words in message) == ("automation.a", path, True)


async def test_a_trigger_and_a_change_in_words(house, uses):
    only_at_night = {"condition": "state", "entity_id": "input_select.mode", "state": "night"}
    await house.load([on_door("A", turn("toggle"), conditions=[only_at_night], initial_state=False)])
    said = f"When {DOOR} changes to On, and if input_select.mode is night, "
    said += f"“A” ({{}}) toggles {LAMP}. It is switched off."
    assert await uses(LAMP, "changed_by") == [("automation.a", "actions/0", said.format("action 1"))]
    assert await uses(DOOR, "triggers") == [("automation.a", "triggers/0", said.format("trigger 1"))]
    assert await uses(LAMP, "read_by") == await uses(DOOR, "read_by") == []


@pytest.mark.parametrize(
    ("trigger", "words"),
    [
        (
            {
                "trigger": "light.turned_off",
                "target": {"entity_id": "light.a"},
                "options": {"behavior": "all"},
            },
            "(as the last of its targets)",
        ),
        (
            {"trigger": "numeric_state", "entity_id": HEAT, "value_template": READ, "below": 5},
            f"a value worked out from {HEAT} goes below 5,",
        ),
        (
            {"trigger": "time", "at": {"entity_id": HEAT, "offset": "-00:30:00"}, "weekday": "mon"},
            f"30 minutes before the time in {HEAT} (Monday)",
        ),
        ({"trigger": "time_pattern", "minutes": "/45"}, "minutes 0 or 45"),
    ],
)
async def test_no_setting_of_a_trigger_is_lost(house, hass, uses, trigger, words):
    hass.states.async_set(HEAT, "20", {"unit_of_measurement": "°C"})
    hass.states.async_set("light.a", "on")
    await house.load([rule("A", trigger, turn("on"), initial_state=False)])
    ((_, _, message),) = await uses(LAMP, "changed_by")
    assert words in message


async def test_an_earlier_stop_is_a_condition_and_a_later_one_is_none(house, uses):
    stop = {"if": {"condition": "state", "entity_id": OTHER, "state": "on"}, "then": {"stop": "Guests"}}
    await house.load({"s": {"sequence": [stop, turn("on")]}}, "script")
    await house.load(
        [on_door("A", stop, turn("on")), on_door("B", turn("on"), stop), on_door("C", {"action": "script.s"})]
    )
    told = [entity_id for entity_id, _, said in await uses(LAMP, "changed_by") if "no earlier “Stop”" in said]
    assert sorted(told) == ["automation.a", "automation.c", "script.s"]


async def test_a_window_is_negated_as_a_whole(house, uses):
    night = {"condition": "sun", "after": "sunset", "before": "sunrise"}
    await house.load([on_door("A", {"if": night, "then": NOTIFY, "else": turn("on")})])
    ((_, _, message),) = await uses(LAMP, "changed_by")
    assert "not so that (it is after sunset or before sunrise)" in message


async def test_an_action_is_not_named_after_a_missing_state(house, uses):
    mirror = turn("on") | {"action": "input_boolean.turn_{{ trigger.to_state.state }}"}
    await house.load([rule("A", when(DOOR), mirror)])
    ((_, _, message),) = await uses(DOOR, "triggers")
    assert (f"sets {LAMP} to On" in message, "turn_un" in message) == (True, False)


async def test_a_one_step_script_and_no_tint(house, hass, uses):
    await house.load_whole(
        {"warm": {"sequence": turn("on", "light.a") | {"data": {"color_temp_kelvin": 2700}}}}, "script"
    )
    ((entity_id, path, message),) = await uses("light.a", "changed_by")
    assert (entity_id, path, "tint" in message, "2700" in message) == (
        "script.warm",
        "sequence/0",
        False,
        True,
    )


async def test_an_action_whose_effect_is_not_known(house, uses):
    await house.load([on_door("A", {"action": "homeassistant.update_entity", "entity_id": HEAT})])
    assert await uses(HEAT, "changed_by") == [
        ("automation.a", "actions/0", "“A” (action 1) calls homeassistant.update_entity on it.")
    ]


async def test_a_light_that_is_made_from_a_switch(house, hass, uses):
    er.async_get(hass).async_get_or_create("switch", "test", "plug", suggested_object_id="plug")
    hass.states.async_set("switch.plug", "off")
    options = {"entity_id": "switch.plug", "target_domain": "light", "invert": False}
    helper = MockConfigEntry(domain="switch_as_x", options=options, title="Lamp", minor_version=2)
    helper.add_to_hass(hass)
    assert await hass.config_entries.async_setup(helper.entry_id)
    (light,) = hass.states.async_entity_ids("light")
    await house.load([on_door("A", turn("on", "switch.plug")), rule("B", when(OTHER), turn("off", light))])
    assert [each[0] for each in await uses(light, "changed_by")] == [light, "automation.a", "automation.b"]
    assert [each[0] for each in await uses("switch.plug", "changed_by")] == ["automation.a", "automation.b"]
    assert [each[0] for each in await uses("switch.plug", "read_by")] == [light]


async def test_groups_scenes_and_templates(house, hass, uses):
    hass.states.async_set("light.a", "off")
    config = {
        "light": {"platform": "group", "name": "All", "entities": ["light.a"]},
        "group": {"inner": {"entities": ["light.a"]}, "outer": {"entities": ["group.inner"]}},
        "template": {"binary_sensor": {"name": "Lit", "state": "{{ is_state('light.a', 'on') }}"}},
    }
    for domain in config:
        assert await async_setup_component(hass, domain, config)
    await hass.async_block_till_done()
    await house.load([{"name": "Bright", "entities": {"light.all": "on"}}], "scene")
    is_lit = {"condition": "state", "entity_id": "binary_sensor.lit", "state": "off"}
    await house.load([on_door("A", turn("on", "group.outer", "homeassistant"), conditions=[is_lit])])
    assert [each[0] for each in await uses("light.a", "changed_by")] == ["automation.a", "scene.bright"]
    for group in ("group.outer", "group.inner"):
        assert [each[0] for each in await uses(group, "changed_by")] == [group, "automation.a"]
    assert [each[0] for each in await uses("light.a", "read_by")] == [
        "automation.a", "binary_sensor.lit", "group.inner", "group.outer", "light.all",
    ]  # fmt: skip


async def test_a_scenes_own_tests_are_no_conditions(house, uses):
    await house.load([{"name": "Lit", "entities": {LAMP: "on"}}], "scene")
    await house.load([on_door("A", {"scene": "scene.lit"})])
    assert " if " not in (await uses(LAMP, "changed_by"))[0][2]


async def test_refusals_and_what_is_not_included(house, hass_read_only_user):
    await house.load(
        [on_door("A", turn("on", "{{ states('sensor.which') }}"), turn("on", "input_boolean.gone"))]
    )
    await house.install()
    answer = await house.ask("explain", entity_id="input_boolean.gone")
    assert len(answer["changed_by"]) == 1
    assert answer["not_included"][0].startswith("The target of “A” (action 1) could not be worked out")
    with pytest.raises(ServiceValidationError, match=r"light\.typo"):
        await house.ask("explain", entity_id="light.typo")
    with pytest.raises(Unauthorized):
        await house.ask("explain", Context(user_id=hass_read_only_user.id), entity_id=LAMP)


def test_on_the_command_line(pytestconfig, capsys):
    home = str(pytestconfig.rootpath / "examples/home")
    assert run([home, "--explain", "input_boolean.hall_light"]) == 0
    assert (
        "scripts.yaml:4: When it is run, “Everything off” (step 1) sets Hall light to Off."
        in capsys.readouterr().out
    )
    assert run([home, "--explain", "input_boolean.front_door", "--format", "json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert [each["entity_id"] for each in answer["triggers"]] == [
        "automation.save_power_while_away", "automation.welcome_light",
    ]  # fmt: skip
    assert run([home, "--explain", "light.typo"]) == 2
    assert "light.typo" in capsys.readouterr().err
