"""Reads a whole home, and keeps each reading for as long as it holds."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from .. import limits
from ..budget import Budget, StoppedError
from ..internal_errors import failed
from ..model.behaviour import Behaviour, Channel, Firing
from ..model.catalog import Answer, Catalog
from ..model.home import Home, Routine, Skipped
from .builder import BehaviourBuilder, ReadContext
from .routines import read_behaviour
from .triggers.reader import may_hear_runs

_ROUNDS = 2


@dataclass(slots=True)
class _Kept:
    """The result of a reading, and all that it depended on."""

    result: Behaviour | Skipped
    firings: tuple[Firing, ...]
    """Also if it was skipped half way."""
    answers: tuple[Answer, ...]
    heard: tuple[Channel, ...]
    unheard: tuple[Channel, ...]
    work: int | None
    """None if its steps were not read. Kept readings count against the budget too."""

    def fits(self, channels: set[Channel]) -> bool:
        """Whether it was right about who listens."""
        return channels.issuperset(self.heard) and channels.isdisjoint(self.unheard)


class ReadHome(NamedTuple):
    """A home's automations and scripts, in the order of their keys."""

    catalog: Catalog
    sources: ReadContext
    behaviours: list[Behaviour]
    skipped: list[Skipped]


class BehaviourCache:
    """A reading depends only on its routine and on the answers it got, so it can be used again."""

    def __init__(self) -> None:
        self._routines: dict[str, Routine] = {}
        self._kept: dict[Routine, tuple[_Kept, ...]] = {}
        self._channels: set[Channel] = set()

    def intern(self, home: Home) -> Home:
        """The home with the very `Routine` objects of last time, where they are unchanged."""
        automations, scripts = (tuple(map(self._same, each)) for each in (home.automations, home.scripts))
        self._routines = {routine.entity_id: routine for routine in (*automations, *scripts)}
        return replace(home, automations=automations, scripts=scripts)

    def _same(self, routine: Routine) -> Routine:
        known = self._routines.get(routine.entity_id)
        return known if known and known.is_like(routine) else routine

    def read(self, home: Home, routines: Iterable[Routine], budget: Budget) -> ReadHome:
        """Only reading shows whose options or members an action replaces, so it can take two rounds."""
        routines, sources = (
            sorted(routines, key=lambda routine: routine.key),
            ReadContext(home.parsed, budget),
        )
        # First, since a check that is stopped never gets to the end.
        self._kept = {routine: self._kept[routine] for routine in routines if routine in self._kept}
        catalog = Catalog(home)
        # Without a good guess at who listens, much would be read twice.
        for routine in routines:
            if routine not in self._kept and not routine.is_script and may_hear_runs(routine):
                firings = _read(BehaviourBuilder(routine, catalog, sources, ()), steps=False).firings
                self._channels.update(firing.channel for firing in firings)
        rounds = [self._round(routines, catalog, sources)]
        found = (kept.result for kept in rounds[0] if isinstance(kept.result, Behaviour))
        if reshaped := frozenset(entity_id for behaviour in found for entity_id in behaviour.reshapes):
            catalog = Catalog(home, reshaped)
            rounds.append(self._round(routines, catalog, sources))
        self._kept = {
            routine: tuple([each for each in kept if each.work is not None])
            for routine, *kept in zip(routines, *rounds, strict=True)
        }
        results = [kept.result for kept in rounds[-1]]
        return ReadHome(
            catalog,
            sources,
            [result for result in results if isinstance(result, Behaviour)],
            [result for result in results if isinstance(result, Skipped)],
        )

    def _round(self, routines: list[Routine], catalog: Catalog, sources: ReadContext) -> list[_Kept]:
        """What a step does can depend on who listens. That is guessed first, then checked."""
        done = self._pass(routines, catalog, sources)
        self._channels = {firing.channel for kept in done for firing in kept.firings}
        return (
            done
            if all(kept.fits(self._channels) for kept in done)
            else self._pass(routines, catalog, sources)
        )

    def _pass(self, routines: list[Routine], catalog: Catalog, sources: ReadContext) -> list[_Kept]:
        done, work = [], 0
        for routine in routines:
            sources.budget.spend()
            steps, earlier = work <= limits.READING_WORK, self._kept.get(routine, ())
            for kept in earlier if steps else ():
                if kept.fits(self._channels) and catalog.agrees(kept.answers):
                    break
            else:
                kept = _read(BehaviourBuilder(routine, catalog, sources, self._channels), steps=steps)
                if steps:
                    self._kept[routine] = (kept, *earlier[:_ROUNDS])
            work += kept.work or 0
            done.append(kept)
        return done


def _read(reading: BehaviourBuilder, *, steps: bool) -> _Kept:
    routine, budget = reading.routine, reading.sources.budget
    before = budget.spent
    result: Behaviour | Skipped
    try:
        result = read_behaviour(reading, steps=steps)
    except StoppedError:
        raise
    except limits.TooLargeError as error:
        result = Skipped(routine.name, error.args[0], routine.entity_id)
    except Exception as error:
        result = Skipped(routine.name, failed(routine.entity_id, error), routine.entity_id)
    return _Kept(
        result,
        result.firings if isinstance(result, Behaviour) else tuple(reading.firings),
        tuple(reading.catalog.answers.values()),
        tuple(reading.heard),
        tuple(reading.unheard),
        budget.spent - before if steps else None,
    )
