"""Builds the engine's `Home` from a running Home Assistant."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from typing import Any

from homeassistant.core import HomeAssistant, State
from homeassistant.helpers.condition import CONDITIONS
from homeassistant.helpers.trigger import TRIGGERS

from ..engine.config.tree_nodes import Config
from ..engine.model.daylight import HomeLocation
from ..engine.model.home import Entity, Home, Routine, Skipped
from ..engine.model.inventory import ACTION
from ..engine.model.messages import ValidationMessage, text
from .actions.registered import RegisteredActions
from .blueprint_inputs import BlueprintInputCache
from .capabilities import CapabilityCache
from .config_on_disk import ConfigOnDisk
from .dropped_automations import DroppedAutomations
from .entities import EntityCache, async_entities
from .ha_internals import private_attributes
from .ha_translations import async_terms
from .registry_lists import builtin_template_names, registered
from .secret_ids import MovedIds, async_has_secret_id
from .sources.helpers import with_actions
from .sources.live import LiveSources
from .targets import ResolvedTargets, async_targets
from .trigger_specs import async_purpose_specs
from .yield_to_event_loop import paced


class SnapshotCache:
    """Holds the caches that one snapshot leaves for the next."""

    def __init__(self, hass: HomeAssistant) -> None:
        self.targets: ResolvedTargets | None = None
        self.capability_cache = CapabilityCache(hass)
        self.entity_cache: EntityCache = {}
        self.entities: tuple[dict[str, Entity], dict[str, str]] = {}, {}
        self.routines: dict[str, dict[str, Routine]] = {}
        """The latest automations and scripts, by domain and entity id. Unchanged ones are used again."""
        self.scenes: tuple[list[tuple[str, Any]], dict[str, dict[str, Config]]] = [], {}
        """The latest scene entities with their ids, and what they set."""
        self.actions = RegisteredActions(hass)
        self.inputs = BlueprintInputCache(hass)
        self.dropped = DroppedAutomations(hass)
        self.sources = LiveSources(hass)
        self.moved_ids = MovedIds(hass)
        self.builtin_names: frozenset[str] = frozenset()


async def async_snapshot(
    hass: HomeAssistant, cache: SnapshotCache | None = None, awaited: Container[str] = ()
) -> Home:
    """Return a `Home` of all that is loaded. Configurations are shared, since nothing changes them."""
    skipped: list[Skipped] = []
    cache, on_disk = cache or SnapshotCache(hass), ConfigOnDisk(hass)
    dropped = await cache.dropped.async_skips(on_disk)
    automations = await _async_routines(hass, "automation", skipped, cache, on_disk)
    scripts = await _async_routines(hass, "script", skipped, cache, on_disk)
    home = await async_home_without_routines(hass, hass.config.language, cache)
    actions, validator = await cache.actions.async_read(awaited)
    cache.builtin_names = cache.builtin_names or builtin_template_names(hass)
    inventory = replace(
        home.inventory,
        complete=frozenset({ACTION, "entity_id", *home.inventory.things}),
        actions=actions,
        template_names=frozenset(private_attributes.template_globals(hass) - cache.builtin_names),
        dropped=dropped,
        judge=validator,
    )
    sources = await cache.sources.async_read(on_disk)
    return replace(
        home,
        entities=with_actions(home.entities, sources),
        sources=sources,
        inventory=inventory,
        automations=automations,
        scripts=scripts,
        skipped=tuple(skipped),
        scenes=await _async_scenes(hass, cache),
        temperature_unit=hass.config.units.temperature_unit,
        site=_location(hass),
    )


async def async_home_without_routines(
    hass: HomeAssistant, language: str, cache: SnapshotCache | None = None
) -> Home:
    """Return the part of a `Home` that comes from states and registries. The command line uses it too."""
    cache = cache or SnapshotCache(hass)
    # Findings that are kept hold on to an earlier home, so homes share what has not changed.
    if (found := await async_entities(hass, cache.capability_cache, cache.entity_cache)) != cache.entities:
        cache.entities = found
    entities, registry_ids = cache.entities
    targets = cache.targets = await async_targets(hass, cache.targets)
    home = Home(
        entities=entities,
        registry_ids=registry_ids,
        targets=targets.primary,
        secondary=targets.secondary,
        listed=targets.listed,
        names=targets.names,
        inventory=registered(hass),
        # Validating an automation registers the integrations whose types it uses.
        triggers=await async_purpose_specs(hass, "trigger", hass.data[TRIGGERS].values()),
        conditions=await async_purpose_specs(hass, "condition", hass.data[CONDITIONS].values()),
    )
    return replace(home, terms=await async_terms(hass, home, language))


def _location(hass: HomeAssistant) -> HomeLocation | None:
    """Return the home's location, or None if it is at zero degrees, which means that it was never set."""
    config = hass.config
    if not config.latitude and not config.longitude:
        return None
    return HomeLocation(config.latitude, config.longitude, config.elevation, config.time_zone)


def scene_settings(states: Mapping[str, State]) -> dict[str, Config]:
    """Return the state and attributes that a scene sets, by entity id."""
    return {entity_id: {**state.attributes, "state": state.state} for entity_id, state in states.items()}


def _loaded(hass: HomeAssistant, domain: str) -> Iterable[Any]:
    return hass.data[domain].entities if domain in hass.data else ()


async def _async_routines(
    hass: HomeAssistant, domain: str, skipped: list[Skipped], cache: SnapshotCache, on_disk: ConfigOnDisk
) -> tuple[Routine, ...]:
    routines, earlier = [], cache.routines.get(domain, {})
    moved = await cache.moved_ids.async_find(_loaded(hass, domain)) if domain == "automation" else ()
    async for entity in paced(_loaded(hass, domain)):
        entity_id, config = entity.entity_id, entity.raw_config
        renamed = entity.registry_entry and entity.registry_entry.name
        name = str(renamed or entity.name or entity_id)
        if (reason := private_attributes.rejection(entity)) is not None:
            message = text("rejected", complaint=ValidationMessage(reason))
            secret_id = async_has_secret_id(hass, config)
            skipped.append(Skipped(name, message, entity_id, config, secret_id=secret_id))
            continue
        enabled, blueprint = domain == "script" or entity.is_on, entity.referenced_blueprint
        used = await cache.inputs.async_get(domain, entity, on_disk) if blueprint else None
        routine = earlier.get(entity_id)
        if (
            routine is None
            or routine.config is not config
            or (routine.name, routine.enabled, routine.inputs) != (name, enabled, used)
            or (entity.unique_id in moved and not routine.secret_id)
        ):
            secret_id = async_has_secret_id(hass, config)
            routine = Routine(entity_id, name, entity.unique_id, config, enabled, blueprint, used, secret_id)
        routines.append(routine)
    cache.routines[domain] = {each.entity_id: each for each in routines}
    return tuple(routines)


async def _async_scenes(hass: HomeAssistant, cache: SnapshotCache) -> dict[str, dict[str, Config]]:
    """Return what each scene sets. Other integrations' scenes hide that; `scene.create` ones do not last."""
    own = (each for each in _loaded(hass, "scene") if hasattr(each, "scene_config") and not each.from_service)
    # A reload makes new entities, so the same ones still set the same.
    if (scenes := [(each.entity_id, each) for each in own]) != cache.scenes[0]:
        found = {key: scene_settings(each.scene_config.states) async for key, each in paced(scenes)}
        cache.scenes = scenes, found
    return cache.scenes[1]
