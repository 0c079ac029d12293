"""Whether a validator depends on its value alone, and leaves no trace.

A schema can hold any code: it can log, raise a repair, read a file or look at a hub. Such a part is never
run. What cannot be shown to be harmless counts as harmful.
"""

import builtins
from collections.abc import Iterator
from datetime import timedelta
import dis
from enum import Enum
from functools import partial
import re
from types import BuiltinFunctionType, CodeType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any

from homeassistant.core import split_entity_id, valid_entity_id
from homeassistant.helpers import config_validation as cv, selector
import probatio

_CONSTANTS = (str, bytes, int, float, NoneType, Enum, range, timedelta, re.Pattern)
_LIBRARIES = frozenset({"builtins", "collections", "datetime", "decimal", "math", "numbers", "re", "typing"})
# Those of probatio and Home Assistant that read files, compile templates, log or raise a repair.
_IMPURE = re.compile(
    r"is_?(file|dir|device|symlink|socket|fifo|block)|pathexists|time_?zone|template|deprecated|no_yaml"
    r"|(action|condition|trigger)selector|^(script_action|open|print|input|eval|exec|datetime|date)$",
    re.IGNORECASE,
)
_REACHING_OUT = frozenset({"IMPORT_NAME", "STORE_GLOBAL"})


def is_pure(validator: Any) -> bool:
    """For a schema or any part of one."""
    seen: dict[int, Any] = {}
    todo = [validator]
    while todo:
        if id(part := todo.pop()) not in seen:
            seen[id(part)] = part
            if (inner := _parts(part)) is None:
                return False
            todo += inner
    return True


def _parts(part: Any) -> list[Any] | None:
    """What it relies on. None if it is impure itself."""
    if isinstance(part, _CONSTANTS) or part is valid_entity_id or part is split_entity_id:
        return []
    if isinstance(part, tuple | frozenset):
        return list(part)
    if type(part) in (list, set, dict):
        # An empty one is there to be filled later.
        return [*part, *(part.values() if isinstance(part, dict) else ())] or None
    if isinstance(part, probatio.Schema | probatio.Marker):
        return [part.schema]
    if isinstance(part, probatio.All | probatio.Any):
        return list(part.validators)
    if isinstance(part, probatio.In | probatio.NotIn):
        return [part.container]
    if isinstance(part, partial):
        return [part.func, *part.args, *part.keywords.values()]
    if isinstance(part, MethodType):
        return [part.__self__]
    named = part if isinstance(part, type | FunctionType | BuiltinFunctionType) else type(part)
    module = named.__module__ or ""
    if module in (cv.__name__, selector.__name__) or module.partition(".")[0] in ("probatio", *_LIBRARIES):
        return _of_library(part, module, named.__qualname__)
    if isinstance(part, type):
        return [] if issubclass(part, Enum | Exception) else None
    return _of_function(part) if isinstance(part, FunctionType) else None


def _of_library(part: Any, module: str, name: str) -> list[Any] | None:
    # `cv.date` and `cv.datetime` only parse, whereas the classes can tell the time.
    if _IMPURE.search(name) and not (module == cv.__name__ and name in ("date", "datetime")):
        return None
    if isinstance(part, FunctionType):
        return _cells(part) if module == cv.__name__ else []
    if isinstance(part, type | BuiltinFunctionType | selector.Selector):
        return []
    if module.startswith("probatio"):
        return [value for value in getattr(part, "__dict__", {}).values() if value not in ([], {})]
    return None


def _cells(function: FunctionType) -> list[Any]:
    return [cell.cell_contents for cell in function.__closure__ or ()]


def _of_function(function: FunctionType) -> list[Any] | None:
    """An integration's own: all that it can reach."""
    parts = [*_cells(function), *(function.__defaults__ or ()), *(function.__kwdefaults__ or {}).values()]
    for code in _codes(function.__code__):
        for instruction in dis.get_instructions(code):
            if instruction.opname in _REACHING_OUT:
                return None
            if instruction.opname != "LOAD_GLOBAL":
                continue
            name = instruction.argval
            value = function.__globals__.get(name, vars(builtins).get(name))
            if isinstance(value, ModuleType):
                parts += [vars(value)[each] for each in code.co_names if each in vars(value)] or [value]
            else:
                parts.append(value)
    return parts


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)
