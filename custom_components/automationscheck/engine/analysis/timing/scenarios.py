"""Builds sequences of events, and asks the solver whether they can happen in an otherwise quiet home."""

from collections import Counter
from collections.abc import Iterable
from math import inf
from typing import Any, NamedTuple

from ...domains.states import is_helper
from ...logic.formulas import BEFORE, NOW, STATE, Formula, Rewriter, Var, equals
from ...logic.solver import NoWitness, Witness
from ...logic.special_variables import CONTEXT, EVENT, MOMENTS, SOME_PARENT
from ...model.behaviour import Behaviour, Effect, Firing, Pause, Step, WaitStep, waits_of
from ...model.findings import Timeline, TimelineEntry
from ..graph import Graph
from ..pairs.shared_triggers import ANOTHER_TIME, TriggeredRun, assigned
from ..witness_conditions import assumptions


class ScenarioRun(NamedTuple):
    """A run that has started within a scenario."""

    triggered: TriggeredRun
    changes: Counter[str]
    """How often each entity had changed when the run started."""


class ScenarioBuilder:
    """Collects the formulas for a sequence of events. Each change moves an entity to a new time."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.formulas: list[Formula] = []
        self._changes: Counter[str] = Counter()

    def fire(self, firing: Firing) -> None:
        """Add a change or event that fires a trigger or ends a wait."""
        self._changes[firing.channel.name if firing.channel.kind == "state" else EVENT] += 1
        self.formulas.append(self._placed(firing.test, firing, self._changes, inf))

    def start(self, triggered: TriggeredRun) -> ScenarioRun:
        """Add a change or event that fires the run's trigger, and start the run."""
        self.fire(triggered.firing)
        return self.run(triggered)

    def hear(self, triggered: TriggeredRun) -> ScenarioRun:
        """Require that the latest change fires the run's trigger, and start the run."""
        self.formulas.append(self._placed(triggered.firing.test, triggered.firing, self._changes, inf))
        return self.run(triggered)

    def run(self, triggered: TriggeredRun) -> ScenarioRun:
        """Start a run, and require that no earlier step of the scenario switched its automation off."""
        if changes := self._changes[entity_id := triggered.behaviour.routine.entity_id]:
            self.formulas.append(equals(_after(Var(entity_id), changes), "on"))
        return ScenarioRun(triggered, Counter(self._changes))

    def require(self, run: ScenarioRun, guard: Formula, pause: Pause | None = None) -> Formula:
        """Require that a guard of the run holds. What it reads after `pause` has the latest values."""
        self.formulas.append(placed := self.placed(run, guard, pause))
        return placed

    def forbid(self, triggered: TriggeredRun, guard: Formula) -> None:
        """Require that the latest change does not both fire this run's trigger and pass the guard."""
        firing = triggered.firing
        self.formulas.append(~self._placed(firing.test & guard, firing, self._changes, inf))

    def placed(self, run: ScenarioRun, guard: Formula, pause: Pause | None = None) -> Formula:
        """Return a guard with its variables moved to the times the run reads them, without requiring it."""
        return self._placed(guard, run.triggered.firing, run.changes, pause.since if pause else inf)

    def set(self, var: Var, value: Any) -> None:
        """Add a change of a variable to the given value."""
        self._changes[var.entity] += 1
        self.formulas.append(assigned(_after(var, self._changes[var.entity]), value))

    def perform(self, run: ScenarioRun, effect: Effect) -> Formula:
        """Require that the run reaches an effect without waiting, apply the effect, and return its guard."""
        guard = self.require(run, effect.guard & ~effect.step.late)
        self.apply(run, effect)
        return guard

    def apply(self, run: ScenarioRun, effect: Effect) -> None:
        """Add an effect's change, and the changes to helpers that always come with it."""
        for each in run.triggered.behaviour.effects:
            together = each.step.pause is effect.step.pause and is_helper(each.entity)
            if each is effect or (together and self.goes_with(run, each, effect.guard)):
                self.set(each.var, each.value)
        changes = self._changes[effect.entity]
        self.formulas += [
            assigned(_after(each.var, changes), each.value)
            for each in run.triggered.behaviour.effects
            if each.step is effect.step and each.entity == effect.entity and each.guard is effect.guard
        ]
        if run.triggered.firing.channel.kind in ("state", "event"):
            parent = Var(effect.entity, f"{CONTEXT}parent_id")
            self.formulas.append(equals(_after(parent, changes), SOME_PARENT))

    def goes_with(self, run: ScenarioRun, effect: Effect, guard: Formula) -> bool:
        """Whether the effect sets a state, and happens in the run whenever the guard holds."""
        if effect.attribute != STATE or not effect.guard.firings & run.triggered.firing.bit:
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
        """Return a situation in which the whole scenario happens, or None if none is found."""
        answer = self.graph.settle(behaviour, self.graph.solver.possible(*self.formulas, *more))
        return answer if isinstance(answer, Witness) else None


def _after(var: Var, changes: int) -> Var:
    return var.at(ANOTHER_TIME + changes if changes > 0 else NOW)


def is_sure(witness: Witness) -> bool:
    """Whether a witness assumes no unreadable test, and no timestamp such as `last_changed`."""
    return not assumptions(witness) and not any(var.attribute in MOMENTS for var in witness.domains)


def timeline(witness: Witness, entries: Iterable[TimelineEntry]) -> Timeline:
    """Build a timeline from entries in order, with the starting state that the witness gives."""
    setting = [(var, values) for var, values in witness.domains.items() if var.when == NOW]
    return Timeline(tuple(entries), tuple(setting))


def delay_of(wait_steps: Iterable[WaitStep]) -> float | None:
    """Return the total seconds of these waits, or None unless all are constant delays."""
    lengths = [wait_step.seconds if wait_step.until is None else None for wait_step in wait_steps]
    return None if None in lengths else sum(filter(None, lengths))


def delay_before(step: Step) -> float | None:
    """Return the seconds from the start of a run to a step, or None if that is not known."""
    wait_steps = waits_of(step.pause)
    return None if wait_steps is None else delay_of(wait_steps)


def soonest(step: Step) -> float:
    """Return the least seconds from the start of a run to a step, if nothing that it awaits happens."""
    return sum(wait_step.seconds or 0 for wait_step in waits_of(step.pause) or ())


def due_after(firing: Firing, step: Step) -> float:
    """Return the least seconds from a state change to a step, including the trigger's `for` time."""
    return (for_seconds(firing) or 0) + soonest(step)


def for_seconds(firing: Firing) -> float | None:
    """Return a trigger's `for` time in seconds, or None if it is a template."""
    return None if isinstance(firing.hold, str) else firing.hold
