"""Runs that fail or are dropped."""

import json

import pytest
from pytest_homeassistant_custom_component.common import async_capture_events

from .parts import DOOR, NOTIFY, OTHER, on_door, rule, turn, when

FAILS = on_door("A", turn("on"), {"if": "{{ true }}", "then": [NOTIFY]})


async def test_three_errors_running_until_a_run_goes_well(stage):
    await stage.start([FAILS])
    stage.error = "The phone is away"
    await stage.open_door(2)
    assert await stage.findings("failing") == []
    await stage.open_door()
    (found,) = await stage.findings("failing")
    assert (found["source"], found["seen"]["count"], found["reason"]) == ("observed", 3, "The phone is away")
    assert [each["path"] for each in found["locations"]] == ["actions/1/then/0"]
    assert "action 2, then step 1" in found["message"]
    stage.error = None
    await stage.open_door()
    assert await stage.findings("failing") == []


async def test_one_that_comes_and_goes_is_told_once_and_stays_ignored(stage):
    events = async_capture_events(stage.hass, "automationscheck_new_finding")
    await stage.start([FAILS])
    for number in range(3):
        stage.error = "No"
        await stage.open_door(3)
        (found,) = await stage.findings()
        assert (found["ignored"], found["seen"]["count"], len(events)) == (number > 1, 3, 1)
        stage.house.entry.runtime_data.publisher.async_ignore(found["id"], number > 0)
        stage.error = None
        await stage.open_door()
        assert await stage.findings() == []


async def test_a_run_that_went_well_in_between(stage):
    await stage.start([FAILS])
    for stage.error in ("No", "No", None, "No", "No"):
        await stage.open_door()
    assert await stage.findings("failing") == []


async def test_one_that_went_well_unseen(stage):
    await stage.start([FAILS | {"trace": {"stored_traces": 1}}])
    for _ in range(4):
        for stage.error in (None, "No"):
            await stage.open_door()
        assert await stage.findings("failing") == []


async def test_a_run_that_a_condition_stops_does_not_count(stage):
    await stage.start([FAILS | {"conditions": [{"condition": "state", "entity_id": OTHER, "state": "off"}]}])
    stage.error = "No"
    for state in ("off", "on", "off", "on", "off"):
        await stage.set(OTHER, state)
        await stage.open_door()
    assert len(await stage.findings("failing")) == 1


@pytest.mark.parametrize(
    "step",
    [
        NOTIFY | {"continue_on_error": True},
        {"stop": "Meant", "error": True},
        {"condition": "state", "entity_id": OTHER, "state": "on"},
        {"wait_template": "{{ false }}", "timeout": 0, "continue_on_timeout": False},
    ],
)
async def test_an_end_that_was_meant(stage, step):
    await stage.start([on_door("A", step, turn("on"))])
    stage.error = "No"
    await stage.open_door(4)
    assert await stage.seen() == []


UNREADABLE = "{{ states('sensor.which') | from_json }}"


@pytest.mark.parametrize(
    "step", [{"delay": UNREADABLE}, {"repeat": {"count": UNREADABLE, "sequence": NOTIFY}}]
)
async def test_a_step_that_aborts_the_run_fails_it(stage, step):
    await stage.start([on_door("A", {"if": "{{ true }}", "then": [step]})])
    await stage.open_door(3)
    (found,) = await stage.findings("failing")
    assert [each["path"] for each in found["locations"]] == ["actions/0/then/0"]


async def test_a_script_fails_once_with_its_caller(stage):
    await stage.start([on_door("A", {"action": "script.tell"})], {"tell": {"sequence": [turn("on"), NOTIFY]}})
    stage.error = "No"
    await stage.open_door(3)
    (found,) = await stage.findings()
    assert found["entity_ids"] == ["automation.a"]
    assert [(each["entity_id"], each["path"]) for each in found["locations"]] == [
        ("script.tell", "sequence/1"),
        ("automation.a", "actions/0"),
    ]


async def test_an_error_before_the_first_step_is_found_unasked(stage):
    await stage.start([on_door("A", NOTIFY, variables={"n": "{{ states('sensor.which') | from_json }}"})])
    await stage.open_door(3)
    for seconds in (300, 1):
        await stage.wait(seconds)
        await stage.hass.async_block_till_done()
    assert [each["type"] for each in stage.house.sensor.attributes["findings"]] == ["failing"]


