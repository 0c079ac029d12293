"""Defines the edit operations on an automation or script, and the proposals that group them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any

from ..config.tree_nodes import Config, as_list
from ..config.walk import Keys
from ..model.behaviour import Channel
from ..model.home import Routine
from ..model.messages import Text


@dataclass(frozen=True)
class Put:
    """An edit that sets the value at `keys`. A new key goes in front of the key `before`, or last."""

    keys: Keys
    value: Any
    before: str | None = None


@dataclass(frozen=True)
class Rename:
    """An edit that renames the key at `keys`."""

    keys: Keys
    name: str


@dataclass(frozen=True)
class Insert:
    """An edit that inserts an item into a list. A single value at `keys` counts as a list of one."""

    keys: Keys
    position: int
    value: Config


@dataclass(frozen=True)
class Wrap:
    """An edit that moves a step under the `else` of a new step, whose other keys are `value`."""

    keys: Keys
    value: Config


@dataclass(frozen=True)
class Remove:
    """An edit that takes an item out of its list, or a key out of its mapping. Another must remain."""

    keys: Keys


type Edit = Put | Rename | Insert | Wrap | Remove
type Edits = dict[Routine, list[Edit]]


@dataclass(frozen=True)
class SkipLimits:
    """The limits on what a fix that skips steps may skip. The verification enforces them."""

    firings: Mapping[Routine, int]
    """For each edited automation, the bit mask of the firings on which steps may be skipped."""
    channels: Collection[Channel] | None
    """The entities and events whose commands may be skipped. None allows anything that the run does."""
    rivals: Collection[Routine] = ()
    """The automations for whose sake a step is skipped. While they are all off, nothing may be skipped."""
    same_event: bool = False
    """Whether a step may be skipped only if a rival sets the same thing on the same event."""
    any_start: bool = False
    """Whether a step may be skipped however the run starts, as for a house rule."""


@dataclass(frozen=True)
class Proposal:
    """A candidate fix for a finding. Of several with one title, the first that is verified is offered."""

    title: Text
    edits: Edits
    details: tuple[Text, ...] = ()
    """Sentences that describe what else the fix changes."""
    certain: bool = False
    """Whether the fix is beyond doubt: it leaves no choice, and guesses no entity or action."""
    cost: int = field(default=0, compare=False)
    """The rank of the fix among others. The lowest is offered first."""
    guard: SkipLimits | None = None
    """For a fix that makes an automation skip steps: which commands it may skip, and on which triggers.

    It is None for a fix that corrects a mistake in every run.
    """
    gives_up: bool = False
    """Whether the fix removes the part that does not work. It is left out beside one that is beyond doubt."""


def at(config: Any, keys: Keys) -> Any:
    """Return the value that these keys lead to in a configuration."""
    return reduce(getitem, keys, config)


def edited(config: Any, edits: Iterable[Edit]) -> Any:
    """Return a configuration with the edits applied, sharing unchanged parts. Keys refer to the original."""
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
    else:
        del copy[key]
    return copy
