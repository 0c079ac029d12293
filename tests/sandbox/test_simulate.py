"""The action `simulate`, with the real child process."""

import asyncio
import json
from unittest.mock import patch

from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import area_registry as ar, entity_registry as er
from homeassistant.util import dt as dt_util
import probatio
import psutil
import pytest

from custom_components.automationscheck.sandbox import job
from tests.house import DOMAIN, flipper

from .conftest import DOOR, LAMP, OPEN, OTHER, do, entries, rule

TIMED = rule("Timed", do("input_boolean.turn_on", LAMP), {"delay": 120}, do("input_boolean.turn_off", LAMP))
ENDLESS_TEMPLATE = "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"


async def test_it_tells_what_happens_and_touches_nothing(home, hass):
    night = {"condition": "state", "entity_id": "input_select.mode", "state": "night"}
    dark = "{{ is_state('input_boolean.other', 'on') }}"
    await home.load([TIMED, rule("Night", conditions=[night]), rule("Dark", conditions=[dark])])
    steps = [
        OPEN,
        {"expect": {LAMP: "on"}},
        {"set": {DOOR: False}},
        OPEN,
        {"wait": 200},
        {"expect": {LAMP: "on"}},
    ]
    result = await home.ask("simulate", steps=steps)
    said = [(round(each["seconds"]), each["message"]) for each in result["timeline"]]
    assert said[:4] == [
        (0, "input_boolean.door changes to On."),
        (0, "“Timed” starts, triggered by input_boolean.door."),
        (0, "“Timed” calls input_boolean.turn_on on input_boolean.lamp."),
        (0, "input_boolean.lamp changes to On."),
    ]
    assert said[-1] == (120, "input_boolean.lamp changes to Off.")
    stopped = [each["message"] for each in entries(result, "condition")]
    assert "But input_select.mode was day." in stopped[0]
    assert "But input_boolean.other was Off." in stopped[1]
    assert [each["entity_id"] for each in entries(result, "dropped")] == ["automation.timed"]
    assert result["failures"] == ["Step 6 expects input_boolean.lamp to be on, but it is off."]
    assert (result["states"], result["not_simulated"]) == ({DOOR: "on", LAMP: "off"}, [])
    assert hass.states.is_state(DOOR, "off")


@pytest.mark.parametrize("expected_lingering_timers", [True])
async def test_helpers_from_yaml_and_the_editor_go_on_from_their_present_state(house, whole, hass):
    home = house
    await whole.yaml(
        """
counter: {visits: {initial: 2}}
timer: {egg: {duration: 100}}
input_number: {level: {min: 0, max: 9, initial: 1}}
input_datetime: {wake: {has_time: true}}
schedule: {always: {name: Always, monday: [{from: "00:00:00", to: "24:00:00"}]}}
binary_sensor: [{platform: threshold, name: High, entity_id: input_number.level, upper: 5}]
group: {both: {entities: [input_boolean.lamp, input_boolean.other], all: true}}
template:
  - triggers: [{trigger: state, entity_id: input_boolean.door}]
    sensor: [{name: Moves, unique_id: moves, state: "{{ this.state | int(0) + 1 }}"}]
""",
        *(
            "counter",
            "timer",
            "input_number",
            "input_datetime",
            "schedule",
            "binary_sensor",
            "group",
            "template",
        ),
    )
    await home.install()
    await whole.template("Open", "{{ is_state('input_boolean.door', 'on') }}")
    er.async_get(hass).async_update_entity("counter.visits", new_entity_id="counter.guests")
    await hass.async_block_till_done()
    await home.call("counter.set_value", entity_id="counter.guests", value=7)
    await home.call("input_number.set_value", entity_id="input_number.level", value=4)
    await home.call("timer.start", entity_id="timer.egg")
    for _ in range(2):
        await home.call("input_boolean.toggle", entity_id=DOOR)
    steps = [do("counter.increment", "counter.guests"), do("input_boolean.turn_on", [LAMP, OTHER])]
    await home.load([rule("Count", *steps, on="binary_sensor.open")])
    later = [do("input_number.increment", "input_number.level")] * 2 + [
        {"set": {"input_datetime.wake": "07:00:00"}}
    ]
    result = await home.ask("simulate", at="2027-01-03 23:59", steps=[OPEN, *later, {"wait": 100}])
    await home.call("timer.cancel", entity_id="timer.egg")
    assert result["states"] == {
        **dict.fromkeys((DOOR, LAMP, OTHER, "binary_sensor.open", "binary_sensor.high"), "on"),
        "group.both": "on",
        "schedule.always": "on",
        "counter.guests": "8",
        "sensor.moves": "3",
        "input_number.level": "6.0",
        "input_datetime.wake": "07:00:00",
        "timer.egg": "idle",
    }
    assert ["timer.egg" in each for each in result["not_simulated"]] == [True]


