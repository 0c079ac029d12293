"""The action `why`."""

from homeassistant.core import Context
from homeassistant.exceptions import ServiceValidationError, Unauthorized
from homeassistant.util import dt as dt_util
import pytest

from .parts import DOOR, LAMP, LIVE, NOTIFY, OTHER, RELAY, dim, on_door, rule, turn, when, without_id

TIMED = on_door("Door light", turn("on"), {"delay": 180}, turn("off"))
IS_NIGHT = {"condition": "state", "entity_id": "input_select.mode", "state": "night"}
IS_DAY = IS_NIGHT | {"state": "day"}
DOUBLED = {"condition": "numeric_state", "entity_id": DOOR, "value_template": "{{ 3 * 2 }}", "below": 5}
GIVES_UP = {"wait_template": "{{ false }}", "timeout": 0, "continue_on_timeout": False}


def beside(step):
    return {"actions": [{"parallel": [step, NOTIFY]}]}


def chain(event):
    return [(each["entity_id"], each["path"]) for each in event["chain"]]


async def last(stage, entity_id=LAMP):
    return (await stage.why(entity_id))["events"][0]


@pytest.mark.parametrize("automation", [TIMED, without_id(TIMED)], ids=["from the trace", "without one"])
async def test_the_step_and_the_time_since_the_trigger(stage, automation):
    await stage.start([automation])
    await stage.open_door()
    between = dt_util.utcnow()
    await stage.wait(180)
    answer = await stage.why(LAMP)
    off, on = answer["events"]
    assert off["message"] == (
        "“Door light” (action 3) switched lamp off at 22:13. That was 3 minutes after door changed to On."
    )
    assert (off["state"], off["by"], chain(off)) == (
        "off",
        "automation",
        [("automation.door_light", "actions/2")],
    )
    assert (on["state"], chain(on)) == ("on", [("automation.door_light", "actions/0")])
    assert answer["message"].startswith(off["message"])
    assert "The record begins at 22:10." in answer["message"]
    assert answer["since"][11:16] == "22:10"
    assert (await stage.why(LAMP, at=between.replace(tzinfo=None)))["events"] == [on]


@pytest.mark.parametrize("traced", [True, False])
async def test_scripts_and_chains_lead_to_the_first_cause(stage, hass_admin_user, traced):
    more = {} if traced else {"trace": {"stored_traces": 0}}
    await stage.start(
        [
            on_door("A", NOTIFY, turn("on", OTHER), **more),
            rule("B", when(OTHER, "on"), {"event": "go"}, NOTIFY, **more),
            rule("C", {"trigger": "event", "event_type": "go"}, NOTIFY, {"action": "script.light"}, **more),
        ],
        {"light": {"sequence": [NOTIFY, NOTIFY, turn("on")], **more}},
    )
    await stage.open_door(user_id=hass_admin_user.id)
    event = await last(stage)
    assert chain(event) == [
        ("automation.a", "actions/1"),
        ("automation.b", "actions/0"),
        ("automation.c", "actions/1"),
        ("script.light", "sequence/2"),
    ]
    assert "“A” started when door changed to On." in event["message"]
    assert event["message"].endswith(f"A person set this off: {hass_admin_user.name}.") == traced


@pytest.mark.parametrize(
    ("step", "path"),
    [
        (
            {"choose": [{"conditions": [IS_NIGHT], "sequence": [turn("on")]}], "default": [turn("on")]},
            "default/0",
        ),
        ({"if": [IS_DAY], "then": [turn("on")], "else": [turn("on")]}, "then/0"),
        ({"parallel": [NOTIFY, turn("on", LIVE)]}, "parallel/1"),
        ({"parallel": [{"sequence": [NOTIFY, turn("on")]}]}, "parallel/0/sequence/1"),
        ({"repeat": {"count": 1, "sequence": [turn("on")]}}, "repeat/sequence/0"),
        ({"sequence": [{"scene": "scene.lit"}, NOTIFY]}, "sequence/0"),
    ],
)
async def test_the_path_is_that_of_findings(stage, step, path):
    await stage.house.load([{"name": "Lit", "entities": {LAMP: "on"}}], "scene")
    await stage.start([on_door("A", step)])
    await stage.open_door()
    await stage.hass.async_block_till_done()
    assert chain(await last(stage)) == [("automation.a", f"actions/0/{path}")]


async def test_a_person_a_script_and_the_device(stage, hass_admin_user):
    await stage.start([on_door("A", turn("on", RELAY), turn("off"))], {"light": {"sequence": [turn("off")]}})
    await stage.set(LAMP, "on", hass_admin_user.id)
    event = await last(stage)
    assert (event["by"], event["chain"], hass_admin_user.name in event["message"]) == ("person", [], True)
    await stage.hass.services.async_call("script", "light", {}, True, Context(user_id=hass_admin_user.id))
    event = await last(stage)
    assert (event["by"], chain(event)) == ("script", [("script.light", "sequence/0")])
    await stage.set(RELAY, "on")
    event = await last(stage, RELAY)
    assert (event["by"], event["chain"], "device itself" in event["message"]) == ("device", [], True)


