"""Purpose-specific triggers and conditions mean what their classes do."""

from pathlib import Path

from homeassistant.components.event.trigger import EventReceivedTrigger
from homeassistant.components.light.trigger import TRIGGERS
from homeassistant.const import MAJOR_VERSION, MINOR_VERSION
import pytest

from custom_components.automationscheck.load.ha_internals import private_attributes
from custom_components.automationscheck.load.trigger_specs import async_purpose_specs

from .build import GATE, LAMP, do, off, on, rule, state, when

NEWER = pytest.mark.skipif((MAJOR_VERSION, MINOR_VERSION) < (2026, 12), reason="Needs Home Assistant 2026.12")
IMPOSSIBLE = "warning impossible_condition"
LIGHTS = ["light.a", "light.b"]


def purpose(role, name, entity_id, **options):
    return {role: name, "target": {"entity_id": entity_id}, "options": options}


@NEWER
@pytest.mark.parametrize(("excluded", "expected"), [("light.b", ""), ("light.gone", "error unknown_entity")])
async def test_the_names_under_exclude_must_exist(lab, hass, excluded, expected):
    lab.complete = True
    for entity_id in (*LIGHTS, "binary_sensor.gate"):
        hass.states.async_set(entity_id, "off")
    step = {"action": "light.turn_on", "target": {"entity_id": LIGHTS, "exclude": {"entity_id": excluded}}}
    assert await lab.verdict(rule("A", GATE, step), light=[]) == expected


@NEWER
@pytest.mark.parametrize(("value", "expected"), [("42", ""), ("abc", "error invalid_action")])
async def test_a_text_must_match_its_pattern(lab, value, expected):
    step = do("input_text.code", "set_value", value=value)
    assert await lab.verdict(rule("A", GATE, step), input_text={"code": {"pattern": "[0-9]+"}}) == expected


@NEWER
@pytest.mark.parametrize(
    ("more", "expected"), [({}, "warning unused_input"), ({"own": True}, ""), ({"own": False}, "")]
)
async def test_an_input_that_is_hidden_by_default_has_no_effect(lab, hass, more, expected):
    inputs = "{own: {default: false}, lamp: {default: light.a, visible: {field: own, value: true}}}"
    path = Path(hass.config.path("blueprints/automation/b.yaml"))
    path.parent.mkdir(parents=True)
    path.write_text(
        f"blueprint: {{name: B, domain: automation, input: {inputs}}}\n"
        "triggers: [{trigger: event, event_type: tap, enabled: !input own}]\n"
        "actions: [{action: light.turn_on, target: {entity_id: !input lamp}}]\n",
        encoding="utf-8",
    )
    assert (
        await lab.verdict({"use_blueprint": {"path": "b.yaml", "input": {"lamp": "light.b", **more}}})
        == expected
    )


@pytest.mark.parametrize(
    ("role", "name", "option"),
    [
        ("trigger", "climate.hvac_mode_changed", "hvac_mode"),
        ("trigger", "event.received", "event_type"),
        ("trigger", "humidifier.mode_changed", "mode"),
        ("trigger", "water_heater.operation_mode_changed", "operation_mode"),
        ("condition", "climate.is_hvac_mode", "hvac_mode"),
        ("condition", "humidifier.is_mode", "mode"),
        ("condition", "select.is_option_selected", "option"),
        ("condition", "text.is_equal_to", "value"),
        ("condition", "water_heater.is_operation_mode", "operation_mode"),
    ],
)
async def test_the_class_tells_which_option_names_the_states(hass, role, name, option):
    assert (await async_purpose_specs(hass, role, [name.partition(".")[0]]))[name].option == option


@pytest.mark.parametrize(
    ("base", "method"),
    [(TRIGGERS["turned_on"], "async_attach_runner"), (EventReceivedTrigger, "is_valid_state")],
)
def test_a_class_that_works_in_its_own_way_is_opaque(base, method):
    def own(self, state, report):
        return state.attributes["other"]

    own.__module__ = "custom_components.other"
    assert private_attributes.purpose_spec(base)
    assert private_attributes.purpose_spec(type("Own", (base,), {method: own})) is None


async def test_buttons_that_press_each_other(lab):
    rules = [
        rule(
            a,
            purpose("trigger", "button.pressed", f"input_button.{a}"),
            do(f"input_button.{b}", "press"),
            mode="queued",
        )
        for a, b in ("ab", "ba")
    ]
    assert await lab.verdict(*rules, input_button={"a": {}, "b": {}}) == "error loop"


@NEWER
@pytest.mark.parametrize(
    ("name", "options", "verdict"),
    [
        ("held", {}, ""),
        ("pressed", {"press_count": 2}, ""),
        ("pressed", {"press_count": 1}, "warning conflict"),
    ],
)
async def test_the_gestures_of_one_button(lab, name, options, verdict):
    lab.hass.states.async_set("event.remote", "unknown", {"device_class": "button"})
    first = rule("a", purpose("trigger", "button.pressed", "event.remote"), on(LAMP))
    second = rule("b", purpose("trigger", f"button.{name}", "event.remote", **options), off(LAMP))
    assert await lab.verdict(first, second) == verdict


@pytest.mark.parametrize(
    ("name", "verdict"), [("is_on", ""), ("is_playing", IMPOSSIBLE), ("is_paused", IMPOSSIBLE)]
)
async def test_for_spans_the_states_that_count(lab, name, verdict):
    test = purpose("condition", f"media_player.{name}", "media_player.a", **{"for": "00:10:00"})
    assert await lab.verdict(rule("a", when("media_player.a", "playing"), on(LAMP), only_if=test)) == verdict


@pytest.mark.parametrize(("lights", "verdict"), [(["light.a"], IMPOSSIBLE), (LIGHTS, "")])
async def test_for_starts_anew_with_a_single_state(lab, lights, verdict):
    test = purpose("condition", "light.is_on", lights, **{"for": "00:10:00"})
    assert await lab.verdict(rule("a", when("light.a", "on"), on(LAMP), only_if=test)) == verdict


@pytest.mark.parametrize(("to", "verdict"), [("unavailable", ""), ("off", IMPOSSIBLE)])
async def test_all_leaves_out_what_is_unavailable(lab, to, verdict):
    test = purpose("condition", "light.is_on", LIGHTS, behavior="all")
    assert await lab.verdict(rule("a", when("light.a", to), on(LAMP), only_if=test)) == verdict


@pytest.mark.parametrize(("value", "verdict"), [("unavailable", ""), ("off", IMPOSSIBLE)])
async def test_so_does_a_trigger_on_all(lab, value, verdict):
    trigger = purpose("trigger", "light.turned_on", LIGHTS, behavior="all")
    assert await lab.verdict(rule("a", trigger, on(LAMP), only_if=state("light.a", value))) == verdict


@pytest.mark.parametrize(("name", "verdict"), [("is_off", ""), ("is_on", "warning conflict")])
async def test_no_conflict_rests_on_all_being_unavailable(lab, name, verdict):
    first, second = (
        purpose("condition", f"light.{each}", LIGHTS, behavior="all") for each in ("is_on", name)
    )
    rules = rule("a", GATE, on(LAMP), only_if=first), rule("b", GATE, off(LAMP), only_if=second)
    assert await lab.verdict(*rules) == verdict
