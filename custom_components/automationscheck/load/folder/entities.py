"""Helpers, groups, scenes and template entities, from YAML and from the editor."""

import ast
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from pathlib import Path
import re
from typing import Any

from homeassistant.components.blueprint.schemas import is_blueprint_instance_config
from homeassistant.config import config_per_platform
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.template import is_template_string
import probatio

from ...engine.config.nodes import Config
from ...engine.model.home import Home
from ...engine.model.switch_as_x import source_switch
from ..capabilities import TEMPERATURES, capabilities, is_numeric
from ..entities import GROUP_PLATFORMS, WORKDAY, workday_sensor, working_days
from ..snapshot import async_surroundings, scene_settings
from .blueprints import BlueprintLoader
from .entity_ids import claim
from .notices import place_of
from .storage import StorageFolder
from .validation import SCHEMA_ERRORS, RejectedError
from .yaml_files import YamlReader
from .yaml_values import mapping, missing_in, plain

HELPERS = (
    *("input_boolean", "input_button", "input_datetime", "input_number", "input_select", "input_text"),
    *("counter", "schedule", "timer"),
)
DOMAINS = frozenset({*HELPERS, *GROUP_PLATFORMS, "group", "scene", "template"})
# In other domains, what the registry last saw may have been true of that moment only.
_STEADY_FEATURES = frozenset({"cover", "fan", "lock", "siren", "valve"})


