"""Conflicts and their kin as they happen, and what only looks like one."""

from homeassistant.util import dt as dt_util
import pytest

from custom_components.automationscheck.load.live.traces import async_trace

from .parts import DOOR, LAMP, LIVE, OTHER, RELAY, on_door, rule, turn, when, without_id

ON, OFF, LIVE_OFF = on_door("A", turn("on")), on_door("B", turn("off")), on_door("B", turn("off", LIVE))
OBSERVED = [("conflict", "warning", "observed", 1)]


def unreadable(word):
    return [
        {"condition": "template", "value_template": f"{{{{ states('sensor.which') is search('{word}') }}}}"}
    ]


async def test_a_known_conflict_is_counted_and_linked_to_its_traces(stage):
    await stage.start([ON, OFF])
    (before,) = await stage.findings()
    assert (before["seen"], before["source"]) == (None, "configuration")
    await stage.open_door(3)
    (after,) = await stage.findings()
    assert after["seen"]["count"] == 3
    assert abs(dt_util.parse_datetime(after["seen"]["last"]) - dt_util.utcnow()).total_seconds() < 1
    assert after | {"seen": None} == before
    message = stage.house.repairs[after["id"]].translation_placeholders["message"]
    assert message.startswith("This happened 3 times, last at ")
    assert "[A](/config/automation/trace/a?run_id=" in message


async def test_a_live_target_gives_the_finding_that_the_checks_would_have(stage):
    await stage.start([ON, OFF])
    (known,) = await stage.findings()
    await stage.house.load([ON, LIVE_OFF])
    assert await stage.findings() == []
    await stage.open_door()
    (found,) = await stage.findings()
    assert (found["source"], found["severity"]) == ("observed", "warning")
    assert found.keys() == known.keys()
    same = ("id", "entity", "entities", "value_a", "value_b", "automations", "locations")
    assert [found[key] for key in same] == [known[key] for key in same]


@pytest.mark.parametrize(
    "second",
    [
        pytest.param(on_door("B", {"action": "script.off"}), id="in a script"),
        pytest.param(on_door("B", turn("off", LIVE, "homeassistant")), id="by the generic action"),
        pytest.param(on_door("B", turn("toggle", LIVE)), id="by a toggle"),
        pytest.param(on_door("B", turn("off", LIVE), {"delay": 60}), id="before a wait"),
        pytest.param(on_door("B", turn("off", LIVE), mode="restart"), id="in mode restart"),
    ],
)
async def test_other_ways_to_it(stage, second):
    await stage.start([ON, second], {"off": {"sequence": [turn("off", LIVE)]}})
    await stage.open_door()
    assert [each for each in await stage.seen() if each[0] == "conflict"] == OBSERVED


@pytest.mark.parametrize("acts", ["0", "1"])
async def test_one_of_two_runs_on_the_same_event(stage, acts):
    step = {"if": [{"condition": "trigger", "id": acts}], "then": [turn("off", LIVE)]}
    await stage.start([rule("B", [when(DOOR, "on")] * 2, step, mode="parallel"), ON])
    await stage.open_door()
    assert await stage.seen() == OBSERVED


async def test_two_clocks(stage):
    at = {"trigger": "time", "at": "22:11:00"}
    await stage.start([rule("A", at, turn("on")), rule("B", at, turn("off", LIVE))])
    await stage.wait(60.9)
    assert await stage.seen() == OBSERVED


PULSE = rule("Pulse", when(OTHER, "on"), turn("on", DOOR), turn("off", DOOR))


@pytest.mark.parametrize(
    "others",
    [
        pytest.param([on_door("B", turn("on", LIVE))], id="they agree"),
        pytest.param([on_door("B", turn("off", LIVE), turn("on", LIVE))], id="its last word agrees"),
        pytest.param([on_door("B", {"delay": 1}, turn("off", LIVE))], id="after a short delay"),
        pytest.param([on_door("B", {"action": "script.late"})], id="after a delay in a script"),
        pytest.param([rule("B", when(DOOR, "on", **{"for": 1}), turn("off", LIVE))], id="after a hold"),
        pytest.param([rule("B", when(DOOR, "off"), turn("off", LIVE))], id="on another change"),
        pytest.param([on_door("B", turn("off", LIVE), conditions="{{ false }}")], id="held back"),
        pytest.param([without_id(on_door("B", turn("off", LIVE)))], id="without a trace to prove it"),
    ],
)
async def test_near_misses(stage, others):
    await stage.start([ON, *others], {"late": {"sequence": [{"delay": 1}, turn("off", LIVE)]}})
    await stage.open_door()
    await stage.wait(1)
    await stage.set(DOOR, "off")
    assert await stage.seen() == []


async def test_one_context_is_not_one_event(stage):
    await stage.start([ON, rule("B", when(DOOR, "off"), turn("off", LIVE)), PULSE])
    await stage.set(OTHER, "on")
    assert len((await stage.why(LAMP))["events"]) == 2
    assert await stage.seen() == []


async def test_nor_is_it_without_traces(stage):
    at_night = "{{ trigger.to_state.state == 'off' or is_state('input_select.mode', 'night') }}"
    pair = [on_door("A", turn("on")), rule("B", when(DOOR), turn("off"), conditions=at_night)]
    await stage.start([*map(without_id, pair), PULSE])
    await stage.set(OTHER, "on")
    assert [each["seen"] for each in await stage.findings("conflict")] == [None]


