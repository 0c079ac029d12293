"""Changes to the texts and keys at a finding's places."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..config.keys import LABEL_KEYS
from ..config.tokens import Code
from ..config.walk import Keys, scalars
from ..model.home import Routine
from ..model.location import Location
from .context import by_routine, keys_of
from .operations import Edit, Put, Rename, at

type TextChange = Callable[[Keys, str], str]
"""Gives the new text for a place, or the same."""


def _within(places: Iterable[Location]) -> Iterator[tuple[Location, Keys, Any]]:
    for place in places:
        keys = keys_of(place)
        try:
            part = at(place.routine.config, keys)
        except LookupError, TypeError:
            continue
        yield from (
            (place, inner, value) for inner, value in scalars(part, keys, lambda keys: keys[-1] in LABEL_KEYS)
        )


def reworded(places: Iterable[Location], change: TextChange) -> dict[Routine, list[Edit]]:
    """Each text at these places that the change alters."""
    texts = (
        (place, keys, str(value))
        for place, keys, value in _within(places)
        if type(value) is int or isinstance(value, str)
    )
    return by_routine(
        (place, Put(keys, new)) for place, keys, old in texts if (new := change(keys, old)) != old
    )


def renamed(
    places: Iterable[Location], old: str, new: str, under: tuple[str, ...]
) -> dict[Routine, list[Edit]]:
    """Each key of that name, directly under one of those."""
    return by_routine(
        (place, Rename(keys[: index + 1], new))
        for place, keys, _ in _within(places)
        for index in range(1, len(keys))
        if keys[index] == old
        and keys[index - 1] in under
        and new not in at(place.routine.config, keys[:index])
    )


def comparisons(code: Code, value: str) -> dict[int, str]:
    """Find where a text is compared with something, and not where it is a result.

    Returns the index of each such token, with the code of its comparison.
    """
    found = {}
    for index in (index for index, token in code if token.is_string(value)):
        lead = index - 1
        while (
            code[lead].text == "," and code[lead - 1].kind == "string" and code[lead - 3].text != "is_state"
        ):
            lead -= 2
        lead -= code[lead].text in ("(", "[")
        if (
            code[lead].text == ","
            and (call := _call_of(code, lead)) is not None
            and code[call].text == "is_state"
        ):
            found[index] = code.text(call, lead)
        elif code[lead].text in ("==", "!=", "in"):
            found[index] = code.text(*code.test_around(lead, lead))
        elif code[index + 1].text in ("==", "!="):
            found[index] = code.text(*code.test_around(index, index))
    return found


def _call_of(code: Code, comma: int) -> int | None:
    """Return the index of the function whose first argument ends at this comma."""
    first, _ = code.test_around(comma - 1, comma - 1)
    return first - 2 if code[first - 1].text == "(" else None


def compared(template: str, old: str, new: str, wanted: Callable[[str], bool] = lambda _: True) -> str:
    """Change a text where it is compared with something. `wanted` is given the code of each comparison."""
    code = Code(template)
    return code.with_strings((index for index, test in comparisons(code, old).items() if wanted(test)), new)
