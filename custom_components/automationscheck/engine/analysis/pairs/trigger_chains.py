"""What an automation sees of the change with which another starts it."""

from collections import deque
from collections.abc import Callable, Hashable, Iterator
from itertools import starmap

from ...logic.formulas import BEFORE, NOW, TRUE, Formula, Rewriter, Var, all_of, compare, equals
from ...logic.solver import NoWitness
from ...logic.variables import CONTEXT, EVENT, LAST_CHANGED, LAST_TRIGGERED, SOME_PARENT
from ...model.behaviour import Behaviour, Effect, Signal, Step
from ...templates.evaluate.symbols import Symbol
from ..graph import Graph
from .shared_triggers import ANOTHER_TIME, LATER, TriggeredRun, assigned

_RELAYS = 2

type ChainLinks = tuple[tuple[TriggeredRun, Effect | Signal], ...]
"""The automations in the middle of a chain, and how each starts the next."""


class StartFilter:
    """A quick test of whether a change can start an automation. It leaves out the changer's conditions."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._known: dict[tuple[Hashable, Step | None], bool] = {}
        """Without a step where the answer holds for every step that makes the change."""

    def onwards(
        self, behaviour: Behaviour, link: Effect | Signal
    ) -> Iterator[tuple[ChainLinks, TriggeredRun]]:
        """Each automation that a change may start, at once or through others. The nearest come first."""
        todo: deque[tuple[ChainLinks, Behaviour, Effect | Signal]] = deque([((), behaviour, link)])
        followed = {behaviour}
        while todo:
            relays, sender, last = todo.popleft()
            for side in starmap(TriggeredRun, self.graph.started_by(last)):
                if side.behaviour is behaviour or any(side.behaviour is each.behaviour for each, _ in relays):
                    continue
                yield relays, side
                if len(relays) < _RELAYS and side.behaviour not in followed:
                    links = self._passes_on(side, (link, *(each for _, each in relays)))
                    if links and self.possible(sender, last, side):
                        followed.add(side.behaviour)
                        todo += [((*relays, (side, each)), side.behaviour, each) for each in links]

    def _passes_on(self, side: TriggeredRun, earlier: tuple[Effect | Signal, ...]) -> list[Effect | Signal]:
        """Each entity, and the event, can be at only one place of a chain."""
        used = {each.entity if isinstance(each, Effect) else EVENT for each in earlier}
        return [
            action
            for action in side.behaviour.actions
            if action.step.late is not TRUE
            and action.guard.firings & side.firing.bit
            and (action.entity if isinstance(action, Effect) else EVENT) not in used
            and self.graph.hearers(action.channel)
        ]

    def possible(self, behaviour: Behaviour, link: Effect | Signal, second: TriggeredRun) -> bool:
        """False if the second automation's trigger and top-level conditions rule it out."""
        if isinstance(link, Signal):
            return True
        change = (link.var, link.value, _caused(behaviour), second.firing)
        for step in (None, link.step):
            if (known := self._known.get((change, step))) is not None:
                return known
        theirs, renamed = heard_as(link, second, second.behaviour.gate, lambda var: var.at(ANOTHER_TIME))
        handed, _ = passed_on(behaviour, link, renamed)
        known = self.graph.solver.possible(theirs, handed) is not NoWitness.IMPOSSIBLE
        # Another step that sets the same value may set the other attributes differently.
        reads_more = any(var.entity == link.entity and var.attribute != link.attribute for var in renamed)
        self._known[change, link.step if reads_more else None] = known
        return known


def _caused(behaviour: Behaviour) -> bool:
    """Whether its runs have a parent context."""
    return all(firing.channel.kind in ("state", "event") for firing in behaviour.firings)


def heard_as(
    link: Effect | Signal, second: TriggeredRun, guard: Formula, others: Callable[[Var], Var]
) -> tuple[Formula, list[Var]]:
    """The second automation's trigger and a guard, moved on to after the change, and what they read of it."""
    renamed: dict[Var, None] = {}
    changed = {link.entity, second.firing.through} if isinstance(link, Effect) else {EVENT}

    def rename(var: Var) -> Var:
        if var.when == BEFORE or var.entity not in changed:
            return var.at(NOW) if var.when == BEFORE else others(var)
        renamed[var.at(LATER)] = None
        return var.at(LATER)

    return Rewriter(rename, second.firing.bit)(second.firing.test & guard), list(renamed)


def passed_on(behaviour: Behaviour, link: Effect | Signal, variables: list[Var]) -> tuple[Formula, bool]:
    """What the second automation reads of the change that starts it, and whether some of it is unknown."""
    if isinstance(link, Signal):
        values = {var: link.data.get(var.attribute) for var in variables}
        if any(isinstance(value, Symbol) for value in link.data.values()):
            values = {var: value for var, value in values.items() if value is not None}
        unsure = len(values) < len(variables) or any(isinstance(value, Symbol) for value in values.values())
        return all_of(TRUE if isinstance(v, Symbol) else equals(var, v) for var, v in values.items()), unsure
    known = {
        e.attribute: e.value for e in behaviour.effects if e.step is link.step and e.entity == link.entity
    }
    known |= {link.attribute: link.value, LAST_CHANGED: 0, f"{CONTEXT}user_id": None}
    if _caused(behaviour):
        known[f"{CONTEXT}parent_id"] = SOME_PARENT
    handed = [assigned(link.var.at(LATER), link.value), compare(link.var.at(LATER), "!=", link.var)]
    for var in variables:
        # A group or template entity takes over the context of the change it follows.
        if (var.entity == link.entity and var.attribute != LAST_TRIGGERED) or var.attribute.startswith(
            CONTEXT
        ):
            handed.append(
                assigned(var, known[var.attribute])
                if var.attribute in known
                else compare(var, "==", var.at(NOW))
            )
    return all_of(handed), isinstance(link.value, Symbol) and not link.relative
