"""Adding, starting, unloading and removing."""

import subprocess
import sys

from homeassistant.config_entries import ConfigEntryDisabler
from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from homeassistant.core import Context, CoreState
from homeassistant.exceptions import ServiceValidationError, Unauthorized
from homeassistant.helpers import device_registry as dr, entity_registry as er, issue_registry as ir
import pytest

from tests.house import DOMAIN, SENSOR, fight


async def test_one_entry_can_be_added(house, hass):
    flows = hass.config_entries.flow
    form = await flows.async_init(DOMAIN, context={"source": "user"})
    entry = (await flows.async_configure(form["flow_id"], {}))["result"]
    await hass.async_block_till_done()
    assert (entry.title, entry.version, entry.data, entry.options) == ("Automationscheck", 1, {}, {})
    assert house.sensor.state == "0"
    again = await flows.async_init(DOMAIN, context={"source": "user"})
    assert again["reason"] == "single_instance_allowed"


async def test_sensor_has_the_same_ids_in_every_language(house, hass):
    hass.config.language = "de"
    await house.install()
    entity = er.async_get(hass).async_get(SENSOR)
    device = dr.async_get(hass).async_get(entity.device_id)
    assert entity.unique_id == f"{house.entry.entry_id}_findings"
    assert (device.name, device.entry_type) == ("Automationscheck", "service")
    assert device.identifiers == {(DOMAIN, house.entry.entry_id)}


async def test_nothing_is_checked_or_pruned_before_the_start(house, hass):
    await house.load(fight())
    ir.async_create_issue(hass, DOMAIN, "old", is_fixable=False, severity="warning", translation_key="loop")
    hass.set_state(CoreState.starting)
    await house.install()
    await house.set_options(show_notes=True)
    await house.settle()
    with pytest.raises(ServiceValidationError, match="has started"):
        await house.ask("run")
    assert (house.sensor.state, list(house.repairs)) == ("unknown", ["old"])

    hass.set_state(CoreState.running)
    hass.bus.async_fire(EVENT_HOMEASSISTANT_STARTED)
    await hass.async_block_till_done()
    assert house.sensor.state == "1"
    assert [issue.translation_key for issue in house.repairs.values()] == ["conflict"]


async def test_unloading_keeps_repairs_and_stops_listening(house, hass):
    await house.load(fight())
    await house.install()
    coordinator, checked_at = house.entry.runtime_data, house.entry.runtime_data.publisher.checked_at
    assert await hass.config_entries.async_unload(house.entry.entry_id)
    await house.load([])
    await house.settle(7 * 3600)
    assert (house.sensor.state, len(house.repairs), coordinator.publisher.checked_at) == (
        "unavailable",
        1,
        checked_at,
    )
    with pytest.raises(ServiceValidationError, match="not running"):
        await house.ask("run")


async def test_disabling_withdraws_repairs(house, hass):
    await house.load(fight())
    await house.install()
    await hass.config_entries.async_set_disabled_by(house.entry.entry_id, ConfigEntryDisabler.USER)
    assert not house.repairs


async def test_removing_leaves_nothing(house, hass, hass_storage):
    await house.load(fight())
    await house.install()
    ir.async_ignore_issue(hass, DOMAIN, *house.repairs, True)
    await house.settle()
    assert f"{DOMAIN}.ignored" in hass_storage
    await hass.config_entries.async_remove(house.entry.entry_id)
    await house.settle()
    assert not house.repairs
    assert house.sensor is None
    assert f"{DOMAIN}.ignored" not in hass_storage


async def test_run_is_for_administrators(house, hass_read_only_user):
    await house.install()
    with pytest.raises(Unauthorized):
        await house.ask("run", context=Context(user_id=hass_read_only_user.id))


@pytest.mark.parametrize(
    ("modules", "absent"),
    [
        (["ha_client"], "homeassistant"),
        (["config_flow", "diagnostics", "sensor", "lifecycle", "repairs"], "networkx"),
    ],
)
def test_heavy_imports_wait_until_they_are_needed(modules, absent, pytestconfig):
    imports = ", ".join(f"custom_components.{DOMAIN}.{module}" for module in modules)
    code = f"import sys, {imports}; print({absent!r} in sys.modules)"
    result = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, cwd=pytestconfig.rootpath
    )
    assert result.stdout == "False\n", result.stderr
