"""Places in a draft, written as findings write them."""

from collections.abc import Iterator
from typing import Any

type Path = tuple[Any, ...]


def walk(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """This value and each one inside it."""
    yield path, value
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from walk(inner, (*path, key))


def place(path: Path) -> str:
    """Such as `actions/0/delay`."""
    return "/".join(map(str, path)) or "the automation"
