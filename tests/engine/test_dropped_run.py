"""Runs and calls that mode single throws away."""

# ruff: noqa: E501  (one case to a line)

import pytest

from .build import LAMP, NOTIFY, do, event, fired, if_, off, on, rule, state, toggle, when
from .timed import (
    DOOR,
    FLAG,
    MOTION,
    PUMP,
    SUNSET,
    TIMER,
    at,
    call,
    crosses,
    delay,
    finished,
    judged,
    side_by_side,
    table,
    template,
    until,
    until_state,
)

OPENS, SHUTS = when(DOOR, "on"), when(DOOR, "off")
SLOW = [on(LAMP), delay(600), off(LAMP)]
VAGUE = {"condition": "template", "value_template": "{{ states.sensor | list | count > 3 }}"}
START = {"trigger": "homeassistant", "event": "start"}


def jobs(first, second, steps=SLOW, other=(NOTIFY,), **extra):
    """Each trigger has work of its own."""
    options = [
        {"conditions": fired(name), "sequence": list(each)} for name, each in (("a", steps), ("b", other))
    ]
    return [rule("jobs", [first | {"id": "a"}, second | {"id": "b"}], {"choose": options}, **extra)]


def say(*steps, **extra):
    message = {"action": "notify.phone", "data": {"message": "{{ text }}"}}
    return {"script": {"say": {"sequence": list(steps) or [delay(2), message]} | extra}}


def callers(first=OPENS, second=OPENS, one="Hello", other="Shoes off", **extra):
    return [rule("a", first, call("say", text=one)), rule("b", second, call("say", text=other), **extra)]


def start(text):
    return on("script.say", variables={"text": text})


def pattern(**parts):
    return {"trigger": "time_pattern"} | parts


def zone(way):
    return {"trigger": "zone", "entity_id": "person.ann", "zone": "zone.home", "event": way}


def calendar(way, offset="00:00:00"):
    return {"trigger": "calendar", "entity_id": "calendar.bins", "event": way, "offset": offset}


