"""Decides whether a validator is pure: it has no side effects and depends only on the value.

A schema can hold any code: it can log, raise a repair, read a file or look at a hub. So only the
validators that are listed here are ever run, and an integration's own functions are not among them.
"""

from datetime import timedelta
from enum import Enum
import re
from types import FunctionType, MethodType, NoneType
from typing import Any

from homeassistant.helpers import config_validation as cv, selector
import probatio

_CONSTANTS = (str, bytes, int, float, NoneType, Enum, range, timedelta, re.Pattern)
_TYPES = (bool, dict, float, int, list, object, str, timedelta, tuple)
# All of probatio's validators of numbers and texts are pure, and these others.
_PROBATIO_MODULES = ("probatio.validators.comparison", "probatio.validators.strings")
_PROBATIO = ("AllOrNone", "AtLeastOne", "AtMostOne", "Boolean", "EnsureList", "ExactlyOne", "Unique")
_HOME_ASSISTANT = frozenset(
    {
        "boolean", "date", "datetime", "ensure_list", "ensure_list_csv", "entities_domain", "entity_domain",
        "entity_id", "entity_id_or_uuid", "entity_ids", "entity_ids_or_uuids", "has_at_least_one_key",
        "has_at_most_one_key", "icon", "match_all", "matches_regex", "positive_timedelta", "slug", "slugify",
        "string", "string_with_no_html", "time", "time_period_seconds", "time_period_str", "url", "uuid4_hex",
        "weekdays", "strict_entity_id",
    }
)  # fmt: skip
# These are Home Assistant's own, from its calendar, input_datetime, media_player and scene actions.
_CORE_ACTION_VALIDATORS = frozenset(
    {
        "_ensure_no_intersection", "_promote_media_fields", "_rename_keys", "has_min_duration",
        "has_positive_interval", "validate_set_datetime_attrs", "_validate_set_datetime_attrs",
    }
)  # fmt: skip
# These selectors compile templates, or validate whole actions, conditions and triggers.
_IMPURE_SELECTORS = ("action", "condition", "template", "trigger")


def is_pure(validator: Any) -> bool:
    """Whether a schema, or a part of one, is made only of validators that are known to be pure."""
    if validator is cv.time_period_dict:  # It ends in a function without a name.
        return True
    parts = _parts(validator)
    return all(map(is_pure, parts)) if parts is not None else _is_listed(validator)


def _parts(validator: Any) -> list[Any] | None:
    """Return the validators and values that a combined validator is made of, or None if it is not one."""
    match validator:
        case probatio.Schema() | probatio.Marker():
            return [validator.schema]
        case probatio.All() | probatio.Any() | probatio.ExactSequence():
            return list(validator.validators)
        case probatio.In() | probatio.NotIn():
            return [validator.container]
        case probatio.Coerce():
            return [validator.type]
        case probatio.Maybe():
            return [validator.validator]
        case tuple() | frozenset():
            return list(validator)
    if type(validator) in (list, set, dict):
        # An empty one is there to be filled later.
        return [*validator, *(validator.values() if isinstance(validator, dict) else ())] or None
    return None


def _is_listed(validator: Any) -> bool:
    if isinstance(validator, selector.Selector):
        return validator.selector_type not in _IMPURE_SELECTORS
    if isinstance(validator, MethodType):
        validator = validator.__self__  # `cv.enum` looks a member up in its class.
    if isinstance(validator, type):
        return validator in _TYPES or issubclass(validator, Enum)
    named = validator if isinstance(validator, FunctionType) else type(validator)
    name = named.__qualname__.partition(".")[0]
    if named.__module__ == cv.__name__:
        return name in _HOME_ASSISTANT
    if named.__module__.startswith("homeassistant.components."):
        return name in _CORE_ACTION_VALIDATORS or isinstance(validator, Enum)
    if named.__module__.startswith("probatio"):
        return name in _PROBATIO or named.__module__ in _PROBATIO_MODULES
    return isinstance(validator, _CONSTANTS)
