"""Finds the entities, devices and areas that a piece of configuration names."""

from collections.abc import Container, Iterator
import re
from typing import Any, NamedTuple

from homeassistant.core import valid_entity_id

from ..config.entity_ids import REGISTRY_ID, ids_in_text
from ..config.jinja import is_template
from ..config.key_spellings import ACTION_KEYS, DATA_KEYS, TARGET_KEYS, VARIABLE_KEYS
from ..config.walk import Keys, last_name, walk
from ..model.home import OtherSource

TEMPLATE_COMMENT = re.compile(r"(\{#.*?#\})", re.DOTALL)
CALLING_KEYS = frozenset({*ACTION_KEYS, "perform_action"})
"""The keys whose value is the name of an action, in automations and in dashboards."""

SWITCHED_KEYS = ("heater", "humidifier")
"""The options in which a helper names the entity that it switches."""

_LABELS = frozenset({"alias", "default_entity_id", "description", "example", "note", "unique_id"})
_HOLDS_VALUES = frozenset({*DATA_KEYS, *VARIABLE_KEYS, "attributes", "event_data", "input"})
_ENTITY_KEY = re.compile(r"(^|_)entit(y|ies)(_ids?)?$|^camera_image$|^stat_|_stat$|^device_trackers$")
_NO_ENTITY_KEY = re.compile(r"(name|attribute|icon|platform|unit|unit_of_measurement)$")
_READ = re.compile(
    r"""\b(?:expand|has_value|is_state|is_state_attr|state_attr|state_translated|states)\(\s*['"]([\w.]+)['"]\s*[,)]"""
    r"|\bstates\.(\w+\.\w+)"
)


class Reference(NamedTuple):
    """A place that certainly names an entity or another target."""

    keys: Keys
    kind: str
    """The target key for this kind of name, such as `entity_id` or `area_id`."""
    name: str


def is_label(keys: Keys) -> bool:
    """Whether the value at these keys only describes or identifies something. In data, it is a value."""
    return keys[-1] in _LABELS and _HOLDS_VALUES.isdisjoint(keys)


def texts(config: Any, without: Container[Keys] = ()) -> Iterator[tuple[Keys, str]]:
    """Yield each key and each text of a configuration that can name something, without template comments."""
    for keys, value in walk(config, skip=lambda keys: is_label(keys) or keys in without):
        if keys and isinstance(keys[-1], str) and "." in keys[-1]:
            yield keys, keys[-1]
        if isinstance(value, str):
            yield keys, TEMPLATE_COMMENT.sub("", value) if "{#" in value else value


def names_in(config: Any) -> frozenset[str]:
    """Return every word that could be an id of something, even in a message or in a card of unknown type."""
    found = list(texts(config))
    targets = (text for keys, text in found if last_name(keys) in TARGET_KEYS[1:])
    return frozenset((*ids_in_text("\n".join(text for _, text in found).lower()), *targets))


def references_in(source: OtherSource) -> Iterator[Reference]:
    """Yield what a source needs to exist. Unlike `names_in`, this omits words that only look like ids."""
    if source.role == "scene":
        yield from (Reference(("entities", each), "entity_id", each) for each in source.config["entities"])
        return
    for keys, text in texts(source.config):
        key = last_name(keys) or ""
        if is_template(text):
            read = (match[1] or match[2] for match in _READ.finditer(text))
            yield from (Reference(keys, "entity_id", each.lower()) for each in read if _is_entity(each))
        elif key in TARGET_KEYS[1:]:
            # A helper's own `device_id` only says on which device's page it is listed.
            if "target" in keys or (
                keys[1:] and REGISTRY_ID.fullmatch(text) and _HOLDS_VALUES.isdisjoint(keys)
            ):
                yield Reference(keys, key, text)
        elif _holds_entities(source, keys, key):
            items = (each.strip().lower() for each in text.split(","))
            yield from (
                Reference(keys, "entity_id", each)
                for each in items
                if _is_entity(each) or REGISTRY_ID.fullmatch(each)
            )


def _holds_entities(source: OtherSource, keys: Keys, key: str) -> bool:
    if source.role == "helper":
        return key not in CALLING_KEYS and not _NO_ENTITY_KEY.search(key)
    if source.role == "rule" and key == "except":
        return True
    # Filters and events may name what is not there, and a card has no schema that would tell.
    return bool(_ENTITY_KEY.search(key)) and {"event_data", "exclude", "filter"}.isdisjoint(keys)


def _is_entity(text: str) -> bool:
    return valid_entity_id(text.lower()) and not text[0].isdigit()
