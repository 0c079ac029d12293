"""Holds that cut each other short, and the everyday patterns that resemble them."""

# ruff: noqa: E501  (one case to a line)

from pathlib import Path
from shutil import copytree

from homeassistant.components import automation
from homeassistant.helpers import area_registry, device_registry, entity_registry
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from .build import LAMP, do, event, fired, if_, number, off, on, rule, state, toggle, when
from .timed import (
    DOOR,
    FLAG,
    MOTION,
    STAIRS,
    SUNSET,
    TIMER,
    at,
    call,
    crosses,
    delay,
    finished,
    judged,
    paired,
    table,
    template,
    timed,
    until,
    until_state,
    waiting,
    with_timer,
)

DAMP, DARK = "sensor.damp", number("sensor.lux", below=20)
MOVES, STILL = when(MOTION, "on"), when(MOTION, "off", for_=120)
GROUP = {"binary_sensor": [{"platform": "group", "name": "Both", "entities": [MOTION, DOOR]}]}
HOLD = [on(LAMP), delay(180), off(LAMP)]
SCENES = {"scene": [{"name": "lit", "entities": {LAMP: "on"}}, {"name": "dark", "entities": {LAMP: "off"}}]}


def blueprint(name, sensor, target=None):
    inputs = {"motion_entity": sensor, "light_target": target or {"entity_id": LAMP}}
    return {"id": name, "alias": name, "use_blueprint": {"path": "own/motion_light.yaml", "input": inputs}}


def purpose(name, entity_id, **options):
    return {"trigger": name, "target": {"entity_id": entity_id}, "options": options}


def script(mode, *steps):
    return {"script": {"hold": {"mode": mode, "sequence": list(steps or HOLD)}}}


def both_ways(name, begins, ends, *first, **extra):
    return rule(
        name,
        [begins | {"id": "on"}, ends | {"id": "off"}],
        if_(fired("on"), on(LAMP), *first, else_=[off(LAMP)]),
        **extra,
    )


def cancelling(timer="timer.long"):
    """Motion cancels a timer, and its end starts it."""
    return [
        rule("moves", MOVES, on(LAMP), do(timer, "cancel")),
        rule("still", when(MOTION, "off"), do(timer, "start")),
        rule("ends", finished(timer), off(LAMP)),
    ]


@pytest.fixture(autouse=True)
def home(hass):
    copytree(Path(automation.__file__).parent / "blueprints", hass.config.path("blueprints/automation/own"))
    for entity_id, attributes in {
        MOTION: {"device_class": "motion"},
        DOOR: {"device_class": "door"},
        "binary_sensor.washing": {"device_class": "running"},
        "sensor.load": {"unit_of_measurement": "W"},
    }.items():
        hass.states.async_set(entity_id, "0" if "load" in entity_id else "off", attributes)


