"""Each shortcut gives what the long way does."""

from dataclasses import fields, is_dataclass
from itertools import product
from random import Random

from homeassistant.helpers import config_validation as cv
import probatio
import pytest

from custom_components.automationscheck.engine.budget import Budget
from custom_components.automationscheck.engine.checks.between import conflict, stale_after_delay
from custom_components.automationscheck.engine.checks.time import cut_short
from custom_components.automationscheck.engine.domains.actions import ACTIONS
from custom_components.automationscheck.engine.logic.formulas import Formula
from custom_components.automationscheck.engine.model.home import Entity, Home, Routine
from custom_components.automationscheck.engine.model.inventory import ACTION, Action, Inventory
from custom_components.automationscheck.engine.model.stand_ins import stand_in
from custom_components.automationscheck.engine.read import conditions, triggers
from custom_components.automationscheck.engine.read.scope import seconds
from custom_components.automationscheck.engine.read.shelf import Shelf
from custom_components.automationscheck.engine.read.steps import table
from custom_components.automationscheck.engine.runner import check
from custom_components.automationscheck.engine.syntax.nodes import Node

from ..judge import timed_homes
from ..judge.generate import generate
from .build import GATE, LAMP, do, event, if_, number, off, on, rule, state, when
from .test_incremental import told

ENTITIES = {
    **{f"{domain}.plain": Entity() for domain in (*ACTIONS, "binary_sensor", "event", "sensor")},
    "binary_sensor.gate": Entity(),
    "cover.fixed": Entity(features=0),
    "group.lights": Entity(members=("light.plain", LAMP)),
    "input_select.mode": Entity(options=("on", "*", "20.0", "input_text.plain")),
    "light.all": Entity(members=("light.plain", "light.gone")),
    "light.ring": Entity(members=("light.ring",)),
    "light.wrapped": Entity(stand_in=stand_in("light.wrapped", "switch.plain")),
    "sensor.number": Entity(numeric=True),
    "sun.sun": Entity(),
    LAMP: Entity(),
}
NAMED = [*ENTITIES, "light.gone", "Light.Plain", f"light.plain, {LAMP}", [LAMP], [LAMP, "light.plain"], []]
STATES = ["on", "off", "On", "*", "20.0", "above_horizon", "input_text.plain", "unknown", None, ["on"], True]
BOUNDS = [{}, {"above": 1}, {"below": 2.5}, {"above": 1, "below": 2}, {"above": 2, "below": 1}]
BOUNDS += [{"above": "sensor.number"}, {"above": "3"}, {"above": 1, "attribute": "level"}]
REGISTERED = {f"{domain}.{name}": Action(domain) for domain, names in ACTIONS.items() for name in names} | {
    "cover.open_cover": Action("cover", features=(1,)),
    "remote.turn_on": Action("remote", response="only"),
    "siren.turn_on": Action("switch"),
}
del REGISTERED["valve.open_valve"]


def home_of(automations, scripts=None, entities=ENTITIES):
    return Home(
        tuple(Routine(f"automation.r{n}", f"R{n}", f"r{n}", config) for n, config in enumerate(automations)),
        tuple(Routine(f"script.{key}", key, key, config) for key, config in (scripts or {}).items()),
        entities=entities,
        inventory=Inventory(frozenset({ACTION, "entity_id"}), actions=REGISTERED),
    )


def spelt_out(value):
    """In a form that can be compared, since formulas and the parts of a behaviour equal only themselves."""
    if isinstance(value, Formula):
        names = ("firings", "var", "values", "numeric", "left", "relation", "right", "parts")
        return type(value), [spelt_out(getattr(value, name, None)) for name in names]
    if isinstance(value, (Node, Routine)):
        return getattr(value, "path", None) or value.entity_id
    if is_dataclass(value):
        return [spelt_out(getattr(value, field.name)) for field in fields(value) if field.compare]
    if isinstance(value, dict):
        return {key: spelt_out(item) for key, item in value.items()}
    return list(map(spelt_out, value)) if isinstance(value, (list, tuple)) else value


def assert_read_alike(monkeypatch, module, shortcut, home):
    def read():
        found = Shelf().read(home, (*home.automations, *home.scripts), budget := Budget())
        assert not found.skipped
        return found.behaviours, budget.spent

    taken, real = [], getattr(module, shortcut)
    monkeypatch.setattr(module, shortcut, lambda *args: taken.append(real(*args)) or taken[-1])
    short, work = read()
    monkeypatch.setattr(module, shortcut, lambda *_: None)
    long, same_work = read()
    for one, other in zip(short, long, strict=True):
        assert spelt_out(one) == spelt_out(other), one.routine.config
    assert work == same_work
    assert any(taken) and not all(taken)


