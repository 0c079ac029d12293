"""The stand-ins, on Home Assistant's real actions."""

from homeassistant.exceptions import HomeAssistantError
from homeassistant.setup import async_setup_component
import pytest

from custom_components.automationscheck.sandbox.child.device_commands import DEVICE_COMMANDS
from custom_components.automationscheck.sandbox.child.devices import (
    SentCommand,
    add_stand_ins,
    stand_in_class,
)
from custom_components.automationscheck.sandbox.child.integrations import DEVICE_DOMAINS

DIMMER = {"supported_color_modes": ["brightness"], "supported_features": 0}
HEATER = {"hvac_modes": ["off", "heat"], "min_temp": 7, "max_temp": 30, "supported_features": 385}
CASES = [
    ("alarm_control_panel.alarm_arm_night", {}, "disarmed", {}, {"state": "armed_night"}),
    ("climate.turn_on", {}, "off", HEATER, {"state": "heat"}),
    ("climate.set_temperature", {"temperature": 21}, "heat", HEATER, {"temperature": 21}),
    ("climate.set_temperature", {"temperature": 31}, "heat", HEATER, None),
    ("climate.set_hvac_mode", {"hvac_mode": "cool"}, "heat", HEATER, None),
    ("climate.set_preset_mode", {"preset_mode": "eco"}, "heat", {}, {"preset_mode": "eco"}),
    ("cover.toggle", {}, "closed", {"current_position": 0}, {"state": "open", "current_position": 100}),
    ("cover.set_cover_position", {"position": 0}, "open", {}, {"state": "closed"}),
    ("cover.set_cover_position", {"position": 5}, "open", {"supported_features": 3}, None),
    ("cover.set_cover_tilt_position", {"tilt_position": 5}, "open", {}, {"current_tilt_position": 5}),
    ("date.set_value", {"date": "2027-01-02"}, "unknown", {}, {"state": "2027-01-02"}),
    (
        "datetime.set_value",
        {"datetime": "2027-01-02 03:00Z"},
        "unknown",
        {},
        {"state": "2027-01-02T03:00:00+00:00"},
    ),
    ("fan.increase_speed", {}, "on", {"percentage": 25, "percentage_step": 25}, {"percentage": 50}),
    ("fan.set_percentage", {"percentage": 0}, "on", {}, {"state": "off"}),
    ("fan.turn_on", {"preset_mode": "auto"}, "off", {}, {"state": "on", "preset_mode": "auto"}),
    ("humidifier.set_humidity", {"humidity": 40}, "on", {}, {"humidity": 40}),
    ("lawn_mower.start_mowing", {}, "docked", {}, {"state": "mowing"}),
    ("light.turn_on", {"brightness_step": 5}, "on", DIMMER | {"brightness": 9}, {"brightness": 14}),
    ("light.turn_on", {"color_temp_kelvin": 3000}, "off", {}, {"color_mode": "color_temp"}),
    ("light.toggle", {}, "on", DIMMER | {"brightness": 9}, {"state": "off", "brightness": None}),
    ("light.turn_on", {}, "unavailable", DIMMER, {"state": "unavailable"}),
    ("lock.unlock", {}, "locked", {}, {"state": "unlocked"}),
    ("lock.unlock", {}, "locked", {"code_format": "^1$"}, None),
    ("media_player.media_play_pause", {}, "playing", {}, {"state": "paused"}),
    ("media_player.volume_up", {}, "on", {"volume_level": 0.5}, {"volume_level": 0.6}),
    ("number.set_value", {"value": 4}, "1", {"min": 0, "max": 5}, {"state": "4.0"}),
    ("number.set_value", {"value": 6}, "1", {"min": 0, "max": 5}, None),
    ("remote.toggle", {}, "off", {}, {"state": "on"}),
    ("select.select_next", {}, "a", {"options": ["a", "b"]}, {"state": "b"}),
    ("select.select_option", {"option": "c"}, "a", {"options": ["a", "b"]}, None),
    ("siren.turn_on", {}, "off", {}, {"state": "on"}),
    ("switch.toggle", {}, "on", {}, {"state": "off"}),
    ("text.set_value", {"value": "hi"}, "", {}, {"state": "hi"}),
    ("time.set_value", {"time": "07:00"}, "unknown", {}, {"state": "07:00:00"}),
    ("vacuum.return_to_base", {}, "cleaning", {}, {"state": "returning"}),
    ("valve.close_valve", {}, "open", {}, {"state": "closed"}),
    ("valve.open_valve", {}, "closed", {"current_position": 0}, {"current_position": 100}),
    ("water_heater.turn_on", {}, "off", {"operation_list": ["off", "eco"]}, {"state": "eco"}),
    ("water_heater.set_temperature", {"temperature": 50}, "eco", {}, {"temperature": 50}),
]


@pytest.mark.parametrize(("action", "data", "state", "attributes", "expected"), CASES)
async def test_a_command(hass, action, data, state, attributes, expected):
    domain, service = action.split(".")
    assert await async_setup_component(hass, domain, {})
    entity_id, values = f"{domain}.one", {"state": state, **attributes}
    add_stand_ins(hass, domain, {entity_id: values}, SentCommand.answer)[entity_id].report({})
    call = hass.services.async_call(domain, service, {"entity_id": entity_id, **data}, blocking=True)
    if expected is None:
        with pytest.raises(HomeAssistantError):
            await call
        return
    await call
    after = hass.states.get(entity_id)
    assert expected.items() <= {**after.attributes, "state": after.state}.items()


@pytest.mark.parametrize("domain", sorted(DEVICE_DOMAINS))
def test_each_command_is_a_method_of_the_real_class(domain):
    real = stand_in_class(domain).__bases__[1]
    assert [each for each in DEVICE_COMMANDS[domain] if not hasattr(real, f"async_{each}")] == []
