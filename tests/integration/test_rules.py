"""House rules in a running Home Assistant: the form, repairs, fixes, watching and the inventory."""

import json

from homeassistant.components.repairs import repairs_flow_manager
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import config_validation as cv, entity_registry as er
from homeassistant.setup import async_setup_component
import probatio
import pytest

from tests.engine.build import do, if_, off, on, rule, state, when
from tests.house import DOMAIN

DOOR, LAMP, OTHER, MODE = (
    "input_boolean.door",
    "input_boolean.lamp",
    "input_boolean.other",
    "input_select.mode",
)
OPENS, AT_NIGHT = when(DOOR, "on"), state(MODE, "night")
DARK = {"name": "Dark at night", "entity_id": LAMP, "state": "on", "conditions": [AT_NIGHT]}
WHICHEVER = "{{ states('sensor.chosen') }}"
MORNING, EVENING = (do(MODE, "select_option", option=each) for each in ("day", "night"))


@pytest.fixture
async def home(house):
    house.hass.states.async_set("sensor.chosen", LAMP)
    await house.install()
    return house


async def submit(home, form, rule_id=None):
    flows = home.hass.config_entries.subentries
    context = {"source": "reconfigure", "subentry_id": rule_id} if rule_id else {"source": "user"}
    step = await flows.async_init((home.entry.entry_id, "rule"), context=context)
    result = await flows.async_configure(step["flow_id"], form)
    await home.hass.async_block_till_done()
    return step, result


async def only_rule(home):
    (found,) = (await home.ask("rules"))["rules"]
    return found


async def errors(home):
    return [each for each in (await home.ask("run"))["findings"] if each["type"] == "broken_rule"]


async def open_the_door(home, mode):
    await home.call("input_select.select_option", entity_id=MODE, option=mode)
    await home.call("input_boolean.turn_off", entity_id=[DOOR, LAMP, OTHER])
    await home.call("input_boolean.turn_on", entity_id=DOOR)
    await home.hass.async_block_till_done()
    return [home.hass.states.get(each).state for each in (LAMP, OTHER)]


async def test_a_rule_is_added_edited_and_removed(home):
    await home.load([rule("a", OPENS, on(LAMP))])
    written = DARK | {"conditions": [AT_NIGHT | {"for": {"minutes": 5}}]}
    step, _ = await submit(home, written)
    fields = probatio.to_field_list(step["data_schema"], custom_serializer=cv.custom_serializer)
    assert next(each for each in fields if each["name"] == "state")["context"] == {
        "filter_entity": "entity_id"
    }
    found = await only_rule(home)
    assert (found["verdict"], list(home.repairs)) == ("broken", found["findings"])
    assert (
        json.loads(json.dumps(dict(home.entry.subentries[found["id"]].data)))["conditions"]
        == written["conditions"]
    )
    await submit(home, DARK | {"name": "Never off", "state": "off"}, found["id"])
    edited = await only_rule(home)
    assert (edited["id"], edited["name"], edited["verdict"], home.repairs) == (
        found["id"],
        "Never off",
        "holds",
        {},
    )
    home.hass.config_entries.async_remove_subentry(home.entry, found["id"])
    assert (await home.ask("rules"))["rules"] == []


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"name": " "}, {"name": "no_name"}),
        ({"entity_id": "input_boolean.lmap"}, {"entity_id": "no_entity"}),
        ({"state": "open"}, {"state": "no_such_state"}),
        ({"conditions": [], "keep": True}, {"keep": "keep_without_conditions"}),
        ({"conditions": [{"condition": "nothing.like_it"}]}, {"conditions": "invalid_conditions"}),
    ],
)
async def test_a_mistake_is_named_in_the_form(home, change, expected):
    assert (await submit(home, DARK | change))[1]["errors"] == expected
    assert not home.entry.subentries


@pytest.mark.parametrize(
    "step",
    [
        do([LAMP, OTHER], "input_boolean.turn_on"),
        do([LAMP, OTHER], "input_boolean.toggle"),
        on("scene.both"),
        {"action": "script.both"},
        {"action": "script.slow"},
    ],
    ids=["list", "toggle", "scene", "script", "script that waits"],
)
async def test_the_fix_holds_back_only_that_entity_and_only_then(home, step):
    waits = {"wait_template": f"{{{{ is_state('{DOOR}', 'on') }}}}"}
    await home.load([{"id": "both", "name": "Both", "entities": {LAMP: "on", OTHER: "on"}}], "scene")
    await home.load(
        {"both": {"sequence": [on(LAMP), on(OTHER)]}, "slow": {"sequence": [waits, on(LAMP), on(OTHER)]}},
        "script",
    )
    await home.load([rule("a", OPENS, step)])
    await submit(home, DARK)
    (finding,) = await errors(home)
    (fix,) = (await home.ask("propose_fixes", finding_id=finding["id"]))["fixes"]
    await home.ask("apply_fix", finding_id=finding["id"], fix_id=fix["id"])
    assert (await only_rule(home))["verdict"] == "holds"
    assert (await open_the_door(home, "night"), await open_the_door(home, "day")) == (
        ["off", "on"],
        ["on", "on"],
    )


