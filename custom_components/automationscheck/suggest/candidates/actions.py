"""Builds the candidates for an action phrase."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from math import inf

from ..parse.phrases import FILLER, words
from .ha_descriptions import Description, Descriptions, accepts, fields, shows
from .model import Candidate, Config, Form, FormName, Keywords, Param, ParamValues, duration, enum
from .targets import Target

_MESSAGE = Param("message", "Message, or empty to say what happened", "text")
_LASTING = Param("lasting", "Switch back after", "minutes", "min", low=0.01, high=1440)
_SEND = words("send show")
_COLORS = ("white", "red", "orange", "yellow", "green", "blue", "purple", "pink")

# Destructive, or a second way to do what another action does.
_LEFT_OUT = {
    "media_player.media_play_pause",
    "scene.delete",
    "vacuum.start_pause",
    "input_select.set_options",
    "vacuum.send_command",
}
# What ends an action that is asked for "for 3 minutes". Nothing is unlocked or opened unasked.
_UNDONE_BY = {
    "turn_on": "turn_off",
    "turn_off": "turn_on",
    "open_cover": "close_cover",
    "open_valve": "close_valve",
    "unlock": "lock",
}
# Optional fields are left out, to keep the list short, except these. True: the action needs it.
_OPTIONAL = {
    "climate.set_hvac_mode": {"hvac_mode": True},
    "climate.set_temperature": {"temperature": True},
    "light.turn_on": {"brightness_pct": False, "color_name": False},
    "timer.start": {"duration": False},
}
# The attributes that list a field's options or bound it.
_OPTIONS = {
    "fan_mode": "fan_modes",
    "fan_speed": "fan_speed_list",
    "hvac_mode": "hvac_modes",
    "mode": "available_modes",
    "operation_mode": "operation_list",
    "option": "options",
    "preset_mode": "preset_modes",
    "source": "source_list",
    "swing_mode": "swing_modes",
}
_BOUNDS = {
    "temperature": ("min_temp", "max_temp"),
    "humidity": ("min_humidity", "max_humidity"),
    "value": ("min", "max"),
}
# The actions that a value alone asks for, as in "the lamp to 50%", with the words that may come along.
_BY_VALUE = {
    "climate.set_hvac_mode": "mode",
    "climate.set_preset_mode": "mode preset",
    "fan.set_percentage": "speed on",
    "fan.set_preset_mode": "mode preset",
    "humidifier.set_humidity": "humidity",
    "light.turn_on": "brightness dim brighten color",
    "select_option": "select option mode choose",
    "select_source": "select source input",
    "set_cover_position": "position open move",
    "set_mode": "mode",
    "set_temperature": "temperature",
    "set_valve_position": "position open",
    "set_value": "",
    "volume_set": "volume",
}


def action_candidates(target: Target, known: Descriptions) -> list[Candidate]:
    """Return a candidate for each action of the target's own domain that it supports."""
    if target.domain == "notify":
        return [_notifier(target)]
    found: list[Candidate] = []
    for key, description in known.actions.items():
        if key.startswith(f"{target.domain}.") and key not in _LEFT_OUT and accepts(description, target):
            found += _described(target, key, known)
    return found


def untargeted_candidates(known: Descriptions) -> Iterator[Candidate]:
    """Yield the action candidates that need no target: a persistent notification and a delay."""
    if known.can_notify:
        action = "persistent_notification.create"
        yield Candidate(
            action,
            "Show a notification in Home Assistant",
            Keywords.of("persistent notification | notification home assistant ~ notification"),
            params=(_MESSAGE,),
            allows=_SEND | words("create"),
            forms={"action": lambda values: {"action": action, "data": dict(values)}},
        )
    yield Candidate(
        "delay",
        "Wait before the next action",
        Keywords.of("wait | delay | pause"),
        params=(Param("delay", "Time", "minutes", "min", required=True, low=0, high=1440),),
        forms={"action": lambda values: {"delay": duration(values["delay"])}},
    )


