"""What is held back while it may still come, and the checks that follow when it does or does not."""

import asyncio
from dataclasses import replace

from homeassistant.config_entries import ConfigFlow
from homeassistant.exceptions import ConfigEntryNotReady, PlatformNotReady
from homeassistant.helpers import entity_registry as er, issue_registry as ir
from homeassistant.setup import async_setup_component
import pytest
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    MockModule,
    MockPlatform,
    mock_config_flow,
    mock_integration,
    mock_platform,
)

from custom_components.automationscheck.runtime.engine_session import EngineSession
from tests.house import CONFIGURATION, DOMAIN

USED = {"sensor.used", "hub.do", "input_number.level"}
NUMBER = "input_number: {{level: {{min: 0, max: {}}}}}\n"


@pytest.fixture
async def homes(house, monkeypatch):
    """The home of each check, of an engine that asks about `USED`."""

    def check(session, home, include_disabled):
        homes.append(home)
        return replace(real(session, home, include_disabled), consulted=frozenset(USED))

    homes, real = [], EngineSession.check
    monkeypatch.setattr(EngineSession, "check", check)
    await house.install()
    await house.settle()
    return homes


@pytest.fixture
def wait(house, freezer):
    async def wait(seconds):
        for step in (seconds, 2, 2):
            freezer.tick(step)
            await house.settle(0)

    return wait


async def inventory(house):
    return (await house.entry.runtime_data.snapshots.async_home()).inventory


@pytest.fixture
async def hub(hass):
    """An entry that is tried again until it is `ready`."""

    async def set_up(hass, entry):
        if not entry.ready:
            raise ConfigEntryNotReady
        return True

    mock_integration(hass, MockModule("hub", async_setup_entry=set_up))
    mock_platform(hass, "hub.config_flow", None)
    entry = MockConfigEntry(domain="hub")
    entry.ready = False
    entry.add_to_hass(hass)
    with mock_config_flow("hub", ConfigFlow):
        yield entry


async def test_a_retrying_entry_and_the_end_of_its_wait(house, hass, homes, hub, wait):
    assert (await inventory(house)).awaited == set()
    await hass.config_entries.async_setup(hub.entry_id)
    await house.ask("run")
    await house.settle(0)
    assert {"hub", "sensor"} <= homes[-1].inventory.awaited
    assert homes[-1].inventory.awaited.isdisjoint({"*", "script", "input_number"})
    hub.ready = True
    await hass.config_entries.async_reload(hub.entry_id)
    await wait(1)
    assert homes[-1].inventory.awaited == set()


async def test_one_that_retries_for_ever_holds_back_only_its_own(house, hass, homes, hub, wait):
    await hass.config_entries.async_setup(hub.entry_id)
    await house.ask("run")
    await house.settle(0)
    await wait(700)
    assert homes[-1].inventory.awaited == {"hub"}


@pytest.mark.parametrize(("error", "awaited"), [(PlatformNotReady, {"hub", "sensor"}), (ValueError, set())])
async def test_a_platform_that_is_slow_and_then_fails(house, hass, homes, error, awaited):
    async def set_up(*_):
        entered.set()
        await go.wait()
        raise error

    entered, go = asyncio.Event(), asyncio.Event()
    mock_platform(hass, "hub.sensor", MockPlatform(async_setup_platform=set_up))
    task = hass.async_create_task(hass.data["sensor"].async_setup_platform("hub", {}))
    await entered.wait()
    assert (await inventory(house)).awaited == {"hub", "sensor"}
    go.set()
    await task
    assert (await inventory(house)).awaited == awaited
    await hass.data["sensor"]._async_reset()


async def test_an_integration_that_is_being_set_up(house, hass, homes):
    async def set_up(*_):
        await go.wait()
        return False

    go = asyncio.Event()
    mock_integration(hass, MockModule("hub", async_setup=set_up))
    task = hass.async_create_task(async_setup_component(hass, "hub", {}))
    assert "hub" in (await inventory(house)).awaited
    go.set()
    await task
    assert (await inventory(house)).awaited == set()


