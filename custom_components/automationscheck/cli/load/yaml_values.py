"""Loaded YAML values: walking and copying them, and stand-ins for those that are missing."""

from typing import Any


class Missing(str):
    """Stands for an absent secret, variable or file, and reads as it was written: `!secret wifi`."""

    __slots__ = ()


def missing_in(value: Any, *, outside: tuple[str, ...] = ()) -> list[str]:
    """The stand-ins that a value holds, except under the keys in `outside`."""
    found, todo = set(), [value]
    while todo:
        if isinstance(item := todo.pop(), dict):
            todo += [pair for pair in item.items() if pair[0] not in outside]
        elif isinstance(item, list | tuple):
            todo += item
        elif isinstance(item, Missing):
            found.add(str(item))
    return sorted(found)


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
