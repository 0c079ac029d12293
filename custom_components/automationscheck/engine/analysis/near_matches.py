"""What was most likely meant."""

from collections.abc import Sequence
from difflib import get_close_matches

# Comparing takes time in proportion to the product of two lengths.
_COMPARED = 100


def nearest(word: str, candidates: Sequence[str]) -> str | None:
    """The closest candidate, if any is close."""
    folded = {candidate.casefold(): candidate for candidate in candidates}
    return next((folded[match] for match in get_close_matches(word.casefold()[:_COMPARED], folded, 1)), None)
