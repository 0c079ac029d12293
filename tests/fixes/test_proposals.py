"""What is proposed for each kind of fault, and what must not be."""

from homeassistant.helpers import area_registry, entity_registry
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import dump
import pytest

from custom_components.automationscheck.engine.near_matches import LOOSE, nearest
from tests.monitor.parts import DOOR, LAMP, OTHER, RELAY, on_door, rule, turn, when

MODE = "input_select.mode"
IS_OTHER = {"condition": "state", "entity_id": OTHER, "state": "on"}
LOG = {"event": "noted"}


def without_aliases(value):
    if isinstance(value, list):
        return list(map(without_aliases, value))
    if isinstance(value, dict):
        return {key: without_aliases(item) for key, item in value.items() if key != "alias"}
    return value


def template(text):
    return {"condition": "template", "value_template": text}


async def let_a_win(mending, *automations):
    await mending.start(list(automations))
    await mending.apply(next(each for each in await mending.fixes() if each["title"] == "Let “A” win"))
    assert await mending.findings() == []
    winner, *losers = mending.house.stored()
    assert winner == automations[0]
    return without_aliases(losers[0]), losers


NIGHT = {"condition": "sun", "after": "sunset"}
EVENING = {"condition": "time", "after": "18:00:00"}
WEEKEND = {"condition": "time", "weekday": ["sat", "sun"]}
LONG = IS_OTHER | {"for": 60}
WARM = {"condition": "numeric_state", "entity_id": "sensor.heat", "above": 20}


A_ACTS = {"condition": "trigger", "id": ["door"]}, template("{{ is_state('automation.a', 'on') }}")
NOT_OTHER = {"condition": "not", "conditions": [IS_OTHER]}


def skipped(step, *conditions):
    return {"if": list(conditions), "then": [], "else": [step]}


@pytest.mark.parametrize(
    ("theirs", "guard"),
    [
        (IS_OTHER, IS_OTHER),
        (NOT_OTHER, NOT_OTHER),
        (f"{{{{ is_state('{OTHER}', 'on') }}}}", IS_OTHER),
        (WARM, WARM),
        ("{{ states('sensor.heat') | float(0) <= 20 }}", {"condition": "not", "conditions": [WARM]}),
        (
            "{{ states('sensor.heat') | float(0) >= 20 }}",
            template("{{ is_number(states('sensor.heat')) and states('sensor.heat') | float >= 20 }}"),
        ),
        (EVENING, EVENING),
        (WEEKEND, WEEKEND),
        (NIGHT, NIGHT),
        (LONG, LONG),
        ({"or": [IS_OTHER, WARM]}, {"condition": "or", "conditions": [IS_OTHER, WARM]}),
    ],
)
async def test_the_loser_gives_way_just_when_the_winner_acts(mending, theirs, guard):
    loser, (written,) = await let_a_win(
        mending, on_door("A", turn("on"), conditions=[theirs]), on_door("B", turn("off"))
    )
    assert loser["actions"] == [skipped(turn("off"), *A_ACTS, guard)]
    assert written["actions"][0]["alias"] == "Give way if “A” decides otherwise"


async def test_plain_opposites_get_a_guard_and_later_steps_still_run(mending):
    loser, _ = await let_a_win(mending, on_door("A", turn("on")), on_door("B", turn("off"), LOG))
    assert loser["actions"] == [skipped(turn("off"), *A_ACTS), LOG]


async def test_a_trigger_with_an_id_is_tested_by_it(mending):
    second = rule("B", [when(OTHER, "on"), when(DOOR, "on", id="door")], turn("off"), LOG)
    loser, _ = await let_a_win(mending, on_door("A", turn("on")), second)
    assert loser["actions"][0]["if"][0] == {"condition": "trigger", "id": ["door"]}


@pytest.mark.parametrize(
    "both",
    [
        {"action": "input_boolean.turn_off", "target": {"entity_id": [OTHER, LAMP]}},
        {"action": "input_boolean.turn_off", "entity_id": f"{LAMP}, {OTHER}"},
        {"action": "input_boolean.turn_off", "target": {"area_id": "hall"}},
        {"action": "script.all_off"},
    ],
)
async def test_a_steps_other_entities_are_still_set(mending, hass, both):
    area = area_registry.async_get(hass).async_create("Hall")
    for entity_id in (LAMP, OTHER):
        entity_registry.async_get(hass).async_update_entity(entity_id, area_id=area.id)
    await mending.house.load({"all_off": {"sequence": [turn("off"), turn("off", OTHER)]}}, "script")
    loser, _ = await let_a_win(mending, on_door("A", turn("on")), on_door("B", both, LOG))
    assert loser["actions"] == [skipped(both, *A_ACTS) | {"then": [turn("off", OTHER)]}, LOG]


