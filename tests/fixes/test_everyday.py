"""The fixes for the faults that working homes have most often, applied on a real Home Assistant."""

# ruff: noqa: E501  (one case to a line)

from homeassistant.helpers.template import Template
from homeassistant.setup import async_setup_component
import pytest

from tests.monitor.parts import DOOR, LAMP, OTHER, on_door, rule, turn, when

LOG, MODE, TAP = {"event": "noted"}, "input_select.mode", {"trigger": "event", "event_type": "tap"}
OPENS = when(DOOR, "on")
IS_OTHER, NOT_OTHER = ({"condition": "state", "entity_id": OTHER, "state": each} for each in ("on", "off"))


def only_if(condition, **more):
    written = (
        {"condition": "template", "value_template": condition} if isinstance(condition, str) else condition
    )
    return on_door("A", LOG, conditions=[written], **more)


def telling(value, **more):
    return on_door("A", {"event": "noted", "event_data": {"value": value}}, **more)


def by_id(*triggers, wanted):
    return rule("A", list(triggers), {"if": [{"condition": "trigger", "id": wanted}], "then": [LOG]})


def options(*conditions):
    return on_door("A", {"choose": [{"conditions": [each], "sequence": [LOG]} for each in conditions]})


def heat(**bounds):
    return {"condition": "numeric_state", "entity_id": "sensor.heat"} | bounds


def mode_is(*states):
    return {
        "condition": "or",
        "conditions": [{"condition": "state", "entity_id": MODE, "state": each} for each in states],
    }


def either_trigger(test):
    return rule("A", [OPENS, TAP], LOG, conditions=[{"condition": "template", "value_template": test}])


def branch(*steps):
    return on_door("A", {"if": [IS_OTHER], "then": [{"delay": 1}, *steps]}, LOG)


def select(**data):
    return on_door("A", {"action": "input_select.select_option", "target": {"entity_id": MODE}, "data": data})


LEVEL, NEW = "state_attr('sensor.heat', 'level')", "trigger.to_state.state == 'on'"
PRESS = {"action": "input_boolean.turn_off", "target": {"entity_id": [LAMP, "switch.relay"]}}
# The start of the fix's title, the faulty automation, and what it becomes.
# fmt: off
CASES = {
    "an idle trigger": ("Remove trigger 2", by_id(OPENS | {"id": "a"}, TAP, wanted="a"), by_id(OPENS | {"id": "a"}, wanted="a")),
    "an idle trigger before one known by position": ("Remove trigger 1", by_id(TAP, OPENS, wanted="1"), by_id(TAP | {"enabled": False}, OPENS, wanted="1")),
    "an idle entity": ("Remove input_boolean.other", rule("A", [when([DOOR, OTHER], "on")], LOG, conditions=[NOT_OTHER]), rule("A", [when([DOOR], "on")], LOG, conditions=[NOT_OTHER])),
    "an option that is never taken": ("Remove action 1, option 2", options(IS_OTHER, IS_OTHER), options(IS_OTHER)),
    "a state that is gone": ("Remove condition", only_if(mode_is("day", "holiday")), only_if(mode_is("day"))),
    "an action that is gone": ("Remove what uses", on_door("A", {"action": "script.gone"}, LOG), on_door("A", LOG)),
    "a range outside": ("Pass when the value is outside", only_if(heat(above=25, below=5)), only_if({"condition": "or", "conditions": [heat(above=25), heat(below=5)]})),
    "a range between": ("Pass when the value is between", only_if(heat(above=25, below=5)), only_if(heat(above=5, below=25))),
    "a last condition": ("Stop the whole run", branch(NOT_OTHER), branch({"if": [NOT_OTHER], "then": [], "else": [{"stop": "The condition does not hold"}]})),
    "stray quotation marks": ("Remove the quotation", only_if(f"{{{{ is_state('{OTHER}', 'on') }}}}\""), only_if(f"{{{{ is_state('{OTHER}', 'on') }}}}")),
    "an entity without them": ("Put the entity ID", telling(f"{{{{ states({OTHER}) }}}}"), telling(f"{{{{ states('{OTHER}') }}}}")),
    "a variable with them": ("Take the quotation", telling("{{ states('lamp') }}", variables={"lamp": LAMP}), telling("{{ states(lamp) }}", variables={"lamp": LAMP})),
    "a doubled domain": ("Write the domain", telling(f"{{{{ states.input_boolean.{OTHER}.state }}}}"), telling(f"{{{{ states.{OTHER}.state }}}}")),
    "a method that is not called": ("Call the function", only_if("{{ now().weekday == 5 }}"), only_if("{{ now().weekday() == 5 }}")),
    "a default that lets none through": ("Let “default”", telling(f"{{{{ {LEVEL} | default(0) + 1 }}}}"), telling(f"{{{{ {LEVEL} | default(0, true) + 1 }}}}")),
    "a test that lets none through": ("Test for none", only_if(f"{{{{ {LEVEL} is defined and {LEVEL} > 1 }}}}"), only_if(f"{{{{ {LEVEL} is not none and {LEVEL} > 1 }}}}")),
    "a count as a condition": ("Pass when the number", only_if("{{ states.light | list | count }}"), only_if("{{ states.light | list | count > 0 }}")),
    "a test that should fail for a trigger": ("Let the test fail", either_trigger(f"{{{{ {NEW} or now().hour > 5 }}}}"), either_trigger(f"{{{{ (trigger.to_state is defined and {NEW}) or now().hour > 5 }}}}")),
    "a test that should pass for a trigger": ("Let the test pass", either_trigger(f"{{{{ {NEW} }}}}"), either_trigger(f"{{{{ not trigger.to_state is defined or {NEW} }}}}")),
    "another field": ("Replace “value” with “option”", select(value="day"), select(option="day")),
    "targets of two domains": ("Replace “input_boolean.turn_off” with “homeassistant", on_door("A", PRESS), on_door("A", PRESS | {"action": "homeassistant.turn_off"})),
}
# fmt: on


