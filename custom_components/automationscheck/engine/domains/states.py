"""Lists the states that each domain's entities can have, and classifies states and entities."""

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

from ..logic.value_sets import canonical, is_number

ON_OFF = (STATE_OFF, STATE_ON)
PRESENCE = (STATE_NOT_HOME, STATE_HOME)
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
"""All states of each domain that has a fixed set. The first two are its resting "off" and "on"."""

GROUP_STATES: dict[str, tuple[str, ...]] = {
    **{domain: CLOSED_STATES[domain][:2] for domain in (*_SWITCHED, "cover", "lock")},
    "device_tracker": PRESENCE,
    "person": PRESENCE,
}
"""The off and on state of a group whose members are all of one domain."""

GROUP_RANKS: dict[str, tuple[str, ...]] = {
    "cover": ("opening", "closing", "open", "closed"),
    "lock": ("jammed", "opening", "locking", "open", "unlocking", "unlocked", "locked"),
}
"""The states of cover and lock groups by priority: a group has the first that any member has."""

GROUP_ACTIVE: dict[str, tuple[str, ...]] = {
    "open": ("open",),
    "unlocked": ("locking", "open", "opening", "unlocked", "unlocking"),
}
"""The member states that give a `group.*` group its "on" state, keyed by that state."""

# Home Assistant itself holds these, so they change before the action returns.
_HELPERS = frozenset(
    {
        "automation", "counter", "input_boolean", "input_button", "input_datetime", "input_number",
        "input_select", "input_text", "scene", "script", "timer",
    }
)  # fmt: skip
_NUMBER_TYPES: dict[str, type[int | float]] = {"counter": int, "input_number": float}


def domain_of(entity_id: str) -> str:
    """Return the domain of an entity id: the part before the dot."""
    return entity_id.partition(".")[0]


def is_misspelt_number(entity_id: str, state: object) -> bool:
    """Whether a number is spelt as this helper never does: `input_number` has "20.0", a counter "20"."""
    spell = _NUMBER_TYPES.get(domain_of(entity_id))
    if spell is None or not isinstance(state, str) or not is_number(number := canonical(state)):
        return False
    return str(spell(number)) != state


def is_tracked(entity_id: str) -> bool:
    """Whether an entity's state is a place: at home, away, a zone, or any that its integration names."""
    return GROUP_STATES.get(domain_of(entity_id)) is PRESENCE


def is_presence_label(state: object) -> bool:
    """Whether a text is what the interface shows for being at home or away, and not the state itself."""
    return str(state).lower().replace(" ", "_") in (*PRESENCE, "away") and state not in PRESENCE


def is_helper(entity_id: str) -> bool:
    """Whether an entity is a helper, which changes at once, unlike a device that reports back later."""
    return domain_of(entity_id) in _HELPERS


def is_safe_state(state: object) -> bool:
    """Whether a command for this state switches off, closes, locks or arms."""
    return state in (STATE_OFF, "closed", "locked") or str(state).startswith("armed_")


def is_activating_state(entity_id: str, state: object) -> bool:
    """Whether a command for this state may switch on, open, unlock or disarm."""
    switched = domain_of(entity_id) in (*CLOSED_STATES, "water_heater")
    return switched and not is_safe_state(state) and state not in ("docked", "idle", "paused", "returning")


def may_change_the_state(domain: str, attribute: str, *, relative: bool) -> bool:
    """Whether setting an attribute can also switch an entity on or off, as stepping a fan's speed does."""
    is_step = relative and attribute in ("brightness", "percentage")
    return is_step or (domain, attribute) in (("fan", "preset_mode"), ("media_player", "source"))