# fmt: off
WARNINGS = {
    "one of three sensors is forgotten": [rule("on", when([MOTION, STAIRS, DOOR], "on"), on(LAMP)), rule("off", when([MOTION, STAIRS, DOOR], "off"), off(LAMP), only_if=[state(MOTION, "off"), state(STAIRS, "off")])],
    "a third switches off much later": [waiting(), timed(), rule("third", when([DOOR, MOTION], "on", for_=7200), off(LAMP))],
    "a third's timer ends much later": [waiting(), timed(), rule("third", when([DOOR, MOTION], "on"), do("timer.long", "start")), rule("ends", finished("timer.long"), off(LAMP))],
    "a third cancels on another change": [waiting(), with_timer("a", DOOR, TIMER), rule("third", when(MOTION, "unavailable"), do(TIMER, "cancel"))],
    "timer with a templated duration": [with_timer("a", DOOR, TIMER, duration="{{ states('input_number.a') }}"), waiting()],
    "delay ends a wait": [waiting(), timed()],
    "two delays": [timed(), timed("long", MOVES, 1200)],
    "two equal delays": [timed(), timed("same", MOVES)],
    "blueprint twice": [blueprint("a", MOTION), blueprint("b", STAIRS)],
    "blueprint and door": [blueprint("a", MOTION), timed()],
    "pair and door": [paired(MOVES, STILL), timed()],
    "trigger ids": [both_ways("both", MOVES, STILL), timed()],
    "two sensors in one pair": [paired(when([MOTION, STAIRS], "on"), when([MOTION, STAIRS], "off", for_=120))],
    "purpose triggers": [paired(purpose("motion.detected", MOTION), purpose("motion.cleared", MOTION, **{"for": "00:02:00"})), timed(trigger=purpose("door.opened", DOOR))],
    "from only": [paired(when(MOTION, from_="off"), when(MOTION, from_="on", for_=120)), timed()],
    "template trigger for the door": [waiting(), timed(trigger=template(f"is_state('{DOOR}', 'on')"))],
    "template triggers for the pair": [paired(template(f"is_state('{MOTION}', 'on')"), template(f"is_state('{MOTION}', 'off')")), timed()],
    "wait_template": [waiting(wait=until_state(MOTION, "off")), timed()],
    "long timeout": [waiting(wait=until(STILL, timeout=3600)), timed()],
    "templated delay": [waiting(), timed(seconds="{{ states('input_number.seconds') | int(60) }}")],
    "humidity": [paired(crosses(DAMP, above=70), crosses(DAMP, below=60)), timed()],
    "own timers": [with_timer("a", DOOR, TIMER), with_timer("b", MOTION, "timer.long")],
    "timer goes idle": [with_timer("a", DOOR, TIMER, when(TIMER, "idle")), waiting()],
    "timer with a duration": [with_timer("a", DOOR, "timer.blink", duration=300), waiting()],
    "motion cancels its timer": [cancelling(), timed()],
    "scenes": [SCENES, waiting(), rule("door", when(DOOR, "on"), on("scene.lit"), delay(180), on("scene.dark"))],
    "script": [script("single"), waiting(), rule("door", when(DOOR, "on"), call("hold"))],
    "started script": [script("restart"), waiting(), rule("door", when(DOOR, "on"), on("script.hold"))],
    "shared parallel script": [script("parallel"), rule("a", MOVES, call("hold")), rule("b", when(DOOR, "on"), call("hold"))],
    "parallel runs": [timed(trigger=when([DOOR, MOTION], "on"), mode="parallel")],
    "both in the dark": [waiting(only_if=DARK), timed(only_if=DARK)],
    "both respect an override": [waiting(only_if=state(FLAG, "off")), timed(last=[state(FLAG, "off")])],
    "door only if it is off": [waiting(), timed(only_if=state(LAMP, "off"))],
    "button": [waiting(), timed(trigger=event("button"))],
    "clock": [waiting(), timed(trigger=at("19:00:00"))],
    "arrival": [waiting(), timed(trigger=when("person.ann", "home"))],
    "dims before off": [waiting(), timed(last=[on(LAMP, brightness=10), delay(20)])],
}
NOTES = {
    "author has named a third sensor": [rule("on", when([MOTION, STAIRS, DOOR], "on"), on(LAMP)), rule("off", when([MOTION, STAIRS, DOOR], "off"), if_(state(DOOR, "off"), off(LAMP)))],
    "author has named the sensor, in the dark": [rule("on", when([MOTION, STAIRS], "on"), on(LAMP)), rule("off", when([MOTION, STAIRS], "off"), off(LAMP), only_if=[state(MOTION, "off"), DARK])],
    "looks at the sensor": [waiting(), timed(last=[state(MOTION, "off")])],
    "a third keeps a flag for the sensor": [paired(MOVES, STILL, lamp=FLAG, name="flag"), waiting(), timed(last=[state(FLAG, "off")])],
    "a third cancels the timer": [waiting(), with_timer("a", DOOR, TIMER), rule("third", MOVES, do(TIMER, "cancel"))],
    "author has named the sensor": [rule("on", when([MOTION, STAIRS], "on"), on(LAMP)), rule("off", when([MOTION, STAIRS], "off", for_=60), off(LAMP), only_if=state(MOTION, "off"))],
    "condition that is not understood": [waiting(), timed(last=[{"condition": "template", "value_template": "{{ states.sensor | selectattr('state', 'eq', 'x') | list | count == 0 }}"}])],
}
SILENT = {
    "on after a delay": [waiting(), timed(first=[delay(60)])],
    "off before on": [waiting(), rule("door", when(DOOR, "on"), on(LAMP), delay(180), off(LAMP), on(LAMP))],
    "waits for a flag": [timed(), waiting(wait=until(when(FLAG, "off")))],
    "waits for more motion": [timed(), waiting(wait=until(when(STAIRS, "on")))],
    "waits after a delay": [timed(), rule("a", MOVES, on(LAMP), delay(600), until(STILL), off(LAMP))],
    "on when it clears": [timed(), paired(when(MOTION, "off"), when(MOTION, "off", for_=600))],
    "on at any change": [timed(), paired(when(MOTION), STILL)],
    "off at any change": [timed(), paired(MOVES, when(MOTION, for_=600))],
    "off waits for something else": [timed(), rule("a", MOVES, on(LAMP)), rule("b", STILL, until(event("button")), off(LAMP))],
    "timer's end waits": [waiting(), rule("a", when(DOOR, "on"), on(LAMP), do(TIMER, "start")), rule("b", finished(TIMER), delay(600), off(LAMP))],
    "timer starts late": [waiting(), rule("a", when(DOOR, "on"), on(LAMP), delay(600), do(TIMER, "start")), rule("b", finished(TIMER), off(LAMP))],
    "timer long idle": [waiting(), with_timer("a", DOOR, TIMER, when(TIMER, "idle", for_=600))],
    "another sensor starts the timer": [timed(), rule("a", MOVES, on(LAMP), do(TIMER, "cancel")), rule("b", when(STAIRS, "off"), do(TIMER, "start")), rule("c", finished(TIMER), off(LAMP))],
    "templated for at the start": [waiting(), timed(trigger=when(DOOR, "on", for_="{{ states('input_number.a') }}"))],
    "waits for the sensor": [waiting(), timed(last=[until_state(MOTION, "off")])],
    "each looks at the other": [timed("a", MOVES, last=[state(DOOR, "off", **{"for": 180})]), timed(last=[state(MOTION, "off")])],
    "looks at a group": [GROUP, timed("a", MOVES, last=[state("binary_sensor.both", "off")]), timed(last=[state("binary_sensor.both", "off")])],
    "looks at the other's flag": [timed("a", MOVES, 1200, first=[on(FLAG)], last=[off(FLAG)], only_if=state(LAMP, "off")), timed(last=[state(FLAG, "off")], only_if=state(LAMP, "off"))],
    "one sensor": [waiting(), timed(trigger=MOVES)],
    "a group and its member": [GROUP, waiting(sensor="binary_sensor.both"), timed()],
    "only while it is off": [waiting(only_if=state(LAMP, "off")), timed(only_if=state(LAMP, "off"))],
    "day and night": [waiting(only_if=state(FLAG, "on")), timed(only_if=state(FLAG, "off"))],
    "dark and bright": [waiting(only_if=DARK), timed(only_if=number("sensor.lux", above=100))],
    "clock outside the other's hours": [waiting(only_if={"condition": "time", "after": "22:00:00", "before": "05:00:00"}), timed(trigger=at("12:00:00"))],
    "two clocks": [timed("a", at("06:00:00"), 600), timed("b", at("18:00:00"), 1200)],
    "sun and clock": [timed("a", SUNSET, 600), timed("b", at("03:00:00"), 1200)],
    "pattern and clock": [timed("a", {"trigger": "time_pattern", "minutes": 0}, 300), timed("b", at("03:30:00"), 600)],
    "sunrise and sunset": [timed("a", SUNSET, 600), timed("b", SUNSET | {"event": "sunrise"}, 1200)],
    "sun's state and clock": [timed("a", when("sun.sun", "below_horizon"), 600), timed("b", at("03:00:00"), 1200)],
    "run-on timer and a door that looks": [cancelling(), timed(last=[state(MOTION, "off")])],
    "a third stops the run": [waiting(), timed(only_if=state(LAMP, "off")), rule("third", MOVES, off("automation.door"), on("automation.door"))],
    "off only at its own brightness": [rule("a", MOVES, on(LAMP, brightness=255), until(STILL), state(LAMP, 255, attribute="brightness"), state(DOOR, "off"), off(LAMP)), rule("door", when(DOOR, "on"), on(LAMP, brightness=10), delay(180), state(LAMP, 10, attribute="brightness"), off(LAMP), only_if=state(LAMP, "off"))],
    "shared timer": [with_timer("a", DOOR, TIMER), rule("b", MOVES, on(LAMP), do(TIMER, "start", duration=600))],
    "shared restarting script": [script("restart"), rule("a", MOVES, call("hold")), rule("b", when(DOOR, "on"), call("hold"))],
    "shared queued script": [script("queued"), rule("a", MOVES, call("hold")), rule("b", when(DOOR, "on"), call("hold"))],
    "one restarting automation": [timed(trigger=when([DOOR, MOTION], "on"), mode="restart")],
    "each cancels the other's timer": [rule("a", MOVES, on(LAMP), do(TIMER, "cancel"), do("timer.long", "start")), rule("b", when(DOOR, "on"), on(LAMP), do("timer.long", "cancel"), do(TIMER, "start")), rule("c", [finished(TIMER), finished("timer.long")], off(LAMP))],
    "stops the other automation": [timed("a", MOVES, 1200, first=[off("automation.door")]), timed(only_if=state(LAMP, "off"), last=[state(MOTION, "off")])],
    "stops the other's script": [script("single"), timed("a", MOVES, 1200, first=[off("script.hold")], last=[state("script.hold", "off")]), rule("door", when(DOOR, "on"), on("script.hold"), only_if=state(LAMP, "off"))],
    "switches on again": [rule("a", [MOVES, when(LAMP, "off")], on(LAMP), only_if=state(MOTION, "on")), rule("b", STILL, off(LAMP), only_if=state("automation.door", 0, attribute="current")), timed()],
    "pulse": [waiting(), timed(seconds=2)],
    "short timer": [waiting(), with_timer("a", DOOR, "timer.blink")],
    "short timeout": [timed(), waiting(wait=until(STILL, timeout=5))],
    "on again afterwards": [waiting(), rule("door", when(DOOR, "on"), *HOLD, delay(1), on(LAMP))],
    "off and later on": [waiting(), rule("door", when(DOOR, "on"), off(LAMP), delay(180), on(LAMP))],
    "toggles": [waiting(), rule("door", when(DOOR, "on"), toggle(LAMP), delay(180), toggle(LAMP))],
    "button off": [waiting(), rule("button", event("button"), off(LAMP))],
    "limit on running time": [waiting(), rule("limit", when(LAMP, "on", for_=3600), off(LAMP))],
    "flag pair": [timed(), paired(when(FLAG, "on"), when(FLAG, "off"))],
    "machine that runs": [timed(), paired(when("binary_sensor.washing", "on"), when("binary_sensor.washing", "off"))],
    "power": [timed(), paired(crosses("sensor.load", above=100), crosses("sensor.load", below=5))],
    "thermostat": [timed(), paired(crosses("sensor.heat", below=18), crosses("sensor.heat", above=21))],
    "ranges that overlap": [timed(), paired(crosses(DAMP, above=60), crosses(DAMP, below=70))],
    "helper is held": [waiting(lamp=FLAG), timed(lamp=FLAG)],
    "both templated": [timed("a", MOVES, "{{ states('input_number.a') }}"), timed(seconds="{{ states('input_number.a') }}")],
    "templated for": [timed(), paired(MOVES, when(MOTION, "off", for_="{{ states('input_number.a') }}"))],
    "a third switches off first": [waiting(), timed(), rule("third", when([DOOR, MOTION], "on", for_=5), off(LAMP))],
    "a third's timer ends first": [waiting(), timed(), rule("third", when([DOOR, MOTION], "on"), do("timer.blink", "start")), rule("ends", finished("timer.blink"), off(LAMP))],
    "its own run hides the end": [timed(), both_ways("both", MOVES, when(MOTION, "off"), delay(600))],
    "its other trigger comes first": [timed(), rule("a", [MOVES | {"id": "x"}, MOVES], if_(fired("x"), delay(5), else_=HOLD))],
}
# fmt: on


