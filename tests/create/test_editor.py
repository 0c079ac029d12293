"""Fails when a release changes what `editor_lock` takes from the editor's private side."""

import asyncio

from custom_components.automationscheck.load.ha_internals.private_attributes import editor_lock
from tests.house import switches

PATH = "/api/config/automation/config/a"
CONFIG = {"mode": "queued"} | switches("A", "turn_on")


async def test_lock_is_the_one_that_the_editor_waits_for(editor, house, hass):
    lock = editor_lock(hass, "automation")
    async with lock:
        saving = asyncio.create_task(editor.post(PATH, json=CONFIG))
        while not lock._waiters and not saving.done():
            await asyncio.sleep(0.001)
        assert (saving.done(), house.stored()) == (False, [])
    assert (await saving).status == 200
    assert house.stored() == [CONFIG]


async def test_no_editor_without_the_config_integration(house, hass):
    assert editor_lock(hass, "automation") is None
