"""Texts that are unknown, yet can be told apart once another test names a variable's value."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...logic.formulas import Formula, Opaque, OpaqueSource, TextJudge, Var, all_of, any_of
from ...logic.variables import UNREAD
from .symbols import Ref, Unknown, unknown
from .value_types import TEXT, pattern_of, typed

_PATTERN = 200


@dataclass(slots=True, unsafe_hash=True)
class TextTest(Unknown):
    """A test of one variable's text, which is only known once the text is."""

    judge: TextJudge | None = field(default=None, compare=False, repr=False)

    def test(self, source: OpaqueSource) -> Formula:
        """The atom that says it is true."""
        return Opaque(Var(UNREAD, str(self.key), self.when), source, self.reads, self.judge)


def text_test(name: Hashable, subject: Any, judge: TextJudge, *operands: Any) -> Unknown:
    """An unreadable test, which `judge` decides for any given text of the subject."""
    base = unknown(name, subject, *operands)
    if not isinstance(subject, Ref) or subject.kind == "number":
        return base
    return TextTest(base.key, base.reads, base.when, judge=judge)


@dataclass(slots=True, unsafe_hash=True)
class JoinedText(Unknown):
    """A variable's text, and then more: a remote's command with its arguments, say."""

    head: Any = field(default=None, compare=False, repr=False)
    tail: Any = field(default=None, compare=False, repr=False)

    def among(self, words: Sequence[str]) -> Unknown:
        """It is one of these."""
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
    """Two pieces of text, of which at least one is a symbol."""
    base, pattern = unknown("~", left, right), (pattern_of(left) + pattern_of(right))[:_PATTERN]
    if isinstance(left, JoinedText):
        head, tail = left.head, unknown("~", left.tail, right)
    elif isinstance(left, Ref) and left.kind != "number":
        head, tail = left, right
    else:
        return typed(base, TEXT, pattern)
    return JoinedText(base.key, base.reads, base.when, base.volatile, head, tail, type=TEXT, pattern=pattern)
