"""The client's errors and retries. Faults come from a proxy in front of the real server."""

import asyncio
import logging
import traceback

import aiohttp
from aiohttp import web
import pytest

from custom_components.automationscheck import ha_client
from custom_components.automationscheck.ha_client import HomeAssistantClient
from tests.house import CONFIGURATION, fight, switches

DRAFT = switches("Lamp on", "turn_on")


@pytest.fixture
async def faulty(editor, aiohttp_server, hass_access_token):
    """A client whose next POSTs meet the listed faults."""
    faults, posted = [], []

    async def relay(request):
        fault = faults.pop(0) if faults and request.method == "POST" else None
        if request.method == "POST":
            posted.append(request.path)
        if isinstance(fault, int):
            return web.Response(status=fault, text="<h1>Gateway</h1>")
        if fault == "silence":
            await asyncio.Event().wait()
        reply = await editor.request(request.method, request.path_qs, data=await request.read())
        body = await reply.read()
        if fault == "lost reply":
            request.transport.abort()
        return web.Response(status=reply.status, body=body, content_type=reply.content_type)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", relay)
    server = await aiohttp_server(app)

    def connect(*listed, **settings):
        faults[:] = listed
        return HomeAssistantClient(
            str(server.make_url("")), hass_access_token, retry_pauses=(0, 0), **settings
        )

    connect.posted = posted
    return connect


@pytest.mark.parametrize("faults", [("lost reply",), (502, "lost reply"), (503, 504)])
async def test_retries_keep_the_id(faulty, house, faults):
    async with faulty(*faults) as client:
        result = await client.create_automation(DRAFT)
    assert [item["id"] for item in house.stored()] == [result["id"]]
    assert result["created"]
    assert faulty.posted == ["/api/services/automationscheck/create_automation"] * (len(faults) + 1)


async def test_giving_up_tells_the_id_to_retry_with(faulty, house):
    async with faulty(*["lost reply"] * 3) as client:
        with pytest.raises(ha_client.CannotConnectError) as caught:
            await client.create_automation(DRAFT)
        await client.create_automation(DRAFT, caught.value.config_id, force_new=False)
    assert len(house.stored()) == 1


async def test_approval_is_not_repeated_after_a_lost_reply(faulty, client, house):
    suggestion = await client.suggest(request="When the door turns on, turn on the lamp")
    async with faulty("lost reply") as unlucky:
        with pytest.raises(ha_client.CannotConnectError):
            await unlucky.approve(suggestion["suggestion_id"])
    assert len(house.stored()) == 1


async def test_each_failure_has_its_own_error_and_none_holds_the_token(
    faulty, url, house, hass_access_token, hass_read_only_access_token, unused_tcp_port, caplog
):
    caplog.set_level(logging.DEBUG)
    tokens = (hass_access_token, hass_read_only_access_token, "wrong-" * 3)
    admin = HomeAssistantClient(url, tokens[0])

    async def fails(error, client, draft=DRAFT):
        async with client:
            with pytest.raises(error) as caught:
                await client.create_automation(draft)
        assert caught.type is error
        shown = (
            "".join(traceback.format_exception(caught.value)) + repr(caught.value.__context__) + repr(client)
        )
        assert not any(token in shown + caplog.text for token in tokens)

    await fails(ha_client.InvalidYamlError, admin, "[")
    await fails(ha_client.MultipleAutomationsError, admin, "[{a: 1}, {b: 2}]")
    await fails(ha_client.InvalidAutomationError, admin, "alias: No triggers")
    await fails(ha_client.NotAdminError, HomeAssistantClient(url, tokens[1]))
    await fails(ha_client.AuthenticationError, HomeAssistantClient(url, tokens[2]))
    nobody = f"http://127.0.0.1:{unused_tcp_port}"
    await fails(ha_client.CannotConnectError, HomeAssistantClient(nobody, tokens[0], retry_pauses=(0,)))
    await fails(ha_client.CannotConnectError, faulty(502, 502, 502))
    await fails(ha_client.RequestTimeoutError, faulty("silence", timeout=0.05))
    await fails(ha_client.ResponseError, faulty(200))
    house.write("configuration.yaml", CONFIGURATION.replace("!include automations.yaml", "[]"))
    await fails(ha_client.NotLoadedError, admin)
    assert house.stored() == []
    house.write("automations.yaml", "- alias: !secret name")
    await fails(ha_client.UnreadableFileError, admin)


@pytest.mark.parametrize("address", ["homeassistant.local:8123", "ftp://host", "http://user:word@host", ""])
def test_bad_address(address):
    with pytest.raises(ValueError, match="must look like"):
        HomeAssistantClient(address, "token")


async def test_callers_session_stays_open(url, hass_access_token):
    async with aiohttp.ClientSession(raise_for_status=True) as session:
        async with HomeAssistantClient(url, hass_access_token, session) as client:
            assert (await client.create_automation(DRAFT, "fixed", force_new=False))["success"]
        assert not session.closed


async def test_asking_before_creating(client, house):
    await house.load(fight()[1:])
    assert (await client.run())["findings"] == []
    assert [finding["type"] for finding in (await client.check(DRAFT))["findings"]] == ["conflict"]
    assert (await client.check(DRAFT, "automation.lamp_off"))["findings"] == []
    with pytest.raises(ha_client.ResponseError, match="not valid"):
        await client.check("alias: No triggers")


async def test_suggest_and_approve(client, hass):
    suggestion = await client.suggest({"name": "Mine", "conditions": ["door on"], "actions": ["lamp on"]})
    result = await client.approve(suggestion["suggestion_id"])
    assert (result["status"], hass.states.get(result["entity_id"]).name) == ("approved", "Mine")


async def test_an_id_that_the_editors_api_cannot_route(plain_client):
    with pytest.raises(ha_client.RedeployError, match="brace"):
        await plain_client.create_automation(DRAFT, "{name}", force_new=False)
