"""Files and lines, and the things said about them."""

from collections.abc import Iterable
import os
from pathlib import Path
from typing import Any, NamedTuple

from ..adapter.offline import annotation
from ..engine.read.triggers import flattened

_OLD_KEYS = {"triggers": "trigger", "conditions": "condition", "actions": "action"}


class Place(NamedTuple):
    """A file, and a line in it where one is known."""

    file: str
    line: int | None = None

    @classmethod
    def at(cls, file: str | Path, line: int | None = None) -> Place:
        """Name the file from the working directory, as editors and annotations need it."""
        path, here = Path(os.path.abspath(file)), Path.cwd()
        return cls((path.relative_to(here) if path.is_relative_to(here) else path).as_posix(), line)

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


class Notice(NamedTuple):
    """Something that was missing or left out, without stopping the check."""

    place: Place | None
    text: str


class CannotRun(Exception):
    """The check cannot take place."""

    def __init__(self, place: Place | None, text: str) -> None:
        super().__init__(text)
        self.notice = Notice(place, text)


def place_of(value: object) -> Place | None:
    """Where a loaded value was written."""
    found = annotation(value)
    if isinstance(value, dict) and (keys := [place for key in value if (place := annotation(key))]):
        # Packages and blueprints rebuild mappings, and `!include` stamps them with its own line.
        # Their keys keep the true place.
        written = keys[0]
        if found is None or found[0] != written[0]:
            found = written
    return Place.at(*found) if found else None


def locate(config: Any, path: Iterable[object]) -> Place | None:
    """The place of the deepest part that can be reached along a `Location` path."""
    place, node = place_of(config), config
    for step in map(str, path):
        if isinstance(node, list) and len(node) == 1 and not step.isdecimal():
            node = node[0]
        if step.isdecimal():
            items = node if isinstance(node, list) else [node]
            if int(step) >= len(items):
                break
            node = items[int(step)]
            place = place_of(node) or place
        elif isinstance(node, dict):
            names = (step, _OLD_KEYS.get(step), *(("and", "or", "not") if step == "conditions" else ()))
            if (key := next((key for name in names for key in node if key == name), None)) is None:
                break
            node = flattened(node[key]) if step in ("triggers", "wait_for_trigger") else node[key]
            place = place_of(key) or place
        else:
            break
    return place
