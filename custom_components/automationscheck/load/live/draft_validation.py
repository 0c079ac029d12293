"""Validates a draft with Home Assistant, and finds the value at fault if the validation crashes."""

from copy import deepcopy
from enum import Enum, auto
from typing import Any

from homeassistant.components.automation.config import AutomationConfig, async_validate_config_item
from homeassistant.components.script.config import async_validate_config_item as async_validate_script
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.template import is_template_string
import probatio

from ...client.draft import Draft
from ...client.exceptions import InvalidAutomationError, MalformedAutomationError
from ...engine.config.walk import Keys, path_text
from ...engine.model.home import Routine
from .validation_repairs import no_new_repairs

# Each trial validates on the event loop. Once they are spent, the place is merely less exact.
_MAX_TRIALS = 60
# These choose the schema or the blueprint, so a crash needs them without being their fault.
_KIND_KEYS = ("trigger", "platform", "condition", "action", "service", "path")


async def async_validate(hass: HomeAssistant, draft: Draft) -> AutomationConfig:
    """Return the validated copy of a draft that has its id, or raise `InvalidAutomationError`."""
    try:
        return await _async_validate(hass, draft)
    except (probatio.Invalid, HomeAssistantError) as err:
        raise InvalidAutomationError(str(err)) from err
    except Exception as err:
        # The schemas let Python's own errors escape, as for `triggers: 4`, and those name no place.
        locator = _CrashLocator(hass, await hass.async_add_executor_job(deepcopy, draft), err)
        path = path_text(await locator.async_path())
        message = f"A value has the wrong type or size in {path} ({type(err).__name__})"
        raise MalformedAutomationError(message) from err


async def _async_validate(hass: HomeAssistant, draft: Draft) -> AutomationConfig:
    # Validation changes its input.
    config = await hass.async_add_executor_job(deepcopy, draft)
    with no_new_repairs(hass):
        valid = await async_validate_config_item(hass, draft.get("id", ""), config)
    assert valid is not None
    return valid


async def async_accepts(hass: HomeAssistant, routine: Routine) -> bool:
    """Whether Home Assistant would load this automation or script."""
    validate = async_validate_script if routine.is_script else async_validate_config_item
    config = await hass.async_add_executor_job(deepcopy, dict(routine.config))
    try:
        with no_new_repairs(hass):
            await validate(hass, routine.config_id or "", config)
    except Exception:  # The schemas let Python's own errors escape.
        return False
    return True


class _Outcome(Enum):
    VALID = auto()
    REFUSED = auto()
    CRASHED = auto()


class _CrashLocator:
    """Cuts a draft down, level by level, to what still crashes the validation."""

    def __init__(self, hass: HomeAssistant, draft: Draft, crash: Exception) -> None:
        self._hass = hass
        self._draft = draft
        self._crash = repr(crash)
        self._trials = 0

    async def async_path(self) -> Keys:
        path: Keys = ()
        value: Any = self._draft
        while isinstance(value, dict | list):
            if isinstance(value, dict):
                suspects = await self._async_keys(value)
            else:
                suspects = await self._async_items(value)
            if len(suspects) != 1:
                break
            path, value = (*path, suspects[0]), value[suspects[0]]
        return path

    async def _async_items(self, items: list[Any]) -> list[Any]:
        """Return the index of the last item of the shortest prefix that crashes, as a list of one or none."""
        whole, low, high = items[:], 0, len(items)
        while low < high:
            if self._trials >= _MAX_TRIALS:
                return []
            middle = (low + high) // 2
            items[:] = whole[:middle]
            if await self._async_try() is _Outcome.CRASHED:
                high = middle
            else:
                low = middle + 1
        items[:] = whole[:high]
        return [high - 1] if high else []

    async def _async_keys(self, mapping: dict[Any, Any]) -> list[Any]:
        """Return the key without which the draft is valid, or else all keys that the crash needs."""
        needed = []
        for key, value in list(mapping.items()):
            if self._trials >= _MAX_TRIALS:
                return []
            if key in _KIND_KEYS and isinstance(value, str) and not is_template_string(value):
                continue
            # A required list, such as `actions`, may be empty but not missing.
            if isinstance(value, list):
                mapping[key] = []
            else:
                del mapping[key]
            if (outcome := await self._async_try()) is _Outcome.CRASHED:
                continue
            mapping[key] = value
            if outcome is _Outcome.VALID:
                return [key]
            needed.append(key)
        return needed

    async def _async_try(self) -> _Outcome:
        self._trials += 1
        try:
            await _async_validate(self._hass, self._draft)
        except Exception as err:
            # Cutting can cause a crash of its own, which must not be followed.
            return _Outcome.CRASHED if repr(err) == self._crash else _Outcome.REFUSED
        return _Outcome.VALID
