"""Maps each action to the states and attributes that it sets on its target."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from ..logic.formulas import STATE, Formula
from ..logic.value_sets import canonical, is_number, one_of, only
from ..model.messages import NamedTarget, text
from ..templates.evaluate.home_functions import HomeFunctions
from ..templates.evaluate.operators import among, arithmetic, as_number
from ..templates.evaluate.symbols import UNDEFINED, Symbol, choice, either, lift, unknown
from .coercion import coerced
from .states import CLOSED_STATES

_WHITES = ("color_temp_kelvin", "color_temp")
_COLORS = ("color_name", "rgb_color", "rgbw_color", "rgbww_color", "hs_color", "xy_color")


class PropertyWrite(NamedTuple):
    """A state or attribute and its new value, which may be a symbol or a `Values` set that contains it."""

    attribute: str
    value: Any
    relative: bool = False


class EntityCall(NamedTuple):
    """An action call as it applies to one entity."""

    world: HomeFunctions
    entity_id: str
    field: Callable[[str], Any]
    """A function that returns a field of the call's data, or UNDEFINED if it is not given."""
    has_data: bool = True

    def current(self, attribute: str = STATE) -> Any:
        """Return the entity's state, or one of its attributes, before the call."""
        return self.world.read(self.entity_id, attribute)

    def is_now(self, *states: str) -> Formula:
        """Return a formula which says that the entity has one of these states before the call."""
        return among(self.current(), one_of(states), text("unread_state", entity=NamedTarget(self.entity_id)))


type Setter = Callable[[EntityCall], Iterable[PropertyWrite]]
type SetterTable = dict[str, tuple[Setter, ...]]


def to(value: Any, attribute: str = STATE) -> Setter:
    """Return a setter that always writes this value."""
    writes = (PropertyWrite(attribute, value),)
    return lambda _: writes


def fields(*names: str, **renamed: str) -> Setter:
    """Return a setter that copies fields of the call's data to attributes, or to the state."""
    table = {name: name for name in names} | renamed
    return lambda call: [
        PropertyWrite(to, coerced(name, call.field(name))) for name, to in table.items() if call.has_data
    ]


def toggle(off: str, on: Any, attribute: str = STATE, levels: tuple[Any, Any] | None = None) -> Setter:
    """Return a setter that toggles: from `off` to `on`, and from any other state to `off`."""

    def setter(call: EntityCall) -> Iterator[PropertyWrite]:
        was_off = call.is_now(off)
        yield PropertyWrite(STATE, either(was_off, on, off), relative=True)
        if levels:
            yield PropertyWrite(attribute, either(was_off, levels[1], levels[0]), relative=True)

    return setter


def step_by(direction: int, attribute: str = STATE, field: str | None = None) -> Setter:
    """Return a setter that steps a number up or down. Only the direction matters to the checks."""

    def setter(call: EntityCall) -> Iterator[PropertyWrite]:
        amount = call.field(field) if field else 1
        if amount is not UNDEFINED and amount != 0:
            change = direction * (amount if is_number(amount) else 1)
            moved = lift(("nudge", change), lambda old: _moved(old, change), call.current(attribute))
            yield PropertyWrite(attribute, moved, relative=True)

    return setter


def _moved(old: Any, amount: float) -> Any:
    number = (as_number("float", old) or old) if isinstance(old, Symbol) else canonical(old)
    return arithmetic("+", number, amount)


def set_to_now(call: EntityCall) -> Iterator[PropertyWrite]:
    """Set the state to the present time, as pressing a button does."""
    yield PropertyWrite(STATE, unknown("now", volatile=True), relative=True)


def level(attribute: str, off: str, on: str, **factors: float) -> Setter:
    """Return a setter for a brightness, speed or position. Zero means off; no level at all means on."""

    def setter(call: EntityCall) -> Iterator[PropertyWrite]:
        for name, factor in factors.items():
            if (given := call.field(name)) is not UNDEFINED:
                value = lift(("level", factor), lambda each: _scaled(each, factor), given)  # noqa: B023
                yield PropertyWrite(STATE, lift((off, on), lambda each: off if each == 0 else on, value))
                yield PropertyWrite(attribute, value)
                return
        yield PropertyWrite(STATE, on)

    return setter


def _scaled(value: Any, factor: float) -> Any:
    if isinstance(value, Symbol):
        return value if factor == 1 or value is UNDEFINED else arithmetic("*", value, factor)
    number = canonical(value)
    return round(round(number * factor, 6)) if is_number(number) else unknown("level", value)


