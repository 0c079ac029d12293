"""What `check` and `create_automation` add to plain saving."""

import asyncio

from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError, Unauthorized
from homeassistant.helpers import issue_registry as ir
from homeassistant.util.yaml import dump
import pytest

from tests.house import CONFIGURATION, fight, flipper, switches

ON, OFF = fight()
BLUEPRINT = """
blueprint: {name: Lamp off, domain: automation, input: {lamp: }}
triggers: [{trigger: state, entity_id: input_boolean.door, to: "on"}]
actions: [{action: input_boolean.turn_off, target: {entity_id: !input lamp}}]
"""


async def added(house, automation, **data):
    return [
        (f["type"], sorted(f["automations"]))
        for f in (await house.ask("check", automation=automation, **data))["findings"]
    ]


async def test_check_lists_only_what_the_draft_adds_and_changes_nothing(editor, house, hass):
    await house.load([ON, *fight(2)])
    run = await house.ask("run")
    await house.settle()

    def everything():
        files = {path: path.read_bytes() for path in house.folder.rglob("*") if path.is_file()}
        return files, dict(ir.async_get(hass).issues), hass.states.async_all()

    before = everything()
    assert (await house.ask("check", automation=dump(OFF))).keys() == run.keys()
    assert await added(house, OFF) == [("conflict", ["Lamp off", "Lamp on"])]
    assert await added(house, switches("Agrees", "turn_on")) == []
    # Home Assistant raises a repair when it validates this behaviour.
    old = {
        "trigger": "switch.turned_on",
        "target": {"entity_id": "input_boolean.door"},
        "options": {"behavior": "any"},
    }
    assert await added(house, OFF | {"triggers": [old]}) == [("conflict", ["Lamp off", "Lamp on"])]
    await house.settle()
    assert everything() == before


async def test_check_of_a_replacement(editor, house):
    await house.load([ON, OFF, switches("Also off", "turn_off")])
    assert await added(house, OFF, automation_id="automation.lamp_off") == []
    # The other two still fight, under a new id, but that is not the draft's doing.
    assert (
        await added(
            house, switches("Away", "turn_on", target="input_boolean.other"), automation_id="lamp_off"
        )
        == []
    )
    assert await added(house, flipper(), automation_id="lamp_off") == [("self_trigger", ["Flipper"])]


async def test_blueprint_instance(editor, house):
    house.write("blueprints/automation/off.yaml", BLUEPRINT)
    await house.load([ON])
    draft = {"alias": "Copy", "use_blueprint": {"path": "off.yaml", "input": {"lamp": "input_boolean.lamp"}}}
    assert await added(house, draft) == [("conflict", ["Copy", "Lamp on"])]
    result = await house.ask("create_automation", automation=draft)
    assert house.stored()[1] == {"id": result["id"], **draft}


async def test_warning_is_returned_and_becomes_the_repair(editor, house):
    await house.load([ON])
    result = await house.ask("create_automation", automation=OFF)
    await house.settle()
    [finding] = result["findings"]
    assert (finding["severity"], list(house.repairs)) == ("warning", [finding["id"]])
    assert result["entity_id"] in finding["entity_ids"]


async def test_error_is_refused_unless_allowed(editor, house):
    with pytest.raises(ServiceValidationError, match=r"(?s)would add an error.*Flipper.*allow_findings"):
        await house.ask("create_automation", automation=flipper())
    assert house.stored() == []
    result = await house.ask("create_automation", automation=flipper(), allow_findings=True)
    assert [finding["severity"] for finding in result["findings"]] == ["error"]
    await house.call("automationscheck.create_automation", automation=ON)
    assert len(house.stored()) == 2


async def test_two_drafts_cannot_slip_a_loop_in_together(editor, house):
    def undoes(name, state, action):
        trigger = {"trigger": "state", "entity_id": "input_boolean.lamp", "to": state}
        return house.ask("create_automation", automation=switches(name, action, triggers=[trigger]))

    results = await asyncio.gather(
        undoes("A", "on", "turn_off"), undoes("B", "off", "turn_on"), return_exceptions=True
    )
    assert sum(isinstance(result, ServiceValidationError) for result in results) == 1
    assert len(house.stored()) == 1


async def test_automation_can_redeploy_itself(editor, house, hass):
    data = {"automation": OFF, "automation_id": "lamp_on", "force_new": False, "stop_running": True}
    await house.load([ON | {"actions": [{"action": "automationscheck.create_automation", "data": data}]}])
    await house.call("input_boolean.turn_on", entity_id="input_boolean.door")
    await hass.async_block_till_done()
    assert hass.states.get("automation.lamp_on").name == "Lamp off"


async def test_taking_a_save_back_keeps_comments_and_makes_no_file(editor, house):
    house.write("configuration.yaml", CONFIGURATION.replace("!include automations.yaml", "[]"))
    path = house.folder / "automations.yaml"
    path.write_text("# Mine\n")
    with pytest.raises(HomeAssistantError, match="not included"):
        await house.ask("create_automation", automation=ON)
    assert path.read_text() == "# Mine\n"
    path.unlink()
    with pytest.raises(HomeAssistantError, match="not included"):
        await house.ask("create_automation", automation=ON)
    assert not path.exists()


async def test_saving_does_not_need_the_editor(house, hass):
    await house.install()
    assert hass.states.get((await house.ask("create_automation", automation=ON))["entity_id"]).state == "on"


@pytest.mark.parametrize("action", ["check", "create_automation"])
async def test_administrators_only(editor, house, hass_read_only_user, action):
    with pytest.raises(Unauthorized):
        await house.ask(action, context=Context(user_id=hass_read_only_user.id), automation=ON)
    assert house.stored() == []


async def test_an_automation_with_the_same_id_is_not_replaced_too(editor, house):
    await house.load_whole(stored := [ON, OFF | {"id": ON["id"]}])
    with pytest.raises(ServiceValidationError, match="Several automations have the id"):
        await house.ask("create_automation", automation=ON, automation_id=ON["id"], force_new=False)
    assert house.stored() == stored
