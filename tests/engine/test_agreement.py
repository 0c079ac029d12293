"""Pairs that differ only in a detail of how Home Assistant behaves."""

import json
from pathlib import Path

from homeassistant import components
from homeassistant.const import MAJOR_VERSION, MINOR_VERSION
import pytest

from custom_components.automationscheck.engine.domains.actions import ACTIONS
from custom_components.automationscheck.engine.domains.scenes import IGNORED

from .build import GATE, LAMP, do, event, if_, off, on, rule, state, toggle, when

CONFLICT = "warning conflict"
PLAYER, DUE = "media_player.radio", "input_datetime.due"
SEVEN = {"trigger": "time", "at": "07:00:00"}
HELPERS = {"input_datetime": {"due": {"has_date": True, "has_time": True}, "wake": {"has_time": True}}}


def scene(**setting):
    return {"action": "scene.apply", "data": {"entities": {LAMP: {"state": "on"} | setting}}}


def play(**data):
    return do(PLAYER, "play_media", media_content_id="news", media_content_type="music", **data)


def wake(time):
    return do("input_datetime.wake", "set_datetime", time=time)


def lit(entities):
    return do(f"{{{{ {entities} | map(attribute='entity_id') | list }}}}", "light.turn_on")


@pytest.mark.parametrize(
    ("first", "agreeing", "clashing"),
    [
        (wake("07:00"), wake("07:00:00"), wake("07:01")),
        (
            do(DUE, "set_datetime", time="07:00"),
            do(DUE, "set_datetime", date="2030-01-01"),
            do(DUE, "set_datetime", time="08:00"),
        ),
        (
            do(PLAYER, "volume_mute", is_volume_muted=True),
            do(PLAYER, "volume_mute", is_volume_muted="yes"),
            do(PLAYER, "volume_mute", is_volume_muted="no"),
        ),
        (do(PLAYER, "media_pause"), play(enqueue="add"), play(enqueue="play")),
        (do(PLAYER, "media_pause"), play(announce=True), play(announce=False)),
        (scene(hs_color=[30, 50]), on(LAMP, hs_color=[30.0, 50.0]), scene(hs_color=[200, 50])),
        (
            on(LAMP, color_temp_kelvin=2700),
            scene(color_mode="color_temp", color_temp_kelvin=2700, hs_color=[30, 50]),
            scene(color_temp_kelvin=2700, hs_color=[30, 50]),
        ),
        (scene(state="off"), if_([state(LAMP, 80, attribute="brightness")], scene(brightness=80)), scene()),
        (
            on(LAMP, brightness=255),
            if_([state(LAMP, "off")], do(LAMP, "toggle", brightness=255)),
            if_([state(LAMP, "off")], do(LAMP, "toggle", brightness=20)),
        ),
        (
            if_([state(LAMP, "on")], off(LAMP)),
            lit(f"expand('{LAMP}') | selectattr('state', 'eq', 'off')"),
            lit(f"expand('{LAMP}') | selectattr('state', 'eq', 'on')"),
        ),
        (
            off(LAMP),
            if_("{{ context.parent_id is none }}", on(LAMP)),
            if_("{{ context.user_id is none }}", on(LAMP)),
        ),
    ],
)
@pytest.mark.parametrize("clashes", [False, True])
async def test_steps(lab, first, agreeing, clashing, clashes):
    second = clashing if clashes else agreeing
    found = await lab.check(rule("A", GATE, first), rule("B", GATE, second), **HELPERS)
    assert [each.severity for each in found if each.type == "conflict"] == ["warning"] * clashes


@pytest.mark.parametrize(
    ("first", "apart", "together"),
    [
        ("now().month in [6, 7]", "now().month > 7", "now().month >= 7"),
        ("now() < today_at('08:00')", "now().hour >= 8", "now().hour >= 7"),
        ("now() > today_at('07:30') + timedelta(minutes=30)", "now().hour < 8", "now().hour < 9"),
        ("now().strftime('%H') == '07'", "now().strftime('%H') | int > 7", "now().hour == 7"),
        (
            "states('sensor.t') | int < 0",
            "states('sensor.t') | float > -1",
            "states('sensor.t') | float > -2",
        ),
        (
            "is_state('sensor.t', 'shut')",
            "states('sensor.t').startswith('op')",
            "states('sensor.t').startswith('sh')",
        ),
        (
            "is_state('sensor.t', 'up')",
            "states('sensor.t') ~ '_1' == 'up_2'",
            "states('sensor.t') ~ '_1' == 'up_1'",
        ),
    ],
)
@pytest.mark.parametrize("clashes", [False, True])
async def test_conditions(lab, first, apart, together, clashes):
    second = together if clashes else apart
    one = rule("A", GATE, on(LAMP), only_if=f"{{{{ {first} }}}}")
    other = rule("B", GATE, off(LAMP), only_if=f"{{{{ {second} }}}}")
    assert await lab.verdict(one, other) == (CONFLICT if clashes else "")


@pytest.mark.parametrize(("clock", "expected"), [("utcnow", ""), ("now", "warning impossible_condition")])
async def test_only_the_local_hour_is_the_clock(lab, clock, expected):
    assert await lab.verdict(rule("A", SEVEN, on(LAMP), only_if=f"{{{{ {clock}().hour == 5 }}}}")) == expected


@pytest.mark.parametrize(("command", "expected"), [("on", CONFLICT), ("off", "")])
async def test_a_command_with_unknown_arguments(lab, command, expected):
    joined = "{{ trigger.event.data.command ~ trigger.event.data.args | join('_') in ['on'] }}"
    one = rule("A", event("remote"), on(LAMP), only_if=joined)
    assert await lab.verdict(one, rule("B", event("remote", command=command), off(LAMP))) == expected