@pytest.mark.parametrize(
    ("kind", "step"),
    [
        ("unknown_action", {"action": "notify.gone"}),
        ("unknown_action", {"action": "script.broken"}),
        ("undefined_variable", NOTIFY | {"data": {"message": "{{ nobody.name }}"}}),
    ],
)
async def test_an_error_that_a_check_explains_is_evidence(stage, kind, step):
    await stage.start([on_door("A", turn("on"), step)], {"broken": {"sequence": [{"action": "notify.gone"}]}})
    await stage.open_door(4)
    assert await stage.seen() == [(kind, "error", "configuration", 4)]


@pytest.mark.parametrize("message", ["{{ states('sensor.gone') }}", "Opened by {{ nobody }}"])
async def test_a_missing_name_does_not_explain_another_error(stage, message):
    await stage.start([on_door("A", NOTIFY | {"data": {"message": message}})])
    stage.error = "No"
    await stage.open_door(3)
    assert await stage.seen() == [("failing", "warning", "observed", 3)]


@pytest.mark.parametrize(
    ("data", "error"),
    [
        ({"pin": "{{ 739000 + 164 }}"}, "739164 is wrong"),
        ({"pin": "739164"}, "739164 is wrong"),
        ({}, "No answer from https://example.com/bot739164/send"),
        ({}, "The token 739164 has expired"),
        ({}, "Max retries exceeded with url: /bot739164:AAH/send"),
        ({}, "401 for key=739164, Bearer 739164, AAHdqTcv739164dqTcvAAH"),
    ],
)
async def test_an_error_gives_no_secret_away(stage, data, error):
    await stage.start([on_door("A", NOTIFY | {"data": data})])
    stage.error = error
    await stage.open_door(3)
    (found,) = await stage.findings()
    repair = stage.house.repairs[found["id"]].translation_placeholders
    assert "739164" not in json.dumps([found, repair, await stage.why("automation.a")])


@pytest.mark.parametrize(("error", "quoted"), [("Login failed for sesame", False), ("No answer", True)])
async def test_an_error_gives_no_secret_away_that_another_handed_over(stage, error, quoted):
    stage.house.write("secrets.yaml", "word: sesame")
    await stage.house.load(f"""
    - {{id: a, triggers: {when(DOOR, "on")}, actions: {{event: go, event_data: {{word: !secret word }}}}}}
    - {{id: b, alias: B, triggers: {{trigger: event, event_type: go}}, actions: {NOTIFY}}}
    """)
    await stage.house.install()
    stage.error = error
    await stage.open_door(3)
    for outlet in (await stage.findings("failing"), await stage.why("automation.b")):
        assert (error in json.dumps(outlet)) == quoted


async def test_stored_evidence_loses_an_id_that_is_made_a_secret(stage, hass_storage):
    written = f"- {{id: quince_jelly , alias: A, triggers: {when(DOOR, 'on')}, actions: {NOTIFY}}}"
    await stage.house.load(written)
    await stage.house.install()
    stage.error = "No answer"
    await stage.open_door(3)
    assert await stage.findings("failing")
    await stage.house.settle(60)
    assert "quince" in str(hass_storage["automationscheck.evidence"])

    stage.house.write("secrets.yaml", "word: quince_jelly")
    await stage.house.load(written.replace("quince_jelly", "!secret word"))
    assert await stage.findings("failing")
    await stage.house.settle(60)
    assert "quince" not in str(hass_storage["automationscheck.evidence"])


async def test_a_dropped_run_is_seen(stage):
    branches = [
        {
            "conditions": [{"condition": "trigger", "id": "on"}],
            "sequence": [turn("on"), {"delay": 600}, NOTIFY],
        },
        {"conditions": [{"condition": "trigger", "id": "held"}], "sequence": [turn("on", OTHER)]},
    ]
    triggers = [when(DOOR, "on", id="on"), when(DOOR, "on", id="held", **{"for": 5})]
    await stage.start([rule("A", triggers, {"choose": branches})])
    await stage.open_door()
    assert await stage.seen() == []
    await stage.wait(5)
    assert await stage.seen() == [("dropped_run", "warning", "configuration", 1)]
