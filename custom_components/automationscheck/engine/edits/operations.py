"""Changes to an automation or script, as data."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any

from ..config.nodes import Config, as_list
from ..config.walk import Keys
from ..model.behaviour import Channel
from ..model.home import Routine
from ..model.messages import Text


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
    """Put a step under `else` of a new step that has these other keys."""

    keys: Keys
    value: Config


type Edit = Put | Rename | Insert | Wrap


@dataclass(frozen=True)
class Guard:
    """What a fix that holds steps back is allowed to hold back. The verification keeps it to that."""

    firings: Mapping[Routine, int]
    """The bits of the firings that it is aimed at, for each automation that it edits."""
    channels: Collection[Channel] | None
    """The entities and events whose commands may be skipped. None allows anything that the run does."""
    rivals: Collection[Routine] = ()
    """The automations for whose sake a step is skipped. While they are all off, nothing may change."""
    same_event: bool = False
    """Whether a step may be skipped only if a rival sets the same thing on the same event."""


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
    guard: Guard | None = None
    """None for a correction, which applies however the run starts."""


def at(config: Any, keys: Keys) -> Any:
    """The value there."""
    return reduce(getitem, keys, config)


def edited(config: Any, edits: Iterable[Edit]) -> Any:
    """A copy of the way to each edit, which shares all the rest. Keys are those from before any edit."""
    for edit in in_order(edits):
        config = _applied(config, edit.keys, edit)
    return config


def in_order(edits: Iterable[Edit]) -> list[Edit]:
    """Sort edits so that none moves the place of a later one: what is deep or late in a list comes first."""

    def order(edit: Edit) -> tuple[list[tuple[bool, Any]], bool]:
        # An insertion goes in front of the item that is at its position now.
        keys = (*edit.keys, edit.position) if isinstance(edit, Insert) else edit.keys
        # Keys sort after positions, so a single step is edited before an insertion makes a list of it.
        return [(isinstance(key, str), key) for key in keys], not isinstance(edit, Insert)

    return sorted(edits, key=order, reverse=True)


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
        copy[key] = {**edit.value, "else": [owner[key]]}
    elif isinstance(edit, Put):
        copy[key] = edit.value
    return copy
