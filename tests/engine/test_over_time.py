"""What the checks for races, chains, stale steps and loops find that takes time to unfold."""

# ruff: noqa: E501  (one case to a line)

from itertools import pairwise

import pytest

from .build import LAMP, NOTIFY, do, event, if_, off, on, rule, state, toggle, when
from .timed import DOOR, FLAG, PUMP, SUNSET, TIMER, at, delay, judged, side_by_side, table, until, until_state

OPENS, SHUTS, EITHER = when(DOOR, "on"), when(DOOR, "off"), when(DOOR, ["on", "off"])
OTHER, HOUSE = "input_boolean.other", "input_select.house"
VAGUE = {"condition": "template", "value_template": "{{ states.sensor | list | count > 3 }}"}
PAUSE = (delay(2),)
LOG = {"system_log": {"fire_event": True}}


def branches(*each, then=()):
    return [rule("a", OPENS, side_by_side(*each), *then)]


def keeper(entity_id=LAMP, *, first=(), pause=PAUSE, trigger=OPENS, **extra):
    snapshot = {"action": "scene.create", "data": {"scene_id": "before", "snapshot_entities": [entity_id]}}
    return rule("keeper", trigger, *first, snapshot, *pause, on("scene.before"), **extra)


def chain(*links, last=(), middle=()):
    """The first switches the lamp off, each raises the next flag, and the last switches it on."""
    relays = [
        rule(f"relay{n}", when(one, "on"), *middle, on(other))
        for n, (one, other) in enumerate(pairwise(links))
    ]
    return [
        rule("first", OPENS, off(LAMP), on(links[0])),
        *relays,
        rule("last", when(links[-1], "on"), on(LAMP), only_if=last),
    ]


def durations(one, other, **extra):
    return [
        rule("a", OPENS, do(TIMER, "start", duration=one), on(PUMP)),
        rule("b", when(PUMP, "on"), do(TIMER, "start", duration=other), **extra),
    ]


def countdown(trigger=EITHER, *steps, mode="restart", only_if=None):
    return [
        rule(
            "a", trigger, *(steps or (delay(300), off(PUMP))), mode=mode, only_if=only_if or state(DOOR, "on")
        )
    ]


def repeating(*steps):
    return [rule("a", OPENS, {"repeat": {"while": [state(DOOR, "on")], "sequence": list(steps)}})]


def logger(*steps, level="ERROR", **extra):
    return [LOG, rule("a", event("system_log_event", level=level), *steps, **{"mode": "queued"} | extra)]


def write(**data):
    return {"action": "system_log.write", "data": {"message": "Trouble"} | data}


BROKEN = {"variables": {"share": "{{ 1 / 0 }}"}}
LIGHTS = rule("lights", OPENS, on(LAMP))

