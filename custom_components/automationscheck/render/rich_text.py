"""Text with links in it, and its plain and Markdown forms. Users' text stays text in both."""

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
    """A piece of text, and where it leads."""

    text: str
    link: str | None = None


type Spans = list[Span]


class Passage(NamedTuple):
    """A paragraph, and the list that it leads up to."""

    spans: Spans
    items: list[Spans]
    ordered: bool

    def markers(self) -> list[str]:
        """What each item starts with."""
        return [f"{n}." if self.ordered else "-" for n in range(1, len(self.items) + 1)]


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters."""
    return text if len(text) <= limit else f"{text[: limit - 1]}…"


def one_line(text: str) -> str:
    """Cut if it is long."""
    return shorten(" ".join(text.split()), _LINE)


def around(line: str, word: str) -> str:
    """The end of a line, from so far in that `one_line` keeps the word."""
    line = " ".join(line.split())
    start = min(line.find(word) - _LINE // 2, len(line) - _LINE + 1)
    return f"…{line[start:]}" if start > 0 else line


def plain(spans: Iterable[Span]) -> str:
    """Without its links."""
    return "".join([span.text for span in spans])


def plain_passages(passages: Iterable[Passage]) -> str:
    """A line for each paragraph and each item."""
    lines = []
    for passage in passages:
        lines.append(plain(passage.spans))
        lines += [
            f"{marker} {plain(item)}" for marker, item in zip(passage.markers(), passage.items, strict=True)
        ]
    return "\n".join(lines)


def escape(text: str) -> str:
    """Markdown that shows this line as it is."""
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", text))


def fenced(code: str, language: str) -> str:
    """A block of code, which nothing in it can end."""
    fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", code)))
    return f"{fence}{language}\n{code.rstrip()}\n{fence}"


def markdown(spans: Iterable[Span]) -> str:
    """One line."""
    pieces = []
    for link, group in groupby(spans, lambda span: span.link):
        text = escape(plain(group))
        pieces.append(f"[{text}]({link})" if link else text)
    return "".join(pieces)


def markdown_passages(passages: Iterable[Passage]) -> str:
    """Paragraphs and lists."""
    blocks: list[str] = []
    for passage in passages:
        items = zip(passage.markers(), passage.items, strict=True)
        blocks += markdown(passage.spans), "\n".join(f"{marker} {markdown(item)}" for marker, item in items)
    return "\n\n".join(filter(None, blocks))
