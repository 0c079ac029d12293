"""Finds the file and the YAML node that a value in loaded configuration was read from."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from ...engine.config.walk import Keys, walk
from ...engine.config.yaml_line_numbers import annotation
from ...engine.model.messages import text
from .documents import Document, RefusedError, YamlNode

# Home Assistant renames these in a blueprint as it loads it.
_OLD_KEYS: dict[object, str] = {"actions": "action", "conditions": "condition", "triggers": "trigger"}


class SourcePosition(NamedTuple):
    """A YAML node together with the file that it is in."""

    document: Document
    node: YamlNode


class SourceFiles:
    """Locates loaded configuration in its YAML files. It reads each file once, and blocks."""

    def __init__(self, known: Iterable[Document] = ()) -> None:
        """The `known` documents stand for their files."""
        self._documents = {each.path: each for each in known}

    def open(self, name: str | Path) -> Document:
        """Return a file's document, reading it on first use. Raises `RefusedError`."""
        if (path := Path(name).absolute()) not in self._documents:
            self._documents[path] = Document.read(path)
        return self._documents[path]

    def locate(self, config: Any, keys: Keys, *, near: Keys = ()) -> SourcePosition:
        """Return the file and node of the value at these keys of a configuration with loader annotations.

        A routine made from a blueprint comes from two files. If `keys` is empty, `near` selects the file.
        """
        position = self._mapping(config, (keys or near or (None,))[0])
        for key in keys:
            owner, config = position.node, config[key]
            if owner.kind == "mapping":
                entry = owner.entry(key) or owner.entry(_OLD_KEYS.get(key, key))
                inner = entry[1] if entry else None
            else:
                inner = owner.items[key] if isinstance(key, int) and key < len(owner.items) else None
            if inner is None and owner.tag.startswith("!include_dir"):
                position = self._mapping(config, None)
            elif inner is None:
                is_shared = owner.kind == "alias" or owner.entry("<<")
                raise RefusedError(text("fix_shared" if is_shared else "fix_not_found"))
            else:
                position = self._followed(SourcePosition(position.document, inner), config)
        return position

    def _followed(self, position: SourcePosition, value: Any) -> SourcePosition:
        document, node = position
        if node.tag == "!include":
            included = self.open(document.path.parent / node.value)
            return self._followed(SourcePosition(included, included.root), value)
        if node.tag == "!input":
            return self._blueprint_input(node.value, value)
        if node.tag in ("!secret", "!env_var"):
            raise RefusedError(text("fix_secret"))
        return position

    def _blueprint_input(self, name: str, value: Any) -> SourcePosition:
        """Return the position of the value that an automation gives for a blueprint input."""
        if (noted := _first_annotation(value)) is None:
            raise RefusedError(text("fix_not_found"))
        document = self.open(noted[0])
        nodes = [each for each in document.root.walk() if each.keys[-1:] == (name,) and "input" in each.keys]
        nodes = [each for each in nodes if each.parent and each.parent.keys != each.keys]
        return SourcePosition(document, _only_match(nodes, lambda each: each.line == noted[1]))

    def _mapping(self, config: Any, key: object) -> SourcePosition:
        """Find a mapping by its keys' annotations, which survive a rebuild. Its lines may have moved."""
        keys = config if isinstance(config, dict) else ()
        notes = {each: noted for each in keys if (noted := annotation(each))}
        is_renamed = key in _OLD_KEYS and key in config and key not in notes
        if is_renamed and (inner := _first_annotation(config[key])):
            document = self.open(inner[0])
            if document.root.entry("blueprint"):
                return SourcePosition(document, document.root)
        if not notes:
            raise RefusedError(text("fix_not_found"))
        file = notes.get(key, next(iter(notes.values())))[0]
        # Keys that are merged in come first, and are noted at their anchor.
        key, (_, line) = [each for each in notes.items() if each[1][0] == file][-1]
        document = self.open(file)
        nodes = [node for node in document.root.walk() if node.entry(key) and _matches(node, config)]

        def is_on_its_line(node: YamlNode) -> bool:
            return any(each.line == line for each, _ in node.entries if each.value == key)

        return SourcePosition(document, _only_match(nodes, is_on_its_line))


def _first_annotation(value: Any) -> tuple[str, int] | None:
    nodes = (node for keys, item in walk(value) for node in (*keys[-1:], item))
    return next(filter(None, map(annotation, nodes)), None)


def _only_match(nodes: list[YamlNode], on_its_line: Callable[[YamlNode], bool]) -> YamlNode:
    there = list(filter(on_its_line, nodes)) or nodes
    # On one line, a step can look like the automation that it is in.
    outermost = [node for node in there if len(node.keys) == min(len(each.keys) for each in there)]
    if len(outermost) != 1:
        raise RefusedError(text("fix_not_found"))
    return outermost[0]


def _matches(node: YamlNode, config: dict[Any, Any]) -> bool:
    """Whether a node has the same id and alias as a configuration, or is a blueprint."""
    return "blueprint" in {key.value for key, _ in node.entries} or all(
        value.value == str(config.get(key.value))
        for key, value in node.entries
        if key.value in ("id", "alias")
        and value.kind == "scalar"
        and not value.tag
        and isinstance(config.get(key.value), str)
    )
