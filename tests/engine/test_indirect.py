"""Areas, groups, scenes and the editor's forms."""

import attr
from homeassistant.const import EntityCategory
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.automationscheck.engine.checker import check
from custom_components.automationscheck.engine.model.home import Home, Routine

from .build import GATE, LAMP, number, off, on, rule, state, when

WARNING = "warning conflict"


@pytest.fixture
def yard(hass):
    """A lamp, its status light and a gate, on one device. Gives the ids."""
    entry = MockConfigEntry(domain="test")
    entry.add_to_hass(hass)
    floor = fr.async_get(hass).async_create("Outside")
    area = ar.async_get(hass).async_create("Yard", floor_id=floor.floor_id)
    device = dr.async_get(hass).async_get_or_create(
        config_entry_id=entry.entry_id, identifiers={("test", "1")}
    )
    dr.async_get(hass).async_update_device(device.id, area_id=area.id)
    ids, registry = {"device": device.id}, er.async_get(hass)
    for entity_id, extra in (
        (LAMP, {}),
        ("light.status", {"entity_category": EntityCategory.CONFIG}),
        ("binary_sensor.gate", {"original_device_class": "door"}),
        ("sensor.warmth", {"original_device_class": "temperature", "unit_of_measurement": "°C"}),
    ):
        domain, name = entity_id.split(".")
        ids[entity_id] = registry.async_get_or_create(
            domain, "test", name, suggested_object_id=name, device_id=device.id, config_entry=entry, **extra
        ).id
    registry.async_update_entity(LAMP, labels={lr.async_get(hass).async_create("Night").label_id})
    return ids


@pytest.mark.parametrize(
    "target", [{"area_id": "yard"}, {"floor_id": "outside"}, {"label_id": "night"}, "device"]
)
@pytest.mark.parametrize(("lamp", "expected"), [(LAMP, WARNING), ("light.status", "")])
async def test_targets(lab, yard, target, lamp, expected):
    step = {
        "action": "light.turn_off",
        "target": {"device_id": yard["device"]} if target == "device" else target,
    }
    assert await lab.verdict(rule("A", GATE, on(lamp)), rule("B", GATE, step)) == expected


@pytest.mark.parametrize(("excluded", "count"), [("light.other", 1), (LAMP, 0)])
def test_exclude(excluded, count):
    """The oldest supported release rejects `exclude`, so this home is built directly."""
    step = {"action": "light.turn_off", "target": {"area_id": "yard", "exclude": {"entity_id": excluded}}}
    routines = [Routine(f"automation.{n}", n, n, rule(n, GATE, s)) for n, s in (("a", on(LAMP)), ("b", step))]
    home = Home(tuple(routines), targets={("area_id", "yard"): frozenset({LAMP, "light.other"})})
    assert len(check(home).findings) == count


async def test_a_pair_fighting_over_everything_is_one_finding(lab, yard):
    steps = [{"action": f"light.turn_{name}", "entity_id": "all"} for name in ("on", "off")]
    (finding,) = await lab.check(rule("A", GATE, steps[0]), rule("B", GATE, steps[1]))
    assert finding.details["entities"] == ["light.status", LAMP]


@pytest.mark.parametrize(("kind", "expected"), [("opened", WARNING), ("not_opened", "")])
async def test_device_forms(lab, yard, kind, expected):
    def form(entity_id, name):
        domain = entity_id.partition(".")[0]
        return {"device_id": yard["device"], "domain": domain, "entity_id": yard[entity_id], "type": name}

    trigger = form("binary_sensor.gate", kind) | {"trigger": "device"}
    editor = rule("B", trigger, form(LAMP, "turn_off"), only_if=form(LAMP, "is_on") | {"condition": "device"})
    assert await lab.verdict(rule("A", GATE, on(LAMP)), editor) == expected


def purpose(name, **options):
    kind = "condition" if ".is_" in name else "trigger"
    return {kind: name, "target": {"area_id": "yard"}, "options": options}


def above(value, unit=None):
    return {"type": "above", "value": {"number": value} | ({"unit_of_measurement": unit} if unit else {})}


