"""Loads automations and scripts from YAML, and names or rejects them as Home Assistant would."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from homeassistant.components.automation.config import AUTOMATION_BLUEPRINT_SCHEMA, PLATFORM_SCHEMA
from homeassistant.components.blueprint.schemas import BLUEPRINT_SCHEMA, is_blueprint_instance_config
from homeassistant.components.script.config import SCRIPT_ENTITY_SCHEMA
from homeassistant.config import config_per_platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
import probatio

from ...engine.config.yaml_line_numbers import is_secret
from ...engine.model.home import Routine, Skipped
from ...engine.model.messages import Text, ValidationMessage, text
from ..dropped_automations import placeholder_routine
from .blueprints import BlueprintLoader
from .file_positions import FilePosition, locate, place_of
from .generated_entity_ids import add_entity
from .storage import StorageFolder
from .validation import OfflineValidator, RejectedError
from .yaml_files import MissingPart, RepeatedKey, YamlReader
from .yaml_values import Placeholder, mapping, missing_in, plain

type _Place = FilePosition | None

# A script with one of these keys would hide one of the script integration's own actions.
_SCRIPT_KEY = probatio.All(
    cv.slug, probatio.NotIn(("reload", "toggle", "turn_off", "turn_on"), "this key is reserved")
)


class RoutineSource(NamedTuple):
    """The file position and the configuration of an automation or script."""

    place: _Place
    config: Any
    """The configuration with its file annotations, and with any blueprint filled in."""


class _FirstWithId(NamedTuple):
    """The first automation or script that was found with a given id."""

    place: _Place
    written: Any
    entity_id: str | None


class RoutineCollector:
    """Validates and collects the automations and scripts of a configuration, and lists those skipped."""

    def __init__(
        self, hass: HomeAssistant, reader: YamlReader, storage: StorageFolder, switched_off: Iterable[str]
    ) -> None:
        self.automations: list[Routine] = []
        self.scripts: list[Routine] = []
        self.skipped: list[tuple[Skipped, _Place]] = []
        self.sources: dict[str, RoutineSource] = {}
        """Where each automation and script is written, by entity id."""
        self.script_keys: set[str] = set()
        """The keys of all scripts. Skipped ones count, so that a call to one is not reported too."""
        self._hass = hass
        self._validator = OfflineValidator(hass, reader)
        self._blueprints = {
            "automation": BlueprintLoader(
                reader, storage.config_dir, "automation", AUTOMATION_BLUEPRINT_SCHEMA
            ),
            "script": BlueprintLoader(reader, storage.config_dir, "script", BLUEPRINT_SCHEMA),
        }
        self._last_states = {
            (state := mapping(item.get("state"))).get("entity_id"): state.get("state")
            for item in storage.items("core.restore_state")
        } or dict.fromkeys(switched_off, "off")
        self._ids: dict[tuple[str, str], _FirstWithId] = {}

    async def async_add_automations(self, config: dict[str, Any]) -> None:
        """Add the automations under `automation:` and under labelled keys such as `automation old:`."""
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
        """Add the scripts under `script:` and under labelled keys such as `script old:`."""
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

    def skip_for_part(self, part: MissingPart | RepeatedKey) -> Skipped:
        """Record a fault of a file under a placeholder automation, since each finding needs one."""
        name = Path(part.place.file).name
        routine = replace(placeholder_routine("automation", part.name, {}, self.sources), name=name)
        self.sources[routine.entity_id] = RoutineSource(part.place, {})
        lost: Literal["all", "part"] = "all" if isinstance(part, MissingPart) else "part"
        return Skipped(name, part.reason, dropped=routine, lost=lost)

    def _drop(
        self, domain: str, name: str, reason: Text, config: Any, place: _Place, kept: str | None = None
    ) -> None:
        """Record an automation or script as skipped because Home Assistant gives it no entity."""
        routine = placeholder_routine(domain, name, plain(config), self.sources)
        self.sources[routine.entity_id] = RoutineSource(place, config)
        self.skipped.append((Skipped(name, reason, config=config, dropped=routine, kept=kept), place))

    async def _async_add(
        self, domain: str, config_id: str | None, default_name: str, written: Any, place: _Place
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
                is_copy = written is not first.written and written == first.written
                if place and place == first.place and is_copy:
                    problem = ValidationMessage(f"{place.file} is included more than once")
                    reason = text("rejects", problem=problem)
                self._drop(domain, name, reason, config, place, first.entity_id)
                return
        object_id = default_name if domain == "script" else name
        entity = add_entity(self._hass, domain, domain, config_id, object_id, {"friendly_name": name})
        if config_id is not None:
            self._ids[domain, config_id] = _FirstWithId(place, written, entity.entity_id if entity else None)
        if entity is None:
            return

        entity_id, name, secret_id = entity.entity_id, entity.name, is_secret(written, "id")
        if rejected:
            reason = rejected.reason(missing_in(config))
            # A fault inside a blueprint is this instance's, as its inputs made it.
            at_fault = locate(config, rejected.path) if rejected.path and config is written else None
            dropped = None
            if rejected.certain and not missing_in([config, written]):
                dropped = Routine(entity_id, name, config_id, plain(mapping(config)), secret_id=secret_id)
                self.sources[entity_id] = RoutineSource(at_fault or place, config)
            skip = Skipped(name, reason, entity_id, config, dropped, secret_id=secret_id)
            self.skipped.append((skip, at_fault or place))
            return
        was_on = self._last_states.get(entity_id) != "off"
        enabled = domain == "script" or validated.get("initial_state", was_on)
        blueprint = None if config is written else str(written["use_blueprint"]["path"])
        inputs = None if config is written else self._blueprints[domain].inputs(written, config)
        routine = Routine(entity_id, name, config_id, plain(config), enabled, blueprint, inputs, secret_id)
        (self.scripts if domain == "script" else self.automations).append(routine)
        self.sources[entity_id] = RoutineSource(place, config)
