"""Which step of a run did something: from its trace while that is kept, and otherwise from its reading."""

from collections.abc import Iterable, Iterator
from math import inf
from typing import Any, NamedTuple

from homeassistant.components.trace.models import BaseTrace
from homeassistant.core import HomeAssistant

from ..engine.config.trace_paths import node_at
from ..engine.config.tree import parse
from ..engine.domains.states import CLOSED_STATES, domain_of
from ..engine.logic.formulas import STATE, Var
from ..engine.logic.values import DOWN, Values, canonical
from ..engine.model.behaviour import Step
from ..engine.model.home import Routine
from ..engine.templates.evaluate.symbols import Symbol
from ..load.live.call_effects import async_orders, async_targets_of
from ..load.live.traces import RunTrace, TraceStep, account, async_child, async_routine_by_key, key_of
from .check_result import CheckResult

_OPEN = Values(inverted=True)


class CallFrame(NamedTuple):
    """An automation or script on the way to a step."""

    routine: Routine
    path: str | None
    """None if it cannot be told which of several steps it was."""


class CandidateStep(NamedTuple):
    """A step that reaches the entity."""

    way: tuple[CallFrame, ...]
    value: Any
    """The state that it asks for."""


def _settled(entity_id: str) -> tuple[str, ...]:
    return CLOSED_STATES.get(domain_of(entity_id), ())[:2]


def contradicts(entity_id: str, asked: Any, state: str) -> bool:
    """Whether a command cannot have led to this state. One on the way, such as "opening", is no proof."""
    if state in DOWN:
        return True
    settled = _settled(entity_id) or (state,)
    if state not in settled or isinstance(asked, Symbol) or asked is _OPEN:
        return False
    return (
        canonical(state) not in asked if isinstance(asked, Values) else canonical(state) != canonical(asked)
    )


class StepLocator:
    """For one question, about the home as it is."""

    def __init__(self, hass: HomeAssistant, check_result: CheckResult) -> None:
        self._hass, self._outlook = hass, check_result

    def way(
        self,
        routine: Routine,
        trace: BaseTrace | None,
        entity_id: str,
        state: str | None = None,
        at: float = inf,
        *,
        commands: int = 1,
    ) -> tuple[CallFrame, ...] | None:
        """To the step that changed an entity. None if its steps ask for another state, or are too few."""
        told = account(trace) if trace else None
        if told:
            suspects = list(self._traced(routine, told, entity_id, at))
        else:
            suspects = list(self._read(routine, entity_id))
        ways = [
            each.way for each in suspects if state is None or not contradicts(entity_id, each.value, state)
        ]
        if suspects and (not ways or (told and len(suspects) < commands and state in _settled(entity_id))):
            return None
        return ways[-1] if told and ways else _common(routine, ways)

    def way_to_signal(self, routine: Routine, trace: BaseTrace | None) -> tuple[CallFrame, ...]:
        """To the step that fired an event, published a message or triggered an automation."""
        behaviour = self._outlook.behaviour(routine)
        steps = [signal.step for signal in behaviour.signals] if behaviour else []
        steps += [
            step for step in (behaviour.steps if behaviour else ()) if step.action == "automation.trigger"
        ]
        ways = [way for step in steps if (way := self._way_of(routine, step))]
        if trace:
            root = parse(routine.config)
            reached = {node_at(root, step.path).path for step in account(trace).steps}
            ways = [way for way in ways if way[0].path in reached]
        return _common(routine, ways)

    def _traced(self, routine: Routine, told: RunTrace, entity_id: str, at: float) -> Iterator[CandidateStep]:
        root = parse(told.config)
        read = list(self._read(routine, entity_id)) if told.config == routine.config else []
        for step in told.steps:
            if step.time > at or step.result.get("enabled") is False:
                continue
            here = CallFrame(routine, node_at(root, step.path).path)
            child = async_child(self._hass, step)
            if (
                child
                and child.context.id == told.context_id
                and (script := async_routine_by_key(self._hass, key_of(child)))
            ):
                inner = self._traced(script, account(child), entity_id, at)
                yield from (CandidateStep((here, *each.way), each.value) for each in inner)
            elif asked := self._asked(step, entity_id):
                yield CandidateStep((here,), asked[0])
            elif "result" not in step.result:
                yield from (each for each in read if each.way[0] == here)

    def _asked(self, step: TraceStep, entity_id: str) -> list[Any]:
        call, catalog = step.result.get("params"), self._outlook.catalog
        if not call or self._outlook.roots(entity_id).isdisjoint(async_targets_of(self._hass, catalog, call)):
            return []
        write = async_orders(self._hass, catalog, call).get(Var(entity_id))
        return [_OPEN if write is None or write.relative else write.value]

    def _read(self, routine: Routine, entity_id: str) -> Iterator[CandidateStep]:
        behaviour, roots = self._outlook.behaviour(routine), self._outlook.roots(entity_id)
        effects = [effect for effect in behaviour.effects if effect.entity in roots] if behaviour else []
        set_state = {effect.step for effect in effects if effect.attribute == STATE}
        for effect in effects:
            counts = effect.attribute == STATE or effect.step not in set_state
            if counts and (way := self._way_of(routine, effect.step)):
                yield CandidateStep(way, effect.value if effect.var == Var(entity_id) else _OPEN)

    def _way_of(self, routine: Routine, step: Step) -> tuple[CallFrame, ...]:
        """Empty for a step of another automation, which has a run of its own."""
        called = [self._outlook.catalog.routine(each) for each in step.via]
        if not all(each and each.is_script for each in called):
            return ()
        if not step.caller or not called:
            return (CallFrame(routine, step.location.path),)
        between = (CallFrame(each, None) for each in called[:-1] if each)
        return (
            CallFrame(routine, step.caller.path),
            *between,
            CallFrame(step.location.routine, step.location.path),
        )


def _common(routine: Routine, ways: list[tuple[CallFrame, ...]]) -> tuple[CallFrame, ...]:
    """As much as all the ways agree on."""
    found: list[CallFrame] = []
    for stages in zip(*ways, strict=False):
        if len({stage.routine.key for stage in stages}) > 1:
            break
        paths = {stage.path for stage in stages}
        found.append(CallFrame(stages[0].routine, paths.pop() if len(paths) == 1 else None))
    return tuple(found) or (CallFrame(routine, None),)


def places(way: Iterable[CallFrame]) -> tuple[tuple[str, str], ...]:
    """As a mark holds them."""
    return tuple((stage.routine.key, stage.path or "") for stage in way)
