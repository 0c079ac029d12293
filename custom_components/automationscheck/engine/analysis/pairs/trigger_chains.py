"""Follows chains in which one automation's change or event starts another automation."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator, Set
from functools import partial
from itertools import starmap
from typing import Any

from ...logic.formulas import BEFORE, NOW, TRUE, Formula, Rewriter, Var, all_of, compare, equals
from ...logic.solver import NoWitness
from ...logic.special_variables import CONTEXT, EVENT, LAST_CHANGED, LAST_TRIGGERED, SOME_PARENT
from ...model.behaviour import Behaviour, Effect, Signal
from ...templates.evaluate.symbols import Symbol, has_symbols
from ..graph import Graph, change_of
from .shared_triggers import ANOTHER_TIME, LATER, TriggeredRun, assigned

_MAX_INTERMEDIATES = 2

type ChainLinks = tuple[tuple[TriggeredRun, Effect | Signal], ...]
"""The automations in the middle of a chain, and how each starts the next."""


class StartFilter:
    """Tests quickly whether a change can start an automation, ignoring the conditions of its sender."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._known: dict[Hashable, bool] = {}
        """The answers of `possible`, by the values that a step sets and the firing that hears them."""
        self._guards: dict[tuple[str, TriggeredRun], tuple[Formula, list[Var]]] = {}
        """Each run's trigger and conditions after an entity has changed, with what they read of it."""

    def reachable_runs(
        self, behaviour: Behaviour, link: Effect | Signal, wanted: Set[Behaviour]
    ) -> Iterator[tuple[ChainLinks, TriggeredRun]]:
        """Yield each run of the wanted automations that a change may start, the nearest first."""
        todo: deque[tuple[ChainLinks, Behaviour, Effect | Signal]] = deque([((), behaviour, link)])
        followed = {behaviour}
        while todo:
            chain, sender, last = todo.popleft()
            passed, left = (
                [behaviour, *(each.behaviour for each, _ in chain)],
                _MAX_INTERMEDIATES - len(chain),
            )
            for run in starmap(TriggeredRun, self.graph.started_by(last)):
                if run.behaviour in passed:
                    continue
                if run.behaviour in wanted:
                    yield chain, run
                if left and run.behaviour not in followed:
                    used = {_subject(link), *(_subject(each) for _, each in chain)}
                    links = [each for each in self._onward(run, left) if _subject(each[0]) not in used]
                    if links and self.possible(sender, last, run):
                        followed.add(run.behaviour)
                        todo += [
                            ((*chain, (run, each)), run.behaviour, each)
                            for each, reached in links
                            if not wanted.isdisjoint(reached)
                        ]

    def may_reach(self, action: Effect | Signal, intermediates: int = _MAX_INTERMEDIATES) -> set[Behaviour]:
        """Return the automations that a change may start through so many others, conditions aside."""

        def reached() -> set[Behaviour]:
            runs = list(starmap(TriggeredRun, self.graph.started_by(action)))
            onward = (each for run in runs if intermediates for _, each in self._onward(run, intermediates))
            return {run.behaviour for run in runs}.union(*onward)

        return self.graph.searches.shared(("may reach", change_of(action), intermediates), reached)

    def _onward(self, run: TriggeredRun, left: int) -> list[tuple[Effect | Signal, set[Behaviour]]]:
        """Return a run's actions that can extend a chain, each with the automations that it may reach."""

        def onward() -> list[tuple[Effect | Signal, set[Behaviour]]]:
            return [
                (action, self.may_reach(action, left - 1))
                for action in run.behaviour.actions
                if action.step.late is not TRUE
                and action.guard.firings & run.firing.bit
                and self.graph.listeners_on(action.channel)
            ]

        return self.graph.searches.shared(("onward", run, left), onward)

    def possible(self, behaviour: Behaviour, link: Effect | Signal, second: TriggeredRun) -> bool:
        """Whether the second automation's trigger and top-level conditions allow this change to start it."""
        if isinstance(link, Signal):
            return True
        if (link.entity, second) not in self._guards:
            gate, elsewhere = second.behaviour.gate, partial(Var.at, when=ANOTHER_TIME)
            self._guards[link.entity, second] = guard_after_change(link, second, gate, elsewhere)
        theirs, renamed = self._guards[link.entity, second]
        # Another step that sets the same value may set the other attributes differently.
        reads_more = any(var.entity == link.entity and var.attribute != link.attribute for var in renamed)
        along = tuple(_set_along_with(behaviour, link).items()) if reads_more else ()
        key = (link.var, link.value, along, _has_parent_context(behaviour), second.firing)
        if key not in self._known:
            parts, _ = values_after_change(behaviour, link, renamed)
            self._known[key] = self.graph.solver.possible(theirs, parts) is not NoWitness.IMPOSSIBLE
        return self._known[key]


def _set_along_with(behaviour: Behaviour, link: Effect) -> dict[str, Any]:
    """Return the value that a step gives each property of the entity that it changes."""
    same_step = [each for each in behaviour.effects if each.step is link.step]
    return {each.attribute: each.value for each in same_step if each.entity == link.entity}


def _subject(action: Effect | Signal) -> str:
    """Return what an action changes. A chain holds each entity only once, and only one event."""
    return action.entity if isinstance(action, Effect) else EVENT


def _has_parent_context(behaviour: Behaviour) -> bool:
    return all(firing.channel.kind in ("state", "event") for firing in behaviour.firings)


def guard_after_change(
    link: Effect | Signal, second: TriggeredRun, guard: Formula, others: Callable[[Var], Var]
) -> tuple[Formula, list[Var]]:
    """Return the second run's trigger and guard as read after a change, and the changed variables read."""
    renamed: dict[Var, None] = {}
    changed = {link.entity, second.firing.through} if isinstance(link, Effect) else {EVENT}

    def rename(var: Var) -> Var:
        if var.when == BEFORE or var.entity not in changed:
            return var.at(NOW) if var.when == BEFORE else others(var)
        renamed[var.at(LATER)] = None
        return var.at(LATER)

    return Rewriter(rename, second.firing.bit)(second.firing.test & guard), list(renamed)


def values_after_change(
    behaviour: Behaviour, link: Effect | Signal, variables: list[Var]
) -> tuple[Formula, bool]:
    """Return a formula for the values that a change gives these variables, and whether any is unknown."""
    if isinstance(link, Signal):
        values = {var: link.data.get(var.attribute) for var in variables}
        if has_symbols(link.data.values()):
            values = {var: value for var, value in values.items() if value is not None}
        unsure = len(values) < len(variables) or has_symbols(values.values())
        return all_of(TRUE if isinstance(v, Symbol) else equals(var, v) for var, v in values.items()), unsure
    known = _set_along_with(behaviour, link)
    known |= {link.attribute: link.value, LAST_CHANGED: 0, f"{CONTEXT}user_id": None}
    if _has_parent_context(behaviour):
        known[f"{CONTEXT}parent_id"] = SOME_PARENT
    parts = [assigned(link.var.at(LATER), link.value), compare(link.var.at(LATER), "!=", link.var)]
    for var in variables:
        # A group or template entity takes over the context of the change it follows.
        is_context = var.attribute.startswith(CONTEXT)
        if is_context or (var.entity == link.entity and var.attribute != LAST_TRIGGERED):
            is_set = var.attribute in known
            parts.append(assigned(var, known[var.attribute]) if is_set else compare(var, "==", var.at(NOW)))
    return all_of(parts), isinstance(link.value, Symbol) and not link.relative
