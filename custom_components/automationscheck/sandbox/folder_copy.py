"""Copies a home from its configuration folder, which knows no present state and perhaps no device."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from homeassistant.const import STATE_UNKNOWN, UnitOfTemperature
from homeassistant.core import valid_entity_id
from homeassistant.util import dt as dt_util

from ..engine.config.tree_nodes import as_list
from ..engine.config.walk import last_name
from ..engine.domains.states import domain_of
from ..engine.model.home import Entity, Home
from ..engine.references.names import CALLING_KEYS, names_in, texts
from ..load.folder.home import OpenFolder
from ..load.folder.yaml_values import mapping, plain
from .child.integrations import DEVICE_DOMAINS, INPUT_HELPERS
from .home_copy import CopiedState, HomeCopy, Part, PartBuilder, entry_stubs, template_part
from .inventory_registries import registries_with_inventory
from .scenario import Scenario

_FAR = 10**12
_DAY = 86_400


def folder_copy(folder: OpenFolder, scenarios: list[Scenario]) -> HomeCopy:
    """Return a copy of the folder's home, in which every entity that a scenario names exists."""
    hass, home, now = folder.hass, folder.loaded.home, dt_util.utcnow().timestamp()
    given: dict[str, list[str]] = {}
    for name, values in (pair for each in scenarios for pair in each.values("set", "expect")):
        given.setdefault(name, []).append(values.get("state", STATE_UNKNOWN))
    # An inventory says what exists. Without one, whatever the files name is taken to.
    named = () if folder.loaded.has_inventory else _named(home)
    undeclared = [
        each
        for each in (*named, *(name for each in scenarios for name in each.states))
        if each not in home.entities
    ]
    entities = dict.fromkeys(undeclared, Entity()) | dict(home.entities)
    registries = registries_with_inventory(hass, home)
    parts = list(_parts(folder, entities, given))
    provided = {name for part in parts for name in part.provides}
    states = {name: STATE_UNKNOWN for name in entities if name not in provided}
    states |= {each.entity_id: "on" if each.enabled else "off" for each in home.automations}
    states |= {each.entity_id: "off" for each in home.scripts}
    macros = folder.storage.config_dir / "custom_templates"
    return HomeCopy(
        replace(home, entities=entities),
        parts,
        {
            name: CopiedState(state, _attributes(entities.get(name, Entity())), now - _DAY, now - _DAY)
            for name, state in states.items()
        },
        now,
        core=_core(folder),
        registries=registries,
        entries=entry_stubs(hass),
        macros={str(each.relative_to(macros)): each.read_text("utf-8") for each in macros.rglob("*.jinja")},
        customize=plain(folder.core["customize"]),
    )


def _named(home: Home) -> Iterator[str]:
    """Yield the devices and helpers that the files name. An action has the same form, but is none."""
    sources = (*home.automations, *home.scripts, *home.sources)
    written = [
        text for each in sources for keys, text in texts(each.config) if last_name(keys) not in CALLING_KEYS
    ]
    domains = DEVICE_DOMAINS | INPUT_HELPERS
    return (
        each
        for each in sorted(names_in({"": written}))
        if valid_entity_id(each) and domain_of(each) in domains
    )


def _parts(
    folder: OpenFolder, entities: Mapping[str, Entity], given: Mapping[str, list[str]]
) -> Iterator[Part]:
    home = folder.loaded.home
    builder = PartBuilder(folder.hass, home)
    yield from builder.of_home()
    yield from (template_part(*each) for each in folder.entities.template_sections if each[1])
    stubs = {each["entry_id"]: each for each in entry_stubs(folder.hass)}
    entries = [
        each
        for stored in folder.storage.config_entries()
        for each in builder.entry(stubs.get(stored.get("entry_id"), stored) | _settings(stored))
    ]
    yield from entries
    if not any("sun.sun" in each.provides for each in entries):
        yield Part("sun", {}, ("sun.sun",), is_keyed=True)
    yield Part("zone", {}, ("zone.home",))
    yield from _of_inventory(builder, home, {name for each in entries for name in each.provides})
    for name, entity in entities.items():
        if (settings := folder.entities.helpers.get(name)) is not None:
            yield builder.helper(name, {}, settings)
        elif domain_of(name) in INPUT_HELPERS - {"schedule"}:
            yield builder.helper(
                name, _assumed(name, entity, given.get(name, []), home) | _attributes(entity), {}
            )


def _settings(entry: dict[str, Any]) -> dict[str, Any]:
    """Return what the stub of a config entry lacks. The stub has the keys that this release expects."""
    return {key: entry[key] for key in ("data", "disabled_by", "options", "subentries") if key in entry}


def _of_inventory(builder: PartBuilder, home: Home, provided: set[str]) -> Iterator[Part]:
    """Yield the groups and template entities from the editor that only the inventory file describes."""
    for source in (
        each for each in home.sources if each.storage == "entry" and each.entity_id not in provided
    ):
        entity, config = home.entities.get(source.entity_id), dict(source.config)
        if source.role == "group" and entity:
            yield from builder.of_source(replace(source, config={"entities": list(entity.members)}))
        elif source.role == "template" and (domain := config.pop("template_type", None)):
            config |= config.pop("additional_options", {}) | {
                "unique_id": builder.unique_id(source.entity_id, "template")[0]
            }
            config.pop("device_id", None)
            yield template_part({domain: [config]}, [source.entity_id])


def _assumed(entity_id: str, entity: Entity, given: list[str], home: Home) -> dict[str, Any]:
    """Return settings that accept any value, for a helper that was made in the editor."""
    routines = (*home.automations, *home.scripts) if domain_of(entity_id) == "input_select" else ()
    options = [text for each in routines for keys, text in texts(each.config) if keys[-1] == "option"]
    is_text = domain_of(entity_id) == "input_text"
    return {
        "options": list(dict.fromkeys((*given, *options))) or [STATE_UNKNOWN],
        "min": 0 if is_text else -_FAR,
        "max": 255 if is_text else _FAR,
        "has_date": entity.date_and_time or any("-" in each for each in given),
        "has_time": entity.date_and_time or not given or any(":" in each for each in given),
    }


def _attributes(entity: Entity) -> dict[str, Any]:
    found = {
        "friendly_name": entity.name,
        "device_class": entity.device_class,
        "duration": entity.duration,
        "entity_id": entity.members or None,
        "options": entity.options,
        "restore": entity.restores or None,
        "supported_features": entity.features,
        "unit_of_measurement": entity.unit,
        **(entity.capabilities or {}),
    }
    return {
        key: as_list(each) if isinstance(each, tuple) else each
        for key, each in found.items()
        if each is not None
    }


def _core(folder: OpenFolder) -> dict[str, Any]:
    home = folder.loaded.home
    written = mapping(folder.storage.file("core.config").get("data")) | plain(folder.core["site"])
    zone = str(written.get("time_zone"))
    return {
        "time_zone": zone if dt_util.get_time_zone(zone) else "UTC",
        "unit_system": "us_customary" if home.temperature_unit == UnitOfTemperature.FAHRENHEIT else "metric",
        **(home.site._asdict() if home.site else {}),
    }
