"""The tools, through Home Assistant's MCP server on loopback and as a conversation agent calls them."""

import json

from homeassistant.core import Context
from homeassistant.helpers import llm
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import dump
import pytest

from custom_components.automationscheck.api.operations import OPERATIONS
from custom_components.automationscheck.api.reply_limits import MAX_BYTES
from tests.fixes.test_applying import MENDED, TYPO
from tests.house import DOMAIN, fight, switches

TOOLS = {tool.name: tool for operation in OPERATIONS for tool in operation.tools}
WRITING = {"save_automation", "apply_fix", "undo_fix", "replace"}
SOUND = switches("Sound", "turn_on", target="input_boolean.other")


class Client:
    def __init__(self, http):
        self.http = http

    async def send(self, method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        reply = await self.http.post(
            f"/api/mcp/{DOMAIN}", json=message, headers={"Accept": "application/json"}
        )
        return (await reply.json())["result"]

    async def tools(self):
        return {
            each["name"].removeprefix(f"{DOMAIN}__"): each
            for each in (await self.send("tools/list"))["tools"]
        }

    async def call(self, tool, /, **arguments):
        result = await self.send("tools/call", name=f"{DOMAIN}__{tool}", arguments=arguments)
        text = result["content"][0]["text"]
        assert len(text.encode()) < 1.1 * MAX_BYTES
        return {"error": text} if result.get("isError") else json.loads(text)


@pytest.fixture
async def mcp(house, hass, hass_client):
    await house.install()
    for domain in ("config", "mcp_server"):
        assert await async_setup_component(hass, domain, {})
    flows = hass.config_entries.flow
    step = await flows.async_init("mcp_server", context={"source": "user"})
    while step["type"] != "create_entry":
        step = await flows.async_configure(step["flow_id"], {})
    await hass.async_block_till_done()
    return Client(await hass_client())


async def test_writing_is_offered_only_with_the_option(house, mcp):
    tools = await mcp.tools()
    assert tools.keys() == TOOLS.keys() - WRITING
    assert all(each["annotations"]["readOnlyHint"] for each in tools.values())
    assert "error" in await mcp.call("save_automation", automation=dump(SOUND))
    await house.set_options(assistants_may_write=True)
    assert (await mcp.tools()).keys() == TOOLS.keys()


async def test_a_name_serves_as_an_id_and_a_slip_gets_a_suggestion(house, hass, mcp):
    await house.load([SOUND])
    hass.states.async_set("input_boolean.other", "off", {"friendly_name": "Reading lamp"})
    assert (await mcp.call("explain", entity_id="reading lamp"))["changed_by"]
    for slip in ("Reading lmap", "input_boolean.othr"):
        assert "Did you mean input_boolean.other" in (await mcp.call("explain", entity_id=slip))["error"]
    assert (await mcp.call("preview_replace", old="Reading lamp", new="input_boolean.lamp"))["changes"]
    assert house.stored() == [SOUND]
    await house.set_options(assistants_may_write=True)
    assert (await mcp.call("replace", old="Reading lamp", new="input_boolean.lamp"))["undo_id"]


async def test_from_a_finding_to_its_fix_and_why(house, mcp):
    await house.set_options(assistants_may_write=True)
    await house.load(TYPO)
    (finding,) = (await mcp.call("list_findings"))["findings"]
    (fix,) = (await mcp.call("propose_fixes", finding_id=finding["id"]))["fixes"]
    applied = await mcp.call("apply_fix", finding_id=finding["id"], fix_id=fix["id"])
    assert (house.folder / "automations.yaml").read_text() == MENDED
    await house.call("input_boolean.turn_on", entity_id="input_boolean.door")
    assert (
        "“Hall” (action 1) switched"
        in (await mcp.call("why", entity_id="input_boolean.lamp"))["events"][0]["message"]
    )
    assert (await mcp.call("explain", entity_id="input_boolean.door"))["triggers"][0][
        "entity_id"
    ] == "automation.hall"
    assert await mcp.call("undo_fix", undo_id=applied["undo_id"]) == {"success": True}
    assert "light.typo" in (await mcp.call("explain", entity_id="light.typo"))["error"]


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (
            {"actions": [{"action": "input_boolean.turn_on", "entity_id": "input_boolean.lampe"}]},
            "input_boolean.lamp",
        ),
        ({"actions": [{"action": "input_boolean.switch_on"}]}, "switch_on"),
        (
            {"conditions": [{"condition": "state", "entity_id": "input_select.mode", "state": "evening"}]},
            "evening",
        ),
        ({"actions": [{"event": "a", "event_data": {"b": "{{ nobody }}"}}]}, "nobody"),
        ({"conditions": "{{ states('input_select.mode') > 1 }}"}, "float"),
    ],
)
async def test_a_draft_with_an_error_or_an_unknown_name_is_not_saved(house, mcp, change, named):
    await house.set_options(assistants_may_write=True)
    draft = dump(SOUND | change)
    assert named in json.dumps((await mcp.call("check_draft", automation=draft))["findings"])
    assert named in (await mcp.call("save_automation", automation=draft))["error"]
    assert house.stored() == []


