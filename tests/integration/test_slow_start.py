"""A real stop and start with a slow integration: processes, one after the other, in one folder."""

import asyncio
import json
import os
from pathlib import Path
import subprocess
import sys
from types import SimpleNamespace

from homeassistant import bootstrap, config, config_entries, core, loader
from homeassistant.helpers import issue_registry as ir
from homeassistant.setup import async_setup_component
import pytest

from tests.house import DOMAIN, SENSOR

HUB = "slow_hub"
AUTOMATION = {
    "id": "ring",
    "triggers": {"trigger": "state", "entity_id": ["sensor.level", "sensor.gone"]},
    "actions": {"action": f"{HUB}.ring"},
}


async def until(holds):
    async with asyncio.timeout(60):
        while not holds():
            await asyncio.sleep(0.02)


async def live(folder, manner):
    """Prints each different list of findings that it had, and the repairs that it withdrew."""
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hub = hass.data[HUB] = SimpleNamespace(manner=manner, asked=asyncio.Event(), answers=asyncio.Event())
    lists, withdrawn = [], []

    @core.callback
    def on_state(event):
        state = event.data["new_state"]
        if event.data["entity_id"] == SENSOR and state and state.state.isdecimal():
            names = sorted(each.get("entity") or each["action"] for each in state.attributes["findings"])
            lists.extend([] if lists[-1:] == [names] else [names])

    @core.callback
    def on_repair(event):
        if event.data["domain"] == DOMAIN and event.data["action"] == "remove":
            withdrawn.append(event.data["issue_id"])

    async def check():
        await hass.services.async_call(DOMAIN, "run", blocking=True)

    async def answer(entry):
        hub.answers.set()
        if entry.state is config_entries.ConfigEntryState.SETUP_RETRY:
            await hass.config_entries.async_reload(entry.entry_id)
        await until(lambda: hass.states.get("sensor.level") and entry.state.value == "loaded")
        await check()

    hass.bus.async_listen("state_changed", on_state)
    hass.bus.async_listen(ir.EVENT_REPAIRS_ISSUE_REGISTRY_UPDATED, on_repair)
    yaml = await config.async_hass_config_yaml(hass)
    for domain in ("homeassistant", "automation", DOMAIN):
        await async_setup_component(hass, domain, yaml)
    if manner in ("new", "removed"):
        hub.answers.set()
    if manner == "new":
        await hass.async_start()
        for domain in (HUB, DOMAIN):
            await hass.config_entries.flow.async_init(domain, context={"source": "user"}, data={})
        await check()
    else:
        # Home Assistant starts without an integration that takes too long.
        hass.async_create_background_task(async_setup_component(hass, HUB, yaml), HUB)
        await hub.asked.wait()
        await hass.async_start()
        await until(lambda: lists)
        await check()
        (entry,) = hass.config_entries.async_entries(HUB)
        await answer(entry)
        if manner != "removed":
            hub.answers.clear()
            hub.asked.clear()
            hass.async_create_background_task(hass.config_entries.async_reload(entry.entry_id), HUB)
            await hub.asked.wait()
            await until(lambda: manner == "hangs" or not entry.setup_lock.locked())
            await check()
            await answer(entry)
        if manner == "removed":
            await hass.config_entries.async_remove(entry.entry_id)
            await until(lambda: len(lists[-1]) == 3)
    print(json.dumps([lists, withdrawn]))
    await hass.async_stop()


@pytest.fixture
def start(tmp_path, pytestconfig):
    def start(manner):
        done = subprocess.run(
            [sys.executable, "-m", __name__, str(tmp_path), manner],
            capture_output=True,
            text=True,
            cwd=pytestconfig.rootpath,
            env=os.environ | {"PYTHONPATH": str(Path(__file__).with_name("slow"))},
            check=False,
        )
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    (tmp_path / "configuration.yaml").write_text(json.dumps({"automation": [AUTOMATION]}))
    return start


def test_only_the_true_repair_is_raised_and_it_never_goes(start):
    for manner in ("new", "retries", "hangs", "discovers"):
        assert (manner, *start(manner)) == (manner, [["sensor.gone"]], [])
    lists, withdrawn = start("removed")
    assert (lists[0], lists[-1]) == (["sensor.gone"], ["sensor.gone", "sensor.level", f"{HUB}.ring"])
    assert withdrawn == []


if __name__ == "__main__":
    asyncio.run(live(*sys.argv[1:]))
