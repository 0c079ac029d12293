"""Replaces the triggers, conditions and device actions whose integration the child may not load."""

from typing import Any

from ..engine.config.jinja import is_template
from ..engine.config.key_spellings import DATA_KEYS, VARIABLE_KEYS
from .child.integrations import ALLOWED

_BUILT_IN = frozenset({"and", "not", "numeric_state", "or", "state", "time_pattern", "trigger"})
_TRIGGER_LISTS = ("trigger", "triggers", "wait_for_trigger")
_VALUES = frozenset({*DATA_KEYS, *VARIABLE_KEYS, "attributes", "event_data", "fields", "for_each"})
_COMMON = ("alias", "continue_on_error", "enabled", "id")


def integration_of(kind: str, config: Any) -> str | None:
    """Return the integration of a trigger, condition or device action if the child lacks it, or else None."""
    domain = str(config.get("domain")) if kind == "device" else kind.partition(".")[0]
    return None if domain in ALLOWED or domain in _BUILT_IN else domain


def supported(config: Any, replaced: set[tuple[str, str]], key: object = None) -> Any:
    """Return configuration that the child can load. `replaced` gets the role and integration of each change.

    Such a trigger never fires, such a condition fails, and such an action becomes a call that is recorded.
    """
    if isinstance(config, list):
        return [supported(each, replaced, key) for each in config]
    if not isinstance(config, dict) or key in _VALUES:
        return config
    role, kind = _role_and_kind(config, key)
    if kind and (domain := integration_of(kind, config)):
        replaced.add((role, domain))
        stand_ins: dict[str, dict[str, Any]] = {
            "trigger": {"trigger": "event", "event_type": "automationscheck_never"},
            "condition": {"condition": "template", "value_template": "{{ false }}"},
            "action": {"action": f"{domain}.device_action", "data": {"type": config.get("type")}},
        }
        return {name: config[name] for name in _COMMON if name in config} | stand_ins[role]
    return {name: supported(value, replaced, name) for name, value in config.items()}


def _role_and_kind(config: dict[str, Any], key: object) -> tuple[str, str | None]:
    if key in _TRIGGER_LISTS:
        kind = config.get("trigger") or config.get("platform")
        return "trigger", kind if isinstance(kind, str) else None
    if isinstance(kind := config.get("condition"), str) and not is_template(kind):
        return "condition", kind
    return "action", "device" if {"device_id", "domain"} <= config.keys() else None
