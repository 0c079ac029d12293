"""Finds the values in a configuration that are secret wherever they came from, such as an alarm's code."""

from collections.abc import Hashable, Iterable
from functools import cache, lru_cache, partial
import re
from typing import Any

from ..engine.config.jinja import is_template
from ..engine.config.walk import containers
from ..engine.domains.states import domain_of
from ..engine.model.home import Entity, Home
from ..engine.near_matches import is_slip
from .patterns import DISTINCT, HIDDEN, LabelledSecrets, is_sensitive, leaves, literals, names_something

_JSON_KEY = re.compile(r'"([\w-]+)"\s*:')
_RESULT = re.compile(r"""(?:\{\{|\belse)\s*['"]([^'"]+)['"]""")
_NAME = re.compile(r"[\w.]+")
_UNKNOWN = Entity()
# A fix for a misspelt field would show its value.
_MISSPELT = ("code", "password", "token")


def holds_a_code(home: Home, entity_id: str) -> bool:
    """Whether an entity's state is a code: it is in password mode, or its id or name suggests one."""
    if domain_of(entity_id) not in ("input_number", "input_text", "number", "sensor", "text"):
        return False
    entity = home.entities.get(entity_id, _UNKNOWN)
    return entity.password or is_sensitive(entity_id) or is_sensitive(entity.name)


def codes_in(config: Any, home: Home) -> LabelledSecrets:
    """Return the values under keys such as `code`, and the codes in templates that read such a value."""

    reads_a_code = cache(partial(_reads_a_code, home))
    found: list[Any] = []
    templates, variables = dict[str, None](), set[str]()
    for key, value in _entries(config):
        if _is_for_a_code(key):
            found += [each for leaf in leaves(value) for each in _given_by(leaf)]
            # A table of codes often has them as its keys.
            found += filter(_looks_like_a_code, map(str, value)) if isinstance(value, dict) else ()
        elif is_template(value):
            templates[value] = None
            variables.update([str(key)] if _speaks_of_a_code(value) or reads_a_code(value) else ())
        elif isinstance(value, str) and _has_a_json_code(value):
            found.append(value)
    reading = (each for each in templates if reads_a_code(each) or not variables.isdisjoint(_words(each)))
    found += [code for each in reading for code in _codes(each)]
    # The id of the helper that holds a code is not itself a code.
    actions = home.inventory.actions
    return [(each, HIDDEN) for each in found if each not in home.entities and each not in actions]


def may_lead_to_a_code(texts: Iterable[str], home: Home) -> bool:
    """Whether `codes_in` can find anything in a configuration that has just these texts and keys."""
    return any(
        _speaks_of_a_code(each) or _reads_a_code(home, each)
        if is_template(each)
        else _is_for_a_code(each) or _has_a_json_code(each)
        for each in texts
    )


def _reads_a_code(home: Home, template: str) -> bool:
    return any(holds_a_code(home, word) for word in home.entities.keys() & _words(template))


def _has_a_json_code(text: str) -> bool:
    return '"' in text and any(map(is_sensitive, _JSON_KEY.findall(text)))


def _entries(config: Any) -> Iterable[tuple[Hashable, Any]]:
    """Return each text with its key or position, and each other value that has the key of a code."""
    # YAML anchors repeat the same few entries thousands of times in a large blueprint.
    return {
        (key, id(value)): (key, value)
        for each in containers({"": config})
        for key, value in (each.items() if isinstance(each, dict) else enumerate(each))
        if isinstance(value, str) or _is_for_a_code(key)
    }.values()


@lru_cache(maxsize=1024)
def _is_for_a_code(key: Hashable) -> bool:
    return isinstance(key, str) and (is_sensitive(key) or any(is_slip(key, each) for each in _MISSPELT))


# All uses of a blueprint have the same templates.
_speaks_of_a_code = lru_cache(maxsize=1024)(is_sensitive)


@lru_cache(maxsize=1024)
def _words(template: str) -> tuple[str, ...]:
    return tuple({word.removeprefix("states.").removesuffix(".state") for word in _NAME.findall(template)})


def _given_by(value: Any) -> list[Any]:
    """Return the codes in a value: the value itself or, for a template, the constants it may produce."""
    return [*_RESULT.findall(value), *_codes(value)] if is_template(value) else [value]


def _codes(template: str) -> list[str]:
    return list(filter(_looks_like_a_code, literals(template)))


def _looks_like_a_code(constant: str) -> bool:
    """Whether a constant could be a code. Without a digit it is likelier a state, which must stay visible."""
    return len(constant) >= DISTINCT and not names_something(constant) and any(map(str.isdigit, constant))
