"""Finds which inputs an automation or script gives to its blueprint, and where the blueprint uses them."""

from collections.abc import Mapping
from itertools import chain
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from annotatedyaml import Input
from homeassistant.components.blueprint.models import BlueprintInputs
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..engine.config.jinja import words_in
from ..engine.config.tree_nodes import Config
from ..engine.config.walk import Keys, containers, walk
from ..engine.config.yaml_line_numbers import annotation
from ..engine.model.inventory import UsedInputs
from .config_on_disk import ConfigOnDisk
from .ha_internals import private_attributes

_USE = "use_blueprint"
# Validation renames these in the configuration that it is given.
_RENAMED: dict[str | int, str] = {"service": "action", "platform": "trigger", "trigger": "platform"}


class _Uses(NamedTuple):
    places: dict[str, list[Keys]]
    words: frozenset[str]
    texts: frozenset[str]
    is_spelled_out: bool
    """Whether every text stands in the blueprint's own file, so that none comes from `!env_var`."""


_USES: WeakKeyDictionary[Any, _Uses] = WeakKeyDictionary()


def inputs_of(blueprint: Any, instance: Config, filled: Config) -> UsedInputs:
    """Return the inputs of a `use_blueprint` instance. `filled` is the blueprint with them substituted."""
    if blueprint not in _USES:
        _USES[blueprint] = _find_uses(blueprint)
    found, words, texts, is_spelled_out = _USES[blueprint]
    uses = {
        name: paths
        for name, places in found.items()
        # An instance's own `mode` or `variables` replaces the blueprint's.
        if (
            paths := tuple(_keys_after_validation(keys, filled) for keys in places if keys[0] not in instance)
        )
    }
    foreign = bool(blueprint.metadata.get("source_url"))
    return UsedInputs(
        _given(instance),
        frozenset(map(str, blueprint.inputs)),
        uses,
        words,
        foreign,
        _hidden(blueprint, instance),
        texts,
        instance if is_spelled_out else None,
    )


def _hidden(blueprint: Any, instance: Config) -> frozenset[str]:
    """Return the inputs that lose their value by being hidden, which blueprints can do since 2026.12."""
    given, visibility = _given(instance), getattr(blueprint, "input_visibility", {})
    used = BlueprintInputs(blueprint, dict(instance)).inputs_with_default if visibility and given else given
    # Whoever sets the option that hides an input has chosen that, and the editor just keeps the old value.
    return frozenset(
        name
        for name, value in given.items()
        if used[name] != value
        and not any(keys[-1:] == ("field",) and each in given for keys, each in walk(visibility.get(name)))
    )


async def async_draft_inputs(hass: HomeAssistant, valid: Any) -> UsedInputs | None:
    """Return the blueprint inputs of a draft that `async_validate` returned, or None if it has none."""
    instance = valid.raw_blueprint_inputs
    blueprint = await _async_blueprint(hass, "automation", instance) if instance else None
    return await _async_inputs(hass, blueprint, instance, valid.raw_config) if blueprint else None


class _CachedInputs(NamedTuple):
    blueprint: Any
    inputs: UsedInputs


class BlueprintInputCache:
    """Caches the blueprint inputs of the loaded automations and scripts until the next reload."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._cache: WeakKeyDictionary[Any, _CachedInputs] = WeakKeyDictionary()

    async def async_get(self, domain: str, entity: Any, on_disk: ConfigOnDisk) -> UsedInputs | None:
        """Return the blueprint inputs of an automation or script entity, or None without a blueprint."""
        if not (instance := private_attributes.blueprint_instance(entity)):
            return None
        cached = self._cache.get(entity)
        blueprint = await _async_blueprint(self._hass, domain, instance)
        if blueprint is None or (cached and cached.blueprint is blueprint):
            return cached.inputs if cached else None
        # Each reload makes a new object of the blueprint, and searching a large one is slow.
        if cached and blueprint not in _USES and blueprint.data == cached.blueprint.data:
            _USES[blueprint] = _USES[cached.blueprint]
        inputs = await _async_inputs(self._hass, blueprint, instance, entity.raw_config)
        has_unused = inputs.given.keys() - inputs.uses.keys()
        if cached and has_unused and not await self._async_is_unedited(instance, on_disk):
            # Deleting an unused input changes nothing that a reload compares, so the entity still has it.
            saved_names = {
                name
                for key, item in await on_disk.async_routines(domain)
                if key == entity.unique_id and item.get("alias") == instance.get("alias")
                for name in _given(item)
            }
            kept = saved_names | inputs.uses.keys()
            inputs = inputs._replace(given={key: value for key, value in inputs.given.items() if key in kept})
        if cached and cached.inputs.texts != inputs.texts:
            # The file has changed, but the entity was made from what it held before.
            inputs = inputs._replace(texts=cached.inputs.texts, instance=cached.inputs.instance)
        if cached and cached.inputs == inputs:
            inputs = cached.inputs
        self._cache[entity] = _CachedInputs(blueprint, inputs)
        return inputs

    async def _async_is_unedited(self, instance: Config, on_disk: ConfigOnDisk) -> bool:
        keys = [*instance, *instance[_USE], *instance[_USE]["input"]]
        return await self._hass.async_add_executor_job(on_disk.still_has_keys, instance.get("id"), keys)


async def _async_blueprint(hass: HomeAssistant, domain: str, instance: Config) -> Any:
    """Return an instance's blueprint from Home Assistant's cache, which each reload refills."""
    try:
        return await hass.data["blueprint"][domain].async_get_blueprint(instance[_USE]["path"])
    except HomeAssistantError:
        return None


async def _async_inputs(hass: HomeAssistant, blueprint: Any, instance: Config, filled: Config) -> UsedInputs:
    if blueprint not in _USES:
        _USES[blueprint] = await hass.async_add_executor_job(_find_uses, blueprint)
    return inputs_of(blueprint, instance, filled)


def _given(instance: Config) -> Mapping[str, Any]:
    use = instance.get(_USE)
    given = use.get("input") if isinstance(use, dict) else None
    return {str(name): value for name, value in given.items()} if isinstance(given, dict) else {}


def _find_uses(blueprint: Any) -> _Uses:
    uses: dict[str, list[Keys]] = {}
    body = {key: value for key, value in blueprint.data.items() if key != "blueprint"}
    for keys, value in walk(body):
        if isinstance(value, Input):
            plain_keys = tuple(str(key) if isinstance(key, str) else key for key in keys)
            uses.setdefault(str(value.name), []).append(plain_keys)
    defaults = [each.get("default") for each in blueprint.inputs.values() if each]
    inside = containers([body, defaults])
    values = chain.from_iterable(each.values() if isinstance(each, dict) else each for each in inside)
    texts = [each for each in values if isinstance(each, str)]
    files = {note and note[0] for note in map(annotation, texts)}
    names = (str(key) for each in inside if isinstance(each, dict) for key in each)
    return _Uses(uses, words_in(body), frozenset((*texts, *names)), len(files) == 1 and None not in files)


def _keys_after_validation(keys: Keys, filled: Any) -> Keys:
    if keys[-1] not in _RENAMED:
        return keys
    try:
        for key in keys[:-1]:
            filled = filled[key]
        return keys if keys[-1] in filled else (*keys[:-1], _RENAMED[keys[-1]])
    except LookupError, TypeError:
        return keys
