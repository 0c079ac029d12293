"""The inventory file, from the running integration to the command line."""

import json
import shutil

import pytest

from custom_components.automationscheck.load.inventory_file import FILE_NAME
from tests.cli.folder import Folder
from tests.monitor.parts import on_door, rule, turn, when


@pytest.fixture
def checkout(house, tmp_path, capsys, monkeypatch):
    """Returns how to export, and copy the folder without what is hidden."""

    async def checkout():
        await house.ask("export_inventory")
        shutil.copytree(house.folder, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".*"))
        monkeypatch.chdir(tmp_path)
        return Folder(tmp_path, capsys)

    return checkout


async def test_the_command_finds_what_the_integration_finds(whole, house, checkout):
    whole.device("Plug", sensor__watts="power")
    await whole.template("Busy", "{{ states('sensor.wats') | float(0) > 1 }}")
    off = on_door("Off", turn("on", "input_boolean.gone"))
    await house.load(
        [
            rule(
                "A",
                when(["sensor.watts", "sensor.volts"]),
                {"action": "notify.nobody", "data": {"message": "Hi"}},
            ),
            off,
        ]
    )
    await house.call("automation.turn_off", entity_id="automation.off")
    await house.install()
    live = {each["id"]: each["severity"] for each in await whole.findings()}
    found = (await checkout()).json()["findings"]
    assert {each["id"]: each["severity"] for each in found} == live
    assert len(live) == 3
    assert all(FILE_NAME in each["message"] for each in found)


async def test_the_files_are_newer_than_the_inventory(house, checkout):
    await house.load({"old": {"sequence": []}}, "script")
    await house.install()
    folder = await checkout()
    folder.write("scripts.yaml", {"new": {"sequence": []}})
    folder.write("automations.yaml", [on_door("A", {"action": "script.new"}, {"action": "script.old"})])
    assert [each["action"] for each in folder.json()["findings"]] == ["script.old"]


async def test_it_is_stable_and_private(whole, house, hass):
    house.write("secrets.yaml", "word: marzipan")
    hass.states.async_set("select.guest", "a", {"options": ["a", "marzipan"], "access_token": "t0ken"})
    hass.states.async_set("climate.den", "heat", {"hvac_modes": ["heat"], "friendly_name": "Den"})
    await whole.template("Right code", "{{ states('sensor.keypad_code') == '4711' }}")
    await whole.dashboard(
        {"type": "iframe", "url": "https://example.com/?key=s3cret", "entity": "climate.den"}
    )
    await house.install()

    async def export():
        await house.ask("export_inventory")
        return (house.folder / FILE_NAME).read_text(encoding="utf-8")

    first = await export()
    assert [each for each in ("marzipan", "t0ken", "4711", "s3cret") if each in first] == []
    hass.states.async_set("climate.den", "unavailable")
    await house.call("input_boolean.toggle", entity_id="input_boolean.lamp")
    assert await export() == first


@pytest.mark.parametrize(
    ("change", "cause"), [({"version": 2}, "later release"), ({"entities": [1]}, "damaged")]
)
async def test_a_file_that_cannot_be_used_is_named(house, checkout, change, cause):
    await house.load([on_door("A", turn("on"))])
    await house.install()
    folder = await checkout()
    folder.write(FILE_NAME, json.dumps(json.loads((folder.path / FILE_NAME).read_bytes()) | change))
    status, _, error = folder.run()
    assert (status, FILE_NAME in error, cause in error) == (2, True, True)
