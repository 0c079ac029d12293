"""Whatever a 200 reply holds, the client raises only its own errors. A proxy swaps one real reply."""

from contextlib import suppress
import json

from aiohttp import web
import pytest

from custom_components.automationscheck.client import editor_api
from custom_components.automationscheck.ha_client import (
    ClientError,
    HomeAssistantClient,
    NotLoadedError,
    ResponseError,
)
from tests.house import CONFIGURATION, switches

DRAFT = switches("Lamp on", "turn_on")
JSON = {"Content-Type": "application/json"}
STATE = {"entity_id": "automation.lamp_on"}
SHAPES = [
    None, 4, {}, [], [4], [{}], [STATE], {"message": [1]}, {"service_response": None},
    {"service_response": [1]}, [{"entity_id": 4, "attributes": {}}], [STATE | {"attributes": None}],
    [STATE | {"attributes": {"id": [1]}}], [STATE | {"attributes": {"id": 4}}],
    [STATE | {"attributes": {"id": "\ud800"}}],
]  # fmt: skip
REPLIES = [
    *((json.dumps(shape).encode(), JSON) for shape in SHAPES),
    (b"<h1>Sign in</h1>", {"Content-Type": "text/html"}),
    (b"", JSON),
    (b"\xff{", JSON),
    (b"[" * 500_000, JSON),
    (b"{}", {"Content-Type": "application/json; charset=hex"}),
    (b"{}", JSON | {"Content-Encoding": "gzip"}),
]


@pytest.fixture
async def proxy(editor, aiohttp_server, hass_access_token, monkeypatch):
    monkeypatch.setattr(editor_api, "_LOOK_AGAIN_AFTER", (0,))

    class Proxy:
        def swap(self, number, body=b"", headers=JSON):
            self.seen, self.number, self.reply = 0, number, {"body": body, "headers": headers}

        async def relay(self, request):
            real = await editor.request(request.method, request.raw_path, data=await request.read())
            body = await real.read()
            self.seen += 1
            if self.seen == self.number:
                return web.Response(**self.reply)
            return web.Response(status=real.status, body=body, content_type=real.content_type)

    proxy, app = Proxy(), web.Application()
    app.router.add_route("*", "/{path:.*}", proxy.relay)
    url = str((await aiohttp_server(app)).make_url(""))
    async with HomeAssistantClient(url, hass_access_token, retry_pauses=()) as proxy.client:
        yield proxy


async def each_reply_swapped(proxy, call):
    """Repeats the call for each request that it has just made."""
    for number in range(1, proxy.seen + 1):
        for reply in REPLIES:
            proxy.swap(number, *reply)
            with suppress(ClientError):
                assert isinstance(await call(), dict)


@pytest.mark.parametrize(
    "call",
    [
        lambda client: client.run(),
        lambda client: client.check(DRAFT),
        lambda client: client.suggest(request="When the door turns on, turn on the lamp"),
        lambda client: client.create_automation(DRAFT, "automation.lamp_on", force_new=False),
    ],
    ids=["run", "check", "suggest", "create"],
)
async def test_on_the_way_to_success(proxy, house, call):
    await house.load([DRAFT])
    proxy.swap(None)
    assert await call(proxy.client)
    await each_reply_swapped(proxy, lambda: call(proxy.client))


@pytest.mark.parametrize("force_new", [True, False])
async def test_on_the_way_to_taking_back(proxy, house, force_new):
    house.write("configuration.yaml", CONFIGURATION.replace("!include automations.yaml", "[]"))

    def call():
        house.write("automations.yaml", [DRAFT])
        return proxy.client.create_automation(DRAFT, force_new=force_new)

    proxy.swap(None)
    with pytest.raises(NotLoadedError, match="was taken back"):
        await call()
    await each_reply_swapped(proxy, call)


async def test_a_mapping_alone_is_no_success(proxy, house):
    await house.load([DRAFT])
    proxy.swap(1, b"{}")
    with pytest.raises(ResponseError, match="Unexpected answer"):
        await proxy.client.approve("unknown")
    for number in range(1, 3):
        proxy.swap(number, b"{}")
        with pytest.raises(ResponseError, match="Unexpected answer"):
            await proxy.client.create_automation(DRAFT, force_new=False)
