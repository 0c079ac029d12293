"""Reads the loaded scenes, groups, helpers, template entities, people, dashboards and energy settings."""

from collections.abc import AsyncIterator, Callable, Hashable, Iterator
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity_platform import async_get_platforms
from homeassistant.helpers.script_variables import ScriptVariables
from homeassistant.helpers.template import Template
from homeassistant.loader import IntegrationNotLoaded, async_get_loaded_integration

from ...engine.config.walk import mapped
from ...engine.model.home import OtherSource, Storage
from ..config_on_disk import ConfigOnDisk
from ..ha_internals import private_attributes
from ..live.rules import async_rule_entries, rule_source
from ..yield_to_event_loop import paced
from .helpers import HELPER_PLATFORMS, YamlHelper, of_entry, of_yaml, yaml_helpers

type _Found = tuple[Hashable, object, Callable[[], OtherSource]]
"""What names a source, the object that Home Assistant replaces when it changes, and how to build it."""


class LiveSources:
    """Builds the home's other sources, and keeps each until Home Assistant replaces its configuration."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._known: dict[Hashable, tuple[object, OtherSource]] = {}
        self._helper_entities: list[Any] = []
        self._yaml_helpers: list[YamlHelper] = []

    async def async_read(self, on_disk: ConfigOnDisk) -> tuple[OtherSource, ...]:
        """Return all sources other than automations and scripts, in a fixed order."""
        found = [*self._scenes(), *self._entries(), *self._groups(), *self._templates(), *self._people()]
        rules = async_rule_entries(self._hass).items()
        found += (((key, each.title), each.data, partial(rule_source, each)) for key, each in rules)
        found += await self._async_yaml_helpers(on_disk)
        found += [each async for each in self._async_pages()]
        known = {}
        async for key, token, build in paced(found):
            earlier = self._known.get(key)
            known[key] = earlier if earlier and earlier[0] is token else (token, build())
        self._known = known
        return tuple(sorted((source for _, source in known.values()), key=lambda each: each.key))

    def _from_yaml(self, *integrations: str) -> Iterator[Any]:
        platforms = (each for name in integrations for each in async_get_platforms(self._hass, name))
        # A domain's own entities, such as switches without an integration, have a platform of its name.
        own = (
            each
            for each in platforms
            if not each.config_entry
            and (each.domain != each.platform_name or each.domain in ("alert", "group"))
        )
        return (entity for each in own for entity in each.entities.values())

    def _name(self, entity: Any) -> str:
        entry = entity.registry_entry
        state = None if entry and entry.name else self._hass.states.get(entity.entity_id)
        return str(state.name if state else entry.name if entry else entity.entity_id)

    def _scenes(self) -> Iterator[_Found]:
        for scene in self._hass.data["scene"].entities if "scene" in self._hass.data else ():
            if hasattr(scene, "scene_config") and not scene.from_service:
                name, config = self._name(scene), scene.scene_config
                yield (scene.entity_id, name), config, partial(_scene, scene.entity_id, name, config)

    def _entries(self) -> Iterator[_Found]:
        registry = er.async_get(self._hass)
        for entry in self._hass.config_entries.async_entries(include_ignore=False):
            if entry.options and not entry.disabled_by and _is_helper(self._hass, entry):
                entities = tuple(
                    each.entity_id for each in er.async_entries_for_config_entry(registry, entry.entry_id)
                )
                build = partial(
                    of_entry, self._hass, entry.entry_id, entry.domain, entry.title, entry.options
                )
                yield (entry.entry_id, entry.title, entities), entry.options, build

    def _groups(self) -> Iterator[_Found]:
        for group in self._from_yaml("group"):
            if not getattr(group, "created_by_service", False):
                members, name = (
                    list((group.extra_state_attributes or {}).get("entity_id", ())),
                    self._name(group),
                )
                build = partial(OtherSource, group.entity_id, name, None, {"entities": members}, "group")
                yield (group.entity_id, name, *members), None, build

    def _templates(self) -> Iterator[_Found]:
        for entity in self._from_yaml("template"):
            # Its name can be a template, which must not make it a new source with each change.
            yield (entity.entity_id, "template"), entity, partial(_template, entity, self._name(entity))

    def _people(self) -> Iterator[_Found]:
        platforms = async_get_platforms(self._hass, "person")
        people: list[Any] = [person for each in platforms for person in each.entities.values()]
        for person in people:
            trackers, name = list(person.device_trackers), self._name(person)
            config = {"device_trackers": trackers}
            storage: Storage = "people" if person.editable else "yaml"
            build = partial(
                OtherSource,
                person.entity_id,
                name,
                person.unique_id,
                config,
                "person",
                storage,
                "/config/person",
            )
            yield (person.entity_id, name, *trackers), None, build

    async def _async_yaml_helpers(self, on_disk: ConfigOnDisk) -> list[_Found]:
        """Return the helpers from YAML. Their entities keep no configuration, so it is read on a reload."""
        if (entities := list(self._from_yaml(*sorted(HELPER_PLATFORMS)))) != self._helper_entities:
            config = await on_disk.async_config() if entities else {}
            if not on_disk.unreadable:
                self._helper_entities, self._yaml_helpers = entities, list(yaml_helpers(config))
        loaded = {entity.platform.platform_name for entity in entities}
        builds = (
            (each, partial(of_yaml, self._hass, each))
            for each in self._yaml_helpers
            if each.platform in loaded
        )
        return [((build().entity_id, "yaml"), helper, build) for helper, build in builds]

    async def _async_pages(self) -> AsyncIterator[_Found]:
        for url_path, dashboard in dashboards(self._hass).items():
            # One that Home Assistant generates has no configuration, and a YAML file may be broken.
            with suppress(HomeAssistantError, OSError):
                config, path = await dashboard.async_load(False), url_path or "lovelace"
                title = str((dashboard.config or {}).get("title") or path)
                storage: Storage = "dashboards" if dashboard.mode == "storage" else "yaml"
                yield (
                    (path, title, url_path),
                    config,
                    partial(OtherSource, "", title, url_path, config, "dashboard", storage, f"/{path}"),
                )
        if (energy := await async_energy(self._hass)) and energy.data:
            yield (
                "energy",
                energy.data,
                partial(
                    OtherSource, "", "Energy", "energy", energy.data, "energy", "energy", "/config/energy"
                ),
            )


def dashboards(hass: HomeAssistant) -> dict[str | None, Any]:
    """Return the dashboards by their path."""
    return dict(hass.data["lovelace"].dashboards) if "lovelace" in hass.data else {}


async def async_energy(hass: HomeAssistant) -> Any:
    """Return the manager of the energy settings, or None if that integration is not loaded."""
    if "energy" not in hass.config.components:
        return None
    return await import_module("homeassistant.components.energy.data").async_get_manager(hass)


def _is_helper(hass: HomeAssistant, entry: ConfigEntry) -> bool:
    with suppress(IntegrationNotLoaded):
        return (
            entry.domain in HELPER_PLATFORMS
            or async_get_loaded_integration(hass, entry.domain).integration_type == "helper"
        )
    return False


def _scene(entity_id: str, name: str, config: Any) -> OtherSource:
    entities = {each: {"state": state.state} for each, state in config.states.items()}
    return OtherSource(entity_id, name, config.id, {"entities": entities}, "scene")


def _template(entity: Any, name: str) -> OtherSource:
    return OtherSource(
        entity.entity_id, name, None, _as_written(private_attributes.template_config(entity)), "template"
    )


def _as_written(validated: Any) -> Any:
    """Return validated configuration with its templates as text again."""

    def plain(value: Any) -> Any:
        if isinstance(value, ScriptVariables):
            return _as_written(value.as_dict())
        return value.template if isinstance(value, Template) else value

    return mapped(validated, plain)
