"""Whose fault a flaw in a blueprint is."""

from enum import Enum, auto
from functools import reduce
from operator import getitem
from typing import Any

from ...config.nodes import Config
from ...config.walk import Keys, walk
from ...model.behaviour import FlawSite
from ...model.inventory import UsedInputs
from ...templates.lint.inspector import ALWAYS, NEVER

_ABSENT = ("unknown_action", "unknown_entity", "unknown_target")
_NO_INPUTS = UsedInputs({}, frozenset(), {}, frozenset(), foreign=False)


class Responsible(Enum):
    """Who can mend it."""

    USER = auto()
    """It is in an automation or script, or in what that gives its blueprint."""
    BLUEPRINT = auto()
    """It is in the code of a blueprint of the user's own."""
    AUTHOR = auto()
    """It is in the code of somebody else's blueprint."""
    NOBODY = auto()
    """The inputs have made a test constant, or have left a placeholder in."""


def party_to(flaw_site: FlawSite) -> Responsible:
    """By where it stands, and where the values come from that bring it about."""
    routine, flaw = flaw_site.location.routine, flaw_site.flaw
    if not routine.blueprint:
        return Responsible.USER
    inputs = routine.inputs or _NO_INPUTS
    given = [part for _, part in walk(inputs.given)][1:]
    if f"{flaw_site.location.path}/".startswith(inputs.given_places()) or (
        flaw.excerpt and flaw.excerpt.template in given
    ):
        return Responsible.USER
    if flaw.fragile or (flaw.type in (ALWAYS, NEVER) and flaw.values[1:]):
        return Responsible.NOBODY
    if any(_is_among(value, given) for value in flaw.values) and flaw.type != "undefined_variable":
        return Responsible.USER
    # As in `notify.{{ phone }}`.
    if flaw.type in _ABSENT and (name := flaw.subject.partition(".")[2]) and _is_among(name, given):
        return Responsible.USER
    if flaw.type in _ABSENT and _is_among(flaw.subject, _defaults(routine.config, inputs)):
        return Responsible.NOBODY
    return Responsible.AUTHOR if inputs.foreign else Responsible.BLUEPRINT


def _is_among(value: Any, parts: list[Any]) -> bool:
    """Ids are lower-cased, and can stand in one text with commas."""
    if not isinstance(value, str):
        return not isinstance(value, bool) and value in parts
    texts = (part.lower() for part in parts if isinstance(part, str))
    return any(value.lower() in (each, *each.replace(" ", "").split(",")) for each in texts)


def _defaults(config: Config, inputs: UsedInputs) -> list[Any]:
    """What stands in for the inputs that are not given."""
    places = (keys for name, uses in inputs.uses.items() if name not in inputs.given for keys in uses)
    return [part for _, part in walk([_at(config, keys) for keys in places])][1:]


def _at(config: Any, keys: Keys) -> Any:
    try:
        return reduce(getitem, keys, config)
    except LookupError, TypeError:
        return None
