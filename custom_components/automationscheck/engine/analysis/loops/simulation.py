"""Simulates one change from outside, and all the runs that follow from it without a wait."""

from collections import deque
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from ...domains.states import is_helper
from ...logic.formulas import FALSE, STATE
from ...logic.special_variables import (
    CONTEXT,
    JUST_NOW,
    LAST_CHANGED,
    LAST_TRIGGERED,
    LAST_UPDATED,
    SOME_PARENT,
    context_of,
)
from ...logic.value_sets import Values
from ...model.behaviour import Behaviour, Channel, Effect, Firing, Signal, Step, step_of
from ...templates.evaluate.symbols import Ref, Symbol, Unknown, unknown
from .scope import LoopScope, OutsideChange
from .state import ChoiceEnumerator, SimulatedEvent, SimulatedState, StateView, Truth, UniqueValue

_GUESSES = 3
# A chain is endless once it has gone round this often, with a margin for getting going.
_ROUNDS, _DEPTH_MARGIN = 8, 24
# Runs that multiply are endless sooner: one round and a few more links deep, and this many more in all.
_MULTIPLYING_DEPTH, _MULTIPLYING_RUNS = 5, 200
# A state that comes twice may be the tail of the first change passing through.
_RECURRENCES = 3
_QUEUED_PER_OPERATION = 4
RUNS_PER_OPERATION = 8
"""The number of runs that count as one operation when a chain is followed back, which is cheap."""
ONE_AT_A_TIME = ("single", "queued")
"""The modes in which no second run starts while the first is waiting."""
_JUST_CHANGED = {LAST_CHANGED: JUST_NOW, LAST_UPDATED: JUST_NOW}
_UNREAD = unknown("state_changed")


class ChangeCause(NamedTuple):
    """The run and the action that caused a simulated event."""

    run: SimulatedRun
    action: Effect | Signal
    assumed: bool


@dataclass(slots=True, eq=False)
class SimulatedRun:
    """One run of an automation that was triggered in the simulation and passed its conditions."""

    behaviour: Behaviour
    firing: Firing
    view: StateView
    cause: ChangeCause | None
    assumed: bool
    """Whether the run's start depends on a test that could not be read."""
    depth: int
    changed: list[Effect] = field(default_factory=list)
    blocked: frozenset[str] = frozenset()
    """The scripts that are still busy with an earlier call, and so drop or queue this run's call."""

    @property
    def link(self) -> tuple[Effect | Signal | None, Firing]:
        """The action that started the run, if any, and the firing that heard it."""
        return self.cause.action if self.cause else None, self.firing

    def lineage(self) -> Iterator[SimulatedRun]:
        """Yield this run, the run that started it, and so on back to the first."""
        run: SimulatedRun | None = self
        while run:
            yield run
            run = run.cause.run if run.cause else None

    def does(self, action: Effect | Signal | Step) -> Truth:
        """Whether the run takes an action without waiting first."""
        step = step_of(action)
        truth = self.view.holds(action.guard) if self.blocked.isdisjoint(step.via) else Truth.NO
        return min(truth, self.view.holds(~step.late)) if truth and step.late is not FALSE else truth


class SimulatedCommand(NamedTuple):
    """The values that one step sends to one entity."""

    entity: str
    values: tuple[tuple[Effect, Hashable], ...]
    run: SimulatedRun
    assumed: bool


