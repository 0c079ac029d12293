"""What starts a check, and what must not."""

import asyncio
import gc
import threading

from homeassistant.const import EVENT_HOMEASSISTANT_STOP
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)
from homeassistant.setup import async_setup_component
import pytest

from custom_components.automationscheck.engine.budget import StoppedError
from custom_components.automationscheck.runtime.engine_session import EngineSession
from tests.house import fight, switches

ON, OFF = fight()
USED = ("input_select.mode", "group.lamps", "light.both")


class Checks:
    """Counts the real engine's runs, and can hold one in its thread."""

    def __init__(self):
        self.check = EngineSession.check
        self.count = self.running = self.most_at_once = self.stopped = 0
        self.entered, self.go = threading.Event(), threading.Event()
        self.go.set()

    def __call__(self, *args, **kwargs):
        assert threading.current_thread() is not threading.main_thread()
        self.count += 1
        self.running += 1
        self.most_at_once = max(self.most_at_once, self.running)
        self.entered.set()
        self.go.wait(30)
        try:
            return self.check(*args, **kwargs)
        except StoppedError:
            self.stopped += 1
            raise
        finally:
            self.running -= 1

    async def hold(self, start):
        self.entered.clear()
        self.go.clear()
        task = asyncio.ensure_future(start)
        assert await asyncio.to_thread(self.entered.wait, 30)
        return task


@pytest.fixture
async def checks(house, hass, monkeypatch):
    assert await async_setup_component(hass, "group", {"group": {"lamps": ["input_boolean.lamp"]}})
    await house.load({"blink": {"sequence": [{"delay": 0}]}}, "script")
    await house.load([ON, OFF])
    await house.install()
    await house.settle()
    checks = Checks()
    monkeypatch.setattr(EngineSession, "check", lambda *args: checks(*args))
    yield checks
    checks.go.set()


async def test_saving_switching_and_deleting_an_automation(house, hass, hass_client):
    assert await async_setup_component(hass, "config", {})
    await house.load([ON])
    await house.install()
    editor, path = await hass_client(), "/api/config/automation/config/lamp_off"
    for change, count in (
        (editor.post(path, json=OFF), "1"),
        (house.call("automation.turn_off", entity_id="automation.lamp_off"), "0"),
        (house.call("automation.turn_on", entity_id="automation.lamp_off"), "1"),
        (editor.delete(path), "0"),
    ):
        await change
        await house.settle()
        assert (house.sensor.state, len(house.repairs)) == (count, int(count))


async def test_changing_a_script_or_a_scene(house):
    scene = OFF | {"id": "s", "actions": [{"scene": "scene.evening"}]}
    await house.load([ON, scene, OFF | {"actions": [{"action": "script.helper"}]}])
    await house.install()
    for domain, content, types in (
        ("scene", [{"name": "Evening", "entities": {"input_boolean.lamp": "on"}}], ["unknown_action"]),
        ("script", {"helper": {"sequence": OFF["actions"]}}, ["conflict"]),
        ("script", {"helper": {"sequence": ON["actions"]}}, []),
        ("script", {"helper": {"sequence": OFF["actions"]}}, ["conflict"]),
        # For a moment, a script that has gone is not called missing.
        ("script", {}, []),
        ("script", {"helper": {"sequence": []}}, []),
        ("scene", [{"name": "Evening", "entities": {"input_boolean.lamp": "off"}}], ["conflict"]),
    ):
        await house.load(content, domain)
        await house.settle()
        assert [each["type"] for each in house.sensor.attributes["findings"]] == types


