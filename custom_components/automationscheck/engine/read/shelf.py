"""Reads a whole home, and keeps each reading for as long as it holds."""

from collections import deque
from collections.abc import Callable, Container, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from .. import limits
from ..budget import Budget, StoppedError
from ..failures import failed
from ..model.arguments import text
from ..model.behaviour import Behaviour, Channel
from ..model.catalog import Answers, Catalog
from ..model.home import Home, Routine, Skip
from .behaviours import Reader
from .reading import Sources

_ROUNDS = 2


class _Kept(NamedTuple):
    """The result of a reading, and all that it depended on."""

    result: Behaviour | Skip
    channels: tuple[Channel, ...]
    """Those that its own triggers listen to."""
    answers: Answers
    heard: dict[Channel, bool]
    work: int | None
    """Spent on its steps, or None if they were not read. Kept readings count against the budget too."""


class Read(NamedTuple):
    """A home's automations and scripts, in the order of their keys."""

    catalog: Catalog
    sources: Sources
    behaviours: list[Behaviour]
    skipped: list[Skip]


class Shelf:
    """A reading depends only on its routine and on the answers it got, so it can be used again."""

    def __init__(self) -> None:
        self._routines: dict[str, Routine] = {}
        self._kept: dict[Routine, list[_Kept]] = {}

    def recognised(self, home: Home) -> Home:
        """The home with the very `Routine` objects of last time, where they are unchanged."""
        automations, scripts = (tuple(map(self._same, each)) for each in (home.automations, home.scripts))
        self._routines = {routine.entity_id: routine for routine in (*automations, *scripts)}
        return replace(home, automations=automations, scripts=scripts)

    def _same(self, routine: Routine) -> Routine:
        known = self._routines.get(routine.entity_id)
        return known if known and known.is_like(routine) else routine

    def read(self, home: Home, routines: Iterable[Routine], budget: Budget) -> Read:
        """Only reading shows whose options or members an action replaces, so it can take two rounds."""
        routines, sources = sorted(routines, key=lambda routine: routine.key), Sources(home.parsed, budget)
        # First, since a check that is stopped never gets to the end.
        self._kept = {routine: self._kept[routine] for routine in routines if routine in self._kept}
        catalog = Catalog(home)
        rounds = [self._round(routines, catalog, sources)]
        found = (kept.result for kept in rounds[0] if isinstance(kept.result, Behaviour))
        if reshaped := frozenset(entity_id for behaviour in found for entity_id in behaviour.reshapes):
            catalog = Catalog(home, reshaped)
            rounds.append(self._round(routines, catalog, sources))
        self._kept = {
            routine: [each for each in kept if each.work is not None]
            for routine, *kept in zip(routines, *rounds, strict=True)
        }
        results = [kept.result for kept in rounds[-1]]
        return Read(
            catalog,
            sources,
            [result for result in results if isinstance(result, Behaviour)],
            [result for result in results if isinstance(result, Skip)],
        )

    def _round(self, routines: list[Routine], catalog: Catalog, sources: Sources) -> list[_Kept]:
        begin = partial(_begin, catalog=catalog, sources=sources)
        begun = deque(
            self._holding(routine, catalog, sources.budget) or begin(routine) for routine in routines
        )
        channels = {channel for each in begun for channel in _channels(each)}
        done, work = [], 0
        for routine in routines:
            each, over = begun.popleft(), work > limits.READING_WORK
            if isinstance(each, _Kept) and (
                over or any((c in channels) != was for c, was in each.heard.items())
            ):
                each = begin(routine)
            if isinstance(each, Reader) and over:
                each = _triggers_only(each)
            elif isinstance(each, Reader):
                each = _finish(each, channels)
                self._kept[routine] = [each, *self._kept.get(routine, ())[:_ROUNDS]]
            work += each.work or 0
            done.append(each)
        return done

    def _holding(self, routine: Routine, catalog: Catalog, budget: Budget) -> _Kept | None:
        budget.spend()
        return next((kept for kept in self._kept.get(routine, ()) if catalog.agrees(kept.answers)), None)


def _channels(begun: _Kept | Reader) -> tuple[Channel, ...]:
    return begun.channels if isinstance(begun, _Kept) else tuple(f.channel for f in begun.reading.firings)


def _begin(routine: Routine, catalog: Catalog, sources: Sources) -> _Kept | Reader:
    reader = Reader(routine, catalog, sources)
    if skip := _attempt(routine, reader.read_triggers):
        return _Kept(skip, (), reader.reading.catalog.answers, {}, 0)
    return reader


def _finish(reader: Reader, channels: Container[Channel]) -> _Kept:
    reading = reader.reading
    budget = reading.sources.budget
    before = budget.spent
    result = _attempt(reading.routine, lambda: reader.read_steps(channels))
    return _Kept(result, _channels(reader), reading.catalog.answers, reading.heard, budget.spent - before)


def _triggers_only(reader: Reader) -> _Kept:
    reader.reading.incomplete = text("limit_reading")
    return _Kept(reader.reading.result(), _channels(reader), {}, {}, None)


def _attempt[T](routine: Routine, read: Callable[[], T]) -> T | Skip:
    try:
        return read()
    except StoppedError:
        raise
    except limits.TooLargeError as error:
        return Skip(routine.name, error.args[0], routine.entity_id)
    except Exception as error:
        return Skip(routine.name, failed(routine.entity_id, error), routine.entity_id)
