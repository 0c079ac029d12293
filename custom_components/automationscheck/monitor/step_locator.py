"""Finds the step of a run that caused a change: from its trace if kept, and otherwise from its behaviour."""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from typing import Any, NamedTuple

from homeassistant.components.trace.models import BaseTrace
from homeassistant.core import HomeAssistant

from ..engine.config.trace_paths import node_at
from ..engine.config.tree import parse
from ..engine.domains.states import CLOSED_STATES, domain_of
from ..engine.logic.formulas import STATE, Var
from ..engine.logic.value_sets import DOWN, Values, canonical
from ..engine.model.behaviour import Step
from ..engine.model.home import Routine
from ..engine.model.trace import RunTrace
from ..engine.templates.evaluate.symbols import Symbol
from ..load.live.call_effects import async_call_effects, async_targets_of
from ..load.live.traces import async_child, async_routine_by_key, key_of, read_trace
from .check_result import CheckResult

_ANY_VALUE = Values(inverted=True)


class CallFrame(NamedTuple):
    """One automation or script in the call stack that leads to a step, with the position in it."""

    routine: Routine
    path: str | None
    """The path of the step, or None if it could be any of several."""


class CandidateStep(NamedTuple):
    """A step that commands the entity, and so may have caused its change."""

    stack: tuple[CallFrame, ...]
    value: Any
    """The state that the step requests."""


def settled_states(entity_id: str) -> tuple[str, ...]:
    """Return an entity's two resting states, such as open and closed, if its domain has fixed states."""
    return CLOSED_STATES.get(domain_of(entity_id), ())[:2]


def contradicts(entity_id: str, asked: Any, state: str) -> bool:
    """Whether requesting `asked` cannot have led to `state`. A passing state like "opening" is no proof."""
    if state in DOWN:
        return True
    settled = settled_states(entity_id) or (state,)
    if state not in settled or isinstance(asked, Symbol) or asked is _ANY_VALUE:
        return False
    actual = canonical(state)
    return actual not in asked if isinstance(asked, Values) else actual != canonical(asked)


