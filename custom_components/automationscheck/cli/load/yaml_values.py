"""Loaded YAML values: walking and copying them, and stand-ins for those that are missing."""

from typing import Any

from ...present.redaction import leaves


class Missing(str):
    """Stands for an absent secret, variable or file, and reads as it was written: `!secret wifi`."""

    __slots__ = ()


def missing_in(value: Any, *, outside: tuple[str, ...] = ()) -> list[str]:
    """The stand-ins that a value holds."""
    return sorted({str(leaf) for leaf in leaves(value, outside=outside) if isinstance(leaf, Missing)})


def plain(value: Any) -> Any:
    """A deep copy without file annotations."""
    if isinstance(value, str):
        return str(value)
    if isinstance(value, dict):
        return {str(key) if isinstance(key, str) else key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    return value


def mapping(value: Any) -> dict[Any, Any]:
    """The value if it is a mapping, else an empty one."""
    return value if isinstance(value, dict) else {}
