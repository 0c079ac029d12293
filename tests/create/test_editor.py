"""Fails when a release changes what `adapter/editor.py` takes from the editor's private side."""

import asyncio

from custom_components.automationscheck.adapter.editor import find_editor
from tests.house import switches

PATH = "/api/config/automation/config/a"
CONFIG = {"mode": "queued"} | switches("A", "turn_on")


async def test_lock_is_the_one_that_the_editor_waits_for(editor, house, hass):
    lock = find_editor(hass).lock
    async with lock:
        saving = asyncio.create_task(editor.post(PATH, json=CONFIG))
        while not lock._waiters and not saving.done():
            await asyncio.sleep(0.001)
        assert (saving.done(), house.stored()) == (False, [])
    assert (await saving).status == 200
    assert house.stored() == [CONFIG]


async def test_writing_gives_the_same_file_as_the_editor(editor, house, hass):
    ours, before = find_editor(hass), [switches("B", "turn_on")]
    house.write("automations.yaml", before)
    await editor.post(PATH, json=CONFIG)
    await hass.async_block_till_done()
    by_editor = ours.path.read_bytes()
    house.write("automations.yaml", before)
    assert await ours.async_render(await ours.async_read(), "a", CONFIG) == by_editor


async def test_no_editor_without_the_config_integration(house, hass):
    assert find_editor(hass) is None
