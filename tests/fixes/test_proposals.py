"""What is proposed for each kind of fault, and what must not be."""

from homeassistant.helpers import area_registry
import pytest

from tests.watch.parts import DOOR, LAMP, OTHER, RELAY, on_door, rule, turn, when

MODE = "input_select.mode"
IS_OTHER = {"condition": "state", "entity_id": OTHER, "state": "on"}
LOG = {"event": "noted"}


def without_aliases(value):
    if isinstance(value, list):
        return list(map(without_aliases, value))
    if isinstance(value, dict):
        return {key: without_aliases(item) for key, item in value.items() if key != "alias"}
    return value


def unless(*conditions):
    return {"condition": "not", "conditions": list(conditions)}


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
LONG = IS_OTHER | {"for": 60}
WARM = {"condition": "numeric_state", "entity_id": "sensor.heat", "above": 20}


@pytest.mark.parametrize(
    ("theirs", "guard"),
    [
        (IS_OTHER, unless(IS_OTHER)),
        (unless(IS_OTHER), IS_OTHER),
        (f"{{{{ is_state('{OTHER}', 'on') }}}}", unless(IS_OTHER)),
        (WARM, unless(WARM)),
        ("{{ states('sensor.heat') | float(0) <= 20 }}", WARM),
        (EVENING, unless(EVENING)),
        (NIGHT, unless(NIGHT)),
        (LONG, unless(LONG)),
        ({"or": [IS_OTHER, WARM]}, unless(IS_OTHER, WARM)),
    ],
)
async def test_the_loser_gives_way_just_when_the_winner_acts(mending, theirs, guard):
    loser, (written,) = await let_a_win(
        mending, on_door("A", turn("on"), conditions=[theirs]), on_door("B", turn("off"))
    )
    assert loser["actions"] == [guard, turn("off")]
    assert written["actions"][0]["alias"] == "Unless “A” decides otherwise"


async def test_the_losers_later_steps_still_run(mending):
    loser, _ = await let_a_win(
        mending, on_door("A", turn("on"), conditions=[IS_OTHER]), on_door("B", turn("off"), LOG)
    )
    assert loser["actions"] == [{"if": [unless(IS_OTHER)], "then": [turn("off")]}, LOG]


async def test_the_losers_other_triggers_still_work(mending):
    second = rule("B", [when(OTHER, "on"), when(DOOR, "on")], turn("off"), LOG)
    loser, _ = await let_a_win(mending, on_door("A", turn("on")), second)
    assert loser["actions"][0]["if"] == [unless({"condition": "trigger", "id": ["1"]})]


async def test_a_step_that_always_loses_is_disabled(mending):
    loser, _ = await let_a_win(mending, on_door("A", turn("on")), on_door("B", turn("off"), LOG))
    assert loser["actions"] == [turn("off") | {"enabled": False}, LOG]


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


async def test_no_fix_silences_an_automation(mending):
    assert await titles(
        mending, on_door("A", turn("on")), on_door("B", turn("off"), conditions=[IS_OTHER])
    ) == ["Let “B” win"]


@pytest.mark.parametrize(("mode", "said"), [("single", True), ("restart", False)])
async def test_a_winner_that_may_be_dropped_is_said_to_win_then_too(mending, mode, said):
    winner = on_door("A", turn("on"), {"delay": 600}, LOG, conditions=[IS_OTHER], mode=mode)
    await mending.start([winner, on_door("B", turn("off"))])
    fix = next(each for each in await mending.fixes() if each["title"] == "Let “A” win")
    assert ("an earlier run is still waiting" in fix["description"]) == said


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
    assert [each["actions"][2]["entity_id"] for each in mending.house.stored()] == [second, first]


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
        ({"delay": "{{ 2 * (states('sensor.a') - 1) }}"}, "') - 1", "') | float(0) - 1"),
        (
            template("{{ 20 < states('sensor.a') and states('sensor.b') == 'x' }}"),
            "') and",
            "') | float(0) and",
        ),
        (
            template("{{ states('sensor.a') > states('sensor.b') + 2 }}"),
            "')",
            "') | float(0)",
        ),
        (template("{{ states('sensor.a') - states('sensor.b') > 2 }}"), "')", "') | float(0)"),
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


async def test_a_field_in_another_unit_is_no_near_match(mending):
    call = {"action": "light.turn_on", "target": {"entity_id": "light.a"}, "data": {"color_temp": 366}}
    assert await titles(mending, on_door("A", call)) == []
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
