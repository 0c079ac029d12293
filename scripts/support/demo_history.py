"""Gives the demo a week of everyday life in its recorder."""

from collections.abc import Iterator
from datetime import timedelta
from typing import Any

from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers import recorder
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util

_DAYS = 8
_HOUR = 3600
_DOOR, _DAYLIGHT, _DARK = "input_boolean.front_door", "input_number.daylight", "binary_sensor.dark_outside"
_REMOVED = "switch.old_fountain"
_LAMPS = ("input_boolean.hall_light", "input_boolean.living_room_lamp")

type _Change = tuple[float, dict[str, str], dict[str, str]]
"""The hour, what a person changes, and what “Welcome light” changes in answer."""


def _day(number: int) -> Iterator[_Change]:
    home = 18.5 + number % 3 / 2
    yield 7, {_DAYLIGHT: "80.0", _DARK: "off"}, {}
    yield 8, {_DOOR: "on"}, {}
    yield 8.02, {_DOOR: "off"}, {}
    if number < _DAYS / 2:
        yield 12, {_REMOVED: "on"}, {}
        yield 13, {_REMOVED: "off"}, {}
    yield 17, {_DAYLIGHT: "10.0", _DARK: "on"}, {}
    yield home, {_DOOR: "on"}, dict.fromkeys(_LAMPS, "on")
    yield home + 0.02, {_DOOR: "off"}, {}
    yield 23, dict.fromkeys(_LAMPS, "off"), {}


async def async_record_a_week(hass: HomeAssistant, user_id: str, resting: dict[str, str]) -> None:
    """Write the history through the recorder itself. `resting` has each entity's state at its start."""
    recorder.async_initialize_recorder(hass)
    await async_setup_component(hass, "recorder", {"recorder": {"auto_purge": False}})
    first, now = dt_util.start_of_local_day() - timedelta(days=_DAYS), dt_util.utcnow().timestamp()

    def change(states: dict[str, str], at: float, context: Context) -> None:
        for entity_id, state in states.items():
            hass.states.async_set(entity_id, state, context=context, timestamp=at)

    change(resting | {_DARK: "on"}, first.timestamp(), Context())
    # The start would give each registered entity that has no state yet the state `unavailable`.
    await hass.async_start()
    for number in range(_DAYS + 1):
        for hour, by_hand, answer in _day(number):
            if (at := (first + timedelta(days=number)).timestamp() + hour * _HOUR) < now - _HOUR:
                change(by_hand, at, cause := Context(user_id))
                if answer:
                    run: dict[str, Any] = {
                        "entity_id": "automation.welcome_light",
                        "source": f"state of {_DOOR}",
                    }
                    context = Context(parent_id=cause.id)
                    hass.bus.async_fire("automation_triggered", run, context=context, time_fired=at + 0.01)
                    change(answer, at + 0.02, context)
    await recorder.get_instance(hass).async_block_till_done()