class LoopRun:
    """One simulation. Helpers change at once; devices report one by one, after all else has settled."""

    def __init__(self, scope: LoopScope, choices: ChoiceEnumerator) -> None:
        self.scope, self.choices = scope, choices
        self.state = SimulatedState(scope, choices)
        self.runs: list[SimulatedRun] = []
        self.echoes: list[tuple[ChangeCause, SimulatedRun]] = []
        """Commands that changed nothing, each with the earlier run that a change would have repeated."""
        self.assumed_rounds: list[SimulatedRun] = []
        """The runs at which chains were cut off that rest on an unreadable test and keep coming round."""
        self.endless = False
        self.repeating = False
        """Whether the whole state came round again, which proves that it never ends."""
        self._events: deque[tuple[SimulatedEvent, ChangeCause | None]] = deque()
        self._sent: deque[SimulatedCommand] = deque()
        self._busy: set[Behaviour] = set()
        self._busy_scripts: set[str] = set()
        self._guessed: list[bool] = []
        self.returned = False
        """Whether a command came back to what an earlier run of its chain listens to."""
        self.state.initial |= {(behaviour.routine.entity_id, STATE): "on" for behaviour in scope.actions}

    def perform(self, start: OutsideChange, *, twice: bool = False) -> None:
        """Simulate an outside change. With `twice`, the entity changes again before any device answers."""
        for _ in range(1 + twice):
            event = self._from_outside(start)
            if event is None:
                return
            self._dispatch(event, None, start.hold)
            if twice:
                self._continue(devices=False)
        self._continue(devices=True)

    def _from_outside(self, start: OutsideChange) -> SimulatedEvent | None:
        state, (kind, entity_id) = self.state, start.channel
        if kind == "state":
            key = (entity_id, start.attribute)
            values = self.scope.candidates(key)
            # The first value is the resting one, so a change to it comes last.
            if not values or state.has(key, new := self.choices.pick([*values[1:], values[0]])):
                return None
            state.time += 1
            state.set(key, new)
            self._set_metadata(entity_id, {} if start.hold else _JUST_CHANGED)
        return SimulatedEvent(start.channel, state.time)

    def _continue(self, *, devices: bool) -> None:
        seen: dict[Hashable, int] = {}
        while not self.endless and (self._events or (devices and self._sent)):
            self.choices.spend(1 + (len(self._sent) + len(self._events)) // _QUEUED_PER_OPERATION)
            if self._events:
                self._dispatch(*self._events.popleft())
            else:
                self._apply(self._sent.popleft())
            if not self.runs or (depth := self.runs[-1].depth) < 2 or not (self._events or self._sent):
                continue
            events = tuple(cause and cause.action for _, cause in self._events)
            sent = (each for command in self._sent for each in command.values)
            pending = tuple((each, None if isinstance(value, UniqueValue) else value) for each, value in sent)
            moment = (self.state.fingerprint, len(self._busy), events, pending)
            seen[moment] = seen.get(moment, 0) + 1
            self.repeating = seen[moment] >= _RECURRENCES
            self.endless = self.repeating or self._runs_away(depth)

    def _runs_away(self, depth: int) -> bool:
        """Whether the chain of runs is so long that it counts as endless, though no state has recurred."""
        one_round = len(self.scope.actions)
        many_rounds = _ROUNDS * one_round
        many_runs = len(self.runs) > many_rounds + _MULTIPLYING_RUNS
        return (many_runs and depth > one_round + _MULTIPLYING_DEPTH) or depth > many_rounds + _DEPTH_MARGIN

    def _dispatch(self, event: SimulatedEvent, cause: ChangeCause | None, hold: float | str = 0) -> None:
        state = self.state
        seen = StateView(state, event, event.time)
        for behaviour, firing in self.scope.listeners_on(event.channel):
            self.choices.spend()
            if firing.hold != hold or not self._can_start(behaviour, event.time):
                continue
            if fires := seen.holds(firing.test):
                view = StateView(state, event, state.time, firing.bit)
                if passes := view.holds(behaviour.gate):
                    assumed = Truth.ASSUMED in (fires, passes) or bool(cause and cause.assumed)
                    depth = cause.run.depth + 1 if cause else 1
                    run = SimulatedRun(behaviour, firing, view, cause, assumed, depth)
                    if assumed and self._keeps_coming_round(run):
                        self.assumed_rounds.append(run)  # More rounds would prove no more.
                    else:
                        self._run(run)

    def _keeps_coming_round(self, run: SimulatedRun) -> bool:
        """Whether the same action has started this run again and again, in the chain that led to it."""
        self.choices.spend(run.depth // RUNS_PER_OPERATION)
        return sum(each.link == run.link for each in run.lineage()) >= _RECURRENCES

    def _can_start(self, behaviour: Behaviour, time: int) -> bool:
        history = self.state.history.get((behaviour.routine.entity_id, STATE))
        is_off = history is not None and [value for since, value in history if since <= time][-1:] == ["off"]
        return not is_off and behaviour not in self._busy

    def _run(self, run: SimulatedRun) -> None:
        self.runs.append(run)
        actions = self.scope.actions[run.behaviour]
        self.choices.spend(len(actions))
        run.blocked = frozenset(self._busy_scripts)
        done = [(action, truth is Truth.ASSUMED) for action in actions if (truth := run.does(action))]
        waits = run.view.holds(run.behaviour.waits)
        lingering = [script for script, guard in run.behaviour.lingering if run.view.holds(guard)]
        self.state.time += 1
        if waits:
            self._set_metadata(run.behaviour.routine.entity_id, {"current": 1})
            if run.behaviour.mode in ONE_AT_A_TIME:
                self._busy.add(run.behaviour)
        for script in lingering:
            self._set_metadata(script.entity_id, {STATE: "on", "current": 1})
            if script.config.get("mode", "single") in ONE_AT_A_TIME:
                self._busy_scripts.add(script.entity_id)
        if LAST_TRIGGERED in self.scope.attributes:
            called = (each for action, _ in done for each in action.step.via)
            for entity_id in {run.behaviour.routine.entity_id, *called}:
                self._set_metadata(entity_id, {LAST_TRIGGERED: JUST_NOW})
        for _, group in groupby(done, lambda each: (each[0].step, each[0].channel)):
            self._issue(run, list(group))

    def _issue(self, run: SimulatedRun, actions: list[tuple[Effect | Signal, bool]]) -> None:
        values: list[tuple[Effect, Hashable]] = []
        assumed = any(doubt for _, doubt in actions)
        for action, _ in actions:
            if isinstance(action, Signal):
                data = {path: run.view.value(value) for path, value in action.data.items()}
                event = SimulatedEvent(action.channel, self.state.time, data | {"context.user_id": None})
                self._events.append((event, ChangeCause(run, action, assumed)))
                continue
            key, value = action.var[:2], action.value
            if isinstance(value, Values):
                old = self.state.get(key, self.state.time)
                fitting = [each for each in self.scope.candidates(key) if each in value] or value.samples(1)
                value = old if old in value else self.choices.pick(fitting)
            elif isinstance(value := run.view.value(value), Unknown) and value.volatile:
                value = UniqueValue(self.state.time)
            elif isinstance(value, Symbol):
                value, assumed = self.choices.pick(self.scope.candidates(key)), True
            values.append((action, value))
        if values:
            command = SimulatedCommand(values[0][0].entity, tuple(values), run, assumed)
            if is_helper(command.entity):
                for each in values:
                    self._apply(command._replace(values=(each,)))
            else:
                self._sent.append(command)

    def _apply(self, command: SimulatedCommand) -> None:
        state, entity_id = self.state, command.entity
        changes = [(effect, value) for effect, value in command.values if self._changes(effect, value)]
        state.time += 1
        author = context_of(command.run.behaviour.routine.entity_id)
        context = {f"{CONTEXT}id": author, f"{CONTEXT}parent_id": SOME_PARENT, f"{CONTEXT}user_id": None}
        self._set_metadata(entity_id, context)
        data = {"data.entity_id": entity_id, "data": _UNREAD, "context": _UNREAD}
        event = SimulatedEvent(Channel("state", entity_id), state.time, data)
        if not changes:
            self._note_echo(command, event)
            return
        for effect, value in changes:
            state.set(effect.var[:2], value)
            command.run.changed.append(effect)
            self._set_metadata(entity_id, {LAST_UPDATED: JUST_NOW} if effect.attribute else _JUST_CHANGED)
        # A copied level, such as a brightness, explains the loop better than the "on" that comes with it.
        main_effect = next((effect for effect, _ in changes if isinstance(effect.value, Ref)), changes[0][0])
        self._events.append((event, ChangeCause(command.run, main_effect, command.assumed)))

    def _changes(self, effect: Effect, value: Hashable) -> bool:
        """Whether a command changes a value. After a few guesses, unseen entities repeat the last one."""
        state, key = self.state, effect.var[:2]
        if isinstance(value, UniqueValue):
            return True
        unseen = all(key not in each for each in (state.initial, state.narrowed, state.history))
        if unseen and not self.scope.graph.definitions.get(key[0]):
            if len(self._guessed) >= _GUESSES:
                others = [each for each in self.scope.candidates(key) if each != value]
                state.initial[key] = others[0] if others and self._guessed[-1] else value
            else:
                self._guessed.append(not state.has(key, value, (value,)))
        return not state.has(key, value)

    def _note_echo(self, command: SimulatedCommand, event: SimulatedEvent) -> None:
        self.choices.spend(command.run.depth // RUNS_PER_OPERATION)
        earlier = {run.behaviour: run for run in reversed(list(command.run.lineage()))}
        for effect, _ in command.values:
            for behaviour, firing in self.scope.graph.started_by(effect):
                if behaviour in earlier and self._can_start(behaviour, event.time):
                    self.returned = True
                    view = StateView(self.state, event, event.time, firing.bit)
                    if any(view.holds(action.guard) for action in self.scope.actions[behaviour]):
                        cause = ChangeCause(command.run, effect, command.assumed)
                        self.echoes.append((cause, earlier[behaviour]))
                        return

    def _set_metadata(self, entity_id: str, values: Mapping[str, Hashable]) -> None:
        """Set attributes that Home Assistant maintains, such as `last_changed`, if any test reads them."""
        for attribute, value in values.items():
            if attribute in self.scope.attributes:
                self.state.set((entity_id, attribute), value)
