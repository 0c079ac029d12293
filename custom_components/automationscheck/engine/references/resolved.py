"""Finds in the behaviours which steps change an entity, what it triggers, and which conditions test it."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile

from ..analysis.graph import Graph
from ..config.tree import parse
from ..domains.states import domain_of
from ..logic.formulas import FALSE, STATE, TRUE, Formula, any_of
from ..logic.solver import NoWitness
from ..logic.value_sets import DOWN
from ..model.behaviour import (
    ANY_STATE,
    Behaviour,
    Channel,
    Effect,
    Firing,
    PathCondition,
    Signal,
    Step,
    path_conditions,
)
from ..model.location import Location
from ..model.messages import Argument, text
from .model import Usage

# The most solver queries. After that, only plainly impossible steps are left out.
_QUESTIONS = 2_000
_CONDITIONS = 5

type _Change = tuple[Step, tuple[str, ...], Argument]


class ResolvedReferences:
    """Finds the uses of one entity in behaviours, also through areas, groups, scripts and variables."""

    def __init__(self, graph: Graph, entity_id: str, groups: set[str]) -> None:
        """Prepare the search. `groups` are the groups that contain the entity, at any depth."""
        self._graph, self._entity_id, self._groups = graph, entity_id, groups
        source_switch = graph.catalog[entity_id].switch_as_x
        self._switch = source_switch.switch if source_switch else None
        self._leaves = set(graph.catalog.leaves(entity_id))
        self._questions = 0

    def changes(self, behaviour: Behaviour) -> Iterator[Usage]:
        """Yield a usage for each step that changes the entity, with its triggers and conditions."""
        self._graph.budget.spend()
        by_step: dict[tuple[Step, tuple[str, ...]], list[Argument]] = {}
        for step, via, does in self._changing_steps(behaviour):
            by_step.setdefault((step, via), []).append(does)
        for (step, via), done in by_step.items():
            # A templated target can reach this entity on some of the step's triggers only.
            guard = any_of(each.guard if isinstance(each, Effect) else step.guard for each in done)
            actions = [_timed(step, each) for each in done]
            triggers: dict[tuple[Argument, ...], list[Argument]] = {}
            if behaviour.routine.is_script:
                triggers[self._conditions_of(behaviour, None, step)] = [text("script_is_run")]
            for firing in behaviour.firings:
                if self._can_hold(behaviour, firing, guard):
                    triggers.setdefault(self._conditions_of(behaviour, firing, step), []).append(firing)
            path = (step.caller or step.location).path
            for conditions, when in triggers.items():
                yield Usage(behaviour.routine.entity_id, path, tuple(actions), tuple(when), conditions, via)

    def _changing_steps(self, behaviour: Behaviour) -> Iterator[_Change]:
        """Yield the steps that set the entity, act through it, or run it if it is a script or automation."""
        entity_id, domain = self._entity_id, domain_of(self._entity_id)
        for effect in filter(_is_written, behaviour.effects) if domain != "script" else ():
            step, target = effect.step, effect.target.id if effect.target else None
            passing = [each for each in (target, effect.through) if each and "." in each]
            as_member = effect.entity in self._leaves and not self._groups.isdisjoint(passing)
            is_named = entity_id in (effect.entity, effect.switch_as_x, *passing)
            if domain == "scene" and entity_id in (effect.entity, effect.through):
                yield step, step.via, text("deed_activates_it")
            elif as_member or is_named or effect.entity == self._switch:
                via = dict.fromkeys(each for each in passing if each != entity_id)
                yield step, (*step.via, *via), effect
        # A call leaves no step of its own, but the first step inside it shows the way there.
        calls: dict[object, Step] = {}
        for step in (each for each in behaviour.steps if entity_id in each.via):
            calls.setdefault((step.caller, step.via[: step.via.index(entity_id)]), step)
        for step in calls.values():
            yield _call_of(step, entity_id), step.via[: step.via.index(entity_id)], text("deed_runs_it")

    def reactions(self, *, only_its_own: bool = False) -> Iterator[Usage]:
        """Yield a usage for each trigger that the entity fires, or that names it, with what the run does."""
        heard: dict[Behaviour, list[Firing]] = {}
        for source in filter(None, (self._entity_id, self._switch)):
            for behaviour, firing in self._graph.listeners_on(Channel("state", source)):
                if only_its_own and firing.channel == ANY_STATE:
                    continue
                own = heard.setdefault(behaviour, [])
                own += [] if any(each.bit == firing.bit for each in own) else [firing]
        # Triggers on any state change come last, since they say least about this entity.
        for behaviour in sorted(heard, key=lambda each: all(f.channel == ANY_STATE for f in heard[each])):
            gate = next((each.way for each in behaviour.branches if each.location.path == "conditions"), None)
            for firing in heard[behaviour]:
                runs = self._can_hold(behaviour, firing, behaviour.gate)
                yield Usage(
                    behaviour.routine.entity_id,
                    behaviour.location(firing).path,
                    tuple(self._run_actions(behaviour, firing)) if runs else (),
                    (firing,),
                    self._conditions(behaviour, firing, path_conditions(gate)) if runs else (),
                    (firing.through,) if firing.through else (),
                )

    def tests(self, behaviour: Behaviour, derived: set[str]) -> Iterator[Usage]:
        """Yield a usage for each condition that reads the entity, or an entity derived from it."""
        for branch in behaviour.branches:
            read = {var.entity for var in branch.test.reads} & {self._entity_id, *derived}
            if read and branch.location.routine is behaviour.routine:
                via = () if self._entity_id in read else tuple(sorted(read))
                yield Usage(behaviour.routine.entity_id, branch.location.path, (text("use_tests"),), via=via)

    def _run_actions(self, behaviour: Behaviour, firing: Firing) -> Iterator[Argument]:
        """Yield what a run started by this firing can do, in the order of its steps."""
        actions: dict[Step, list[Effect | Signal]] = {}
        for action in behaviour.actions:
            if isinstance(action, Signal) or (domain_of(action.entity) != "script" and _is_written(action)):
                actions.setdefault(action.step, []).append(action)
        for step in behaviour.steps:
            if not step.location.path or not self._can_hold(behaviour, firing, step.guard):
                continue
            # A name that is built from a state also has a form for a state that is missing.
            if step not in actions and not (isinstance(step.action, str) and step.action.endswith(DOWN)):
                yield _timed(step, step)
            for action in actions.get(step, ()):
                if action.guard is step.guard or self._can_hold(behaviour, firing, action.guard):
                    yield _timed(step, action)

    def _conditions_of(self, behaviour: Behaviour, firing: Firing | None, step: Step) -> tuple[Argument, ...]:
        """Return the conditions for reaching a step, including that no earlier branch stopped the run."""
        way = path_conditions(step.way)
        conditions = self._conditions(behaviour, firing, way)
        if step.guard is TRUE or not any(map(_follows_a_stop, filter(None, (step.caller, step.location)))):
            return conditions
        view = behaviour.timed_view(firing) if firing else lambda test: test
        given = [*([firing.test] if firing else []), *(view(each.test) for each in way)]
        is_implied = self._excluded(*given, ~view(step.guard))
        return conditions if is_implied else (*conditions, text("no_earlier_stop"))

    def _can_hold(self, behaviour: Behaviour, firing: Firing, guard: Formula) -> bool:
        seen = behaviour.timed_view(firing)(guard)
        return seen is TRUE or not self._excluded(firing.test, seen)

    def _excluded(self, *formulas: Formula) -> bool:
        """Whether the formulas are known to be impossible together."""
        if FALSE in formulas:
            return True
        self._questions += 1
        answer = self._graph.solver.conceivable(*formulas) if self._questions <= _QUESTIONS else None
        return answer is NoWitness.IMPOSSIBLE

    def _conditions(
        self, behaviour: Behaviour, firing: Firing | None, way: Iterable[PathCondition]
    ) -> tuple[Argument, ...]:
        """Return the conditions as written, without those that the trigger or the chosen option implies."""
        view = behaviour.timed_view(firing) if firing else lambda test: test
        tests = {each: test for each in way if (test := view(each.test)) is not TRUE}
        given = [firing.test] if firing else []
        holding = [test for each, test in tests.items() if each.clause.holds]
        own = [each for each in tests if not each.clause.routine.blueprint]
        needed = [
            each.clause
            for each in own
            if not self._excluded(*given, *(() if each.clause.holds else holding), ~tests[each])
        ]
        if len(own) == len(tests) and len(needed) <= _CONDITIONS:
            return tuple(needed)
        return (*needed[:_CONDITIONS], text("further_conditions" if needed else "its_conditions"))


def _follows_a_stop(place: Location) -> bool:
    earlier = takewhile(lambda node: node.path != place.path, parse(place.routine.config).walk())
    return any(node.kind == "stop" for node in earlier)


def _is_written(effect: Effect) -> bool:
    """Whether the user wrote this effect, unlike an implied one such as a colour mode or toggled position."""
    implied = effect.attribute == "tint" or (effect.toggles and effect.attribute != STATE)
    return bool(effect.step.location.path) and not implied


def _call_of(inner: Step, called: str) -> Step:
    """Return the step that calls a routine: an inner step without the inner conditions and waits."""
    way = inner.way
    while way and way.clause.routine.entity_id in inner.via[inner.via.index(called) :]:
        way = way.before
    return replace(inner, way=way, late=FALSE)


def _timed(step: Step, does: Argument) -> Argument:
    return text("deed_after_a_wait", deed=does) if step.late is TRUE else does
