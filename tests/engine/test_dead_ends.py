"""Faults within one automation: the verdict, and the fault on the real automation engine."""

# ruff: noqa: E501  (one case to a line)

import json
from pathlib import Path

import pytest

from .build import GATE, LAMP, NOTIFY, do, event, fired, if_, number, off, on, rule, state, when

OPEN, SHUT = GATE | {"id": "open"}, when("binary_sensor.gate", "off", id="shut")
WET, DRY = state("binary_sensor.rain", "on"), state("binary_sensor.rain", "off")
PUMP = "switch.pump"
UNKNOWN, IDLE, COLLISION = "error unknown_trigger_id", "warning idle_trigger", "warning trigger_id_collision"
STATE, CONDITION, BUSY = "warning impossible_state", "warning impossible_condition", "warning busy_loop"
HOME = {
    "input_select": {"mode": {"options": ["Day", "Night"]}},
    "group": {"family": {"entities": ["person.a", "person.b"]}},
}


def until(test, *steps):
    return {"repeat": {"until": test, "sequence": list(steps)}}


def numbered(first_id):
    triggers = [GATE | {"id": first_id}, when("binary_sensor.gate", "off")]
    return rule("x", triggers, if_(fired(first_id), on(PUMP), else_=off(PUMP)))


CASES = {
    "id-in-a-list": (UNKNOWN, rule("x", [OPEN, SHUT], if_("{{ trigger.id in ['open', 'ajar'] }}", NOTIFY, else_=on(LAMP)))),
    "id-in-a-message": (UNKNOWN, rule("x", OPEN, {"action": "notify.a", "data": {"message": "{{ 1 if trigger.id == 'ajar' else 2 }}"}})),
    "id-in-a-variable": (UNKNOWN, rule("x", OPEN, NOTIFY, variables={"v": "{{ trigger.id != 'ajar' }}"})),
    "id-through-a-variable": (UNKNOWN, rule("x", OPEN, if_("{{ who == 'ajar' }}", NOTIFY), variables={"who": "{{ trigger.id }}"})),
    "id-of-a-wait": ("", rule("x", OPEN, {"wait_for_trigger": SHUT}, if_("{{ wait.trigger.id == 'shut' }}", NOTIFY))),
    "id-in-a-disabled-step": ("", rule("x", OPEN, NOTIFY, if_(fired("ajar"), NOTIFY) | {"enabled": False})),
    "positions-after-flattening": ("", rule("x", [{"triggers": [GATE, when("sensor.a")]}, when("sensor.b")], if_(fired(2), NOTIFY, else_=on(LAMP)))),
    "idle": (IDLE, rule("x", [OPEN, SHUT], if_(fired("open"), NOTIFY))),
    "idle-by-state": (IDLE, rule("x", [OPEN, SHUT], if_(state("binary_sensor.gate", "on"), NOTIFY))),
    "idle-by-event-data": (IDLE, rule("x", [event("e", n="a b"), event("e", n="c")], {"choose": [{"conditions": f"{{{{ trigger.event.data.n == '{n}' }}}}", "sequence": NOTIFY} for n in ("a  b", "c")]})),
    "idle-restart-without-a-wait": (IDLE, rule("x", [OPEN, SHUT], if_(fired("open"), NOTIFY), mode="restart")),
    "cancels-a-wait": ("", rule("x", [OPEN, SHUT], if_(fired("open"), {"delay": 9}, NOTIFY), mode="restart")),
    "branch-is-disabled": ("note idle_trigger", rule("x", [OPEN, SHUT], if_(fired("open"), NOTIFY, else_=NOTIFY | {"enabled": False}))),
    "collision": (COLLISION, numbered("1")),
    "own-position": ("", numbered("0")),
    "one-name-twice": ("", rule("x", [OPEN, SHUT | {"id": "open"}], if_(fired("open"), NOTIFY))),
    "letter-case": (STATE, rule("x", when("binary_sensor.gate", "On"), on(PUMP))),
    "lower-case": ("", rule("x", GATE, on(PUMP))),
    "option": (STATE, rule("x", GATE, NOTIFY, only_if=state("input_select.mode", "Evening"))),
    "option-in-a-template": (STATE, rule("x", GATE, NOTIFY, only_if="{{ states('input_select.mode') == 'night' }}")),
    "options-are-replaced": ("", rule("x", when("input_select.mode", "Evening"), NOTIFY), rule("y", GATE, do("input_select.mode", "set_options", options=["Evening"]))),
    "group-of-people": (STATE, rule("x", when("group.family", "on"), NOTIFY)),
    "people-at-home": ("", rule("x", when("group.family", "home"), NOTIFY)),
    "open-set": ("", rule("x", when("person.a", "Gym"), NOTIFY)),
    "spare-states": ("", rule("x", when("binary_sensor.gate", ["on", "open"]), NOTIFY)),
    "ruling-out-a-stranger": ("", rule("x", GATE, NOTIFY, only_if="{{ not is_state('lock.a', 'ready') }}")),
    "ruling-out-a-misspelling": (STATE, rule("x", GATE, NOTIFY, only_if={"not": state("lock.a", "Locked")})),
    "contradiction": (CONDITION, rule("x", GATE, on(PUMP), only_if=[WET, DRY])),
    "either": ("", rule("x", GATE, on(PUMP), only_if={"or": [WET, DRY]})),
    "neither": ("", rule("x", GATE, NOTIFY, only_if={"not": [WET, DRY]})),
    "empty-range": (CONDITION, rule("x", GATE, NOTIFY, only_if=number("sensor.a", above=9, below=3))),
    "against-the-trigger": (CONDITION, rule("x", GATE, NOTIFY, only_if=state("binary_sensor.gate", "off"))),
    "against-the-old-state": (CONDITION, rule("x", GATE, NOTIFY, only_if="{{ trigger.from_state.state == 'on' }}")),
    "against-the-time": (CONDITION, rule("x", {"trigger": "time", "at": "07:00"}, NOTIFY, only_if={"condition": "time", "after": "08:00"})),
    "after-a-wait": ("", rule("x", GATE, {"delay": 1}, state("binary_sensor.gate", "off"), NOTIFY)),
    "after-an-action": ("", rule("x", GATE, if_(WET, do("binary_sensor.rain", "homeassistant.update_entity"), if_(DRY, NOTIFY)))),
    "two-ids-at-once": (CONDITION, rule("x", [OPEN, SHUT], if_([fired("open"), fired("shut")], NOTIFY, else_=on(LAMP)))),
    "shadowed-option": (CONDITION, rule("x", GATE, {"choose": [{"conditions": number("sensor.a", above=n), "sequence": NOTIFY} for n in (10, 20)]})),
    "ordered-options": ("", rule("x", GATE, {"choose": [{"conditions": number("sensor.a", above=n), "sequence": NOTIFY} for n in (20, 10)]})),
    "option-for-a-taken-id": (CONDITION, rule("x", [OPEN, SHUT], {"choose": [{"conditions": fired(n), "sequence": NOTIFY} for n in ("open", "open", "shut")]})),
    "contradiction-beside-a-disabled-step": (CONDITION, rule("x", GATE, NOTIFY, NOTIFY | {"enabled": False}, only_if=[WET, DRY])),
    "dead-through-an-unknown-id": (UNKNOWN, rule("x", [OPEN, SHUT], if_([fired("open", "ajar"), state("binary_sensor.gate", "off")], NOTIFY, else_=on(LAMP)))),
    "dead-beside-an-unknown-id": (f"{UNKNOWN}, {CONDITION}", rule("x", [OPEN, SHUT], if_(fired("ajar"), NOTIFY), if_([WET, DRY], NOTIFY, else_=on(LAMP)))),
    "dead-through-a-misspelt-state": (STATE, rule("x", GATE, NOTIFY, only_if=state("binary_sensor.gate", "On"))),
    "idle-through-a-dead-branch": (CONDITION, rule("x", [OPEN, SHUT], if_(fired("open"), NOTIFY), if_([fired("shut"), WET, DRY], NOTIFY))),
    "constant-false": ("", rule("x", GATE, NOTIFY, only_if="{{ false }}")),
    "unused-else": ("", rule("x", GATE, if_(state("binary_sensor.gate", "on"), NOTIFY, else_=on(LAMP)))),
    "branch-of-a-disabled-trigger": ("", rule("x", [OPEN, SHUT | {"enabled": False}], if_(state("binary_sensor.gate", "off"), NOTIFY, else_=on(LAMP)))),
    "spins": (BUSY, rule("x", GATE, until(WET, on(PUMP)))),
    "waits": ("", rule("x", GATE, until(WET, on(PUMP), {"delay": 1}))),
    "brings-its-exit-about": ("", rule("x", GATE, until(state(PUMP, "on"), on(PUMP)))),
    "works-against-its-exit": (BUSY, rule("x", GATE, until(state(PUMP, "off"), on(PUMP)))),
    "counts-rounds": ("", rule("x", GATE, until({"or": [WET, "{{ repeat.index > 3 }}"]}, on(PUMP)))),
    "counts-in-a-variable": ("", rule("x", GATE, {"variables": {"n": 0}}, until("{{ n > 3 }}", {"variables": {"n": "{{ n + 1 }}"}}))),
    "counts-in-a-counter": ("", rule("x", GATE, until(number("counter.c", above=3), do("counter.c", "increment")))),
    "never-ends": (BUSY, rule("x", GATE, {"repeat": {"while": "{{ true }}", "sequence": NOTIFY}})),
    "another-automation-ends-it": ("", rule("x", GATE, until(state(LAMP, "on"), on(PUMP))), rule("y", when(PUMP, "on"), on(LAMP))),
    "unknown-action": ("note busy_loop", rule("x", GATE, until(WET, {"action": "shell_command.poll"}))),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
async def test_verdict(lab, name):
    expected, *automations = CASES[name]
    assert await lab.verdict(*automations, **HOME) == expected


@pytest.mark.parametrize(
    ("automation", "advice"),
    [
        (
            rule("x", [OPEN, SHUT], if_(fired("shutt"), NOTIFY, else_=on(LAMP))),
            "Did you mean trigger 2 (“shut”)?",
        ),
        (rule("x", OPEN, {"wait_for_trigger": SHUT}, if_(fired("shut"), NOTIFY)), "wait.trigger.id"),
        (CASES["shadowed-option"][1], "Move this option above"),
        (CASES["group-of-people"][1], "Did you mean Home (“home”)?"),
    ],
)
async def test_advice(lab, automation, advice):
    finding = await lab.render_report(automation, **HOME)
    assert advice in finding["fix"]


async def test_only_the_clashing_conditions_are_named(lab):
    finding = await lab.render_report(
        rule("x", GATE, NOTIFY, only_if=[WET, number("sensor.a", above=1), DRY])
    )
    assert (
        finding["reason"]
        == "it needs all of these at once: binary_sensor.rain is on and binary_sensor.rain is off"
    )


async def test_a_blueprints_spare_trigger_is_not_idle(lab):
    own = CASES["idle"][1]
    path = Path(lab.hass.config.path("blueprints/automation/spare.yaml"))
    path.parent.mkdir(parents=True)
    path.write_text(json.dumps({"blueprint": {"name": "Spare", "domain": "automation"}} | own))
    assert await lab.verdict({"id": "x", "use_blueprint": {"path": "spare.yaml"}}) == ""


async def test_a_script_is_checked_on_its_own(lab):
    script = {"spin": {"sequence": until(WET, on(PUMP))}}
    (finding,) = await lab.check(rule("x", GATE, {"action": "script.spin"}), script=script)
    assert (finding.type, finding.routines[0].entity_id) == ("busy_loop", "script.spin")


@pytest.mark.parametrize(
    ("name", "sent"),
    [
        ("letter-case", []),
        ("lower-case", ["on", "on"]),
        ("contradiction", []),
        ("either", ["on", "on"]),
        ("collision", ["on"] * 4),
        ("own-position", ["on", "off"] * 2),
    ],
)
async def test_what_really_runs(lab, name, sent):
    lab.wire_switches()
    await lab.set("binary_sensor.gate", "off")
    await lab.load(CASES[name][1])
    for rain in ("on", "off"):
        await lab.set("binary_sensor.rain", rain)
        for gate in ("on", "off"):
            await lab.set("binary_sensor.gate", gate)
    assert [value for *_, value in lab.commands] == sent


@pytest.mark.parametrize(("name", "spins"), [("spins", True), ("waits", False)])
async def test_a_busy_loop_really_spins(lab, name, spins):
    lab.wire_switches()
    await lab.set("binary_sensor.rain", "off")
    await lab.load(CASES[name][1])
    await lab.set("binary_sensor.gate", "on")
    assert (len(lab.commands) > 5) == spins
