"""How automations and scripts use their blueprints."""

from collections.abc import Mapping
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from annotatedyaml import Input
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..engine.config.jinja import words_in
from ..engine.config.nodes import Config
from ..engine.config.walk import walk
from ..engine.model.inventory import UsedInputs
from .config_on_disk import ConfigOnDisk
from .ha_internals import private_attributes

type _Keys = tuple[str | int, ...]
type _Uses = dict[str, list[_Keys]]

_USE = "use_blueprint"
# Validation renames these in the configuration that it is given.
_RENAMED: dict[str | int, str] = {"service": "action", "platform": "trigger", "trigger": "platform"}
_USES: WeakKeyDictionary[Any, tuple[_Uses, frozenset[str]]] = WeakKeyDictionary()


def inputs_of(blueprint: Any, instance: Config, filled: Config) -> UsedInputs:
    """`instance` has the `use_blueprint`, and `filled` is what it stands for."""
    if blueprint not in _USES:
        _USES[blueprint] = _find_uses(blueprint.data)
    found, words = _USES[blueprint]
    uses = {
        name: spelt
        for name, places in found.items()
        # An instance's own `mode` or `variables` replaces the blueprint's.
        if (spelt := tuple(_as_spelt(keys, filled) for keys in places if keys[0] not in instance))
    }
    foreign = bool(blueprint.metadata.get("source_url"))
    return UsedInputs(_given(instance), frozenset(map(str, blueprint.inputs)), uses, words, foreign)


async def async_draft_inputs(hass: HomeAssistant, valid: Any) -> UsedInputs | None:
    """For what `async_validate` returns. None without a blueprint."""
    instance = valid.raw_blueprint_inputs
    blueprint = await _async_blueprint(hass, "automation", instance) if instance else None
    return await _async_inputs(hass, blueprint, instance, valid.raw_config) if blueprint else None


class _Known(NamedTuple):
    blueprint: Any
    inputs: UsedInputs


class BlueprintInputCache:
    """Those of the loaded automations and scripts, kept until the next reload."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._known: WeakKeyDictionary[Any, _Known] = WeakKeyDictionary()

    async def async_get(self, domain: str, entity: Any, written: ConfigOnDisk) -> UsedInputs | None:
        """None without a blueprint."""
        if not (instance := private_attributes.blueprint_instance(entity)):
            return None
        known = self._known.get(entity)
        blueprint = await _async_blueprint(self._hass, domain, instance)
        if blueprint is None or (known and known.blueprint is blueprint):
            return known.inputs if known else None
        inputs = await _async_inputs(self._hass, blueprint, instance, entity.raw_config)
        if known and inputs.given.keys() - inputs.uses.keys():
            # Deleting an unused input changes nothing that a reload compares, so the entity still has it.
            still = {
                name
                for key, item in await written.async_routines(domain)
                if key == entity.unique_id and item.get("alias") == instance.get("alias")
                for name in _given(item)
            }
            given = {
                name: value for name, value in inputs.given.items() if name in still or name in inputs.uses
            }
            inputs = inputs._replace(given=given)
        if known and known.inputs == inputs:
            inputs = known.inputs
        self._known[entity] = _Known(blueprint, inputs)
        return inputs


async def _async_blueprint(hass: HomeAssistant, domain: str, instance: Config) -> Any:
    """From Home Assistant's cache, which each reload fills anew."""
    try:
        return await hass.data["blueprint"][domain].async_get_blueprint(instance[_USE]["path"])
    except HomeAssistantError:
        return None


async def _async_inputs(hass: HomeAssistant, blueprint: Any, instance: Config, filled: Config) -> UsedInputs:
    if blueprint not in _USES:
        _USES[blueprint] = await hass.async_add_executor_job(_find_uses, blueprint.data)
    return inputs_of(blueprint, instance, filled)


def _given(instance: Config) -> Mapping[str, Any]:
    use = instance.get(_USE)
    given = use.get("input") if isinstance(use, dict) else None
    return {str(name): value for name, value in given.items()} if isinstance(given, dict) else {}


def _find_uses(data: Config) -> tuple[_Uses, frozenset[str]]:
    uses: _Uses = {}
    body = {key: value for key, value in data.items() if key != "blueprint"}
    for keys, value in walk(body):
        if isinstance(value, Input):
            uses.setdefault(str(value.name), []).append(
                tuple(str(key) if isinstance(key, str) else key for key in keys)
            )
    return uses, words_in(body)


def _as_spelt(keys: _Keys, filled: Any) -> _Keys:
    if keys[-1] not in _RENAMED:
        return keys
    try:
        for key in keys[:-1]:
            filled = filled[key]
        return keys if keys[-1] in filled else (*keys[:-1], _RENAMED[keys[-1]])
    except LookupError, TypeError:
        return keys
