"""Loads helpers, groups, scenes and template entities from YAML and from `.storage`."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import replace
from importlib import import_module
import re
from typing import Any

from homeassistant.components.blueprint.schemas import is_blueprint_instance_config
from homeassistant.config import config_per_platform
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.template import is_template_string
import probatio

from ...engine.config.tree_nodes import Config, as_list
from ...engine.model.home import Entity, Home, OtherSource, SourceKind
from ...engine.model.switch_as_x import source_switch
from ..attributes import template_attributes
from ..capabilities import TEMPERATURES, capabilities, is_numeric
from ..entities import GROUP_PLATFORMS, WORKDAY, workday_sensor, working_days
from ..snapshot import async_home_without_routines, scene_settings
from ..sources.helpers import HELPER_PLATFORMS, of_entry, of_yaml
from .blueprints import BlueprintLoader
from .file_positions import FilePosition, place_of
from .generated_entity_ids import add_entity
from .storage import StorageFolder
from .validation import SCHEMA_ERRORS, RejectedError
from .yaml_files import YamlReader
from .yaml_values import mapping, missing_in, plain

HELPERS = (
    *("input_boolean", "input_button", "input_datetime", "input_number", "input_select", "input_text"),
    *("counter", "schedule", "timer"),
)
DOMAINS = frozenset({*HELPERS, *GROUP_PLATFORMS, "group", "scene", "template"})
CUSTOMIZE = ("customize", "customize_domain", "customize_glob")
# In other domains, what the registry last saw may have been true of that moment only.
_STABLE_FEATURES = frozenset({"cover", "fan", "lock", "siren", "valve"})


class DeclaredEntities:
    """Adds the entities that a configuration declares to the scratch instance, and builds a `Home`."""

    def __init__(self, hass: HomeAssistant, reader: YamlReader, storage: StorageFolder) -> None:
        self.incomplete: set[str] = set()
        """The domains in which at least one declared entity was left out."""
        self.sources: dict[OtherSource, FilePosition | None] = {}
        """The scenes, groups, helpers, template entities and people, each with its place in the files."""
        self.helpers: dict[str, Config] = {}
        """The settings of each input helper, counter, timer and schedule, as they are written."""
        self.template_sections: list[tuple[Config, list[str]]] = []
        """Each section of `template:` with any blueprint filled in, and the ids of its entities."""
        self._scenes: dict[str, dict[str, Config]] = {}
        self._hass = hass
        self._reader = reader
        self._storage = storage
        # By entity id, the fields of `Entity` that a state does not show.
        self._overrides: dict[str, dict[str, Any]] = {}

    async def async_describe(self, config: dict[str, Any], language: str) -> Home:
        """Add all declared entities, and return the `Home` without its automations and scripts."""
        self._add_registered()
        self._add_helpers(config)
        self._add_switch_lights(config)
        self._add_groups(config)
        self._add_templates(config)
        self._add_scenes(config)
        self._add_config_entries()
        self._add_others(config["homeassistant"])
        home = await async_home_without_routines(self._hass, language)
        entities = dict(home.entities)
        for entity_id, custom in plain(config["homeassistant"]["customize"]).items():
            for key, field in (("friendly_name", "name"), ("device_class", "device_class")):
                if isinstance(value := mapping(custom).get(key), str):
                    self._overrides.setdefault(entity_id, {})[field] = value
        for entity_id in self._overrides.keys() & entities.keys():
            entities[entity_id] = entities[entity_id]._replace(**self._overrides[entity_id])
        if added := _customized(config):
            entities = {entity_id: _with_attributes(each, added) for entity_id, each in entities.items()}
        return replace(home, entities=entities, scenes=self._scenes, sources=tuple(self.sources))

    def _valid(self, what: str, item: Any, schema: Callable[[Any], Any], written: Any = None) -> Any:
        """Return an item as the schema validates it, or record a notice and return None."""
        try:
            return schema(plain(item))
        except SCHEMA_ERRORS as err:
            problem = err.msg if isinstance(err, probatio.Invalid) else err
            self._reader.note(place_of(written or item), f"{what} was left out: {problem}")
            return None

    def _keyed(self, config: dict[str, Any], domain: str) -> dict[str, Any]:
        """Return the valid items of a domain that is configured as a mapping."""
        valid = {}
        for key, item in mapping(config.get(domain)).items():
            schema = _component(domain).CONFIG_SCHEMA
            result = self._valid(f"{domain}.{key}", {domain: {key: item}}, schema, key)
            if result and not missing_in(item, outside=("name", "initial")):
                valid[str(key)] = mapping(next(iter(result[domain].values())))
            else:
                self.incomplete.add(domain)
        return valid

    def _platform_items(self, config: dict[str, Any], domain: str, platform: str, what: str) -> Iterator[Any]:
        for name, item in config_per_platform(config, domain):
            schema = _component(f"{platform}.{domain}").PLATFORM_SCHEMA if name == platform else None
            if schema is not None and (valid := self._valid(what, item, schema)):
                yield valid

    def _add_registered(self) -> None:
        """Record capabilities from the registry, but not for helpers and templates, whose YAML is newer."""
        for entry in er.async_get(self._hass).entities.values():
            if entry.platform in (entry.domain, "group", "template"):
                continue
            # The registry has temperatures only rounded.
            stored = {**(entry.capabilities or {}), **dict.fromkeys(TEMPERATURES)}
            self._overrides[entry.entity_id] = {
                "capabilities": capabilities(entry.domain, stored) or None,
                "features": entry.supported_features if entry.domain in _STABLE_FEATURES else None,
            }

    def _add_helpers(self, config: dict[str, Any]) -> None:
        for domain in HELPERS:
            for key, item in self._keyed(config, domain).items():
                self._add_helper(domain, key, key, item, mapping(plain(config[domain][key])))
            for item in self._storage.items(domain, "items"):
                self._add_helper(domain, item.get("id"), item.get("name"), item, item)

    def _add_helper(
        self, domain: str, key: object, object_id: str | None, valid: Config, written: Config
    ) -> None:
        if entity := add_entity(self._hass, domain, domain, key, object_id, _attributes(valid)):
            self.helpers[entity.entity_id] = written

    def _add_switch_lights(self, config: dict[str, Any]) -> None:
        for light in self._platform_items(config, "light", "switch", "a light made from a switch"):
            switch_id, name = light["entity_id"], light["name"]
            switch = er.async_get(self._hass).async_get(switch_id)
            unique_id = switch.unique_id if switch else None
            if entity := add_entity(self._hass, "light", "switch", unique_id, name, _attributes(light)):
                self._overrides[entity.entity_id] = {
                    "switch_as_x": source_switch(entity.entity_id, switch_id)
                }

    def _add_groups(self, config: dict[str, Any]) -> None:
        for key, group in self._keyed(config, "group").items():
            self._add_group("group", None, key, {"name": key} | group, place_of(config["group"][key]))
        for domain in GROUP_PLATFORMS:
            for group in self._platform_items(config, domain, "group", f"a {domain} group"):
                self._add_group(domain, group.get("unique_id"), group["name"], group, place_of(group))

    def _add_group(
        self,
        domain: str,
        unique_id: str | None,
        object_id: str | None,
        group: Config,
        place: FilePosition | None = None,
    ) -> None:
        registry = er.async_get(self._hass)
        members = [er.async_resolve_entity_id(registry, member) for member in group.get("entities") or ()]
        attributes = _attributes(group) | {"entity_id": [member for member in members if member]}
        if entity := add_entity(self._hass, domain, "group", unique_id, object_id, attributes):
            self._overrides[entity.entity_id] = {"needs_all": bool(group.get("all"))}
            if "group_type" not in group:
                self._add_source(entity, "group", {"entities": attributes["entity_id"]}, place)

    def _add_source(
        self, entity: State, role: SourceKind, config: Config, place: FilePosition | None
    ) -> None:
        self.sources[OtherSource(entity.entity_id, entity.name, None, config, role)] = place

    def _add_templates(self, config: dict[str, Any]) -> None:
        """Add the template entities without validating them. Only names and state templates are used."""
        blueprints, folder = None, self._storage.config_dir
        for _, written in config_per_platform(config, "template"):
            section, shared = mapping(written), {}
            if is_blueprint_instance_config(section):
                schema = _component("template.config").TEMPLATE_BLUEPRINT_SCHEMA
                blueprints = blueprints or BlueprintLoader(self._reader, folder, "template", schema)
                try:
                    section = blueprints.fill_in(section)
                except RejectedError as err:
                    self._reader.note(place_of(written), f"a template entity was left out: {err}")
                    continue
                shared = {key: section.pop(key) for key in ("name", "unique_id") if key in section}
            prefix = f"{section['unique_id']}-" if section.get("unique_id") else ""
            triggered = "trigger" in section or "triggers" in section
            made: list[str] = []
            items = {
                key: [mapping(each) | shared for each in as_list(section[key])]
                for key in section
                if key in Platform
            }
            self.template_sections.append((section | items, made))
            for domain in (key for key in section if key in Platform):
                for item in section[domain] if isinstance(section[domain], list) else [section[domain]]:
                    item = mapping(item) | shared
                    unique_id = f"{prefix}{item['unique_id']}" if "unique_id" in item else None
                    if entity := self._add_template(str(domain), unique_id, item, triggered=triggered):
                        made.append(entity.entity_id)
                        own = {key: value for key, value in section.items() if key not in Platform} | item
                        self._add_source(entity, "template", plain(own), place_of(item))

    def _add_template(
        self, domain: str, unique_id: str | None, item: Config, *, triggered: bool
    ) -> State | None:
        state = None if missing_in(item.get("state")) else item.get("state")
        attributes = _attributes(plain(item)) | {"options": _literal(plain(item.get("options")))}
        if is_template_string(attributes["friendly_name"] or ""):
            attributes["friendly_name"] = None
        object_id = str(item.get("default_entity_id", "")).partition(".")[2] or attributes["friendly_name"]
        entity = add_entity(self._hass, domain, "template", unique_id, object_id, attributes)
        if entity and state is not None and not (triggered or "delay_on" in item or "delay_off" in item):
            self._overrides[entity.entity_id] = {"template": str(state).strip()}
        if entity:
            known = template_attributes(domain, item.get("attributes"), ())
            self._overrides.setdefault(entity.entity_id, {})["attributes"] = known
        if entity and domain == "sensor":
            self._overrides.setdefault(entity.entity_id, {})["numeric"] = is_numeric(item)
        return entity

    def _add_scenes(self, config: dict[str, Any]) -> None:
        for platform, item in config_per_platform(config, "scene"):
            if platform not in (None, "homeassistant") or not isinstance(item, dict):
                continue
            schema = _component("homeassistant.scene").PLATFORM_SCHEMA
            what = f"the scene {item.get('name', '')}".strip()
            if missing := missing_in(item):
                self._reader.note(place_of(item), f"{what} was left out: it needs {', '.join(missing)}")
                continue
            wrapped = item if platform else {"platform": "homeassistant", "states": item}
            for scene in mapping(self._valid(what, wrapped, schema, item)).get("states", ()):
                name, attributes = scene["name"], _attributes(scene)
                if entity := add_entity(
                    self._hass, "scene", "homeassistant", scene.get("id"), name, attributes
                ):
                    self._scenes[entity.entity_id] = scene_settings(scene["entities"])
                    self._add_source(
                        entity, "scene", {"entities": self._scenes[entity.entity_id]}, place_of(item)
                    )

    def _add_config_entries(self) -> None:
        for entry in self._storage.config_entries():
            options, entry_id = mapping(entry.get("options")), entry.get("entry_id")
            if entry.get("disabled_by"):
                continue
            if options and (domain := str(entry.get("domain"))) in (*HELPER_PLATFORMS, "group", "template"):
                self.sources[
                    of_entry(self._hass, str(entry_id), domain, str(entry.get("title")), options)
                ] = None
            if entry.get("domain") == "group" and options.get("group_type") in GROUP_PLATFORMS:
                title = entry.get("title")
                self._add_group(options["group_type"], entry_id, title, options | {"name": title})
            elif entry.get("domain") == "template" and options.get("template_type") in Platform:
                self._add_template(options["template_type"], entry_id, options, triggered=False)
            elif entry.get("domain") == WORKDAY and (sensor := workday_sensor(self._hass, str(entry_id))):
                self._overrides[sensor] = {"workdays": working_days(options)}

    def _add_others(self, core: dict[str, Any]) -> None:
        """Add the helpers in YAML that follow other entities, and the people."""
        for helper in core["helpers"]:
            self.sources[of_yaml(self._hass, helper._replace(config=plain(helper.config)))] = place_of(
                helper.config
            )
        for person in (*core["people"], *self._storage.items("person", "items")):
            name, trackers = str(mapping(person).get("name")), as_list(mapping(person).get("device_trackers"))
            if entity := add_entity(
                self._hass, "person", "person", mapping(person).get("id"), name, {"friendly_name": name}
            ):
                self._add_source(entity, "person", {"device_trackers": plain(trackers)}, place_of(person))


def _customized(config: dict[str, Any]) -> frozenset[str]:
    """Return every attribute that `customize` gives to any entity."""
    sections = (config["homeassistant"][key] for key in CUSTOMIZE)
    return frozenset(str(key) for each in sections for own in mapping(each).values() for key in mapping(own))


def _with_attributes(entity: Entity, added: frozenset[str]) -> Entity:
    return entity._replace(attributes=entity.attributes | added) if entity.attributes else entity


def _component(name: str) -> Any:
    """Import an integration's module on demand, as importing takes most of the command's time."""
    return import_module(f"homeassistant.components.{name}")


def _attributes(item: Config) -> dict[str, Any]:
    name = item.get("name")
    keys = (
        "options",
        "device_class",
        "unit_of_measurement",
        "min",
        "max",
        "event_types",
        "duration",
        "mode",
        "pattern",
        "restore",
    )
    return {"friendly_name": None if name is None else str(name)} | {key: item.get(key) for key in keys}


def _literal(options: Any) -> Any:
    """Return a template select's options if they are a literal, as in `{{ ['a', 'b'] }}`."""
    if not isinstance(options, str):
        return options
    try:
        return ast.literal_eval(re.sub(r"^\s*\{\{\s*|\s*\}\}\s*$", "", options))
    except ValueError, SyntaxError, TypeError:
        return None
