"""Proofs and stories for house rules. Each way to break one stands beside a near miss that keeps it."""

from dataclasses import replace

import pytest

from custom_components.automationscheck.engine.checker import Checker, check
from custom_components.automationscheck.engine.model.home import Entity, Home, OtherSource, Routine
from custom_components.automationscheck.render.renderer import Renderer
from custom_components.automationscheck.render.verdicts import verdict

from .build import GATE, do, if_, number, off, on, rule, state, toggle, when

MODE, LOCK, HEATER, WINDOW = "input_select.mode", "lock.front", "switch.heater", "binary_sensor.window"
AWAY, HOME, OPEN = state(MODE, "Away"), state(MODE, "Home"), state(WINDOW, "on")
UNLOCK, WAIT = do(LOCK, "unlock"), {"delay": 60}
LEAVE, ARRIVE = (do(MODE, "select_option", option=each) for each in ("Away", "Home"))
CHOSEN = "{{ states('input_text.chosen') }}"
NIGHT = {"condition": "time", "after": "22:00:00", "before": "06:00:00"}
ENTITIES = {
    MODE: Entity(options=("Home", "Away", "Night")),
    "switch.plugs": Entity(members=(HEATER, "switch.fan")),
}


def never(entity_id, value, *conditions, **more):
    config = {"entity_id": entity_id, "state": value, "conditions": list(conditions), **more}
    return OtherSource("", "My rule", "r", config, "rule", "rules")


def home_of(source, *automations, scripts=None, **more):
    routines = (
        Routine(f"automation.{each['id']}", each["id"], each["id"], each, each.get("initial_state", True))
        for each in automations
    )
    called = (Routine(f"script.{key}", key, key, each) for key, each in (scripts or {}).items())
    sources = (source, *more.pop("sources", ()))
    return Home(tuple(routines), tuple(called), sources=sources, entities=ENTITIES, **more)


def judged(source, *automations, **more):
    home = home_of(source, *automations, **more)
    report = check(home)
    assert not report.skipped and not report.partly_checked
    renderers = [Renderer(home, language) for language in ("de", "en")]
    return [verdict(each, *report.rules, each.report(report).findings) for each in renderers][-1]


def at(time):
    return {"trigger": "time", "at": time}


def loop(*steps, **kind):
    return {"repeat": {"sequence": list(steps), **kind}}


DOOR = {
    "plain": ("broken", [UNLOCK]),
    "tested": ("holds", [HOME, UNLOCK]),
    "opens": ("broken", [do(LOCK, "open")]),
    "tested-before-a-wait": ("broken", [HOME, WAIT, UNLOCK]),
    "tested-between-waits": ("broken", [WAIT, HOME, WAIT, UNLOCK]),
    "tested-after-a-wait": ("holds", [WAIT, HOME, UNLOCK]),
    "waits-sometimes": ("broken", [HOME, if_([OPEN], WAIT), UNLOCK]),
    "waits-in-another-branch": ("holds", [HOME, if_([OPEN], WAIT, else_=[UNLOCK])]),
    "waits-for-it": ("holds", [{"wait_for_trigger": [when(MODE, "Home")]}, UNLOCK]),
    "waits-for-a-template": ("holds", [{"wait_template": f"{{{{ is_state('{MODE}', 'Home') }}}}"}, UNLOCK]),
    "gives-up-waiting": ("broken", [{"wait_for_trigger": [when(MODE, "Home")], "timeout": 5}, UNLOCK]),
    "next-round": ("broken", [HOME, loop(UNLOCK, WAIT, count=9)]),
    "tested-each-round": ("holds", [loop(UNLOCK, WAIT, **{"while": [HOME]})]),
    "set-in-the-round-before": ("broken", [HOME, loop(UNLOCK, LEAVE, count=9)]),
    "leaves-first": ("broken", [HOME, LEAVE, UNLOCK]),
    "arrives-first": ("holds", [ARRIVE, UNLOCK]),
    "arrives-after-a-wait": ("holds", [WAIT, ARRIVE, UNLOCK]),
    "arrives-before-a-wait": ("broken", [ARRIVE, WAIT, UNLOCK]),
    "arrives-in-parallel": ("broken", [{"parallel": [{"sequence": [on("light.a"), ARRIVE]}, UNLOCK]}]),
    "live-target": ("unknown", [do(CHOSEN, "lock.unlock")]),
    "live-target-that-locks": ("holds", [do(CHOSEN, "lock.lock")]),
    "live-target-of-lights": ("holds", [do(CHOSEN, "light.turn_on")]),
    "live-action": ("unknown", [{"action": CHOSEN}]),
    "live-action-of-lights": ("holds", [{"action": f"light.{CHOSEN}"}]),
    "foreign-action": ("unknown", [do(LOCK, "zwave_js.set_value")]),
    "foreign-action-elsewhere": ("holds", [do("lock.shed", "zwave_js.set_value")]),
    "snapshot": (
        "unknown",
        [{"action": "scene.create", "data": {"scene_id": "a", "snapshot_entities": [LOCK]}}, on("scene.a")],
    ),
    "snapshot-of-others": (
        "holds",
        [{"action": "scene.create", "data": {"scene_id": "a", "snapshot_entities": [HEATER]}}, on("scene.a")],
    ),
    "unread-test-of-the-mode": (
        "unknown",
        [{"condition": f"{{{{ states('{MODE}') | md5 == 'a' }}}}"}, UNLOCK],
    ),
    "unread-test-of-another": ("broken", [{"condition": "{{ states('sensor.a') | md5 == 'a' }}"}, UNLOCK]),
}


