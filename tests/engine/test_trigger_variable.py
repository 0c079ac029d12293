"""Fires triggers on the real engine, and compares its `trigger` variable with the one that is read."""

from datetime import timedelta
from unittest.mock import patch

from homeassistant.components.mqtt.models import ReceiveMessage
from homeassistant.components.webhook import async_handle_webhook
from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from homeassistant.core import State, callback
from homeassistant.helpers import device_registry as dr, entity_registry as er, trigger as trigger_helper
from homeassistant.helpers.config_validation import TRIGGER_SCHEMA
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from homeassistant.util.aiohttp import MockRequest
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry, async_fire_time_changed

from custom_components.automationscheck.engine.checker import check
from custom_components.automationscheck.engine.model.home import Home, Routine
from custom_components.automationscheck.engine.read import routines as reader
from custom_components.automationscheck.engine.read.triggers import trigger_variable
from custom_components.automationscheck.engine.templates.evaluate.symbols import Handle, Symbol
from custom_components.automationscheck.load.snapshot import async_home_without_routines

from .build import GATE, LAMP, NOTIFY, event, if_, off, on, rule, state, when

DOOR, LEVEL, PHONE = "binary_sensor.door", "sensor.level", "device_tracker.phone"
AT_HOME = {"latitude": 32.87336, "longitude": -117.22743, "in_zones": ["zone.home"]}
HOME = {"zone": "zone.home"}
AWAY = {"latitude": 1, "longitude": 1, "in_zones": []}
OPENS = "{{ is_state('binary_sensor.door', 'on') }}"
TRIGGERS = [
    when(DOOR, "on", id="named", alias="Opens"),
    when(DOOR, from_="off", for_=5),
    when(LEVEL, attribute="trend"),
    {"trigger": "numeric_state", "entity_id": LEVEL, "above": 5},
    {"trigger": "numeric_state", "entity_id": LEVEL, "above": 5, "below": 50, "for": 5},
    {"trigger": "template", "value_template": OPENS},
    {"trigger": "template", "value_template": OPENS, "for": 5},
    event("rang"),
    event("state_changed", entity_id=DOOR),
    {"trigger": "tag", "tag_id": "key"},
    {"trigger": "homeassistant", "event": "start"},
    {"trigger": "mqtt", "topic": "bell"},
    {"trigger": "webhook", "webhook_id": "hook", "local_only": False},
    {"trigger": "time", "at": "07:00:00"},
    {"trigger": "time", "at": "input_datetime.wake"},
    {"trigger": "time", "at": {"entity_id": "input_datetime.wake", "offset": 60}},
    {"trigger": "time_pattern", "hours": 7},
    {"trigger": "sun", "event": "sunset"},
    {"trigger": "sun", "event": "sunrise", "offset": "-00:20:00"},
    {"trigger": "sun.sunrise"},
    {"trigger": "sun.sunset"},
    {"trigger": "sun.dawn"},
    {"trigger": "zone", "entity_id": PHONE, "zone": "zone.home", "event": "enter"},
    {"trigger": "zone", "entity_id": PHONE, "zone": "zone.home", "event": "leave"},
    {"trigger": "zone.entered", "target": {"entity_id": PHONE}, "options": {"zone": "zone.home"}},
    {"trigger": "zone.left", "target": {"entity_id": PHONE}, "options": {"zone": "zone.home"}},
    {"trigger": "door.opened", "target": {"entity_id": DOOR}},
    {"trigger": "door.opened", "target": {"entity_id": DOOR}, "options": {"for": {"seconds": 5}}},
    {"trigger": "button.pressed", "target": {"entity_id": "button.bell"}},
    {"trigger": "persistent_notification"},
    {"trigger": "device", "domain": "binary_sensor", "entity_id": DOOR, "type": "opened"},
    {"trigger": "device", "domain": "sensor", "entity_id": LEVEL, "type": "value", "above": 5},
    {"trigger": "device", "domain": "switch", "entity_id": "switch.pump", "type": "turned_on"},
    {"trigger": "device", "domain": "device_tracker", "entity_id": PHONE, "type": "enters"} | HOME,
]  # fmt: skip


def set_states(hass, *, active):
    hass.states.async_set(DOOR, "on" if active else "off", {"device_class": "door"})
    hass.states.async_set("switch.pump", "on" if active else "off")
    hass.states.async_set("button.bell", f"2026-01-01T10:00:0{active:d}+00:00")
    hass.states.async_set(LEVEL, "10" if active else "0", {"trend": active})
    hass.states.async_set(PHONE, "home" if active else "not_home", AT_HOME if active else AWAY)


async def furnish(hass):
    """Returns the id of a device that has the entities."""
    entry = MockConfigEntry()
    entry.add_to_hass(hass)
    device = dr.async_get(hass).async_get_or_create(config_entry_id=entry.entry_id, identifiers={("a", "b")})
    for entity_id in (DOOR, LEVEL, PHONE, "switch.pump"):
        domain, name = entity_id.split(".")
        er.async_get(hass).async_get_or_create(
            domain, "test", name, suggested_object_id=name, device_id=device.id, config_entry=entry
        )
    config = {"input_datetime": {"wake": {"has_time": True, "initial": "07:00:00"}}}
    for domain in ("homeassistant", "zone", "input_datetime", "persistent_notification"):
        assert await async_setup_component(hass, domain, config)
    set_states(hass, active=False)
    return device.id


