"""Generates the usual spacings of a template, so that a finding is recognised after respacing."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise, product

from .template_tokens import lex

_WORDS = frozenset({"float", "integer", "name", "string"})
_KEYWORDS = frozenset({"and", "else", "if", "in", "is", "not", "or"})
_PLACES = ("braces", "comma", "operator", "pipe")


@lru_cache(maxsize=256)
def spacings(text: str) -> tuple[str, ...]:
    """Return a text with each usual spacing of its templates. The first is the canonical form."""
    if "{" not in text or (lexed := lex(text)) is None:
        return (text,)
    tokens = [each for each in lexed if each[0] != "whitespace"]
    styles = (dict(zip(_PLACES, each, strict=True)) for each in product((" ", ""), repeat=len(_PLACES)))
    return tuple(dict.fromkeys(" ".join("".join(_spaced(tokens, style)).split()) for style in styles))


def _spaced(tokens: list[tuple[str, str]], style: dict[str, str]) -> Iterator[str]:
    for (kind, token), (next_kind, following) in pairwise([*tokens, ("data", "")]):
        yield token.strip() if kind != "data" else token
        if kind.endswith("_begin") or next_kind.endswith("_end"):
            yield style["braces"]
        elif "data" in (kind, next_kind) or kind.endswith("_end"):
            continue
        elif _WORDS.issuperset((kind, next_kind)) or _KEYWORDS & {token, following}:
            yield "" if token in "([" else " "
        elif token in ("(", "[", "{", ".", "=") or following in ("(", ")", "[", "]", "}", ".", ",", ":", "="):
            continue
        else:
            yield style["comma" if token in ",:" else "pipe" if "|" in (token, following) else "operator"]
