"""The verification refuses an edit that fails one of the five situations, whoever proposed it."""

import pytest

from custom_components.automationscheck.engine.budget import Budget
from custom_components.automationscheck.engine.checker import Checker
from custom_components.automationscheck.engine.edits.operations import Proposal, Put, SkipLimits, Wrap
from custom_components.automationscheck.engine.edits.verification import Safety, verify, with_callers
from custom_components.automationscheck.engine.fixer import with_edits
from custom_components.automationscheck.engine.model.behaviour import Channel
from custom_components.automationscheck.engine.model.home import Home, Routine
from custom_components.automationscheck.engine.model.messages import text
from tests.engine.build import do, off, on, rule, state, when

DOOR, MOTION, HALL, AWAY = "binary_sensor.door", "binary_sensor.motion", "light.hall", "input_boolean.away"
TRIGGERED, IS_ON = "{{ trigger.idx == '0' }}", "{{ is_state('automation.winner', 'on') }}"
HAS_ROOM = "{{ state_attr('automation.winner', 'current') < 1 }}"
WINNER, LOSER = rule("winner", when(DOOR, "on"), on(HALL)), rule("loser", when(DOOR, "on"), off(HALL))


def safety(automations, edit, guard=None):
    before = Home(
        tuple(Routine(f"automation.{each['id']}", each["id"], each["id"], each) for each in automations)
    )
    edited = before.automations[-1]
    guard = guard and SkipLimits(
        {edited: 1}, {Channel("state", HALL)}, before.automations, guard == "same event"
    )
    proposal, checker = Proposal(text("fix_state"), {edited: [edit]}, guard=guard), Checker()
    old = checker.study(with_callers(before, [edited]), lambda graph: graph.behaviours, Budget())
    after = with_callers(with_edits(before, proposal.edits), [edited])
    return checker.study(after, lambda graph: verify(proposal, old, graph), Budget())


def skip(position, *conditions):
    return Wrap(("actions", position), {"if": list(conditions), "then": []})


@pytest.mark.parametrize(
    ("test", "result"),
    [
        ("has_value('sensor.room') and states('sensor.room') | float < 18", Safety.SAFE),
        ("states('sensor.room') | float(0) < 18", Safety.HARMFUL),
        ("states('sensor.room') | md5 < 'a'", Safety.UNDECIDED),
    ],
)
def test_a_dead_sensor_switches_nothing_on(test, result):
    heater = rule(
        "heater", when(DOOR, "on"), on("switch.heater"), only_if=["{{ states('sensor.room') < 18 }}"]
    )
    assert safety([heater], Put(("conditions", 0), f"{{{{ {test} }}}}")) is result


@pytest.mark.parametrize(
    ("test", "result"),
    [(state(MOTION, "on"), Safety.SAFE), ({"not": [state(MOTION, "off")]}, Safety.HARMFUL)],
)
def test_a_dead_sensor_keeps_nothing_on(test, result):
    late = rule("late", when(MOTION, "off"), {"delay": 60}, off(HALL))
    assert safety([WINNER, late], skip(1, TRIGGERED, IS_ON, test), "later") is result


def winner(*steps, trigger=None, **more):
    return rule("winner", trigger or when(DOOR, "on"), on(HALL), *steps, **more)


AWAY_ONLY = {"only_if": [state(AWAY, "on")]}
FROM_OFF = winner(trigger=when(DOOR, "on") | {"from": "off"})


@pytest.mark.parametrize(
    ("rival", "harmful", "safe"),
    [
        pytest.param(WINNER, [IS_ON], [TRIGGERED, IS_ON], id="by hand"),
        pytest.param(WINNER, [TRIGGERED], [TRIGGERED, IS_ON], id="switched off"),
        pytest.param(
            FROM_OFF,
            [TRIGGERED, IS_ON],
            [TRIGGERED, IS_ON, "{{ trigger.from_state.state == 'off' }}"],
            id="from",
        ),
        pytest.param(winner({"delay": 60}), [TRIGGERED, IS_ON], [TRIGGERED, IS_ON, HAS_ROOM], id="dropped"),
        pytest.param(
            winner(**AWAY_ONLY),
            [TRIGGERED, IS_ON, {"not": [state(AWAY, "off")]}],
            [TRIGGERED, IS_ON, state(AWAY, "on")],
            id="unavailable",
        ),
    ],
)
def test_the_loser_gives_way_only_when_the_winner_acts(rival, harmful, safe):
    results = [safety([rival, LOSER], skip(0, *tests), "same event") for tests in (harmful, safe)]
    assert results == [Safety.HARMFUL, Safety.SAFE]


@pytest.mark.parametrize(
    ("toggled", "result"), [(AWAY, Safety.HARMFUL), ("input_boolean.other", Safety.SAFE)]
)
def test_a_guard_must_not_read_what_the_winner_changes(toggled, result):
    edit = skip(0, TRIGGERED, IS_ON, state(AWAY, "on"))
    assert safety([winner(do(toggled, "toggle"), **AWAY_ONLY), LOSER], edit, "same event") is result


def test_the_steps_other_effects_must_stay():
    both = rule("loser", when(DOOR, "on"), {"action": "light.turn_off", "entity_id": [HALL, "light.porch"]})
    assert safety([WINNER, both], skip(0, TRIGGERED, IS_ON), "same event") is Safety.HARMFUL


def test_other_triggers_must_stay():
    both = rule("loser", [when(DOOR, "on"), when(MOTION, "on")], off(HALL))
    assert (
        safety([WINNER, both], skip(0, "{{ trigger.idx is defined }}", IS_ON), "same event") is Safety.HARMFUL
    )
