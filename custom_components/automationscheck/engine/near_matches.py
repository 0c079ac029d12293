"""Finds the known names that are closest to a misspelt one, for "did you mean" suggestions."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import product
import re

LOOSE = 0.6
"""The similarity cutoff for short lists of candidates, where a wrong guess is unlikely."""
FAIR = 0.75
"""The similarity cutoff for short names, such as variables and fields, where one letter weighs much."""
CLOSE = 0.8
"""The default similarity cutoff."""
# Comparing takes time in proportion to the product of two lengths.
_MAX_COMPARED = 100
# In a word shorter than this, one changed letter makes a different word and not a typo.
_MIN_LENGTH = 4
_NEGATIONS = frozenset({"no", "not"})
_NEGATING = ("de", "dis", "im", "in", "non", "un")
_OPPOSITES = frozenset(
    {
        ("above", "below"), ("arrive", "leave"), ("day", "night"), ("enable", "disable"),
        ("enabled", "disabled"), ("heat", "cool"), ("high", "low"), ("home", "away"), ("in", "out"),
        ("increase", "decrease"), ("increment", "decrement"), ("left", "right"), ("max", "min"),
        ("on", "off"), ("open", "close"), ("open", "closed"), ("opened", "closed"), ("opening", "closing"),
        ("start", "stop"), ("sunrise", "sunset"), ("up", "down"),
    }
)  # fmt: skip


def nearest(word: str, candidates: Iterable[str], cutoff: float = CLOSE) -> str | None:
    """Return the candidate that is most similar to the word, or None if none is close enough."""
    return next(iter(near_matches(word, candidates, 1, cutoff)), None)


def near_matches(word: str, candidates: Iterable[str], count: int, cutoff: float = CLOSE) -> list[str]:
    """Return up to `count` similar candidates, the closest first, leaving out opposites of the word."""
    folded = {candidate.casefold(): candidate for candidate in candidates}
    matches = get_close_matches(word.casefold()[:_MAX_COMPARED], folded, len(folded) or 1, cutoff)
    return [folded[each] for each in matches if not is_opposite(word, each)][:count]


def is_opposite(written: str, other: str) -> bool:
    """Whether two names differ in a word that reverses the meaning, as "armed" and "disarmed" do."""
    old, new = set(words_of(written)), set(words_of(other))
    old, new = old - new, new - old
    if (old | new) & _NEGATIONS and not (old and new):
        return True
    pairs = (*product(old, new), *product(new, old))
    return any((a, b) in _OPPOSITES or b in (prefix + a for prefix in _NEGATING) for a, b in pairs)


def is_slip(written: str, meant: str) -> bool:
    """Whether two names differ only by a typo: in case and separators, or by one keystroke in a word.

    "Unarmed" and "Armed", "on" and "off", or `lock_1` and `lock_2` are as similar, but mean other things.
    """
    old, new = words_of(written), words_of(meant)
    if "".join(old) == "".join(new):
        return bool(old)
    differing = [pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]]
    if len(old) != len(new) or len(differing) != 1:
        return False
    one, other = sorted(differing[0], key=len)
    if len(other) < _MIN_LENGTH or one[0] != other[0] or re.findall(r"\d", one) != re.findall(r"\d", other):
        return False
    at = next((index for index, letter in enumerate(one) if letter != other[index]), len(one))
    swapped = other[:at] + other[at + 1 : at + 2] + other[at] + other[at + 2 :]
    return one == swapped or one[at + (len(one) == len(other)) :] == other[at + 1 :]


def words_of(name: str) -> list[str]:
    """Split a name into its lower-case words, without the separators."""
    return re.findall(r"[^\W_]+", name.casefold())
