"""What changes one entity, and what reacts to it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..domains.states import domain_of
from ..logic.formulas import FALSE, TRUE, And, Formula, In, Junction, Var, any_of
from ..logic.solver import NoWitness
from ..model.arguments import Argument, Requirement, Value, listing, text
from ..model.behaviour import ANY_STATE, Behaviour, Channel, Effect, Firing, Signal, Step
from ..model.home import Home, Routine
from .circumstances import is_telling
from .graph import Graph

ENTRIES = 30
"""Entries in each part of an explanation."""
PHRASES = 5
"""Triggers, actions or stops on the way in one entry."""
# Past this many the solver is no longer asked, so only plainly impossible steps are left out.
_QUESTIONS = 2_000


class Some[T](NamedTuple):
    """The start of a list, and how much of it is left out."""

    items: tuple[T, ...] = ()
    more: int = 0


@dataclass(frozen=True, slots=True)
class Entry:
    """One way in which an automation, script or scene has to do with the entity."""

    entity_id: str
    when: Some[Argument] = field(default_factory=Some)
    """The triggers, any one of which is enough."""
    condition: Argument = None
    does: Some[Argument] = field(default_factory=Some)
    via: tuple[str, ...] = ()
    """The scripts, scenes and groups on the way."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """An entity's neighbours in the graph."""

    changed_by: Some[Entry]
    follows: Some[str]
    """The entities from which a group or template entity gets its state."""
    starts: Some[Entry]
    tested_by: Some[str]
    """The automations and scripts whose conditions read it."""
    unresolved: int
    """Steps in the home whose target is unknown, and so may be this entity."""
    skipped: int
    called: Mapping[Routine, tuple[Routine, ...]]
    """As in `Report`."""


def explain(graph: Graph, home: Home, entity_id: str, skipped: int) -> Explanation:
    """`skipped` is the number of automations and scripts that are not in the graph."""
    explainer = _Explainer(graph, entity_id)
    definition = graph.definitions.get(entity_id)
    return Explanation(
        explainer.changed_by(home),
        _some(sorted(definition.sources) if definition else (), ENTRIES),
        explainer.starts(),
        _some(explainer.tested_by(), ENTRIES),
        unresolved=sum(behaviour.unresolved for behaviour in graph.automations),
        skipped=skipped + len(graph.searches.unfinished),
        called=graph.called,
    )


def _some[T](items: Iterable[T], limit: int = PHRASES) -> Some[T]:
    unique = tuple(dict.fromkeys(items))
    return Some(unique[:limit], max(len(unique) - limit, 0))