@pytest.mark.parametrize(("expected", "steps"), DOOR.values(), ids=DOOR)
def test_the_door(expected, steps):
    assert judged(never(LOCK, "unlocked", AWAY), rule("a", GATE, *steps))["verdict"] == expected


@pytest.mark.parametrize(("mode", "expected"), [("queued", "broken"), ("parallel", "holds")])
def test_a_queued_run_starts_late(mode, expected):
    door = never(LOCK, "unlocked", AWAY)
    assert judged(door, rule("a", GATE, UNLOCK, WAIT, only_if=HOME, mode=mode))["verdict"] == expected
    scripts = {"s": {"mode": mode, "sequence": [UNLOCK, WAIT]}}
    assert judged(door, rule("a", GATE, HOME, {"action": "script.s"}), scripts=scripts)["verdict"] == expected


@pytest.mark.parametrize(
    ("trigger", "steps", "expected"),
    [
        (GATE, [HOME, on("light.a"), UNLOCK], "broken"),
        (GATE, [on("light.a"), HOME, UNLOCK], "holds"),
        (when(WINDOW, "on"), [HOME, on("light.a"), UNLOCK], "holds"),
        (when("input_boolean.a", "on"), [HOME, on("input_boolean.a"), UNLOCK], "unknown"),
    ],
)
def test_another_run_sets_the_helper(trigger, steps, expected):
    automations = rule("a", GATE, *steps), rule("b", trigger, LEAVE)
    assert judged(never(LOCK, "unlocked", AWAY), *automations)["verdict"] == expected


@pytest.mark.parametrize(
    ("start", "delay", "expected"),
    [
        ("21:30", 3600, "broken"),
        ("20:30", 3600, "holds"),
        ("05:30", 3600, "holds"),
        ("08:00", CHOSEN, "unknown"),
    ],
)
def test_the_clock_moves_on_during_a_delay(start, delay, expected):
    assert (
        judged(never(LOCK, "unlocked", NIGHT), rule("a", at(start), {"delay": delay}, UNLOCK))["verdict"]
        == expected
    )


@pytest.mark.parametrize(
    ("entity_id", "value", "step", "expected"),
    [
        (HEATER, "on", on("switch.plugs"), "broken"),
        (HEATER, "on", toggle(HEATER), "broken"),
        (HEATER, "on", off("switch.plugs"), "holds"),
        ("switch.plugs", "on", on(HEATER), "broken"),
        ("switch.plugs", "off", off(HEATER), "unknown"),
        ("switch.plugs", "off", off("switch.plugs"), "broken"),
        ("fan.a", "on", do("fan.a", "increase_speed"), "unknown"),
        ("climate.a", "heat", on("climate.a"), "unknown"),
        ("climate.a", "heat", do("climate.a", "set_hvac_mode", hvac_mode="cool"), "holds"),
    ],
)
def test_what_counts_as_asking(entity_id, value, step, expected):
    assert judged(never(entity_id, value), rule("a", GATE, step))["verdict"] == expected


@pytest.mark.parametrize(("inside", "expected"), [(UNLOCK, "unknown"), (on("light.a"), "holds")])
def test_a_script_that_a_template_names(inside, expected):
    automation, scripts = rule("a", GATE, do(CHOSEN, "script.turn_on")), {"s": {"sequence": [inside]}}
    assert judged(never(LOCK, "unlocked"), automation, scripts=scripts)["verdict"] == expected