async def test_no_fix_drops_a_command_that_the_rule_allows(home):
    follows = do(LAMP, "input_boolean.turn_{{ trigger.to_state.state }}")
    await home.load([rule("a", when(DOOR, ["on", "off"]), follows)])
    await submit(home, DARK)
    (finding,) = await errors(home)
    assert (await home.ask("propose_fixes", finding_id=finding["id"]))["fixes"] == []


async def test_the_repair_can_make_an_exception(home, hass):
    assert await async_setup_component(hass, "repairs", {})
    await home.load([rule("a", OPENS, on(LAMP))])
    await submit(home, DARK)
    (finding,), flows = await errors(home), repairs_flow_manager(hass)
    step = await flows.async_init(DOMAIN, data={"issue_id": finding["id"]})
    await flows.async_configure(step["flow_id"], {"next_step_id": "exception"})
    assert (await only_rule(home))["verdict"] == "holds"
    assert [each.data["except"] for each in home.entry.subentries.values()] == [["automation.a"]]


@pytest.mark.parametrize(
    ("mode", "steps", "times"),
    [
        ("night", [do(WHICHEVER, "input_boolean.turn_on")], [1]),
        ("day", [do(WHICHEVER, "input_boolean.turn_on")], []),
        ("night", [do(WHICHEVER, "input_boolean.turn_on"), MORNING], [1]),
        ("day", [do(WHICHEVER, "input_boolean.turn_on"), EVENING], []),
        ("night", [do(WHICHEVER, "input_boolean.toggle")], [1]),
        ("night", [{"action": "script.allowed"}], []),
        ("night", [{"action": "script.allowed"}, do(WHICHEVER, "input_boolean.turn_on")], [1]),
        ("night", [on(LAMP), off(LAMP), on(LAMP)], [2]),
    ],
)
async def test_a_breach_is_judged_at_the_moment_of_its_command(home, mode, steps, times):
    await home.load({"allowed": {"sequence": [on(LAMP)]}}, "script")
    await home.load([rule("a", OPENS, *steps)])
    await submit(home, DARK | {"except": ["script.allowed"]})
    await open_the_door(home, mode)
    assert [each["seen"]["count"] for each in await errors(home)] == times


async def test_what_was_seen_goes_with_an_edit_of_the_rule(home):
    await home.load([rule("a", OPENS, do(WHICHEVER, "input_boolean.turn_on"))])
    await submit(home, DARK)
    await open_the_door(home, "night")
    found = await only_rule(home)
    assert found["verdict"] == "broken"
    await submit(home, DARK | {"conditions": [state(MODE, "day")]}, found["id"])
    assert (await only_rule(home))["verdict"] == "unknown"


async def test_a_draft_that_breaks_a_rule_is_refused(home):
    await submit(home, DARK)
    with pytest.raises(HomeAssistantError, match="lamp to On"):
        await home.ask("create_automation", automation=rule("a", OPENS, on(LAMP)))
    await home.ask("create_automation", automation=rule("a", OPENS, if_([state(MODE, "day")], on(LAMP))))
    assert len(home.stored()) == 1


async def test_a_rule_follows_a_rename_and_a_replacement(home, hass):
    await submit(home, DARK)
    er.async_get(hass).async_update_entity(MODE, new_entity_id="input_select.time_of_day")
    await hass.async_block_till_done()
    undo_id = (await home.ask("replace", old=LAMP, new=OTHER, apply=True))["undo_id"]
    (data,) = (each.data for each in home.entry.subentries.values())
    assert (data["entity_id"], data["conditions"][0]["entity_id"]) == (OTHER, "input_select.time_of_day")
    await home.ask("undo_fix", undo_id=undo_id)
    assert [each.data["entity_id"] for each in home.entry.subentries.values()] == [LAMP]


async def test_a_replacement_that_would_break_a_rule_is_held_back(home):
    await home.load([{"id": "s", "name": "S", "entities": {OTHER: "on"}}], "scene")
    await home.load(
        [
            rule("a", OPENS, on(OTHER)),
            rule("b", OPENS, on("scene.s")),
            rule("c", when(DOOR, "off"), off(OTHER)),
        ]
    )
    await submit(home, DARK)
    changes = (await home.ask("replace", old=OTHER, new=LAMP))["changes"]
    assert {each["name"]: each["can_apply"] for each in changes} == {"a": False, "S": False, "c": True}