@pytest.mark.parametrize(("title", "faulty", "fixed"), CASES.values(), ids=CASES)
async def test_the_fix_is_offered_and_ends_the_finding(mending, hass, title, faulty, fixed):
    assert await async_setup_component(hass, "switch", {})
    await mending.start([faulty])
    fixes = await mending.fixes()
    matching = [each for each in fixes if each["title"].startswith(title)]
    assert matching, (mending.finding["message"], fixes)
    undo_id = await mending.apply(matching[0])
    assert mending.house.stored() == [fixed]
    assert await mending.findings() == []
    await mending.undo(undo_id)
    assert mending.house.stored() == [faulty]


@pytest.mark.parametrize(
    "faulty",
    [
        pytest.param(on_door("A", {"action": "script.gone"}), id="the only step"),
        pytest.param(
            only_if({"condition": "state", "entity_id": MODE, "state": "holiday"}),
            id="a condition that blocks",
        ),
        pytest.param(
            on_door("A", {"wait_for_trigger": [when(MODE, "holiday"), TAP]}, LOG), id="a trigger of a wait"
        ),
        pytest.param(rule("A", [when(MODE, "nigth"), TAP], LOG), id="a slip with one correction"),
    ],
)
async def test_nothing_is_removed_that_matters_or_can_be_corrected(mending, faulty):
    await mending.start([faulty])
    assert [each for each in await mending.fixes() if each["title"].startswith("Remove")] == []


async def test_a_last_condition_stops_no_run_that_would_switch_off(mending):
    await mending.start([on_door("A", {"if": [IS_OTHER], "then": [{"delay": 1}, NOT_OTHER]}, turn("off"))])
    assert [each["title"][:6] for each in await mending.fixes()] == ["Remove"]


async def test_a_value_that_a_script_never_reads_is_no_longer_passed(mending):
    script = {"greet": {"fields": {"who": {}}, "sequence": [LOG]}}
    await mending.start([on_door("A", {"action": "script.greet", "data": {"who": "Kim"}})], script)
    await mending.apply()
    assert mending.house.stored()[0]["actions"] == [{"action": "script.greet"}]


async def test_variables_get_their_missing_braces(mending):
    level = "{% if level is defined %}level{% else %}0{% endif %}"
    steps = [{"variables": {"level": level}}, {"delay": "{{ level | int }}"}]
    await mending.start(
        [on_door("A", {"action": "script.dim", "data": {"level": 1}})], {"dim": {"sequence": steps}}
    )
    await mending.apply()
    assert await mending.findings() == []


@pytest.mark.parametrize(
    "mireds", ["{{ 200 + 50 }}", "{% if now().year > 2000 %}\n  250\n{% else %}\n  500\n{% endif %}"]
)
async def test_a_template_in_mireds_is_converted(mending, hass, mireds):
    await mending.start(
        [on_door("A", {"action": "light.turn_on", "entity_id": "light.a", "data": {"color_temp": mireds}})]
    )
    await mending.apply()
    assert (
        Template(mending.house.stored()[0]["actions"][0]["data"]["color_temp_kelvin"], hass).async_render()
        == 4000
    )


def if_lamp(state):
    return [{"condition": "state", "entity_id": LAMP, "state": state}]


@pytest.mark.parametrize("order", [1, -1])
async def test_of_two_that_undo_each_other_only_one_runs(mending, hass, order):
    pair = [
        rule("Start", [dict(TAP)], turn("on"), conditions=if_lamp("off")),
        rule("Stop", [dict(TAP)], turn("off"), conditions=if_lamp("on")),
    ]
    await mending.start(pair[::order])
    await mending.apply()
    assert mending.finding["type"] == "race"
    assert await mending.findings() == []
    for expected in ("on", "off", "on"):
        hass.bus.async_fire("tap")
        await hass.async_block_till_done()
        assert hass.states.is_state(LAMP, expected)


async def test_an_automation_that_only_reads_the_helper_is_not_held_back(mending):
    await mending.start(
        [
            rule("Set", [TAP], turn("on"), conditions=if_lamp("off")),
            rule("Read", [TAP], LOG, conditions=if_lamp("on")),
        ]
    )
    assert await mending.fixes() == []
    assert mending.finding["type"] == "race"
