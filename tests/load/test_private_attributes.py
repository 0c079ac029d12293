"""These fail when a release of Home Assistant moves a private attribute that we read."""

from homeassistant.setup import async_setup_component
import pytest

from custom_components.automationscheck.load.snapshot import async_snapshot
from custom_components.automationscheck.load.trigger_specs import async_purpose_specs


async def test_the_reason_for_a_rejection(hass):
    broken = {"alias": "Broken", "triggers": [], "actions": {"nonsense": 1}}
    assert await async_setup_component(hass, "automation", {"automation": [broken]})
    home = await async_snapshot(hass)
    (skip,) = home.skipped
    assert (home.automations, skip.name) == ((), "Broken")
    assert "Unable to determine action" in str(skip.reason)


async def test_the_state_template(hass):
    text = "{{ is_state('light.a', 'on') }}"
    sensors = [{"name": "Quick", "state": text}, {"name": "Slow", "state": text, "delay_on": 5}]
    triggered = {
        "triggers": {"trigger": "event", "event_type": "e"},
        "sensor": {"name": "Asked", "state": text},
    }
    assert await async_setup_component(
        hass, "template", {"template": [{"binary_sensor": sensors}, triggered]}
    )
    await hass.async_block_till_done()
    entities = (await async_snapshot(hass)).entities
    names = ("binary_sensor.quick", "binary_sensor.slow", "sensor.asked")
    assert [entities[name].template for name in names] == [text, None, None]


@pytest.mark.parametrize(
    ("name", "kind", "domain", "facts"),
    [
        ("switch.turned_on", "states", "input_boolean", {"states": {"on"}}),
        (
            "door.opened",
            "states",
            "cover",
            {"attribute": "is_closed", "states": {False}, "device_classes": {"door"}},
        ),
        ("valve.opened", "states", "valve", {"attribute": "is_closed", "from_states": {True}}),
        ("water_heater.turned_on", "leaves", "water_heater", {"from_states": {"off"}}),
        ("climate.hvac_mode_changed", "option", "climate", {}),
        ("button.pressed", "change", "button", {}),
        ("light.brightness_crossed_threshold", "crossing", "light", {"scale": pytest.approx(100 / 255)}),
        ("temperature.changed", "number", "climate", {"attribute": "current_temperature"}),
        ("light.is_off", "states", "light", {"states": {"off"}}),
        ("select.is_option_selected", "option", "select", {}),
        ("media_player.is_volume", "number", "media_player", {"scale": 100}),
    ],
)
async def test_meanings(hass, name, kind, domain, facts):
    meanings = await async_purpose_specs(
        hass, "condition" if ".is_" in name else "trigger", [name.partition(".")[0]]
    )
    assert meanings[name].kind == kind
    assert {key: getattr(meanings[name].domains[domain], key) for key in facts} == facts


async def test_units_categories_and_what_stays_opaque(hass):
    meanings = await async_purpose_specs(
        hass, "trigger", ["temperature", "battery", "counter", "timer", "no_such"]
    )
    assert meanings["temperature.changed"].convert(212, "°F", "°C") == 100
    assert not meanings["battery.became_low"].primary_only
    assert not {"counter.incremented", "timer.remaining_time_reached"} & meanings.keys()
