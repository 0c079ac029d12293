"""Turns helpers and template entities into sources. The running integration and the command line share it."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from homeassistant.config import config_per_platform
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv, entity_registry as er
from homeassistant.util import slugify

from ...engine.config.tree_nodes import Config, as_list
from ...engine.model.home import Entity, OtherSource, SourceKind, TemplateActions
from ...engine.weak_cache import weak_cache

HELPER_PLATFORMS = frozenset(
    {
        *(
            "alert",
            "bayesian",
            "compensation",
            "derivative",
            "filter",
            "generic_hygrostat",
            "generic_thermostat",
        ),
        *("history_stats", "integration", "min_max", "mold_indicator", "statistics", "switch", "switch_as_x"),
        *("threshold", "trend", "universal", "utility_meter"),
    }
)
"""Home Assistant's own integrations that make an entity from others, besides groups and templates."""

# These have a top-level key of their own, and make entities of the given domain.
_KEYED = {"alert": "alert", "compensation": "sensor", "utility_meter": "sensor"}
_NOT_COMMANDS = (
    "action",
    "actions",
    "attributes",
    "condition",
    "conditions",
    "trigger",
    "triggers",
    "variables",
)


class YamlHelper(NamedTuple):
    """A helper as it is written in YAML, before its entity id is known."""

    domain: str
    platform: str
    name: str
    config: Config


def yaml_helpers(config: dict[str, Any]) -> Iterator[YamlHelper]:
    """Yield the helpers of a configuration or of one package."""
    for domain in {str(key).partition(" ")[0] for key in config} & {*map(str, Platform)}:
        for platform, item in config_per_platform(config, domain):
            if platform in HELPER_PLATFORMS:
                named = item["sensors"] if isinstance(item.get("sensors"), dict) else {item.get("name"): item}
                yield from (
                    YamlHelper(domain, platform, str(name or platform), each) for name, each in named.items()
                )
    for platform, domain in _KEYED.items():
        for key, item in config[platform].items() if isinstance(config.get(platform), dict) else ():
            name = item.get("name") if isinstance(item, dict) and platform != "alert" else None
            yield YamlHelper(domain, platform, str(name or key), item)
    for item in as_list(config.get("generic_hygrostat")):
        yield YamlHelper(
            "humidifier", "generic_hygrostat", str(item.get("name") if isinstance(item, dict) else ""), item
        )


def of_yaml(hass: HomeAssistant, helper: YamlHelper) -> OtherSource:
    """Return a YAML helper as a source, under its registered entity id or the one that its name gives."""
    config = helper.config if isinstance(helper.config, dict) else {}
    registered = er.async_get(hass).async_get_entity_id(
        helper.domain, helper.platform, str(config.get("unique_id"))
    )
    return OtherSource(registered or f"{helper.domain}.{slugify(helper.name)}", helper.name, None, config)


def of_entry(hass: HomeAssistant, entry_id: str, domain: str, title: str, options: Config) -> OtherSource:
    """Return a helper, group or template entity that was made in the editor as a source."""
    entries = er.async_entries_for_config_entry(er.async_get(hass), entry_id)
    first, *more = sorted(each.entity_id for each in entries) or [""]
    role: SourceKind = "group" if domain == "group" else "template" if domain == "template" else "helper"
    return OtherSource(first, title, entry_id, dict(options), role, "entry", "/config/helpers", tuple(more))


def with_actions(entities: Mapping[str, Entity], sources: tuple[OtherSource, ...]) -> Mapping[str, Entity]:
    """Return the entities with the steps that each template entity runs when it is commanded."""
    templates = (each for each in sources if each.role == "template" and each.entity_id in entities)
    commanded = {each.entity_id: actions for each in templates if (actions := _actions_of(each))}
    changed = {name: entities[name]._replace(actions=actions) for name, actions in commanded.items()}
    return {**entities, **changed} if changed else entities


@weak_cache
def _actions_of(source: OtherSource) -> dict[str, TemplateActions]:
    return {
        str(key): TemplateActions(
            source.entity_id, source.name, f"{source.entity_id} {key}", {"sequence": steps}
        )
        for key, steps in source.config.items()
        if key not in _NOT_COMMANDS and steps and all(map(_is_step, as_list(steps)))
    }


def _is_step(value: Any) -> bool:
    return isinstance(value, dict) and not value.keys().isdisjoint(cv.ACTIONS_MAP)
