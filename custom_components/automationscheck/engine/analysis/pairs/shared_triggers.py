"""What the checks on two automations share: who meets whom, and what one leaves for the other."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from ...domains.states import is_helper
from ...logic.formulas import BEFORE, FALSE, NOW, TRUE, Formula, In, Rewriter, Var, all_of, compare
from ...logic.values import Values, only
from ...model.behaviour import Behaviour, Channel, Effect, Firing, Signal, Step, timeless
from ...templates.evaluate.symbols import Ref, Symbol
from ..graph import Commands, Graph
from .readiness import was_ready

LATER = 1_000_000
"""The time at which the second automation looks, after the first has acted."""
ANOTHER_TIME = LATER + 1
"""A time that has nothing to do with any other."""
_WRITES_FOLLOWED = 8


class TriggeredRun(NamedTuple):
    """An automation, started in one way."""

    behaviour: Behaviour
    firing: Firing

    def started(self) -> Formula:
        """The trigger fires and the top-level conditions pass."""
        return self.firing.test & self.behaviour.view(self.firing)(self.behaviour.gate)

    def at_once(self, action: Effect | Signal) -> Formula:
        """When it takes an action without any wait."""
        return self.behaviour.at_once(action, self.firing)


def runs_on_one_event(graph: Graph, effects: Commands) -> Iterator[list[TriggeredRun]]:
    """The firings behind these effects, in sets that one event can start together."""
    sides = []
    for behaviour, own in effects.items():
        bits = reduce(or_, (effect.guard.firings for effect in own), 0)
        sides += [TriggeredRun(behaviour, firing) for firing in behaviour.firings if firing.bit & bits]
    channels = dict.fromkeys(firing.channel for _, firing in sides)
    # Those on one group meet on the group itself, so a member matters only if it reaches another channel too.
    reached = {name for kind, name in channels if kind == "state"}
    shared: set[str] = set()
    for definition in filter(None, map(graph.definitions.get, list(reached))):
        shared |= reached & definition.sources
        reached |= definition.sources
    found: dict[tuple[Channel, Any], list[TriggeredRun]] = {}
    for behaviour, firing in sides:
        for channel, there in graph.origins(firing, channels, shared):
            graph.budget.spend()
            found.setdefault((channel, firing.hold), []).append(TriggeredRun(behaviour, there))
    return (sides for sides in found.values() if sides[0].behaviour is not sides[-1].behaviour)


def one_event(first: TriggeredRun, second: TriggeredRun) -> bool:
    """Whether two sides are worth comparing. Those on one group also meet on the group itself."""
    through = first.firing.through
    return first.behaviour is not second.behaviour and (through is None or through != second.firing.through)


def both_ready(
    graph: Graph, sides: Sequence[TriggeredRun], actions: Sequence[Effect], guards: Sequence[Formula]
) -> Formula:
    """Two automations that both act were on and not busy, which matters where one tests that of the other."""
    return all_of(
        was_ready(graph, side.behaviour, action.step, theirs)
        for side, action, theirs in zip(sides, actions, guards[::-1], strict=True)
    )


def same_clock(graph: Graph, first: Firing, second: Firing) -> bool:
    """False for two time triggers that only strike together now and then."""
    conceivable = graph.solver.conceivable
    return first.channel.kind != "time" or not (
        conceivable(first.test, ~second.test) or conceivable(second.test, ~first.test)
    )


def differ(first: Any, second: Any) -> Formula:
    """When two effects' values are surely not the same."""
    if isinstance(second, Ref):
        first, second = second, first
    if isinstance(first, Ref):
        if not first.plain or first.rounding or first.var.attribute == "initial":
            return FALSE
        var = timeless(first.var)
        if isinstance(second, Ref):
            same_kind = second.plain and not second.rounding
            return compare(var, "!=", timeless(second.var)) if same_kind else FALSE
        return FALSE if isinstance(second, Symbol) else In(var, ~_as_set(second))
    if isinstance(first, Symbol) or isinstance(second, Symbol):
        return FALSE
    if isinstance(first, Values) or isinstance(second, Values):
        return FALSE if _as_set(first) & _as_set(second) else TRUE
    return FALSE if first == second else TRUE


def _as_set(value: Any) -> Values:
    return value if isinstance(value, Values) else only(value)


def assigned(var: Var, value: Any) -> Formula:
    """A variable has an effect's value, as far as that is known."""
    if isinstance(value, Ref) and value.plain:
        return compare(var, "==", timeless(value.var))
    return TRUE if isinstance(value, Symbol) else In(var, _as_set(value))


def is_final_command(effects: Sequence[Effect], index: int, happens: Callable[[Effect], Formula]) -> Formula:
    """One of a run's effects on a property happens, and no later one overrides it."""
    effect = effects[index]
    later = (
        e for e in reversed(effects[index + 1 :]) if e.step is not effect.step and e.value != effect.value
    )
    own = happens(effect)
    return own if own is FALSE else own & all_of(~happens(other) for other in later)


class HelperChanges:
    """The home as a second automation finds it, once a first has changed its helpers."""

    def __init__(self, behaviour: Behaviour, happens: Callable[[Effect], Formula]) -> None:
        self.happens = happens
        self.written: dict[Var, list[Effect]] = {}
        for effect in behaviour.effects:
            if is_helper(effect.entity):
                self.written.setdefault(effect.var, []).append(effect)
        self.used: dict[Var, None] = {}

    def rename(self, var: Var) -> Var:
        """Where the second automation reads a variable from."""
        if var.when == BEFORE:
            return var
        if var.when >= NOW and var.at(NOW) in self.written:
            self.used[var.at(NOW)] = None
            return var.at(LATER)
        return var.at(NOW)

    def seen(self, firing: Firing, guard: Formula) -> Formula:
        """A guard of the second automation, with what the renamed variables now hold."""
        return Rewriter(self.rename, firing.bit)(guard) & self.helper_values()

    def helper_values(self) -> Formula:
        """The values of the helpers that were read. Only the last few writes to each are followed."""
        values = []
        for var in self.used:
            effects = self.written[var]
            value = compare(var.at(LATER), "==", var) if len(effects) <= _WRITES_FOLLOWED else TRUE
            for effect in effects[-_WRITES_FOLLOWED:]:
                test = self.happens(effect)
                value = (test & assigned(var.at(LATER), effect.value)) | (~test & value)
            values.append(value)
        return all_of(values)


def undelayed(step: Step, guard: Formula) -> Formula:
    """A guard, and that its step is reached without a wait."""
    return guard & ~step.late
