"""Reads a whole home, and keeps each reading for as long as it holds."""

from collections import deque
from collections.abc import Callable, Container, Iterable
from dataclasses import replace
import logging
from traceback import format_tb
from typing import NamedTuple

from .. import limits
from ..model.arguments import text
from ..model.behaviour import Behaviour, Channel
from ..model.catalog import Answers, Catalog
from ..model.home import Home, Routine, Skip
from .behaviours import Reader
from .reading import Sources

_LOGGER = logging.getLogger(__name__)


class _Kept(NamedTuple):
    """The result of a reading, and all that it depended on."""

    result: Behaviour | Skip
    channels: tuple[Channel, ...]
    """Those that its own triggers listen to."""
    answers: Answers
    heard: dict[Channel, bool]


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

    def read(self, home: Home, routines: Iterable[Routine]) -> Read:
        """Only reading shows whose options or members an action replaces, so it can take two rounds."""
        routines, sources = sorted(routines, key=lambda routine: routine.key), Sources(home.parsed)
        catalog = Catalog(home)
        rounds = [self._round(routines, catalog, sources)]
        found = (kept.result for kept in rounds[0] if isinstance(kept.result, Behaviour))
        if reshaped := frozenset(entity_id for behaviour in found for entity_id in behaviour.reshapes):
            catalog = Catalog(home, reshaped)
            rounds.append(self._round(routines, catalog, sources))
        self._kept = {routine: kept for routine, *kept in zip(routines, *rounds, strict=True)}
        results = [kept.result for kept in rounds[-1]]
        return Read(
            catalog,
            sources,
            [result for result in results if isinstance(result, Behaviour)],
            [result for result in results if isinstance(result, Skip)],
        )

    def _round(self, routines: list[Routine], catalog: Catalog, sources: Sources) -> list[_Kept]:
        begun = deque(
            self._holding(routine, catalog) or _begin(routine, catalog, sources) for routine in routines
        )
        channels = {channel for each in begun for channel in _channels(each)}
        done = []
        for routine in routines:
            each = begun.popleft()
            if isinstance(each, _Kept) and any((c in channels) != heard for c, heard in each.heard.items()):
                each = _begin(routine, catalog, sources)
            if isinstance(each, Reader):
                each = _finish(each, channels)
                self._kept.setdefault(routine, []).insert(0, each)
            done.append(each)
        return done

    def _holding(self, routine: Routine, catalog: Catalog) -> _Kept | None:
        return next((kept for kept in self._kept.get(routine, ()) if catalog.agrees(kept.answers)), None)


def _channels(begun: _Kept | Reader) -> tuple[Channel, ...]:
    return begun.channels if isinstance(begun, _Kept) else tuple(f.channel for f in begun.reading.firings)


def _begin(routine: Routine, catalog: Catalog, sources: Sources) -> _Kept | Reader:
    reader = Reader(routine, catalog, sources)
    if skip := _attempt(routine, reader.read_triggers):
        return _Kept(skip, (), reader.reading.catalog.answers, {})
    return reader


def _finish(reader: Reader, channels: Container[Channel]) -> _Kept:
    reading = reader.reading
    result = _attempt(reading.routine, lambda: reader.read_steps(channels))
    return _Kept(result, _channels(reader), reading.catalog.answers, reading.heard)


def _attempt[T](routine: Routine, read: Callable[[], T]) -> T | Skip:
    """One automation that cannot be read must not keep the others from being checked."""
    try:
        return read()
    except limits.TooLargeError as error:
        reason = error.args[0]
    except RecursionError:
        reason = text("limit_depth")
    except Exception as error:
        # Only the type and the place: the message might quote a secret.
        place = "".join(format_tb(error.__traceback__, -5))
        _LOGGER.warning("Could not read %s: %s at\n%s", routine.entity_id, type(error).__name__, place)
        reason = text("unreadable", error=type(error).__name__)
    return Skip(routine.name, reason, routine.entity_id)