async def test_a_step_whose_rest_cannot_be_copied_is_never_skipped(mending):
    scripts = {
        "all_off": {"sequence": [turn("off"), {"event": "noted", "event_data": {"at": "{{ now() }}"}}]}
    }
    rules = on_door("A", turn("on")), on_door("B", {"action": "script.all_off"})
    assert await titles(mending, *rules, scripts=scripts) == ["Let “B” win"]


async def test_three_get_an_order(mending):
    def choose(name, option, condition):
        step = {
            "action": "input_select.select_option",
            "target": {"entity_id": MODE},
            "data": {"option": option},
        }
        return on_door(name, step, conditions=[condition])

    await let_a_win(
        mending, choose("A", "day", IS_OTHER), choose("B", "night", WARM), choose("C", "day", EVENING)
    )


async def titles(mending, *automations, scripts=None):
    await mending.start(list(automations), scripts)
    return [each["title"] for each in await mending.fixes()]


async def test_a_fix_that_leaves_an_automation_nothing_to_do_comes_last_and_says_so(mending):
    await mending.start([on_door("A", turn("on")), on_door("B", turn("off"), conditions=[IS_OTHER])])
    assert [(each["title"], "nothing to do" in each["description"]) for each in await mending.fixes()] == [
        ("Let “B” win", False),
        ("Let “A” win", True),
    ]


@pytest.mark.parametrize(("mode", "tested"), [("single", True), ("restart", False)])
async def test_the_guard_asks_whether_a_winner_that_waits_was_dropped(mending, mode, tested):
    winner = on_door("A", turn("on"), {"delay": 600}, LOG, mode=mode)
    loser, _ = await let_a_win(mending, winner, on_door("B", turn("off")))
    assert ("'current'" in str(loser)) == tested


async def test_a_secret_elsewhere_in_the_winner_does_not_stand_in_the_way(mending):
    mending.house.write("secrets.yaml", "word: sesame\npin: 4711")
    winner = (
        dump([on_door("A", turn("on"), {"delay": 600}, LOG)])
        + "  variables: {a: !secret word, b: !secret pin}\n"
    )
    await mending.start(winner + dump([on_door("B", turn("off"))]))
    assert [each["can_apply"] for each in await mending.fixes()] == [True, True]


async def test_each_of_two_holds_looks_at_the_other(mending, hass):
    def hold(name, sensor):
        wait = {"wait_for_trigger": when(sensor, "off") | {"for": 60}}
        return rule(name, when(sensor, "on"), turn("on", RELAY), wait, turn("off", RELAY), mode="restart")

    first, second = "binary_sensor.hall", "binary_sensor.stairs"
    for sensor in (first, second):
        hass.states.async_set(sensor, "off", {"device_class": "motion"})
    hass.states.async_set(RELAY, "off")
    for action in ("turn_on", "turn_off"):
        hass.services.async_register("switch", action, lambda _: None)
    await mending.start([hold("A", first), hold("B", second)])
    await mending.apply()
    assert [each["actions"][2]["if"][2]["entity_id"] for each in mending.house.stored()] == [second, first]


async def test_no_condition_skips_the_pause_of_a_round(mending):
    body = [LOG, IS_OTHER, turn("on")]
    await mending.start([on_door("A", {"repeat": {"while": [WARM], "sequence": body}})])
    await mending.apply()
    paused = without_aliases(mending.house.stored()[0])["actions"][0]["repeat"]["sequence"]
    assert paused == [LOG, {"delay": {"seconds": 1}}, *body[1:]]


async def test_no_fix_adds_a_warning(mending):
    typo = on_door("A", turn("on"), conditions=[IS_OTHER | {"state": "On"}])
    assert await titles(mending, typo, on_door("B", turn("off"))) == []


