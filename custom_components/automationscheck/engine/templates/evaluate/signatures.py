"""The names that Home Assistant gives every template, and the arguments that each takes."""

from annotationlib import Format
from functools import cache, lru_cache
import inspect
from typing import Any, cast

from homeassistant.helpers.template import TemplateEnvironment
from jinja2 import Environment


@cache
def _environment() -> Environment:
    """With the functions that need an instance too. It is only looked at, and never runs anything."""
    environment = TemplateEnvironment(None)
    environment.hass = cast(Any, object())
    for extension in environment.extensions.values():
        type(extension)(environment)
    return environment


def global_names() -> dict[str, Any]:
    """Functions, and a few numbers."""
    return _environment().globals


def exists(kind: str, name: str) -> bool:
    """Whether Home Assistant itself has such a `function`, `filter` or `test`."""
    return name in _table(kind)


def _table(kind: str) -> dict[str, Any]:
    environment = _environment()
    tables: dict[str, Any] = {
        "function": environment.globals,
        "filter": environment.filters,
        "test": environment.tests,
    }
    return cast(dict[str, Any], tables.get(kind, {}))


@lru_cache(maxsize=1024)
def refuses(kind: str, name: str, count: int, keywords: tuple[str, ...]) -> bool:
    """Whether it cannot be called with so many arguments, a filter's subject included, and these keywords."""
    if not callable(function := _table(kind).get(name)):
        return False
    # `states` is an object that takes any attribute for a domain.
    function = inspect.unwrap(function if inspect.isroutine(function) else function.__call__)
    try:
        signature = inspect.signature(function, annotation_format=Format.STRING)
    except TypeError, ValueError:
        return False
    try:
        signature.bind(*[None] * (count + hasattr(function, "jinja_pass_arg")), **dict.fromkeys(keywords))
    except TypeError:
        return True
    return False
