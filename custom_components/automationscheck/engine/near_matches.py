"""What was most likely meant."""

from collections.abc import Iterable
from difflib import get_close_matches

LOOSE = 0.6
"""A cutoff for short lists, where a wrong guess is unlikely."""
_CLOSE = 0.8
# Comparing takes time in proportion to the product of two lengths.
_COMPARED = 100


def nearest(word: str, candidates: Iterable[str], cutoff: float = _CLOSE) -> str | None:
    """The closest candidate, if any is close."""
    folded = {candidate.casefold(): candidate for candidate in candidates}
    matches = get_close_matches(word.casefold()[:_COMPARED], folded, 1, cutoff)
    return folded[matches[0]] if matches else None
