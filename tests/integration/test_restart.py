"""Ignore and evidence across a real stop and start: two processes, one after the other, in one folder."""

import asyncio
import json
from pathlib import Path
import subprocess
import sys

from homeassistant import bootstrap, config, config_entries, core, loader
from homeassistant.helpers import issue_registry as ir
from homeassistant.setup import async_setup_component

from tests.house import DOMAIN, fight

HELPERS = dict.fromkeys(("door", "lamp", "other"))


async def live(folder, *deeds):
    """Prints how many findings are shown, ignored and seen once it has started."""
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    yaml = await config.async_hass_config_yaml(hass)
    for domain in ("homeassistant", "input_boolean", "automation", DOMAIN):
        await async_setup_component(hass, domain, yaml)
    await hass.async_start()
    if not hass.config_entries.async_entries(DOMAIN):
        await hass.config_entries.flow.async_init(DOMAIN, context={"source": "user"}, data={})
    result = await hass.services.async_call(DOMAIN, "run", blocking=True, return_response=True)
    for finding in result["findings"] if "ignore" in deeds else ():
        ir.async_ignore_issue(hass, DOMAIN, finding["id"], True)
    print(
        json.dumps([result["warnings"], result["ignored"], sum(bool(f["seen"]) for f in result["findings"])])
    )
    if "open" in deeds:
        await hass.services.async_call("input_boolean", "turn_on", {"entity_id": "input_boolean.door"}, True)
        await hass.services.async_call(DOMAIN, "run", blocking=True)
    await hass.async_stop()


def test_both_survive_and_still_know_their_extent(tmp_path, pytestconfig):
    def start(automations, *arguments):
        (tmp_path / "configuration.yaml").write_text(
            json.dumps({"automation": automations, "input_boolean": HELPERS})
        )
        command = [sys.executable, "-m", __name__, str(tmp_path), *arguments]
        done = subprocess.run(command, capture_output=True, text=True, cwd=pytestconfig.rootpath, check=True)
        return json.loads(done.stdout)

    assert start(fight(), "ignore", "open") == [1, 0, 0]
    # So that only our own store can remember.
    Path(tmp_path, ".storage", ir.STORAGE_KEY).unlink()
    assert start(fight()) == [0, 1, 1]
    assert start(fight(target=["input_boolean.lamp", "input_boolean.other"])) == [1, 0, 0]


if __name__ == "__main__":
    asyncio.run(live(*sys.argv[1:]))