# fmt: off
# Each pair looks alike, and is not bound to fire together.
APART = {
    "sunrise and sunset": (SUNSET, SUNSET | {"event": "sunrise"}),
    "offsets of the sun": (SUNSET, SUNSET | {"offset": "02:00:00"}),
    "times": (at("06:00:00"), at("18:00:00")),
    "time helpers": (at("input_datetime.a"), at("input_datetime.b")),
    "offsets of a helper": (at({"entity_id": "sensor.alarm", "offset": "-01:00:00"}), at("sensor.alarm")),
    "weekdays": (at("06:00:00", weekday="mon"), at("06:00:00", weekday="tue")),
    "patterns": (pattern(minutes=0), pattern(minutes=30)),
    "buttons": (event("remote", button=1), event("remote", button=2)),
    "nested event data": (event("remote", args={"press": 1}), event("remote", args={"press": 2})),
    "states": (OPENS, SHUTS),
    "attributes": (when("climate.a", attribute="temperature"), when("climate.a", attribute="fan_mode")),
    "zones": (zone("enter"), zone("leave")),
    "calendar": (calendar("start"), calendar("end")),
    "offsets of a calendar": (calendar("start"), calendar("start", "-02:00:00")),
    "start and shutdown": (START, START | {"event": "shutdown"}),
    "templates": (template("states.light | list | count > 3"), template("states.light | list | count < 2")),
    "tags": ({"trigger": "tag", "tag_id": "a"}, {"trigger": "tag", "tag_id": "b"}),
    "timers": (finished(TIMER), finished("timer.long")),
    "thresholds": (crosses("sensor.heat", above=25), crosses("sensor.heat", above=30)),
    "ranges": (crosses("sensor.heat", above=25), crosses("sensor.heat", below=20)),
}
WARNINGS = {
    "second call has no step after its wait": [say({"repeat": {"for_each": "{{ text }}", "sequence": [NOTIFY, delay(8)]}}), callers(one=["a", "b"], other=["c"])],
    "another message": jobs(OPENS, OPENS, [NOTIFY | {"data": {"message": "Bye"}}, *SLOW]),
    "own flag and a brief delay": jobs(OPENS, when(FLAG, "on"), [on(FLAG), delay(1), off(LAMP)]),
    "closing wait": jobs(OPENS, SHUTS, [on(LAMP), until(SHUTS)]),
    "one caller on any change": [say(), callers(OPENS, when(DOOR))],
    "the other caller on any change": [say(), callers(when(DOOR), OPENS)],
    "waits for its other trigger": jobs(OPENS, SHUTS, [on(LAMP), until(SHUTS), off(LAMP)]),
    "waits for its other trigger by template": jobs(OPENS, SHUTS, [on(LAMP), until_state(DOOR, "off"), off(LAMP)]),
    "left open": jobs(OPENS, when(DOOR, "on", for_=300)),
    "one change": jobs(OPENS, OPENS),
    "next time of day": jobs(at("06:00:00"), at("06:05:00")),
    "over midnight": jobs(at("23:58:00"), at("00:02:00")),
    "own flag": jobs(OPENS, when(FLAG, "on"), [on(FLAG), *SLOW]),
    "own device": jobs(OPENS, when(LAMP, "on")),
    "own timer": jobs(OPENS, finished(TIMER), [do(TIMER, "start"), *SLOW]),
    "clock and flag": jobs(at("06:00:00"), when(FLAG, "on"), [on(FLAG)]),
    "sun and flag": jobs(SUNSET, when(FLAG, "on"), [on(FLAG)]),
    "pattern and flag": jobs(pattern(minutes=5), when(FLAG, "on"), [on(FLAG)]),
    "logged as an error": jobs(OPENS, OPENS, max_exceeded="error"),
    "two callers": [say(), callers()],
    "callers at one time": [say(), callers(at("06:00:00"), at("06:00:00"))],
    "callers at sunset": [say(), callers(SUNSET, SUNSET)],
    "started twice": [say(), rule("a", OPENS, start("a"), start("b"))],
    "parallel calls in a choice": [say(), rule("a", OPENS, if_(state(FLAG, "on"), side_by_side(call("say", text="a"), call("say", text="b"))))],
    "started for each": [say(), rule("a", OPENS, {"repeat": {"for_each": ["a", "b"], "sequence": [start("{{ repeat.item }}")]}})],
}
NOTES = {
    "vague condition": jobs(OPENS, OPENS, other=[VAGUE, NOTIFY]),
    "vague caller": [say(), callers(only_if=VAGUE)],
    "started twice after a wait": [say(), rule("a", OPENS, delay(5), start("a"), start("b"))],
}
SILENT = {
    "the same message": jobs(OPENS, OPENS, [NOTIFY, *SLOW]),
    "waits for its own change": jobs(OPENS, when(LAMP, "on"), [on(LAMP), until(when(LAMP, "on"), timeout=60), off(PUMP)]),
    "template may hold already": jobs(OPENS, when(FLAG, "on"), [on(FLAG), until_state(PUMP, "on", timeout=60), off(LAMP)]),
    "own device and a templated delay": jobs(OPENS, when(LAMP, "on"), [on(LAMP), delay("{{ states('input_number.a') }}"), off(PUMP)]),
    "clock and flag after a delay": jobs(at("06:00:00"), when(FLAG, "on"), [delay(5), on(FLAG)]),
    "clock and flag after a device": jobs(at("06:00:00"), when(FLAG, "on"), [on(LAMP), on(FLAG)]),
    "another hears the flag": [jobs(at("06:00:00"), SHUTS, [on(FLAG)]), rule("b", when(FLAG, "on"), NOTIFY)],
    "second wait": jobs(OPENS, SHUTS, [until(when(MOTION, "on"), timeout=5, continue_on_timeout=False), until(SHUTS), off(LAMP)]),
    "templated for": jobs(OPENS, when(DOOR, "on", for_="{{ states('input_number.a') }}")),
    "own timer and a wait": jobs(OPENS, finished(TIMER), [do(TIMER, "start"), until(SHUTS, timeout=600), off(LAMP)]),
    "steps of both": [rule("a", [OPENS, when(DOOR, "on", for_=60)], delay(600), NOTIFY)],
    "first caller comes later": [say(), rule("a", OPENS, delay(10), call("say", text="a")), rule("b", OPENS, call("say", text="b"))],
    "second caller stops it": [say(), rule("a", OPENS, start("a")), rule("b", OPENS, off("script.say"), start("b"))],
    "values that cannot be read": [say(), callers(one="{{ states.light | list }}", other="{{ states.light | list }} ")],
    **{f"own {name}": jobs(*pair) for name, pair in APART.items()},
    **{f"callers' {name}": [say(), callers(*pair)] for name, pair in APART.items()},
    **{f"automation in mode {mode}": jobs(OPENS, OPENS, mode=mode) for mode in ("restart", "queued", "parallel")},
    **{f"script in mode {mode}": [say(mode=mode), callers()] for mode in ("restart", "queued", "parallel")},
    "silent": jobs(OPENS, OPENS, max_exceeded="silent"),
    "silent in capitals": jobs(OPENS, OPENS, max_exceeded="SILENT"),
    "silent script": [say(max_exceeded="silent"), callers()],
    "cool-down": jobs(OPENS, when(DOOR, "on", for_=60), [on(LAMP), delay(600)]),
    "script's cool-down": [say(NOTIFY, delay(60)), callers()],
    "script that does not wait": [say(NOTIFY), callers()],
    "script that may not wait": [say(until_state(FLAG, "off"), NOTIFY), callers()],
    "script with a delay of nothing": [say(delay(0), NOTIFY), callers()],
    "same values": [say(), callers(other="Hello")],
    "same template": [say(), callers(one="{{ states('sensor.a') }}", other="{{ states('sensor.a') }}")],
    "callers exclude each other": [say(), rule("a", OPENS, call("say", text="a"), only_if=state(FLAG, "on")), rule("b", OPENS, call("say", text="b"), only_if=state(FLAG, "off"))],
    "caller asks whether it runs": [say(), callers(only_if=state("script.say", "off"))],
    "caller stops it first": [say(), rule("a", OPENS, start("a"), off("script.say"), start("b"))],
    "caller waits for it": [say(), rule("a", OPENS, start("a"), until_state("script.say", "off"), start("b"))],
    "caller comes later": [say(), rule("a", OPENS, call("say", text="a")), rule("b", OPENS, delay(10), call("say", text="b"))],
    "called in turn": [say(), rule("a", OPENS, call("say", text="a"), call("say", text="b"))],
    "same work": jobs(OPENS, OPENS, other=[on(LAMP)]),
    "takes its trigger back": jobs(when(FLAG, "on"), when(FLAG, "on", for_=60), [off(FLAG), *SLOW]),
    "own timer is cancelled": jobs(OPENS, finished(TIMER), [do(TIMER, "start"), do(TIMER, "cancel"), *SLOW]),
    "only without an earlier flag": jobs(OPENS, when(LAMP, "on"), [on(FLAG), if_(state(PUMP, "on"), *SLOW)], [state(FLAG, "off"), NOTIFY]),
    "echo": jobs(when(PUMP, "on"), when(LAMP, "on"), other=[on(PUMP)]),
    "delay is over": jobs(OPENS, when(DOOR, "on", for_=900)),
    "quick one comes first": jobs(OPENS, OPENS, [NOTIFY], SLOW),
    "wait is over": jobs(OPENS, when(DOOR, "off", for_=60), [until(SHUTS), off(LAMP)]),
    "wait has a timeout": jobs(OPENS, SHUTS, [until(SHUTS, timeout=5), off(LAMP)]),
    "wait for something else": jobs(OPENS, SHUTS, [until(when(MOTION, "off")), off(LAMP)]),
    "wait that another trigger ends": jobs(OPENS, SHUTS, [until(SHUTS, template("states.light | list | count > 3")), off(LAMP)]),
    "state and flag": jobs(OPENS, when(FLAG, "on"), [on(FLAG)]),
    "clock and device": jobs(at("06:00:00"), when(LAMP, "on"), [on(LAMP)]),
    "clock and flag that must last": jobs(at("06:00:00"), when(FLAG, "on", for_=60), [on(FLAG)]),
    "own device that must last": jobs(OPENS, when(LAMP, "on", for_=3600)),
    "own timer outlasts the run": jobs(OPENS, finished("timer.long"), [do("timer.long", "start"), *SLOW]),
    "device may answer later": jobs(OPENS, when(LAMP, "on"), [on(LAMP), delay(1), off(PUMP)]),
    "flag after the delay": jobs(OPENS, when(FLAG, "on"), [delay(5), on(FLAG)]),
    "toggle": jobs(OPENS, when(FLAG, "on"), [toggle(FLAG), *SLOW]),
    "only by hand": jobs(OPENS, when(LAMP, "on"), other=[{"condition": "template", "value_template": "{{ trigger.to_state.context.parent_id is none }}"}, NOTIFY]),
    "only without its flag": jobs(OPENS, when(LAMP, "on"), [on(FLAG), *SLOW, off(FLAG)], [state(FLAG, "off"), NOTIFY]),
    "only while its lamp is off": jobs(OPENS, when(DOOR, "on", for_=300), [state(LAMP, "off"), *SLOW], [state(LAMP, "off"), NOTIFY]),
    "only without its flag, later": jobs(OPENS, when(DOOR, "on", for_=300), [on(FLAG), *SLOW, off(FLAG)], [state(FLAG, "off"), NOTIFY]),
    "started script waits": [say(), jobs(OPENS, OPENS, [start("a"), on(LAMP)])],
    "times on other days": jobs(at("06:00:00", weekday="mon"), at("06:05:00", weekday="tue")),
    "templated delay": jobs(OPENS, when(DOOR, "on", for_=300), [delay("{{ states('input_number.a') }}"), off(LAMP)]),
}
# fmt: on


@pytest.mark.parametrize(**table(warning=WARNINGS, note=NOTES, silent=SILENT))
async def test_runs(lab, verdict, parts):
    assert await judged(lab, "dropped_run", *parts) == verdict