async def test_a_device_that_keeps_the_context_of_another_command(stage):
    await stage.start([on_door("A", turn("on", RELAY))])
    await stage.open_door()
    context = stage.reports[0][2]
    await stage.report()
    await stage.set(RELAY, "off", context=context)
    assert [each["by"] for each in (await stage.why(RELAY))["events"]] == ["device", "automation"]


@pytest.mark.parametrize(("seconds", "by"), [(20, "automation"), (200, "device")])
async def test_a_device_that_answers_after_its_context_is_gone(stage, seconds, by):
    await stage.start([on_door("A", turn("on", RELAY))])
    await stage.open_door()
    await stage.wait(seconds)
    await stage.set(RELAY, "on")
    event = await last(stage, RELAY)
    assert (event["by"], "inferred" in event["message"]) == (by, by == "automation")


async def test_a_hand_right_after_a_toggle_or_a_person(stage, hass_admin_user):
    await stage.start([on_door("A", turn("toggle", RELAY))])
    await stage.open_door()
    for context in (stage.reports[0][2], Context(user_id=hass_admin_user.id)):
        for state in ("on", "off"):
            await stage.set(RELAY, state, context=context)
    assert [each["by"] for each in (await stage.why(RELAY))["events"]] == [
        "device",
        "person",
        "device",
        "automation",
    ]


async def test_a_run_that_is_forgotten_is_not_taken_for_the_device(stage):
    slow = {
        "if": [{"condition": "state", "entity_id": OTHER, "state": "off"}],
        "then": [{"delay": 600}, turn("on", RELAY)],
    }
    await stage.start([on_door("A", slow, mode="parallel")])
    await stage.open_door()
    await stage.set(OTHER, "on")
    await stage.open_door(25)
    await stage.wait(600)
    await stage.report()
    assert (await last(stage, RELAY))["by"] == "unknown"


async def test_a_first_state_is_no_report(stage):
    await stage.set("binary_sensor.early", "off")
    await stage.start([TIMED])
    await stage.set("binary_sensor.late", "off")
    for entity_id in ("binary_sensor.early", "binary_sensor.late"):
        assert (await last(stage, entity_id))["by"] == "unknown"
        await stage.set(entity_id, "on")
        assert (await last(stage, entity_id))["by"] == "device"


async def test_two_scripts_that_one_call_starts(stage):
    await stage.start([], {"a": {"sequence": [NOTIFY]}, "b": {"sequence": [turn("on")]}})
    await stage.house.call("script.turn_on", entity_id=["script.a", "script.b"])
    await stage.still()
    assert chain(await last(stage)) == [("script.b", "sequence/0")]


async def test_an_error_that_was_passed_over(stage):
    await stage.start([on_door("A", NOTIFY | {"continue_on_error": True})])
    stage.error = "No"
    await stage.open_door()
    assert "after an error at action 1" in (await last(stage, "automation.a"))["message"]


async def test_without_watching_the_traces_tell_of_the_last_change(stage):
    await stage.start([TIMED], watch_runs=False)
    await stage.open_door()
    answer = await stage.why(LAMP)
    assert [chain(event) for event in answer["events"]] == [[("automation.door_light", "actions/0")]]
    assert "is off" in answer["message"]


@pytest.mark.parametrize(
    ("more", "outcome", "path", "words"),
    [
        ({}, "ran", None, "door changed to On at 22:10. It ran to its end."),
        ({"conditions": [IS_DAY, IS_NIGHT]}, "condition", "conditions/1", "mode is night. But mode was day."),
        ({"conditions": [{"not": [IS_DAY]}]}, "condition", "conditions/0", "But mode was day."),
        ({"conditions": [IS_DAY | {"for": 10**6}]}, "condition", "conditions/0", "for long enough"),
        ({"conditions": "{{ 1 > 2 }}"}, "condition", "conditions/0", "{{ 1 > 2 }} is true"),
        ({"actions": [NOTIFY, IS_NIGHT, NOTIFY]}, "condition", "actions/1", "But mode was day."),
        ({"actions": [{"if": [IS_NIGHT], "then": [NOTIFY]}]}, "ran", None, "no action be carried out"),
        ({"actions": [NOTIFY, {"delay": 9}]}, "running", "actions/1", "still running, at action 2"),
        ({"actions": [{"stop": "Enough"}, NOTIFY]}, "stopped", "actions/0", "its own “Stop”"),
        ({"actions": [NOTIFY, {"action": "notify.gone"}]}, "error", "actions/1", "notify.gone not found"),
        ({"variables": {"n": "{{ 'a' | int }}"}}, "error", None, "It was started at 22:10."),
        ({"conditions": [DOUBLED]}, "condition", "conditions/0", "But its template gave 6.0."),
        (beside({"stop": "Enough"}), "stopped", "actions/0/parallel/0", "its own “Stop”"),
        (beside({"delay": 9}), "running", "actions/0/parallel/0", "still running"),
        (beside(GIVES_UP), "stopped", "actions/0/parallel/0", "timed out"),
    ],
)
async def test_how_a_run_went(stage, more, outcome, path, words):
    await stage.start([on_door("A", NOTIFY) | more])
    await stage.open_door()
    event = await last(stage, "automation.a")
    assert (event["outcome"], event["path"]) == (outcome, path)
    assert words in event["message"]
    assert event["trace"].startswith("/config/automation/trace/a?run_id=")


