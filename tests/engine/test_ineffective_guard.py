"""Guards against an automation's changes that let them through."""

# ruff: noqa: E501  (one case to a line)

import pytest

from .build import LAMP, NOTIFY, if_, off, on, rule, state, when
from .timed import FLAG, MOTION, PUMP, SUNSET, at, call, delay, judged, table, until_state

MOVES, LIT, EVENING = when(MOTION, "on"), when(LAMP, "on"), at("19:00:00")
WATCHER, OTHER = "automation.watcher", "input_boolean.other"
NO_PARENT = "{{ trigger.to_state.context.parent_id is none }}"
VAGUE = "{{ states.sensor | list | count > 3 }}"


def watcher(*only_if, trigger=LIT, step=NOTIFY):
    return rule("watcher", trigger, step, only_if=only_if)


def changer(*steps, trigger=MOVES):
    return rule("changer", trigger, *steps)


UNLESS_FLAG, FLAGGED = watcher(state(FLAG, "off")), changer(on(FLAG), on(LAMP), off(FLAG))
TIMED = changer(on(LAMP), trigger=EVENING)

# fmt: off
WARNINGS = {
    "the same event switches it on later": [UNLESS_FLAG, FLAGGED, rule("later", MOVES, delay(60), on(LAMP))],
    "flag": [UNLESS_FLAG, FLAGGED],
    "flag in a branch": [watcher(step=if_(state(FLAG, "off"), NOTIFY)), FLAGGED],
    "flag in a script": [{"script": {"quietly": {"sequence": FLAGGED["actions"]}}}, UNLESS_FLAG, changer(call("quietly"))],
    "flag after a delay": [UNLESS_FLAG, changer(delay(60), on(FLAG), on(LAMP), off(FLAG))],
    "watcher switched off": [watcher(), changer(off(WATCHER), on(LAMP), on(WATCHER))],
    "clock": [watcher(NO_PARENT), TIMED],
    "sun": [watcher(NO_PARENT), changer(on(LAMP), trigger=SUNSET)],
    "pattern": [watcher(NO_PARENT), changer(on(LAMP), trigger={"trigger": "time_pattern", "minutes": 5})],
    "equals none": [watcher("{{ trigger.to_state.context.parent_id == None }}"), TIMED],
    "any change": [watcher(NO_PARENT, trigger=when(LAMP), step=on(OTHER)), TIMED],
}
SILENT = {
    "the same event has switched it on already": [UNLESS_FLAG, changer(delay(60), on(FLAG), on(LAMP), off(FLAG)), rule("first", MOVES, on(LAMP))],
    "flag raised twice": [UNLESS_FLAG, changer(off(FLAG), on(LAMP), off(FLAG))],
    "device as the flag": [watcher(state(PUMP, "off")), changer(on(PUMP), on(LAMP), off(PUMP))],
    "flag is one of two ways in": [watcher({"or": [state(FLAG, "off"), state(OTHER, "on")]}), FLAGGED],
    "parent and a for": [watcher(NO_PARENT, trigger=when(LAMP, "on", for_=3600)), TIMED],
    "start of Home Assistant": [watcher(NO_PARENT), changer(on(LAMP), trigger={"trigger": "homeassistant", "event": "start"})],
    "delay before lifting": [UNLESS_FLAG, changer(on(FLAG), on(LAMP), delay(2), off(FLAG))],
    "wait before lifting": [UNLESS_FLAG, changer(on(FLAG), on(LAMP), until_state(LAMP, "on"), off(FLAG))],
    "helper between": [watcher(state(FLAG, "off"), trigger=when(OTHER, "on")), changer(on(FLAG), on(OTHER), off(FLAG))],
    "flag is not tested": [watcher(), FLAGGED],
    "flag only chooses the work": [watcher(step=if_(state(FLAG, "off"), NOTIFY, else_=[on(PUMP)])), FLAGGED],
    "other change": [watcher(state(FLAG, "off"), trigger=when(LAMP, "off")), FLAGGED],
    "watcher with a for": [watcher(state(FLAG, "off"), trigger=when(LAMP, "on", for_=3600)), FLAGGED],
    "watcher switched on and off": [watcher(), changer(on(WATCHER), on(LAMP), off(WATCHER))],
    "flag in either branch": [UNLESS_FLAG, changer(if_(state(OTHER, "on"), on(FLAG), on(LAMP), else_=[off(FLAG)]))],
    "second guard holds": [watcher(state(FLAG, "off"), "{{ trigger.to_state.context.parent_id is none }}"), FLAGGED],
    "second flag stays": [watcher(state(FLAG, "off"), state(OTHER, "off")), changer(on(OTHER), on(FLAG), on(LAMP), off(FLAG))],
    "flag must have been off a while": [watcher(state(FLAG, "off", **{"for": 5})), FLAGGED],
    "other brightness": [watcher(NO_PARENT, state(LAMP, 255, attribute="brightness")), changer(on(LAMP, brightness=10), trigger=EVENING)],
    "vague watcher": [watcher(state(FLAG, "off"), VAGUE), FLAGGED],
    "run with a parent": [watcher(NO_PARENT), changer(on(LAMP))],
    "asks for a user": [watcher("{{ trigger.to_state.context.user_id is not none and trigger.to_state.context.parent_id is none }}"), TIMED],
    "asks for a parent": [watcher("{{ trigger.to_state.context.parent_id is not none }}"), TIMED],
    "vague beside the parent": [watcher(NO_PARENT, VAGUE), TIMED],
    "clock with a flag": [watcher(NO_PARENT, state(FLAG, "off")), changer(on(FLAG), on(LAMP), delay(5), off(FLAG), trigger=EVENING)],
    "clock switches the watcher off": [watcher(NO_PARENT), changer(off(WATCHER), on(LAMP), delay(5), on(WATCHER), trigger=EVENING)],
    "outside the watcher's hours": [watcher(NO_PARENT, {"condition": "time", "after": "22:00:00"}), TIMED],
    "own echo": [watcher(NO_PARENT, step=on(LAMP, brightness=200)), TIMED],
    "mirror": [watcher(NO_PARENT, step=on(PUMP)), rule("back", when(PUMP, "on"), on(LAMP), only_if=[NO_PARENT]), TIMED],
}
# fmt: on


@pytest.mark.parametrize(**table(warning=WARNINGS, silent=SILENT))
async def test_guards(lab, verdict, parts):
    assert await judged(lab, "ineffective_guard", *parts) == verdict
