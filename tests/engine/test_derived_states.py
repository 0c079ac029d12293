"""The states of groups, template entities, number helpers and entities made from a switch."""

from itertools import product

from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.automationscheck.engine.domains.states import (
    CLOSED_STATES,
    GROUP_ACTIVE,
    GROUP_RANKS,
    GROUP_STATES,
)

from .build import GATE, LAMP, do, off, on, rule, state, toggle, when

CONFLICT = "warning conflict"
RELAY = "switch.relay"


def fight(first, second=None):
    return rule("a", first, on(LAMP)), rule("b", second or first, off(LAMP))


def groups(domain):
    members = [f"{domain}.a", f"{domain}.b"]
    return {domain: [{"platform": "group", "name": "Both", "entities": members}], "group": {"both": members}}


@pytest.mark.parametrize("domain", GROUP_RANKS)
async def test_the_rules_for_groups_are_the_real_ones(lab, domain):
    await lab.load(**groups(domain))
    inactive, active = GROUP_STATES[domain]
    for pair in product(CLOSED_STATES[domain], repeat=2):
        await lab.set(f"{domain}.a", pair[0])
        await lab.set(f"{domain}.b", pair[1])
        assert lab.hass.states.get(f"{domain}.both").state == min(pair, key=GROUP_RANKS[domain].index)
        expected = inactive if set(pair).isdisjoint(GROUP_ACTIVE[active]) else active
        assert lab.hass.states.get("group.both").state == expected


@pytest.mark.parametrize(("member", "verdict"), [("opening", CONFLICT), ("closing", "")])
async def test_a_cover_group_reports_opening(lab, member, verdict):
    rules = fight(when("cover.both", "opening"), when("cover.a", member))
    assert await lab.verdict(*rules, **groups("cover")) == verdict


@pytest.mark.parametrize(
    ("to", "verdict"), [("True", CONFLICT), ("true", "warning impossible_state, warning impossible_state")]
)
async def test_a_template_sensor_spells_a_boolean(lab, to, verdict):
    template = [{"sensor": {"name": "Airing", "state": "{{ is_state('binary_sensor.window', 'on') }}"}}]
    assert await lab.verdict(*fight(when("sensor.airing", to)), template=template) == verdict
    await lab.set("binary_sensor.window", "on")
    assert lab.hass.states.is_state("sensor.airing", to) == (verdict == CONFLICT)


@pytest.mark.parametrize("text", ["20", "20.0"])
@pytest.mark.parametrize("domain", ["input_number", "counter"])
@pytest.mark.parametrize("role", ["trigger", "condition"])
async def test_a_number_is_compared_as_text(lab, role, domain, text):
    entity_id = f"{domain}.level"
    tested = rule("a", GATE, on(LAMP), only_if=state(entity_id, text)), rule("b", GATE, off(LAMP))
    rules = fight(when(entity_id, text)) if role == "trigger" else tested
    verdict = await lab.verdict(*rules, input_number={"level": {"min": 0, "max": 50}}, counter={"level": {}})
    await lab.hass.services.async_call(
        domain, "set_value", {"entity_id": entity_id, "value": 20}, blocking=True
    )
    never = "warning missed_trigger, warning missed_trigger" if role == "trigger" else ""
    assert verdict == (CONFLICT if lab.hass.states.is_state(entity_id, text) else never)


async def made_from_relay(lab, domain, *, invert=False):
    assert await async_setup_component(lab.hass, "homeassistant", {})
    er.async_get(lab.hass).async_get_or_create("switch", "test", "relay", suggested_object_id="relay")
    lab.hass.states.async_set(RELAY, "on")
    options = {"entity_id": RELAY, "target_domain": domain, "invert": invert}
    entry = MockConfigEntry(domain="switch_as_x", options=options, title="Relay", version=1, minor_version=3)
    entry.add_to_hass(lab.hass)
    assert await lab.hass.config_entries.async_setup(entry.entry_id)
    await lab.hass.async_block_till_done()
    return er.async_get(lab.hass).async_get_entity_id(domain, "switch_as_x", entry.entry_id)


@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.parametrize(
    ("domain", "action"),
    [
        ("light", "turn_on"),
        ("fan", "turn_off"),
        ("siren", "turn_on"),
        ("cover", "open_cover"),
        ("valve", "close_valve"),
        ("lock", "lock"),
    ],
)
async def test_a_command_reaches_the_switch(lab, domain, action, invert):
    entity_id = await made_from_relay(lab, domain, invert=invert)
    verdict = await lab.verdict(rule("a", GATE, do(entity_id, action)), rule("b", GATE, off(RELAY)))
    assert lab.hass.states.get(entity_id).state == lab.home.entities[entity_id].switch_as_x.states[1]
    lab.hass.services.async_register("switch", "turn_on", lambda _: lab.commands.append("on"))
    lab.hass.services.async_register("switch", "turn_off", lambda _: lab.commands.append("off"))
    await lab.hass.services.async_call(domain, action, {"entity_id": entity_id}, blocking=True)
    assert verdict == (CONFLICT if lab.commands == ["on"] else "")


@pytest.mark.parametrize(("invert", "verdict"), [(False, CONFLICT), (True, "")])
async def test_it_is_heard_with_the_switch(lab, invert, verdict):
    cover = await made_from_relay(lab, "cover", invert=invert)
    assert await lab.verdict(*fight(when(cover, "open"), when(RELAY, "on"))) == verdict


@pytest.mark.parametrize(("value", "verdict"), [("on", CONFLICT), ("off", "")])
async def test_it_is_tested_with_the_switch(lab, value, verdict):
    first = rule("a", GATE, on(LAMP), only_if=state("light.porch", "on"))
    second = rule("b", GATE, off(LAMP), only_if=state(RELAY, value))
    light = [{"platform": "switch", "name": "Porch", "entity_id": RELAY}]
    assert await lab.verdict(first, second, light=light) == verdict


@pytest.mark.parametrize(("action", "verdict"), [(toggle, "error self_trigger"), (on, "note self_trigger")])
async def test_a_loop_through_the_switch(lab, action, verdict):
    light = await made_from_relay(lab, "light")
    assert await lab.verdict(rule("a", when(RELAY, None), action(light), mode="queued")) == verdict
