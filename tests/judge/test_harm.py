"""The offered fixes do no harm in a few homes, and the judge notices an edit that does."""

from homeassistant.util.yaml import dump
import pytest

from ..engine.build import do, off, on, rule, state, when
from .generate import generate
from .harm import first_harms, judge
from .home import running

# The judge starts its own Home Assistant, whose HTTP server listens on 127.0.0.1.
pytestmark = pytest.mark.usefixtures("socket_enabled")

DOOR, MOTION, HALL, PORCH = "binary_sensor.door", "binary_sensor.motion", "light.hall", "light.porch"
AWAY, ROOM = "input_boolean.away", "sensor.room"
BOTH_OFF = {"action": "light.turn_off", "target": {"entity_id": [HALL, PORCH]}}


def home_of(*automations):
    entities = {each: {"states": ["off", "on"]} for each in (DOOR, MOTION, HALL, PORCH)} | {
        ROOM: {"states": [15, 25]}
    }
    config = {"automation": list(automations), "input_boolean": {"away": {}}}
    return {"name": "test", "entities": entities, "config": config}


WINNER = rule("winner", when(DOOR, "on"), on(HALL))
LOSER = rule("loser", when(DOOR, "on"), BOTH_OFF)
HOMES = {
    "opposites": [WINNER, LOSER],
    "a winner that waits": [
        rule("winner", when(DOOR, "on"), on(HALL), {"delay": 60}, on(PORCH)),
        LOSER,
    ],
    "a winner that toggles": [rule("winner", when(DOOR, "on"), do(HALL, "toggle")), LOSER],
    "a winner that changes its helper": [
        rule("winner", when(DOOR, "on"), off(AWAY), on(HALL), only_if=[state(AWAY, "on")]),
        LOSER,
    ],
    "cut short": [
        rule("motion", when(MOTION, "on"), on(HALL), {"wait_for_trigger": when(MOTION, "off")}, off(HALL)),
        rule("door", when(DOOR, "on"), on(HALL), {"delay": 180}, BOTH_OFF),
    ],
    "a state as a number": [
        rule("heat", when(ROOM, None), on(HALL), only_if=["{{ states('sensor.room') < 18 }}"])
    ],
}


@pytest.mark.parametrize("automations", HOMES.values(), ids=HOMES)
async def test_each_kind_of_fix_does_no_harm(automations):
    results = await judge(home_of(*automations), 200)
    assert results
    assert [each for each in results if each[2]] == []
    if automations[-1] is LOSER:
        assert len(results) == 2


@pytest.mark.parametrize("description", [generate(0, rich=False), generate(1, rich=True)])
async def test_the_fixes_of_a_generated_home_do_no_harm(description):
    assert {fault for _, _, fault in await judge(description)} == {None}


def guarded(*conditions, step=None):
    skip = {"if": list(conditions), "then": [], "else": [step or off(HALL)]}
    return LOSER | {"actions": [skip] if step else [off(PORCH), skip]}


TRIGGERED, IS_ON = "{{ trigger.idx == '0' }}", state("automation.winner", "on")


@pytest.mark.parametrize(
    ("loser", "harm"),
    [
        (guarded(IS_ON), "holds back"),
        (guarded(TRIGGERED), "gives way to nobody"),
        (guarded(TRIGGERED, IS_ON, step=BOTH_OFF), "also drops"),
    ],
)
async def test_the_judge_catches_a_harmful_edit(loser, harm):
    finding = {
        "id": "a",
        "type": "conflict",
        "entity": HALL,
        "entity_ids": ["automation.winner", "automation.loser"],
    }
    async with running(home_of(WINNER, LOSER), live=True) as home:
        ((_, _, fault),) = await first_harms(home, [(finding, "", dump([WINNER, loser]))])
    assert harm in fault
