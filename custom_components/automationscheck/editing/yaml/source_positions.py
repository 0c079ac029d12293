"""From a place in loaded configuration to the part of the file that it was read from."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from ...engine.config.annotations import annotation
from ...engine.config.walk import Keys, walk
from ...engine.model.messages import text
from .documents import Document, RefusedError, YamlNode

# Home Assistant renames these in a blueprint as it loads it.
_OLD_KEYS: dict[object, str] = {"actions": "action", "conditions": "condition", "triggers": "trigger"}


class SourcePosition(NamedTuple):
    """A part of a file."""

    document: Document
    part: YamlNode


class SourceFiles:
    """Reads each file once. This blocks."""

    def __init__(self) -> None:
        self._documents: dict[Path, Document] = {}

    def open(self, name: str | Path) -> Document:
        """Raises `RefusedError`."""
        if (path := Path(name).absolute()) not in self._documents:
            self._documents[path] = Document.read(path)
        return self._documents[path]

    def spot(self, config: Any, keys: Keys, *, near: Keys = ()) -> SourcePosition:
        """`config` has the loader's notes. With a blueprint it is of two files, and `near` tells which."""
        spot = self._mapping(config, (keys or near or (None,))[0])
        for key in keys:
            owner, config = spot.part, config[key]
            if owner.kind == "mapping":
                entry = owner.entry(key) or owner.entry(_OLD_KEYS.get(key, key))
                inner = entry[1] if entry else None
            else:
                inner = owner.items[key] if isinstance(key, int) and key < len(owner.items) else None
            if inner is None and owner.tag.startswith("!include_dir"):
                spot = self._mapping(config, None)
            elif inner is None:
                raise RefusedError(
                    text("fix_shared" if owner.kind == "alias" or owner.entry("<<") else "fix_not_found")
                )
            else:
                spot = self._followed(SourcePosition(spot.document, inner), config)
        return spot

    def _followed(self, spot: SourcePosition, value: Any) -> SourcePosition:
        document, part = spot
        if part.tag == "!include":
            included = self.open(document.path.parent / part.value)
            return self._followed(SourcePosition(included, included.root), value)
        if part.tag == "!input":
            return self._given(part.value, value)
        if part.tag in ("!secret", "!env_var"):
            raise RefusedError(text("fix_secret"))
        return spot

    def _given(self, name: str, value: Any) -> SourcePosition:
        """What an automation gives its blueprint."""
        if (noted := _first_note(value)) is None:
            raise RefusedError(text("fix_not_found"))
        document = self.open(noted[0])
        parts = [each for each in document.root.walk() if each.keys[-1:] == (name,) and "input" in each.keys]
        parts = [each for each in parts if each.parent and each.parent.keys != each.keys]
        return SourcePosition(document, _the_one(parts, lambda each: each.line == noted[1]))

    def _mapping(self, config: Any, key: object) -> SourcePosition:
        """Keys keep their notes wherever a mapping is rebuilt. Lines may have moved since it was loaded."""
        notes = {
            each: noted
            for each in (config if isinstance(config, dict) else ())
            if (noted := annotation(each))
        }
        if key in _OLD_KEYS and key in config and key not in notes and (inner := _first_note(config[key])):
            document = self.open(inner[0])
            if document.root.entry("blueprint"):
                return SourcePosition(document, document.root)
        if not notes:
            raise RefusedError(text("fix_not_found"))
        file = notes.get(key, next(iter(notes.values())))[0]
        # Keys that are merged in come first, and are noted at their anchor.
        key, (_, line) = [each for each in notes.items() if each[1][0] == file][-1]
        document = self.open(file)
        parts = [part for part in document.root.walk() if part.entry(key) and _agrees(part, config)]
        return SourcePosition(
            document,
            _the_one(
                parts, lambda part: any(each.line == line for each, _ in part.entries if each.value == key)
            ),
        )


def _first_note(value: Any) -> tuple[str, int] | None:
    parts = (part for keys, item in walk(value) for part in (*keys[-1:], item))
    return next(filter(None, map(annotation, parts)), None)


def _the_one(parts: list[YamlNode], on_its_line: Callable[[YamlNode], bool]) -> YamlNode:
    there = list(filter(on_its_line, parts)) or parts
    # On one line, a step can look like the automation that it is in.
    outermost = [part for part in there if len(part.keys) == min(len(each.keys) for each in there)]
    if len(outermost) != 1:
        raise RefusedError(text("fix_not_found"))
    return outermost[0]


def _agrees(part: YamlNode, config: dict[Any, Any]) -> bool:
    """By its id and name."""
    return "blueprint" in {key.value for key, _ in part.entries} or all(
        value.value == str(config.get(key.value))
        for key, value in part.entries
        if key.value in ("id", "alias")
        and value.kind == "scalar"
        and not value.tag
        and isinstance(config.get(key.value), str)
    )