async def test_registries_options_and_members(house, hass, checks):
    async def checked():
        before = checks.count
        await house.settle()
        return checks.count == before + 1

    await house.load([ON, OFF, *(switches(each, "turn_on", on=each) for each in USED)])
    assert await checked()
    area = ar.async_get(hass).async_create("Hall")
    assert await checked()
    fr.async_get(hass).async_create("Ground")
    assert await checked()
    lr.async_get(hass).async_create("Night")
    assert await checked()
    er.async_get(hass).async_update_entity("input_boolean.lamp", area_id=area.id)
    assert await checked()
    device = er.async_get(hass).async_get(house.sensor.entity_id).device_id
    dr.async_get(hass).async_update_device(device, area_id=area.id)
    assert await checked()
    await house.call("input_select.set_options", entity_id="input_select.mode", options=["day", "party"])
    assert await checked()
    await house.call("group.set", object_id="lamps", add_entities=["input_boolean.other"])
    assert await checked()
    for members in (["light.a"], ["light.a", "light.b"]):
        hass.states.async_set("light.both", "on", {"entity_id": members})
        assert await checked()
    for state, attributes in (("unavailable", {}), ("off", {"entity_id": members})):
        hass.states.async_set("light.both", state, attributes)
        assert not await checked()


async def test_everyday_activity_starts_no_check(house, hass, checks):
    await house.call("input_boolean.turn_on", entity_id="input_boolean.door")
    await house.call("script.blink")
    await house.call("input_select.select_next", entity_id="input_select.mode")
    await house.call("scene.create", scene_id="before", snapshot_entities=["input_boolean.lamp"])
    hass.states.async_set("sensor.new", "1")
    er.async_get(hass).async_update_entity("input_boolean.lamp", supported_features=4)
    await house.settle(3600)
    assert hass.states.get("automation.lamp_on").attributes["last_triggered"]
    assert checks.count == 0


async def test_a_select_that_nothing_uses_starts_no_check(house, checks):
    for number in range(3):
        await house.call("input_select.set_options", entity_id="input_select.mode", options=[str(number)])
        await house.settle()
    assert checks.count == 0


async def test_a_select_that_comes_into_use_in_mid_check_is_not_missed(house, checks):
    await house.load([switches("Mode", "turn_on", on="input_select.mode")])
    running = await checks.hold(house.ask("run"))
    await house.call("input_select.set_options", entity_id="input_select.mode", options=["on", "off"])
    checks.go.set()
    assert (await running)["warnings"] == 1
    await house.settle()
    assert house.sensor.state == "0"


async def test_a_storm_is_checked_ever_more_seldom_and_a_save_at_once(house, checks, freezer):
    async def second():
        freezer.tick(1)
        await house.settle(0)

    await house.load([switches("Mode", "turn_on", on="input_select.mode")])
    for number in range(600):
        await house.call(
            "input_select.set_options", entity_id="input_select.mode", options=["on", str(number)]
        )
        await second()
    assert 10 < checks.count < 25
    await house.load([ON, OFF])
    for _ in range(2):
        await second()
    assert house.sensor.state == "1"


async def test_a_template_entity_that_lists_entities_is_no_group(house, hass, checks):
    listed = (
        "{{ ['input_boolean.door'] if is_state('input_boolean.other', 'on') else ['input_boolean.lamp'] }}"
    )
    sensor = {"name": "Open", "state": "{{ true }}", "attributes": {"entity_id": listed}}
    assert await async_setup_component(hass, "template", {"template": {"binary_sensor": sensor}})
    await hass.async_block_till_done()
    await house.load([switches("Hears", "turn_on", on="binary_sensor.open")])
    await house.settle()
    before = checks.count
    await house.call("input_boolean.turn_on", entity_id="input_boolean.other")
    await house.settle()
    assert hass.states.get("binary_sensor.open").attributes["entity_id"] == ["input_boolean.door"]
    assert checks.count == before


async def test_a_restarting_script_takes_one_thread(house, hass, checks):
    await house.load({"poll": {"mode": "restart", "sequence": {"action": "automationscheck.run"}}}, "script")
    await checks.hold(house.call("script.turn_on", entity_id="script.poll"))
    for _ in range(70):
        await house.call("script.turn_on", entity_id="script.poll")
        await asyncio.sleep(0.002)
    assert await hass.async_add_executor_job(lambda: checks.running) == 1
    checks.go.set()
    await hass.async_block_till_done()
    assert (checks.count, checks.most_at_once, checks.stopped) == (2, 1, 1)


