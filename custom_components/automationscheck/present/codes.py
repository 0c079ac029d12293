"""Finds the values in a configuration that are secret wherever they came from."""

from collections.abc import Collection, Iterator
import re
from typing import Any

from ..engine.syntax.jinja import is_template
from .secrets import DISTINCT, HIDDEN, Labelled, is_sensitive, leaves, literals, names_something

_JSON_KEY = re.compile(r'"([\w-]+)"\s*:')
_RESULT = re.compile(r"""(?:\{\{|\belse)\s*['"]([^'"]+)['"]""")
_NAME = re.compile(r"[\w.]+")


def codes_in(config: Any, holders: Collection[str] = ()) -> Labelled:
    """What stands under a key such as `code`, or beside a variable or an entity (`holders`) that has one."""
    found: list[Any] = []
    templates, variables = [], set[str]()
    for key, value in _entries(config):
        if is_sensitive(key):
            found += [each for leaf in leaves(value) for each in _given_by(leaf)]
        elif is_template(value):
            templates.append(value)
            variables.update([str(key)] if is_sensitive(value) or _mentions(value, holders) else ())
        elif isinstance(value, str) and '"' in value and any(map(is_sensitive, _JSON_KEY.findall(value))):
            found.append(value)
    if names := {*variables, *holders}:
        found += [each for template in templates if _mentions(template, names) for each in _codes(template)]
    return [(value, HIDDEN) for value in found]


def _entries(config: Any) -> Iterator[tuple[Any, Any]]:
    """Each key with its value, at any depth. The items of a list have no key."""
    todo: list[tuple[Any, Any]] = [("", config)]
    while todo:
        yield (entry := todo.pop())
        if isinstance(value := entry[1], dict):
            todo += value.items()
        elif isinstance(value, list):
            todo += [("", item) for item in value]


def _mentions(template: str, names: Collection[str]) -> bool:
    words = _NAME.findall(template) if names else ()
    return any(word.removeprefix("states.").removesuffix(".state") in names for word in words)


def _given_by(value: Any) -> list[Any]:
    """A template is not the value that it gives, but may spell it out."""
    return [*_RESULT.findall(value), *_codes(value)] if is_template(value) else [value]


def _codes(template: str) -> list[str]:
    """A constant without a digit is far likelier a state, and hiding that would damage other text."""
    spelt = (each for each in literals(template) if len(each) >= DISTINCT and not names_something(each))
    return [each for each in spelt if any(map(str.isdigit, each))]


def parts_of_templates(labelled: Labelled) -> Labelled:
    """The names and constants in each secret that is a template."""
    return [
        (part, label)
        for value, label in labelled
        if is_template(value)
        for part in (*literals(value), *re.findall(r"\w+", value))
    ]
