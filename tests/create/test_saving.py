"""Saving through the client and through the action, on the real HTTP server and config API."""

import asyncio
import re

from homeassistant.exceptions import HomeAssistantError
from homeassistant.util.yaml import dump
import pytest

from custom_components.automationscheck.ha_client import ClientError
from tests.house import CONFIGURATION, switches

REFUSED = (ClientError, HomeAssistantError)
DRAFT = switches("Office Lights", "turn_on")
CHANGED = switches("Renamed", "turn_off")


def loaded(hass):
    return {state.attributes.get("id"): state for state in hass.states.async_all("automation")}


async def test_one_name_twice_gives_two_automations(create, house, hass):
    first, second = await create(dump(DRAFT)), await create(dump(DRAFT))
    assert re.fullmatch(r"office_lights_\d{10}_[0-9a-f]{8}", first["id"])
    assert (first["success"], first["automation_id"]) == (True, f"automation.{first['id']}")
    assert [first["entity_id"], second["entity_id"]] == [
        "automation.office_lights",
        "automation.office_lights_2",
    ]
    assert house.stored() == [DRAFT | {"id": first["id"]}, DRAFT | {"id": second["id"]}]
    assert loaded(hass)[second["id"]].state == "on"


@pytest.mark.parametrize("config_id", ["1737123456789", "Mein Büro/50% a.b?"])
async def test_redeploy_by_each_kind_of_id(create, house, hass, config_id):
    await house.load([DRAFT | {"id": config_id}])
    for number, name in enumerate((config_id, f"automation.{config_id}", "automation.office_lights", None)):
        draft = CHANGED | {"id": "ignored" if name else config_id, "alias": f"Version {number}"}
        result = await create(draft, name, force_new=False)
        assert (result["id"], result["entity_id"]) == (config_id, "automation.office_lights")
        assert house.stored() == [draft | {"id": config_id}]
        assert loaded(hass)[config_id].name == f"Version {number}"


async def test_an_id_given_as_a_number(create, house):
    await house.load([DRAFT | {"id": "1737123456789"}])
    await create(CHANGED, 1737123456789, force_new=False)
    assert house.stored() == [CHANGED | {"id": "1737123456789"}]


async def test_document_markers_round_a_draft(create):
    assert (await create(f"---\n{dump(DRAFT)}---\n"))["success"]


async def test_redeploy_creates_once(create, house):
    for _ in range(2):
        await create(DRAFT, "automation.fixed", force_new=False)
    assert house.stored() == [DRAFT | {"id": "fixed"}]


async def test_redeploy_never_guesses_or_duplicates(create, house):
    no_id = {key: value for key, value in switches("No id", "turn_on").items() if key != "id"}
    house.write("more.yaml", [switches("Elsewhere", "turn_on"), no_id])
    house.write("configuration.yaml", CONFIGURATION + "automation more: !include more.yaml\n")
    await house.load(stored := [DRAFT | {"id": "123"}, CHANGED | {"id": "office_lights"}])
    for name, reason in (
        ("automation.office_lights", "entity id of one automation and the id of another"),
        ("elsewhere", "not in automations.yaml"),
        ("automation.no_id", "has no id"),
    ):
        with pytest.raises(REFUSED, match=reason):
            await create(DRAFT, name, force_new=False)
    with pytest.raises(REFUSED, match="needs an automation_id"):
        await create({"triggers": [], "actions": []}, force_new=False)
    assert house.stored() == stored


async def test_bad_drafts_change_nothing(create, house):
    for draft, reason in (
        ("alias: [", "Invalid YAML"),
        (dump([DRAFT, CHANGED]), "list of 2 automations"),
        (DRAFT | {"mode": "sometimes"}, "mode"),
        (DRAFT | {"triggers": 4}, "in triggers |at 'triggers'"),
        ("alias: {{ name }}", "template on line 1 needs quotes"),
        ({"use_blueprint": {"path": "missing.yaml"}}, "missing.yaml"),
    ):
        with pytest.raises(REFUSED, match=reason):
            await create(draft)
    assert house.stored() == []


async def test_file_not_included(create, house):
    house.write("automations.yaml", [CHANGED])
    house.write("configuration.yaml", CONFIGURATION.replace("!include automations.yaml", "[]"))
    for name, force_new in ((None, True), ("renamed", False)):
        with pytest.raises(REFUSED, match=r"automations\.yaml is not included"):
            await create(DRAFT, name, force_new)
        assert house.stored() == [CHANGED]


async def test_broken_configuration(create, house):
    house.write("scripts.yaml", "[")
    with pytest.raises(REFUSED, match=r"(?s)could not reload.*scripts\.yaml"):
        await create(DRAFT)
    await house.hass.async_block_till_done()
    assert house.stored() == []


async def test_the_editors_api_cannot_save_beside_a_secret(plain_client, house):
    house.write("secrets.yaml", "name: hunter2")
    house.write("automations.yaml", text := "- id: a\n  alias: !secret name\n  triggers: []\n  actions: []\n")
    with pytest.raises(REFUSED, match="no !secret"):
        await plain_client.create_automation(DRAFT)
    assert (house.folder / "automations.yaml").read_text() == text


async def test_aliases_that_differ_only_in_a_sign_are_two_automations(create, house):
    def named(alias, action):
        return {key: value for key, value in switches(alias, action).items() if key != "id"}

    for alias, action in (("Temp > 25", "turn_on"), ("Temp < 25", "turn_on"), ("Temp < 25", "turn_off")):
        await create(named(alias, action), force_new=False)
    assert [(each["alias"], each["actions"][0]["action"]) for each in house.stored()] == [
        ("Temp > 25", "input_boolean.turn_on"),
        ("Temp < 25", "input_boolean.turn_off"),
    ]


async def test_ten_editor_saves_race_ten_creations(create, editor, house, hass):
    async def save(number):
        body = switches(f"Editor {number}", "turn_on")
        assert (await editor.post(f"/api/config/automation/config/{body['id']}", json=body)).status == 200
        return body["id"]

    async def save_between(number, created):
        # Each save starts as another creation ends, just when the next one is under way.
        await created[number // 2]
        return await save(number)

    created = [asyncio.create_task(create(DRAFT)) for _ in range(10)]
    saved = await asyncio.gather(*map(save, range(5)), *(save_between(n, created) for n in range(5, 10)))
    ids = {*saved, *(result["id"] for result in await asyncio.gather(*created))}
    await hass.async_block_till_done()
    assert len(ids) == 20
    assert sorted(item["id"] for item in house.stored()) == sorted(ids)
    assert {key for key, state in loaded(hass).items() if state.state == "on"} == ids