async def test_a_known_conflict_is_seen_without_traces_and_through_a_slow_device(stage):
    await stage.start([without_id(on_door(name, turn(name.lower(), RELAY))) for name in ("On", "Off")])
    await stage.open_door()
    assert await stage.seen() == [("conflict", "warning", "configuration", 1)]


async def test_an_uncertain_note_becomes_a_warning(stage):
    await stage.start([ON | {"conditions": unreadable("lamp")}, OFF | {"conditions": unreadable("input")}])
    (note,) = await stage.findings()
    assert (note["severity"], "not established" in note["message"]) == ("note", True)
    await stage.open_door()
    (found,) = await stage.findings()
    assert (found["id"], found["severity"], found["source"]) == (note["id"], "warning", "configuration")
    assert "not established" not in found["message"]


@pytest.mark.parametrize(
    ("target", "level", "expected"),
    [
        ("light.desk", 202, [("conflict", "note", "configuration", 1)]),
        (LIVE, 202, []),
        (LIVE, 20, OBSERVED),
    ],
)
async def test_a_slight_difference_stays_harmless(stage, target, level, expected):
    stage.hass.services.async_register("light", "turn_on", lambda call: None)
    await stage.set("light.desk", "off")
    await stage.set("sensor.which", "light.desk")
    first, second = turn("on", "light.desk"), turn("on", target, "light")
    await stage.start(
        [
            on_door("A", first | {"data": {"brightness": 200}}),
            on_door("B", second | {"data": {"brightness": level}}),
        ]
    )
    await stage.open_door()
    await stage.hass.async_block_till_done()
    assert await stage.seen() == expected


async def test_what_was_seen_comes_first(stage):
    second = [rule(name, when(OTHER, "on"), turn(name.lower(), RELAY)) for name in ("On", "Off")]
    await stage.start([ON, OFF, *second])
    assert [each["entity"] for each in await stage.findings()] == [LAMP, RELAY]
    await stage.set(OTHER, "on")
    assert [each["entity"] for each in await stage.findings()] == [RELAY, LAMP]


@pytest.mark.parametrize(
    ("kind", "automations"),
    [
        ("race", [on_door("A", turn("toggle")), on_door("B", turn("toggle"))]),
        (
            "chained_conflict",
            [on_door("A", turn("on"), turn("on", OTHER)), rule("B", when(OTHER, "on"), turn("off"))],
        ),
    ],
)
async def test_other_findings_on_pairs(stage, kind, automations):
    await stage.start(automations)
    await stage.open_door()
    assert await stage.seen() == [(kind, "warning", "configuration", 1)]


@pytest.mark.parametrize(("seconds", "count"), [(10, 1), (70, 0)])
async def test_a_late_step_is_seen_only_when_it_overrides(stage, seconds, count):
    await stage.set(LAMP, "off")
    await stage.start([rule("A", when(DOOR, "off"), {"delay": 60}, turn("off")), on_door("B", turn("on"))])
    await stage.set(DOOR, "on")
    await stage.set(LAMP, "off")
    await stage.set(DOOR, "off")
    await stage.wait(seconds)
    await stage.set(DOOR, "on")
    await stage.wait(60)
    (found,) = await stage.findings("stale_after_delay")
    assert (found["seen"] or {"count": 0})["count"] == count


async def test_a_late_step_is_not_seen_when_the_other_ran_for_another_reason(stage):
    answer = rule("B", [when(DOOR, "off"), when(OTHER, "on")], turn("off"))
    await stage.set(LAMP, "on")
    await stage.start([on_door("A", {"delay": 60}, turn("on")), answer])
    await stage.set(DOOR, "on")
    await stage.set(OTHER, "on")
    await stage.wait(60)
    assert [each["seen"] for each in await stage.findings("stale_after_delay")] == [None]


async def test_a_repeated_conflict_links_its_latest_traces(stage):
    await stage.start([ON, LIVE_OFF])
    await stage.open_door(3)
    (found,) = await stage.findings()
    latest = list(stage.hass.data["trace"]["automation.a"].runs)[-1]
    assert found["seen"]["count"] == 3
    assert latest in stage.house.repairs[found["id"]].translation_placeholders["message"]


IS_OTHER_ON = f"is_state('{OTHER}', 'on')"


@pytest.mark.parametrize(
    "steps",
    [
        pytest.param(
            [turn("off", LIVE) | {"action": f"input_boolean.turn_{{{{ iif({IS_OTHER_ON}, 'on', 'off') }}}}"}],
            id="it agrees",
        ),
        pytest.param(
            [{"if": f"{{{{ {IS_OTHER_ON} }}}}", "then": [{"delay": 1}]}, turn("off", LIVE)], id="it waits"
        ),
    ],
)
async def test_runs_that_take_another_course_are_not_counted_with_the_earlier_ones(stage, steps):
    await stage.start([ON, on_door("B", *steps)])
    await stage.open_door(2)
    await stage.set(OTHER, "on")
    await stage.open_door(2)
    assert [count for kind, *_, count in await stage.seen() if kind == "conflict"] == [2]


@pytest.mark.parametrize(("automation", "is_found"), [(ON, True), (without_id(ON), False)])
async def test_only_an_automation_with_an_id_has_a_trace(stage, automation, is_found):
    await stage.start([automation])
    await stage.open_door()
    context = stage.hass.states.get(LAMP).context
    assert (async_trace(stage.hass, "automation.a", context.id) is not None) == is_found
