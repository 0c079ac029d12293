# ruff: noqa: E501  (one case to a line)

import pytest

from custom_components.automationscheck.engine.checker import check
from custom_components.automationscheck.engine.model.home import Home, Routine

from .build import GATE, LAMP, NOTIFY, do, event, fired, if_, number, off, on, rule, state, toggle, when

A, B = "switch.a", "switch.b"
ENDLESS = "error self_trigger"
AGE = "now() - this.attributes.last_triggered"


def mirror(source, target, guard=()):
    return rule(
        source,
        when(source, ["on", "off"]),
        do(target, "switch.turn_{{ trigger.to_state.state }}"),
        only_if=guard,
    )


def setpoint(source, target, guard=()):
    step = do(target, "set_temperature", temperature="{{ trigger.to_state.attributes.temperature | float }}")
    return rule(source, when(source, attribute="temperature"), step, only_if=guard)


def confirm(value, guard=()):
    return rule(value, when(A, value), do(A, f"turn_{value}"), only_if=guard)


def template_trigger(test):
    return {"trigger": "template", "value_template": "{{ " + test + " }}"}


def call(name):
    return do(f"automation.{name}", "trigger")


DIFFERS = "{{ state_attr('climate.a', 'temperature') != state_attr('climate.b', 'temperature') }}"
CASES = {
    "toggle": (ENDLESS, rule("x", when(A), toggle(A))),
    "paced-by-for": ("", rule("x", when(A, for_=5), toggle(A))),
    "paced-by-delay": ("", rule("x", when(A), {"delay": 5}, toggle(A))),
    "single-still-waiting": ("", rule("x", when(A), toggle(A), {"delay": 5})),
    "restart-does-not-wait": (ENDLESS, rule("x", when(A), toggle(A), {"delay": 5}, mode="restart")),
    "parent-guard": ("", rule("x", when(A), toggle(A), only_if="{{ not trigger.to_state.context.parent_id }}")),
    "inverted-parent-guard": (ENDLESS, rule("x", when(A), toggle(A), only_if="{{ trigger.to_state.context.parent_id != none }}")),
    "user-guard": ("", rule("x", when(A), toggle(A), only_if="{{ trigger.to_state.context.user_id | default('', true) | trim != '' }}")),
    "own-context-guard": ("", rule("x", when(A), toggle(A), only_if="{{ trigger.to_state.context.id != this.context.id }}")),
    "cool-down": ("", rule("x", when(A), toggle(A), only_if="{{ " + AGE + " > timedelta(seconds=5) }}")),
    "cool-down-or-never": ("", rule("x", when(A), toggle(A), only_if="{{ this.attributes.last_triggered is none or (" + AGE + ").total_seconds() > 5 }}")),
    "cool-down-timestamps": ("", rule("x", when(A), toggle(A), only_if="{{ as_timestamp(now()) - as_timestamp(state_attr('automation.x', 'last_triggered'), 0) | int(0) > 9 }}")),
    "cool-down-with-default": ("", rule("x", when(A), toggle(A), only_if="{{ now() - (this.attributes.last_triggered or as_datetime(0)) > timedelta(minutes=1) }}")),
    "cool-down-reversed": (ENDLESS, rule("x", when(A), toggle(A), only_if="{{ " + AGE + " < timedelta(seconds=5) }}")),
    "blocking-timer": ("", rule("x", when(A), do("timer.t", "start"), toggle(A), only_if=state("timer.t", "idle"))),
    "other-timer": (ENDLESS, rule("x", when(A), do("timer.u", "start"), toggle(A), only_if=state("timer.t", "idle"))),
    "blocking-flag": ("", rule("x", when(A), on("input_boolean.f"), toggle(A), {"delay": 1}, off("input_boolean.f"), only_if=state("input_boolean.f", "off"), mode="parallel")),
    "flag-cleared-too-soon": (ENDLESS, rule("x", when(A), on("input_boolean.f"), toggle(A), off("input_boolean.f"), only_if=state("input_boolean.f", "off"))),
    "unreadable-guard": ("note self_trigger", rule("x", when(A), toggle(A), only_if="{{ states | count > 1 }}")),
    "repeats-work": ("warning self_trigger", rule("x", when(A), NOTIFY, off(A))),
    "echo": ("note self_trigger", rule("x", when(A), off(A))),
    "undoes-work": ("warning self_trigger", rule("x", [GATE, when(A, "on", id="a")], if_(fired("a"), off(LAMP), else_=[on(LAMP), on(A)]))),
    "second-branch": ("", rule("x", [GATE, when(A, "on", id="a")], if_(fired("a"), on(LAMP), else_=[on(A)]))),
    "counter": (ENDLESS, rule("x", when("counter.c"), do("counter.c", "increment"))),
    "counter-with-a-stop": ("warning self_trigger", rule("x", when("counter.c"), do("counter.c", "increment"), only_if=number("counter.c", below=500))),
    "own-entity": (ENDLESS, rule("x", when("automation.x"), NOTIFY)),
    "own-entity-switched-on": ("", rule("x", when("automation.x", "on"), NOTIFY)),
    "every-change": (ENDLESS, rule("x", event("state_changed"), NOTIFY)),
    "every-lock-change": ("", rule("x", event("state_changed"), NOTIFY, only_if="{{ trigger.event.data.entity_id in ['lock.a', 'lock.b'] }}")),
    "event": (ENDLESS, rule("x", event("ping", n=1), {"event": "ping", "event_data": {"n": 1}})),
    "event-with-other-data": ("", rule("x", event("ping", n=1), {"event": "ping", "event_data": {"n": 2}})),
    "finishing-a-finished-timer": ("", rule("x", event("timer.finished", entity_id="timer.t"), NOTIFY, do("timer.t", "finish"))),
    "restarts-itself": ("warning self_trigger", rule("x", GATE, {"delay": 5}, call("x"), mode="restart")),
    "single-drops-the-call": ("", rule("x", GATE, call("x"))),
    "trigger-each-other": ("warning loop", rule("x", GATE, call("y"), mode="parallel"), rule("y", when(B), call("x"), mode="parallel")),
    "through-a-triggered-automation": ("error loop", rule("x", when(A), call("y")), rule("y", GATE, toggle(A))),
    "mirror": ("warning loop", mirror(A, B), mirror(B, A)),
    "one-way-mirror": ("", mirror(A, B)),
    "mirror-if-different": ("", *(mirror(*pair, "{{ states('switch.a') != states('switch.b') }}") for pair in ((A, B), (B, A)))),
    "mirror-of-real-changes": ("warning loop", *(mirror(*pair, "{{ trigger.from_state.state != trigger.to_state.state }}") for pair in ((A, B), (B, A)))),
    "mirror-in-four": ("warning loop", *(rule(s + v, when(s, v), do(t, f"turn_{v}")) for s, t in ((A, B), (B, A)) for v in ("on", "off"))),
    "confirm-both-ways": ("note loop, note self_trigger, note self_trigger", confirm("on"), confirm("off")),
    "confirm-both-ways-and-start-another": ("note loop, note self_trigger, note self_trigger, note self_trigger", rule("on", when(A, "on"), on(B), on(A)), confirm("off", state(B, "on")), rule("z", when(B, "on"), on(B))),
    "confirm-in-branches": ("note loop, note self_trigger, note self_trigger", *(rule(v, when(A), if_(state(A, v), do(A, f"turn_{v}"))) for v in ("on", "off"))),
    "confirm-in-two-modes": ("note self_trigger, note self_trigger", confirm("on", state(B, "on")), confirm("off", state(B, "off"))),
    "confirm-with-an-unreadable-guard": ("note loop, note self_trigger, note self_trigger", confirm("on"), confirm("off", "{{ states | count > 1 }}")),
    "guarded-mirror-in-one": ("", rule("x", when([A, B]), {"choose": [{"conditions": f"{{{{ trigger.entity_id == '{s}' and trigger.to_state.state == '{v}' != states('{t}') }}}}", "sequence": do(t, f"turn_{v}")} for s, t in ((A, B), (B, A)) for v in ("on", "off")]}), rule("y", event("state_changed"), NOTIFY, only_if="{{ trigger.event.data.entity_id == 'lock.a' }}")),
    "template-reads-only-its-own-state": ("", rule("x", template_trigger("states('automation.x') | length > 2"), NOTIFY)),
    "template-reads-its-last-run": ("note self_trigger", rule("x", template_trigger("state_attr('automation.x', 'last_triggered') | string | length > 4"), NOTIFY)),
    "template-reads-all-its-attributes": ("note self_trigger", rule("x", template_trigger("states.automation.x.attributes | string | length > 99"), NOTIFY)),
    "second-run-sees-the-new-level": ("note self_trigger", rule("x", when(LAMP, ["on", "off"]), if_(number(LAMP, attribute="brightness", below=100), NOTIFY), on(LAMP, brightness=255))),
    "second-run-sees-a-low-level": ("warning self_trigger", rule("x", when(LAMP, ["on", "off"]), if_(number(LAMP, attribute="brightness", below=100), NOTIFY), on(LAMP, brightness=50))),
    "switches-itself-off": ("", rule("x", when(A), toggle(A), off("automation.x"))),
    "switches-another-off": (ENDLESS, rule("x", when(A), toggle(A), off("automation.z"))),
    "not-while-running": ("", rule("x", when(A), toggle(A), {"delay": 2}, only_if=state("automation.x", 0, attribute="current"), mode="parallel")),
    "named-context": ("", rule("x", when(A), toggle(A), only_if="{{ trigger.to_state.context.id != states.automation.x.context.id }}")),
    "setpoints": ("warning loop", setpoint("climate.a", "climate.b"), setpoint("climate.b", "climate.a")),
    "setpoints-if-different": ("", setpoint("climate.a", "climate.b", DIFFERS), setpoint("climate.b", "climate.a", DIFFERS)),
    "levels": ("warning loop", *(rule(s, when(s, attribute="brightness"), on(t, brightness="{{ state_attr('" + s + "', 'brightness') }}")) for s, t in (("light.a", "light.b"), ("light.b", "light.a")))),
    "levels-in-two-units": (
        "warning loop",
        rule("x", when("input_number.level"), on(LAMP, brightness_pct="{{ trigger.to_state.state | int }}")),
        rule("y", when(LAMP, attribute="brightness"), do("input_number.level", "set_value", value="{{ (state_attr('light.yard', 'brightness') | int(0) / 255 * 100) | round }}")),
    ),
    "sync-in-one": ("warning self_trigger", rule("x", when([A, B], ["on", "off"]), do("{{ ['switch.a', 'switch.b'] | reject('eq', trigger.entity_id) | list }}", "switch.turn_{{ trigger.to_state.state }}"), mode="queued")),
    "a-conflict-is-the-cause": ("warning conflict", rule("x", when(A, "off"), off(A)), rule("y", when(A, "off"), on(A))),
    "fight": ("error loop", rule("x", when(A, "on"), off(A)), rule("y", when(A, "off"), on(A))),
    "fight-in-two-modes": ("", rule("x", when(A, "on"), off(A), only_if=state(B, "on")), rule("y", when(A, "off"), on(A), only_if=state(B, "off"))),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
async def test_verdict(lab, name):
    expected, *automations = CASES[name]
    assert await lab.verdict(*automations) == expected


@pytest.mark.parametrize(
    ("name", "settles"),
    [
        ("mirror", False),
        ("mirror-if-different", True),
        ("confirm-both-ways", False),
        ("confirm-in-two-modes", True),
    ],
)
async def test_two_quick_changes_really_chase_each_other(lab, name, settles):
    lab.wire_switches()
    for switch in (A, B):
        await lab.set(switch, "off")
    await lab.load(*CASES[name][1:])
    await lab.set(A, "on")
    await lab.set(A, "off")
    assert await lab.deliver() == settles


@pytest.mark.parametrize(
    ("mode", "guard", "expected"),
    [("single", (), ""), ("parallel", state("script.flip", "off"), ""), ("parallel", (), ENDLESS)],
)
async def test_a_script_that_is_still_waiting(lab, mode, guard, expected):
    script = {"flip": {"mode": mode, "sequence": [toggle(A), {"delay": 2}]}}
    assert await lab.verdict(rule("x", when(A), on("script.flip"), only_if=guard), script=script) == expected


@pytest.mark.parametrize(("source", "expected"), [(A, ENDLESS), (B, "")])
async def test_through_a_template_entity(lab, source, expected):
    template = [
        {"sensor": [{"name": "Flow", "state": f"{{{{ 'high' if is_state('{source}', 'on') else 'low' }}}}"}]}
    ]
    assert await lab.verdict(rule("x", when("sensor.flow"), toggle(A)), template=template) == expected


@pytest.mark.parametrize(
    ("heard", "payload", "count"), [("home/+/set", "go", 1), ("home/#", "halt", 0), ("shed/#", "go", 0)]
)
def test_through_mqtt(heard, payload, count):
    """Loading an MQTT trigger needs a broker, so this home is built directly."""
    step = {"action": "mqtt.publish", "data": {"topic": "home/pump/set", "payload": payload}}
    config = rule("x", {"trigger": "mqtt", "topic": heard, "payload": "go"}, step)
    assert len(check(Home((Routine("automation.x", "x", "x", config),))).findings) == count


async def test_a_chase_names_the_automations_of_both_changes_and_no_other(lab):
    findings = await lab.check(*CASES["confirm-both-ways-and-start-another"][1:])
    assert {(f.severity, *(r.name for r in f.routines)) for f in findings if f.type == "loop"} == {("note", "off", "on")}  # fmt: skip


async def test_the_chain_starts_at_a_fixed_point(lab):
    finding = await lab.render_report(rule("y", when(B), toggle(A)), rule("x", when(A), toggle(B)))
    assert finding["chain"] == "“x” toggles switch.b → “y” toggles switch.a → “x”"