class _Explainer:
    def __init__(self, graph: Graph, entity_id: str) -> None:
        self.graph, self.entity_id = graph, entity_id
        self._questions = 0

    def changed_by(self, home: Home) -> Some[Entry]:
        """Automations first, then the scripts and scenes that can also be run by hand."""
        behaviours = self.graph.behaviours
        return _some(
            [*(entry for behaviour in behaviours for entry in self._changes(behaviour)), *self._scenes(home)],
            ENTRIES,
        )

    def starts(self) -> Some[Entry]:
        heard: dict[Behaviour, list[Firing]] = {}
        for behaviour, firing in self.graph.hearers(Channel("state", self.entity_id)):
            heard.setdefault(behaviour, []).append(firing)
        # A trigger on every entity says least about this one.
        behaviours = sorted(
            heard, key=lambda behaviour: all(firing.channel == ANY_STATE for firing in heard[behaviour])
        )
        return _some(
            (entry for behaviour in behaviours for entry in self._reactions(behaviour, heard[behaviour])),
            ENTRIES,
        )

    def tested_by(self) -> Iterator[str]:
        for behaviour in self.graph.behaviours:
            for branch in behaviour.branches:
                if any(var.entity == self.entity_id for var in branch.test.reads):
                    yield branch.location.routine.entity_id

    def _changes(self, behaviour: Behaviour) -> Iterator[Entry]:
        """One entry for each step and condition, with all the triggers that lead there."""
        self.graph.budget.spend()
        ways: dict[tuple[Step | None, Formula, tuple[str, ...]], list[Argument]] = {}
        for step, guard, via, action in self._touches(behaviour):
            ways.setdefault((step, guard, via[:PHRASES]), []).append(action)
        for (step, guard, via), actions in ways.items():
            triggers: dict[Argument, list[Argument]] = {}
            if domain_of(behaviour.routine.entity_id) == "script":
                triggers[self._condition(behaviour, guard)] = [text("script_is_run")]
            for firing in behaviour.firings:
                if (seen := self._given(behaviour, firing, guard)) is not FALSE:
                    condition = self._condition(behaviour, seen, firing.test)
                    triggers.setdefault(condition, []).append(firing)
            does = _some(_timed(step, action) for action in actions)
            for condition, when in triggers.items():
                yield Entry(behaviour.routine.entity_id, _some(when), condition, does, via)

    def _touches(
        self, behaviour: Behaviour
    ) -> Iterator[tuple[Step | None, Formula, tuple[str, ...], Argument]]:
        """The steps that set the entity, pass through it or, for a script or automation, run it."""
        entity_id = self.entity_id
        domain = domain_of(entity_id)
        for effect in behaviour.effects:
            step, through = effect.step, effect.through
            # A step without a path is the bookkeeping that comes with every run.
            if entity_id not in (effect.entity, through) or not step.location.path or domain == "script":
                continue
            if domain == "scene":
                yield step, step.guard, step.via, text("deed_activates_it")
            else:
                via = (*step.via, through) if through and through != entity_id else step.via
                yield step, effect.guard, via, effect
        # A call leaves no step of its own, but the steps inside it show when it comes to something.
        calls: dict[tuple[str, ...], list[Step]] = {}
        for step in behaviour.steps:
            if entity_id in step.via:
                calls.setdefault(step.via[: step.via.index(entity_id)], []).append(step)
        for via, steps in calls.items():
            yield None, any_of(dict.fromkeys(step.guard for step in steps)), via, text("deed_runs_it")

    def _scenes(self, home: Home) -> Iterator[Entry]:
        var = Var(self.entity_id)
        for scene, states in sorted(home.scenes.items()):
            if self.entity_id in states:
                does = text("deed_sets", what=var, value=Value(var, states[self.entity_id]["state"]))
                yield Entry(scene, _some([text("scene_is_activated")]), does=_some([does]))

    def _reactions(self, behaviour: Behaviour, firings: Sequence[Firing]) -> Iterator[Entry]:
        """One entry for each trigger, unless they come to the same."""
        triggers: dict[tuple[Argument, Some[Argument], tuple[str, ...]], list[Argument]] = {}
        for firing in firings:
            gate = self._given(behaviour, firing, behaviour.gate)
            does = _some(() if gate is FALSE else self._deeds(behaviour, firing))
            condition = None if gate is FALSE else self._condition(behaviour, gate, firing.test)
            via: tuple[str, ...] = (firing.through,) if firing.through else ()
            triggers.setdefault((condition, does, via), []).append(firing)
        for (condition, does, via), when in triggers.items():
            yield Entry(behaviour.routine.entity_id, _some(when), condition, does, via)

    def _deeds(self, behaviour: Behaviour, firing: Firing) -> Iterator[Argument]:
        """What a run can do, in the order of its steps."""
        actions: dict[Step, list[Effect | Signal]] = {}
        for action in behaviour.actions:
            if isinstance(action, Signal) or domain_of(action.entity) != "script":
                actions.setdefault(action.step, []).append(action)
        for step in behaviour.steps:
            if self._given(behaviour, firing, step.guard) is FALSE:
                continue
            if step not in actions:
                yield _timed(step, step)
            for action in actions.get(step, ()):
                if action.guard is step.guard or self._given(behaviour, firing, action.guard) is not FALSE:
                    yield _timed(step, action)

    def _given(self, behaviour: Behaviour, firing: Firing, guard: Formula) -> Formula:
        """The guard once this trigger has fired; FALSE if it cannot hold then."""
        seen = behaviour.timed_view(firing)(guard)
        return FALSE if seen is not TRUE and self._excluded(firing.test, seen) else seen

    def _excluded(self, *formulas: Formula) -> bool:
        """Whether they are known not to hold together."""
        if FALSE in formulas:
            return True
        self._questions += 1
        return self._questions <= _QUESTIONS and (
            self.graph.situations.conceivable(*formulas) is NoWitness.IMPOSSIBLE
        )

    def _condition(self, behaviour: Behaviour, guard: Formula, known: Formula = TRUE) -> Argument:
        """The short parts of a guard, without those that the trigger or the other parts imply."""
        if guard is TRUE:
            return None
        every = guard.parts if isinstance(guard, And) else (guard,)
        parts = [part for part in every if _is_short(part)][: 2 * PHRASES]
        complete = len(parts) == len(every)
        for part in parts.copy():
            others = [other for other in parts if other is not part]
            if self._excluded(known, *others, ~part):
                parts = others
        telling = [part for part in parts if not isinstance(part, In) or is_telling(part)]
        shown = [Requirement(part, behaviour.triggers) for part in telling[:PHRASES]]
        if not complete or len(shown) < len(telling):
            return listing(
                [*map(_bracketed, shown), text("further_conditions" if shown else "its_conditions")]
            )
        return listing(map(_bracketed, shown) if len(shown) > 1 else shown) if shown else None


def _bracketed(requirement: Requirement) -> Argument:
    return text("bracketed", text=requirement) if isinstance(requirement.formula, Junction) else requirement


def _is_short(formula: Formula, depth: int = 2) -> bool:
    """The parts of longer or deeper formulas are only counted."""
    if not isinstance(formula, Junction):
        return True
    return depth > 0 and len(formula.atoms) <= PHRASES and all(_is_short(p, depth - 1) for p in formula.parts)


def _timed(step: Step | None, deed: Argument) -> Argument:
    return text("deed_after_a_wait", deed=deed) if step and step.late is TRUE else deed
