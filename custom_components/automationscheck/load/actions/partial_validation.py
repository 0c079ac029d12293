"""An action's schema, made to judge data of which some values are not known."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import getclosurevars
from typing import Any

from homeassistant.const import ATTR_ENTITY_ID
import probatio

from ...engine.model.inventory import SchemaError, SchemaRequest, decode_value
from .pure_validators import is_pure

type _Data = dict[str, Any]
type _Stage = Callable[[_Data], _Data]

_UNKNOWN = object()
_ON_KEYS_ALONE = (probatio.AtLeastOne, probatio.AtMostOne, probatio.ExactlyOne, probatio.AllOrNone)


class _CannotTellError(Exception):
    """From here on, the schema does what cannot be foreseen."""


def field_names(schema: Any) -> Iterator[str]:
    """The keys that a schema names."""
    if isinstance(schema, probatio.Schema):
        yield from field_names(schema.schema)
    elif isinstance(schema, probatio.All | probatio.Any):
        for each in schema.validators:
            yield from field_names(each)
    elif isinstance(schema, dict):
        keys = (
            key.schema if isinstance(key, probatio.Marker) else key
            for key in schema
            if not isinstance(key, probatio.Remove)
        )
        yield from (str(key) for key in keys if isinstance(key, str))


class PartialValidator:
    """Runs the parts of one schema that are pure, and lets unknown values through."""

    def __init__(self, schema: Any) -> None:
        self._schema = schema
        self._stage: _Stage | None = None

    def refusal(self, request: SchemaRequest) -> SchemaError | None:
        """None also where it cannot tell."""
        # An integration's validator can raise anything.
        with suppress(Exception):
            self._stage = self._stage or _stage(self._schema, probatio.PREVENT_EXTRA, False)
            data = {key: decode_value(value) if value else _UNKNOWN for key, value in request.data}
            try:
                self._stage(data)
            except probatio.MultipleInvalid as err:
                return next(filter(None, (_refusal(each, request) for each in err.errors)), None)
            except probatio.Invalid as err:
                return _refusal(err, request)
        return None


def _refusal(error: probatio.Invalid, request: SchemaRequest) -> SchemaError | None:
    first = error.path[0] if error.path else None
    first = first.schema if isinstance(first, probatio.Marker) else first
    # The name of a group of exclusive keys stands in the path as if it were a key.
    of_group = isinstance(error, probatio.ExclusiveInvalid | probatio.InclusiveInvalid)
    if not isinstance(first, str) or (of_group and len(error.path) == 1):
        return SchemaError("whole", None, error.msg)
    key = str(first)
    if key == ATTR_ENTITY_ID and isinstance(error, probatio.InInvalid | probatio.MatchInvalid):
        return None  # The request has only the entities' domains.
    if len(error.path) > 1:
        return SchemaError("value", key, str(error))
    if isinstance(error, probatio.ExtraKeysInvalid):
        return SchemaError("extra", key, error.msg)
    return SchemaError("value" if key in dict(request.data) else "missing", key, error.msg)


def _stage(schema: Any, extra: int, required: bool) -> _Stage:
    if isinstance(schema, probatio.Schema) and type(schema) is probatio.Schema:
        return _stage(schema.schema, schema.extra, schema.required)
    if isinstance(schema, probatio.All | probatio.Any):
        stages = [_stage(each, extra, bool(schema.required)) for each in schema.validators]
        return _in_turn(stages) if isinstance(schema, probatio.All) else _one_of(stages)
    if isinstance(schema, dict) and is_pure(tuple(schema)):
        fields = {key: _field(value, extra, required) for key, value in schema.items()}
        return probatio.Schema(fields, extra=extra, required=required)
    if isinstance(schema, _ON_KEYS_ALONE):
        return schema
    if getattr(schema, "__qualname__", "").startswith("_deprecated_or_removed."):
        return _unless_given(getclosurevars(schema).nonlocals)
    return _if_all_known(probatio.Schema(schema) if is_pure(schema) else None)


def _field(validator: Any, extra: int, required: bool) -> Callable[[Any], Any]:
    """Made on first use, as a home gives few of an action's fields."""
    made: list[probatio.Schema | None] = []

    def field(value: Any) -> Any:
        if value is not _UNKNOWN and not made:
            pure = is_pure(validator)
            made.append(probatio.Schema(validator, extra=extra, required=required) if pure else None)
        return _UNKNOWN if value is _UNKNOWN or made[0] is None else made[0](value)

    return field


def _in_turn(stages: list[_Stage]) -> _Stage:
    def in_turn(data: _Data) -> _Data:
        for stage in stages:
            data = stage(data)
        return data

    return in_turn


def _one_of(stages: list[_Stage]) -> _Stage:
    def one_of(data: _Data) -> _Data:
        complaints = []
        for stage in stages:
            try:
                result = stage(dict(data))
            except probatio.Invalid as err:
                complaints.append(str(err))
            else:
                # With the real values, another alternative might be the one that fits.
                return _if_all_known(dict)(result)
        raise probatio.Invalid("; ".join(dict.fromkeys(complaints)))

    return one_of


def _unless_given(deprecation: Any) -> _Stage:
    """`cv.deprecated` logs when it meets its key, and otherwise does nothing."""

    def unless_given(data: _Data) -> _Data:
        if deprecation["key"] in data or deprecation["default"] is not None:
            raise _CannotTellError
        return data

    return unless_given


def _if_all_known(validator: _Stage | None) -> _Stage:
    def if_all_known(data: _Data) -> _Data:
        if validator is None or any(value is _UNKNOWN for value in data.values()):
            raise _CannotTellError
        return validator(data)

    return if_all_known
