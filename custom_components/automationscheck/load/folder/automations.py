"""The automations and scripts of a configuration, named and refused as Home Assistant would."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from homeassistant.components.automation.config import AUTOMATION_BLUEPRINT_SCHEMA, PLATFORM_SCHEMA
from homeassistant.components.blueprint.schemas import BLUEPRINT_SCHEMA, is_blueprint_instance_config
from homeassistant.components.script.config import SCRIPT_ENTITY_SCHEMA
from homeassistant.config import config_per_platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
import probatio

from ...engine.config.annotations import has_secret_id
from ...engine.model.home import Routine, Skipped
from ...engine.model.messages import Text, ValidationMessage, text
from ..duplicate_ids import stand_in_routine
from .blueprints import BlueprintLoader
from .entity_ids import claim
from .notices import FilePosition, locate, place_of
from .storage import StorageFolder
from .validation import OfflineValidator, RejectedError
from .yaml_files import MissingPart, YamlReader
from .yaml_values import Placeholder, mapping, missing_in, plain

# A script with one of these keys would hide one of the script integration's own actions.
_SCRIPT_KEY = probatio.All(
    cv.slug, probatio.NotIn(("reload", "toggle", "turn_off", "turn_on"), "this key is reserved")
)


class RoutineSource(NamedTuple):
    """Where an automation or script is written."""

    place: FilePosition | None
    config: Any
    """With its file annotations, and any blueprint filled in."""


class _First(NamedTuple):
    """The first to have an id."""

    place: FilePosition | None
    written: Any
    entity_id: str | None


class RoutineCollector:
    """Collects the automations and scripts, and those that are skipped."""

    def __init__(self, hass: HomeAssistant, reader: YamlReader, storage: StorageFolder, folder: Path) -> None:
        self.automations: list[Routine] = []
        self.scripts: list[Routine] = []
        self.skipped: list[tuple[Skipped, FilePosition | None]] = []
        self.sources: dict[str, RoutineSource] = {}
        """By entity id."""
        self.script_keys: set[str] = set()
        """Also of those that are skipped, so that a call to one is no second fault."""
        self._hass = hass
        self._validator = OfflineValidator(hass, reader)
        self._blueprints = {
            "automation": BlueprintLoader(reader, folder, "automation", AUTOMATION_BLUEPRINT_SCHEMA),
            "script": BlueprintLoader(reader, folder, "script", BLUEPRINT_SCHEMA),
        }
        self._last_states = {
            (state := mapping(item.get("state"))).get("entity_id"): state.get("state")
            for item in storage.items("core.restore_state")
        }
        self._ids: dict[tuple[str, str], _First] = {}

    async def async_add_automations(self, config: dict[str, Any]) -> None:
        """Add those under `automation:` and its labelled keys."""
        position = 0
        for _, item in config_per_platform(config, "automation"):
            if isinstance(item, Placeholder):
                continue
            place, fields = place_of(item), mapping(item)
            config_id = fields.get("id")
            if isinstance(item, dict) and isinstance(config_id, str | None):
                await self._async_add("automation", config_id, f"automation {position}", item, place)
                position += 1
            else:
                # Home Assistant makes no entity for these, and does not number them.
                problem = text("id_is_no_text" if fields else "is_no_mapping")
                name = str(fields.get("alias") or config_id or "automation")
                self._drop("automation", name, text("rejects", problem=problem), item, place)

    async def async_add_scripts(self, config: dict[str, Any]) -> None:
        """Add those under `script:` and its labelled keys."""
        for _, scripts in config_per_platform(config, "script"):
            for key, item in mapping(scripts).items():
                place = place_of(key) or place_of(item)
                try:
                    _SCRIPT_KEY(key)
                except probatio.Invalid as err:
                    self._drop("script", str(key), RejectedError.by_home_assistant(err).reason(), item, place)
                else:
                    self.script_keys.add(str(key))
                    await self._async_add("script", str(key), str(key), item, place)

    def stand_in_for(self, part: MissingPart) -> Skipped:
        """A finding belongs to an automation, so one named like the file stands in for the configuration."""
        name = Path(part.place.file).name
        routine = replace(stand_in_routine("automation", part.name, {}, self.sources), name=name)
        self.sources[routine.entity_id] = RoutineSource(part.place, {})
        return Skipped(name, part.reason, dropped=routine, stops_loading=True)

    def _drop(
        self,
        domain: str,
        name: str,
        reason: Text,
        config: Any,
        place: FilePosition | None,
        kept: str | None = None,
    ) -> None:
        """Skip one that gets no entity."""
        routine = stand_in_routine(domain, name, plain(config), self.sources)
        self.sources[routine.entity_id] = RoutineSource(place, config)
        self.skipped.append((Skipped(name, reason, config=config, dropped=routine, kept=kept), place))

    async def _async_add(
        self, domain: str, config_id: str | None, default_name: str, written: Any, place: FilePosition | None
    ) -> None:
        config, validated, rejected = written, {}, None
        schema: Callable[[Any], Any] = SCRIPT_ENTITY_SCHEMA if domain == "script" else PLATFORM_SCHEMA
        try:
            if is_blueprint_instance_config(written):
                config = self._blueprints[domain].fill_in(written)
            validated = await self._validator.async_validate(config, schema)
        except RejectedError as err:
            rejected = err
        name = str(mapping(config).get("alias") or default_name)

        if config_id is not None:
            config_id = str(config_id)
            if first := self._ids.get((domain, config_id)):
                reason = text("duplicate_id", id=config_id, place=ValidationMessage(str(first.place)))
                # An anchor repeats the very object, whereas each include reads its file anew.
                if (
                    place
                    and place == first.place
                    and written is not first.written
                    and written == first.written
                ):
                    reason = text(
                        "rejects", problem=ValidationMessage(f"{place.file} is included more than once")
                    )
                self._drop(domain, name, reason, config, place, first.entity_id)
                return
        object_id = default_name if domain == "script" else name
        entity = claim(self._hass, domain, domain, config_id, object_id, {"friendly_name": name})
        if config_id is not None:
            self._ids[domain, config_id] = _First(place, written, entity.entity_id if entity else None)
        if entity is None:
            return

        if rejected:
            reason = rejected.reason(missing_in(config))
            # A fault inside a blueprint is this instance's, as its inputs made it.
            at_fault = locate(config, rejected.path) if rejected.path and config is written else None
            dropped = None
            if rejected.certain and not missing_in([config, written]):
                dropped = Routine(
                    entity.entity_id,
                    entity.name,
                    config_id,
                    plain(mapping(config)),
                    secret_id=has_secret_id(written),
                )
                self.sources[entity.entity_id] = RoutineSource(at_fault or place, config)
            skip = Skipped(entity.name, reason, entity.entity_id, config, dropped)
            self.skipped.append((skip, at_fault or place))
            return
        enabled = domain == "script" or validated.get(
            "initial_state", self._last_states.get(entity.entity_id) != "off"
        )
        blueprint = None if config is written else str(written["use_blueprint"]["path"])
        inputs = None if config is written else self._blueprints[domain].inputs(written, config)
        routine = Routine(
            entity.entity_id,
            entity.name,
            config_id,
            plain(config),
            enabled,
            blueprint,
            inputs,
            has_secret_id(written),
        )
        (self.scripts if domain == "script" else self.automations).append(routine)
        self.sources[entity.entity_id] = RoutineSource(place, config)
