"""Loaded YAML values: walking and copying them, and stand-ins for those that are missing."""

from typing import Any

from ...engine.config.walk import mapped, walk


class Placeholder(str):
    """Stands for an absent secret, variable or file, and reads as it was written: `!secret wifi`."""

    __slots__ = ()


def missing_in(value: Any, *, outside: tuple[str, ...] = ()) -> list[str]:
    """The stand-ins that a value holds, except under the keys in `outside`."""
    parts = (
        part
        for keys, item in walk(value, skip=lambda keys: keys[-1] in outside)
        for part in (*keys[-1:], item)
    )
    return sorted({str(each) for each in parts if isinstance(each, Placeholder)})


def plain(value: Any) -> Any:
    """A deep copy without file annotations."""
    return mapped(value, lambda each: str(each) if isinstance(each, str) else each)


def mapping(value: Any) -> dict[Any, Any]:
    """The value if it is a mapping, else an empty one."""
    return value if isinstance(value, dict) else {}
