"""What was most likely meant."""

from collections.abc import Iterable
from difflib import get_close_matches
import re

LOOSE = 0.6
"""A cutoff for short lists, where a wrong guess is unlikely."""
_CLOSE = 0.8
# Comparing takes time in proportion to the product of two lengths.
_COMPARED = 100
# One letter makes another word of a shorter one.
_WORD = 4


def nearest(word: str, candidates: Iterable[str], cutoff: float = _CLOSE) -> str | None:
    """The closest candidate, if any is close."""
    folded = {candidate.casefold(): candidate for candidate in candidates}
    matches = get_close_matches(word.casefold()[:_COMPARED], folded, 1, cutoff)
    return folded[matches[0]] if matches else None


def is_slip(written: str, meant: str) -> bool:
    """Whether they differ only in case and separators, or by one keystroke inside a word.

    "Unarmed" and "Armed", "on" and "off", or `lock_1` and `lock_2` are as near, and are other things.
    """
    old, new = _words(written), _words(meant)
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


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name.casefold())