def select_option(position: int, *, relative: bool = False) -> Setter:
    """Return a setter that selects the option at a position, or moves by that many if `relative`."""

    def setter(call: EntityCall) -> Iterator[PropertyWrite]:
        states = call.world.catalog.states(call.entity_id)
        if not states:
            option = unknown(("option", position), call.current(), volatile=relative)
            yield PropertyWrite(STATE, option, relative)
        elif not relative:
            yield PropertyWrite(STATE, states[position])
        else:
            count, wraps = len(states), call.field("cycle") is not False
            moved = range(position, position + count)
            targets = [states[place % count if wraps else min(max(place, 0), count - 1)] for place in moved]
            following = choice(zip(map(call.is_now, states), targets, strict=True))
            yield PropertyWrite(STATE, following, relative=True)

    return setter


def tint(color: str) -> PropertyWrite:
    """Return a write that classes a colour field as white or colour, since only those surely differ."""
    return PropertyWrite("tint", "white" if color in _WHITES else "color")


def _color_kind(call: EntityCall) -> Iterator[PropertyWrite]:
    for name in (*_WHITES, *_COLORS) if call.has_data else ():
        if call.field(name) is not UNDEFINED:
            yield tint(name)
            return


_LIGHT_ON = (
    level("brightness", "off", "on", brightness=1, brightness_pct=255 / 100),
    step_by(1, "brightness", "brightness_step"),
    step_by(1, "brightness", "brightness_step_pct"),
    fields(*_WHITES, *_COLORS, "effect"),
    _color_kind,
)


def _toggled_on(call: EntityCall) -> Iterator[PropertyWrite]:
    """Yield the attributes that `light.toggle` sets from its data when it turns the light on."""
    for setter in _LIGHT_ON if call.has_data else ():
        for write in setter(call):
            if write.attribute != STATE:
                yield write._replace(value=either(call.is_now("off"), write.value, UNDEFINED))


def _date_and_time(call: EntityCall) -> Iterator[PropertyWrite]:
    given = {
        name: coerced(name, value)
        for name in ("datetime", "date", "time", "timestamp")
        if (value := call.field(name)) is not UNDEFINED
    }
    parts = [PropertyWrite(name, given[name]) for name in ("date", "time") if name in given]
    if parts and call.world.catalog[call.entity_id].date_and_time:
        yield from (PropertyWrite(STATE, unknown(("datetime", *given), *given.values())), *parts)
    elif given:
        first, *rest = given.values()
        state = unknown("datetime", first, *rest) if rest or "timestamp" in given else first
        yield PropertyWrite(STATE, state)


def _play_media(call: EntityCall) -> Iterator[PropertyWrite]:
    """Make a player play some media, unless the call only queues the media or makes an announcement."""
    queued = among(call.field("enqueue"), one_of(("add", "next", True)), "enqueue")
    announced = among(call.field("announce"), one_of((True, "true")), "announce")
    yield PropertyWrite(STATE, either(queued | announced, UNDEFINED, "playing"))
    media = call.field("media")
    content = (
        media.get("media_content_id", UNDEFINED)
        if isinstance(media, dict)
        else call.field("media_content_id")
    )
    yield PropertyWrite("media_content_id", either(queued | announced, UNDEFINED, content))


def _play_or_pause(call: EntityCall) -> Iterator[PropertyWrite]:
    yield PropertyWrite(STATE, either(call.is_now("playing"), "paused", "playing"), relative=True)


def _initial(call: EntityCall) -> Iterator[PropertyWrite]:
    yield PropertyWrite(STATE, call.current("initial"))


def _switchable(on: Any = "on") -> SetterTable:
    return {"turn_on": (to(on),), "turn_off": (to("off"),), "toggle": (toggle("off", on),)}


def _movable(noun: str) -> SetterTable:
    return {
        f"open_{noun}": (to("open"), to(100, "current_position")),
        f"close_{noun}": (to("closed"), to(0, "current_position")),
        f"set_{noun}_position": (level("current_position", "closed", "open", position=1),),
        "toggle": (toggle("closed", "open", "current_position", (0, 100)),),
    }


_NOT_OFF = ~only("off")
_SELECT: SetterTable = {
    "select_option": (fields(option=STATE),),
    "select_first": (select_option(0),),
    "select_last": (select_option(-1),),
    "select_next": (select_option(1, relative=True),),
    "select_previous": (select_option(-1, relative=True),),
}
_SET_VALUE: SetterTable = {"set_value": (fields(value=STATE),)}
_COUNTABLE: SetterTable = _SET_VALUE | {"increment": (step_by(1),), "decrement": (step_by(-1),)}
_ARMED = [state for state in CLOSED_STATES["alarm_control_panel"] if state.startswith("armed_")]

