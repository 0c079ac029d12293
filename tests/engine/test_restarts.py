"""What the configuration alone shows about returns and lost runs."""

import pytest

from .build import do, rule, when

PHONE = {"trigger": "state", "entity_id": "device_tracker.phone", "to": "home"}
UNLOCK, TOGGLE = do("lock.front", "unlock"), do("light.hall", "toggle")
OPEN, CLOSE, GO = (
    do("valve.garden", "open_valve"),
    do("valve.garden", "close_valve"),
    {"trigger": "event", "event_type": "go"},
)
TESTED = "{{ trigger.from_state.state not in ['unavailable', 'unknown'] }}"
CLASSES = {
    "binary_sensor.window": "window",
    "binary_sensor.kitchen": "smoke",
    "binary_sensor.hall": "motion",
    "cover.blind": "blind",
    "cover.garage": "garage",
}


def of_type(findings, kind):
    return ", ".join(each.severity for each in findings if each.type == kind)


@pytest.mark.parametrize(
    ("trigger", "steps", "expected"),
    [
        (PHONE, [UNLOCK], "warning"),
        (PHONE | {"from": "not_home"}, [UNLOCK], ""),
        (PHONE | {"not_from": "unavailable"}, [UNLOCK], "warning"),
        (PHONE | {"not_from": ["unavailable", "unknown"]}, [UNLOCK], ""),
        (PHONE | {"from": "unavailable"}, [UNLOCK], ""),
        (PHONE, [{"condition": TESTED}, UNLOCK], ""),
        (PHONE, [{"condition": "{{ trigger.from_state.state == 'unknown' }}"}, UNLOCK], ""),
        (PHONE, [do("lock.front", "lock")], ""),
        (PHONE, [do("cover.garage", "open_cover")], "warning"),
        (PHONE, [do("cover.blind", "open_cover")], ""),
        (PHONE, [do("cover.other", "open_cover")], "note"),
        (when("binary_sensor.window", "on"), [TOGGLE], "warning"),
        (when("binary_sensor.other", "on"), [TOGGLE], "note"),
        (when("binary_sensor.doorbell", "on"), [TOGGLE], ""),
        (when("binary_sensor.hall", "on"), [TOGGLE], ""),
        (when("binary_sensor.kitchen", "on"), [UNLOCK], ""),
        (when("input_boolean.guest", "on"), [UNLOCK], ""),
        ({"trigger": "state", "entity_id": "event.button", "not_from": "unavailable"}, [TOGGLE], ""),
        ({"trigger": "numeric_state", "entity_id": "zone.home", "above": 0}, [UNLOCK], "warning"),
        ({"trigger": "numeric_state", "entity_id": "sensor.soil", "below": 9}, [OPEN], "warning"),
        (
            {
                "trigger": "zone.entered",
                "target": {"entity_id": "person.a"},
                "options": {"zone": "zone.home"},
            },
            [UNLOCK],
            "",
        ),
    ],
)
async def test_a_return(lab, hass, trigger, steps, expected):
    for entity_id, device_class in CLASSES.items():
        hass.states.async_set(entity_id, "off", {"device_class": device_class})
    assert of_type(await lab.check(rule("a", trigger, *steps)), "fires_on_reconnect") == expected


@pytest.mark.parametrize(("option", "expected"), [("Home", "warning"), ("Away", "")])
async def test_a_return_down_a_chain(lab, option, expected):
    first = rule("a", PHONE, do("input_select.mode", "select_option", option=option))
    found = await lab.check(first, rule("b", when("input_select.mode", "Home"), UNLOCK))
    assert of_type(found, "fires_on_reconnect") == expected


@pytest.mark.parametrize(
    ("wait", "backstop", "expected"),
    [
        ({"delay": 300}, None, "warning"),
        ({"delay": 299}, None, ""),
        ({"delay": "{{ states('input_number.minutes') | int * 60 }}"}, None, "note"),
        ({"wait_for_trigger": [GO]}, None, ""),
        ({"delay": 600}, GO, "warning"),
        ({"delay": 600}, {"trigger": "time", "at": "23:00"}, ""),
        ({"delay": 600}, {"trigger": "homeassistant", "event": "start"}, ""),
        ({"delay": 600}, when("valve.garden", "open") | {"for": 900}, ""),
        ({"delay": 600}, when("timer.lost", "idle"), "warning"),
        ({"delay": 600}, when("timer.kept", "idle"), ""),
    ],
)
async def test_a_valve_left_to_a_delay(lab, wait, backstop, expected):
    water = rule("water", {"trigger": "time", "at": "06:00"}, OPEN, wait, CLOSE)
    others = [rule("backstop", backstop, CLOSE)] if backstop else []
    found = await lab.check(water, *others, timer={"lost": {}, "kept": {"restore": True}})
    assert of_type(found, "interrupted_run") == expected
