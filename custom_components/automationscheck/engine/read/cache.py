"""Reads all routines of a home into behaviours, and caches each until something it depends on changes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from .. import limits
from ..budget import Budget, StoppedError
from ..internal_errors import log_internal_error
from ..model.behaviour import Behaviour, Channel, Firing
from ..model.catalog import Answer, Catalog
from ..model.home import Home, Routine, Skipped
from ..model.messages import text
from .behaviour_builder import BehaviourBuilder, ReadContext
from .routines import read_runs, read_triggers
from .triggers.reader import may_hear_runs

_ROUNDS = 2


@dataclass(slots=True)
class _Entry:
    """A cache entry: the result of reading one routine, and everything that the result depends on."""

    result: Behaviour | Skipped
    firings: tuple[Firing, ...]
    """The routine's firings, even if reading it was given up half way."""
    answers: tuple[Answer, ...]
    heard: tuple[Channel, ...]
    unheard: tuple[Channel, ...]
    work: int | None
    """The budget that reading cost, charged on cache hits too. None if the steps were not read."""

    def fits(self, channels: set[Channel]) -> bool:
        """Whether the entry's assumptions about which channels have listeners still hold."""
        return channels.issuperset(self.heard) and channels.isdisjoint(self.unheard)


class _Reading:
    """Reads one routine in two stages: its triggers at once, and its steps when listeners are known."""

    def __init__(self, builder: BehaviourBuilder) -> None:
        self.builder, self._work = builder, 0
        self._start = self._attempt(read_triggers, builder)

    def finish(self, *, steps: bool) -> _Entry:
        """Return the entry for the routine. With `steps` false, it is marked as read only in part."""
        builder = self.builder
        result: Behaviour | Skipped
        if isinstance(self._start, Skipped):
            result = self._start
        elif steps:
            result = self._attempt(read_runs, self._start)
        else:
            builder.incomplete = text("limit_reading")
            result = builder.result()
        return _Entry(
            result,
            result.firings if isinstance(result, Behaviour) else tuple(builder.firings),
            tuple(builder.catalog.answers.values()),
            tuple(builder.heard),
            tuple(builder.unheard),
            self._work if steps else None,
        )

    def _attempt[A, T](self, read: Callable[[A], T], start: A) -> T | Skipped:
        routine, budget = self.builder.routine, self.builder.context.budget
        before = budget.spent
        try:
            return read(start)
        except StoppedError:
            raise
        except limits.TooLargeError as error:
            return Skipped(routine.name, error.args[0], routine.entity_id)
        except Exception as error:
            return Skipped(routine.name, log_internal_error(routine.entity_id, error), routine.entity_id)
        finally:
            self._work += budget.spent - before


class ReadHome(NamedTuple):
    """The behaviours of a home's automations and scripts, sorted by key, and the skipped routines."""

    catalog: Catalog
    sources: ReadContext
    behaviours: list[Behaviour]
    skipped: list[Skipped]
    home: Home


class BehaviourCache:
    """Reads routines, and reuses a behaviour while its routine and its catalog answers are unchanged."""

    def __init__(self) -> None:
        self._routines: dict[str, Routine] = {}
        self._entries: dict[Routine, tuple[_Entry, ...]] = {}
        self._channels: set[Channel] = set()

    def copy(self) -> BehaviourCache:
        """Return a cache with the same entries, which changes on its own from now on."""
        other = BehaviourCache()
        other._routines, other._entries, other._channels = self._routines, self._entries, set(self._channels)
        return other

    def intern(self, home: Home) -> Home:
        """Return the home with each unchanged routine replaced by the previous check's object."""
        automations, scripts = (tuple(map(self._interned, each)) for each in (home.automations, home.scripts))
        self._routines = {routine.entity_id: routine for routine in (*automations, *scripts)}
        return replace(home, automations=automations, scripts=scripts)

    def _interned(self, routine: Routine) -> Routine:
        known = self._routines.get(routine.entity_id)
        return known if known is routine or (known and known.is_like(routine)) else routine

    def read(self, home: Home, routines: Iterable[Routine], budget: Budget) -> ReadHome:
        """Read the routines into behaviours, reusing the cached ones that are still valid."""
        # Only reading shows which options or group members an action replaces, so it can take two rounds.
        routines = sorted(routines, key=lambda routine: routine.key)
        context = ReadContext(home.parsed, budget)
        # Evict old entries first, because a check that is stopped never gets to the end.
        self._entries = {routine: self._entries[routine] for routine in routines if routine in self._entries}
        catalog = Catalog(home)
        # Without a good guess at which channels have listeners, many routines would be read twice.
        begun = {
            routine: _Reading(BehaviourBuilder(routine, catalog, context, self._channels))
            for routine in routines
            if routine not in self._entries and not routine.is_script and may_hear_runs(routine)
        }
        self._channels.update(firing.channel for each in begun.values() for firing in each.builder.firings)
        rounds = [self._round(routines, catalog, context, begun)]
        found = (entry.result for entry in rounds[0] if isinstance(entry.result, Behaviour))
        if reshaped := frozenset(entity_id for behaviour in found for entity_id in behaviour.reshapes):
            catalog = Catalog(home, reshaped)
            rounds.append(self._round(routines, catalog, context, {}))
        context.memo.clear()  # Values that are evaluated on first use keep the context alive.
        self._entries = {
            routine: tuple([each for each in entries if each.work is not None])
            for routine, *entries in zip(routines, *rounds, strict=True)
        }
        results = [entry.result for entry in rounds[-1]]
        return ReadHome(
            catalog,
            context,
            [result for result in results if isinstance(result, Behaviour)],
            [result for result in results if isinstance(result, Skipped)],
            home,
        )

    def _round(
        self, routines: list[Routine], catalog: Catalog, context: ReadContext, begun: dict[Routine, _Reading]
    ) -> list[_Entry]:
        """Read all routines, and read them again if the guess at which channels have listeners was wrong."""
        done = self._pass(routines, catalog, context, begun)
        guess, self._channels = self._channels, {firing.channel for entry in done for firing in entry.firings}
        fitting = guess == self._channels or all(entry.fits(self._channels) for entry in done)
        return done if fitting else self._pass(routines, catalog, context, {})

    def _pass(
        self, routines: list[Routine], catalog: Catalog, context: ReadContext, begun: dict[Routine, _Reading]
    ) -> list[_Entry]:
        done, work = [], 0
        for routine in routines:
            context.budget.spend()
            steps, earlier = work <= limits.READING_WORK, self._entries.get(routine, ())
            for entry in earlier if steps else ():
                if entry.fits(self._channels) and catalog.agrees(entry.answers):
                    break
            else:
                reading = begun.pop(routine, None)
                reading = reading or _Reading(BehaviourBuilder(routine, catalog, context, self._channels))
                entry = reading.finish(steps=steps)
                if steps:
                    self._entries[routine] = (entry, *earlier[:_ROUNDS])
            work += entry.work or 0
            done.append(entry)
        return done


def read_alone(routine: Routine, catalog: Catalog, context: ReadContext) -> Behaviour | Skipped:
    """Read a routine that is not part of the graph. The catalog records what that depends on."""
    builder = BehaviourBuilder(routine, catalog, context, ())
    result = _Reading(builder).finish(steps=True).result
    catalog.answers.update(builder.catalog.answers)
    return result