async def test_a_fault_of_a_script_that_was_told_already_is_nothing_new(mending):
    call = {"if": {"condition": "trigger", "id": "opend"}, "then": {"action": "script.dim"}}
    scripts = {"dim": {"sequence": [turn("on", "input_boolean.gone")]}}
    assert await titles(mending, rule("A", when(DOOR, "on", id="opened"), call), scripts=scripts) == [
        "Replace “opend” with “opened”"
    ]


async def test_a_ring_is_cut_at_one_link_first(mending):
    ring = [rule(name, when(heard, ["on", "off"]), turn("toggle", target)) for name, heard, target in
            (("A", DOOR, LAMP), ("B", LAMP, OTHER), ("C", OTHER, DOOR))]  # fmt: skip
    found = await titles(mending, *ring)
    assert (len(found), [title.count("“") for title in found]) == (4, [1, 1, 1, 3])


def step(**data):
    return {"action": "input_select.select_option", "target": {"entity_id": MODE}, "data": data}


@pytest.mark.parametrize(
    ("action", "old", "new"),
    [
        (step(option="nigth"), "nigth", "night"),
        (
            step(option="day") | {"action": "input_select.select_next", "data": {"cycel": True}},
            "cycel",
            "cycle",
        ),
        ({"action": "script.glow", "data": {"levle": 1}}, "levle", "level"),
        ({"action": "script.dim", "data": {"levle": 1}}, "levle", "level"),
        ({"delay": "{{ 'levle' | length + levle + trigger.idx | int }}"}, "+ levle", "+ level"),
        ({"delay": "{{ trigger.to_stat.state | length }}"}, "to_stat", "to_state"),
        ({"delay": "{{ 2 * (states('sensor.a') - 1) }}"}, "') - 1", "') | float - 1"),
        (template("{{ trigger.id == 'opend' and 'opend' }}"), "== 'opend'", "== 'opened'"),
        (
            template(f"{{{{ iif(is_state('{MODE}', 'Day'), 'Day', '') in states('sensor.a') }}}}"),
            "'Day')",
            "'day')",
        ),
    ],
)
async def test_a_near_match_changes_only_where_it_is_wrong(mending, action, old, new):
    scripts = {
        "glow": {"fields": {"level": {}}, "sequence": [{"delay": "{{ level + 1 }}"}]},
        "dim": {"sequence": [{"delay": "{{ level | default(1) }}"}]},
    }
    await mending.start(
        [rule("A", when(DOOR, "on", id="opened"), action, LOG, variables={"level": 1})], scripts
    )
    await mending.apply()
    assert str(mending.house.stored()[0]["actions"][0]) == str(action).replace(old, new)
    assert await mending.findings() == []


def light_on(data):
    return {"action": "light.turn_on", "target": {"entity_id": "light.a"}, "data": data}


@pytest.mark.parametrize(
    ("data", "kelvin"),
    [({"color_temp": 370}, 2702), ({"color_temp": "250"}, 4000), ({"kelvin": "{{ 3000 }}"}, "{{ 3000 }}")],
)
async def test_a_removed_field_is_replaced_with_its_value_converted(mending, hass, data, kelvin):
    assert await async_setup_component(hass, "light", {})
    hass.states.async_set("light.a", "on")
    await mending.start([on_door("A", light_on(data | {"transition": 2}))])
    await mending.apply()
    assert mending.house.stored()[0]["actions"] == [light_on({"color_temp_kelvin": kelvin, "transition": 2})]
    assert await mending.findings() == []


@pytest.mark.parametrize("value", [2700, 0])
async def test_a_value_that_may_not_be_mireds_is_not_converted(mending, value):
    assert await titles(mending, on_door("A", light_on({"color_temp": value}))) == []
    assert mending.finding["suggestion"] == "color_temp_kelvin"


async def test_several_near_matches_are_choices(mending):
    triggers = [when(DOOR, "on", id="door_a"), when(OTHER, "on", id="door_b")]
    found = await titles(
        mending, rule("A", triggers, {"if": {"condition": "trigger", "id": "door_"}, "then": LOG}, LOG)
    )
    assert sorted(found) == ["Replace “door_” with “door_a”", "Replace “door_” with “door_b”"]


