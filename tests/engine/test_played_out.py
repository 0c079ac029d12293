"""Home Assistant does what the findings say, for those that the judge does not play."""

import asyncio
from datetime import timedelta

from homeassistant.core import callback
from homeassistant.helpers.sun import get_astral_event_next
from homeassistant.util import dt as dt_util
import pytest
from pytest_homeassistant_custom_component.common import async_capture_events, async_fire_time_changed

from .build import do, event, fired, if_, off, on, rule, state, when
from .timed import DOOR, FLAG, HELPERS, PUMP, SUNSET, TIMER, at, delay, side_by_side, until_state

OPENS, OTHER, NOTE = when(DOOR, "on"), "input_boolean.other", {"event": "noted"}


async def started(lab, *automations, **config):
    """The types that are found. The automations are then live."""
    for entity_id in (DOOR, PUMP):
        lab.hass.states.async_set(entity_id, "off")
    findings = await lab.check(*automations, **HELPERS, **config)
    lab.wire_switches()
    await lab.switch_automations("turn_on")
    return [each.type for each in findings if each.severity != "note"]


async def opens(lab):
    await lab.set(DOOR, "on")
    for _ in range(4):
        await lab.settle()
        await lab.deliver()


@pytest.mark.parametrize("order", [1, -1])
async def test_both_parallel_branches_give_their_command(lab, order):
    assert await started(lab, rule("a", OPENS, side_by_side(*[on(PUMP), off(PUMP)][::order]))) == ["race"]
    await opens(lab)
    assert [value for *_, value in lab.commands] == ["on", "off"][::order]


@pytest.mark.parametrize("order", [1, -1])
async def test_a_snapshot_undoes_the_change_in_either_order(lab, hass, order):
    snapshot = {"action": "scene.create", "data": {"scene_id": "before", "snapshot_entities": [PUMP]}}
    both = [rule("a", OPENS, on(PUMP)), rule("b", OPENS, snapshot, delay(5), on("scene.before"))]
    assert await started(lab, *both[::order], switch=[]) == ["race"]
    await opens(lab)
    assert hass.states.is_state(PUMP, "on")
    async_fire_time_changed(hass, dt_util.utcnow() + timedelta(seconds=6))
    await hass.async_block_till_done()
    await lab.deliver()
    assert hass.states.is_state(PUMP, "off")


async def test_the_end_of_a_chain_has_the_last_word(lab, hass):
    first, relay = rule("a", OPENS, off(PUMP), on(FLAG)), rule("b", when(FLAG, "on"), on(OTHER))
    assert await started(lab, first, relay, rule("c", when(OTHER, "on"), on(PUMP))) == ["chained_conflict"]
    await opens(lab)
    assert [value for *_, value in lab.commands] == ["off", "on"]


async def test_the_second_duration_replaces_the_first(lab, hass):
    first = rule("a", OPENS, do(TIMER, "start", duration=600), on(PUMP))
    second = rule("b", when(PUMP, "on"), do(TIMER, "start", duration=3600))
    assert await started(lab, first, second) == ["chained_conflict"]
    await opens(lab)
    assert hass.states.get(TIMER).attributes["remaining"] == "1:00:00"
    await hass.services.async_call("timer", "cancel", {"entity_id": TIMER}, blocking=True)


@pytest.mark.parametrize(("awaited", "found", "rounds"), [("on", ["busy_loop"], 50), ("off", [], 1)])
async def test_a_template_that_is_true_does_not_wait(lab, hass, awaited, found, rounds):
    calls = []

    @callback
    def count(call):
        calls.append(call)
        if len(calls) == 50:
            hass.states.async_set(DOOR, "off")

    hass.services.async_register("light", "turn_off", count)
    steps = [off("light.yard"), until_state(DOOR, awaited)]
    assert (
        await started(lab, rule("a", OPENS, {"repeat": {"while": [state(DOOR, "on")], "sequence": steps}}))
        == found
    )
    await lab.set(DOOR, "on")
    for _ in range(50):
        await lab.settle()
    assert len(calls) == rounds


@pytest.mark.parametrize("mode", ["single", "queued", "restart", "parallel"])
@pytest.mark.parametrize(
    "step",
    [{"action": "system_log.write", "data": {"message": "Trouble"}}, {"variables": {"share": "{{ 1 / 0 }}"}}],
    ids=["writes", "fails"],
)
async def test_a_watcher_of_the_log_starts_itself(lab, hass, mode, step):
    watcher = rule("a", event("system_log_event", level="ERROR"), step, mode=mode)
    assert "self_trigger" in await started(lab, watcher, system_log={"fire_event": True})
    await hass.services.async_call("system_log", "write", {"message": "First"}, blocking=True)
    for _ in range(300):
        if len(lab.runs) < 20:
            await asyncio.sleep(0)
    assert len(lab.runs) >= 20


@pytest.mark.parametrize(("trigger", "dropped"), [(at("06:00:00"), True), (SUNSET, True), (OPENS, False)])
async def test_only_a_clock_drops_its_own_follow_up(lab, hass, freezer, caplog, trigger, dropped):
    freezer.move_to(dt_util.start_of_local_day() + timedelta(days=1, hours=5))
    jobs = rule("a", [trigger | {"id": "a"}, when(FLAG, "on")], if_(fired("a"), on(FLAG), else_=[NOTE]))
    assert await started(lab, jobs) == ["dropped_run"] * dropped
    noted = async_capture_events(hass, "noted")
    freezer.move_to(get_astral_event_next(hass, "sunset") + timedelta(seconds=1))
    async_fire_time_changed(hass)
    await opens(lab)
    assert hass.states.is_state(FLAG, "on")
    assert ("Already running" in caplog.text, not noted) == (dropped, dropped)