async def test_a_tracker_moves_its_person_and_the_zone_counts(home, whole, hass):
    hass.states.async_set("device_tracker.phone", "not_home")
    await whole.yaml("person: [{id: ann, name: Ann, device_trackers: device_tracker.phone}]", "person")
    await home.load([rule("Home", on={"trigger": "zone", "entity_id": "person.ann", "zone": "zone.home"})])
    steps = [{"set": {"device_tracker.phone": each}} for each in ("not_home", "home")]
    result = await home.ask("simulate", steps=steps)
    assert result["states"] == {"device_tracker.phone": "home", "person.ann": "home", "zone.home": "1"}
    assert len(entries(result, "run")) == 1


async def test_a_restart_ends_a_run_and_brings_devices_back(home, hass):
    hass.states.async_set("binary_sensor.phone", "on")
    start = {"trigger": "homeassistant", "event": "start"}
    boot = rule("Boot", do("notify.phone", message="{{ states('binary_sensor.phone') }}"), on=start)
    await home.load([TIMED, boot, rule("Arrive", on="binary_sensor.phone")])
    result = await home.ask(
        "simulate", steps=[OPEN, {"restart": True}, {"wait": 200}, {"expect": {LAMP: "on"}}]
    )
    assert result["passed"] and "by a restart" in entries(result, "dropped")[0]["message"]
    runs = [(round(each["seconds"]), each["entity_id"]) for each in entries(result, "run")]
    assert runs == [(0, "automation.timed"), (31, "automation.boot"), (33, "automation.arrive")]
    assert entries(result, "call")[-1]["data"] == {"message": "unavailable"}


async def test_what_is_left_out_is_named(home, whole, hass):
    hass.states.async_set("sensor.heat", "20")
    await whole.helper("trend", {"name": "Rising", "entity_id": "sensor.heat"}, {})
    hass.services.async_register("shell_command", "wipe", lambda _: pytest.fail("A command ran"))
    hook = rule("Hook", on={"trigger": "webhook", "webhook_id": "a"})
    outward = rule(
        "Out", do("shell_command.wipe"), do("homeassistant.restart"), do("automation.reload"), do("no.such")
    )
    await home.load([hook, outward, rule("Busy", {"delay": 999}, on=OTHER)])
    await home.call("input_boolean.turn_on", entity_id=OTHER)
    await asyncio.sleep(0)
    result = await home.ask("simulate", steps=[OPEN, {"event": "a"}, {"set": {"sensor.heat": 5}}])
    await home.call("automation.turn_off", entity_id="all")
    calls, trigger, frozen, running = result["not_simulated"]
    assert "automation.reload, homeassistant.restart and shell_command.wipe are only recorded" in calls
    assert "webhook" in trigger and "binary_sensor.rising" in frozen and "automation.busy" in running
    assert "no.such" in entries(result, "error")[0]["message"]


async def test_a_draft_takes_the_place_of_its_automation(home, hass):
    area = ar.async_get(hass).async_create("Hall")
    er.async_get(hass).async_update_entity(OTHER, area_id=area.id)
    await home.load([TIMED])
    draft = rule("Timed", {"action": "input_boolean.turn_on", "target": {"area_id": area.id}})
    result = await home.ask("simulate", steps=[OPEN], automation=draft, automation_id="automation.timed")
    assert [each["targets"] for each in entries(result, "call")] == [[OTHER]]
    with pytest.raises(HomeAssistantError, match="nobody"):
        await home.ask("simulate", steps=[OPEN], automation=draft, automation_id="nobody")


@pytest.mark.parametrize(
    ("limit", "is_runaway"), [("", True), ("{{ states('counter.n') | int < 300 }}", False)]
)
async def test_a_loop_is_a_runaway_only_if_it_never_ends(home, whole, limit, is_runaway):
    await whole.yaml("counter: {n: }", "counter")
    loop = flipper() | {"mode": "queued", "conditions": [limit] if limit else []}
    loop["actions"][:0] = [{"delay": 0.5}, do("counter.increment", "counter.n")]
    await home.load([loop])
    result = await home.ask("simulate", steps=[{"set": {OTHER: "on"}}])
    assert (result["runaway"], result["passed"]) == (is_runaway, not is_runaway)
    assert ["Flipper" in each for each in result["failures"]] == [True] * is_runaway


