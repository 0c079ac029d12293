"""Runs each search within its share of the budget, and keeps its result for as long as it holds."""

from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, cast

from .. import limits
from ..budget import Budget, OverBudgetError, StoppedError
from ..internal_errors import failed
from ..model.behaviour import Behaviour
from ..model.catalog import Answer, Catalog, Question
from ..model.home import Routine
from ..model.messages import Text, text

type Neighbours = Callable[[Hashable], tuple[Behaviour, ...]]
"""Gives those who hear a channel, or who set an entity."""


@dataclass(slots=True)
class _Done:
    found: Sequence[Any]
    unfinished: dict[Routine, Text]
    neighbours: dict[Hashable, tuple[Behaviour, ...]]
    work: int | None
    """None if it failed, or its check had too little left for it."""


_NOTHING: dict[Any, Any] = {}


class SearchCache:
    """The searches of the latest check, and the catalog's answers that they rest on."""

    def __init__(self) -> None:
        self.done: dict[Hashable, _Done] = {}
        self.answers: dict[Question, Answer] = {}


class SearchRunner:
    """A search depends on its arguments, the catalog, and the neighbours that it asks the graph for."""

    def __init__(
        self, earlier: SearchCache, catalog: Catalog, neighbours: Neighbours, budget: Budget
    ) -> None:
        self.catalog = catalog.noting()
        """The one for searches to use."""
        self.unfinished: dict[Routine, Text] = {}
        """What was checked only in part, and why."""
        self._results, self._neighbours, self._budget = earlier, neighbours, budget
        holds = catalog.agrees(earlier.answers.values())
        self._earlier = earlier.done if holds else {}
        if holds:
            self.catalog.answers = earlier.answers
        earlier.done, earlier.answers = {}, self.catalog.answers
        self._end = inf
        self._open = _Done((), self.unfinished, {}, 0)

    def allow(self, work: int) -> None:
        """The searches from here on share this much."""
        self._end = self._budget.spent + work

    def leave_open(self, behaviours: Iterable[Behaviour], reason: Text) -> None:
        """Tell the user that a search did not go all the way."""
        for behaviour in behaviours:
            self._open.unfinished.setdefault(behaviour.routine, reason)

    def asked(self, about: Hashable) -> None:
        """The running search depends on these neighbours."""
        if about not in self._open.neighbours:
            self._open.neighbours[about] = self._neighbours(about)

    def run[F](
        self, involved: Collection[Behaviour], work: Callable[[], Iterable[F]], key: Hashable = None
    ) -> Sequence[F]:
        """What the work finds before its share ends. Under a key, the result is kept for the next check."""
        done = self._earlier.pop(key, None)
        if done and self._holds(done):
            self._budget.spend(done.work or 0)
        else:
            done = self._search(involved, work)
        if key is not None and done.work is not None:
            self._results.done[key] = done
        for routine, reason in done.unfinished.items():
            self.unfinished.setdefault(routine, reason)
        return done.found

    def made[T](self, key: Hashable, make: Callable[[], T]) -> T:
        """For work that asks for no neighbours and is never cut short, such as putting a finding together."""
        if (done := self._earlier.pop(key, None)) is None:
            spent = self._budget.spent
            done = _Done((make(),), _NOTHING, _NOTHING, 0)
            self._budget.spent = spent
        self._results.done[key] = done
        return cast(T, done.found[0])

    def _holds(self, done: _Done) -> bool:
        for about, known in done.neighbours.items():
            if self._neighbours(about) != known:
                return False
        return self._budget.spent + (done.work or 0) <= self._end

    def _search(self, involved: Collection[Behaviour], work: Callable[[], Iterable[Any]]) -> _Done:
        budget, outer = self._budget, self._open
        self._open = done = _Done((), {}, {}, None)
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
            self.leave_open(involved, text("limit_search"))
            if budget.limit < self._end:
                # It had its whole share, so it would get no further next time.
                done.work = budget.spent - before
        except Exception as error:
            self.leave_open(involved, failed(next(iter(involved)).routine.entity_id, error))
        finally:
            self._open, budget.limit = outer, inf
        # Most searches find nothing and ask for nothing, and thousands are kept.
        done.found = tuple(found)
        done.unfinished, done.neighbours = done.unfinished or _NOTHING, done.neighbours or _NOTHING
        return done
