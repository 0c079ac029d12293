"""Each edit as replacements in a file's text."""

from collections.abc import Iterator
from difflib import SequenceMatcher
import re
from typing import Any, NamedTuple

from ..engine.fixes.edits import Insert, Put, Wrap
from .documents import Document, Part
from .emitting import block, inline

_TOKENS = re.compile(r"\w+|\s+|.")
_REST_OF_LINE = re.compile(r"[^\r\n]*")
# The start of each further line that is not empty.
_NEXT_LINE = re.compile(r"(?<=[\r\n])(?=[^\r\n])")
_PROPERTIES = re.compile(r"(?:[&!]\S*\s+)*")


class Splice(NamedTuple):
    """Text that takes the place of a stretch."""

    start: int
    end: int
    text: str


def spliced(text: str, splices: list[Splice]) -> str:
    """Of two at one place, the earlier in the list comes first."""
    for start, end, new in sorted(splices, key=lambda each: each[:2])[::-1]:
        text = text[:start] + new + text[end:]
    return text


class Splicer:
    """`gently` changes only the words of a text that differ. Otherwise the text is written anew."""

    def __init__(self, document: Document, *, gently: bool) -> None:
        self._document, self._text, self._gently = document, document.text, gently

    def _lines(self, value: Any, column: int) -> str:
        """Its first line goes where the cursor is."""
        return self._break(column).join(block(value, indents_lists=self._document.indents_lists))

    def _break(self, column: int) -> str:
        return self._document.newline + " " * column

    def _after(self, part: Part, text: str) -> Splice:
        """Past any comment on its last line."""
        rest = _REST_OF_LINE.match(self._text, part.end)
        end = rest.end() if rest else part.end
        return Splice(end, end, text)

    def _moved(self, part: Part, by: int) -> str:
        return _NEXT_LINE.sub(" " * by, self._text[part.start : part.end])

    def replace(self, part: Part, value: Any) -> Iterator[Splice]:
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

    def _reword(self, part: Part, start: int, value: str) -> Iterator[Splice]:
        """Folding and escapes only add to what is written, so each character is found in turn."""
        if part.style in ("|", ">"):
            start = self._after(Part("scalar", start, start, 0, 0, (), None), "").start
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

    def add(self, owner: Part, edit: Put) -> Iterator[Splice]:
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

    def insert(self, part: Part, edit: Insert) -> Iterator[Splice]:
        """An item of a list."""
        if part.kind != "list" or not part.items:
            yield from self._start_list(part, edit)
        elif part.style:
            last = edit.position == len(part.items)
            place = part.items[-1].end if last else part.items[edit.position].start
            yield Splice(place, place, f", {inline(edit.value)}" if last else f"{inline(edit.value)}, ")
        else:
            dash = self._text.rindex("-", part.start, part.items[0].start)
            column = dash - max(self._text.rfind(each, 0, dash) for each in "\r\n") - 1
            item = self._lines([edit.value], column)
            if edit.position:
                yield self._after(part.items[edit.position - 1], self._break(column) + item)
            else:
                yield Splice(dash, dash, item + self._break(column))

    def _start_list(self, part: Part, edit: Insert) -> Iterator[Splice]:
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

    def wrap(self, part: Part, edit: Wrap) -> Iterator[Splice]:
        """The step's own lines only move further in."""
        if part.parent and (part.parent.style or (part.parent.kind == "mapping" and part.style)):
            old = self._text[part.start : part.end]
            yield Splice(part.start, part.end, f"{inline(edit.value)[:-1]}, then: [{old}]}}")
            return
        inward = 2 * self._document.indents_lists
        head = self._lines(edit.value, part.column) + self._break(part.column) + "then:"
        step = f"{self._break(part.column + inward)}- {self._moved(part, inward + 2)}"
        yield Splice(part.start, part.end, head + step)
