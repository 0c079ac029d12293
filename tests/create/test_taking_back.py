"""A save that does not load, and what becomes of the file itself."""

import asyncio
import os
from stat import S_IMODE
import traceback

from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.core import callback
from homeassistant.exceptions import HomeAssistantError
import pytest

from custom_components.automationscheck.ha_client import NotLoadedError, UnreadableFileError
from tests.house import CONFIGURATION, switches

OLD, NEW = switches("Old", "turn_on"), switches("New", "turn_off", target="input_boolean.other")
BAD_DATE = "holiday: {variables: {day: 2026-02-30}, sequence: []}"


def on_reload(hass, act):
    """Act once, between the save and its reload."""

    @callback
    def heard(event):
        if event.data["service"] == "reload":
            stop()
            act()

    stop = hass.bus.async_listen(EVENT_CALL_SERVICE, heard)


@pytest.mark.parametrize(
    ("secrets", "place"),
    [
        ("word: 2026-02-30", ""),
        ("word: !!int hunter2", ""),
        ("word: !!bool hunter2", ""),
        ("word: *hunter2", r" at .*secrets\.yaml, line 1"),
        ("\nword: !hunter2", r" at .*secrets\.yaml, line 2"),
    ],
)
async def test_any_failed_reload_is_taken_back_and_quotes_nothing(create, house, hass, secrets, place):
    await house.load([OLD])
    house.write("scripts.yaml", "a: {alias: !secret word, sequence: []}")
    house.write("secrets.yaml", secrets)
    for name, force_new in ((None, True), ("old", False)):
        reason = rf"was taken back.*could not reload.*configuration{place}\. "
        with pytest.raises((NotLoadedError, HomeAssistantError), match=reason) as caught:
            await create(NEW, name, force_new)
        assert "hunter2" not in "".join(traceback.format_exception(caught.value))
        await hass.async_block_till_done()
        assert house.stored() == [OLD]
    house.write("secrets.yaml", "word: '2026-02-30'")
    assert (await create(NEW))["success"]


async def test_impossible_date_in_the_file_itself(create, house):
    house.write("automations.yaml", text := "- {id: a, alias: 2026-02-30, triggers: [], actions: []}")
    with pytest.raises((UnreadableFileError, HomeAssistantError), match=r"cannot read automations\.yaml"):
        await create(NEW)
    assert (house.folder / "automations.yaml").read_text() == text


async def test_cancelled_reload_is_taken_back(editor, house, hass):
    async def interrupted(_):
        asyncio.current_task().cancel()
        await asyncio.sleep(0)

    # The real reload can end before it ever waits, and then nothing cancels it.
    hass.services.async_register("automation", "reload", interrupted)
    with pytest.raises(asyncio.CancelledError):
        await house.ask("create_automation", automation=NEW)
    assert house.stored() == []


async def test_old_version_runs_again(editor, house, hass):
    await house.load([OLD])
    # This reload removes the old version and finds no new one.
    without = CONFIGURATION.replace("!include automations.yaml", "[]")
    reloads = iter((without, CONFIGURATION))
    hass.bus.async_listen(
        EVENT_CALL_SERVICE,
        callback(lambda _: house.write("configuration.yaml", next(reloads))),
        callback(lambda call: call["service"] == "reload"),
    )
    with pytest.raises(HomeAssistantError, match="was taken back"):
        await house.ask("create_automation", automation=NEW, automation_id="old", force_new=False)
    assert (house.stored(), hass.states.get("automation.old").state) == ([OLD], "on")


async def test_what_somebody_else_wrote_meanwhile_is_not_overwritten(editor, house, hass):
    on_reload(hass, lambda: house.write("automations.yaml", [OLD]))
    with pytest.raises(HomeAssistantError, match="could not be taken back"):
        await house.ask("create_automation", automation=NEW)
    assert house.stored() == [OLD]


async def test_client_says_when_it_cannot_take_a_save_back(plain_client, house, hass):
    await house.load([OLD | {"mode": "sometimes"}])
    house.write("scripts.yaml", BAD_DATE)
    with pytest.raises(NotLoadedError, match="could not be taken back") as caught:
        await plain_client.create_automation(NEW, "old", force_new=False)
    await hass.async_block_till_done()
    assert (caught.value.config_id, house.stored()) == ("old", [NEW | {"id": "old"}])


@pytest.mark.parametrize("linked", [True, False])
@pytest.mark.parametrize("mode", [0o600, 0o664], ids=oct)
async def test_link_mode_and_owner_are_kept(editor, house, linked, mode):
    path = real = house.folder / "automations.yaml"
    if linked:
        house.write("kept/real.yaml", [])
        real = house.folder / "kept/real.yaml"
        path.unlink()
        path.symlink_to("kept/real.yaml")
    real.chmod(mode)
    if os.geteuid() == 0:
        os.chown(real, 1234, 1234)

    def facts():
        status = real.stat()
        return path.is_symlink(), S_IMODE(status.st_mode), status.st_uid, status.st_gid

    before = facts()
    created = await house.ask("create_automation", automation=OLD)
    saved = real.read_text()
    assert (facts(), created["id"] in saved) == (before, True)
    house.write("scripts.yaml", BAD_DATE)
    with pytest.raises(HomeAssistantError, match="was taken back"):
        await house.ask("create_automation", automation=NEW)
    assert (facts(), real.read_text()) == (before, saved)


async def test_link_to_a_file_that_is_not_there_yet(editor, house):
    path, real = house.folder / "automations.yaml", house.folder / "real.yaml"
    path.unlink()
    path.symlink_to(real)
    house.write("configuration.yaml", CONFIGURATION.replace("!include automations.yaml", "[]"))
    with pytest.raises(HomeAssistantError, match="was taken back"):
        await house.ask("create_automation", automation=NEW)
    assert (path.is_symlink(), real.exists()) == (True, False)
    house.write("configuration.yaml", CONFIGURATION)
    await house.ask("create_automation", automation=NEW)
    assert (path.is_symlink(), S_IMODE(real.stat().st_mode)) == (True, 0o644)
