"""The attributes that are claimed for an entity, held against those that Home Assistant gives it."""

from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import parse_yaml

from custom_components.automationscheck.load.attributes import HELPERS, helper_attributes, template_attributes
from custom_components.automationscheck.load.capabilities import CapabilityCache
from custom_components.automationscheck.load.entities import async_entities

CONFIG = parse_yaml("""
counter: {a: {minimum: 0, maximum: 5, icon: "mdi:abc"}}
input_boolean: {a: }
input_datetime: {a: {has_date: true, has_time: true}}
input_number: {a: {min: 0, max: 5, initial: 1, unit_of_measurement: W}}
input_select: {a: {options: [x]}}
input_text: {a: {pattern: ".*"}}
timer: {a: {duration: 60, restore: true}}
template:
  sensor: {name: a, state: 1, state_class: total, unit_of_measurement: kWh, last_reset: "2030-01-01 00:00Z"}
""")


async def test_home_assistant_gives_no_attribute_beyond_those_it_declares(hass):
    for domain in CONFIG:
        assert await async_setup_component(hass, domain, CONFIG)
    await hass.services.async_call("timer", "start", {"entity_id": "timer.a"}, blocking=True)
    await hass.async_block_till_done()
    for domain in HELPERS:
        assert hass.states.get(f"{domain}.a").attributes.keys() <= helper_attributes(domain, ())
    assert hass.states.get("sensor.a").attributes.keys() <= template_attributes("sensor", None, ())
    await hass.services.async_call("timer", "cancel", {"entity_id": "timer.a"}, blocking=True)


async def test_a_dropout_does_not_change_what_is_known_of_a_device(hass):
    capabilities, cache = CapabilityCache(hass), {}

    async def unusual():
        entities, _ = await async_entities(hass, capabilities, cache)
        return ["forecast" in entities[f"weather.{name}"].unusual for name in ("custom", "plain", "late")]

    hass.states.async_set("weather.custom", "sunny", {"forecast": []})
    hass.states.async_set("weather.plain", "sunny")
    hass.states.async_set("weather.late", "unavailable")
    assert await unusual() == [True, False, True]
    hass.states.async_set("weather.custom", "unavailable")
    hass.states.async_set("weather.plain", "unavailable")
    hass.states.async_set("weather.late", "sunny")
    assert await unusual() == [True, False, False]
