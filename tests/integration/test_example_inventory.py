"""The example home's inventory file is what the integration exports for it."""

import json
import shutil

from homeassistant.config import async_hass_config_yaml
from homeassistant.setup import async_setup_component

from tests.cli.folder import EXAMPLE
from tests.house import House

from .test_rules import submit

FILE = "automationscheck.inventory.json"


async def test_one_of_its_rules_holds_and_one_is_broken(hass, enable_custom_integrations):
    house, shipped = House(hass), json.loads((EXAMPLE / FILE).read_bytes())
    shutil.copytree(EXAMPLE, house.folder, dirs_exist_ok=True)
    config = await async_hass_config_yaml(hass)
    for domain in ("homeassistant", *config):
        assert await async_setup_component(hass, domain, config)
    await house.install()
    for rule in shipped["sources"]:
        await submit(house, {"name": rule["name"], **rule["config"]})
    assert sorted(each["verdict"] for each in (await house.ask("rules"))["rules"]) == ["broken", "holds"]
    await house.ask("export_inventory")
    assert json.loads((house.folder / FILE).read_bytes())["entities"].keys() == shipped["entities"].keys()
