"""Describes a home as the plain data from which the child builds its copy."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import time
from typing import Any, NamedTuple

from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)

from ..engine.config.walk import mapped
from ..engine.domains.states import domain_of
from ..engine.model.home import Home, OtherSource, Routine, Source
from ..load.entities import GROUP_PLATFORMS
from ..load.ha_internals.private_attributes import registry_data
from .child.integrations import ENTITY_DOMAINS, HELPERS

_HELPER_ATTRIBUTES = {
    "counter": ("initial", "step", "minimum", "maximum"),
    "input_datetime": ("has_date", "has_time"),
    "input_number": ("min", "max", "step", "mode", "unit_of_measurement"),
    "input_select": ("options",),
    "input_text": ("min", "max", "pattern", "mode", "unit_of_measurement"),
    "timer": ("duration", "restore"),
}


class CopiedState(NamedTuple):
    """An entity's state, with the timestamps of its last change and update."""

    state: str
    attributes: Mapping[str, Any]
    changed: float
    updated: float


@dataclass(frozen=True, eq=False)
class Part:
    """A piece of configuration that the child can load by itself."""

    key: str
    """Its key in `configuration.yaml`, or `entry` for a config entry."""
    config: Any
    provides: tuple[str, ...]
    is_keyed: bool = False
    """Whether the key holds a mapping to merge `config` into, and not a list."""
    unique_ids: dict[str, tuple[str, str]] = field(default_factory=dict)
    """A platform and a unique id for each entity that must be registered to keep its id."""


@dataclass(frozen=True)
class HomeCopy:
    """All that a play can need of a home. `job.py` picks what the child gets."""

    home: Home
    parts: list[Part]
    states: dict[str, CopiedState]
    taken_at: float
    core: dict[str, Any]
    """The settings of `hass.config`."""
    registries: dict[str, Any]
    entries: list[dict[str, Any]]
    """Every config entry, disabled and without its settings. The device registry needs them."""
    macros: dict[str, str]
    customize: dict[str, Any]
    platforms: dict[str, str] = field(default_factory=dict)
    restore_data: dict[str, Any] = field(default_factory=dict)
    created_scenes: dict[str, Any] = field(default_factory=dict)

    def with_draft(self, draft: Routine) -> HomeCopy:
        """Return the copy with an automation added, or in place of the one with its entity id."""
        others = (each for each in self.home.automations if each.entity_id != draft.entity_id)
        parts = [each for each in self.parts if each.provides != (draft.entity_id,)]
        states = {
            name: each
            for name, each in self.states.items()
            # One that Home Assistant has rejected would otherwise count as switched off.
            if name != draft.entity_id or each.state != "unavailable"
        }
        home = replace(self.home, automations=(*others, draft))
        return replace(self, home=home, parts=[*parts, _automation(draft)], states=states)


def registries_of(hass: HomeAssistant) -> dict[str, Any]:
    """Return the data of the registries, by the name of their files."""
    return {each.STORAGE_KEY: registry_data(each.async_get(hass)) for each in (ar, dr, er, fr, lr)}


def entry_stubs(hass: HomeAssistant) -> list[dict[str, Any]]:
    """Return the config entries without anything that could hold a password or a token."""
    blank: dict[str, Any] = {
        "data": {},
        "options": {},
        "discovery_keys": {},
        "unique_id": None,
        "disabled_by": "user",
    }
    entries = (each.as_dict() for each in hass.config_entries.async_entries())
    return [
        each | blank | {"subentries": [sub | {"data": {}} for sub in each["subentries"]]} for each in entries
    ]


