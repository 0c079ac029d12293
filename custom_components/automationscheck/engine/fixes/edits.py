"""Changes to an automation or script, as data."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any

from ..model.arguments import Text
from ..model.home import Routine
from ..syntax.jinja import Keys
from ..syntax.nodes import Config, as_list


@dataclass(frozen=True)
class Put:
    """Give a key this value. A new key goes in front of `before`, or last."""

    keys: Keys
    value: Any
    before: str | None = None


@dataclass(frozen=True)
class Rename:
    """Give a key another name."""

    keys: Keys
    name: str


@dataclass(frozen=True)
class Insert:
    """Add an item to a list, or to a single value that stands for one."""

    keys: Keys
    position: int
    value: Config


@dataclass(frozen=True)
class Wrap:
    """Put a step under `then` of a new step that has these other keys."""

    keys: Keys
    value: Config


type Edit = Put | Rename | Insert | Wrap


@dataclass(frozen=True)
class Proposal:
    """One way to mend a finding. Of several with the same title, the first that holds is offered."""

    title: Text
    edits: dict[Routine, list[Edit]]
    details: tuple[Text, ...] = ()
    """What else changes."""
    certain: bool = False
    """Whether it leaves no choice, and guesses no entity or action."""
    cost: int = field(default=0, compare=False)
    """The cheapest comes first."""


def at(config: Any, keys: Keys) -> Any:
    """The value there."""
    return reduce(getitem, keys, config)


def edited(config: Any, edits: Iterable[Edit]) -> Any:
    """A copy of the way to each edit, which shares all the rest. Keys are those from before any edit."""
    for edit in sorted(edits, key=_order, reverse=True):
        config = _applied(config, edit.keys, edit)
    return config


def _order(edit: Edit) -> tuple[list[tuple[bool, Any]], int]:
    """What is deep or late in a list must come first, as an insertion moves it."""
    position = edit.position if isinstance(edit, Insert) else -1
    return [(isinstance(key, int), key) for key in edit.keys], position


def _applied(owner: Any, keys: Keys, edit: Edit) -> Any:
    key, rest = keys[0], keys[1:]
    if isinstance(edit, Rename) and not rest:
        return {edit.name if each == key else each: value for each, value in owner.items()}
    copy: Any = list(owner) if isinstance(owner, list) else dict(owner)
    if rest:
        copy[key] = _applied(owner[key], rest, edit)
    elif isinstance(edit, Insert):
        items = as_list(owner[key])
        copy[key] = [*items[: edit.position], edit.value, *items[edit.position :]]
    elif isinstance(edit, Wrap):
        copy[key] = {**edit.value, "then": [owner[key]]}
    elif isinstance(edit, Put):
        copy[key] = edit.value
    return copy
