"""Whole reports, word for word. After a deliberate change, run with --snapshot-update and read the diff."""

import json
from pathlib import Path
import shutil

from homeassistant.config import async_hass_config_yaml
from homeassistant.helpers import area_registry as ar, entity_registry as er
from homeassistant.setup import async_setup_component
import pytest
import yaml

from tests.house import House, supply

HOMES = yaml.safe_load(Path(__file__).with_name("homes.yaml").read_text(encoding="utf-8"))
LAST = ("scene", "script", "automation")


@pytest.fixture
def bare(hass, enable_custom_integrations):
    return House(hass)


def add_entities(hass, entities):
    for entity_id, attributes in entities.items():
        attributes = dict(attributes)
        if area := attributes.pop("area", None):
            domain, name = entity_id.split(".")
            registry = er.async_get(hass)
            registry.async_get_or_create(domain, "test", name, suggested_object_id=name)
            registry.async_update_entity(entity_id, area_id=ar.async_get(hass).async_get_or_create(area).id)
        hass.states.async_set(entity_id, "unknown", attributes)


async def report_of(house, *, whole=False):
    config = await async_hass_config_yaml(house.hass)
    for domain in ("homeassistant", *(key for key in config if key not in LAST), *LAST):
        assert await async_setup_component(house.hass, domain, config)
    if not whole:
        await supply(house.hass, json.loads(json.dumps(config)))
    await house.install(show_notes=True)
    report = await house.ask("run")
    del report["last_check"]
    report["repairs"] = {key: issue.translation_placeholders for key, issue in sorted(house.repairs.items())}
    await house.hass.config_entries.async_unload(house.entry.entry_id)
    await house.call("automation.turn_off", entity_id="all")
    return yaml.safe_dump(json.loads(json.dumps(report)), allow_unicode=True, sort_keys=False, width=1000)


@pytest.mark.parametrize("name", HOMES)
async def test_small_home(bare, snapshot, name):
    config = dict(HOMES[name])
    add_entities(bare.hass, config.pop("entities", {}))
    bare.write("configuration.yaml", json.dumps(config))
    assert await report_of(bare) == snapshot


async def test_example_home(bare, snapshot, pytestconfig):
    shutil.copytree(pytestconfig.rootpath / "examples/home", bare.folder, dirs_exist_ok=True)
    assert await report_of(bare, whole=True) == snapshot
