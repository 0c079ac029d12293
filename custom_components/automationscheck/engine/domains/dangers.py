"""Says which sensors warn of danger or are on only for a moment, and which commands are dangerous."""

import re

from ..logic.value_sets import Values
from ..model.behaviour import Effect
from ..model.home import Entity
from .states import domain_of, is_safe_state

DANGER_CLASSES = frozenset({"carbon_monoxide", "gas", "moisture", "safety", "smoke", "tamper"})
# A sensor may have no device class, and an event or a topic never has one.
DANGER_WORDS = re.compile(r"(?<![a-z])(alarm|co|fire|flood|gas|leak|moisture|monoxide|smoke)(?![a-z])")
_MOMENTARY_CLASSES = frozenset({"motion", "moving", "sound", "vibration"})
# No device class says that something is a doorbell or a button.
_MOMENTARY_WORDS = re.compile(r"(?<![a-z])(bell|button|ding|doorbell|motion|pir|ring)(?![a-z])")
_ENTRANCES = ("door", "garage", "gate")
_DANGEROUS_STATES = {
    "alarm_control_panel": ("disarmed",),
    "cover": ("open",),
    "lock": ("open", "unlocked"),
    "siren": ("on",),
    "valve": ("open",),
}


def is_alarming_or_momentary(entity_id: str, entity: Entity) -> bool:
    """Whether an entity that comes back as it was is worth acting on, or cannot have been on all along."""
    domain, name = domain_of(entity_id), entity_id.partition(".")[2]
    if domain == "binary_sensor" and entity.device_class:
        return entity.device_class in DANGER_CLASSES | _MOMENTARY_CLASSES or "doorbell" in name
    if domain == "binary_sensor":
        return bool(DANGER_WORDS.search(name) or _MOMENTARY_WORDS.search(name))
    # Moisture and gas are soil and consumption in a sensor that measures.
    return domain == "sensor" and entity.device_class == "carbon_monoxide"


def may_set(effect: Effect, *states: str) -> bool:
    """Whether an effect is known to ask for one of these states."""
    if isinstance(value := effect.value, Values):
        return not value.inverted and any(each in value for each in states)
    return not effect.attribute and value in states


def is_dangerous(effect: Effect, entity: Entity) -> bool | None:
    """Whether an effect unlocks, disarms, opens a way in or a valve, or sounds a siren. None if not known."""
    domain = domain_of(effect.entity)
    if effect.attribute or not may_set(effect, *_DANGEROUS_STATES.get(domain, ())):
        return False
    if domain != "cover":
        return True
    return entity.device_class in _ENTRANCES if entity.device_class else None


def makes_safe(effect: Effect) -> bool:
    """Whether an effect switches off, closes, locks or arms. A toggle does not count."""
    return not effect.attribute and not effect.relative and is_safe_state(effect.value)
