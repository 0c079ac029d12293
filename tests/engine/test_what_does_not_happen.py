"""Steps that Home Assistant refuses or never reaches, and that therefore clash with nothing."""

from homeassistant.exceptions import TemplateError
from homeassistant.helpers import config_validation as cv
import pytest

from .build import GATE, LAMP, NOTIFY, do, event, if_, off, on, rule, state, when

MODE, NIGHT, MOTION = "input_select.mode", "input_boolean.night", "binary_sensor.motion"
SEVEN = {"trigger": "time", "at": "07:00:00"}
CONFLICT = "warning conflict"


@pytest.mark.parametrize(("option", "verdict"), [("amber", "error invalid_action"), ("low", CONFLICT)])
async def test_an_option_that_is_refused_is_no_conflict(lab, option, verdict):
    rules = (rule(each, GATE, do(MODE, "select_option", option=each)) for each in (option, "high"))
    assert await lab.verdict(*rules, input_select={"mode": {"options": ["low", "high"]}}) == verdict


@pytest.mark.parametrize(("percent", "verdict"), [(150, "error invalid_action"), (50, CONFLICT)])
async def test_data_that_is_refused_is_no_conflict(flat, percent, verdict):
    rules = (
        rule("A", event("tap"), on("light.hall", brightness_pct=percent)),
        rule("B", event("tap"), off("light.hall")),
    )
    assert await flat.lab.verdict(*rules) == verdict


@pytest.mark.parametrize(("fallback", "verdict"), [("", ""), ("or 128", CONFLICT)])
async def test_a_light_that_is_off_has_no_brightness_to_copy(lab, fallback, verdict):
    copy = on(LAMP, brightness=f"{{{{ state_attr('light.desk', 'brightness') {fallback} }}}}")
    first, second = when("light.desk", "off"), when("light.desk", attribute="brightness")
    assert await lab.verdict(rule("A", first, off(LAMP)), rule("B", second, copy)) == verdict


async def test_triggers_that_are_never_attached_are_no_conflict(lab):
    first = rule("A", GATE, on(LAMP), trigger_variables={"hour": "{{ now().hour }}"})
    assert await lab.verdict(first, rule("B", GATE, off(LAMP))) == "error broken_template"


async def test_a_run_goes_on_after_an_error_in_event_data(lab):
    broken = {"event": "seen", "event_data": {"level": "{{ states('sensor.heat') + 1 }}"}}
    verdict = await lab.verdict(rule("A", GATE, broken, on(LAMP)), rule("B", GATE, off(LAMP)))
    assert sorted(verdict.split(", ")) == ["error broken_template", CONFLICT]


async def test_a_step_behind_a_test_that_raises_is_not_reached(lab):
    step = NOTIFY | {"data": {"message": "{{ trigger.event.data.tag }}"}}
    told = await lab.render_report(
        rule("A", [event("tap"), SEVEN], if_("{{ trigger.event.data.tag != 1 }}", step))
    )
    assert told["template"] == "{{ trigger.event.data.tag != 1 }}"


@pytest.mark.parametrize(("first_day", "verdict"), [(16, ""), (15, CONFLICT)])
async def test_days_of_the_month_exclude_each_other(lab, first_day, verdict):
    early = rule("A", SEVEN, on(LAMP), only_if="{{ now().day <= 15 }}")
    late = rule("B", SEVEN, off(LAMP), only_if=f"{{{{ {first_day} <= now().day }}}}")
    assert await lab.verdict(early, late) == verdict


@pytest.mark.parametrize(("conditions", "verdict"), [([state(NIGHT, "off")], ""), ([], "warning cut_short")])
async def test_a_mode_may_end_the_hold_that_it_suspends(lab, conditions, verdict):
    moves = rule("A", when(MOTION, "on"), on(LAMP), only_if=conditions)
    still = rule("B", when(MOTION, "off", for_=600), off(LAMP), only_if=conditions)
    fades = rule("C", when(NIGHT, "on"), on(LAMP), {"delay": 900}, off(LAMP), mode="restart")
    assert await lab.verdict(moves, still, fades, input_boolean={"night": None}) == verdict


@pytest.mark.parametrize(("goes_on", "severity"), [(False, "note"), (True, "warning")])
async def test_a_wait_for_an_empty_room_is_a_fresh_look(lab, goes_on, severity):
    wait = {"wait_for_trigger": [when(MOTION, "off")], "timeout": 3600, "continue_on_timeout": goes_on}
    rules = (
        rule("A", GATE, wait, off("fan.attic")),
        rule("B", when("binary_sensor.gate", "off"), on("fan.attic")),
    )
    assert await lab.verdict(*rules) == f"{severity} stale_after_delay"


@pytest.mark.parametrize(("otherwise", "severity"), [("", "note"), ("{% else %}lamp", "warning")])
async def test_a_script_that_nothing_calls_may_lack_an_else(lab, otherwise, severity):
    step = do(f"{{% if room == 'yard' %}}{LAMP}{otherwise}{{% endif %}}", "light.turn_on")
    assert await lab.verdict(script={"lit": {"sequence": [step]}}) == f"{severity} broken_template"


@pytest.mark.parametrize(
    "expression",
    ["'sensor.heat' | states", "name | states", "'sensor.heat' | has_value", "states('sensor.heat')"],
)
async def test_a_limited_template_is_an_error_only_if_it_raises(lab, expression):
    template = cv.template(f"{{{{ {expression} }}}}")
    try:
        template.async_render({"name": "sensor.heat"}, limited=True)
    except TemplateError:
        expected = {"error broken_template"}
    else:
        expected = {"warning broken_template", CONFLICT}
    first = rule("A", GATE, on(LAMP), trigger_variables={"name": "sensor.heat", "heat": template.template})
    assert set((await lab.verdict(first, rule("B", GATE, off(LAMP)))).split(", ")) == expected
