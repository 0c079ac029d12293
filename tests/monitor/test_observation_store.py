"""How long evidence lasts, what it costs, and the option."""

import json

from homeassistant.core import callback
import pytest

from custom_components.automationscheck.monitor.journal import MAX_CHAIN
from custom_components.automationscheck.monitor.observation_store import MAX_OBSERVATIONS
from tests.house import SENSOR

from .parts import LIVE, NOTIFY, RELAY, on_door, rule, turn, when

STORE = "automationscheck.evidence"
FIGHT = [on_door("A", turn("on")), on_door("B", turn("off", LIVE))]
OBSERVED = [("conflict", "warning", "observed", 1)]
EVENTS = ("automation_triggered", "script_started", "call_service")


async def idle(stage, *stretches):
    for seconds in stretches:
        await stage.wait(seconds)
        await stage.hass.async_block_till_done()


async def reload_entry(stage):
    stage.freezer.tick(1)
    assert await stage.hass.config_entries.async_reload(stage.house.entry.entry_id)
    await stage.hass.async_block_till_done()


@pytest.fixture
async def fought(stage):
    await stage.start(FIGHT)
    await stage.open_door()
    await idle(stage, 3, 1)
    return stage


async def test_it_reaches_repairs_and_the_sensor_without_a_check(stage):
    await stage.start(FIGHT)
    checked = stage.house.sensor.attributes["last_check"]
    await stage.open_door()
    await idle(stage, 3, 1)
    assert (stage.house.sensor.state, len(stage.house.repairs)) == ("1", 1)
    assert stage.house.sensor.attributes["last_check"] == checked


async def test_it_lasts_through_a_reload_with_its_ignore(fought, hass_storage):
    (found,) = await fought.findings()
    fought.house.entry.runtime_data.publisher.async_ignore(found["id"])
    await reload_entry(fought)
    assert await fought.findings() == [found | {"ignored": True}]
    assert len(hass_storage[STORE]["data"]["marks"]) == 1


async def test_it_goes_when_one_of_its_automations_is_edited(fought):
    await fought.house.load([*FIGHT, on_door("C", NOTIFY)])
    assert await fought.seen() == OBSERVED
    await fought.house.load([FIGHT[0] | {"mode": "queued"}, FIGHT[1]])
    assert await fought.seen() == []
    await fought.house.load(FIGHT)
    assert await fought.seen() == []


async def test_what_happened_just_before_an_edit_is_not_held_against_it(stage):
    await stage.start(FIGHT)
    await stage.open_door()
    await stage.house.load([FIGHT[0], on_door("B", turn("on", LIVE))])
    assert await stage.seen() == []


async def test_it_is_hidden_while_an_automation_is_off(fought):
    await fought.house.call("automation.turn_off", entity_id="automation.a")
    assert await fought.seen() == []
    await fought.house.call("automation.turn_on", entity_id="automation.a")
    assert await fought.seen() == OBSERVED


async def test_it_goes_after_a_week_unseen(fought):
    await idle(fought, 6 * 86400)
    assert fought.house.sensor.state == "1"
    await idle(fought, 86400)
    assert (fought.house.sensor.state, fought.house.repairs) == ("0", {})


async def test_switched_off_nothing_listens_and_nothing_is_kept(fought, hass_storage):
    await idle(fought, 30)
    listening = fought.hass.bus.async_listeners()
    assert STORE in hass_storage
    await fought.house.set_options(watch_runs=False)
    await fought.open_door()
    await idle(fought, 3, 1, 3600)
    assert (await fought.findings(), STORE in hass_storage) == ([], False)
    now = fought.hass.bus.async_listeners()
    assert [listening[event] - now.get(event, 0) for event in EVENTS] == [1, 1, 1]
    await fought.house.set_options(watch_runs=True)
    assert await fought.findings() == []
    await fought.open_door()
    assert await fought.seen() == OBSERVED


async def test_removing_the_integration_deletes_it(fought, hass_storage):
    await fought.hass.config_entries.async_remove(fought.house.entry.entry_id)
    await idle(fought, 3600)
    assert STORE not in hass_storage


@pytest.mark.parametrize("data", [[], {"marks": [{"kind": "conflict"}]}, {"marks": [{"future": 1}]}])
async def test_a_damaged_store_counts_as_empty(stage, hass_storage, data):
    hass_storage[STORE] = {"version": 1, "key": STORE, "data": data}
    await stage.start(FIGHT)
    await stage.open_door()
    assert await stage.seen() == OBSERVED


async def test_no_action_data_is_stored(stage, hass_storage):
    stage.hass.services.async_register("input_text", "set_value", callback(lambda call: None))
    await stage.set("input_text.note", "")
    await stage.set("sensor.which", "input_text.note")
    write = {"action": "input_text.set_value", "target": {"entity_id": LIVE}}
    await stage.start([on_door(name, write | {"data": {"value": f"hush{name}"}}, NOTIFY) for name in "AB"])
    stage.error = "hush"
    await stage.open_door(3)
    assert {each["type"] for each in await stage.findings()} == {"conflict", "failing"}
    await reload_entry(stage)
    assert "hush" not in json.dumps(hass_storage[STORE])
    assert (await stage.findings("failing"))[0]["reason"].startswith("HomeAssistantError")


async def test_failing_ends_with_a_good_run_after_a_reload(stage):
    await stage.start([on_door("A", NOTIFY, trace={"stored_traces": 3})])
    stage.error = "No"
    await stage.open_door(3)
    assert len(await stage.findings()) == 1
    await reload_entry(stage)
    stage.error = None
    await stage.open_door(3)
    assert await stage.findings() == []


async def test_a_runaway_is_told_and_written_once_and_takes_no_more_room(stage, hass_storage):
    await stage.set("sensor.which", RELAY)
    await stage.start([rule("A", when(RELAY), turn("toggle", LIVE, "switch"))])
    await stage.set(RELAY, "on")
    await stage.report(60)
    await idle(stage, 3, 1, 30)
    sensor, stored = stage.hass.states.get(SENSOR), hass_storage[STORE]
    for _ in range(8):
        await stage.report(50)
        await idle(stage, 60)
    assert stage.hass.states.get(SENSOR) is sensor
    assert hass_storage[STORE] is stored
    journal = stage.house.entry.runtime_data.watching.monitor.journal
    assert len(journal.runs) <= 20
    assert len(journal.changes[RELAY]) <= 50
    assert max(len(run.ancestry()) for run in journal.runs.values()) == MAX_CHAIN + 1


async def test_the_store_is_bounded(stage, hass_storage):
    switches = [f"switch.s{number}" for number in range(MAX_OBSERVATIONS + 20)]
    for entity_id in switches:
        stage.hass.states.async_set(entity_id, "off")
    every = "{{ states.switch | map(attribute='entity_id') | list }}"
    await stage.start([on_door(how.title(), turn(how, every, "switch")) for how in ("on", "off")])
    await stage.open_door()
    assert await stage.seen() == OBSERVED
    await reload_entry(stage)
    assert len(hass_storage[STORE]["data"]["marks"]) == MAX_OBSERVATIONS