def _notifier(target: Target) -> Candidate:
    key = "notify.send_message" if target.action_target else target.id
    return Candidate(
        f"{key}:{target.id}" if target.action_target else key,
        f"{target.label}: Send a notification",
        Keywords.of("notify"),
        target,
        (_MESSAGE,),
        words("send"),
        forms={"action": partial(_call, key, target, {})},
    )


def _described(target: Target, key: str, known: Descriptions) -> Iterator[Candidate]:
    own = key.partition(".")[2]
    if key == "media_player.volume_mute":
        for verb in ("mute", "unmute"):
            call = partial(_call, key, target, {"is_volume_muted": verb == "mute"})
            candidate_id, name = f"{key}.{verb}:{target.id}", f"{target.label}: {verb.capitalize()}"
            yield Candidate(candidate_id, name, Keywords.of(verb), target, forms={"action": call})
        return
    params = []
    optional = _OPTIONAL.get(key, {})
    for name, field in fields(known.actions[key]).items():
        required = field.get("required") or optional.get(name, False)
        if not required and name not in optional:
            continue
        param = _param(target, name, field, known) if shows(field, target) else None
        if param:
            params.append(replace(param, name=known.name("services", key, name), required=required))
        elif required:
            return
    along = _BY_VALUE.get(key, _BY_VALUE.get(own))
    keywords = Keywords.for_key(target, own)
    if key == "script.turn_on":  # A name such as "Feed the cat" is a command of its own.
        names = (words(name) - FILLER for name in target.names)
        keywords = keywords._replace(loose=tuple(filter(None, names)))
    forms: dict[FormName, Form] = {"action": partial(_call, key, target, {})}
    undo = f"{target.domain}.{_UNDONE_BY.get(own)}"
    if target.domain != "script" and undo in known.actions and accepts(known.actions[undo], target):
        params.append(_LASTING)
        forms["undo"] = lambda _: _call(undo, target, {}, {})
    yield Candidate(
        f"{key}:{target.id}",
        f"{target.label}: {known.name('services', key)}",
        keywords,
        target,
        tuple(params),
        words("mode" if target.domain == "alarm_control_panel" else "track song" if "track" in own else ""),
        None if along is None else words(along),
        forms,
    )


def _param(target: Target, name: str, field: Description, known: Descriptions) -> Param | None:
    """Return the param for an action's field, or None if a phrase cannot give that kind of value."""
    kind, settings = next(iter((field.get("selector") or {"": None}).items()))
    settings, attributes = settings or {}, target.attributes
    if name == "color_name" or name in _OPTIONS:
        options = enum(_COLORS if name == "color_name" else attributes.get(_OPTIONS[name]))
        return Param(name, name, "enum", options=options) if options else None
    if name == "volume_level":
        return Param(name, name, "number", "%", low=0, high=100)
    if kind == "number" or target.domain == "number":
        low_key, high_key = _BOUNDS.get(name, ("", ""))
        low = attributes.get(low_key, settings.get("min", -inf))
        high = attributes.get(high_key, settings.get("max", inf))
        units = {"temperature": known.temperature_unit, "value": attributes.get("unit_of_measurement")}
        unit = units.get(name) or settings.get("unit_of_measurement", "")
        return Param(name, name, "number", unit, low=low, high=high)
    if kind == "duration":
        return Param(name, name, "minutes", "min", low=0, high=10080)
    return Param(name, name, "text") if kind == "text" else None


def _call(key: str, target: Target, fixed: Config, values: ParamValues) -> Config:
    data = fixed | {name: value for name, value in values.items() if name != _LASTING.id}
    if "volume_level" in data:
        data["volume_level"] /= 100
    if "duration" in data and target.domain == "timer":
        data["duration"] = duration(data["duration"])
    step: Config = {"action": key}
    if target.action_target:
        step["target"] = dict(target.action_target)
    return step | ({"data": data} if data else {})