@pytest.mark.parametrize("listed", ["area_entities('%s')", "'%s' | area_entities"])
async def test_an_area_is_respelt_only_where_it_is_listed(mending, hass, listed):
    def noting(area):
        return on_door("A", {"event": "noted", "event_data": {"of": "{{ %s ~ 'kitchn' }}" % (listed % area)}})

    area_registry.async_get(hass).async_create("Kitchen")
    await mending.start([noting("kitchn")])
    (fix,) = await mending.fixes()
    await mending.apply(fix)
    assert mending.house.stored() == [noting("kitchen")]


A, B = "states('sensor.a')", "states('sensor.b')"
HAS_A, HAS_B = "has_value('sensor.a')", "has_value('sensor.b')"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (f"20 < {A} and {B} == 'x'", f"{HAS_A} and 20 < {A} | float and {B} == 'x'"),
        (f"{A} < 5 or {A} > 9", f"({HAS_A} and {A} | float < 5) or ({HAS_A} and {A} | float > 9)"),
        (f"{B} == 'x' or ({A} - 1) > 9", f"{B} == 'x' or ({HAS_A} and ({A} | float - 1) > 9)"),
        (f"{A} - {B} > 2", f"{HAS_A} and {HAS_B} and {A} | float - {B} | float > 2"),
        (
            "trigger.to_state.state > 2",
            "is_number(trigger.to_state.state) and trigger.to_state.state | float > 2",
        ),
    ],
)
async def test_a_state_becomes_a_number_without_a_default(mending, old, new):
    await mending.start([rule("A", when("sensor.a", None), template(f"{{{{ {old} }}}}"), turn("on"))])
    await mending.apply()
    assert mending.house.stored()[0]["actions"][0] == template(f"{{{{ {new} }}}}")


async def test_under_not_a_missing_number_still_switches_nothing_on(mending):
    def unless(test):
        return on_door("A", turn("on"), conditions=[{"not": [template(f"{{{{ {test} }}}}")]}])

    await mending.start([unless(f"{A} > 18")])
    await mending.apply()
    assert mending.house.stored() == [unless(f"not {HAS_A} or {A} | float > 18")]


@pytest.mark.parametrize(
    ("written", "other", "near"),
    [
        ("armed", "disarmed", False),
        ("lock.unlocked", "lock.locked", False),
        ("motion_off", "motion_on", False),
        ("not_home", "home", False),
        ("armed_awy", "armed_away", True),
        ("unlockd", "unlocked", True),
    ],
)
def test_the_opposite_is_no_near_match(written, other, near):
    assert (nearest(written, [other], LOOSE) == other) == near


async def test_no_fix_only_repeats_something(mending):
    await mending.house.load([rule("A", [when([DOOR, "input_boolean.dooor"], "on")], LOG)])
    await mending.house.install()
    assert [each["title"] for each in await mending.fixes()] == ["Remove what uses “input_boolean.dooor”"]


async def test_a_trigger_gets_no_id_if_a_template_reads_it(mending):
    telling = {"event": "noted", "event_data": {"by": "{{ trigger.id }}"}}
    loser, _ = await let_a_win(mending, on_door("A", turn("on")), on_door("B", turn("off"), telling))
    assert loser["triggers"] == on_door("B")["triggers"]
    assert f"trigger.idx == '0' and trigger.entity_id == '{DOOR}'" in str(
        loser["actions"][0]["if"][0].values()
    )


PRESS = {"trigger": "event", "event_type": "button"}


@pytest.mark.parametrize(
    ("narrow", "wide", "test"),
    [
        (
            PRESS | {"event_data": {"command": "hold"}},
            PRESS,
            template("{{ trigger.event.data.command == 'hold' }}"),
        ),
        (
            {"trigger": "time", "at": "23:00:00"},
            {"trigger": "time_pattern", "minutes": "/5"},
            {"condition": "time", "after": "23:00:00", "before": "23:00:01"},
        ),
    ],
)
async def test_the_narrower_trigger_can_win(mending, narrow, wide, test):
    loser, _ = await let_a_win(mending, rule("A", narrow, turn("on")), rule("B", wide, turn("off")))
    assert loser["actions"][0]["if"][-1] == test
    await mending.house.call("automation.turn_off", entity_id="all")


def noting(test):
    return {"event": "noted", "event_data": {"level": f"{{{{ {test} }}}}"}}


THROTTLE = "{{ as_timestamp(now()) - as_timestamp(state_attr('automation.a', 'last_triggered'), 0) > 600 }}"


