"""Finds the values in a configuration that are secret wherever they came from, such as an alarm's code."""

from collections.abc import Callable, Collection
import re
from typing import Any

from ..engine.config.jinja import is_template
from ..engine.config.walk import walk
from ..engine.domains.states import domain_of
from ..engine.model.home import Entity, Home
from ..engine.near_matches import is_slip
from .patterns import DISTINCT, HIDDEN, Labelled, is_sensitive, leaves, literals, names_something

_JSON_KEY = re.compile(r'"([\w-]+)"\s*:')
_RESULT = re.compile(r"""(?:\{\{|\belse)\s*['"]([^'"]+)['"]""")
_NAME = re.compile(r"[\w.]+")
_UNKNOWN = Entity()
# A fix for a misspelt field would show its value.
_MISSPELT = ("code", "password", "token")


def holds_a_code(home: Home, entity_id: str) -> bool:
    """Whether an entity's state is free text that is typed like a password, or that is named so."""
    if domain_of(entity_id) not in ("input_number", "input_text", "number", "sensor", "text"):
        return False
    entity = home.entities.get(entity_id, _UNKNOWN)
    return entity.password or is_sensitive(entity_id) or is_sensitive(entity.name)


def codes_in(config: Any, home: Home) -> Labelled:
    """What stands under a key such as `code`, or in a template beside a variable or entity that has one."""

    def is_holder(word: str) -> bool:
        return word in home.entities and holds_a_code(home, word)

    found: list[Any] = []
    templates, variables = [], set[str]()
    for path, value in walk(config):
        key = path[-1] if path else ""
        if isinstance(key, str) and (is_sensitive(key) or any(is_slip(key, each) for each in _MISSPELT)):
            found += [each for leaf in leaves(value) for each in _given_by(leaf)]
            # A table of codes often has them as its keys.
            found += filter(_looks_like_a_code, map(str, value)) if isinstance(value, dict) else ()
        elif is_template(value):
            templates.append(value)
            variables.update([str(key)] if is_sensitive(value) or _mentions(value, (), is_holder) else ())
        elif isinstance(value, str) and '"' in value and any(map(is_sensitive, _JSON_KEY.findall(value))):
            found.append(value)
    found += [code for each in templates if _mentions(each, variables, is_holder) for code in _codes(each)]
    # The id of the helper that holds a code is none itself.
    return [
        (each, HIDDEN) for each in found if each not in home.entities and each not in home.inventory.actions
    ]


def _mentions(template: str, variables: Collection[str], is_holder: Callable[[str], bool]) -> bool:
    words = (word.removeprefix("states.").removesuffix(".state") for word in _NAME.findall(template))
    return any(word in variables or is_holder(word) for word in words)


def _given_by(value: Any) -> list[Any]:
    """A template is not the value that it gives, but may spell it out."""
    return [*_RESULT.findall(value), *_codes(value)] if is_template(value) else [value]


def _codes(template: str) -> list[str]:
    return list(filter(_looks_like_a_code, literals(template)))


def _looks_like_a_code(constant: str) -> bool:
    """A constant without a digit is far likelier a state, and hiding that would damage other text."""
    return len(constant) >= DISTINCT and not names_something(constant) and any(map(str.isdigit, constant))
