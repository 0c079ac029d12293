"""Splits a template into tokens with Jinja's lexer. Unlike the syntax tree, they keep their positions."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from jinja2 import Environment, TemplateSyntaxError

from .jinja import is_template

_LEXER = Environment()
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_BETWEEN_TESTS = frozenset({"and", "elif", "else", "if", "not", "or", ",", "="})


class Token(NamedTuple):
    """A piece of a template: its kind as Jinja names it, its text, and where it starts."""

    kind: str
    text: str
    start: int

    @property
    def end(self) -> int:
        """The position just after the token."""
        return self.start + len(self.text)

    def is_string(self, value: str) -> bool:
        """Whether the token is a string literal with this value."""
        return self.kind == "string" and self.text[1:-1] == value


_NONE = Token("", "", 0)


def lex(template: str) -> list[tuple[str, str]] | None:
    """Return the kind and text of each token, or None if the template has a syntax error."""
    try:
        return [(kind, text) for _, kind, text in _LEXER.lex(template)]
    except TemplateSyntaxError:
        return None


class Code:
    """The tokens of a template, without whitespace. An index outside them gives an empty token."""

    def __init__(self, template: str) -> None:
        self.template, self.tokens, position = template, list[Token](), 0
        for kind, text in (lex(template) or ()) if is_template(template) else ():
            # The lexer drops and changes whitespace, so each token is looked up in the text.
            if (text := text.strip()) and (start := template.find(text, position)) >= 0:
                position = start + len(text)
                self.tokens.append(Token(kind, text if kind not in ("comment", "data") else "", start))

    def __getitem__(self, index: int) -> Token:
        """Return a token by its index."""
        return self.tokens[index] if 0 <= index < len(self.tokens) else _NONE

    def __iter__(self) -> Iterator[tuple[int, Token]]:
        """Yield each token with its index."""
        return enumerate(self.tokens)

    def text(self, first: int, last: int) -> str:
        """Return the template's text from one token to another."""
        return self.template[self[first].start : self[last].end]

    def partner(self, index: int) -> int:
        """Return the index of the bracket that matches the bracket at `index`."""
        step, depth = 1 if self[index].text in _OPENING else -1, 0
        while (token := self[index]).kind:
            if not (depth := depth + (token.text in _OPENING) - (token.text in _CLOSING)):
                break
            index += step
        return index

    def operands(self) -> Iterator[tuple[int, int]]:
        """Yield the first and last index of each name with the attributes, items and calls that follow it."""
        for first, token in self:
            is_name = token.kind == "name" and token.text not in _BETWEEN_TESTS
            if is_name and self[first - 1].text not in (".", "|", "is"):
                last = first
                while (following := self[last + 1].text) in (".", "(", "["):
                    last = last + 2 if following == "." else self.partner(last + 1)
                yield first, last

    def test_around(self, first: int, last: int) -> tuple[int, int]:
        """Widen some tokens to the whole test that holds them, up to the next `and`, `or` or the like."""
        while not self._ends_test(first - 1, _OPENING):
            first = self.partner(first - 1) if self[first - 1].text in _CLOSING else first - 1
        while not self._ends_test(last + 1, _CLOSING):
            last = self.partner(last + 1) if self[last + 1].text in _OPENING else last + 1
        # Brackets that a calculation or a comparison goes on from hold only a part of the test.
        is_part = self[first - 1].text == "(" and self[last + 1].text == ")"
        if is_part and not (self._ends_test(first - 2, _OPENING) and self._ends_test(last + 2, _CLOSING)):
            return self.test_around(first - 1, last + 1)
        return first, last

    def _ends_test(self, index: int, brackets: tuple[str, ...]) -> bool:
        token = self[index]
        if token.text == "not" and (self[index + 1].text == "in" or self[index - 1].text == "is"):
            return False
        ends_code = not token.kind or token.kind.endswith(("_begin", "_end"))
        return ends_code or token.text in _BETWEEN_TESTS or token.text in brackets

    def with_changes(self, changes: Iterable[tuple[int, int, str]]) -> str:
        """Return the template with the text between each start and end position replaced."""
        text = self.template
        for start, end, new in sorted(changes, key=lambda each: each[:2])[::-1]:
            text = text[:start] + new + text[end:]
        return text

    def with_strings(self, indexes: Iterable[int], value: str) -> str:
        """Return the template with another text between the quotation marks of these tokens."""
        tokens = (self[index] for index in indexes if self[index].text[0] not in value)
        return self.with_changes((each.start + 1, each.end - 1, value) for each in tokens)