class PartBuilder:
    """Makes the parts of a home, each so that its entities get their real ids."""

    def __init__(self, hass: HomeAssistant, home: Home) -> None:
        self._home, self._registry = home, er.async_get(hass)

    def unique_id(self, entity_id: str, platform: str) -> tuple[str, dict[str, tuple[str, str]]]:
        """Return an entity's unique id, and the `unique_ids` of its part if the registry lacks it."""
        entry = self._registry.async_get(entity_id)
        unique_id = entry.unique_id if entry else entity_id.partition(".")[2]
        return unique_id, {} if entry else {entity_id: (platform, unique_id)}

    def of_home(self) -> Iterator[Part]:
        """Yield the parts that a `Home` describes in full."""
        yield from map(_automation, self._home.automations)
        for script in self._home.scripts:
            key = str(script.config_id)
            yield Part(
                "script", {key: script.config}, (script.entity_id,), True, {script.entity_id: ("script", key)}
            )
        for source in self._home.sources:
            yield from self.of_source(source) if source.storage != "entry" else ()

    def of_source(self, source: OtherSource) -> Iterator[Part]:
        """Yield the part of a scene, a person, or a group or helper in YAML, if it can be copied."""
        if part := self._of_source(source):
            yield part

    def _of_source(self, source: OtherSource) -> Part | None:
        entity_id, domain, config = source.entity_id, domain_of(source.entity_id), source.config
        platform = {"scene": "homeassistant", "helper": config.get("platform")}.get(source.role, source.role)
        key, unregistered = self.unique_id(entity_id, str(platform))
        named = {"name": source.name}
        if source.role == "scene" and entity_id in self._home.scenes:
            config = {"id": key, "entities": self._home.scenes[entity_id]}
        elif source.role == "person":
            config = {
                "id": key,
                "device_trackers": config.get("device_trackers")
                or config.get("target", {}).get("entity_id", []),
            }
        elif source.role == "group" and (domain == "group" or domain in GROUP_PLATFORMS):
            entity = self._home.entities.get(entity_id)
            config = {**config, **({"all": True} if entity and entity.needs_all else {})}
            if domain == "group":
                return Part(domain, {entity_id.partition(".")[2]: named | config}, (entity_id,), True)
            config = {"platform": "group", "unique_id": key, **config}
        elif platform in HELPERS and source.role == "helper" and domain in ENTITY_DOMAINS:
            return Part(domain, config, (entity_id,))
        else:
            return None
        return Part(domain, {**named, **config}, (entity_id,), unique_ids=unregistered)

    def helper(self, entity_id: str, attributes: Mapping[str, Any], settings: Mapping[str, Any]) -> Part:
        """Return the part of an input helper, from its attributes and as much of its settings as is known."""
        domain = domain_of(entity_id)
        key, unregistered = self.unique_id(entity_id, domain)
        shown = {name: attributes.get(name) for name in _HELPER_ATTRIBUTES.get(domain, ())}
        config = {"name": attributes.get("friendly_name"), **shown, **mapped(dict(settings), _as_written)}
        config = {name: value for name, value in config.items() if value is not None and name != "id"}
        return Part(domain, {key: config}, (entity_id,), True, unregistered)

    def entry(self, entry: Mapping[str, Any]) -> Iterator[Part]:
        """Yield the part of a config entry, if its integration may be loaded."""
        entities = er.async_entries_for_config_entry(self._registry, entry["entry_id"])
        provides = [each.entity_id for each in entities if not each.disabled]
        is_allowed = entry["domain"] in HELPERS and ENTITY_DOMAINS.issuperset(map(domain_of, provides))
        if is_allowed and not entry.get("disabled_by"):
            yield Part("entry", entry, (*provides, *["sun.sun"] * (entry["domain"] == "sun")))

    def zones(self, states: Mapping[str, CopiedState]) -> Iterator[Part]:
        """Yield a part for each zone whose place is known. Home Assistant makes the home's own by itself."""
        for entity_id, (_, attributes, *_) in states.items():
            if entity_id.startswith("zone.") and "latitude" in attributes:
                key, unregistered = self.unique_id(entity_id, "zone")
                config = {
                    name: attributes.get(name) for name in ("latitude", "longitude", "passive", "radius")
                }
                config |= {"id": key, "name": attributes.get("friendly_name", key)}
                is_home = entity_id == "zone.home"
                yield Part(
                    "zone",
                    {} if is_home else config,
                    (entity_id,),
                    unique_ids={} if is_home else unregistered,
                )


def template_part(section: Mapping[str, Any], entity_ids: Iterable[str]) -> Part:
    """Return the part for a section of `template:`, without the kinds of entities that cannot be copied."""
    config = {key: value for key, value in section.items() if key not in Platform or key in ENTITY_DOMAINS}
    return Part("template", config, tuple(each for each in entity_ids if domain_of(each) in ENTITY_DOMAINS))


def _automation(routine: Source) -> Part:
    # Only an automation with an id has traces.
    key = routine.config_id or routine.entity_id
    unique_ids = {routine.entity_id: ("automation", key)}
    return Part("automation", {**routine.config, "id": key}, (routine.entity_id,), unique_ids=unique_ids)


def _as_written(value: Any) -> Any:
    """Return a time of a validated schedule as text again."""
    return ("24:00:00" if value == time.max else value.isoformat()) if isinstance(value, time) else value
