"""Changes to the texts and keys at a finding's places."""

from collections.abc import Callable, Iterable, Iterator
import re
from typing import Any

from ..edits.operations import Edit, Put, Rename, at
from ..model.home import Routine
from ..model.location import Location
from ..syntax.jinja import Keys, is_template
from .case import by_routine, keys_of

type Change = Callable[[Keys, str], str]
"""Gives the new text for a place, or the same."""

_LABELS = ("alias", "description", "note")
_CODE = re.compile(r"\{\{.*?\}\}|\{%.*?%\}", re.DOTALL)
_LITERAL = r"""'[^']*'|"[^"]*\""""
_COMPARED_WITH = re.compile(r"(==|!=|\bis_state\([^(),]*,|\bin)\s*([\[(][^\[\]()]*)?$")
_BETWEEN_TESTS = re.compile(r"\b(?:and|else|if|or)\b")
_ENTITY = re.compile(r"""['"]([a-z_]+\.\w+)['"]|\bstates\.([a-z_]+\.\w+)""")


def scalars(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Each single value in configuration, apart from labels, with the keys that lead to it."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if key not in _LABELS:
                yield from scalars(item, (*keys, key))
    else:
        yield keys, value


def _within(places: Iterable[Location]) -> Iterator[tuple[Location, Keys, Any]]:
    for place in places:
        keys = keys_of(place)
        try:
            part = at(place.routine.config, keys)
        except LookupError, TypeError:
            continue
        yield from ((place, inner, value) for inner, value in scalars(part, keys))


def reworded(places: Iterable[Location], change: Change) -> dict[Routine, list[Edit]]:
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


def last_name(keys: Keys) -> str | None:
    """The key of a value, or of the list that it is in."""
    return next((key for key in reversed(keys) if isinstance(key, str)), None)


def in_code(template: str, pattern: str, change: Callable[[re.Match[str]], str]) -> str:
    """Changes what matches between a template's braces, outside quotation marks."""

    def token(match: re.Match[str]) -> str:
        return match[0] if match["found"] is None else change(match)

    tokens = re.compile(f"(?P<found>{pattern})|{_LITERAL}")
    return _CODE.sub(lambda code: tokens.sub(token, code[0]), template) if is_template(template) else template


def entities_in(code: str) -> list[str]:
    """Those that a piece of a template names."""
    return [quoted or dotted for quoted, dotted in _ENTITY.findall(code)]


def compared(template: str, old: str, new: str, wanted: Callable[[str], bool] = lambda _: True) -> str:
    """Changes a text where it is compared with something, and not where it is a result.

    `wanted` is given the code of each such comparison.
    """

    def literal(match: re.Match[str]) -> str:
        before, after = match.string[: match.start()], match.string[match.end() :]
        lead = _COMPARED_WITH.search(before)
        if not (lead or after.lstrip().startswith(("==", "!="))) or match[0][0] in new:
            return match[0]
        test = _BETWEEN_TESTS.split(before)[-1] + _BETWEEN_TESTS.split(after)[0]
        if lead and lead[1].startswith("is_state"):
            test = lead[1]
        return f"{match[0][0]}{new}{match[0][0]}" if wanted(test) else match[0]

    return in_code(template, f"'{re.escape(old)}'|\"{re.escape(old)}\"", literal)


def comparisons(template: str, value: str) -> list[str]:
    """The code of each comparison with a text."""
    found: list[str] = []

    def noted(test: str) -> bool:
        found.append(test)
        return False

    compared(template, value, value, noted)
    return found