async def test_what_is_used_starts_a_check_when_it_comes_or_goes(house, hass, homes):
    async def checks(_):
        before = len(homes)
        await house.settle(2)
        return len(homes) - before

    assert await checks(hass.states.async_set("sensor.used", "1")) == 1
    assert await checks(hass.states.async_set("sensor.used", "2")) == 0
    assert await checks(hass.states.async_remove("sensor.used")) == 1
    assert homes[-1].inventory.awaited == set()
    assert await checks(hass.services.async_register("hub", "other", print)) == 0
    assert await checks(hass.services.async_register("hub", "do", print)) == 1
    assert await checks(hass.services.async_remove("hub", "do")) == 1


async def test_a_new_range_starts_a_check(house, hass, homes):
    assert await async_setup_component(
        hass, "input_number", {"input_number": {"level": {"min": 0, "max": 5}}}
    )
    await house.settle()
    house.write("configuration.yaml", CONFIGURATION + NUMBER.format(9))
    await house.call("input_number.reload")
    await house.settle()
    assert homes[-1].entities["input_number.level"].capabilities == {"min": 0, "max": 9}


async def test_what_a_reload_takes_away_is_awaited_for_a_moment(house, hass, homes, wait):
    assert await async_setup_component(
        hass, "template", {"template": {"sensor": {"name": "Used", "state": "1"}}}
    )
    hass.services.async_register("hub", "do", print)
    await wait(1)
    await house.call("template.reload")
    hass.services.async_remove("hub", "do")
    await hass.async_block_till_done()
    found = await inventory(house)
    assert found.awaited == {"sensor.used", "hub.do"}
    assert "hub.do" in found.actions
    await wait(1.5)
    await wait(3)
    assert homes[-1].inventory.awaited == set()
    assert "hub.do" not in homes[-1].inventory.actions


async def test_whoever_asks_is_told_at_once(house, hass, homes):
    hass.services.async_register("hub", "do", print)
    await house.settle()
    hass.services.async_remove("hub", "do")
    await house.ask("run")
    assert homes[-1].inventory.awaited == set()


async def test_after_a_start_a_state_from_outside_has_time_to_come(house, hass, homes, wait):
    hass.states.async_set("sensor.used", "1")
    await wait(1)
    await hass.config_entries.async_unload(house.entry.entry_id)
    hass.states.async_remove("sensor.used")
    await hass.config_entries.async_setup(house.entry.entry_id)
    await wait(1)
    assert homes[-1].inventory.awaited == {"sensor.used"}
    await wait(200)
    assert homes[-1].inventory.awaited == set()


async def test_what_was_missing_before_a_start_stays_so(house, hass_storage, homes):
    data = {"gone": ["sensor.used"], "late": [], "renamed": {}}
    await house.hass.config_entries.async_unload(house.entry.entry_id)
    hass_storage[f"{DOMAIN}.recollection"] = {"version": 1, "data": data}
    homes.clear()
    await house.hass.config_entries.async_setup(house.entry.entry_id)
    await house.settle()
    assert homes[0].inventory.long_gone == {"sensor.used"}
    assert (await inventory(house)).long_gone == set()


async def test_renames_are_followed_and_remembered(house, hass, homes):
    for old, new in (("lamp", "light"), ("light", "bulb"), ("door", "gate"), ("gate", "door")):
        er.async_get(hass).async_update_entity(f"input_boolean.{old}", new_entity_id=f"input_boolean.{new}")
        await hass.async_block_till_done()
    await hass.config_entries.async_reload(house.entry.entry_id)
    await house.settle()
    assert homes[-1].inventory.renamed == {
        "input_boolean.lamp": "input_boolean.bulb",
        "input_boolean.light": "input_boolean.bulb",
        "input_boolean.gate": "input_boolean.door",
    }


async def test_what_spook_reports(house, hass, homes):
    for domain in ("spook", "other"):
        ir.async_create_issue(
            hass,
            domain,
            f"automation_unknown_entity_references_automation.{domain}",
            is_fixable=False,
            severity=ir.IssueSeverity.WARNING,
            translation_key="unknown",
            translation_placeholders={"entities": "- `light.a`\n- `light.b`"},
        )
    await house.settle()
    assert homes[-1].inventory.reported_by_spook == {
        ("automation.spook", "light.a"),
        ("automation.spook", "light.b"),
    }
