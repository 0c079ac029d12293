"""Decides whether a flaw in a blueprint is the fault of its user, its author or nobody."""

from enum import Enum, auto
from functools import reduce
from operator import getitem
from typing import Any

from ...config.tree_nodes import Config
from ...config.walk import Keys, strings, walk
from ...model.behaviour import FlawSite
from ...model.inventory import UsedInputs
from ...templates.lint.inspector import ALWAYS, NEVER

_ABSENT = ("unknown_action", "unknown_entity", "unknown_target")
_NO_INPUTS = UsedInputs({}, frozenset(), {}, frozenset(), foreign=False)


class Responsible(Enum):
    """The party that can fix a flaw."""

    USER = auto()
    """The flaw is in an automation or script, or in the inputs that it gives its blueprint."""
    BLUEPRINT = auto()
    """The flaw is in the code of the user's own blueprint."""
    AUTHOR = auto()
    """The flaw is in the code of somebody else's blueprint."""
    NOBODY = auto()
    """There is nothing to fix: the inputs made a test constant, or left a placeholder default in use."""


def responsible_for(flaw_site: FlawSite) -> Responsible:
    """Return who is responsible for a flaw, judging by its location and the origin of its values."""
    routine, flaw = flaw_site.location.routine, flaw_site.flaw
    if not routine.blueprint:
        return Responsible.USER
    inputs = routine.inputs or _NO_INPUTS
    given = [part for _, part in walk(inputs.given)][1:]
    if inputs.is_given(flaw_site.location.path) or (flaw.excerpt and flaw.excerpt.template in given):
        return Responsible.USER
    if flaw.fragile or (flaw.type in (ALWAYS, NEVER) and flaw.values[1:]):
        return Responsible.NOBODY
    if any(_is_among(value, given) for value in flaw.values) and flaw.type != "undefined_variable":
        return Responsible.USER
    # An input can supply only the part after the dot, as in `notify.{{ phone }}`.
    if flaw.type in _ABSENT and (name := flaw.subject.partition(".")[2]) and _is_among(name, given):
        return Responsible.USER
    if flaw.type in _ABSENT and _is_among(flaw.subject, list(strings(_defaults(routine.config, inputs)))):
        return Responsible.NOBODY
    return Responsible.AUTHOR if inputs.foreign else Responsible.BLUEPRINT


def _is_among(value: Any, parts: list[Any]) -> bool:
    """Whether a value is in `parts`. Texts match in any case, also within a comma-separated list."""
    if not isinstance(value, str):
        return not isinstance(value, bool) and value in parts
    texts = (part.lower() for part in parts if isinstance(part, str))
    return any(value.lower() in (each, *each.replace(" ", "").split(",")) for each in texts)


def _defaults(config: Config, inputs: UsedInputs) -> list[Any]:
    """Return the default values that are used for the blueprint inputs which are not given."""
    return [_at(config, uses[0]) for name, uses in inputs.uses.items() if name not in inputs.given]


def _at(config: Any, keys: Keys) -> Any:
    try:
        return reduce(getitem, keys, config)
    except LookupError, TypeError:
        return None
