"""Finds entity ids in text."""

from collections.abc import Iterable
import re

_ID = r"[a-z_]+\.\w+"
_ANYWHERE = re.compile(rf"\b{_ID}")
_IN_CODE = re.compile(rf"""(?:['"]|\bstates\.)({_ID})""")
REGISTRY_ID = re.compile("[0-9a-f]{32}")
"""The form of a device's id, and of the id that the registry gives an entity."""
_ANY_ID = re.compile(rf"(?:(?<![\w.])|(?<=\bstates\.))(?=(\w+\.\w+|{REGISTRY_ID.pattern}\b))")


def ids_in_text(text: str) -> list[str]:
    """Return each entity id, device id and registry id that `pattern_for` could find in a text."""
    return _ANY_ID.findall(text)


def entity_ids_in_text(text: str) -> list[str]:
    """Return each word of a text that has the form of an entity id."""
    return _ANYWHERE.findall(text)


def entity_ids_in_code(code: str) -> list[str]:
    """Return the entity ids that a template, or a piece of one, has in quotation marks or after `states.`."""
    return _IN_CODE.findall(code)


def pattern_for(names: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern that finds any of these ids as a whole word, in any case."""
    alternatives = "|".join(map(re.escape, names))
    return re.compile(rf"(?:(?<![\w.])|(?<=\bstates\.))(?:{alternatives})(?!\w)", re.IGNORECASE)
