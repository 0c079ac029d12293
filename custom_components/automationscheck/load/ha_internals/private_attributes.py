"""Reads Home Assistant's private attributes. `tests/load` fails when a release moves one of them."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from inspect import getclosurevars
from types import SimpleNamespace
from typing import Any

from homeassistant import setup
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, Service, State
from homeassistant.helpers import condition, entity_platform, service, trigger
from homeassistant.helpers.automation import ANY_DEVICE_CLASS
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.script import DATA_SCRIPTS, Script, script_stack_cv
from homeassistant.helpers.template import _ENVIRONMENT, HassLoader, Template, _get_hass_loader

from ...engine.model.home import DomainSpec, PurposeSpec

_PROBE = 255.0
_TARGET = {"entity_id": ["probe.probe"]}
# A class that replaces one of these no longer works as its attributes say.
_BASE_METHODS = (
    "async_attach_runner",
    "count_matches",
    "_async_check",
    "_check_all_match_state",
    "_check_any_match_state",
)


def rejection(entity: Entity) -> str | None:
    """Return the validation error for which Home Assistant rejected an automation or script, if any."""
    return getattr(entity, "_validation_error", None)


def state_template(entity: Entity) -> str | None:
    """Return a template entity's state template, or None if it is trigger-based or has a delay."""
    config = getattr(entity, "_config", {})
    if hasattr(entity, "coordinator") or "delay_on" in config or "delay_off" in config:
        return None
    template = config.get("state")
    return template.template if isinstance(template, Template) else None


def defined_attributes(entity: Entity) -> Any:
    """Return the `attributes` of a template entity's configuration: a mapping, one template, or None."""
    return vars(entity)["_config"].get("attributes")


def template_config(entity: Entity) -> dict[str, Any]:
    """Return a template entity's validated configuration, with the triggers and steps of its section."""
    section = getattr(getattr(entity, "coordinator", None), "config", {})
    shared = {
        key: section[key] for key in ("triggers", "conditions", "actions", "variables") if key in section
    }
    own: dict[str, Any] = vars(entity)["_config"]
    return shared | {key: value for key, value in own.items() if not key.startswith("raw_")}


def wrapped_switch(entity: Entity) -> str | None:
    """Return the entity id of the switch behind a light of the `switch` platform."""
    return getattr(entity, "_switch_entity_id", None)


def blueprint_instance(entity: Entity) -> dict[str, Any] | None:
    """Return an automation's or script's `use_blueprint` configuration, if any. Public since 2026.12."""
    return getattr(entity, "raw_blueprint_inputs", None) or getattr(entity, "_blueprint_inputs", None)


def live_entity(hass: HomeAssistant, domain: str, entity_id: str) -> Entity | None:
    """Return the entity object for an entity id, or None if there is none."""
    return hass.data.get(entity_platform.DATA_DOMAIN_ENTITIES, {}).get(domain, {}).get(entity_id)


def must_be_numeric(sensor: Entity) -> bool:
    """Whether Home Assistant requires this sensor's state to be a number."""
    with suppress(Exception):  # It asks the integration's properties.
        return getattr(sensor, "_numeric_state_expected", False) is True
    return False


def is_stored(entity: Entity, name: str) -> bool:
    """Whether an entity's property returns a stored value or its domain's default, and computes nothing."""
    if _is_overridden(type(entity), entity.platform.domain, name):
        return False
    # Without stored features, a cover's depend on whether it knows its position.
    return name != "supported_features" or entity._attr_supported_features is not None


@lru_cache(maxsize=1024)
def _is_overridden(cls: Any, domain: str, name: str) -> bool:
    owner = next(each for each in cls.__mro__ if name in vars(each)).__module__
    own = f"homeassistant.components.{domain}"
    return owner not in (Entity.__module__, own, f"{own}.entity")


def entity_action(hass: HomeAssistant, action: Service) -> tuple[str | None, tuple[int, ...]]:
    """Return the entity domain that an action is registered for, and the features that it requires."""
    call: Any = action.job.target
    entity_calls = (service.entity_service_call, service.batched_entity_service_call)
    if not isinstance(call, partial) or call.func not in entity_calls:
        return None, ()
    features = tuple(map(int, call.keywords.get("required_features") or ()))
    entities = call.args[1]
    if isinstance(entities, partial):
        return str(entities.args[1]), features
    by_domain = hass.data.get(entity_platform.DATA_DOMAIN_ENTITIES, {})
    by_platform = hass.data.get(entity_platform.DATA_DOMAIN_PLATFORM_ENTITIES, {})
    domains = [domain for domain, each in by_domain.items() if each is entities]
    domains += (domain for (domain, _), each in by_platform.items() if each is entities)
    return (str(domains[0]) if domains else None), features