@pytest.mark.parametrize(
    ("mode", "outcomes"), [("single", ["dropped", "running"]), ("restart", ["running", "stopped"])]
)
async def test_a_second_run(stage, mode, outcomes):
    await stage.start([TIMED | {"mode": mode}])
    await stage.open_door(2)
    assert [each["outcome"] for each in (await stage.why("automation.door_light"))["events"]] == outcomes


async def test_it_sees_as_far_back_as_the_traces(stage):
    await stage.start([on_door("A", NOTIFY)])
    for _ in range(7):
        await stage.wait(60)
        await stage.open_door()
    answer = await stage.why("automation.a")
    assert len(answer["events"]) == 5
    assert answer["message"].endswith("The record begins at 22:13.")


@pytest.mark.parametrize(("value", "past"), [(30, True), (20, False)])
async def test_no_trigger_has_fired(stage, value, past):
    await stage.set("sensor.heat", value)
    await stage.start(
        [rule("A", {"trigger": "numeric_state", "entity_id": "sensor.heat", "above": 25}, NOTIFY)]
    )
    answer = await stage.why("automation.a")
    assert (answer["events"], answer["message"].startswith("No trigger has fired.")) == ([], True)
    assert ("already past it, at 30" in answer["message"]) == past
    await stage.house.call("automation.turn_off", entity_id="automation.a")
    assert "switched off" in (await stage.why("automation.a"))["message"]


async def test_each_level_that_a_run_sets_and_none_that_a_hand_does(stage):
    await stage.set("light.a", "on", brightness=10)
    await stage.start([on_door("A", dim(200), {"delay": 60}, dim(50), {"delay": 60}, dim(50))])
    await stage.open_door()
    for levels in ((100, 200), (50,), (255,)):
        for level in levels:
            await stage.set("light.a", "on", context=stage.dimmed, brightness=level)
        await stage.wait(60)
    events = (await stage.why("light.a"))["events"]
    assert list(map(chain, events)) == [[], [("automation.a", "actions/2")], [("automation.a", "actions/0")]]
    assert events[0]["by"] == "device"


@pytest.mark.parametrize(
    "step", [{"action": "script.hold"}, {"repeat": {"count": 2, "sequence": {"delay": 9}}}]
)
async def test_a_run_that_is_cut_off_in_its_last_step(stage, step):
    await stage.start([on_door("A", step)], {"hold": {"sequence": [{"delay": 9}]}})
    await stage.open_door()
    await stage.house.call("automation.turn_off", entity_id="automation.a")
    await stage.still()
    assert (await last(stage, "automation.a"))["outcome"] == "stopped"


async def test_it_may_have_been_off_at_the_time(stage):
    await stage.start([on_door("A", NOTIFY)])
    await stage.open_door()
    await stage.house.call("automation.turn_off", entity_id="automation.a")
    await stage.wait(120)
    await stage.house.call("automation.turn_on", entity_id="automation.a")
    day = dt_util.now().date()
    for at, unsure in ((f"{day} 22:11", True), (f"{day} 22:13", False), ("0001-01-01T00:00+10:00", False)):
        assert ("may have been off" in (await stage.why("automation.a", at=at))["message"]) == unsure


async def test_the_person_who_ran_it_by_hand(stage, hass_admin_user):
    await stage.start([on_door("A", turn("on"))])
    context = Context(user_id=hass_admin_user.id)
    await stage.hass.services.async_call(
        "automation", "trigger", {"entity_id": "automation.a"}, True, context
    )
    assert f"A person set this off: {hass_admin_user.name}." in (await last(stage))["message"]


async def test_a_secret_is_hidden_also_in_a_trace_from_before_an_edit(stage):
    stage.house.write("secrets.yaml", "word: sesame")
    text = f"""
    - id: a
      alias: A
      triggers: {{trigger: state, entity_id: {DOOR}, to: "on"}}
      conditions: {{condition: state, entity_id: sensor.which, state: !secret word}}
      actions: {{action: notify.phone}}
    """
    await stage.house.load(text)
    await stage.house.install()
    await stage.open_door()
    assert "!secret word" in (await last(stage, "automation.a"))["message"]
    await stage.house.load(text.replace("!secret word", "other"))
    assert "sesame" not in str(await stage.why("automation.a"))


async def test_refusals(stage, hass_read_only_user):
    await stage.start([on_door("A", turn("on", "input_boolean.gone"))])
    assert (await stage.why("input_boolean.gone"))["events"] == []
    with pytest.raises(ServiceValidationError, match=r"light\.typo"):
        await stage.why("light.typo")
    with pytest.raises(Unauthorized):
        await stage.why(LAMP, context=Context(user_id=hass_read_only_user.id))
