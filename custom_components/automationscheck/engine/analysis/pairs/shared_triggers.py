"""Finds automations that one event starts together, and compares the values that they set."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import or_
from typing import Any, NamedTuple

from ...domains.states import is_helper
from ...logic.formulas import BEFORE, FALSE, NOW, TRUE, Formula, In, Rewriter, Var, all_of, compare
from ...logic.value_sets import Values, only
from ...model.behaviour import Behaviour, Channel, Effect, Firing, Signal, Step, timeless
from ...templates.evaluate.symbols import Ref, Symbol
from ..command_index import Commands
from ..graph import Graph
from .switched_on_and_not_busy import was_ready

LATER = 1_000_000
"""The time at which the second automation reads variables, after the first has acted."""
ANOTHER_TIME = LATER + 1
"""A time whose variables are independent of those at all other times."""
_WRITES_FOLLOWED = 8


class TriggeredRun(NamedTuple):
    """An automation together with the firing that starts it."""

    behaviour: Behaviour
    firing: Firing

    def started(self) -> Formula:
        """Return a formula which says that the trigger fires and the top-level conditions pass."""
        return self.firing.test & self.behaviour.view(self.firing)(self.behaviour.gate)

    def at_once(self, action: Effect | Signal) -> Formula:
        """Return the condition under which the run takes an action without waiting."""
        return self.behaviour.at_once(action, self.firing)


def runs_on_one_event(graph: Graph, effects: Commands) -> Iterator[list[TriggeredRun]]:
    """Yield the runs behind these effects, in sets that one event can start together."""
    runs = []
    for behaviour, own in effects.items():
        bits = reduce(or_, (effect.guard.firings for effect in own), 0)
        runs += [TriggeredRun(behaviour, firing) for firing in behaviour.firings if firing.bit & bits]
    channels = dict.fromkeys(firing.channel for _, firing in runs)
    # Triggers on one group coincide on the group itself, so a member matters only if another channel has it.
    reached = {name for kind, name in channels if kind == "state"}
    shared: set[str] = set()
    for definition in filter(None, map(graph.definitions.get, list(reached))):
        shared |= reached & definition.sources
        reached |= definition.sources
    found: dict[tuple[Channel, Any], list[TriggeredRun]] = {}
    for behaviour, firing in runs:
        for channel, there in graph.origins(firing, channels, shared):
            graph.budget.spend()
            found.setdefault((channel, firing.hold), []).append(TriggeredRun(behaviour, there))
    return (runs for runs in found.values() if runs[0].behaviour is not runs[-1].behaviour)


def worth_comparing(first: TriggeredRun, second: TriggeredRun) -> bool:
    """Whether two runs are worth comparing: different automations, not reached through the same group."""
    # Triggers on one group are already compared on the group's own channel.
    through = first.firing.through
    return first.behaviour is not second.behaviour and (through is None or through != second.firing.through)


def both_ready(
    graph: Graph, runs: Sequence[TriggeredRun], actions: Sequence[Effect], guards: Sequence[Formula]
) -> Formula:
    """Return a formula that both automations were on and not busy, where one tests that of the other."""
    return all_of(
        was_ready(graph, run.behaviour, action.step, theirs)
        for run, action, theirs in zip(runs, actions, guards[::-1], strict=True)
    )


def same_clock(graph: Graph, first: Firing, second: Firing) -> bool:
    """Whether two time triggers always fire together. It is true for other kinds of trigger."""
    conceivable = graph.solver.conceivable
    return first.channel.kind != "time" or not (
        conceivable(first.test, ~second.test) or conceivable(second.test, ~first.test)
    )


def differ(first: Any, second: Any) -> Formula:
    """Return the condition under which two effects' values certainly differ."""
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
    """Return a formula which says that a variable has an effect's value, or TRUE if that is unknown."""
    if isinstance(value, Ref) and value.plain:
        return compare(var, "==", timeless(value.var))
    return TRUE if isinstance(value, Symbol) else In(var, _as_set(value))


def is_final_command(effects: Sequence[Effect], index: int, happens: Callable[[Effect], Formula]) -> Formula:
    """Return the condition under which the effect at `index` happens and no later effect overrides it."""
    effect = effects[index]
    rest = reversed(effects[index + 1 :])
    later = (each for each in rest if each.step is not effect.step and each.value != effect.value)
    own = happens(effect)
    return own if own is FALSE else own & all_of(~happens(other) for other in later)


class HelperChanges:
    """Rewrites a second automation's guards so that they see the helpers which a first one changed."""

    def __init__(self, behaviour: Behaviour, happens: Callable[[Effect], Formula]) -> None:
        self.happens = happens
        self.written: dict[Var, list[Effect]] = {}
        for effect in behaviour.effects:
            if is_helper(effect.entity):
                self.written.setdefault(effect.var, []).append(effect)
        self.used: dict[Var, None] = {}

    def rename(self, var: Var) -> Var:
        """Move a variable to the time at which the second automation reads it: `LATER` if it was set."""
        if var.when == BEFORE:
            return var
        if var.when >= NOW and var.at(NOW) in self.written:
            self.used[var.at(NOW)] = None
            return var.at(LATER)
        return var.at(NOW)

    def seen(self, firing: Firing, guard: Formula) -> Formula:
        """Return a guard of the second automation, combined with the new values of the helpers it reads."""
        return Rewriter(self.rename, firing.bit)(guard) & self.helper_values()

    def helper_values(self) -> Formula:
        """Return a formula for the new values of the helpers read, following the last few writes to each."""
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
    """Return the guard, narrowed to the runs that reach the step without waiting."""
    return guard & ~step.late