@pytest.mark.parametrize(**table(warning=WARNINGS, note=NOTES, silent=SILENT))
async def test_holds(lab, verdict, parts):
    assert await judged(lab, "cut_short", *parts) == verdict


async def test_device_triggers_and_an_area(lab, hass):
    entry, registry = MockConfigEntry(), entity_registry.async_get(hass)
    entry.add_to_hass(hass)
    device = device_registry.async_get(hass).async_get_or_create(
        config_entry_id=entry.entry_id, identifiers={("test", "a")}
    )
    sensor = registry.async_get_or_create(
        "binary_sensor", "test", "a", device_id=device.id, original_device_class="motion"
    )
    area = area_registry.async_get(hass).async_create("Hall")
    for name in "ab":
        registry.async_update_entity(
            registry.async_get_or_create("light", "test", name).entity_id, area_id=area.id
        )
        hass.states.async_set(f"light.test_{name}", "off")
    trigger = {"trigger": "device", "domain": "binary_sensor", "device_id": device.id, "entity_id": sensor.id}
    pair = paired(trigger | {"type": "motion"}, trigger | {"type": "no_motion"}, lamp="light.test_a")
    assert await judged(lab, "cut_short", pair, blueprint("a", STAIRS, {"area_id": area.id})) == "warning"
    assert lab.report.findings[0].extent.entities == ("light.test_a",)
