"""Evaluates list filters whose result depends on states, such as "those of these lights that are off"."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial, reduce
from typing import Any

from ...logic.formulas import FALSE, TRUE, Formula, OpaqueSource, all_of, any_of
from .symbols import Unknown, lift, sequence, unknown
from .value_types import LIST, NUMBER

type Members = Sequence[tuple[Formula, Any]]
"""The possible items of a list, each with the condition under which it is included."""

_MEMBERS = 200
_SELECTING = ("select", "reject", "selectattr", "rejectattr")
FILTERS = frozenset({*_SELECTING, "count", "length", "list", "map", "sort", "unique"})


@dataclass(slots=True, unsafe_hash=True)
class Subset(Unknown):
    """A list that holds some of a known set of items, in unknown order. Other code treats it as unknown."""

    members: Members = field(default=(), compare=False, repr=False)

    def test(self, source: OpaqueSource) -> Formula:
        """Return the formula for the list not being empty."""
        return any_of(guard for guard, _ in self.members)


@dataclass(slots=True, unsafe_hash=True)
class SubsetCount(Unknown):
    """The symbolic length of a `Subset`."""

    guards: Sequence[Formula] = field(default=(), compare=False, repr=False)

    def test(self, source: OpaqueSource) -> Formula:
        """Return the formula for the count not being zero."""
        return any_of(self.guards)

    def passes(self, holds: Callable[[int], bool]) -> Formula | None:
        """Return the formula for the count passing a test, or None if more than none/some/all matters."""
        between = {holds(number) for number in range(1, len(self.guards))}
        if len(between) > 1:
            return None
        none, every = ~any_of(self.guards), all_of(self.guards)
        ends = ((none, holds(0)), (every, holds(len(self.guards))))
        if True in between:
            return all_of(~test for test, passed in ends if not passed)
        return any_of(test for test, passed in ends if passed)


def subset(members: Members) -> Any:
    """Return a symbolic list of these guarded members, in unknown order."""
    members = [member for member in members if member[0] is not FALSE]
    if not members or (len(members) == 1 and members[0][0] is TRUE):
        return sequence([item for _, item in members])
    base = unknown("subset", *(part for member in members for part in member))
    if len(members) > _MEMBERS:
        return base
    return Subset(base.key, base.reads, base.when, members=members, type=LIST)


def members_of(value: Any) -> Members | None:
    """Return the guarded items of a list or subset, or None for any other value or a very long list."""
    if isinstance(value, Subset):
        return value.members
    plain = isinstance(value, (list, tuple)) and len(value) <= _MEMBERS
    return [(TRUE, item) for item in value] if plain else None


@dataclass(slots=True, eq=False)
class ListFilters:
    """Applies Jinja's list filters where the items are symbols or the tests read the home."""

    member: Callable[[Any, Any], Any]
    apply: Callable[..., Any]
    """The function that applies a filter or test, given its kind, name and arguments."""
    truth: Callable[[Any], Formula]

    def __call__(self, name: str, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        """Return the result of a list filter, or None if it cannot be worked out."""
        source, *rest = args
        if (members := members_of(source)) is None:
            return None
        if name in _SELECTING and not keywords:
            return self._selected(source, members, name, rest)
        match name, rest, list(keywords):
            case "map", [], ["attribute"]:
                path = keywords["attribute"]
                return _like(source, [(g, self._attribute(item, path)) for g, item in members])
            case "map", [str(other), *more], []:
                return _like(source, [(g, self._each("filter", other, item, more)) for g, item in members])
            case "list", [], []:
                return _like(source, members)
            case "sort", _, _:
                return subset(members)
            case "unique", [], []:
                return _unique(members)
            case (("count" | "length"), [], []):
                return _count(source, members)
        return None

    def _selected(self, source: Any, members: Members, name: str, args: list[Any]) -> Any:
        by_attribute = name.endswith("attr")
        if not all(isinstance(arg, str) for arg in args[: 1 + by_attribute]) or len(args) < by_attribute:
            return None
        test, kept = args[by_attribute:], []
        for guard, item in members:
            value = self._attribute(item, args[0]) if by_attribute else item
            passes = self.truth(self._each("test", test[0], value, test[1:]) if test else value)
            kept.append((guard & (passes if name.startswith("select") else ~passes), item))
        return _like(source, kept)

    def _attribute(self, item: Any, path: Any) -> Any:
        if not isinstance(path, str):
            return unknown("item", item, path)
        keys = [int(key) if key.isdigit() else key for key in path.split(".")]
        return reduce(lambda owner, key: lift(self, self.member, owner, key), keys, item)

    def _each(self, kind: str, name: str, item: Any, args: Iterable[Any]) -> Any:
        return lift((self, kind, name), partial(self.apply, kind, name), item, *args)


def _like(source: Any, members: Members) -> Any:
    """Return the members as an ordered list if the source was one and all are certain, else as a subset."""
    members = [member for member in members if member[0] is not FALSE]
    if isinstance(source, Subset) or any(guard is not TRUE for guard, _ in members):
        return subset(members)
    return sequence([item for _, item in members])


def _unique(members: Members) -> Any:
    if any(not isinstance(item, str) or item != item.lower() for _, item in members):
        return None
    guards: dict[str, Formula] = {}
    for guard, item in members:
        guards[item] = guards.get(item, FALSE) | guard
    return subset([(guard, item) for item, guard in guards.items()])


def _count(source: Any, members: Members) -> Any:
    if all(guard is TRUE for guard, _ in members):
        return len(members)
    base = unknown("count", source)
    return SubsetCount(base.key, base.reads, base.when, guards=[guard for guard, _ in members], type=NUMBER)
