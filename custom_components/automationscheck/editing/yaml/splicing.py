"""Turns each kind of edit into replacements in the text of a YAML file."""

from collections.abc import Iterator
from difflib import SequenceMatcher
import re
from typing import Any, NamedTuple

from ...engine.edits.operations import Insert, Put, Wrap
from .documents import Document, YamlNode
from .emitting import block, inline

_TOKENS = re.compile(r"\w+|\s+|.")
# The start of each further line that is not empty.
_NEXT_LINE = re.compile(r"(?<=[\r\n])(?=[^\r\n])")
_DASH = re.compile(r"#[^\r\n]*|[&!]\S*|-")
_PROPERTIES = re.compile(r"(?:[&!]\S*\s+)*")


class Splice(NamedTuple):
    """A replacement of the text from `start` to `end`."""

    start: int
    end: int
    text: str


def spliced(text: str, splices: list[Splice]) -> str:
    """Return the text with the splices applied. Two at one position keep their order in the list."""
    pieces: list[str] = []
    position = 0
    for start, end, new in sorted(splices, key=lambda each: each[:2]):
        pieces += text[position:start], new
        position = max(position, end)
    return "".join(pieces) + text[position:]


class Splicer:
    """Builds the text replacements for edits. With `gently`, only the differing words of a string change."""

    def __init__(self, document: Document, *, gently: bool) -> None:
        self._document, self._text, self._gently = document, document.text, gently

    def _lines(self, value: Any, column: int) -> str:
        """Return a value as block YAML, with each line after the first indented to `column`."""
        return self._break(column).join(block(value, indents_lists=self._document.indents_lists))

    def _break(self, column: int) -> str:
        return self._document.newline + " " * column

    def _after(self, node: YamlNode, text: str) -> Splice:
        """Return a splice that inserts text after a node, past any comment on its last line."""
        end = self._document.line_end(node.end)
        return Splice(end, end, text)

    def _indented(self, node: YamlNode, by: int) -> str:
        return _NEXT_LINE.sub(" " * by, self._text[node.start : node.end])

    def replace(self, node: YamlNode, value: Any) -> Iterator[Splice]:
        """Yield the splices that replace a key or a value."""
        properties = _PROPERTIES.match(self._text, node.start, node.end)
        start = node.start + (len(properties[0]) if properties else 0)
        is_text = node.kind == "scalar" and isinstance(value, str)
        if is_text and self._gently and (node.style or inline(value) == value):
            yield from self._reword(node, start, value)
        elif node.kind == "mapping" and not node.style:
            yield Splice(node.start, node.end, self._lines(value, node.column))
        else:
            yield Splice(start, node.end, (" " if node.start == node.end else "") + inline(value))

    def _reword(self, node: YamlNode, start: int, value: str) -> Iterator[Splice]:
        """Yield splices for the words that differ. Folding and escapes only add text, so a scan works."""
        if node.style in ("|", ">"):
            start = self._document.line_end(start)
        places, cursor = [], start + (node.style in ("'", '"'))
        for character in node.value:
            if not character.isspace():
                cursor = max(self._text.find(character, cursor, node.end), cursor)
            places.append(cursor)
            cursor += not character.isspace()
        old, new = _TOKENS.findall(node.value), _TOKENS.findall(value)
        for tag, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if tag != "equal":
                first, last = len("".join(old[:i])), len("".join(old[:j]))
                begin = places[first] if first < len(places) else cursor
                yield Splice(begin, places[last - 1] + 1 if last > first else begin, "".join(new[k:m]))

    def add(self, owner: YamlNode, edit: Put) -> Iterator[Splice]:
        """Yield the splice that adds a key to a mapping."""
        entry = {edit.keys[-1]: edit.value}
        following = owner.entry(edit.before)
        earlier = [value for key, value in owner.entries if not following or key.start < following[0].start]
        last = (earlier or owner.items)[-1]
        if owner.style:
            yield Splice(last.end, last.end, f", {inline(entry)[1:-1]}")
        else:
            column = owner.items[0].column
            yield self._after(last, self._break(column) + self._lines(entry, column))

    def insert(self, node: YamlNode, edit: Insert) -> Iterator[Splice]:
        """Yield the splices that insert an item into a list."""
        if node.kind != "list" or not node.items:
            yield from self._start_list(node, edit)
        elif node.style:
            last = edit.position == len(node.items)
            place = node.items[-1].end if last else node.items[edit.position].start
            yield Splice(place, place, f", {inline(edit.value)}" if last else f"{inline(edit.value)}, ")
        else:
            dash, column = self._dash(node.items[0])
            item = self._lines([edit.value], column)
            if edit.position:
                yield self._after(node.items[edit.position - 1], self._break(column) + item)
            else:
                yield Splice(dash, dash, item + self._break(column))

    def _dash(self, item: YamlNode) -> tuple[int, int]:
        """Return the position and the column of the dash in front of a list item."""
        assert item.parent is not None
        index = item.parent.items.index(item)
        start = item.parent.items[index - 1].end if index else item.parent.start
        # Comments and an anchor, which can hold dashes too, may stand before it.
        dash = next(each for each in _DASH.finditer(self._text, start) if each[0] == "-").start()
        return dash, dash - max(self._text.rfind(each, 0, dash) for each in "\r\n") - 1

    def append(self, value: Any) -> Iterator[Splice]:
        """Add an item at the very end of a file that holds a list, or nothing yet."""
        root, newline = self._document.root, self._document.newline
        column = self._dash(root.items[0])[1] if root.items and not root.style else 0
        text = self._text
        if not root.items:
            # The "[]" of a new installation goes, with its line break.
            cut = Splice(root.start, root.end + len(newline) * text.startswith(newline, root.end), "")
            text = spliced(text, [cut])
            yield cut
        lead = "" if not text or text.endswith(("\r", "\n")) else newline
        lines = " " * column + self._lines([value], column)
        yield Splice(len(self._text), len(self._text), lead + lines + newline)

    def remove(self, item: YamlNode) -> Iterator[Splice]:
        """Take an item out of its list. A comment after it stays."""
        assert item.parent is not None
        items = item.parent.items
        index = items.index(item)
        if not item.parent.style:
            (dash, column), end = self._dash(item), self._document.line_end(item.end)
            if comment := self._text[item.end : end].strip():
                yield Splice(dash, end, comment)
            else:
                yield Splice(dash - column, end + len(self._document.newline), "")
        elif items[index + 1 :]:
            yield Splice(item.start, items[index + 1].start, "")
        else:
            yield Splice(items[index - 1].end if index else item.start, item.end, "")

    def remove_key(self, key: YamlNode) -> Iterator[Splice]:
        """Take a key and its value out of a mapping that has other keys. A comment after it stays."""
        assert key.parent is not None
        entries = key.parent.entries
        index = [each for each, _ in entries].index(key)
        end = entries[index][1].end
        if entries[index + 1 :]:
            following = entries[index + 1][0].start
            gap = self._text[end:following]
            yield Splice(key.start, following - len(gap.lstrip()) * (not key.parent.style), "")
        elif key.parent.style:
            yield Splice(entries[index - 1][1].end, end, "")
        else:
            yield Splice(key.start - len(self._break(key.column)), end, "")

    def update(self, node: YamlNode, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Splice]:
        """Give a block mapping new content. The keys that keep their values keep their text too."""
        keys = [key for key, _ in node.entries]
        column, end = keys[0].column, self._document.line_end(node.end)
        texts = []
        for (key, value), stop in zip(node.entries, [*(each.start for each in keys[1:]), end], strict=True):
            comments = self._text[value.end : stop].rstrip(" ").removesuffix(self._document.newline)
            if key.value not in new:
                texts += [comments.strip()] if comments.strip() else []
            elif old[key.value] == new[key.value]:
                texts.append(self._text[key.start : value.end] + comments)
            else:
                texts.append(self._lines({key.value: new[key.value]}, column) + comments)
        texts += (self._lines({name: value}, column) for name, value in new.items() if not node.entry(name))
        yield Splice(keys[0].start, end, self._break(column).join(texts))

    def _start_list(self, node: YamlNode, edit: Insert) -> Iterator[Splice]:
        """Yield the splices that insert an item where there is an empty list, null or a single value."""
        owner = node.parent
        assert owner is not None
        is_null = node.kind == "scalar" and not node.style and node.value in ("", "null", "~")
        empty = is_null or node.kind == "list"
        if owner.style:
            items = [] if empty else [self._text[node.start : node.end]]
            items.insert(edit.position, inline(edit.value))
            yield Splice(node.start, node.end, f"[{', '.join(items)}]")
            return
        if node.kind == "mapping" and not node.style:
            start, column, lead = node.start, node.column, ""
        else:
            # It stands on the line of its key.
            start = len(self._text[: node.start].rstrip(" "))
            column = owner.items[0].column + 2 * self._document.indents_lists if owner.items else 0
            lead = self._break(column)
        new = self._lines([edit.value], column)
        if empty:
            yield Splice(start, node.end, lead + new)
            return
        ahead = "" if edit.position else new + self._break(column)
        yield Splice(start, node.end, f"{lead}{ahead}- {self._indented(node, 2)}")
        if edit.position:
            yield self._after(node, self._break(column) + new)

    def wrap(self, node: YamlNode, edit: Wrap) -> Iterator[Splice]:
        """Yield the splice that puts a step under a new step's `else`. Its own lines are only indented."""
        if node.parent and (node.parent.style or (node.parent.kind == "mapping" and node.style)):
            old = self._text[node.start : node.end]
            yield Splice(node.start, node.end, f"{inline(edit.value)[:-1]}, else: [{old}]}}")
            return
        inward = 2 * self._document.indents_lists
        head = self._lines(edit.value, node.column) + self._break(node.column) + "else:"
        step = f"{self._break(node.column + inward)}- {self._indented(node, inward + 2)}"
        yield Splice(node.start, node.end, head + step)
