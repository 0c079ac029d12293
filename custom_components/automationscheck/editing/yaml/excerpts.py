"""Cuts a long file down to a few automations or scripts, so that a fix need not parse it again and again."""

from collections.abc import Iterable, Iterator
from itertools import groupby
import re
from secrets import token_hex

from ...engine.model.home import Routine
from .documents import Document, FileChange

LONG_FILE = 20_000
"""The number of characters from which an excerpt is worth making."""
_NEIGHBOURS = 3
"""How many entries are kept on each side, for the context of a diff."""
_LINE = re.compile(r".*\n|.+")


class Excerpt:
    """A file in which a comment and empty lines stand for each part that is left out, so no line moves."""

    def __init__(self, whole: Document, lines: list[str], kept: set[int]) -> None:
        self._whole = whole
        self._left_out: dict[str, str] = {}
        parts = []
        for is_kept, numbers in groupby(range(len(lines)), kept.__contains__):
            parts.append(part := "".join(lines[each] for each in numbers))
            if not is_kept:
                parts[-1] = f"#{token_hex(8)}" + whole.newline * part.count("\n")
                self._left_out[parts[-1]] = part
        self.document = whole.with_text("".join(parts))

    def in_the_whole_file(self, change: FileChange) -> FileChange | None:
        """Return a change of the excerpt as a change of its file, or None if it touches what is left out."""
        text = change.after.text
        if any(text.count(each) != 1 for each in self._left_out):
            return None
        for placeholder, part in self._left_out.items():
            text = text.replace(placeholder, part)
        return FileChange(self._whole, self._whole.with_text(text))


def excerpt_of(whole: Document, routines: Iterable[Routine]) -> Excerpt | None:
    """Return an excerpt with these routines, or None if the file is short or they cannot stand alone."""
    if len(whole.text) < LONG_FILE:
        return None
    lines = _LINE.findall(whole.text)
    depths, kept = list(map(_depth, lines)), set[int]()
    for routine in routines:
        if (first := _first_line(routine, lines, depths)) is None:
            return None
        kept.update(_around(first, depths))
    excerpt = Excerpt(whole, lines, kept)
    document = excerpt.document
    # What is left out may use an anchor, so an edit of it could not be verified here.
    return excerpt if document.is_valid and not any(each.anchored for each in document.root.walk()) else None


def _depth(line: str) -> float:
    """Return how deeply a line is nested. A list is deeper than its key, even if it is not indented."""
    content = line.lstrip(" ")
    if not content.strip() or content.startswith("#"):
        return float("inf")
    return len(line) - len(content) + content.startswith("- ") / 2


def _first_line(routine: Routine, lines: list[str], depths: list[float]) -> int | None:
    """Return the line at which a routine begins, or None if that is not certain."""
    key = str(routine.config_id)
    quoted = rf"""["']?{re.escape(key)}["']?"""
    pattern = re.compile(
        rf" *{quoted}:\s*(#.*\s*)?" if routine.is_script else rf" *(- )?id: *{quoted}\s*(#.*\s*)?"
    )
    found = [number for number, line in enumerate(lines) if key in line and pattern.fullmatch(line)]
    if not routine.is_script:
        found = [each if depths[each] % 1 else next(_owners(each, depths), each) for each in found]
    # A trigger or a field can have the same name, but is nested more deeply.
    outermost = [each for each in found if depths[each] == min(depths[other] for other in found)]
    return outermost[0] if len(outermost) == 1 else None


def _owners(line: int, depths: list[float]) -> Iterator[int]:
    """Yield the lines that begin the blocks around a line, from the inside out."""
    depth = depths[line]
    for number in range(line - 1, -1, -1):
        if depths[number] < depth:
            depth = depths[number]
            yield number


def _around(first: int, depths: list[float]) -> list[int]:
    """Return the lines of the entry that begins at this line, of its neighbours, and of the keys above it."""
    owners = list(_owners(first, depths))
    start = owners[0] + 1 if owners else 0
    end = next((each for each in range(first, len(depths)) if depths[each] < depths[first]), len(depths))
    borders = [*(each for each in range(start, end) if depths[each] == depths[first]), end]
    own = borders.index(first)
    before = borders[own - _NEIGHBOURS] if own > _NEIGHBOURS else start
    return [*owners, *range(before, borders[min(own + 1 + _NEIGHBOURS, len(borders) - 1)])]