@pytest.mark.parametrize(("answer", "expected"), [("not", CONFLICT), ("", "note conflict")])
async def test_copies_that_pass_over_the_same_special_case(lab, answer, expected):
    test = f"{{{{ {answer} (states(memory) | from_json).day == now().day }}}}"
    copies = (
        rule(name, GATE, step, only_if=test, variables={"memory": f"input_text.{name}"})
        for name, step in (("a", on(LAMP)), ("b", off(LAMP)))
    )
    assert await lab.verdict(*copies) == expected


async def test_enabled_sees_variables_in_later_releases_only(lab):
    one = rule("A", GATE, on(LAMP) | {"enabled": "{{ wanted }}"}, variables={"wanted": True})
    expected = CONFLICT if (MAJOR_VERSION, MINOR_VERSION) > (2026, 10) else "warning undefined_variable"
    assert await lab.verdict(one, rule("B", GATE, off(LAMP))) == expected


@pytest.mark.parametrize(("wait", "expected"), [([{"delay": 60}], ""), ([], "warning chained_conflict")])
async def test_a_script_ends_after_its_waits(lab, wait, expected):
    water = {"sequence": [on("switch.tap"), *wait]}
    tidy = rule("B", when("script.water", "off"), off("switch.tap"))
    assert await lab.verdict(rule("A", SEVEN, on("script.water")), tidy, script={"water": water}) == expected


@pytest.mark.parametrize(("last", "expected"), [(off, ""), (on, "warning stale_after_delay")])
async def test_only_the_last_word_after_a_wait_counts(lab, last, expected):
    late = rule("A", GATE, {"delay": 60}, on("switch.tap"), last("switch.tap"))
    assert (
        await lab.verdict(late, rule("B", when("binary_sensor.gate", "off"), off("switch.tap"))) == expected
    )


@pytest.mark.parametrize(("hears_again", "expected"), [(True, False), (False, True)])
async def test_no_race_for_one_that_hears_the_change_too(lab, hears_again, expected):
    triggers = [GATE, when("input_boolean.busy")][: 1 + hears_again]
    follower = rule("B", triggers, on(LAMP), only_if=state("input_boolean.busy", "on"))
    found = await lab.check(
        rule("A", GATE, toggle("input_boolean.busy")), follower, input_boolean={"busy": {}}
    )
    assert ("race" in [each.type for each in found]) == expected


@pytest.mark.parametrize(
    ("action", "heard", "loops"), [("pause", "paused", False), ("start", "restarted", True)]
)
async def test_a_paused_timer_cannot_be_paused(lab, action, heard, loops):
    rules = (
        rule(
            name,
            event(f"timer.{heard}", entity_id=f"timer.{name}"),
            do(f"timer.{other}", action),
            mode="queued",
        )
        for name, other in ("ab", "ba")
    )
    found = await lab.check(*rules, timer={"a": {"duration": 60}, "b": {"duration": 60}})
    assert any(each.type == "loop" and each.severity != "note" for each in found) == loops


def test_the_domains_that_scenes_pass_over():
    folder = Path(components.__file__).parent
    assert {domain for domain in ACTIONS if not (folder / domain / "reproduce_state.py").exists()} == IGNORED


@pytest.mark.parametrize(("other", "subject"), [(LAMP, LAMP), ("switch.relay", "switch.relay")])
async def test_a_light_made_from_a_switch_keeps_its_finding_id(lab, other, subject):
    light = [{"platform": "switch", "name": "Yard", "entity_id": "switch.relay"}]
    (found,) = await lab.check(rule("A", GATE, on(LAMP)), rule("B", GATE, off(other)), light=light)
    assert (found.type, found.subject) == ("conflict", subject)


async def test_two_views_of_one_message_are_not_independent(lab):
    message = {"trigger": "webhook", "webhook_id": "door", "local_only": True, "allowed_methods": ["POST"]}
    one = rule("A", message, on(LAMP), only_if="{{ trigger.json.codes | length > 2 }}")
    other = rule("B", message, off(LAMP), only_if="{{ trigger.data.codes == 'none' }}")
    assert await lab.verdict(one, other) == "note conflict"


@pytest.mark.parametrize(("in_blueprint", "expected"), [(True, ""), (False, "note self_trigger")])
async def test_a_blueprint_that_may_hear_of_its_own_runs(lab, tmp_path, in_blueprint, expected):
    template = "{{ state_attr('automation.x', 'last_triggered') | string | length > 4 }}"
    own = rule("x", [GATE, {"trigger": "template", "value_template": template}], on(LAMP), mode="queued")
    lab.hass.config.config_dir = str(tmp_path)
    (folder := tmp_path / "blueprints/automation").mkdir(parents=True)
    (folder / "own.yaml").write_text(json.dumps({"blueprint": {"name": "Own", "domain": "automation"}} | own))
    assert await lab.verdict({"use_blueprint": {"path": "own.yaml"}} if in_blueprint else own) == expected
    assert bool(lab.report.partly_checked) == in_blueprint


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [(50, 200, "warning chained_conflict"), (200, 50, "warning chained_conflict"), (50, 60, "")],
)
async def test_what_starts_a_chain_depends_on_the_whole_step(lab, first, second, expected):
    one = rule("A", GATE, on(LAMP, brightness=first), on("switch.tap"))
    other = rule("B", event("remote"), on(LAMP, brightness=second), on("switch.tap"))
    glare = f"{{{{ state_attr('{LAMP}', 'brightness') > 100 }}}}"
    shade = rule("C", when(LAMP, "on"), off("switch.tap"), only_if=glare)
    assert await lab.verdict(one, other, shade) == expected
