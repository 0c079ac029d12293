"""Helpers for loaded YAML values, and the placeholder for a secret, variable or file that is missing."""

from typing import Any

from ...engine.config.walk import mapped, walk


class Placeholder(str):
    """Replaces a missing secret, environment variable or file. Its text is the tag, as `!secret wifi`."""

    __slots__ = ()


def missing_in(value: Any, *, outside: tuple[str, ...] = ()) -> list[str]:
    """Return the sorted placeholders inside a value, except those under the keys in `outside`."""
    found = walk(value, skip=lambda keys: keys[-1] in outside)
    parts = (part for keys, item in found for part in (*keys[-1:], item))
    return sorted({str(each) for each in parts if isinstance(each, Placeholder)})


def plain(value: Any) -> Any:
    """Return a deep copy of a YAML value without its file annotations."""
    return mapped(value, lambda each: str(each) if isinstance(each, str) else each)


def mapping(value: Any) -> dict[Any, Any]:
    """Return the value if it is a mapping, and otherwise an empty mapping."""
    return value if isinstance(value, dict) else {}