def test_plain_triggers(monkeypatch):
    filters = [{key: value} for key in ("to", "from", "not_to", "not_from") for value in STATES]
    filters += [{one: "on", other: "off"} for one, other in product(("from", "not_from"), ("to", "not_to"))]
    filters += [{}, {"from": "on", "to": "on"}, {"to": "on", "for": 5}, {"to": "on", "attribute": "level"}]
    written = [{"trigger": "state", **each} for each in filters]
    written += [{"platform": "numeric_state", **each} for each in BOUNDS]
    rules = [rule("a", each | {"entity_id": named}, on(LAMP)) for each, named in product(written, NAMED)]
    assert_read_alike(monkeypatch, triggers, "plain_trigger", home_of(rules))


def test_plain_conditions(monkeypatch):
    tests = [state(named, value) for named, value in product(NAMED, STATES)]
    tests += [number(named, **bounds) for named, bounds in product(NAMED, BOUNDS)]
    tests += [state(LAMP, "on", **{key: value}) for key, value in (("for", 5), ("attribute", "level"))]
    rules = [
        rule("a", GATE, on(LAMP), {"not": [test]}, on("input_boolean.plain"), test, only_if=test)
        for test in tests
    ]
    assert_read_alike(monkeypatch, conditions, "plain_condition", home_of(rules))


@pytest.mark.parametrize("heard", [GATE, event("call_service")])
def test_plain_calls(monkeypatch, heard):
    calls = [do(f"{domain}.plain", name) for domain, names in ACTIONS.items() for name in names]
    calls += [{"service": "light.turn_on", "target": {"entity_id": named}} for named in NAMED]
    calls += [do("cover.fixed", "open_cover"), on(LAMP, brightness=0), on("light.{{ name }}")]
    extras = {
        "alias": "{{ x }}",
        "continue_on_error": True,
        "response_variable": "x",
        "entity_id": "light.all",
    }
    calls += [on(LAMP) | {key: value} for key, value in extras.items()]
    calls += [{"action": "light.turn_on", "target": {"entity_id": LAMP, "area_id": "hall"}}]
    later = {"parallel": [{"delay": 5}, {"action": "script.s"}]}
    rules = [
        rule("a", GATE, call, if_({"condition": "time", "after": "10:00"}, later, call)) for call in calls
    ]
    home = home_of([*rules, rule("b", heard)], {"s": {"sequence": [off(LAMP)]}})
    if heard is GATE:
        assert_read_alike(monkeypatch, table, "plain_call", home)
    else:
        behaviours = Shelf().read(home, home.automations, Budget()).behaviours
        assert all(len(each.signals) >= len(each.steps) for each in behaviours)


@pytest.mark.parametrize(
    "duration",
    [{}, {"minutes": 2, "seconds": 1}, {"days": 10**10}, {"hours": -1}, {"weeks": 1}, {"milliseconds": True}],
)
def test_durations_in_whole_units(duration):
    try:
        expected = cv.time_period_dict(duration).total_seconds()
    except probatio.Invalid, OverflowError:
        expected = None
    assert seconds(duration) == expected


def neighbours(seed):
    """Automations that hear each other's triggers only through a group, a wildcard or `state_changed`."""
    rng = Random(seed)
    heard = [when(each, to) for each in ("light.plain", "group.lights", "fan.plain") for to in ("on", "off")]
    heard += [{"trigger": "mqtt", "topic": topic} for topic in ("a/b", "a/+")] + [event("state_changed")]
    pump, wait = "switch.plain", {"delay": 60}
    bodies = [[on(pump)], [off(pump)], [wait, off(pump)], [on(pump), wait, off(pump)]]
    bodies.append([if_(state("light.plain", "off"), on(pump))])
    return home_of([rule("a", trigger, *rng.choice(bodies)) for trigger in rng.sample(heard, 3)])


def test_no_finding_is_lost_to_a_quick_look_at_an_entity(monkeypatch):
    configs = [generate(seed, rich=False)["config"] for seed in range(20)]
    configs += [timed_homes.generate(seed)["config"] for seed in range(40)]
    homes = [home_of(each["automation"], each["script"], {}) for each in configs]
    homes += map(neighbours, range(600))
    quick = [told(home, check(home)) for home in homes]
    held = tuple(f"{domain}." for domain in cut_short._HELD)
    for module in (conflict, stale_after_delay):
        monkeypatch.setattr(module, "_is_contested", lambda *_: True)
    monkeypatch.setattr(cut_short, "_is_contested", lambda _, entity_id, __: entity_id.startswith(held))
    assert quick == [told(home, check(home)) for home in homes]
    assert {"conflict", "cut_short", "stale_after_delay"} <= {
        finding["type"] for report in quick for finding in report["findings"]
    }