async def test_secrets_are_hidden_wherever_they_travel(home, whole, hass):
    home.write("secrets.yaml", "word: plum-orchard")
    await whole.yaml("input_text: {note: , safe: {mode: password, initial: hunter22}}", "input_text")
    tell = [
        do("notify.phone", message=f"{{{{ states('input_text.{each}') }}}}!") for each in ("note", "safe")
    ]
    home.write(
        "scripts.yaml",
        {"say": {"sequence": [do("notify.phone", message="{{ text[::-1] }}", data={"pin": 12})]}},
    )
    await home.call("script.reload")
    await home.load(f"""
- id: a
  variables: {{word: !secret word}}
  triggers: [{{trigger: state, entity_id: {DOOR}}}]
  actions:
    - {{action: script.say, data: {{text: "{{{{ word }}}}"}}}}
    - {{action: input_text.set_value, entity_id: input_text.note, data: {{value: "{{{{ word[5:] }}}}"}}}}
- {json.dumps(rule("Tell", *tell, do("notify.phone", message="{{ 6 * 7 }} plain"), on=LAMP))}
""")
    result = await home.ask("simulate", steps=[OPEN, {"set": {LAMP: "on"}}])
    shown = json.dumps(result)
    assert [each for each in ("plum", "orchard", "drahcro", "hunter", 'pin": 12') if each in shown] == []
    assert "42 plain" in shown


@pytest.mark.parametrize(
    ("scenario", "word"),
    [
        ({"steps": [{"jump": 5}]}, "jump"),
        ({"steps": [{"wait": 5, "restart": True}]}, "wait, restart"),
        ({"steps": [{"wait": "soon"}]}, "soon"),
        ({"steps": [{"wait": 10**9}]}, "100 days"),
        ({"steps": [], "at": "teatime"}, "teatime"),
        ({"steps": [], "automation_id": "a"}, "needs the field automation"),
        ({"steps": [{"expect": {"light.nowhere": "on"}}]}, "light.nowhere"),
        ({"steps": [], "states": {"input_select.mode": "dusk"}}, "input_select.mode"),
    ],
)
async def test_bad_input_is_refused_by_name(home, scenario, word):
    with pytest.raises((HomeAssistantError, probatio.Invalid), match=word):
        await home.ask("simulate", **scenario)


async def test_an_endless_template_is_stopped(home):
    await home.load([rule("Stuck", conditions=[ENDLESS_TEMPLATE])])
    limited = job._play_data
    with (
        patch.object(job, "_play_data", lambda *given: limited(*given) | {"processor_seconds": 2}),
        pytest.raises(HomeAssistantError, match="too long"),
    ):
        await home.ask("simulate", steps=[OPEN])


async def test_it_is_refused_without_memory(home):
    with (
        patch("psutil.virtual_memory", return_value=psutil.virtual_memory()._replace(available=10**8)),
        pytest.raises(HomeAssistantError, match="400 MB"),
    ):
        await home.ask("simulate", steps=[])


@pytest.mark.parametrize("how", ["unsubscribe", "unload", "crash"])
async def test_progress_comes_until_the_child_is_ended(home, hass, hass_ws_client, how):
    await home.load([rule("Stuck", conditions=[ENDLESS_TEMPLATE])])
    before, client = set(psutil.Process().children()), await hass_ws_client()
    await client.send_json({"id": 1, "type": f"{DOMAIN}/simulate", "steps": [OPEN], "progress": True})
    assert (await client.receive_json())["success"]
    assert 0 <= (await client.receive_json())["event"]["progress"] < 1
    (child,) = set(psutil.Process().children()) - before
    assert child.nice() == 19 and "TOKEN" not in str(child.environ())
    if how == "unsubscribe":
        await client.send_json({"id": 2, "type": "unsubscribe_events", "subscription": 1})
    else:
        await hass.config_entries.async_unload(home.entry.entry_id) if how == "unload" else child.kill()
        while "progress" in (event := (await client.receive_json())["event"]):
            pass
        assert "without a result" in event["error"]
    while child.is_running():
        await asyncio.sleep(0.01)
    await hass.async_block_till_done(wait_background_tasks=True)


@pytest.mark.parametrize("expected_lingering_timers", [True])
async def test_the_time_is_the_homes_own(home, hass):
    await home.load(
        [rule("Wake", do("notify.phone", message="{{ now() }}"), on={"trigger": "time", "at": "07:00"})]
    )
    result = await home.ask("simulate", at="2027-02-01 06:59", steps=[{"wait": 90}])
    (call,) = entries(result, "call")
    assert round(call["seconds"]) == 60
    assert dt_util.as_local(dt_util.parse_datetime(call["data"]["message"])).hour == 7
