"""Validates call data against an action's schema when some of the values are known only at run time."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from inspect import getclosurevars
from typing import Any

from homeassistant.const import ATTR_ENTITY_ID
import probatio

from ...engine.model.inventory import SchemaError, SchemaRequest, decode_value
from .plain_errors import expectation
from .pure_validators import is_pure

type _Data = dict[str, Any]
type _Validator = Callable[[_Data], _Data]

_UNKNOWN = object()
_KEY_VALIDATORS = (probatio.AtLeastOne, probatio.AtMostOne, probatio.ExactlyOne, probatio.AllOrNone)


class _CannotTellError(Exception):
    """Raised when the rest of a schema cannot be evaluated, so the call gets no verdict."""


def field_names(schema: Any) -> Iterator[str]:
    """Yield the names of the fields that an action's schema declares."""
    if isinstance(schema, probatio.Schema):
        yield from field_names(schema.schema)
    elif isinstance(schema, probatio.All | probatio.Any):
        for each in schema.validators:
            yield from field_names(each)
    elif isinstance(schema, dict):
        for key in schema:
            name = key.schema if isinstance(key, probatio.Marker) else key
            if isinstance(name, str) and not isinstance(key, probatio.Remove):
                yield str(name)


class PartialValidator:
    """Validates calls with the side-effect-free parts of one schema, and lets unknown values through."""

    def __init__(self, schema: Any) -> None:
        self._schema = schema
        self._validator: _Validator | None = None

    def refusal(self, request: SchemaRequest) -> SchemaError | None:
        """Return why the schema rejects a call, or None if it accepts the call or cannot decide."""
        # An integration's validator can raise anything.
        with suppress(Exception):
            self._validator = self._validator or _validator(self._schema, probatio.PREVENT_EXTRA, False)
            data = {key: decode_value(value) if value else _UNKNOWN for key, value in request.data}
            try:
                self._validator(data)
            except probatio.MultipleInvalid as err:
                return next(filter(None, (_schema_error(each, request) for each in err.errors)), None)
            except probatio.Invalid as err:
                return _schema_error(err, request)
        return None


def _schema_error(error: probatio.Invalid, request: SchemaRequest) -> SchemaError | None:
    first = error.path[0] if error.path else None
    first = first.schema if isinstance(first, probatio.Marker) else first
    # The name of a group of exclusive keys stands in the path as if it were a key.
    of_group = isinstance(error, probatio.ExclusiveInvalid | probatio.InclusiveInvalid)
    if not isinstance(first, str) or (of_group and len(error.path) == 1):
        return SchemaError("whole", None, error.msg, expectation(error))
    key = str(first)
    if key == ATTR_ENTITY_ID and isinstance(error, probatio.InInvalid | probatio.MatchInvalid):
        return None  # The request has only the entities' domains.
    if len(error.path) > 1:
        return SchemaError("value", key, str(error))
    if isinstance(error, probatio.ExtraKeysInvalid):
        return SchemaError("extra", key, error.msg)
    return SchemaError(
        "value" if key in dict(request.data) else "missing", key, error.msg, expectation(error)
    )


def _validator(schema: Any, extra: int, required: bool) -> _Validator:
    if isinstance(schema, probatio.Schema) and type(schema) is probatio.Schema:
        return _validator(schema.schema, schema.extra, schema.required)
    if isinstance(schema, probatio.All | probatio.Any):
        validators = [_validator(each, extra, bool(schema.required)) for each in schema.validators]
        return partial(_all_of if isinstance(schema, probatio.All) else _one_of, validators)
    if isinstance(schema, dict) and is_pure(tuple(schema)):
        fields = {key: _field(value, extra, required) for key, value in schema.items()}
        return probatio.Schema(fields, extra=extra, required=required)
    if isinstance(schema, _KEY_VALIDATORS):
        return schema
    if getattr(schema, "__qualname__", "").startswith("_deprecated_or_removed."):
        return partial(_deprecation_check, getclosurevars(schema).nonlocals)
    return partial(_if_all_known, probatio.Schema(schema) if is_pure(schema) else None)


def _field(validator: Any, extra: int, required: bool) -> Callable[[Any], Any]:
    """Return a validator for one field. It is compiled on first use, as most fields are never given."""

    @cache
    def compiled() -> probatio.Schema | None:
        return probatio.Schema(validator, extra=extra, required=required) if is_pure(validator) else None

    return lambda value: _UNKNOWN if value is _UNKNOWN or (schema := compiled()) is None else schema(value)


def _all_of(validators: list[_Validator], data: _Data) -> _Data:
    for validator in validators:
        data = validator(data)
    return data


def _one_of(validators: list[_Validator], data: _Data) -> _Data:
    messages = []
    for validator in validators:
        try:
            result = validator(dict(data))
        except probatio.Invalid as err:
            messages.append(str(err))
        else:
            # With the real values, another alternative might be the one that fits.
            return _if_all_known(dict, result)
    raise probatio.Invalid("; ".join(dict.fromkeys(messages)))


def _deprecation_check(deprecation: Any, data: _Data) -> _Data:
    """Replace `cv.deprecated`, which logs when its key is given and otherwise does nothing."""
    if deprecation["key"] in data or deprecation["default"] is not None:
        raise _CannotTellError
    return data


def _if_all_known(validator: _Validator | None, data: _Data) -> _Data:
    if validator is None or any(value is _UNKNOWN for value in data.values()):
        raise _CannotTellError
    return validator(data)
