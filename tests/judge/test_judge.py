"""The findings match what happens in a few homes, and the judge notices when they do not."""

from random import Random

import pytest

from ..engine.build import do, if_, number, off, on, rule, state, when
from .accuracy import Tally
from .generate import generate
from .verdict import compare, observe, watch

# The judge starts its own Home Assistant, whose HTTP server listens on 127.0.0.1.
pytestmark = pytest.mark.usefixtures("socket_enabled")

LEFT, RIGHT, BEAM, DEPTH = "switch.left", "switch.right", "binary_sensor.beam", "sensor.depth"
STATES = {LEFT: ["off", "on"], RIGHT: ["off", "on"], BEAM: ["off", "on"], DEPTH: [1, 5]}


def home_of(*automations):
    entities = {entity_id: {"states": states} for entity_id, states in STATES.items()}
    return {"name": "test", "entities": entities, "config": {"automation": list(automations)}}


def crowding(rng, name):
    """Four of these on two switches clash and loop at once. They use `to: null` and the short `not`."""

    def condition():
        entity_id = rng.choice(list(STATES))
        test = number(DEPTH, above=3) if entity_id == DEPTH else state(entity_id, rng.choice(["on", "off"]))
        return {"not": test} if rng.random() < 0.3 else test

    def command():
        return do(rng.choice([LEFT, RIGHT]), rng.choice(["turn_on", "turn_off"]))

    trigger = when(rng.choice([LEFT, RIGHT, BEAM]), rng.choice(["on", "off", None]))
    step = rng.choice([command(), if_(condition(), command()), if_(condition(), command(), else_=command())])
    only_if = [condition() for _ in range(rng.randrange(2))]
    return rule(name, trigger, step, only_if=only_if, mode="parallel", max=1000)


@pytest.mark.parametrize(("seed", "rich"), [(0, False), (1, False), (2, True), (3, True)])
async def test_a_generated_home_is_judged_rightly(seed, rich):
    verdict = compare(*await observe(generate(seed, rich=rich)))
    assert verdict.alarms
    assert verdict.false == verdict.missed == []


@pytest.mark.parametrize(("seed", "rich"), [(0, False), (1, False), (2, True), (3, True)])
async def test_just_what_happened_is_seen(seed, rich):
    verdict = await watch(generate(seed, rich=rich))
    assert verdict.false == verdict.missed == []
    assert bool(verdict.alarms) >= bool(verdict.faults)


@pytest.mark.parametrize("seed", range(12))
async def test_what_never_settles_is_an_error(seed):
    rng = Random(seed)
    findings, truth = await observe(home_of(*(crowding(rng, name) for name in "abcd")))
    verdict = compare(findings, truth)
    assert verdict.false == verdict.missed == []
    assert not truth.endless or any(finding["severity"] == "error" for finding in findings)


@pytest.mark.parametrize(
    ("faulty", "sound"),
    [
        (
            [(when(BEAM, "on"), on(LEFT)), (when(BEAM, "on"), off(LEFT))],
            [(when(BEAM, "on"), on(LEFT)), (when(BEAM, "off"), off(LEFT))],
        ),
        (
            [(when(LEFT, "off"), on(LEFT)), (when(LEFT, "on"), off(LEFT))],
            [(when(LEFT, "off"), on(RIGHT)), (when(LEFT, "on"), off(RIGHT))],
        ),
    ],
    ids=["conflict", "loop"],
)
async def test_the_judge_catches_a_false_alarm_and_a_miss(faulty, sound):
    findings, fault = await observe(home_of(rule("a", *faulty[0]), rule("b", *faulty[1])))
    silence, peace = await observe(home_of(rule("a", *sound[0]), rule("b", *sound[1])))

    def tally(reported, truth):
        tally = Tally()
        tally.add(compare(reported, truth))
        return tally.false, tally.missed, tally.good

    assert tally(findings, fault) == tally(silence, peace) == (0, 0, True)
    assert tally(findings, peace) == (1, 0, False)
    assert tally(silence, fault) == (0, 1, False)


def test_one_in_a_hundred_is_the_limit():
    assert Tally(100, 1, 100, 1).good
    assert not Tally(99, 1, 100, 1).good
    assert not Tally(100, 1, 99, 1).good
    assert Tally(5000, 1, 83, 0).row("Plain") == "| Plain | 5,000 | 99.9% | 83 | 100% |"
