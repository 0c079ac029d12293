"""Builds edits that change the strings and rename the keys at a finding's locations."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..config.key_spellings import LABEL_KEYS
from ..config.template_tokens import Code
from ..config.walk import Keys, scalars
from ..model.location import Location
from .fix_context import by_routine, keys_of
from .operations import Edits, Put, Rename, at

type TextChange = Callable[[Keys, str], str]
"""A function that returns the new text for the string at some keys, or the old text to leave it."""


def _within(places: Iterable[Location]) -> Iterator[tuple[Location, Keys, Any]]:
    for place in places:
        keys = keys_of(place)
        try:
            part = at(place.routine.config, keys)
        except LookupError, TypeError:
            continue
        values = scalars(part, keys, lambda keys: keys[-1] in LABEL_KEYS)
        yield from ((place, inner, value) for inner, value in values)


def replace_texts(places: Iterable[Location], change: TextChange) -> Edits:
    """Return an edit for each string at these locations that `change` alters."""
    texts = (
        (place, keys, str(v)) for place, keys, v in _within(places) if type(v) is int or isinstance(v, str)
    )
    edits = ((place, Put(keys, new)) for place, keys, old in texts if (new := change(keys, old)) != old)
    return by_routine(edits)


def renamed(places: Iterable[Location], old: str, new: str, under: tuple[str, ...]) -> Edits:
    """Return edits that rename the key `old` to `new` wherever its parent key is one of `under`."""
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
        call = _call_of(code, lead) if code[lead].text == "," else None
        if call is not None and code[call].text == "is_state":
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


def replace_compared(
    template: str, old: str, new: str, wanted: Callable[[str], bool] = lambda _: True
) -> str:
    """Replace a string in a template where it is compared. `wanted` selects comparisons by their code."""
    code = Code(template)
    return code.with_strings((index for index, test in comparisons(code, old).items() if wanted(test)), new)
