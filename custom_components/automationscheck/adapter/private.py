"""Every read of Home Assistant's private attributes. `tests/adapter` fails when a release moves one."""

from functools import cache
from typing import Any

from homeassistant.core import State
from homeassistant.helpers import condition, trigger
from homeassistant.helpers.automation import ANY_DEVICE_CLASS
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.template import Template

from ..engine.model.home import Meaning, Watch

_PROBE = 255.0


def rejection(entity: Entity) -> str | None:
    """Why Home Assistant refused an automation or script."""
    return getattr(entity, "_validation_error", None)


def state_template(entity: Entity) -> str | None:
    """The template that a template entity's state follows at once."""
    config = getattr(entity, "_config", {})
    if hasattr(entity, "coordinator") or "delay_on" in config or "delay_off" in config:
        return None
    template = config.get("state")
    return template.template if isinstance(template, Template) else None


@cache
def meaning(cls: Any) -> Meaning | None:
    """What a purpose-specific trigger or condition class tests, if it tests it the usual way."""
    specs = getattr(cls, "_domain_specs", None)
    usual = issubclass(cls, trigger.EntityTriggerBase | condition.EntityConditionBase)
    if not usual or not specs or (kind := _kind(cls)) is None:
        return None
    converter = getattr(cls, "_unit_converter", None)
    return Meaning(
        kind,
        {domain: _watch(cls, kind, domain, spec) for domain, spec in specs.items()},
        getattr(cls, "_primary_entities_only", True),
        converter.convert if converter else None,
    )


def _overrides(cls: Any, *methods: str) -> bool:
    """Whether an integration replaced one of the base class's methods."""
    return any(
        getattr(cls, method).__module__.startswith(("homeassistant.components", "custom_components"))
        for method in methods
        if hasattr(cls, method)
    )


def _states(cls: Any) -> Any:
    return getattr(cls, "_to_states", None) or getattr(cls, "_states", None)


def _kind(cls: Any) -> str | None:
    if all(hasattr(spec, "target_value") for spec in cls._domain_specs.values()):
        return "states"
    if _overrides(cls, "is_valid_transition"):
        return None
    if _overrides(cls, "__init__"):
        return None if hasattr(cls, "_valid_unit") else "option"
    if _overrides(cls, "is_valid_state"):
        return None
    if issubclass(cls, trigger.EntityNumericalStateCrossedThresholdTriggerBase):
        return "crossing"
    if issubclass(cls, trigger.EntityNumericalStateTriggerBase | condition.EntityNumericalConditionBase):
        return "number"
    if hasattr(cls, "_from_state"):
        return "leaves"
    return "states" if _states(cls) else "change"


def _watch(cls: Any, kind: str, domain: str, spec: Any) -> Watch:
    states = {spec.target_value} if hasattr(spec, "target_value") else _states(cls)
    from_states = {cls._from_state} if kind == "leaves" else getattr(cls, "_from_states", None)
    scale = 1.0
    if kind in ("number", "crossing") and _overrides(cls, "_get_tracked_value"):
        # Brightness and volume are compared in percent: ask the class for the factor.
        probe = State(f"{domain}.probe", "on", {spec.value_source: _PROBE})
        bare: Any = object.__new__(type(cls.__name__, (cls,), {"__del__": lambda _: None}))
        scale = bare._get_tracked_value(probe) / _PROBE
    return Watch(
        spec.value_source,
        None if spec.device_class is ANY_DEVICE_CLASS else frozenset({spec.device_class}),
        frozenset(states) if states else None,
        frozenset(from_states) if from_states else None,
        scale,
    )
