"""Holds text with links, and writes it as plain text or Markdown. Users' text never becomes markup."""

from collections.abc import Iterable
from itertools import groupby
import re
from typing import NamedTuple

_MARKUP = re.compile(
    r"""
      [\\`*\[\]<>&|~@#] | !$              # a link after an exclamation mark would be an image
    | (?<=\])\(                       # the frontend's parser ends a link there, escaped bracket or not
    | (?<![^\W_])_ | _(?![^\W_])      # inside a word it is no emphasis, so entity ids stay as they are
    | :(?=//) | (?<=www)\.            # bare addresses would become links
    | ^[-+=:]                         # lists, headings and tables
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NUMBERED = re.compile(r"^(\d+)([.)])")
_LINE = 160


class Span(NamedTuple):
    """A piece of text, with an optional link."""

    text: str
    link: str | None = None


type Spans = list[Span]


class Passage(NamedTuple):
    """A paragraph, with the bulleted or numbered list that follows it."""

    spans: Spans
    items: list[Spans]
    ordered: bool

    def marked_items(self) -> list[tuple[str, Spans]]:
        """Return each list item with its number or dash."""
        return [(f"{n}." if self.ordered else "-", item) for n, item in enumerate(self.items, 1)]


def shorten(text: str, limit: int) -> str:
    """Cut a text to at most `limit` characters, ending in an ellipsis if it was longer."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def one_line(text: str) -> str:
    """Collapse a text's whitespace into one line, and cut it if it is long."""
    return shorten(" ".join(text.split()), _LINE)


def around(line: str, word: str) -> str:
    """Drop the start of a long line, so that `word` is still there after `one_line` cuts the end."""
    line = " ".join(line.split())
    start = min(line.find(word) - _LINE // 2, len(line) - _LINE + 1)
    return f"…{line[start:]}" if start > 0 else line


def plain(spans: Iterable[Span]) -> str:
    """Join spans into plain text, without their links."""
    return "".join([span.text for span in spans])


def plain_passages(passages: Iterable[Passage]) -> str:
    """Write passages as plain text, with a line for each paragraph and each list item."""
    lines = []
    for passage in passages:
        lines.append(plain(passage.spans))
        lines += (f"{marker} {plain(item)}" for marker, item in passage.marked_items())
    return "\n".join(lines)


def escape(text: str) -> str:
    """Escape a line so that Markdown shows it literally."""
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))


def fenced(code: str, language: str) -> str:
    """Wrap code in a Markdown fence that nothing in the code can close."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"


def markdown(spans: Iterable[Span]) -> str:
    """Write spans as one line of escaped Markdown with links."""
    pieces = []
    for link, group in groupby(spans, lambda span: span.link):
        text = escape(plain(group))
        pieces.append(f"[{text}]({link})" if link else text)
    return "".join(pieces)


def markdown_passages(passages: Iterable[Passage]) -> str:
    """Write passages as Markdown paragraphs and lists."""
    blocks: list[str] = []
    for passage in passages:
        items = (f"{marker} {markdown(item)}" for marker, item in passage.marked_items())
        blocks += markdown(passage.spans), "\n".join(items)
    return "\n\n".join(filter(None, blocks))