async def test_nor_is_one_that_keeps_a_fault_of_what_it_replaces(house, mcp):
    await house.set_options(assistants_may_write=True)
    faulty = SOUND | {"actions": [{"action": "input_boolean.turn_on", "entity_id": "input_boolean.lampe"}]}
    await house.load([faulty | {"id": "old"}])
    draft = {"automation": dump(faulty | {"mode": "queued"}), "replaces": "old"}
    assert (await mcp.call("check_draft", **draft))["errors"] == 1
    assert "input_boolean.lampe" in (await mcp.call("save_automation", **draft))["error"]
    assert (await house.ask("check", automation=draft["automation"], automation_id="old"))["errors"] == 0


async def test_a_sound_draft_is_saved_and_replaced(house, mcp):
    await house.set_options(assistants_may_write=True)
    assert (await mcp.call("save_automation", automation=dump(SOUND)))["created"]
    assert "Sonud" in (await mcp.call("save_automation", automation=dump(SOUND), replaces="Sonud"))["error"]
    assert not (
        await mcp.call("save_automation", automation=dump(SOUND | {"mode": "queued"}), replaces="Sound")
    )["created"]
    assert [each["mode"] for each in house.stored()] == ["queued"]


async def test_a_choice_from_the_fixed_list(house, mcp):
    phrases = {"name": "Hall", "conditions": ["the door turns on"], "actions": ["turn on the lamp"]}
    own = await house.ask("suggest", raw_config=phrases)
    assert await mcp.call("list_choices", **phrases) == {"prompt": own["prompt"]}
    answer = json.dumps(own["auxiliary_config"])
    assert (await mcp.call("verify_choice", answer=answer, **phrases))["yaml"] == own["yaml"]
    assert "error" in await mcp.call("verify_choice", answer=answer.replace("lamp", "lump"), **phrases)


async def test_a_long_list_comes_in_pages(house, mcp):
    await house.load_whole([each for number in range(60) for each in fight(number)])
    first = await mcp.call("list_findings")
    shown = len(first["findings"])
    assert shown + first["more_findings"] == first["warnings"] == 60
    assert (await mcp.call("list_findings", skip=shown))["findings"][0] not in first["findings"]


@pytest.mark.parametrize("tool", TOOLS)
async def test_every_tool_refuses_other_users_and_a_voice(house, hass, hass_read_only_user, tool):
    await house.install(assistants_may_write=True)
    for context in (None, Context(), Context(user_id=hass_read_only_user.id), Context(user_id="gone")):
        api = await llm.async_get_api(
            hass, DOMAIN, llm.LLMContext("test", context, "en", "conversation", None)
        )
        result = await api.async_call_tool(llm.ToolInput(f"{DOMAIN}__{tool}", {}))
        assert (result.error, "administrator" in result.data["error"]) == (True, True)


async def test_the_option_is_asked_at_each_call_and_unloading_withdraws_the_api(house, hass, hass_admin_user):
    await house.install(assistants_may_write=True)
    context = llm.LLMContext("test", Context(user_id=hass_admin_user.id), "en", "conversation", None)
    api = await llm.async_get_api(hass, DOMAIN, context)
    await house.set_options(assistants_may_write=False)
    result = await api.async_call_tool(
        llm.ToolInput(f"{DOMAIN}__save_automation", {"automation": dump(SOUND)})
    )
    assert (result.error, house.stored()) == (True, [])
    assert await hass.config_entries.async_unload(house.entry.entry_id)
    assert DOMAIN not in [each.id for each in llm.async_get_apis(hass)]


async def test_a_draft_can_be_tried_before_it_is_saved(house, mcp):
    scenario = "steps:\n- set: {input_boolean.door: on}\n- expect: {input_boolean.other: on}"
    reply = await mcp.call("simulate", scenario=scenario, automation=dump(SOUND))
    assert reply["passed"] and "0 s: “Sound” calls input_boolean.turn_on" in reply["timeline"][0]
    assert "jump" in (await mcp.call("simulate", scenario="steps: [{jump: 1}]"))["error"]
    assert "recorder" in (await mcp.call("replay", automation=dump(SOUND)))["error"]
    assert house.stored() == []