@pytest.mark.parametrize("how", ["abandon", "unload", "shutdown"])
async def test_the_work_ends_when_nobody_waits_for_it(house, hass, checks, how):
    running = await checks.hold(house.ask("run"))
    if how == "abandon":
        running.cancel()
        await asyncio.wait([running])
    elif how == "unload":
        await hass.config_entries.async_unload(house.entry.entry_id)
    else:
        hass.bus.async_fire(EVENT_HOMEASSISTANT_STOP)
    checks.go.set()
    await asyncio.wait([running])
    # The thread of an abandoned job belongs to no task.
    await hass.async_block_till_done(wait_background_tasks=True)
    assert running.cancelled() or "not running" in str(running.exception())
    assert checks.stopped == 1


async def test_a_change_is_still_checked_if_the_check_that_took_it_over_is_abandoned(house, checks):
    await house.load([ON])
    running = await checks.hold(house.ask("run"))
    running.cancel()
    checks.go.set()
    await asyncio.wait([running])
    await house.settle()
    assert house.sensor.state == "0"


async def test_the_garbage_collector_is_left_alone(house, checks):
    seen, check = [], checks.check
    checks.check = lambda *args: (check(*args), seen.append(gc.isenabled()))[0]
    await house.ask("run")
    assert seen == [True]


async def test_every_six_hours(house, checks):
    before = house.sensor
    await house.settle(6 * 3600 + 1)
    assert (checks.count, house.sensor.state) == (1, before.state)
    assert house.sensor.attributes["last_check"] > before.attributes["last_check"]


async def test_fifty_saves_in_a_row(house, checks):
    for number in range(50):
        await house.load([ON, OFF | {"description": str(number)}] if number < 49 else [ON])
    await house.settle()
    assert checks.count < 10
    assert (house.sensor.state, house.repairs) == ("0", {})


async def test_edit_during_a_check_is_not_missed(house, checks):
    running = await checks.hold(house.ask("run"))
    await house.load([ON])
    checks.go.set()
    assert (await running)["warnings"] == 1
    await house.settle()
    assert house.sensor.state == "0"


async def test_waiting_callers_share_one_fresh_check(house, checks):
    first = await checks.hold(house.ask("run"))
    await house.load([ON])
    later = asyncio.gather(*(house.ask("run") for _ in range(5)))
    await asyncio.sleep(0)
    checks.go.set()
    assert [result["warnings"] for result in (await first, *await later)] == [1, 0, 0, 0, 0, 0]
    assert (checks.count, checks.most_at_once) == (2, 1)


async def test_option_change_during_a_check(house, hass, checks):
    await house.call("automation.turn_off", entity_id="automation.lamp_off")
    running = await checks.hold(house.ask("run"))
    await house.set_options(include_disabled=True)
    checks.go.set()
    await running
    await hass.async_block_till_done()
    assert (house.sensor.state, checks.most_at_once) == ("1", 1)


async def test_removal_during_a_check_publishes_nothing(house, hass, checks):
    running = await checks.hold(house.ask("run"))
    await hass.config_entries.async_remove(house.entry.entry_id)
    checks.go.set()
    with pytest.raises(HomeAssistantError, match="not running"):
        await running
    await house.settle()
    assert (house.sensor, house.repairs) == (None, {})


async def test_reload_during_a_check(house, hass, checks):
    await checks.hold(house.set_options(show_notes=True))
    assert await hass.config_entries.async_reload(house.entry.entry_id)
    assert (house.sensor.state, len(house.repairs)) == ("unknown", 1)
    checks.go.set()
    await hass.async_block_till_done()
    assert (house.sensor.state, checks.most_at_once) == ("1", 1)


async def test_failed_check_keeps_the_repairs(house, checks, caplog):
    working, checks.check = checks.check, lambda *_, **__: 1 / 0
    before = house.repairs
    await house.load([switches("Alone", "turn_on")])
    await house.settle()
    with pytest.raises(HomeAssistantError, match="check failed"):
        await house.ask("run")
    assert (house.repairs, house.sensor.state) == (before, "1")
    assert "ZeroDivisionError" in caplog.text
    checks.check = working
    await house.call("automationscheck.run")
    assert house.repairs == {}
