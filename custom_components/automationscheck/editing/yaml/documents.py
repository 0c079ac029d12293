"""Parses a YAML file into a tree whose nodes know their position in the text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from pathlib import Path
import re
from typing import Any, Literal, NamedTuple

import yaml

from ...engine.config.walk import Keys, walk
from ...engine.model.messages import Text, text

_BOM = "\ufeff"
_LINE_END = re.compile(r"[\r\n]")
_COMMENT = re.compile(r"#[^\r\n]*")


class RefusedError(Exception):
    """Raised when an edit cannot be made safely. `reason` is the text to show to the user."""

    def __init__(self, reason: Text) -> None:
        super().__init__(reason.key)
        self.reason = reason


@dataclass(eq=False)
class YamlNode:
    """A key or value in a YAML file, with its position in the text, its anchor and its tag."""

    kind: Literal["scalar", "list", "mapping", "alias"]
    start: int
    end: int
    line: int
    column: int
    keys: Keys
    parent: YamlNode | None
    value: str = ""
    style: str = ""
    """The quotation mark or block sign of a scalar, or the bracket of a list or mapping that has one."""
    tag: str = ""
    anchored: bool = False
    items: list[YamlNode] = field(default_factory=list)
    """The child nodes. In a mapping, keys and values alternate."""

    @property
    def entries(self) -> list[tuple[YamlNode, YamlNode]]:
        """The key and value pairs of a mapping, or an empty list for any other node."""
        return list(zip(self.items[::2], self.items[1::2], strict=True)) if self.kind == "mapping" else []

    def entry(self, name: object) -> tuple[YamlNode, YamlNode] | None:
        """Return the key and value nodes for a key name, or None. Of duplicate keys, the last counts."""
        return next((each for each in reversed(self.entries) if each[0].value == str(name)), None)

    def walk(self) -> Iterator[YamlNode]:
        """Yield this node and all the nodes inside it."""
        yield self
        for item in self.items:
            yield from item.walk()


@dataclass(frozen=True)
class _Tagged:
    """A value such as `!secret name`, as it is written."""

    tag: str
    value: str


def holds_a_tag(data: Any) -> bool:
    """Whether a part of a document's data has a value such as `!secret name` anywhere in it."""
    return any(isinstance(value, _Tagged) for _, value in walk(data))


class _TagKeepingLoader(yaml.CSafeLoader):
    """A YAML loader that keeps Home Assistant's tags as they are written, and opens no other file."""


_TagKeepingLoader.add_multi_constructor("!", lambda _, tag, node: _Tagged(tag, str(node.value)))


class Document:
    """The content of one YAML file, as bytes, text, data and a tree of nodes."""

    def __init__(self, path: Path, content: bytes | None) -> None:
        """A content of None stands for a file that does not exist, which reads as an empty one."""
        self.path, self.content = path, content
        text = (content or b"").decode()
        self.text = text.removeprefix(_BOM)
        self._bom = _BOM if text.startswith(_BOM) else ""

    @classmethod
    def read(cls, path: Path) -> Document:
        """Read and parse a file. This blocks, and raises `RefusedError` if it is not valid YAML."""
        try:
            document = cls(path, content_of(path))
        except (OSError, UnicodeDecodeError) as error:
            raise RefusedError(text("fix_unreadable")) from error
        if not document.is_valid:
            raise RefusedError(text("fix_unreadable"))
        return document

    @property
    def is_valid(self) -> bool:
        """Whether the text parses as YAML."""
        try:
            _ = self.data
        # PyYAML lets Python's own errors escape for a value that does not fit its tag.
        except ValueError, LookupError, yaml.YAMLError:
            return False
        return True

    def holds(self, data: Any) -> bool:
        """Whether the text is valid YAML that parses to exactly this data."""
        return self.is_valid and bool(self.data == data)

    def line_end(self, position: int) -> int:
        """Return the end of the line that holds this position, which is past any comment on it."""
        end = _LINE_END.search(self.text, position)
        return end.start() if end else len(self.text)

    def comments(self) -> Iterator[tuple[int, int]]:
        """Yield the start and end position of each comment."""
        position = 0
        for node in (*(each for each in self.root.walk() if each.kind == "scalar"), None):
            start = node.start if node else len(self.text)
            if node and node.style in ("|", ">"):
                start = self.line_end(start)  # A comment can follow the sign of a block.
            yield from (each.span() for each in _COMMENT.finditer(self.text, position, start))
            position = node.end if node else start

    def with_text(self, text: str) -> Document:
        """Return a document for the same file with new text, keeping any byte order mark."""
        return Document(self.path, (self._bom + text).encode())

    @cached_property
    def newline(self) -> str:
        """The line ending that the file uses, taken from its first line."""
        first = "".join(self.text.splitlines(keepends=True)[:1])
        return first[len(first.rstrip("\r\n")) :] or "\n"

    @cached_property
    def data(self) -> Any:
        """The parsed data, with aliases and merge keys resolved."""
        return yaml.load(self.text, _TagKeepingLoader)

    @cached_property
    def indents_lists(self) -> bool:
        """Whether list items are indented under their keys, unlike in a file from the UI editor."""
        entries = (entry for node in self.root.walk() for entry in node.entries)
        lists = ((key, value) for key, value in entries if value.kind == "list" and not value.style)
        return next((value.column > key.column for key, value in lists), True)

    @cached_property
    def root(self) -> YamlNode:
        """The root node. It is built from parser events, as a composed tree loses where aliases are."""
        starts = [0, *accumulate(map(len, self.text.splitlines(keepends=True))), len(self.text)]
        top = here = YamlNode("list", 0, 0, 0, 0, (), None)
        for event in yaml.parse(self.text, yaml.CSafeLoader):
            positions: list[Any] = [event.start_mark, event.end_mark]
            start, end = (starts[each.line] + each.column for each in positions)
            if isinstance(event, yaml.CollectionEndEvent):
                # A block ends with its last value, and not with the comments after that.
                here.end = end if here.style else here.items[-1].end
                here = here.parent or top
            elif isinstance(event, yaml.NodeEvent):
                node = self._node(event, start, end, here, () if here is top else _keys_of_next(here))
                here.items.append(node)
                here = node if isinstance(event, yaml.CollectionStartEvent) else here
        return top.items[0] if top.items else top

    def _node(self, event: Any, start: int, end: int, parent: YamlNode, keys: Keys) -> YamlNode:
        node = YamlNode("alias", start, end, event.start_mark.line + 1, event.start_mark.column, keys, parent)
        if isinstance(event, yaml.ScalarEvent):
            node.kind, node.value, node.style = "scalar", event.value, event.style or ""
            node.end = start + len(self.text[start:end].rstrip())
        elif isinstance(event, yaml.CollectionStartEvent):
            node.kind = "mapping" if isinstance(event, yaml.MappingStartEvent) else "list"
            node.style = ("{" if node.kind == "mapping" else "[") if event.flow_style else ""
        node.tag, node.anchored = getattr(event, "tag", None) or "", event.anchor is not None
        return node


class FileChange(NamedTuple):
    """The content of one file before and after a write."""

    before: Document
    after: Document


def content_of(path: Path) -> bytes | None:
    """Read a file, or return None if it does not exist."""
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None


def _keys_of_next(owner: YamlNode) -> Keys:
    if owner.kind == "list":
        return (*owner.keys, len(owner.items))
    return (*owner.keys, owner.items[-1].value) if len(owner.items) % 2 else owner.keys
