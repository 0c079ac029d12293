"""Finds the file and the line at which a loaded value is written."""

from collections.abc import Iterable
import os
from pathlib import Path
from typing import Any, NamedTuple

from ...engine.config.tree import parse
from ...engine.config.yaml_line_numbers import annotation


class FilePosition(NamedTuple):
    """A file, and a line in it where one is known."""

    file: str
    line: int | None = None

    @classmethod
    def at(cls, file: str | Path, line: int | None = None) -> FilePosition:
        """Return a position whose path is relative to the working directory, if the file is below that."""
        path, here = Path(os.path.abspath(file)), Path.cwd()
        return cls((path.relative_to(here) if path.is_relative_to(here) else path).as_posix(), line)

    def __str__(self) -> str:
        return self.file if self.line is None else f"{self.file}:{self.line}"


def place_of(value: object) -> FilePosition | None:
    """Return the file and line where a loaded YAML value is written, if that is known."""
    found = annotation(value)
    if isinstance(value, dict) and (keys := [place for key in value if (place := annotation(key))]):
        # Packages and blueprints rebuild mappings, and `!include` stamps them with its own line.
        # Their keys keep the true place.
        written = keys[0]
        if found is None or found[0] != written[0]:
            found = written
    return FilePosition.at(*found) if found else None


def locate(config: Any, path: Iterable[object]) -> FilePosition | None:
    """Return the file position of the value at a path, or of the deepest part of the path that exists."""
    place, node = place_of(config), config
    steps = list(map(str, path))
    keys = parse(config).keys_of("/".join(steps)) if isinstance(config, dict) else ()
    for key in keys:
        if isinstance(node, list) and isinstance(key, int) and key < len(node):
            node = node[key]
            place = place_of(node) or place
        elif isinstance(node, dict) and key in node:
            place = place_of(next(written for written in node if written == key)) or place
            node = node[key]
        else:
            return place
    # A single trigger or step that stands for a list of one begins below its key.
    return (place_of(node) if "".join(steps[-1:]).isdecimal() else None) or place
