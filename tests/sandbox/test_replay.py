"""The action `replay`, on the real recorder."""

import asyncio
from datetime import timedelta
from unittest.mock import patch

from homeassistant.exceptions import HomeAssistantError
from homeassistant.util import dt as dt_util
import pytest
from pytest_homeassistant_custom_component.components.recorder.common import async_wait_recording_done

from custom_components.automationscheck.load.live import recorder
from custom_components.automationscheck.sandbox import history
from tests.frontend.conftest import Card

from .conftest import LAMP, OTHER, do, rule

FOLLOWER = rule("Follower", do("input_boolean.toggle", OTHER), on=LAMP)


def airing(above=70, **data):
    damp = {"trigger": "numeric_state", "entity_id": "sensor.humidity", "above": above}
    return rule(
        "Airing", do("input_boolean.turn_on", LAMP), do("notify.phone", message="damp", **data), on=damp
    )


@pytest.fixture
async def lived(recorder_mock, house, hass):
    """Two showers, after each of which somebody switches the lamp off."""
    hass.services.async_register("notify", "phone", lambda _: None)
    await house.install()
    hass.states.async_set("sensor.humidity", "50")
    await house.load([airing(), FOLLOWER])
    for peak in ("75", "85"):
        for value in (peak, "50"):
            await asyncio.sleep(0.02)
            hass.states.async_set("sensor.humidity", value)
            await hass.async_block_till_done()
        await house.call("input_boolean.turn_off", entity_id=LAMP)
        hass.bus.async_fire("ring")
        await asyncio.sleep(1.1)
    await async_wait_recording_done(hass)
    return house


def changes(result):
    return [(each["kind"], each["entity_id"].split(".")[1], each["action"]) for each in result["differences"]]


async def test_an_edit_removes_calls_down_the_chain(lived):
    with patch.object(recorder, "_PIECE", 2):
        result = await lived.ask("replay", automation=airing(80), automation_id="Airing")
    assert (result["before"], result["after"]) == ({"runs": 2}, {"runs": 1})
    assert (result["recorded"], result["reproduced"]) == (2, 2)
    assert sorted(changes(result)) == [
        ("removed", "airing", "input_boolean.turn_on"),
        ("removed", "airing", "notify.phone"),
        ("removed", "follower", "input_boolean.toggle"),
    ]
    assert result["differences"][0]["message"].startswith("With the draft, “Airing” no longer calls")


async def test_other_data_is_a_difference(lived):
    result = await lived.ask("replay", automation=airing(title="Bath"), automation_id="Airing")
    assert (
        sorted(changes(result))
        == [("added", "airing", "notify.phone")] * 2 + [("removed", "airing", "notify.phone")] * 2
    )


async def test_a_new_draft_hears_recorded_events_and_admits_missing_history(lived, hass, recorder_mock):
    recorder_mock.set_enable(False)
    hass.states.async_set("sensor.unrecorded", "1")
    draft = rule("Bell", do("notify.phone", message="a"), on={"trigger": "event", "event_type": "ring"})
    draft["conditions"] = [{"condition": "state", "entity_id": "sensor.unrecorded", "state": "1"}]
    result = await lived.ask("replay", automation=draft)
    assert (result["before"], result["after"], result["recorded"]) == ({"runs": 0}, {"runs": 2}, 0)
    assert "no history of sensor.unrecorded" in result["not_simulated"][0]


async def test_a_recorded_restart_is_played(lived, hass):
    for event in ("homeassistant_stop", "homeassistant_started"):
        with patch.object(hass.bus, "_listeners", {}):  # Only the recorder, which hears all, is told.
            hass.bus.async_fire(event)
        await asyncio.sleep(0.05)
    await async_wait_recording_done(hass)
    result = await lived.ask(
        "replay", automation=rule("Boot", on={"trigger": "homeassistant", "event": "start"})
    )
    assert result["after"] == {"runs": 1}


async def test_a_period_that_cannot_be_played_is_refused(lived):
    with pytest.raises(HomeAssistantError, match="holds nothing"):
        await lived.ask("replay", automation=airing(), end=dt_util.utcnow() - timedelta(days=1))
    with patch.object(history, "MOST_ROWS", 3), pytest.raises(HomeAssistantError, match="more than 3"):
        await lived.ask("replay", automation=airing())


async def test_it_needs_the_recorder(home):
    with pytest.raises(HomeAssistantError, match="recorder"):
        await home.ask("replay", automation=airing())


async def test_an_automation_that_only_reads_what_differs_is_played_too(lived):
    lit = {"condition": "state", "entity_id": OTHER, "state": "on"}
    bell = rule(
        "Bell",
        do("notify.phone", message="a"),
        on={"trigger": "event", "event_type": "ring"},
        conditions=[lit],
    )
    await lived.load([airing(), FOLLOWER, bell])
    result = await lived.ask("replay", automation=airing(80), automation_id="Airing")
    assert [kind for kind, name, _ in changes(result) if name == "bell"] == ["removed", "added"]


async def test_the_page_gets_a_lane_for_each_entity_that_a_run_changed(lived, hass, hass_ws_client):
    page = Card(await hass_ws_client(hass))
    result = await page.ask("replay", automation=airing(80), automation_id="Airing", lanes=True)
    lanes = {each["entity_id"]: each for each in result["lanes"]}
    assert [state for _, state in lanes[OTHER]["before"]] == ["off", "on", "off"]
    assert [state for _, state in lanes[OTHER]["after"]] == ["off", "on"]
    assert not any(name.startswith("sensor.") for name in lanes)
    assert "lanes" not in await page.ask("replay", automation=airing(80), automation_id="Airing")
