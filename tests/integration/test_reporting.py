"""The sensor, the response of `run`, diagnostics and the blueprint."""

import asyncio
import gc
import json

from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.helpers.json import json_bytes
from homeassistant.setup import async_setup_component
import pytest
from pytest_homeassistant_custom_component.common import async_capture_events
from pytest_homeassistant_custom_component.components.diagnostics import get_diagnostics_for_config_entry
import yaml

from custom_components.automationscheck.engine.model.behaviour import Behaviour
from custom_components.automationscheck.engine.model.home import Home
from custom_components.automationscheck.sensor import MAX_BYTES
from tests.house import DOMAIN, fight, flipper, switches

COUNTS = {"errors": 1, "warnings": 1, "notes": 0, "ignored": 0, "checked": 4, "skipped": 1}


@pytest.fixture
async def mixed(house):
    rejected = switches("Rejected", "turn_on", mode="hunter2")
    unresolved = switches(
        "Unresolved", "turn_on", target="{{ states('input_text.which') }}", on="input_boolean.x"
    )
    await house.load_whole([*fight(), flipper(), rejected, unresolved])
    await house.install()
    return house


async def test_sensor_and_run_agree(mixed):
    result, sensor = await mixed.ask("run"), mixed.sensor
    assert sensor.state == "2"
    assert result.items() >= COUNTS.items()
    for key in (*COUNTS, "last_check", "findings"):
        assert json_bytes(sensor.attributes[key]) == json_bytes(result[key])
    assert "findings" in sensor.state_info["unrecorded_attributes"]
    [skip] = result["skipped_details"]
    assert skip["name"] == "Rejected"
    assert "mode" in skip["reason"]
    assert [(item["name"], item["steps"]) for item in result["unresolved_details"]] == [("Unresolved", 1)]


async def test_checking_calls_nothing_writes_nothing_and_unloading_frees_all(mixed, hass):
    def kept():
        gc.collect()
        return sum(type(item) in (Home, Behaviour) for item in gc.get_objects())

    def files():
        return {path: path.read_bytes() for path in mixed.folder.rglob("*") if path.is_file()}

    await hass.config_entries.async_unload(mixed.entry.entry_id)
    calls, before = async_capture_events(hass, EVENT_CALL_SERVICE), (files(), kept())
    await hass.config_entries.async_setup(mixed.entry.entry_id)
    await mixed.settle()
    assert (mixed.sensor.state, calls, files()) == ("2", [], before[0])
    await hass.config_entries.async_unload(mixed.entry.entry_id)
    # The executor's thread lets go of its arguments a moment after it has answered.
    for _ in range(50):
        if kept() <= before[1]:
            break
        await asyncio.sleep(0.01)
    assert kept() <= before[1]


@pytest.mark.parametrize("odd", [[None, "light.a", 4], {"a": 1}, "light.a"])
async def test_an_odd_attribute_stops_nothing(house, hass, odd):
    attributes = dict.fromkeys(("entity_id", "friendly_name", "device_class", "unit_of_measurement"), odd)
    hass.states.async_set("light.odd", "on", attributes)
    await house.load(fight(on="light.odd"))
    await house.install()
    assert "Lamp off" in (await house.ask("run"))["findings"][0]["message"]


@pytest.mark.parametrize("odd", ["'nan' | float", "'inf' | float", "'nan' | float * 2"])
async def test_an_odd_template_entity_stops_nothing(house, hass, odd):
    sensor = {"name": "Odd", "state": f"{{{{ states('sensor.a') | int(0) > {odd} }}}}"}
    assert await async_setup_component(hass, "template", {"template": {"binary_sensor": sensor}})
    await hass.async_block_till_done()
    await house.load(fight(on="binary_sensor.odd"))
    await house.install()
    result = await house.ask("run")
    assert (result["warnings"], result["skipped"], result["partly_checked"]) == (1, 0, [])


async def test_findings_attribute_is_bounded(house):
    await house.load_whole([item for number in range(40) for item in fight(number)])
    await house.install()
    findings = house.sensor.attributes["findings"]
    assert house.sensor.state == "40"
    assert 0 < len(findings) < 40
    assert len(json_bytes(findings)) <= MAX_BYTES
    assert len((await house.ask("run"))["findings"]) == 40


async def test_diagnostics_quote_no_configuration(mixed, hass, hass_client, caplog):
    result = await get_diagnostics_for_config_entry(hass, hass_client, mixed.entry)
    assert result.items() >= COUNTS.items()
    assert [finding["type"] for finding in result["findings"]] == ["self_trigger", "conflict"]
    assert result["unresolved_details"] == [{"entity_id": "automation.unresolved", "steps": 1}]
    assert result["skipped_details"] == [{"entity_id": "automation.rejected", "reason": "rejected"}]
    assert "hunter2" in json.dumps(await mixed.ask("run"))
    assert "hunter2" not in json.dumps(result)


async def test_every_action_and_field_is_described(house, hass, pytestconfig):
    await house.install()
    folder = pytestconfig.rootpath / "custom_components" / DOMAIN
    described = yaml.safe_load((folder / "services.yaml").read_text(encoding="utf-8"))
    texts = json.loads((folder / "translations/en.json").read_text(encoding="utf-8"))["services"]
    icons = json.loads((folder / "icons.json").read_text(encoding="utf-8"))["services"]
    actions = hass.services.async_services_for_domain(DOMAIN)
    assert actions.keys() == described.keys() == texts.keys() == icons.keys()
    for name, action in actions.items():
        fields = (described[name] or {}).get("fields", {})
        assert set(map(str, action.schema.schema)) == fields.keys() == texts[name].get("fields", {}).keys()
        assert all("selector" in field for field in fields.values())