class DeclaredEntities:
    """Puts what a configuration declares into the state machine, where the adapter finds it."""

    def __init__(self, hass: HomeAssistant, reader: YamlReader, storage: StorageFolder, folder: Path) -> None:
        self.incomplete: set[str] = set()
        """The domains of which something was left out."""
        self._scenes: dict[str, dict[str, Config]] = {}
        self._hass = hass
        self._reader = reader
        self._storage = storage
        self._folder = folder
        # What a state does not show.
        self._facts: dict[str, dict[str, Any]] = {}

    async def async_describe(self, config: dict[str, Any], language: str) -> Home:
        """The home without its automations and scripts."""
        self._add_registered()
        self._add_helpers(config)
        self._add_switch_lights(config)
        self._add_groups(config)
        self._add_templates(config)
        self._add_scenes(config)
        self._add_config_entries()
        home = await async_surroundings(self._hass, language)
        entities = dict(home.entities)
        for entity_id, custom in plain(config["homeassistant"]["customize"]).items():
            for key, field in (("friendly_name", "name"), ("device_class", "device_class")):
                if isinstance(value := mapping(custom).get(key), str):
                    self._facts.setdefault(entity_id, {})[field] = value
        for entity_id in self._facts.keys() & entities.keys():
            entities[entity_id] = entities[entity_id]._replace(**self._facts[entity_id])
        return replace(home, entities=entities, scenes=self._scenes)

    def _valid(self, what: str, item: Any, schema: Callable[[Any], Any], written: Any = None) -> Any:
        """The schema's output, or None after saying why not."""
        try:
            return schema(plain(item))
        except SCHEMA_ERRORS as err:
            problem = err.msg if isinstance(err, probatio.Invalid) else err
            self._reader.note(place_of(written or item), f"{what} was left out: {problem}")
            return None

    def _keyed(self, config: dict[str, Any], domain: str) -> dict[str, Any]:
        """The valid items of a domain that is configured as a mapping."""
        valid = {}
        for key, item in mapping(config.get(domain)).items():
            schema = _component(domain).CONFIG_SCHEMA
            result = self._valid(f"{domain}.{key}", {domain: {key: item}}, schema, key)
            if result and not missing_in(item, outside=("name", "initial")):
                valid[str(key)] = mapping(next(iter(result[domain].values())))
            else:
                self.incomplete.add(domain)
        return valid

    def _add_registered(self) -> None:
        """What devices last reported. The YAML of a helper or template entity is newer."""
        for entry in er.async_get(self._hass).entities.values():
            if entry.platform in (entry.domain, "group", "template"):
                continue
            # The registry has temperatures only rounded.
            stored = {
                key: value for key, value in (entry.capabilities or {}).items() if key not in TEMPERATURES
            }
            self._facts[entry.entity_id] = {
                "capabilities": capabilities(entry.domain, stored) or None,
                "features": entry.supported_features if entry.domain in _STEADY_FEATURES else None,
            }

    def _add_helpers(self, config: dict[str, Any]) -> None:
        for domain in HELPERS:
            helpers: list[tuple[Any, Any, Config]] = [
                (key, key, item) for key, item in self._keyed(config, domain).items()
            ]
            helpers += [
                (item.get("id"), item.get("name"), item) for item in self._storage.items(domain, "items")
            ]
            for unique_id, object_id, item in helpers:
                claim(self._hass, domain, domain, unique_id, object_id, _attributes(item))

    def _add_switch_lights(self, config: dict[str, Any]) -> None:
        for platform, item in config_per_platform(config, "light"):
            if platform == "switch" and (
                light := self._valid(
                    "a light made from a switch", item, _component("switch.light").PLATFORM_SCHEMA
                )
            ):
                switch = er.async_get(self._hass).async_get(light["entity_id"])
                unique_id = switch.unique_id if switch else None
                if entity := claim(
                    self._hass, "light", "switch", unique_id, light["name"], _attributes(light)
                ):
                    self._facts[entity.entity_id] = {
                        "stand_in": source_switch(entity.entity_id, light["entity_id"])
                    }

    def _add_groups(self, config: dict[str, Any]) -> None:
        for key, group in self._keyed(config, "group").items():
            self._add_group("group", None, key, {"name": key} | group)
        for domain in GROUP_PLATFORMS:
            for platform, item in config_per_platform(config, domain):
                if platform == "group" and (
                    group := self._valid(
                        f"a {domain} group", item, _component(f"group.{domain}").PLATFORM_SCHEMA
                    )
                ):
                    self._add_group(domain, group.get("unique_id"), group["name"], group)

    def _add_group(self, domain: str, unique_id: str | None, object_id: str | None, group: Config) -> None:
        registry = er.async_get(self._hass)
        members = [er.async_resolve_entity_id(registry, member) for member in group.get("entities") or ()]
        attributes = _attributes(group) | {"entity_id": [member for member in members if member]}
        if entity := claim(self._hass, domain, "group", unique_id, object_id, attributes):
            self._facts[entity.entity_id] = {"needs_all": bool(group.get("all"))}

    def _add_templates(self, config: dict[str, Any]) -> None:
        """They are not validated: only their names and state templates are used."""
        blueprints = None
        for _, written in config_per_platform(config, "template"):
            section, shared = mapping(written), {}
            if is_blueprint_instance_config(section):
                schema = _component("template.config").TEMPLATE_BLUEPRINT_SCHEMA
                blueprints = blueprints or BlueprintLoader(self._reader, self._folder, "template", schema)
                try:
                    section = blueprints.fill_in(section)
                except RejectedError as err:
                    self._reader.note(place_of(written), f"a template entity was left out: {err}")
                    continue
                shared = {key: section.pop(key) for key in ("name", "unique_id") if key in section}
            prefix = f"{section['unique_id']}-" if section.get("unique_id") else ""
            triggered = "trigger" in section or "triggers" in section
            for domain in (key for key in section if key in Platform):
                for item in section[domain] if isinstance(section[domain], list) else [section[domain]]:
                    item = mapping(item) | shared
                    unique_id = f"{prefix}{item['unique_id']}" if "unique_id" in item else None
                    self._add_template(str(domain), unique_id, item, triggered=triggered)

    def _add_template(
        self, domain: str, unique_id: str | None, item: dict[str, Any], *, triggered: bool
    ) -> None:
        state = None if missing_in(item.get("state")) else item.get("state")
        attributes = _attributes(plain(item)) | {"options": _literal(plain(item.get("options")))}
        if is_template_string(attributes["friendly_name"] or ""):
            attributes["friendly_name"] = None
        object_id = str(item.get("default_entity_id", "")).partition(".")[2] or attributes["friendly_name"]
        entity = claim(self._hass, domain, "template", unique_id, object_id, attributes)
        if entity and state is not None and not (triggered or "delay_on" in item or "delay_off" in item):
            self._facts[entity.entity_id] = {"template": str(state).strip()}
        if entity and domain == "sensor":
            self._facts.setdefault(entity.entity_id, {})["numeric"] = is_numeric(item)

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
                name = scene["name"]
                if entity := claim(
                    self._hass, "scene", "homeassistant", scene.get("id"), name, _attributes(scene)
                ):
                    self._scenes[entity.entity_id] = scene_settings(scene["entities"])

    def _add_config_entries(self) -> None:
        for entry in self._storage.config_entries():
            options, entry_id = mapping(entry.get("options")), entry.get("entry_id")
            if entry.get("disabled_by"):
                continue
            if entry.get("domain") == "group" and options.get("group_type") in GROUP_PLATFORMS:
                title = entry.get("title")
                self._add_group(options["group_type"], entry_id, title, options | {"name": title})
            elif entry.get("domain") == "template" and options.get("template_type") in Platform:
                self._add_template(options["template_type"], entry_id, options, triggered=False)
            elif entry.get("domain") == WORKDAY and (sensor := workday_sensor(self._hass, str(entry_id))):
                self._facts[sensor] = {"workdays": working_days(options)}


def _component(name: str) -> Any:
    """Imported only for homes that use it, as importing is most of the command's time."""
    return import_module(f"homeassistant.components.{name}")


def _attributes(item: Config) -> dict[str, Any]:
    name = item.get("name")
    return {"friendly_name": None if name is None else str(name)} | {
        key: item.get(key)
        for key in (
            "options",
            "device_class",
            "unit_of_measurement",
            "min",
            "max",
            "event_types",
            "duration",
            "mode",
        )
    }


def _literal(options: Any) -> Any:
    """A template select's options where they are written out, as in `{{ ['a', 'b'] }}`."""
    if not isinstance(options, str):
        return options
    try:
        return ast.literal_eval(re.sub(r"^\s*\{\{\s*|\s*\}\}\s*$", "", options))
    except ValueError, SyntaxError, TypeError:
        return None
