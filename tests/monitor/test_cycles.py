"""Loops and flapping as they happen, and the busy homes that must stay silent."""

import pytest

from .parts import DOOR, LAMP, LIVE, OTHER, RELAY, dim, rule, turn, when

FLIP = rule("A", when(RELAY), turn("toggle", RELAY))
LIVE_FLIP = rule("A", when(RELAY), turn("toggle", LIVE, "switch"))
LIVE_PAIR = [
    rule("A", when(RELAY, "on"), turn("off", LIVE, "switch")),
    rule("B", when(RELAY, "off"), turn("on", LIVE, "switch")),
]


@pytest.fixture(autouse=True)
async def relay_is_the_live_target(stage):
    await stage.set("sensor.which", RELAY)


async def test_a_known_loop_is_seen_once_it_has_gone_round_twice(stage):
    await stage.start([FLIP])
    await stage.set(RELAY, "on")
    await stage.report()
    assert await stage.seen() == []
    await stage.report()
    assert await stage.seen() == [("self_trigger", "error", "configuration", 1)]
    await stage.report(120)
    assert await stage.seen() == [("self_trigger", "error", "configuration", 1)]


@pytest.mark.parametrize(("kind", "automations"), [("self_trigger", [LIVE_FLIP]), ("loop", LIVE_PAIR)])
async def test_an_unknown_loop_is_reported_after_fifty_runs(stage, kind, automations):
    await stage.start(automations)
    await stage.set(RELAY, "on")
    await stage.report(48)
    assert await stage.findings("loop", "self_trigger") == []
    await stage.report()
    assert await stage.seen() == [(kind, "error", "observed", 1)]


async def test_an_observed_loop_has_the_id_of_a_known_one(stage):
    await stage.start([FLIP])
    (known,) = await stage.findings()
    await stage.house.load([LIVE_FLIP])
    await stage.findings()
    await stage.set(RELAY, "on")
    await stage.report(50)
    (found,) = await stage.findings()
    assert (found["id"], found.keys()) == (known["id"], known.keys())


@pytest.mark.parametrize(("echoes", "severity"), [(True, ["error"]), (False, [])])
async def test_a_device_that_echoes(stage, echoes, severity):
    await stage.start([rule("A", when(RELAY), turn("on", RELAY))])
    await stage.set(RELAY, "on")
    await stage.report(60, **{"report": True} if echoes else {})
    assert [each["severity"] for each in await stage.findings() if each["severity"] != "note"] == severity


@pytest.mark.parametrize(
    "blinker",
    [
        rule("A", when(RELAY), {"delay": 1}, turn("toggle", LIVE, "switch")),
        rule("A", when(RELAY, ["on", "off"], **{"for": 1}), turn("toggle", LIVE, "switch")),
        rule("A", {"trigger": "time_pattern", "seconds": "/1"}, turn("toggle", RELAY)),
        rule("A", when(DOOR), {"repeat": {"count": 99, "sequence": [turn("toggle", RELAY), {"delay": 1}]}}),
    ],
)
async def test_a_blinking_light_is_silent(stage, blinker):
    await stage.start([blinker])
    await stage.set(RELAY, "on")
    await stage.set(DOOR, "on")
    for _ in range(60):
        await stage.wait(1)
        await stage.report()
    assert len((await stage.why(RELAY))["events"]) == 20
    assert await stage.seen() == []


async def test_a_queue_paces_a_blinking_light(stage):
    await stage.start([rule("A", when(LAMP), turn("toggle"), {"delay": 1}, mode="queued")])
    await stage.set(LAMP, "on")
    for _ in range(60):
        await stage.wait(1)
    assert len((await stage.why(LAMP))["events"]) == 20
    assert await stage.seen() == []


@pytest.mark.parametrize(
    ("entity_id", "attributes", "found"),
    [
        ("sensor.lux", {}, True),
        ("sensor.count", {}, False),
        ("sensor.lux", {"unit_of_measurement": "objects"}, False),
        ("sensor.hob", {"device_class": "power"}, False),
    ],
)
async def test_a_count_of_people_or_a_mirror_of_an_appliance_is_no_flapping(
    stage, entity_id, attributes, found
):
    await stage.set(entity_id, 100, **attributes)
    await stage.start(by_light(entity_id))
    for number in range(25):
        await stage.set(entity_id, 100 if number % 2 else 10, **attributes)
    assert bool(await stage.seen()) == found


async def test_a_trailing_wait_does_not_make_a_loop_a_blink(stage):
    await stage.start([LIVE_FLIP | {"actions": [*LIVE_FLIP["actions"], {"delay": 9}], "mode": "restart"}])
    await stage.set(RELAY, "on")
    await stage.report(50)
    assert await stage.seen() == [("self_trigger", "error", "observed", 1)]