def template_globals(hass: HomeAssistant) -> set[str]:
    """Return the global names that templates can use. It is empty before the first template is made."""
    return set(hass.data[_ENVIRONMENT].globals) if _ENVIRONMENT in hass.data else set()


def stored_people(hass: HomeAssistant) -> Any:
    """Return the collection of the people who were added in the editor. Until 2026.12 it is in a tuple."""
    data = hass.data["person"]
    return data[1] if isinstance(data, tuple) else data.storage_collection


def add_entry_without_setup(hass: HomeAssistant, entry: ConfigEntry) -> None:
    """Add a config entry to a temporary instance. The public way would set its integration up."""
    hass.config_entries._entries[entry.entry_id] = entry


def macro_loader(hass: HomeAssistant) -> HassLoader:
    """Return the loader that holds the files of `custom_templates` as they were last read."""
    return _get_hass_loader(hass)


def template_section(entity: Entity) -> dict[str, Any]:
    """Return the section of `template:` that made an entity, as written and with a blueprint filled in."""
    coordinator = getattr(entity, "coordinator", None)
    section: dict[str, Any] = (
        coordinator.config.raw_config if coordinator else vars(entity)["_config"]["raw_configs"]
    )
    return section


def helper_settings(entity: Entity) -> dict[str, Any]:
    """Return the configuration of an input helper, counter, timer or schedule, as far as it keeps that."""
    initial = getattr(entity, "_initial_value", None)
    return dict(getattr(entity, "_config", {} if initial is None else {"initial": initial}))


def registry_data(registry: Any) -> dict[str, Any]:
    """Return what a registry would save, without its deleted entries."""
    return {key: [] if key.startswith("deleted") else each for key, each in registry._data_to_save().items()}


def automation_scripts(hass: HomeAssistant) -> list[Script]:
    """Return the `Script` of each automation that was created and not unloaded, even without an entity."""
    return [script for script in _scripts(hass) if script.domain == "automation"]


def entity_of(script: Script) -> Any:
    """Return the entity that was made for an automation's `Script`, even if it was refused, or None."""
    return getattr(script.change_listener, "__self__", None)


def _scripts(hass: HomeAssistant) -> list[Script]:
    return [each["instance"] for each in hass.data.get(DATA_SCRIPTS, {}).values()]


def calling_script(hass: HomeAssistant) -> Script | None:
    """Return the `Script` of the automation or script that called the current action, if any."""
    scripts = {script.unique_id: script for script in _scripts(hass)}
    # The blocks inside a script are on the stack too, but not among the scripts.
    return next((scripts[each] for each in reversed(script_stack_cv.get() or ()) if each in scripts), None)


def integrations_in_setup(hass: HomeAssistant) -> set[str]:
    """Return the domains of the integrations still being set up. Start-up does not wait for slow ones."""
    keys = (setup._DATA_SETUP, setup._DATA_SETUP_DONE)
    futures = [pair for key in keys for pair in hass.data.get(key, {}).items()]
    failed = {domain for domain, future in futures if future.done()}
    return {domain for domain, _ in futures} - failed - hass.config.components


def platforms_in_setup(hass: HomeAssistant) -> Iterator[tuple[entity_platform.EntityPlatform, bool]]:
    """Yield each entity platform that is still being set up, and whether it is waiting for a retry."""
    # A platform that has failed or was emptied has no task.
    contexts = (task.get_context() for task in asyncio.all_tasks(hass.loop))
    with_task = {context.get(entity_platform.current_platform) for context in contexts}
    for platforms in hass.data.get(entity_platform.DATA_ENTITY_PLATFORM, {}).values():
        for platform in platforms:
            retries = platform._async_cancel_retry_setup is not None
            if retries or (platform in with_task and not platform._setup_complete):
                yield platform, retries


