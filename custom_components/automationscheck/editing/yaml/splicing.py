"""Each edit as replacements in a file's text."""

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
    """Text that takes the place of a stretch."""

    start: int
    end: int
    text: str


def spliced(text: str, splices: list[Splice]) -> str:
    """Of two at one place, the earlier in the list comes first."""
    pieces: list[str] = []
    position = 0
    for start, end, new in sorted(splices, key=lambda each: each[:2]):
        pieces += text[position:start], new
        position = max(position, end)
    return "".join(pieces) + text[position:]


class Splicer:
    """`gently` changes only the words of a text that differ. Otherwise the text is written anew."""

    def __init__(self, document: Document, *, gently: bool) -> None:
        self._document, self._text, self._gently = document, document.text, gently

    def _lines(self, value: Any, column: int) -> str:
        """Its first line goes where the cursor is."""
        return self._break(column).join(block(value, indents_lists=self._document.indents_lists))

    def _break(self, column: int) -> str:
        return self._document.newline + " " * column

    def _after(self, part: YamlNode, text: str) -> Splice:
        """Past any comment on its last line."""
        end = self._document.line_end(part.end)
        return Splice(end, end, text)

    def _moved(self, part: YamlNode, by: int) -> str:
        return _NEXT_LINE.sub(" " * by, self._text[part.start : part.end])

    def replace(self, part: YamlNode, value: Any) -> Iterator[Splice]:
        """A key or a value."""
        start = (
            part.start + len(match[0])
            if (match := _PROPERTIES.match(self._text, part.start, part.end))
            else part.start
        )
        if (
            part.kind == "scalar"
            and isinstance(value, str)
            and self._gently
            and (part.style or inline(value) == value)
        ):
            yield from self._reword(part, start, value)
        elif part.kind == "mapping" and not part.style:
            yield Splice(part.start, part.end, self._lines(value, part.column))
        else:
            yield Splice(start, part.end, (" " if part.start == part.end else "") + inline(value))

    def _reword(self, part: YamlNode, start: int, value: str) -> Iterator[Splice]:
        """Folding and escapes only add to what is written, so each character is found in turn."""
        if part.style in ("|", ">"):
            start = self._document.line_end(start)
        places, cursor = [], start + (part.style in ("'", '"'))
        for character in part.value:
            if not character.isspace():
                cursor = max(self._text.find(character, cursor, part.end), cursor)
            places.append(cursor)
            cursor += not character.isspace()
        old, new = _TOKENS.findall(part.value), _TOKENS.findall(value)
        for tag, i, j, k, m in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            if tag != "equal":
                first, last = len("".join(old[:i])), len("".join(old[:j]))
                begin = places[first] if first < len(places) else cursor
                yield Splice(begin, places[last - 1] + 1 if last > first else begin, "".join(new[k:m]))

    def add(self, owner: YamlNode, edit: Put) -> Iterator[Splice]:
        """A new key of a mapping."""
        entry = {edit.keys[-1]: edit.value}
        earlier = [
            value
            for key, value in owner.entries
            if not (known := owner.entry(edit.before)) or key.start < known[0].start
        ]
        last = (earlier or owner.items)[-1]
        if owner.style:
            yield Splice(last.end, last.end, f", {inline(entry)[1:-1]}")
        else:
            column = owner.items[0].column
            yield self._after(last, self._break(column) + self._lines(entry, column))

    def insert(self, part: YamlNode, edit: Insert) -> Iterator[Splice]:
        """An item of a list."""
        if part.kind != "list" or not part.items:
            yield from self._start_list(part, edit)
        elif part.style:
            last = edit.position == len(part.items)
            place = part.items[-1].end if last else part.items[edit.position].start
            yield Splice(place, place, f", {inline(edit.value)}" if last else f"{inline(edit.value)}, ")
        else:
            dash, column = self._dash(part.items[0])
            item = self._lines([edit.value], column)
            if edit.position:
                yield self._after(part.items[edit.position - 1], self._break(column) + item)
            else:
                yield Splice(dash, dash, item + self._break(column))

    def _dash(self, item: YamlNode) -> tuple[int, int]:
        """The position and the column of the dash in front of a list's item."""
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

    def update(self, part: YamlNode, old: dict[str, Any], new: dict[str, Any]) -> Iterator[Splice]:
        """Give a block mapping new content. The keys that keep their values keep their text too."""
        keys = [key for key, _ in part.entries]
        column, end = keys[0].column, self._document.line_end(part.end)
        texts = []
        for (key, value), stop in zip(part.entries, [*(each.start for each in keys[1:]), end], strict=True):
            comments = self._text[value.end : stop].rstrip(" ").removesuffix(self._document.newline)
            if key.value not in new:
                texts += [comments.strip()] if comments.strip() else []
            elif old[key.value] == new[key.value]:
                texts.append(self._text[key.start : value.end] + comments)
            else:
                texts.append(self._lines({key.value: new[key.value]}, column) + comments)
        texts += (self._lines({name: value}, column) for name, value in new.items() if not part.entry(name))
        yield Splice(keys[0].start, end, self._break(column).join(texts))

    def _start_list(self, part: YamlNode, edit: Insert) -> Iterator[Splice]:
        """Where there is an empty one, nothing, or a single value."""
        owner = part.parent
        assert owner is not None
        empty = part.kind == "list" or (
            part.kind == "scalar" and not part.style and part.value in ("", "null", "~")
        )
        if owner.style:
            items = [] if empty else [self._text[part.start : part.end]]
            items.insert(edit.position, inline(edit.value))
            yield Splice(part.start, part.end, f"[{', '.join(items)}]")
            return
        if part.kind == "mapping" and not part.style:
            start, column, lead = part.start, part.column, ""
        else:
            # It stands on the line of its key.
            start = len(self._text[: part.start].rstrip(" "))
            column = owner.items[0].column + 2 * self._document.indents_lists if owner.items else 0
            lead = self._break(column)
        new = self._lines([edit.value], column)
        if empty:
            yield Splice(start, part.end, lead + new)
            return
        ahead = "" if edit.position else new + self._break(column)
        yield Splice(start, part.end, f"{lead}{ahead}- {self._moved(part, 2)}")
        if edit.position:
            yield self._after(part, self._break(column) + new)

    def wrap(self, part: YamlNode, edit: Wrap) -> Iterator[Splice]:
        """The step's own lines only move further in."""
        if part.parent and (part.parent.style or (part.parent.kind == "mapping" and part.style)):
            old = self._text[part.start : part.end]
            yield Splice(part.start, part.end, f"{inline(edit.value)[:-1]}, else: [{old}]}}")
            return
        inward = 2 * self._document.indents_lists
        head = self._lines(edit.value, part.column) + self._break(part.column) + "else:"
        step = f"{self._break(part.column + inward)}- {self._moved(part, inward + 2)}"
        yield Splice(part.start, part.end, head + step)