async def test_a_child_at_the_wall_switch_is_silent(stage):
    """The device keeps the context of the last command."""
    await stage.start([rule("A", when(RELAY, "on"), turn("on", LIVE, "switch"))])
    await stage.set(RELAY, "on")
    for _ in range(60):
        context = stage.reports.pop()[2]
        await stage.set(RELAY, "off", context=context)
        await stage.set(RELAY, "on", context=context)
    assert await stage.seen() == []


@pytest.mark.parametrize(
    ("gap", "attribute", "loops"), [(0.1, "signal", True), (1, "signal", False), (0.1, "brightness", False)]
)
async def test_a_hand_at_a_dimmer_or_a_regular_report_is_no_echo(stage, gap, attribute, loops):
    await stage.set("light.a", "on", brightness=10)
    await stage.start([rule("A", when("light.a"), dim(10))])
    for number in range(60):
        await stage.set(
            "light.a", "on", context=stage.dimmed, **{"brightness": 10, attribute: 20 + number * 4}
        )
        await stage.wait(gap)
    assert [kind for kind, *_ in await stage.seen()] == ["self_trigger"] * loops


async def test_a_level_that_is_reached_each_time_is_a_loop(stage):
    await stage.set("light.a", "on", brightness=10)
    await stage.start([rule("A", when("light.a"), dim("{{ 210 - trigger.to_state.attributes.brightness }}"))])
    for level in (200, 10) * 30:
        await stage.set("light.a", "on", context=stage.dimmed, brightness=level)
        await stage.wait(2)
    assert [kind for kind, *_ in await stage.seen()] == ["self_trigger"]


def by_light(entity_id="sensor.lux"):
    return [
        rule("Dark", {"trigger": "numeric_state", "entity_id": entity_id, "below": 50}, turn("on")),
        rule("Bright", {"trigger": "numeric_state", "entity_id": entity_id, "above": 60}, turn("off")),
    ]


@pytest.mark.parametrize(
    ("changes", "gap", "kind", "found"),
    [
        (20, 29, "illuminance", True),
        (19, 5, "illuminance", False),
        (25, 31, None, False),
        (25, 5, "distance", False),
    ],
)
async def test_a_lamp_that_lights_its_own_sensor(stage, changes, gap, kind, found):
    await stage.set("sensor.lux", 100)
    await stage.start(by_light())
    for number in range(changes):
        await stage.wait(gap)
        await stage.set("sensor.lux", 100 if number % 2 else 10, device_class=kind)
    assert await stage.seen() == [("flapping", "warning", "observed", 1)] * found
    for finding in await stage.findings():
        assert (finding["entity"], finding["automations"]) == (LAMP, ["Bright", "Dark"])
        assert "in answer to sensor.lux" in finding["message"]


@pytest.mark.parametrize(
    ("entity_id", "attributes", "found"),
    [
        ("binary_sensor.bright", {"device_class": "light"}, True),
        ("binary_sensor.hall", {"device_class": "motion"}, False),
        ("binary_sensor.back", {"device_class": "door"}, False),
        ("binary_sensor.button", {}, False),
        ("sensor.remote", {}, False),
        ("switch.wall", {}, False),
        (OTHER, {}, False),
    ],
)
async def test_only_an_answer_to_what_it_could_change_is_flapping(stage, entity_id, attributes, found):
    await stage.set(entity_id, "off", **attributes)
    await stage.start([rule(state.title(), when(entity_id, state), turn(state)) for state in ("on", "off")])
    for number in range(60):
        await stage.set(entity_id, "off" if number % 2 else "on", **attributes)
    assert await stage.seen() == [("flapping", "warning", "observed", 1)] * found


def delayed(automation):
    return automation | {"actions": [{"delay": 2}, *automation["actions"]]}


def held(automation):
    return automation | {"triggers": automation["triggers"] | {"for": 2}}


@pytest.mark.parametrize(
    ("first", "second", "flaps"), [(delayed, dict, True), (delayed, delayed, False), (held, held, False)]
)
async def test_two_that_undo_each_other_flap_unless_both_wait_as_in_a_blink(stage, first, second, flaps):
    await stage.start([first(LIVE_PAIR[0]), second(LIVE_PAIR[1])])
    await stage.set(RELAY, "on")
    for _ in range(60):
        await stage.wait(2)
        await stage.report()
    assert await stage.seen() == [("flapping", "warning", "observed", 1)] * flaps