class StepLocator:
    """Finds the steps of a run that changed an entity or sent a signal."""

    def __init__(self, hass: HomeAssistant, check_result: CheckResult) -> None:
        self._hass, self._result = hass, check_result

    def stack(
        self,
        routine: Routine,
        trace: BaseTrace | None,
        entity_id: str,
        state: str | None = None,
        at: float = inf,
        *,
        commands: int = 1,
    ) -> tuple[CallFrame, ...] | None:
        """Return the call stack of the step that changed an entity.

        The result is None if the run's steps request another state, or are fewer than `commands`.
        """
        run_trace = read_trace(trace) if trace else None
        if run_trace:
            steps = list(self._from_trace(routine, run_trace, entity_id, at))
        else:
            steps = list(self._from_behaviour(routine, entity_id))
        stacks = [each for each, value in steps if state is None or not contradicts(entity_id, value, state)]
        too_few = run_trace and len(steps) < commands and state in settled_states(entity_id)
        if steps and (not stacks or too_few):
            return None
        return stacks[-1] if run_trace and stacks else _common(routine, stacks)

    def signal_stack(self, routine: Routine, trace: BaseTrace | None) -> tuple[CallFrame, ...]:
        """Return the call stack of the step that fired an event, published to MQTT or ran an automation."""
        steps: list[Step] = []
        if behaviour := self._result.behaviour(routine):
            steps += (signal.step for signal in behaviour.signals)
            steps += (step for step in behaviour.steps if step.action == "automation.trigger")
        stacks = [stack for step in steps if (stack := self._stack_of(routine, step))]
        if trace:
            root = parse(routine.config)
            reached = {node_at(root, step.path).path for step in read_trace(trace).steps}
            stacks = [stack for stack in stacks if stack[0].path in reached]
        return _common(routine, stacks)

    def _from_trace(
        self, routine: Routine, run: RunTrace, entity_id: str, at: float
    ) -> Iterator[CandidateStep]:
        root = parse(run.config)
        read = list(self._from_behaviour(routine, entity_id)) if run.config == routine.config else []
        for step in run.steps:
            if step.time > at or step.result.get("enabled") is False:
                continue
            here = CallFrame(routine, node_at(root, step.path).path)
            child = async_child(self._hass, step)
            same_run = child and child.context.id == run.context_id
            if child and same_run and (script := async_routine_by_key(self._hass, key_of(child))):
                inner = self._from_trace(script, read_trace(child), entity_id, at)
                yield from (CandidateStep((here, *each.stack), each.value) for each in inner)
            elif (call := step.result.get("params")) and self._reaches(call, entity_id):
                write = async_call_effects(self._hass, self._result.catalog, call).get(Var(entity_id))
                yield CandidateStep((here,), _ANY_VALUE if write is None or write.relative else write.value)
            elif "result" not in step.result:
                yield from (each for each in read if each.stack[0] == here)

    def _reaches(self, call: Mapping[str, Any], entity_id: str) -> bool:
        targets = async_targets_of(self._hass, self._result.catalog, call)
        if call["domain"] == "scene" and call["service"] == "turn_on":
            # The check does not know what a snapshot holds, but the scene itself does.
            snapshots = (
                self._hass.states.get(each) for each in targets if not self._result.catalog.scene(each)
            )
            targets = [name for each in snapshots if each for name in each.attributes.get("entity_id", ())]
        return not self._result.roots(entity_id).isdisjoint(targets)

    def _from_behaviour(self, routine: Routine, entity_id: str) -> Iterator[CandidateStep]:
        behaviour, roots = self._result.behaviour(routine), self._result.roots(entity_id)
        effects = [effect for effect in behaviour.effects if effect.entity in roots] if behaviour else []
        set_state = {effect.step for effect in effects if effect.attribute == STATE}
        for effect in effects:
            counts = effect.attribute == STATE or effect.step not in set_state
            if counts and (stack := self._stack_of(routine, effect.step)):
                yield CandidateStep(stack, effect.value if effect.var == Var(entity_id) else _ANY_VALUE)
        for restore in (each for each in (behaviour.snapshots if behaviour else ()) if each.entities is None):
            scene = self._hass.states.get(restore.scene)
            holds_it = scene is None or not roots.isdisjoint(scene.attributes.get("entity_id", ()))
            if holds_it and (stack := self._stack_of(routine, restore.step)):
                yield CandidateStep(stack, _ANY_VALUE)

    def _stack_of(self, routine: Routine, step: Step) -> tuple[CallFrame, ...]:
        """Return a step's call stack. It is empty for a step of another automation, which has its own run."""
        called = [self._result.catalog.routine(each) for each in step.via]
        if not all(each and each.is_script for each in called):
            return ()
        path = step.location.path
        if not step.caller or not called:
            return (CallFrame(routine, path),)
        between = (CallFrame(each, None) for each in called[:-1] if each)
        return CallFrame(routine, step.caller.path), *between, CallFrame(step.location.routine, path)


def _common(routine: Routine, stacks: list[tuple[CallFrame, ...]]) -> tuple[CallFrame, ...]:
    """Return the outer frames on which all the call stacks agree."""
    found: list[CallFrame] = []
    for frames in zip(*stacks, strict=False):
        if len({frame.routine.key for frame in frames}) > 1:
            break
        paths = {frame.path for frame in frames}
        found.append(CallFrame(frames[0].routine, paths.pop() if len(paths) == 1 else None))
    return tuple(found) or (CallFrame(routine, None),)


def places(stack: Iterable[CallFrame] | None) -> tuple[tuple[str, str], ...]:
    """Return a call stack as pairs of routine key and path, for `Observation.places`."""
    return tuple((frame.routine.key, frame.path or "") for frame in stack or ())
