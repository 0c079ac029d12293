"""Asks whether several things can happen one after another, in a home that otherwise stays as it is."""

from collections import Counter
from collections.abc import Iterable
from math import inf
from typing import Any, NamedTuple

from ...domains.states import is_helper
from ...logic.formulas import BEFORE, NOW, STATE, Formula, Rewriter, Var, equals
from ...logic.solver import NoWitness, Witness
from ...logic.variables import CONTEXT, EVENT, MOMENTS, SOME_PARENT
from ...model.behaviour import Behaviour, Effect, Firing, Pause, Step, WaitStep, waits_of
from ...model.findings import Timeline, TimelineEntry
from ..graph import Graph
from ..pairs.shared_triggers import ANOTHER_TIME, TriggeredRun, assigned
from ..witness_conditions import assumptions


class ScenarioRun(NamedTuple):
    """An automation that has started."""

    side: TriggeredRun
    changes: Counter[str]
    """How often each entity had changed by then."""


class ScenarioBuilder:
    """Each change of an entity gives its variables a new time. What does not change is read at `NOW`."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.formulas: list[Formula] = []
        self._changes: Counter[str] = Counter()

    def fire(self, firing: Firing) -> None:
        """Something happens that a trigger or a wait listens for."""
        self._changes[firing.channel.name if firing.channel.kind == "state" else EVENT] += 1
        self.formulas.append(self._placed(firing.test, firing, self._changes, inf))

    def start(self, side: TriggeredRun) -> ScenarioRun:
        """Its trigger fires."""
        self.fire(side.firing)
        return self.run(side)

    def hear(self, side: TriggeredRun) -> ScenarioRun:
        """Its trigger fires on the change that has just come about."""
        self.formulas.append(self._placed(side.firing.test, side.firing, self._changes, inf))
        return self.run(side)

    def run(self, side: TriggeredRun) -> ScenarioRun:
        """It starts, unless an earlier moment of the story has switched it off."""
        if changes := self._changes[entity_id := side.behaviour.routine.entity_id]:
            self.formulas.append(equals(_after(Var(entity_id), changes), "on"))
        return ScenarioRun(side, Counter(self._changes))

    def require(self, run: ScenarioRun, guard: Formula, pause: Pause | None = None) -> Formula:
        """A guard of the run holds. What it reads after the pause is read now."""
        self.formulas.append(placed := self.placed(run, guard, pause))
        return placed

    def forbid(self, side: TriggeredRun, guard: Formula) -> None:
        """What has just come about does not bring this automation to a step."""
        self.formulas.append(~self._placed(side.firing.test & guard, side.firing, self._changes, inf))

    def placed(self, run: ScenarioRun, guard: Formula, pause: Pause | None = None) -> Formula:
        """As `require`, without asking for it."""
        return self._placed(guard, run.side.firing, run.changes, pause.since if pause else inf)

    def set(self, var: Var, value: Any) -> None:
        """An entity changes."""
        self._changes[var.entity] += 1
        self.formulas.append(assigned(_after(var, self._changes[var.entity]), value))

    def perform(self, run: ScenarioRun, effect: Effect) -> Formula:
        """The run takes a step without waiting."""
        guard = self.require(run, effect.guard & ~effect.step.late)
        self.apply(run, effect)
        return guard

    def apply(self, run: ScenarioRun, effect: Effect) -> None:
        """The step's change comes about, and so do those of the helpers that are bound to go with it."""
        for each in run.side.behaviour.effects:
            together = each.step.pause is effect.step.pause and is_helper(each.entity)
            if each is effect or (together and self.goes_with(run, each, effect.guard)):
                self.set(each.var, each.value)
        changes = self._changes[effect.entity]
        self.formulas += [
            assigned(_after(each.var, changes), each.value)
            for each in run.side.behaviour.effects
            if each.step is effect.step and each.entity == effect.entity and each.guard is effect.guard
        ]
        if run.side.firing.channel.kind in ("state", "event"):
            parent = Var(effect.entity, f"{CONTEXT}parent_id")
            self.formulas.append(equals(_after(parent, changes), SOME_PARENT))

    def goes_with(self, run: ScenarioRun, effect: Effect, guard: Formula) -> bool:
        """Whether the run sets a state whenever that guard holds."""
        if effect.attribute != STATE or not effect.guard.firings & run.side.firing.bit:
            return False
        if effect.guard is guard:
            return True
        without = self.placed(run, guard & ~effect.guard)
        return self.graph.solver.conceivable(without) is NoWitness.IMPOSSIBLE

    def _placed(self, formula: Formula, firing: Firing, changes: Counter[str], since: float) -> Formula:
        def rename(var: Var) -> Var:
            if var.when == BEFORE:
                return _after(var, changes[var.entity] - 1)
            return _after(var, (self._changes if var.when >= since else changes)[var.entity])

        return Rewriter(rename, firing.bit or -1)(formula)

    def witness(self, behaviour: Behaviour, *more: Formula) -> Witness | None:
        """A situation in which all of it happens."""
        answer = self.graph.settle(behaviour, self.graph.solver.possible(*self.formulas, *more))
        return answer if isinstance(answer, Witness) else None


def _after(var: Var, changes: int) -> Var:
    return var.at(ANOTHER_TIME + changes if changes > 0 else NOW)


def is_sure(witness: Witness) -> bool:
    """Whether it assumes nothing, and asks nothing of how long ago something happened."""
    return not assumptions(witness) and not any(var.attribute in MOMENTS for var in witness.domains)


def timeline(witness: Witness, entries: Iterable[TimelineEntry]) -> Timeline:
    """The beats are in their order."""
    setting = [(var, values) for var, values in witness.domains.items() if var.when == NOW]
    return Timeline(tuple(entries), tuple(setting))


def delay_of(wait_steps: Iterable[WaitStep]) -> float | None:
    """How long these take, if they are all constant delays."""
    lengths = [wait_step.seconds if wait_step.until is None else None for wait_step in wait_steps]
    return None if None in lengths else sum(filter(None, lengths))


def delay_before(step: Step) -> float | None:
    """How long after its run's start a step comes, if that is known."""
    wait_steps = waits_of(step.pause)
    return None if wait_steps is None else delay_of(wait_steps)


def soonest(step: Step) -> float:
    """How long after its run's start a step comes at least, if nothing that it waits for happens."""
    return sum(wait_step.seconds or 0 for wait_step in waits_of(step.pause) or ())


def due_after(firing: Firing, step: Step) -> float:
    """As `soonest`, but from the change that sets the trigger's `for` going."""
    return (held(firing) or 0) + soonest(step)


def held(firing: Firing) -> float | None:
    """Its `for`, unless that is a template."""
    return None if isinstance(firing.hold, str) else firing.hold
