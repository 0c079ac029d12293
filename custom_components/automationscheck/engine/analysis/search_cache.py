"""Runs each search within its share of the budget, and caches the result until its inputs change."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, cast

from .. import limits
from ..budget import Budget, OverBudgetError, StoppedError
from ..internal_errors import log_internal_error
from ..model.behaviour import Behaviour
from ..model.catalog import Answer, Catalog, Question
from ..model.home import Routine
from ..model.messages import Text, text
from .command_index import CommandIndex

type Neighbours = Callable[[Hashable], tuple[Behaviour, ...]]
"""Returns the behaviours that listen to a channel, or that set an entity."""


@dataclass(slots=True)
class _SearchResult:
    found: Sequence[Any]
    unfinished: dict[Routine, Text]
    neighbours: dict[Hashable, tuple[Behaviour, ...]]
    work: int | None
    """The operations spent. None if the search failed, or its check had too little budget left."""


_NOTHING: dict[Any, Any] = {}


class SearchCache:
    """Holds the search results of the latest check, and the catalog answers that they depend on."""

    def __init__(self) -> None:
        self.done: dict[Hashable, _SearchResult] = {}
        self.answers: dict[Question, Answer] = {}
        self.commands: CommandIndex | None = None

    def copy(self) -> SearchCache:
        """Return a cache with the same results, which changes on its own from now on."""
        other = SearchCache()
        other.done, other.answers = dict(self.done), dict(self.answers)
        other.commands = self.commands
        return other


class SearchRunner:
    """Runs searches, and reuses a result while its arguments, catalog and neighbours are unchanged."""

    def __init__(
        self, earlier: SearchCache, catalog: Catalog, neighbours: Neighbours, budget: Budget
    ) -> None:
        self.catalog = catalog.noting()
        """The catalog that searches must use, because it records their questions."""
        self.unfinished: dict[Routine, Text] = {}
        """The routines that were checked only in part, each with the reason."""
        self._results, self._neighbours, self._budget = earlier, neighbours, budget
        self._whole_catalog = catalog
        holds = catalog.agrees(earlier.answers.values())
        self._earlier = earlier.done if holds else {}
        if holds:
            self.catalog.answers = earlier.answers
        earlier.done, earlier.answers = {}, self.catalog.answers
        self._end = inf
        self._shared: dict[Hashable, tuple[Any, dict[Hashable, tuple[Behaviour, ...]]]] = {}
        self._current = _SearchResult((), self.unfinished, {}, 0)

    def allow(self, work: int) -> None:
        """Set the total work that the following searches may share."""
        self._end = self._budget.spent + work

    def mark_partly_checked(self, behaviours: Iterable[Behaviour], reason: Text) -> None:
        """Mark behaviours as only partly checked, with the reason to show the user."""
        for behaviour in behaviours:
            self._current.unfinished.setdefault(behaviour.routine, reason)

    def asked(self, about: Hashable) -> None:
        """Record that the running search depends on the neighbours of this channel or entity."""
        if about not in self._current.neighbours:
            self._current.neighbours[about] = self._neighbours(about)

    def shared[T](self, key: Hashable, work: Callable[[], T]) -> T:
        """Return what `work` gives, working it out once for all searches of this check that ask for it."""
        search = self._current
        if (known := self._shared.get(key)) is None:
            outer, search.neighbours = search.neighbours, {}
            try:
                known = self._shared[key] = work(), search.neighbours
            finally:
                outer |= search.neighbours
                search.neighbours = outer
        else:
            search.neighbours |= known[1]
        return cast(T, known[0])

    def run[F](
        self, involved: Collection[Behaviour], work: Callable[[], Iterable[F]], key: Hashable = None
    ) -> Sequence[F]:
        """Return what `work` finds within its budget. With a key, cache the result for the next check."""
        done = self._earlier.pop(key, None)
        if done and self._is_valid(done):
            self._budget.spend(done.work or 0)
        else:
            done = self._search(involved, work)
        if key is not None and done.work is not None:
            self._results.done[key] = done
        for routine, reason in done.unfinished.items():
            self.unfinished.setdefault(routine, reason)
        return done.found

    def made[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """Return the cached result of `make`, which must not ask for neighbours or be cut short."""
        if (done := self._earlier.pop(key, None) or self._results.done.get(key)) is None:
            spent = self._budget.spent
            done = _SearchResult((make(),), _NOTHING, _NOTHING, 0)
            self._budget.spent = spent
        self._results.done[key] = done
        return cast(T, done.found[0])

    def looked_up[T](self, make: Callable[..., T], *args: Hashable) -> T:
        """Return the cached result of `make(catalog, *args)`, which uses nothing but that catalog.

        Its answers outdate only this result. That suits questions about the whole home, which often change.
        """
        done = self._earlier.pop(key := (make, *args), None) or self._results.done.get(key)
        if done is None or not self._whole_catalog.agrees(done.found[1]):
            own = self._whole_catalog.noting()
            done = _SearchResult((make(own, *args), tuple(own.answers.values())), _NOTHING, _NOTHING, 0)
        self._results.done[key] = done
        return cast(T, done.found[0])

    def _is_valid(self, done: _SearchResult) -> bool:
        asked = done.neighbours
        unchanged = not asked or list(map(self._neighbours, asked)) == list(asked.values())
        return unchanged and self._budget.spent + (done.work or 0) <= self._end

    def _search(self, involved: Collection[Behaviour], work: Callable[[], Iterable[Any]]) -> _SearchResult:
        budget, outer = self._budget, self._current
        self._current = done = _SearchResult((), {}, {}, None)
        found = []
        before, budget.limit = budget.spent, min(self._end, budget.spent + limits.SEARCH_WORK)
        try:
            budget.spend()
            for each in work():
                found.append(each)
            done.work = budget.spent - before
        except StoppedError:
            raise
        except OverBudgetError:
            self.mark_partly_checked(involved, text("limit_search"))
            if budget.limit < self._end:
                # It had its whole share, so it would get no further next time.
                done.work = budget.spent - before
        except Exception as error:
            self.mark_partly_checked(
                involved, log_internal_error(next(iter(involved)).routine.entity_id, error)
            )
        finally:
            self._current, budget.limit = outer, inf
        # Most searches find nothing and ask for nothing, and thousands are kept.
        done.found = tuple(found)
        done.unfinished, done.neighbours = done.unfinished or _NOTHING, done.neighbours or _NOTHING
        return done
