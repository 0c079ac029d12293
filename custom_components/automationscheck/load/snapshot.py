"""The `Home` of a running Home Assistant."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import replace
from typing import Any

from homeassistant.core import HomeAssistant, State
from homeassistant.helpers.condition import CONDITIONS
from homeassistant.helpers.trigger import TRIGGERS

from ..engine.config.annotations import has_secret_id
from ..engine.config.nodes import Config
from ..engine.model.daylight import HomeLocation
from ..engine.model.home import Entity, Home, Routine, Skipped
from ..engine.model.inventory import ACTION
from ..engine.model.messages import ValidationMessage, text
from .actions.registered import RegisteredActions
from .blueprint_inputs import BlueprintInputCache
from .capabilities import CapabilityCache
from .config_on_disk import ConfigOnDisk
from .duplicate_ids import DuplicateIdCache
from .entities import EntityCache, async_entities
from .ha_internals import private_attributes
from .ha_translations import async_terms
from .inventory import registered, stock_template_names
from .pacing import paced
from .targets import TargetResolver, async_targets
from .trigger_specs import async_meanings


class SnapshotCache:
    """What one snapshot leaves for the next."""

    def __init__(self, hass: HomeAssistant) -> None:
        self.targets: TargetResolver | None = None
        self.abilities = CapabilityCache(hass)
        self.described: EntityCache = {}
        self.entities: tuple[dict[str, Entity], dict[str, str]] = {}, {}
        self.actions = RegisteredActions(hass)
        self.inputs = BlueprintInputCache(hass)
        self.duplicates = DuplicateIdCache(hass)
        self.stock_names: frozenset[str] = frozenset()


async def async_snapshot(
    hass: HomeAssistant, memory: SnapshotCache | None = None, awaited: Container[str] = ()
) -> Home:
    """Collect what is loaded. Configurations are shared, not copied: nothing changes them."""
    skipped: list[Skipped] = []
    memory, written = memory or SnapshotCache(hass), ConfigOnDisk(hass)
    dropped = await memory.duplicates.async_skips(written)
    automations = await _async_routines(hass, "automation", skipped, memory.inputs, written)
    scripts = await _async_routines(hass, "script", skipped, memory.inputs, written)
    home = await async_surroundings(hass, hass.config.language, memory)
    actions, judge = await memory.actions.async_read(awaited)
    memory.stock_names = memory.stock_names or stock_template_names(hass)
    inventory = replace(
        home.inventory,
        complete=frozenset({ACTION, "entity_id", *home.inventory.things}),
        actions=actions,
        template_names=frozenset(private_attributes.template_globals(hass) - memory.stock_names),
        dropped=dropped,
        judge=judge,
    )
    return replace(
        home,
        inventory=inventory,
        automations=automations,
        scripts=scripts,
        skipped=tuple(skipped),
        scenes=await _async_scenes(hass),
        temperature_unit=hass.config.units.temperature_unit,
        site=_site(hass),
    )


async def async_surroundings(hass: HomeAssistant, language: str, memory: SnapshotCache | None = None) -> Home:
    """The part of a home that states and registries tell. The command line's instance has it too."""
    memory = memory or SnapshotCache(hass)
    # Findings that are kept hold on to an earlier home, so homes share what has not changed.
    if (found := await async_entities(hass, memory.abilities, memory.described)) != memory.entities:
        memory.entities = found
    entities, registry_ids = memory.entities
    targets = memory.targets = await async_targets(hass, memory.targets)
    home = Home(
        entities=entities,
        registry_ids=registry_ids,
        targets=targets.primary,
        secondary=targets.secondary,
        listed=targets.listed,
        names=targets.names,
        inventory=registered(hass),
        # Validating an automation registers the integrations whose types it uses.
        triggers=await async_meanings(hass, "trigger", hass.data[TRIGGERS].values()),
        conditions=await async_meanings(hass, "condition", hass.data[CONDITIONS].values()),
    )
    return replace(home, terms=await async_terms(hass, home, language))


def _site(hass: HomeAssistant) -> HomeLocation | None:
    """A home whose location was never set is at zero degrees."""
    config = hass.config
    if not config.latitude and not config.longitude:
        return None
    return HomeLocation(config.latitude, config.longitude, config.elevation, config.time_zone)


def scene_settings(states: Mapping[str, State]) -> dict[str, Config]:
    """One scene of `Home.scenes`."""
    return {entity_id: {**state.attributes, "state": state.state} for entity_id, state in states.items()}


def _loaded(hass: HomeAssistant, domain: str) -> Iterable[Any]:
    return hass.data[domain].entities if domain in hass.data else ()


async def _async_routines(
    hass: HomeAssistant,
    domain: str,
    skipped: list[Skipped],
    inputs: BlueprintInputCache,
    written: ConfigOnDisk,
) -> tuple[Routine, ...]:
    routines = []
    async for entity in paced(_loaded(hass, domain)):
        renamed = entity.registry_entry and entity.registry_entry.name
        name = str(renamed or entity.name or entity.entity_id)
        if (reason := private_attributes.rejection(entity)) is not None:
            skipped.append(
                Skipped(
                    name,
                    text("rejected", complaint=ValidationMessage(reason)),
                    entity.entity_id,
                    entity.raw_config,
                )
            )
            continue
        enabled = domain == "script" or entity.is_on
        routines.append(
            Routine(
                entity.entity_id,
                name,
                entity.unique_id,
                entity.raw_config,
                enabled,
                entity.referenced_blueprint,
                await inputs.async_get(domain, entity, written),
                has_secret_id(entity.raw_config),
            )
        )
    return tuple(routines)


async def _async_scenes(hass: HomeAssistant) -> dict[str, dict[str, Config]]:
    """Scenes of other integrations do not tell what they set, and `scene.create` ones are momentary."""
    return {
        scene.entity_id: scene_settings(scene.scene_config.states)
        async for scene in paced(_loaded(hass, "scene"))
        if hasattr(scene, "scene_config") and not scene.from_service
    }
