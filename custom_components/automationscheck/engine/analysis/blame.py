"""Whose fault a flaw in a blueprint is."""

from collections.abc import Iterator
from enum import Enum, auto
from functools import reduce
from operator import getitem
from typing import Any

from ..model.behaviour import Sighting
from ..model.inventory import Inputs
from ..syntax.jinja import Keys
from ..syntax.nodes import Config
from ..templates.inspection import ALWAYS, NEVER

_ABSENT = ("unknown_action", "unknown_entity", "unknown_target")
_NO_INPUTS = Inputs({}, frozenset(), {}, frozenset(), foreign=False)


class Party(Enum):
    """Who can mend it."""

    USER = auto()
    """It is in an automation or script, or in what that gives its blueprint."""
    BLUEPRINT = auto()
    """It is in the code of a blueprint of the user's own."""
    AUTHOR = auto()
    """It is in the code of somebody else's blueprint."""
    NOBODY = auto()
    """The inputs have made a test constant, or have left a placeholder in."""


def party_to(sighting: Sighting) -> Party:
    """By where it stands, and where the values come from that bring it about."""
    routine, flaw = sighting.location.routine, sighting.flaw
    if not routine.blueprint:
        return Party.USER
    inputs = routine.inputs or _NO_INPUTS
    given = list(_parts(inputs.given))
    if f"{sighting.location.path}/".startswith(inputs.given_places()) or (
        flaw.excerpt and flaw.excerpt.template in given
    ):
        return Party.USER
    if flaw.fragile or (flaw.type in (ALWAYS, NEVER) and flaw.values[1:]):
        return Party.NOBODY
    if any(_is_among(value, given) for value in flaw.values) and flaw.type != "undefined_variable":
        return Party.USER
    # As in `notify.{{ phone }}`.
    if flaw.type in _ABSENT and (name := flaw.subject.partition(".")[2]) and _is_among(name, given):
        return Party.USER
    if flaw.type in _ABSENT and _is_among(flaw.subject, _defaults(routine.config, inputs)):
        return Party.NOBODY
    return Party.AUTHOR if inputs.foreign else Party.BLUEPRINT


def _is_among(value: Any, parts: list[Any]) -> bool:
    """Ids are lower-cased, and can stand in one text with commas."""
    if not isinstance(value, str):
        return not isinstance(value, bool) and value in parts
    texts = (part.lower() for part in parts if isinstance(part, str))
    return any(value.lower() in (each, *each.replace(" ", "").split(",")) for each in texts)


def _parts(value: Any) -> Iterator[Any]:
    """Everything inside it, at any depth."""
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield part
        yield from _parts(part)


def _defaults(config: Config, inputs: Inputs) -> list[Any]:
    """What stands in for the inputs that are not given."""
    places = (keys for name, uses in inputs.uses.items() if name not in inputs.given for keys in uses)
    return list(_parts([_at(config, keys) for keys in places]))


def _at(config: Any, keys: Keys) -> Any:
    try:
        return reduce(getitem, keys, config)
    except LookupError, TypeError:
        return None
