"""Finds the entities that steps create at run time, such as the scenes of `scene.create`."""

from collections.abc import Iterable, Iterator
import re
from typing import Any

from homeassistant.util import slugify

from ..config.jinja import is_template
from ..config.key_spellings import action_of
from ..config.tree import parse
from ..config.tree_nodes import Config
from ..config.walk import strings
from ..weak_cache import weak_cache
from .home import Routine

# Each action with the domain of what it makes, and the field that names that.
_MAKERS = {
    "device_tracker.see": ("device_tracker", "dev_id"),
    "group.set": ("group", "object_id"),
    "scene.create": ("scene", "scene_id"),
}
MADE_DOMAINS = frozenset(domain for domain, _ in _MAKERS.values())
_TEMPLATED = re.compile(r"\s*\{.*\}\s*", re.DOTALL)


@weak_cache
def made_by(routine: Routine) -> list[str]:
    """Return the entity ids that an automation or script creates, with `*` for any templated part."""
    names_a_maker = not _MAKERS.keys().isdisjoint(map(str.lower, _texts(routine)))
    return list(_made(routine.config)) if names_a_maker else []


def _texts(routine: Routine) -> Iterable[str]:
    if (inputs := routine.inputs) and inputs.instance:
        return inputs.texts | strings(inputs.instance)  # A large blueprint is slow to search.
    return strings(routine.config)


def _made(config: Config) -> Iterator[str]:
    for node in parse(config).walk():
        if maker := _MAKERS.get(str(action_of(node.config)).lower()):
            domain, field = maker
            data = node.config.get("data") or node.config.get("data_template")
            yield f"{domain}.{_pattern(data.get(field) if isinstance(data, dict) else None)}"


def _pattern(name: Any) -> str:
    if name is None:
        return "*"
    return _TEMPLATED.sub("*", name.strip().lower()) if is_template(name) else slugify(str(name))