@pytest.mark.parametrize(("heater", "expected"), [(HEATER, "unknown"), ("switch.fan", "holds")])
def test_a_thermostat_commands_its_heater(heater, expected):
    thermostat = OtherSource("climate.a", "Study", None, {"heater": heater, "target_sensor": "sensor.a"})
    answer = judged(never(HEATER, "on"), sources=[thermostat])
    assert (answer["verdict"], "Study" in answer["message"]) == (expected, expected == "unknown")


def test_an_automation_that_is_off_is_named_until_another_can_switch_it_on():
    door, dormant = never(LOCK, "unlocked"), rule("dormant", GATE, UNLOCK, initial_state=False)
    answer = judged(door, dormant)
    assert answer["verdict"] == "holds"
    assert "dormant" in answer["message"]
    assert judged(door, dormant, rule("wakes", GATE, on("automation.dormant")))["verdict"] == "broken"


@pytest.mark.parametrize(
    "source",
    [
        never(LOCK, "unlocking"),
        never("sensor.a", "5"),
        never(LOCK, "unlocked", state(MODE, "Holiday")),
        never(LOCK, "unlocked", AWAY, HOME),
        never(LOCK, "unlocked", {"condition": "template", "value_template": "{{ nothing > 3 }}"}),
    ],
)
def test_a_rule_with_a_mistake_never_holds(source):
    assert judged(source, rule("a", GATE, on("light.a")))["verdict"] == "unknown"


COOL, AIRING = off(HEATER), when(WINDOW, "on")
KEEP = {
    "at-once": ("holds", OPEN, rule("a", AIRING, COOL)),
    "only-sometimes": ("broken", OPEN, rule("a", AIRING, COOL, only_if=HOME)),
    "waits-for-something": ("broken", OPEN, rule("a", AIRING, {"wait_for_trigger": [GATE]}, COOL)),
    "polls": ("holds", OPEN, rule("a", {"trigger": "time_pattern", "minutes": "/5"}, OPEN, COOL)),
    "too-early": ("broken", state(WINDOW, "on", **{"for": 300}), rule("a", AIRING, COOL)),
    "in-time": ("holds", state(WINDOW, "on", **{"for": 300}), rule("a", AIRING | {"for": 300}, COOL)),
    "by-the-clock": ("holds", NIGHT, rule("a", at("22:05"), COOL)),
    "before-the-window": ("broken", NIGHT, rule("a", at("21:00"), COOL)),
    "on-some-days": ("broken", NIGHT, rule("a", at("22:00") | {"weekday": ["mon"]}, COOL)),
    "same-threshold": (
        "holds",
        number("sensor.t", above=24),
        rule("a", {"trigger": "numeric_state", "entity_id": "sensor.t", "above": 24}, COOL),
    ),
    "other-threshold": (
        "broken",
        number("sensor.t", above=24),
        rule("a", {"trigger": "numeric_state", "entity_id": "sensor.t", "above": 26}, COOL),
    ),
    "down-a-chain": (
        "unknown",
        OPEN,
        rule("a", AIRING, on("input_boolean.a")),
        rule("b", when("input_boolean.a", "on"), COOL),
    ),
}


@pytest.mark.parametrize("case", KEEP.values(), ids=KEEP)
def test_keep(case):
    expected, condition, *automations = case
    assert judged(never(HEATER, "on", condition, keep=True), *automations)["verdict"] == expected


def test_the_story_names_the_trigger_the_way_and_the_dropout():
    source = never(HEATER, "on", {"condition": "not", "conditions": [state(WINDOW, "off")]})
    automation = rule(
        "warm", GATE, {"action": "script.s"}, only_if={"condition": "not", "conditions": [OPEN]}
    )
    message = judged(source, automation, scripts={"s": {"sequence": [on("switch.plugs")]}})["message"]
    for part in (
        "binary_sensor.gate changes to on",
        "through the script",
        "the group switch.plugs",
        f"{WINDOW} is unavailable",
    ):
        assert part in message


def test_a_second_check_sees_a_changed_rule_and_keeps_the_findings_of_the_others():
    checker, home = (
        Checker(),
        home_of(
            never(LOCK, "unlocked", AWAY), rule("a", when(WINDOW, "on", from_="off"), HOME, WAIT, UNLOCK)
        ),
    )
    first = checker.check(home).findings
    assert [each.type for each in first] == ["broken_rule"]
    assert checker.check(home).findings == first
    assert checker.check(replace(home, sources=(never(LOCK, "locked", AWAY),))).findings == ()