async def everything_happens(hass, freezer, subscribe):
    set_states(hass, active=True)
    for name, data in (("rang", {}), ("tag_scanned", {"tag_id": "key"}), (EVENT_HOMEASSISTANT_STARTED, {})):
        hass.bus.async_fire(name, data)
    for call in subscribe.call_args_list:
        call.args[2](ReceiveMessage("bell", "ring", 0, False, "bell", 0))
    await async_handle_webhook(hass, "hook", MockRequest(b"", "test", method="POST"))
    await hass.services.async_call("persistent_notification", "create", {"message": "Hi"}, blocking=True)
    await hass.async_block_till_done()
    freezer.tick(timedelta(days=1, minutes=5))
    async_fire_time_changed(hass, dt_util.utcnow())
    await hass.async_block_till_done()
    set_states(hass, active=False)
    await hass.async_block_till_done()


def read_variable(home, config):
    found = []

    def noted(*args):
        found.append(trigger_variable.trigger_variable(*args))
        return found[-1]

    routine = Routine("automation.a", "a", "a", rule("a", [config], on(LAMP), only_if="{{ trigger.id }}"))
    with patch.object(reader, "trigger_variable", noted):
        check(Home(automations=(routine,), entities=home.entities, triggers=home.triggers))
    return found[0]


@pytest.mark.parametrize("config", TRIGGERS, ids=lambda config: config["trigger"])
async def test_it_agrees_with_the_real_one(hass, freezer, config):
    device_id, fired = await furnish(hass), []
    config = config | ({"device_id": device_id} if config["trigger"] == "device" else {})
    valid = await trigger_helper.async_validate_trigger_config(hass, TRIGGER_SCHEMA([dict(config)]))
    note = callback(lambda variables, context=None: fired.append(variables["trigger"]))
    with patch("homeassistant.components.mqtt.trigger.async_subscribe_internal") as subscribe:
        remove = await trigger_helper.async_initialize_triggers(hass, valid, note, "test", "test", print)
    await everything_happens(hass, freezer, subscribe)
    remove()
    real, ours = fired[0], read_variable(await async_home_without_routines(hass, "en"), config)

    assert ours["platform"] == real["platform"]
    for key in {*real, *ours, *trigger_variable._CONFIRMED}:
        try:
            value = ours[key]
        except KeyError:
            assert key not in real
            continue
        if isinstance(value, Handle) and value.kind == "state":
            assert isinstance(real[key], State)
            assert real[key].entity_id == value.name
        elif not isinstance(value, Symbol):
            assert real[key] == value, key
    assert (ours.given or set()) - trigger_variable._SOMETIMES <= real.keys()


SUNSET, SUNRISE = ({"trigger": "sun", "event": name} for name in ("sunset", "sunrise"))


@pytest.mark.parametrize(("answer", "verdict"), [(on, ""), (off, "warning conflict")])
async def test_a_branch_on_the_event(lab, answer, verdict):
    follow = rule("a", [SUNSET, SUNRISE], if_("{{ trigger.event == 'sunset' }}", on(LAMP), else_=[off(LAMP)]))
    assert await lab.verdict(follow, rule("b", SUNSET, answer(LAMP))) == verdict


@pytest.mark.parametrize("test", ["{{ 'type' in trigger }}", "{{ trigger.type is defined }}"])
async def test_a_trigger_that_is_not_read_may_give_any_key(lab, test):
    assert await lab.verdict(rule("a", {"trigger": "sun.dawn"}, on(LAMP), only_if=[test, "{{ true }}"])) == ""


@pytest.mark.parametrize(("hold", "verdict"), [({"for": 600}, ""), ({}, "warning impossible_condition")])
async def test_the_state_can_move_on_during_for(lab, hold, verdict):
    tests = ["{{ trigger.to_state.state == 'not_home' }}", state("person.a", "work")]
    moved = rule("a", when("person.a", from_="home") | hold, on(LAMP), only_if=tests)
    assert await lab.verdict(moved) == verdict


def remote(subtype, kind="action", **extra):
    return {"trigger": "device", "domain": "mqtt", "device_id": "d", "type": kind, "subtype": subtype} | extra


def found(*rules):
    routines = tuple(Routine(f"automation.{each['id']}", each["id"], each["id"], each) for each in rules)
    return [f.type for f in check(Home(automations=routines)).findings if f.severity != "note"]


@pytest.mark.parametrize(("subtype", "types"), [("off", []), ("on", ["conflict"])])
def test_the_payload_of_a_remote(subtype, types):
    both = rule(
        "a", [remote("on"), remote("off")], if_("{{ trigger.payload == 'on' }}", on(LAMP), else_=[NOTIFY])
    )
    assert found(both, rule("b", remote(subtype), off(LAMP))) == types


@pytest.mark.parametrize(("subtype", "types"), [("single", ["conflict"]), ("double", [])])
def test_a_discovery_id_makes_no_difference(subtype, types):
    old = rule("a", remote("single", discovery_id="0x01 action_single"), on(LAMP))
    assert found(old, rule("b", [GATE, remote(subtype)], off(LAMP))) == types
