"""Says what a device of each domain reports after each command of Home Assistant's entity classes."""

from collections.abc import Callable, Mapping
from typing import Any

from homeassistant.util import dt as dt_util

type Values = dict[str, Any]
"""Attributes, and the state under the key `state`."""
type DeviceCommand = Callable[..., Values]
"""A function of the device's present values and the command's arguments, which returns the changes."""

_COLOUR_MODES = {
    "color_temp_kelvin": "color_temp",
    **{f"{mode}_color": mode for mode in ("hs", "rgb", "rgbw", "rgbww", "xy")},
}
ONLY_WHILE_ON = {"light": ("brightness", "color_mode", "effect", *_COLOUR_MODES)}
"""The attributes that are empty while the device is off. It remembers them."""


def _becomes(state: str) -> DeviceCommand:
    return lambda *_, **__: {"state": state}


def _sets(attribute: str) -> DeviceCommand:
    """Return a command that sets one value to its only argument."""
    return lambda _, *given, **named: {attribute: next(iter((*given, *named.values())))}


def _only(data: Mapping[str, Any], *keys: str) -> Values:
    return {key: data[key] for key in keys if data.get(key) is not None}


def _light_on(now: Values, **data: Any) -> Values:
    changes = {"state": "on"} | _only(data, "brightness", "effect")
    if "brightness" not in changes and not now.get("brightness") and _dims(now):
        changes["brightness"] = 255
    if not now.get("color_mode") and len(modes := list(now.get("supported_color_modes") or ())) == 1:
        changes["color_mode"] = modes[0] if modes[0] in ("brightness", "onoff") else None
    for key in _COLOUR_MODES.keys() & data.keys():
        changes |= dict.fromkeys(_COLOUR_MODES) | {key: data[key], "color_mode": _COLOUR_MODES[key]}
    return changes


def _dims(light: Values) -> bool:
    return list(light.get("supported_color_modes") or ()) != ["onoff"]


def _fan_on(now: Values, percentage: int | None = None, preset_mode: str | None = None, **_: Any) -> Values:
    given = _only({"percentage": percentage, "preset_mode": preset_mode}, "percentage", "preset_mode")
    unset = {"percentage": 100} if "percentage" in now and not now["percentage"] else {}
    return {"state": "off" if percentage == 0 else "on"} | unset | given


def _moves_to(fixed: int | None = None) -> DeviceCommand:
    def move(now: Values, position: int = fixed or 0, **_: Any) -> Values:
        has_position = fixed is None or "current_position" in now
        return {"state": "open" if position else "closed"} | (
            {"current_position": position} if has_position else {}
        )

    return move


def _temperature(_: Values, **data: Any) -> Values:
    mode = data.get("hvac_mode") or data.get("operation_mode")
    return _only(data | {"state": mode}, "state", "temperature", "target_temp_low", "target_temp_high")


def _heater_on(now: Values, **_: Any) -> Values:
    modes = (now["state"], *(now.get("operation_list") or ()), "on")
    return {"state": next(each for each in modes if each not in ("off", "unknown"))}


def _player_on(now: Values) -> Values:
    return {"state": "on"} if now["state"] in ("off", "standby", "unknown") else {}


def _stays(*_: Any, **__: Any) -> Values:
    return {}


_ON_OFF = {"turn_on": _becomes("on"), "turn_off": _becomes("off")}
_ISO: dict[str, DeviceCommand] = {"set_value": lambda _, value: {"state": value.isoformat()}}

DEVICE_COMMANDS: dict[str, dict[str, DeviceCommand]] = {
    "alarm_control_panel": {
        "alarm_disarm": _becomes("disarmed"),
        "alarm_trigger": _becomes("triggered"),
        **{
            f"alarm_arm_{mode}": _becomes(f"armed_{mode}")
            for mode in ("away", "custom_bypass", "home", "night", "vacation")
        },
    },
    "button": {"press": lambda _: {"state": dt_util.utcnow().isoformat()}},
    "climate": {
        "set_hvac_mode": _sets("state"),
        "set_temperature": _temperature,
        **{
            f"set_{key}": _sets(key)
            for key in ("fan_mode", "humidity", "preset_mode", "swing_horizontal_mode", "swing_mode")
        },
    },
    "cover": {
        "open_cover": _moves_to(100),
        "close_cover": _moves_to(0),
        "set_cover_position": _moves_to(),
        "open_cover_tilt": lambda _, **__: {"current_tilt_position": 100},
        "close_cover_tilt": lambda _, **__: {"current_tilt_position": 0},
        "set_cover_tilt_position": lambda _, tilt_position, **__: {"current_tilt_position": tilt_position},
        "stop_cover": _stays,
        "stop_cover_tilt": _stays,
    },
    "date": _ISO,
    "datetime": {
        "set_value": lambda _, value: {"state": dt_util.as_utc(value).isoformat(timespec="seconds")}
    },
    "fan": {
        **_ON_OFF,
        "turn_on": _fan_on,
        "set_percentage": _fan_on,
        "set_preset_mode": lambda now, preset_mode: _fan_on(now, preset_mode=preset_mode),
        "set_direction": _sets("direction"),
        "oscillate": _sets("oscillating"),
    },
    "humidifier": {**_ON_OFF, "set_humidity": _sets("humidity"), "set_mode": _sets("mode")},
    "lawn_mower": {
        "start_mowing": _becomes("mowing"),
        "dock": _becomes("docked"),
        "pause": _becomes("paused"),
    },
    "light": {**_ON_OFF, "turn_on": _light_on},
    "lock": {"lock": _becomes("locked"), "unlock": _becomes("unlocked"), "open": _becomes("open")},
    "media_player": {
        **_ON_OFF,
        "turn_on": _player_on,
        "media_play": _becomes("playing"),
        "media_pause": _becomes("paused"),
        "media_stop": _becomes("idle"),
        "mute_volume": _sets("is_volume_muted"),
        "set_volume_level": _sets("volume_level"),
        **{f"select_{key}": _sets(key) for key in ("sound_mode", "source")},
        **{f"set_{key}": _sets(key) for key in ("repeat", "shuffle")},
    },
    "number": {"set_native_value": _sets("state")},
    "remote": _ON_OFF,
    "select": {"select_option": _sets("state")},
    "siren": _ON_OFF,
    "switch": _ON_OFF,
    "text": {"set_value": _sets("state")},
    "time": _ISO,
    "vacuum": {
        "start": _becomes("cleaning"),
        "clean_spot": _becomes("cleaning"),
        "pause": _becomes("paused"),
        "stop": _becomes("idle"),
        "return_to_base": _becomes("returning"),
        "set_fan_speed": lambda _, fan_speed, **__: {"fan_speed": fan_speed},
    },
    "valve": {
        "open_valve": _moves_to(100),
        "close_valve": _moves_to(0),
        "set_valve_position": _moves_to(),
        "stop_valve": _stays,
    },
    "water_heater": {
        "turn_on": _heater_on,
        "turn_off": _becomes("off"),
        "set_operation_mode": _sets("state"),
        "set_temperature": _temperature,
        "turn_away_mode_on": lambda _: {"away_mode": "on"},
        "turn_away_mode_off": lambda _: {"away_mode": "off"},
    },
}
"""The commands of each domain, by the entity's method without `async_`. Others are only recorded."""
