import pytest

from tests.house import DOMAIN


class Card:
    """A websocket connection, used as the card uses it."""

    def __init__(self, client):
        self.client, self.events = client, 0

    async def send(self, command, **fields):
        await self.client.send_json_auto_id({"type": f"{DOMAIN}/{command}", **fields})
        while (message := await self.client.receive_json())["type"] == "event":
            self.events += 1
        return message

    async def ask(self, command, **fields):
        message = await self.send(command, **fields)
        assert message["success"], message
        return message["result"]

    async def refused(self, command, **fields):
        return (await self.send(command, **fields))["error"]["code"]


@pytest.fixture
async def card(house, hass_ws_client):
    await house.install()
    return Card(await hass_ws_client(house.hass))
