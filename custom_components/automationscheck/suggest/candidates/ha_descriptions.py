"""Loads Home Assistant's own descriptions of triggers, actions and states."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from importlib import import_module
from operator import or_
from pathlib import Path
from typing import Any

from homeassistant.core import HomeAssistant, SupportsResponse
from homeassistant.helpers import config_validation as cv, trigger
from homeassistant.helpers.translation import async_get_translations
from homeassistant.loader import Integration, async_get_integrations
from homeassistant.util.yaml import load_yaml_dict

from .targets import Target

type Description = Mapping[str, Any]


@dataclass(frozen=True)
class Descriptions:
    """Holds the descriptions and names of triggers and actions, by keys such as `light.turn_on`."""

    triggers: Mapping[str, Description]
    actions: Mapping[str, Description]
    texts: Mapping[str, str]
    states: Mapping[tuple[str, str], Mapping[str, str]]
    """For a domain and device class (or `_`), the name of each state."""
    temperature_unit: str
    can_notify: bool

    def name(self, kind: str, key: str, field: str | None = None) -> str:
        """Return the editor's name for a trigger, an action or one of its fields."""
        domain, _, own = key.partition(".")
        path = f"component.{domain}.{kind}.{own}" + (f".fields.{field}" if field else "")
        return self.texts.get(f"{path}.name") or (field or own).replace("_", " ").capitalize()


async def async_descriptions(hass: HomeAssistant, domains: set[str]) -> Descriptions:
    """Load the descriptions for entities of these domains, in English, which the matcher reads."""
    found = await async_get_integrations(hass, domains)
    integrations = {name: item for name, item in found.items() if isinstance(item, Integration)}
    all_triggers = await trigger.async_get_all_descriptions(hass)
    triggers = {key: item for key, item in all_triggers.items() if item and "target" in item}
    usable = {
        f"{domain}.{name}"
        for domain in integrations
        for name, service in hass.services.async_services_for_domain(domain).items()
        if service.supports_response is not SupportsResponse.ONLY
    }
    folders = {name: item.file_path for name, item in integrations.items() if item.has_services}
    actions = await hass.async_add_executor_job(_read_actions, folders, usable)
    texts = await async_get_translations(hass, "en", "triggers", {key.partition(".")[0] for key in triggers})
    texts = texts | await async_get_translations(hass, "en", "services", integrations)
    states: dict[tuple[str, str], dict[str, str]] = {}
    for key, text in (await async_get_translations(hass, "en", "entity_component", integrations)).items():
        match key.split("."):
            case [_, domain, _, device_class, "state", state]:
                states.setdefault((domain, device_class), {})[state] = text
    can_notify = hass.services.has_service("persistent_notification", "create")
    return Descriptions(triggers, actions, texts, states, hass.config.units.temperature_unit, can_notify)


def _read_actions(folders: Mapping[str, Path], usable: set[str]) -> dict[str, Description]:
    """Read `services.yaml` files. Home Assistant's helper would read all, and import heavy code."""
    domains = {key.partition(".")[0] for key in usable}
    return {
        f"{domain}.{name}": description
        for domain in sorted(domains & folders.keys())
        for name, description in load_yaml_dict(folders[domain] / "services.yaml").items()
        if f"{domain}.{name}" in usable and description and "target" in description
    }


def fields(description: Description) -> dict[str, Description]:
    """Return the fields of a trigger or action, with their sections flattened."""
    flat: dict[str, Description] = {}
    for name, field in (description.get("fields") or {}).items():
        flat |= fields(field) if "fields" in field else {name: field}
    return flat


def accepts(description: Description, target: Target) -> bool:
    """Whether the editor would offer this target for the trigger or action."""
    return any(
        target.domain in cv.ensure_list(wanted.get("domain"))
        and "integration" not in wanted
        and target.device_class in cv.ensure_list(wanted.get("device_class", [target.device_class]))
        and ("supported_features" not in wanted or _has_feature(target, wanted["supported_features"]))
        for wanted in cv.ensure_list((description["target"] or {}).get("entity"))
    )


def shows(field: Description, target: Target) -> bool:
    """Whether the editor would show an action's field for this target."""
    if not (wanted := field.get("filter")):
        return True
    return _has_feature(target, wanted.get("supported_features", ())) or any(
        _constant(value) in (target.attributes.get(attribute) or ())
        for attribute, values in wanted.get("attribute", {}).items()
        for value in values
    )


def _has_feature(target: Target, alternatives: Iterable[Any]) -> bool:
    has = target.attributes.get("supported_features", 0)
    masks = (reduce(or_, map(_constant, cv.ensure_list(needed))) for needed in alternatives)
    return any(has & mask == mask for mask in masks)


def _constant(name: str | int) -> Any:
    """Return the value of an enum member that is given by name, such as `light.ColorMode.HS`."""
    if isinstance(name, int):
        return name
    domain, enum, member = name.split(".")
    return getattr(import_module(f"homeassistant.components.{domain}"), enum)[member].value