@pytest.mark.parametrize(
    ("plain", "trigger", "expected"),
    [
        (GATE, purpose("door.opened"), WARNING),
        (GATE, purpose("door.closed"), ""),
        (GATE, purpose("window.opened"), ""),
        (GATE, purpose("door.opened", **{"for": "00:01:00"}), ""),
        (
            when("sensor.warmth", "21"),
            purpose("temperature.crossed_threshold", threshold=above(68, "°F")),
            WARNING,
        ),
        (
            when("sensor.warmth", "19"),
            purpose("temperature.crossed_threshold", threshold=above(68, "°F")),
            "",
        ),
    ],
)
async def test_purpose_triggers(lab, yard, plain, trigger, expected):
    assert await lab.verdict(rule("A", plain, on("fan.f")), rule("B", trigger, off("fan.f"))) == expected


@pytest.mark.parametrize(
    ("plain", "condition", "expected"),
    [
        (state(LAMP, "on"), purpose("light.is_on"), WARNING),
        (state(LAMP, "on"), purpose("light.is_off"), ""),
        (
            number(LAMP, attribute="brightness", below=140),
            purpose("light.is_brightness", threshold=above(50)),
            WARNING,
        ),
        (
            number(LAMP, attribute="brightness", below=120),
            purpose("light.is_brightness", threshold=above(50)),
            "",
        ),
    ],
)
async def test_purpose_conditions(lab, yard, plain, condition, expected):
    pair = rule("A", GATE, on("fan.f"), only_if=plain), rule("B", GATE, off("fan.f"), only_if=condition)
    assert await lab.verdict(*pair) == expected


@pytest.mark.parametrize(("command", "expected"), [("lights out", WARNING), ("good night", "")])
def test_an_unknown_trigger_coincides_only_with_its_like(command, expected):
    routines = (
        Routine(
            f"automation.{name}", name, name, rule(name, {"trigger": "voice", "say": text, "id": name}, step)
        )
        for name, text, step in (("a", "lights out", on(LAMP)), ("b", command, off(LAMP)))
    )
    assert bool(check(Home(tuple(routines))).findings) == bool(expected)


GROUPS = {
    "outside": {"entities": ["group.garden", "light.porch"]},
    "garden": {"entities": [LAMP]},
    "ways_in": {"entities": ["binary_sensor.gate", "binary_sensor.door"]},
}


@pytest.mark.parametrize(("lamp", "expected"), [(LAMP, WARNING), ("light.attic", "")])
async def test_nested_groups(lab, lamp, expected):
    step = {"action": "homeassistant.turn_off", "entity_id": "group.outside"}
    assert await lab.verdict(rule("A", GATE, on(lamp)), rule("B", GATE, step), group=GROUPS) == expected


@pytest.mark.parametrize(("to", "expected"), [("on", WARNING), ("off", "")])
async def test_a_member_reaches_triggers_on_its_group(lab, to, expected):
    pair = rule("A", GATE, on(LAMP)), rule("B", when("group.ways_in", to), off(LAMP))
    assert await lab.verdict(*pair, group=GROUPS) == expected


@pytest.mark.parametrize(("needs_all", "expected"), [(True, WARNING), (False, "")])
async def test_a_condition_on_a_group_follows_its_members(lab, needs_all, expected):
    group = {"platform": "group", "name": "Both", "entities": GROUPS["ways_in"]["entities"], "all": needs_all}
    pair = rule("A", GATE, on(LAMP)), rule("B", GATE, off(LAMP), only_if=state("binary_sensor.both", "off"))
    assert await lab.verdict(*pair, binary_sensor=[group]) == expected


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ({"scene": "scene.dim"}, WARNING),
        (on("scene.bright"), ""),
        ({"action": "scene.apply", "data": {"entities": {LAMP: False}}}, WARNING),
    ],
)
async def test_scenes(lab, step, expected):
    scenes = [
        {"name": n, "entities": {LAMP: {"state": "on", "brightness": b}}}
        for n, b in (("Dim", 9), ("Bright", 255))
    ]
    pair = rule("A", GATE, on(LAMP, brightness_pct=100)), rule("B", GATE, step)
    assert await lab.verdict(*pair, scene=scenes) == expected


@pytest.mark.parametrize(("named", "expected"), [("before the split", WARNING), ("another", "")])
async def test_a_device_id_from_before_devices_were_split(hass, lab, yard, named, expected):
    devices = dr.async_get(hass)._devices
    devices[yard["device"]] = attr.evolve(devices[yard["device"]], composite_device_id="before the split")
    step = {"action": "light.turn_off", "target": {"device_id": named}}
    assert await lab.verdict(rule("A", GATE, on(LAMP)), rule("B", GATE, step)) == expected
