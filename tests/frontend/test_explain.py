"""What changes an entity and what reacts to it, read from a running Home Assistant."""

import json
from types import SimpleNamespace

from homeassistant.setup import async_setup_component
import pytest

from custom_components.automationscheck.engine.checker import Checker
from custom_components.automationscheck.load.snapshot import async_snapshot
from custom_components.automationscheck.render.explanation import MAX_PHRASES, RenderedExplanation
from custom_components.automationscheck.render.renderer import Renderer
from tests.house import switches

LAMP, DOOR, OTHER = (f"input_boolean.{name}" for name in ("lamp", "door", "other"))


def turn(state, entity_id=LAMP):
    return {"action": f"input_boolean.turn_{state}", "target": {"entity_id": entity_id}}


def state_is(entity_id, state):
    return {"condition": "state", "entity_id": entity_id, "state": state}


def told(entries):
    return [(e.entity_id, *e.when.items, e.condition, *e.via, *e.does.items) for e in entries.items]


@pytest.fixture
def about(house, hass):
    async def about(entity_id):
        hass.states.async_set(LAMP, "off", {"friendly_name": "Lamp"})
        hass.states.async_set(DOOR, "off", {"friendly_name": "Door"})
        home = await async_snapshot(hass)
        reply = RenderedExplanation(
            Renderer(home, "en"), entity_id, Checker().explain(home, entity_id)
        ).for_card()
        return json.loads(json.dumps(reply), object_hook=lambda fields: SimpleNamespace(**fields))

    return about


async def test_each_step_gets_only_the_triggers_that_lead_to_it(house, about):
    triggers = [{"trigger": "state", "entity_id": DOOR, "to": to, "id": to} for to in ("on", "off")]
    by_id = {"if": [{"condition": "trigger", "id": "on"}], "then": [turn("on")]}
    by_state = {"if": [state_is(DOOR, "off")], "then": [{"delay": 5}, turn("off")]}
    await house.load([switches("Hall", "turn_on", triggers=triggers, actions=[by_state, by_id])])
    assert told((await about(LAMP)).changed_by) == [
        ("automation.hall", "Door changes to Off", "", "sets Lamp to Off after a wait"),
        ("automation.hall", "Door changes to On", "", "sets Lamp to On"),
    ]
    assert [(*entry.when.items, *entry.does.items) for entry in (await about(DOOR)).starts.items] == [
        ("Door changes to On", "sets Lamp to On"),
        ("Door changes to Off", "sets Lamp to Off after a wait"),
    ]


async def test_a_step_that_cannot_run_is_left_out(house, about):
    await house.load([switches("Never", "turn_on", conditions=[state_is(DOOR, "off")])])
    assert told((await about(LAMP)).changed_by) == []
    assert told((await about(DOOR)).starts) == [("automation.never", "Door changes to On", "")]


async def test_scripts_and_scenes_on_the_way_and_on_their_own(house, about):
    await house.load([{"id": "cosy", "name": "Cosy", "entities": {LAMP: "on"}}], "scene")
    await house.load({"evening": {"alias": "Evening", "sequence": [{"scene": "scene.cosy"}]}}, "script")
    night = [state_is("input_select.mode", "night")]
    await house.load([switches("Home", "turn_on", conditions=night, actions=[{"action": "script.evening"}])])
    start = ("automation.home", "Door changes to On", "input_select.mode is night")

    lamp = await about(LAMP)
    assert told(lamp.changed_by) == [
        (*start, "script.evening", "scene.cosy", "sets Lamp to On"),
        ("script.evening", "it is run", "", "scene.cosy", "sets Lamp to On"),
        ("scene.cosy", "it is activated", "", "sets Lamp to On"),
    ]
    assert vars(lamp.names).items() >= {"script.evening": "Evening", "scene.cosy": "Cosy"}.items()
    assert told((await about("script.evening")).changed_by) == [(*start, "runs it")]
    assert told((await about("scene.cosy")).changed_by)[0] == (*start, "script.evening", "activates it")
    mode = await about("input_select.mode")
    assert (mode.tested_by.items, mode.starts.items) == (["automation.home"], [])


async def test_groups_pass_changes_both_ways(house, hass, about):
    assert await async_setup_component(hass, "group", {"group": {"both": {"entities": [LAMP, OTHER]}}})
    await hass.async_block_till_done()
    all_on = {"action": "homeassistant.turn_on", "target": {"entity_id": "group.both"}}
    render_report = {"action": "notify.notify", "data": {"message": "On"}}
    await house.load(
        [
            switches("Set", "turn_on", actions=[all_on]),
            switches("Hear", "x", on="group.both", actions=[render_report]),
        ]
    )
    lamp, group = await about(LAMP), await about("group.both")
    assert [(e.entity_id, *e.does.items) for e in lamp.changed_by.items] == [
        ("automation.set", "sets Lamp to On")
    ]
    assert told(lamp.starts) == [
        ("automation.hear", "both changes to On", "", "group.both", "runs notify.notify")
    ]
    assert group.follows.items == [LAMP, OTHER]


@pytest.mark.parametrize(
    ("conditions", "said"),
    [
        (
            [
                {
                    "or": [
                        {"condition": "time", "after": f"{h:02}:00", "before": f"{h + 2:02}:00"}
                        for h in (6, 18)
                    ]
                }
            ],
            "it is after 06:00 and before 08:00 or it is after 18:00 and before 20:00",
        ),
        (
            [{"condition": "sun", "after": "sunset", "before": "sunrise"}],
            "it is after sunset or before sunrise",
        ),
        ([{"condition": "sun", "after": "sunrise"}], "it is after sunrise"),
    ],
)
async def test_conditions_read_as_they_were_written(house, about, conditions, said):
    await house.load([switches("Timed", "turn_on", conditions=conditions)])
    assert (await about(LAMP)).changed_by.items[0].condition == said
    assert (await about(DOOR)).starts.items[0].condition == said


async def test_no_entry_is_cut_but_long_lists_in_one_are_counted(house, about):
    triggers = [{"trigger": "event", "event_type": f"e{n}"} for n in range(MAX_PHRASES + 2)]
    await house.load([switches(f"A{n}", "turn_on", triggers=triggers) for n in range(40)])
    entries = (await about(LAMP)).changed_by
    assert (len(entries.items), entries.more) == (40, 0)
    assert (len(entries.items[0].when.items), entries.items[0].when.more) == (MAX_PHRASES, 2)


async def test_an_unknown_target_is_counted_rather_than_guessed(house, about):
    await house.load([switches("Vague", "turn_on", target="{{ states('input_text.target') }}")])
    found = await about(LAMP)
    assert (found.changed_by.items, found.unresolved) == ([], 1)
