from homeassistant.setup import async_setup_component
import pytest


class Mending:
    """The actions, on a house whose files the editor could save."""

    def __init__(self, house):
        self.house, self.file = house, house.folder / "automations.yaml"

    async def start(self, automations, scripts=None):
        if scripts:
            await self.house.load_whole(scripts, "script")
        await self.house.load_whole(automations)
        await self.house.install()

    async def findings(self):
        return (await self.house.ask("run"))["findings"]

    async def fixes(self):
        self.finding = (await self.findings())[0]
        return (await self.house.ask("propose_fixes", finding_id=self.finding["id"]))["fixes"]

    async def apply(self, fix=None):
        fix = fix or (await self.fixes())[0]
        result = await self.house.ask("apply_fix", finding_id=self.finding["id"], fix_id=fix["id"])
        assert result["success"]
        return result["undo_id"]

    async def undo(self, undo_id):
        assert (await self.house.ask("undo_fix", undo_id=undo_id))["success"]


@pytest.fixture
async def mending(house, hass):
    assert await async_setup_component(hass, "config", {})
    return Mending(house)
