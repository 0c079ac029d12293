"""Looks up Home Assistant's template functions, filters and tests, and the arguments that each takes."""

from annotationlib import Format
from functools import cache, lru_cache
import inspect
from typing import Any, cast

from homeassistant.helpers.template import TemplateEnvironment
from jinja2 import Environment


@cache
def _environment(*, limited: bool = False) -> Environment:
    """Return a template environment with all functions, for inspection only: it never runs anything."""
    environment = TemplateEnvironment(None, limited=limited)
    environment.hass = cast(Any, object())
    for extension in environment.extensions.values():
        type(extension)(environment)
    return environment


def global_names() -> dict[str, Any]:
    """Return the global functions and constants that every template can use, by name."""
    return _table("function")


def exists(kind: str, name: str) -> bool:
    """Whether Home Assistant itself has such a `function`, `filter` or `test`."""
    return name in _table(kind)


def is_unsupported_if_limited(kind: str, name: str) -> bool:
    """Whether Home Assistant replaces a function, filter or test with an error in limited templates."""
    function = _table(kind, limited=True).get(name)
    return inspect.isfunction(function) and function.__name__ == "unsupported"


def is_precomputed(name: str) -> bool:
    """Whether Jinja applies a filter to constants while it compiles, when no template is limited yet."""
    return inspect.getattr_static(_table("filter")[name], "jinja_pass_arg", None) is None


def _table(kind: str, *, limited: bool = False) -> dict[str, Any]:
    env = _environment(limited=limited)
    tables: dict[str, Any] = {"function": env.globals, "filter": env.filters, "test": env.tests}
    return cast(dict[str, Any], tables.get(kind, {}))


@lru_cache(maxsize=1024)
def refuses(kind: str, name: str, count: int, keywords: tuple[str, ...]) -> bool:
    """Whether a builtin rejects this many arguments (a filter's subject included) and these keywords."""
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
