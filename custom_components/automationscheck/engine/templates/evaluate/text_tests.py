"""Represents tests on unknown text, which can be decided once another test fixes the variable's value."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...logic.formulas import Formula, Opaque, OpaqueSource, TextJudge, Var, all_of, any_of
from ...logic.special_variables import UNREAD
from .symbols import Ref, Unknown, unknown
from .value_types import TEXT, pattern_of

_PATTERN = 200


@dataclass(slots=True, unsafe_hash=True)
class TextTest(Unknown):
    """The result of a test on one variable's text, such as `startswith`, decidable for any given text."""

    judge: TextJudge | None = field(default=None, compare=False, repr=False)

    def test(self, source: OpaqueSource) -> Formula:
        """Return an opaque formula for the test passing, which carries the function that decides it."""
        return Opaque(Var(UNREAD, str(self.key), self.when), source, self.reads, self.judge)


def text_test(name: Hashable, subject: Any, judge: TextJudge, *operands: Any) -> Unknown:
    """Return the unknown result of a text test, which `judge` decides for any given text of the subject."""
    base = unknown(name, subject, *operands)
    if not isinstance(subject, Ref) or subject.kind == "number":
        return base
    return TextTest(base.key, base.reads, base.when, judge=judge)


@dataclass(slots=True, unsafe_hash=True)
class JoinedText(Unknown):
    """A text that starts with a variable's value, such as a remote's command followed by its arguments."""

    head: Any = field(default=None, compare=False, repr=False)
    tail: Any = field(default=None, compare=False, repr=False)

    def among(self, words: Sequence[str]) -> Unknown:
        """Return the symbolic result of testing whether the text equals one of the words."""
        base = unknown("in", self, list(words))
        return _OneOf(base.key, base.reads, base.when, ways=[self._equal(word) for word in words])

    def _equal(self, word: str) -> list[Unknown]:
        if isinstance(self.tail, str):
            return [text_test("~", self.head, lambda head: head + self.tail == word, self.tail, word)]
        return [text_test("starts", self.head, word.startswith, word), unknown("ends", self.tail, word)]


@dataclass(slots=True, unsafe_hash=True)
class _OneOf(Unknown):
    ways: Sequence[Sequence[Unknown]] = field(default=(), compare=False, repr=False)

    def test(self, source: OpaqueSource) -> Formula:
        return any_of(all_of(part.test(source) for part in way) for way in self.ways)


def joined(left: Any, right: Any) -> Unknown:
    """Return the concatenation of two pieces of text, at least one of which is a symbol."""
    pattern = (pattern_of(left) + pattern_of(right))[:_PATTERN]
    base = unknown("~", left, right, type=TEXT, pattern=pattern)
    if isinstance(left, JoinedText):
        head, tail = left.head, unknown("~", left.tail, right)
    elif isinstance(left, Ref) and left.kind != "number":
        head, tail = left, right
    else:
        return base
    return JoinedText(base.key, base.reads, base.when, base.volatile, head, tail, type=TEXT, pattern=pattern)
