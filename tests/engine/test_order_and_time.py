"""Chained conflicts, races and stale steps: the verdict, and the fault on the real automation engine."""

# ruff: noqa: E501  (one case to a line)

from datetime import timedelta

from homeassistant.util import dt as dt_util
import pytest
from pytest_homeassistant_custom_component.common import async_fire_time_changed

from .build import GATE, LAMP, NOTIFY, do, event, off, on, rule, state, toggle, when

PUMP, FLAG = "switch.pump", "input_boolean.flag"
SHUT = when("binary_sensor.gate", "off")
WAIT = {"delay": 30}
CHAINED, RACE, STALE = "warning chained_conflict", "warning race", "warning stale_after_delay"
STOP = rule("stop", SHUT, off(PUMP))


def flips(target):
    return rule("up", GATE, on(target), only_if=state(target, "off")), rule(
        "down", GATE, off(target), only_if=state(target, "on")
    )


CASES = {
    "chain": (CHAINED, rule("x", GATE, on(PUMP), on(FLAG)), rule("y", when(FLAG, "on"), off(PUMP))),
    "chain-agrees": ("", rule("x", GATE, on(PUMP), on(FLAG)), rule("y", when(FLAG, "on"), on(PUMP))),
    "chain-other-edge": ("", rule("x", GATE, on(PUMP), on(FLAG)), rule("y", when(FLAG, "off"), off(PUMP))),
    "chain-later": ("", rule("x", GATE, on(PUMP), WAIT, on(FLAG)), rule("y", when(FLAG, "on"), off(PUMP))),
    "chain-after-one-delay": (CHAINED, rule("x", GATE, WAIT, on(PUMP), on(FLAG)), rule("y", when(FLAG, "on"), off(PUMP))),
    "chain-by-timer": (CHAINED, rule("x", GATE, on(PUMP), do("timer.t", "cancel")), rule("y", when("timer.t", "idle"), off(PUMP))),
    "chain-by-timer-event": ("", rule("x", GATE, on(PUMP), do("timer.t", "cancel")), rule("y", event("timer.finished", entity_id="timer.t"), off(PUMP))),
    "chain-by-event": (CHAINED, rule("x", GATE, on(PUMP), {"event": "e", "event_data": {"n": 1}}), rule("y", event("e", n=1), off(PUMP))),
    "chain-by-other-event": ("", rule("x", GATE, on(PUMP), {"event": "e", "event_data": {"n": 1}}), rule("y", event("e", n=2), off(PUMP))),
    "chain-only-by-hand": ("", rule("x", GATE, on(PUMP), on(FLAG)), rule("y", when(FLAG, "on"), off(PUMP), only_if="{{ trigger.to_state.context.user_id is not none }}")),
    "chain-switched-off-first": ("", rule("x", GATE, off("automation.y"), on(PUMP), on(FLAG)), rule("y", when(FLAG, "on"), off(PUMP))),
    "flag-is-reset": ("", rule("x", GATE, on(FLAG)), rule("y", when(FLAG, "on"), NOTIFY, off(FLAG))),
    "device-is-overridden": ("note chained_conflict", rule("x", GATE, on(PUMP)), rule("y", when(PUMP, "on"), off(PUMP))),
    "toggles": (RACE, rule("x", GATE, toggle(FLAG)), rule("y", GATE, toggle(FLAG))),
    "toggles-on-other-edges": ("", rule("x", GATE, toggle(FLAG)), rule("y", SHUT, toggle(FLAG))),
    "pair-on-a-helper": (RACE, *flips(FLAG)),
    "pair-on-a-device": ("", *flips(PUMP)),
    "both-orders-end-alike": ("", rule("x", GATE, on(FLAG), on(PUMP), only_if=state(FLAG, "off")), rule("y", GATE, on(PUMP), only_if=state(FLAG, "on"))),
    "clocks-that-coincide": (
        "note race",
        rule("x", {"trigger": "time_pattern", "hours": "/1"}, on(FLAG), only_if=state(FLAG, "off")),
        rule("y", {"trigger": "time", "at": "10:00"}, NOTIFY, only_if=state(FLAG, "on")),
    ),
    "weekdays-in-another-order": (
        RACE,
        rule("x", {"trigger": "time", "at": "10:00", "weekday": ["mon", "tue"]}, on(FLAG), only_if=state(FLAG, "off")),
        rule("y", {"trigger": "time", "at": "10:00", "weekday": ["tue", "mon"]}, NOTIFY, only_if=state(FLAG, "on")),
    ),
    "stale": (STALE, rule("start", GATE, WAIT, on(PUMP)), STOP),
    "looks-again": ("", rule("start", GATE, WAIT, state("binary_sensor.gate", "on"), on(PUMP)), STOP),
    "looks-elsewhere": (STALE, rule("start", GATE, WAIT, state("binary_sensor.rain", "off"), on(PUMP)), STOP),
    "looks-at-the-old-trigger": (STALE, rule("start", when("binary_sensor.gate"), WAIT, {"condition": "{{ trigger.to_state.state == 'on' }}"}, on(PUMP)), STOP),
    "restart-by-the-reversal": ("", rule("start", [GATE, SHUT], state("binary_sensor.gate", "on"), WAIT, on(PUMP), mode="restart"), STOP),
    "restart-without-the-reversal": (STALE, rule("start", GATE, WAIT, on(PUMP), mode="restart"), STOP),
    "unrelated": ("", rule("start", GATE, WAIT, on(PUMP)), rule("stop", when("binary_sensor.rain", "on"), off(PUMP))),
    "answer-comes-later": ("", rule("start", GATE, WAIT, on(PUMP)), rule("stop", SHUT | {"for": 60}, off(PUMP))),
    "run-is-switched-off": ("", rule("start", GATE, WAIT, on(PUMP)), rule("stop", SHUT, off("automation.start"), off(PUMP))),
    "another-is-switched-off": (STALE, rule("start", GATE, WAIT, on(PUMP)), rule("stop", SHUT, off("automation.other"), off(PUMP))),
    "reverses-its-own-trigger": ("", rule("start", when(FLAG, "on"), off(FLAG), WAIT, on(PUMP)), rule("stop", when(FLAG, "off"), off(PUMP))),
    "race-inside-a-conflict": ("warning conflict", rule("x", GATE, toggle(PUMP)), rule("y", GATE, toggle(PUMP)), rule("z", GATE, on(PUMP))),
    "chain-inside-a-conflict": ("warning conflict", rule("x", GATE, on(PUMP), on(FLAG)), rule("y", [GATE, when(FLAG, "on")], off(PUMP))),
    "timer-is-cancelled": ("", rule("start", GATE, {"wait_for_trigger": event("timer.finished", entity_id="timer.t")}, on(PUMP)), rule("stop", SHUT, do("timer.t", "cancel"), off(PUMP))),
    "counts-who-is-home": ("", rule("x", when("person.a", "not_home"), WAIT, state("zone.home", "0"), on(PUMP)), rule("y", when("person.a", "home"), off(PUMP))),
    "nobody-is-back-so-soon": ("note stale_after_delay", rule("x", when("person.a", "not_home"), {"delay": 10}, on(PUMP)), rule("y", when("person.a", "home"), off(PUMP))),
    "light-goes-off": ("note stale_after_delay", rule("x", SHUT, WAIT, off(LAMP)), rule("y", GATE, on(LAMP))),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
async def test_verdict(lab, name):
    expected, *automations = CASES[name]
    assert await lab.verdict(*automations) == expected


@pytest.mark.parametrize(
    ("mode", "answer", "expected"),
    [
        ("single", off("script.later"), ""),
        ("restart", {"action": "script.later", "data": {"cancel": True}}, ""),
        ("single", NOTIFY, STALE),
    ],
)
async def test_a_waiting_script_can_be_called_off(lab, mode, answer, expected):
    steps = [{"condition": "{{ cancel is undefined }}"}, NOTIFY, WAIT, on(PUMP)]
    script = {"later": {"mode": mode, "sequence": [NOTIFY, *steps]}}
    pair = rule("start", GATE, {"action": "script.later"}), rule("stop", SHUT, answer, off(PUMP))
    assert await lab.verdict(*pair, script=script) == expected


@pytest.fixture
async def play(lab):
    """Loads automations, and opens the gate."""

    async def play(*automations):
        lab.wire_switches()
        for entity_id in ("binary_sensor.gate", PUMP):
            await lab.set(entity_id, "off")
        await lab.load(*automations, input_boolean={"flag": {}})
        await lab.set("binary_sensor.gate", "on")
        await lab.settle()

    return play


@pytest.mark.parametrize(("name", "sent"), [("chain", ["on", "off"]), ("chain-other-edge", ["on"])])
async def test_a_chain_really_overrides(lab, play, name, sent):
    await play(*CASES[name][1:])
    assert [value for *_, value in lab.commands] == sent


@pytest.mark.parametrize(("order", "result"), [(1, "off"), (-1, "on")])
async def test_a_race_really_depends_on_the_order(lab, play, order, result):
    await play(*flips(FLAG)[::order])
    assert lab.hass.states.get(FLAG).state == result


@pytest.mark.parametrize(("name", "result"), [("stale", "on"), ("looks-again", "off")])
async def test_a_stale_step_really_overrides(lab, play, name, result):
    await play(*CASES[name][1:])
    await lab.set("binary_sensor.gate", "off")
    async_fire_time_changed(lab.hass, dt_util.utcnow() + timedelta(seconds=31))
    await lab.settle()
    await lab.deliver()
    assert lab.hass.states.get(PUMP).state == result