# fmt: off
RACES = table(
    warning={
        "branches": branches(on(LAMP), off(LAMP)),
        "brightness": branches(on(LAMP, brightness=1), on(LAMP, brightness=200)),
        "branches in a choice": [rule("a", OPENS, if_(state(FLAG, "on"), side_by_side(on(LAMP), off(LAMP))))],
        "snapshot": [keeper(), LIGHTS],
    },
    note={"vague snapshot": [keeper(only_if=VAGUE), LIGHTS]},
    silent={
        "branches agree": branches(on(LAMP), on(LAMP, brightness=5)),
        "second branch toggles": branches(off(LAMP), toggle(LAMP)),
        "snapshot and a toggle": [keeper(), rule("b", OPENS, toggle(LAMP))],
        "snapshot of its own change": [rule("a", OPENS, *keeper(pause=(on(LAMP), delay(2)))["actions"])],
        "snapshot and a for": [keeper(), rule("b", when(DOOR, "on", for_=60), on(LAMP))],
        "one branch": branches([on(LAMP), off(LAMP)], NOTIFY),
        "one waits": branches(on(LAMP), [delay(5), off(LAMP)]),
        "branches exclude each other": branches(if_(state(FLAG, "on"), on(LAMP)), if_(state(FLAG, "off"), off(LAMP))),
        "vague branches": branches(if_(VAGUE, on(LAMP)), off(LAMP)),
        "branch corrects itself": branches([off(LAMP), on(LAMP)], on(LAMP)),
        "settled afterwards": branches(on(LAMP), off(LAMP), then=[on(LAMP)]),
        "branch toggles": branches(toggle(LAMP), off(LAMP)),
        "two parallel steps": [rule("a", OPENS, side_by_side(on(LAMP), NOTIFY), side_by_side(NOTIFY, off(LAMP)))],
        "snapshot of another": [keeper(PUMP), LIGHTS],
        "snapshot after a delay": [keeper(first=[delay(3)]), LIGHTS],
        "restored at once": [keeper(pause=()), LIGHTS],
        "snapshot of a helper": [keeper(FLAG), rule("b", OPENS, on(FLAG))],
        "snapshot on another change": [keeper(trigger=SHUTS), LIGHTS],
        "snapshot at another time": [keeper(trigger=at("06:00:00")), rule("b", at("07:00:00"), on(LAMP))],
        "snapshot at another offset": [keeper(trigger=SUNSET), rule("b", SUNSET | {"offset": "01:00:00"}, on(LAMP))],
        "snapshot only if it is on": [keeper(only_if=state(LAMP, "on")), LIGHTS],
        "changed after the restore": [keeper(), rule("b", OPENS, delay(10), on(LAMP))],
    },
)
CHAINS = table(
    warning={
        "two links": chain(FLAG, OTHER),
        "three links": chain(FLAG, OTHER, PUMP),
        "durations": durations(600, 3600),
    },
    note={"reads what a relay sets": chain(FLAG, OTHER, middle=[on(PUMP)], last=[state(PUMP, "off")])},
    silent={
        "four links": chain(FLAG, OTHER, PUMP, "switch.more"),
        "last stands back": chain(FLAG, OTHER, last=[state(FLAG, "off")]),
        "relay waits": chain(FLAG, OTHER, middle=[delay(60)]),
        "relay stands back": chain(FLAG, OTHER, middle=[state(DOOR, "off")]),
        "one duration in two spellings": durations(600, "00:10:00"),
        "one duration as a mapping": durations({"minutes": 10}, "00:10:00"),
        "only an idle timer": durations(600, 3600, only_if=state(TIMER, "idle")),
    },
)
RESTARTS = table(
    warning={"both states": countdown(), "any state": countdown(when(DOOR, None)), "two triggers": countdown([OPENS, SHUTS]), "other work first": countdown(EITHER, on(LAMP), delay(300), off(PUMP))},
    note={
        "any change": countdown(when(DOOR)),
        "vague": countdown(only_if=[state(DOOR, "on"), VAGUE]),
        "ends its own hold": countdown(EITHER, on(PUMP), delay(300), off(PUMP)),
    },
    silent={
        "single": countdown(mode="single"),
        "late toggle": countdown(EITHER, delay(300), toggle(PUMP)),
        "templated for": countdown([OPENS, when(DOOR, "off", for_="{{ states('input_number.a') }}")]),
        "looks again and acts either way": countdown(EITHER, delay(300), if_(state(DOOR, "off"), off(PUMP))),
        "does not listen": countdown(OPENS),
        "other condition": countdown(only_if=state(FLAG, "on")),
        "looks again": countdown(EITHER, delay(300), state(DOOR, "on"), off(PUMP)),
        "waits for it": countdown(EITHER, until(SHUTS), off(PUMP)),
        "settles": countdown(EITHER, delay(1), off(PUMP)),
        "over before the trigger": countdown([OPENS, when(DOOR, "off", for_=600)]),
    },
)
SPINS = table(
    warning={"already true": repeating(off(PUMP), until_state(DOOR, "on", timeout=60))},
    silent={
        "waits for its exit": repeating(off(PUMP), until_state(DOOR, "off", timeout=60)),
        "waits for another": repeating(off(PUMP), until_state(FLAG, "on")),
        "delay too": repeating(until_state(DOOR, "on"), delay(5)),
    },
)
LOGS = table(
    error={
        "writes an error": logger(write(level="error")),
        "error is the default": logger(write()),
        "single": logger(write(), mode="single"),
        "step that fails": logger(BROKEN),
    },
    note={
        "passes over its message": logger(write(), only_if=["{{ 'Trouble' not in trigger.event.data.message }}"]),
        "passes over its first message": logger(write(), only_if=["{{ 'Trouble' not in trigger.event.data.message[0] }}"]),
        "passes over its failures": logger(BROKEN, only_if=["{{ 'automation' not in trigger.event.data.name }}"]),
    },
    silent={
        "lower level": logger(write(level="warning")),
        "level without an event": logger(write(level="info"), level="INFO"),
        "passes over its logger": logger(write(logger="mine"), only_if=["{{ trigger.event.data.name != 'mine' }}"]),
        "fails while it watches warnings": logger(BROKEN, level="WARNING"),
        "only notifies": logger(NOTIFY),
    },
)
# fmt: on


@pytest.mark.parametrize(**RACES)
async def test_races(lab, verdict, parts):
    assert await judged(lab, "race", *parts) == verdict


@pytest.mark.parametrize(**CHAINS)
async def test_chains(lab, verdict, parts):
    assert await judged(lab, "chained_conflict", *parts) == verdict


@pytest.mark.parametrize(**RESTARTS)
async def test_blocked_restarts(lab, verdict, parts):
    assert await judged(lab, "stale_after_delay", *parts) == verdict


@pytest.mark.parametrize(**SPINS)
async def test_waits_that_do_not_wait(lab, verdict, parts):
    assert await judged(lab, "busy_loop", *parts) == verdict


@pytest.mark.parametrize(**LOGS)
async def test_watchers_of_the_log(lab, verdict, parts):
    assert await judged(lab, "self_trigger", *parts) == verdict
