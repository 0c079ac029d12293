"""What was most likely meant."""

from collections.abc import Iterable
from difflib import get_close_matches
import re

LOOSE = 0.6
"""A cutoff for short lists, where a wrong guess is unlikely."""
FAIR = 0.75
"""A cutoff for short names, such as variables and fields, where one letter weighs much."""
CLOSE = 0.8
"""The usual cutoff."""
# Comparing takes time in proportion to the product of two lengths.
_COMPARED = 100
# One letter makes another word of a shorter one.
_WORD = 4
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
    """The closest candidate, if any is close."""
    return next(iter(near_matches(word, candidates, 1, cutoff)), None)


def near_matches(word: str, candidates: Iterable[str], count: int, cutoff: float = CLOSE) -> list[str]:
    """Up to `count` close candidates, the closest first. One that means the opposite is never among them."""
    folded = {candidate.casefold(): candidate for candidate in candidates}
    matches = get_close_matches(word.casefold()[:_COMPARED], folded, len(folded) or 1, cutoff)
    return [folded[each] for each in matches if not is_opposite(word, each)][:count]


def is_opposite(written: str, other: str) -> bool:
    """Whether two names differ in a word that turns the meaning round, as "armed" and "disarmed" do."""
    old, new = set(words_of(written)), set(words_of(other))
    old, new = old - new, new - old
    if (old | new) & _NEGATIONS and not (old and new):
        return True
    return any(
        any(
            pair in _OPPOSITES or pair[1] in (prefix + pair[0] for prefix in _NEGATING)
            for pair in ((a, b), (b, a))
        )
        for a in old
        for b in new
    )


def is_slip(written: str, meant: str) -> bool:
    """Whether they differ only in case and separators, or by one keystroke inside a word.

    "Unarmed" and "Armed", "on" and "off", or `lock_1` and `lock_2` are as near, and are other things.
    """
    old, new = words_of(written), words_of(meant)
    if "".join(old) == "".join(new):
        return bool(old)
    differing = [pair for pair in zip(old, new, strict=False) if pair[0] != pair[1]]
    if len(old) != len(new) or len(differing) != 1:
        return False
    one, other = sorted(differing[0], key=len)
    if len(other) < _WORD or one[0] != other[0] or re.findall(r"\d", one) != re.findall(r"\d", other):
        return False
    at = next((index for index, letter in enumerate(one) if letter != other[index]), len(one))
    swapped = other[:at] + other[at + 1 : at + 2] + other[at] + other[at + 2 :]
    return one == swapped or one[at + (len(one) == len(other)) :] == other[at + 1 :]


def words_of(name: str) -> list[str]:
    """The words of a name in lower case, without its separators."""
    return re.findall(r"[^\W_]+", name.casefold())