@cache
def purpose_spec(cls: Any) -> PurposeSpec | None:
    """Return what a purpose-specific trigger or condition class tests, or None if it has custom logic."""
    specs = getattr(cls, "_domain_specs", None)
    usual = issubclass(cls, trigger.EntityTriggerBase | condition.EntityConditionBase)
    if not usual or not specs or _overrides(cls, *_BASE_METHODS) or (kind := _kind(cls)) is None:
        return None
    converter = getattr(cls, "_unit_converter", None)
    found = PurposeSpec(
        kind,
        {domain: _domain_spec(cls, kind, domain, spec) for domain, spec in specs.items()},
        getattr(cls, "_primary_entities_only", True),
        converter.convert if converter else None,
        needs_value=_overrides(cls, "_should_include"),
        needs_feature=_overrides(cls, "entity_filter"),
    )
    if kind != "option":
        return found
    for probe in (_with_named_states, _with_defaults):
        # A class that needs more than a probe gives it can raise anything.
        with suppress(Exception):
            if probed := probe(cls, found):
                return probed
    return None


def _uninitialised(cls: Any) -> Any:
    return object.__new__(type(cls.__name__, (cls,), {"__del__": lambda _: None}))


def _state_test(cls: Any, options: dict[str, Any]) -> Callable[[State], bool]:
    """Return a function that says whether the class, given these options, accepts a state."""
    instance = _uninitialised(cls)
    instance.__init__(None, SimpleNamespace(key="", target=_TARGET, options=options))
    if issubclass(cls, trigger.EntityTriggerBase):
        return lambda state: instance.is_valid_state(state, lambda *_, **__: None)
    return lambda state: instance.is_valid_state(state)


class _RecordingOptions(dict[str, Any]):
    """Records the options that are read. Each is "a", which works both as a string and as a list."""

    def __missing__(self, key: str) -> str:
        self[key] = "a"
        return "a"


def _with_named_states(cls: Any, found: PurposeSpec) -> PurposeSpec | None:
    """Return the spec with `option` set, if the class accepts only the value that its one option names."""
    options = _RecordingOptions(behavior="any")
    accepts = _state_test(cls, options)
    (option,) = options.keys() - {"behavior"}
    for domain, spec in found.domains.items():
        attribute = "event_type" if domain == "event" else spec.attribute
        probe = partial(State, f"{domain}.probe")
        named, other = (probe("on", {attribute: value}) if attribute else probe(value) for value in "ab")
        if not accepts(named) or accepts(other):
            return None
    return replace(found, option=option)


def _with_defaults(cls: Any, found: PurposeSpec) -> PurposeSpec | None:
    """Return a "change" spec if, with default options, the trigger accepts any new state, as of a button."""
    if not issubclass(cls, trigger.StatelessEntityTriggerBase):
        return None
    defaults = cls._schema({"target": _TARGET})["options"]
    accepts = _state_test(cls, defaults)
    domains = {
        domain: replace(spec, readable=accepts(State(f"{domain}.probe", "a")))
        for domain, spec in found.domains.items()
    }
    readable = any(spec.readable for spec in domains.values())
    return replace(found, kind="change", domains=domains, fixed=defaults) if readable else None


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
    if _overrides(cls, "_get_tracked_value"):
        return None
    if hasattr(cls, "_from_state"):
        return "leaves"
    return "states" if _states(cls) else "change"


def _domain_spec(cls: Any, kind: str, domain: str, spec: Any) -> DomainSpec:
    states = {spec.target_value} if hasattr(spec, "target_value") else _states(cls)
    from_states = {cls._from_state} if kind == "leaves" else getattr(cls, "_from_states", None)
    scale = 1.0
    if kind in ("number", "crossing") and _overrides(cls, "_get_tracked_value"):
        # Brightness and volume are compared in percent: ask the class for the factor.
        probe = State(f"{domain}.probe", "on", {spec.value_source: _PROBE})
        scale = _uninitialised(cls)._get_tracked_value(probe) / _PROBE
    return DomainSpec(
        spec.value_source,
        None if spec.device_class is ANY_DEVICE_CLASS else frozenset({spec.device_class}),
        frozenset(states) if states else None,
        frozenset(from_states) if from_states else None,
        scale,
    )


def editor_lock(hass: HomeAssistant, domain: str) -> asyncio.Lock | None:
    """Return the lock that Home Assistant's editor holds while it writes a domain's file, if any."""
    # The view, and so its lock, is kept only in the closure of its route's handler.
    if "config" not in hass.config.components:
        return None
    path = f"/api/config/{domain}/config/{{config_key}}"
    for route in hass.http.app.router.routes():
        if route.method == "POST" and route.resource and route.resource.canonical == path:
            return getattr(getclosurevars(route.handler).nonlocals.get("view"), "mutation_lock", None)
    return None
