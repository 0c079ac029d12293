"""Validates an automation or script as Home Assistant would, as far as that works without an instance."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from homeassistant.core import HomeAssistant, valid_entity_id
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import config_validation as cv, device_registry as dr, entity_registry as er
from homeassistant.helpers.condition import async_validate_condition_config
from homeassistant.helpers.trigger import async_validate_trigger_config
from homeassistant.loader import IntegrationNotFound, async_get_integration
from homeassistant.util import slugify
import probatio

from ...engine.model.messages import Argument, Text, ValidationMessage, listing, text
from .file_positions import locate
from .yaml_files import YamlReader
from .yaml_values import plain

type _Kind = Literal["trigger", "condition", "action"]
type _Path = tuple[object, ...]

# Some of Home Assistant's validators let a value of the wrong type through to Python's own errors.
SCHEMA_ERRORS = (probatio.Invalid, HomeAssistantError, TypeError, ValueError)
_TRIGGER_KEYS = ("triggers", "wait_for_trigger")
_STEP_KEYS = ("action", "actions", "sequence", "then", "else", "default", "parallel")
_BLOCK_KEYS = ("choose", "repeat")
_NESTING_KEYS = (*_STEP_KEYS, *_BLOCK_KEYS, "conditions", "if", "while", "until")
# The types that are not named after an integration.
_CORE_TYPES = frozenset({"event", "numeric_state", "state", "template", "time", "time_pattern", "trigger"})


class RejectedError(Exception):
    """Raised when an automation or script fails validation. `path` leads to the part at fault."""

    def __init__(
        self, problem: str, path: Sequence[object] = (), *, by_schema: bool = False, certain: bool = False
    ) -> None:
        super().__init__(problem)
        self.path, self.by_schema = path, by_schema
        self.certain = certain or by_schema
        """Whether a running Home Assistant would reject the automation or script too."""

    @classmethod
    def by_home_assistant(cls, error: Exception, path: _Path = ()) -> RejectedError:
        """Wrap an error from Home Assistant's validation of the part at `path`."""
        problem = str(error)
        if isinstance(error, probatio.Invalid):
            # Triggers are validated in a list of one, whose index 2026.12 puts in the error's path.
            inner = error.path[1:] if path and error.path[:1] == [0] else error.path
            problem, path = error.msg, (*path, *inner)
        return cls(problem, path, by_schema=True)

    def reason(self, missing: Sequence[str] = ()) -> Text:
        """Return the rejection as a message. `missing` names the secrets and files that are absent."""
        problem: Argument = ValidationMessage(str(self))
        if self.path:
            problem = text("problem_at", problem=problem, path="/".join(map(str, self.path)))
        if missing:
            return text("needs_missing", missing=listing(missing, "comma"), problem=problem)
        if "expected str" in str(self):
            problem = text("with_detail", text=problem, detail=text("quote_it"))
        return text("rejects" if self.by_schema else "not_readable", problem=problem)


class OfflineValidator:
    """Runs Home Assistant's validation, except what needs a device, a package or a custom integration."""

    def __init__(self, hass: HomeAssistant, reader: YamlReader) -> None:
        self._hass = hass
        self._reader = reader
        self._valid_steps: set[str] = set()

    async def async_validate(self, config: Any, schema: Callable[[Any], Any]) -> dict[str, Any]:
        """Return the validated configuration, or raise `RejectedError`."""
        new_steps: set[str] = set()
        try:
            validated: dict[str, Any] = schema(self._to_validate(config, new_steps))
        except SCHEMA_ERRORS as err:
            raise RejectedError.by_home_assistant(err) from err
        for kind, part, path in _parts(validated, ()):
            try:
                await self._async_validate_part(kind, part)
            except IntegrationNotFound as err:
                self._reader.note(
                    locate(config, path),
                    f"Home Assistant has no integration {err.domain}; "
                    "it is taken for a custom one, whose triggers and conditions are not understood",
                )
            except (probatio.Invalid, HomeAssistantError) as err:
                if not _lacks_package(err):
                    raise RejectedError.by_home_assistant(err, path) from err
        self._valid_steps |= new_steps
        return validated

    def _to_validate(self, node: Any, new_steps: set[str], *, step: bool = False) -> Any:
        """Copy a configuration for the schemas to change, with a trivial step for each that passed before.

        The instances of a large blueprint share most of their thousands of steps.
        """
        if isinstance(node, list):
            return [self._to_validate(item, new_steps, step=step) for item in node]
        if not isinstance(node, dict):
            return plain(node)
        if step:
            if (written := repr(node)) in self._valid_steps:
                return {"stop": ""}
            new_steps.add(written)
        return {
            plain(key): self._to_validate(value, new_steps, step=key in _STEP_KEYS)
            if key in _STEP_KEYS or key in _BLOCK_KEYS
            else plain(value)
            for key, value in node.items()
        }

    async def _async_validate_part(self, kind: _Kind, part: dict[str, Any]) -> None:
        hass = self._hass
        name = "device" if kind == "action" else part["platform" if kind == "trigger" else "condition"]
        if name == "device":
            devices = dr.async_get(hass)
            if devices.devices and devices.async_get(str(part.get("device_id"))) is None:
                raise probatio.Invalid(f"Unknown device '{part.get('device_id')}'")
            return
        if name not in _CORE_TYPES:
            domain = name.partition(".")[0]
            if domain != slugify(domain) or name.endswith("."):
                raise probatio.Invalid(f"Invalid {kind} '{name}' specified")
            integration = await async_get_integration(hass, domain)
            # Those with a library of their own mostly ask their hub what is valid.
            if integration.requirements and integration.domain != "mqtt":
                return
        if not er.async_get(hass).entities and _names_registry_id(part):
            return
        if kind == "trigger":
            await async_validate_trigger_config(hass, [part])
        else:
            await async_validate_condition_config(hass, part)


def _parts(node: Any, path: _Path) -> Iterator[tuple[_Kind, dict[str, Any], _Path]]:
    """Yield the triggers, conditions and device actions, which need validation beyond the schema."""
    if isinstance(node, list):
        for index, item in enumerate(node):
            yield from _parts(item, (*path, index))
    elif isinstance(node, dict):
        if node.get("condition", "and") not in ("and", "or", "not"):
            yield "condition", node, path
        elif "device_id" in node:
            yield "action", node, path
        else:
            for key, value in node.items():
                if key in _TRIGGER_KEYS:
                    yield from (("trigger", item, (*path, key, index)) for index, item in enumerate(value))
                elif key in _NESTING_KEYS:
                    yield from _parts(value, (*path, key))


def _names_registry_id(part: dict[str, Any]) -> bool:
    try:
        return not all(map(valid_entity_id, cv.entity_ids_or_uuids(part.get("entity_id", []))))
    except probatio.Invalid:
        return False


def _lacks_package(error: Exception) -> bool:
    """Whether the error only means that a package, which Home Assistant would install, is not here."""
    cause = error.__context__
    return isinstance(cause, ImportError) and not (cause.name or "").startswith("homeassistant.")