ACTIONS: dict[str, SetterTable] = {
    "alarm_control_panel": {f"alarm_arm_{state.removeprefix('armed_')}": (to(state),) for state in _ARMED}
    | {"alarm_disarm": (to("disarmed"),), "alarm_trigger": (to("triggered"),)},
    "automation": _switchable(),
    "button": {"press": (set_to_now,)},
    "climate": _switchable(on=_NOT_OFF)
    | {
        "set_hvac_mode": (fields(hvac_mode=STATE),),
        "set_temperature": (fields("temperature", "target_temp_low", "target_temp_high", hvac_mode=STATE),),
    }
    | {f"set_{name}": (fields(name),) for name in ("humidity", "preset_mode", "fan_mode", "swing_mode")},
    "counter": _COUNTABLE | {"reset": (_initial,)},
    "cover": _movable("cover")
    | {
        "open_cover_tilt": (to(100, "current_tilt_position"),),
        "close_cover_tilt": (to(0, "current_tilt_position"),),
        "set_cover_tilt_position": (fields(tilt_position="current_tilt_position"),),
    },
    "date": {"set_value": (fields(date=STATE),)},
    "datetime": {"set_value": (fields(datetime=STATE),)},
    "fan": _switchable()
    | {
        "turn_on": (level("percentage", "off", "on", percentage=1), fields("preset_mode")),
        "set_percentage": (level("percentage", "off", "on", percentage=1),),
        "set_preset_mode": (fields("preset_mode"),),
        "set_direction": (fields("direction"),),
        "oscillate": (fields("oscillating"),),
        "increase_speed": (step_by(1, "percentage"),),
        "decrease_speed": (step_by(-1, "percentage"),),
    },
    "humidifier": _switchable() | {"set_humidity": (fields("humidity"),), "set_mode": (fields("mode"),)},
    "input_boolean": _switchable(),
    "input_button": {"press": (set_to_now,)},
    "input_datetime": {"set_datetime": (_date_and_time,)},
    "input_number": _COUNTABLE,
    "input_select": _SELECT,
    "input_text": _SET_VALUE,
    "lawn_mower": {"start_mowing": (to("mowing"),), "pause": (to("paused"),), "dock": (to("returning"),)},
    "light": _switchable() | {"turn_on": _LIGHT_ON, "toggle": (toggle("off", "on"), _toggled_on)},
    "lock": {
        "lock": (to("locked"),),
        "unlock": (to("unlocked"),),
        "open": (to(one_of(("open", "unlocked"))),),
    },
    "media_player": _switchable(on=_NOT_OFF)
    | {
        "media_play": (to("playing"),),
        "play_media": (_play_media,),
        "media_pause": (to("paused"),),
        "media_stop": (to(one_of(("idle", "on", "off", "paused"))),),
        "media_play_pause": (_play_or_pause,),
        "volume_set": (fields("volume_level"),),
        "volume_up": (step_by(1, "volume_level"),),
        "volume_down": (step_by(-1, "volume_level"),),
        "volume_mute": (fields("is_volume_muted"),),
        "select_source": (fields("source"),),
        "select_sound_mode": (fields("sound_mode"),),
        "shuffle_set": (fields("shuffle"),),
        "repeat_set": (fields("repeat"),),
    },
    "number": _SET_VALUE,
    "remote": _switchable(),
    "select": _SELECT,
    "siren": _switchable(),
    "switch": _switchable(),
    "text": _SET_VALUE,
    "time": {"set_value": (fields(time=STATE),)},
    "timer": {
        "start": (to("active"), fields("duration")),
        "pause": (to("paused"),),
        "cancel": (to("idle"),),
        "finish": (to("idle"),),
    },
    "vacuum": {
        "start": (to("cleaning"),),
        "clean_spot": (to("cleaning"),),
        "pause": (to("paused"),),
        "stop": (to(one_of(("idle", "docked", "paused"))),),
        "return_to_base": (to(one_of(("returning", "docked"))),),
        "set_fan_speed": (fields("fan_speed"),),
    },
    "valve": _movable("valve"),
    "water_heater": {
        "turn_on": (to(_NOT_OFF),),
        "turn_off": (to("off"),),
        "set_operation_mode": (fields(operation_mode=STATE),),
        "set_temperature": (fields("temperature", operation_mode=STATE),),
        "set_away_mode": (fields("away_mode"),),
    },
}
