"""A draft whose templates a script has rendered, and an automation to replace that is mistyped."""

import json

from homeassistant.exceptions import ServiceValidationError
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import parse_yaml
import pytest

from tests.house import DOMAIN, switches

HUMID = "{{ states('sensor.humidity') | float(0) > 70 }}"
RAW = f"{{% raw %}}{HUMID}{{% endraw %}}"


def draft(template):
    return switches("Fan", "turn_on", conditions=[{"condition": "template", "value_template": template}])


@pytest.fixture
async def from_tools(house, hass, hass_ws_client):
    """As Settings > Tools > Actions calls an action."""
    assert await async_setup_component(hass, "config", {})
    hass.states.async_set("sensor.humidity", "50")
    await house.install()
    client = await hass_ws_client(hass)

    async def call(action, **data):
        step = {"action": f"{DOMAIN}.{action}", "data": data, "response_variable": "a"}
        await client.send_json_auto_id(
            {"type": "execute_script", "sequence": [step, {"stop": "", "response_variable": "a"}]}
        )
        return await client.receive_json()

    return call


DRAFTS = [
    (draft(HUMID), "conditions/0/value_template"),
    (switches("Fan", "turn_on", conditions=[HUMID]), "conditions/0"),
    (switches("Fan", "turn_on", actions=[{"wait_template": HUMID}]), "actions/0/wait_template"),
]


@pytest.mark.parametrize("form", [dict, json.dumps])
@pytest.mark.parametrize(
    "automation", [*(each for each, _ in DRAFTS), switches("Fan", "turn_on", variables={"a": "{{ 5 + 5 }}"})]
)
async def test_a_draft_from_tools_is_saved_as_typed(house, from_tools, automation, form):
    saved = (await from_tools("create_automation", automation=form(automation)))["result"]["response"]
    assert house.stored() == [automation | {"id": saved["id"]}]


@pytest.mark.parametrize("action", ["check", "create_automation"])
@pytest.mark.parametrize(("automation", "place"), DRAFTS)
async def test_a_test_that_a_script_has_rendered_is_refused(house, editor, action, automation, place):
    step = {"action": f"{DOMAIN}.{action}", "data": {"automation": automation}, "response_variable": "a"}
    await house.load({"deploy": {"sequence": [step]}}, "script")
    with pytest.raises(ServiceValidationError, match=f"{place}.*endraw"):
        await house.call("script.deploy")
    assert house.stored() == []


@pytest.mark.parametrize(
    ("template", "more", "saved"), [(RAW, {}, HUMID), (HUMID, {"allow_rendered": True}, False)]
)
async def test_the_ways_round_it(house, from_tools, template, more, saved):
    result = (await from_tools("create_automation", automation=draft(template), **more))["result"]["response"]
    assert [parse_yaml(result["yaml"])] == house.stored()
    assert house.stored()[0]["conditions"][0]["value_template"] == saved


async def test_a_variable_that_is_named_like_a_test_is_no_sign(from_tools):
    automation = switches("Fan", "turn_on") | {"variables": {"condition": True}}
    assert (await from_tools("create_automation", automation=automation))["success"]


async def test_a_constant_from_a_program_is_meant(house, editor):
    assert (await house.ask("create_automation", automation=draft(False)))["success"]


async def test_the_result_says_whether_it_was_created(create):
    results = [await create(switches("A", "turn_on"), "mine", force_new=False) for _ in range(2)]
    assert [each["created"] for each in results] == [True, False]


async def test_approving_replaces_only_what_exists(house, editor):
    twins = [switches("Twin", "turn_on") | {"id": name} for name in "ab"]
    await house.load([switches("Hall light", "turn_on"), *twins])
    suggestion = (await house.ask("suggest", request="When the door turns on, turn on the lamp"))[
        "suggestion_id"
    ]
    for name, named in (("automation.hall_ligth", "hall_ligth"), ("Twin", "automation.twin_2")):
        with pytest.raises(ServiceValidationError, match=named):
            await house.ask("approve", suggestion_id=suggestion, automation_id=name)
    result = await house.ask("approve", suggestion_id=suggestion, automation_id="hall light")
    assert (result["id"], result["created"], len(house.stored())) == ("hall_light", False, 3)