@pytest.mark.parametrize(
    ("winner", "offered"),
    [
        (on_door("A", noting(f"{A} | int"), turn("on")), False),
        (on_door("A", noting(f"{A} | int(0)"), turn("on")), True),
        (on_door("A", turn("on"), noting(f"{A} | int")), True),
        (on_door("A", turn("on"), conditions=[THROTTLE]), False),
    ],
)
async def test_nothing_gives_way_to_a_winner_that_may_not_get_there(mending, winner, offered):
    assert ("Let “A” win" in await titles(mending, winner, on_door("B", turn("off")))) == offered


@pytest.mark.parametrize(
    ("wait", "last", "offered"),
    [
        ({}, turn("off", RELAY), True),
        ({}, {"if": [IS_OTHER], "then": [turn("off", RELAY)]}, False),
        ({"timeout": 600, "continue_on_timeout": False}, turn("off", RELAY), False),
    ],
)
async def test_a_light_is_left_on_only_for_one_that_surely_switches_it_off(
    mending, hass, wait, last, offered
):
    motion = "binary_sensor.hall"
    hass.states.async_set(motion, "off", {"device_class": "motion"})
    following = rule(
        "A", when(motion, "on"), turn("on", RELAY), {"wait_for_trigger": when(motion, "off")} | wait, last
    )
    timed = on_door("B", turn("on", RELAY), {"delay": 180}, turn("off", RELAY))
    assert bool(await titles(mending, following, timed)) == offered
    assert mending.finding["type"] == "cut_short"


@pytest.mark.parametrize(("second", "is_offered"), [(when(RELAY, "on"), False), (when(DOOR, "on"), True)])
async def test_no_guard_relies_on_the_context_of_an_automation_that_runs_twice(mending, second, is_offered):
    first = rule(
        "A", [when(RELAY, ["on", "off"]), second], turn("off", OTHER), turn("on", OTHER), mode="parallel"
    )
    other = rule("B", [when(OTHER, "on")], turn("off", RELAY), turn("on", RELAY), mode="parallel")
    await mending.start([first, other])
    guarding = [each["title"] for each in await mending.fixes() if "automation.a'].context" in each["diff"]]
    assert mending.finding["type"] == "loop"
    assert bool(guarding) == is_offered


@pytest.mark.parametrize(("also", "is_offered"), [([], False), ([turn("on", LAMP)], True)])
async def test_a_trigger_is_not_narrowed_to_a_state_in_which_nothing_happens(mending, also, is_offered):
    stop = {"if": {"condition": "state", "entity_id": RELAY, "state": "on"}, "then": {"stop": "It is on"}}
    steps = [*also, stop, turn("on", RELAY), turn("off", RELAY)]
    await mending.start([rule("A", [{"trigger": "state", "entity_id": RELAY}], *steps, mode="parallel")])
    narrowing = [each for each in await mending.fixes() if 'to: "on"' in each["diff"].replace("'", '"')]
    assert mending.finding["type"] == "self_trigger"
    assert bool(narrowing) == is_offered


@pytest.mark.parametrize(("changed", "is_offered"), [(RELAY, False), (LAMP, True)])
async def test_no_guard_relies_on_contexts_if_a_change_comes_back_another_way(mending, changed, is_offered):
    first = rule("A", [when(RELAY, ["on", "off"])], turn("on", RELAY), turn("off", RELAY), turn("on", OTHER))
    rare = rule("B", [when(OTHER, "on")], turn("off", changed), conditions="{{ now().microsecond is even }}")
    await mending.start([first | {"mode": "parallel"}, rare])
    guarding = [each["title"] for each in await mending.fixes() if ".context.id" in each["diff"]]
    assert mending.finding["type"] == "self_trigger"
    assert bool(guarding) == is_offered


@pytest.mark.parametrize(("heard", "is_offered"), [(["on", "off"], False), ("on", True)])
async def test_no_guard_relies_on_contexts_if_one_change_starts_two_runs(mending, heard, is_offered):
    first = rule("A", [when(RELAY, heard)], turn("off", RELAY), mode="parallel")
    other = rule("B", [when(RELAY, "off")], turn("on", RELAY), mode="parallel")
    await mending.start([first, other])
    guarding = [each["title"] for each in await mending.fixes() if ".context.id" in each["diff"]]
    assert mending.finding["type"] == "loop"
    assert bool(guarding) == is_offered
