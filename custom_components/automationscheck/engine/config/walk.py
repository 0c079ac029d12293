"""Walks nested configuration. It imports nothing of Home Assistant, so the REST client uses it too."""

from collections.abc import Callable, Iterator
from typing import Any

type Keys = tuple[str | int, ...]
"""The keys and list positions that lead to a value in the configuration as it is written."""

type Skip = Callable[[Keys], object]
"""Says whether to leave out the value at these keys, with all that is inside it."""

_CONTAINERS = (dict, list, tuple)


def walk(value: Any, keys: Keys = (), skip: Skip | None = None) -> Iterator[tuple[Keys, Any]]:
    """Yield a value and each one inside it, in reading order, with the keys that lead there."""
    todo = [(keys, value)]
    while todo:
        keys, value = pair = todo.pop()
        yield pair
        if isinstance(value, _CONTAINERS):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            inner = [((*keys, key), item) for key, item in items]
            todo += reversed([each for each in inner if not skip(each[0])] if skip else inner)


def strings(value: Any) -> set[str]:
    """Return the texts inside a value, without its keys. This is far quicker than `walk`."""
    found, todo = set(), [value]
    while todo:
        if isinstance(item := todo.pop(), str):
            found.add(item)
        elif isinstance(item, _CONTAINERS):
            todo += item.values() if isinstance(item, dict) else item
    return found


def containers(value: Any) -> list[Any]:
    """Return the lists and mappings inside a value, outermost first. This is far quicker than `walk`."""
    found = [value] if isinstance(value, _CONTAINERS) else []
    for each in found:
        items = each.values() if isinstance(each, dict) else each
        found += [item for item in items if isinstance(item, _CONTAINERS)]
    return found


def scalars(value: Any, keys: Keys = (), skip: Skip | None = None) -> Iterator[tuple[Keys, Any]]:
    """Yield the values that are neither lists nor mappings, with the keys that lead there."""
    return (each for each in walk(value, keys, skip) if not isinstance(each[1], _CONTAINERS))


def mapped(value: Any, change: Callable[[Any], Any]) -> Any:
    """Return a copy in plain lists and mappings, with each key and single value changed."""
    if isinstance(value, dict):
        return {change(key): mapped(item, change) for key, item in value.items()}
    return [mapped(item, change) for item in value] if isinstance(value, (list, tuple)) else change(value)


def last_name(keys: Keys) -> str | None:
    """Return the key of a value, or of the list that it is in."""
    return next((key for key in reversed(keys) if isinstance(key, str)), None)


def path_text(keys: Keys) -> str:
    """Write keys as findings do, such as `actions/0/delay`."""
    return "/".join(map(str, keys)) or "the automation"
