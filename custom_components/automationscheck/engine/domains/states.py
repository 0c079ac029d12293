"""The states that each domain's entities can have."""

from collections.abc import Iterable

from homeassistant.components.alarm_control_panel.const import AlarmControlPanelState
from homeassistant.components.climate.const import HVACMode
from homeassistant.components.cover.const import CoverState
from homeassistant.components.lock.const import LockState
from homeassistant.components.media_player.const import MediaPlayerState
from homeassistant.components.sun.const import STATE_ABOVE_HORIZON, STATE_BELOW_HORIZON
from homeassistant.components.vacuum.const import VacuumActivity
from homeassistant.components.valve.const import ValveState
from homeassistant.const import STATE_HOME, STATE_NOT_HOME, STATE_OFF, STATE_ON

ON_OFF = (STATE_OFF, STATE_ON)
_PRESENCE = (STATE_NOT_HOME, STATE_HOME)
_SWITCHED = (
    "automation", "binary_sensor", "calendar", "fan", "humidifier", "input_boolean", "light", "remote",
    "schedule", "script", "siren", "switch", "update",
)  # fmt: skip


def _resting_first(states: Iterable[str], *resting: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, (*resting, *states))))


CLOSED_STATES: dict[str, tuple[str, ...]] = dict.fromkeys(_SWITCHED, ON_OFF) | {
    "alarm_control_panel": _resting_first(
        AlarmControlPanelState, AlarmControlPanelState.DISARMED, AlarmControlPanelState.ARMED_AWAY
    ),
    "climate": _resting_first(HVACMode, HVACMode.OFF, HVACMode.HEAT),
    "cover": _resting_first(CoverState, CoverState.CLOSED, CoverState.OPEN),
    "lock": _resting_first(LockState, LockState.LOCKED, LockState.UNLOCKED),
    "media_player": _resting_first(MediaPlayerState, MediaPlayerState.OFF, MediaPlayerState.ON),
    "sun": (STATE_BELOW_HORIZON, STATE_ABOVE_HORIZON),
    "timer": ("idle", "active", "paused"),  # The names of their constants differ between releases.
    "vacuum": _resting_first(VacuumActivity, VacuumActivity.DOCKED, VacuumActivity.CLEANING),
    "valve": _resting_first(ValveState, ValveState.CLOSED, ValveState.OPEN),
}
"""The first two are those that an entity rests in: its "off" and its "on"."""

GROUP_STATES: dict[str, tuple[str, ...]] = {
    **{domain: CLOSED_STATES[domain][:2] for domain in (*_SWITCHED, "cover", "lock")},
    "device_tracker": _PRESENCE,
    "person": _PRESENCE,
}
"""The off and on state of a group whose members are all of one domain."""

# Home Assistant itself holds these, so they change before the action returns.
_HELPERS = frozenset(
    {
        "automation", "counter", "input_boolean", "input_button", "input_datetime", "input_number",
        "input_select", "input_text", "scene", "script", "timer",
    }
)  # fmt: skip


def domain_of(entity_id: str) -> str:
    """The part before the dot."""
    return entity_id.partition(".")[0]


def is_helper(entity_id: str) -> bool:
    """A helper changes at once; a device reports a moment after the run."""
    return domain_of(entity_id) in _HELPERS
