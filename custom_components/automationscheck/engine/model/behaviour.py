"""Automations as the checks see them: firings, steps and effects under guards."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..config.nodes import Config, Node
from ..logic.formulas import AFTER, BEFORE, FALSE, NOW, Formula, Rewriter, Var
from ..logic.values import ANYTHING, Values
from .flaws import Flaw
from .home import Routine
from .inventory import SchemaRequest
from .location import Location
from .messages import NamedTarget, Text


class Channel(NamedTuple):
    """A source of events, such as `("state", "light.hall")`. Triggers coincide only on one channel."""

    kind: str
    name: str = ""


ANY_STATE = Channel("state", "*")


@dataclass(slots=True, eq=False)
class Firing:
    """One way for a trigger to fire. A trigger on three entities has three."""

    channel: Channel
    test: Formula
    kind: str
    """The trigger's type; for a device trigger, the plain one that it stands for. Empty if it is opaque."""
    settings: Config
    """The trigger's, with one value where it lists several, and templates evaluated."""
    subject: str | None = None
    hold: float | str = 0
    """The `for:` time in seconds, or its template."""
    attribute: str | None = None
    """The one property it looks at, and `accepts` the values it may fire on. None for any."""
    accepts: Values = ANYTHING
    states: tuple[str, ...] = ()
    """The states of a `to:`."""
    data: Mapping[str, Any] = field(default_factory=dict)
    """The fields of the event that the trigger fixes, by dotted path."""
    index: int = 0
    """The trigger's position."""
    bit: int = 0
    through: str | None = None
    """The group or template entity that passes the channel's change on to the trigger."""
    in_blueprint: bool = False


class Trigger(NamedTuple):
    """A trigger as written, even one that is disabled or has no entities."""

    id: str
    named: bool
    firings: int
    """Their bits."""


@dataclass(slots=True, eq=False)
class Pause:
    """The waiting that comes before a step. Steps with the same one are simultaneous."""

    seconds: float | None
    """At most this long, if that is known."""
    since: int
    """Variables from this time on were read after it began."""
    watched: frozenset[str]
    """The entities waited for."""
    last: WaitStep | None = None
    """The wait that it ends with, unless there are several ways or rounds."""


@dataclass(slots=True, eq=False)
class WaitStep:
    """One delay or wait."""

    location: Location
    guard: Formula
    seconds: float | None
    """Of a delay, or the timeout of a wait. None if it is not a constant, and infinite without a timeout."""
    until: tuple[Firing, ...] | None
    """What a wait is for, as far as that can be said. None for a delay."""
    test: Formula | None
    """Of a `wait_template`, which does not wait while this holds."""
    before: Pause | None
    position: int
    """How many of the behaviour's steps come before it."""
    detached: bool
    """Whether it is in a script that the run does not wait for."""


def waits_of(pause: Pause | None) -> list[WaitStep] | None:
    """Each wait in turn. None if there are several ways or rounds."""
    found = []
    while pause:
        if pause.last is None:
            return None
        found.append(pause.last)
        pause = pause.last.before
    return found[::-1]


class WrittenConditions(NamedTuple):
    """Conditions as the user wrote them, which all hold, or not all."""

    routine: Routine
    conditions: tuple[Node, ...]
    holds: bool = True


@dataclass(slots=True, eq=False)
class PathCondition:
    """A clause on the way to a step. Steps share the part of the way that they have in common."""

    clause: WrittenConditions
    test: Formula
    before: PathCondition | None


def path_conditions(last: PathCondition | None) -> list[PathCondition]:
    """A whole way, from its start."""
    found = []
    while last:
        found.append(last)
        last = last.before
    return found[::-1]


class CallData(NamedTuple):
    """One shape that a call's data can have."""

    request: SchemaRequest
    when: Formula
    excused: bool
    """Whether the step goes on after an error."""
    wordy: str | None = None
    """A field whose value is only an example of the words that a template gives."""


class FlawSite(NamedTuple):
    """A flaw, and the way to it."""

    flaw: Flaw
    location: Location
    guard: Formula
    way: PathCondition | None
    caller: Location | None
    """As in `Step`."""


@dataclass(slots=True, eq=False)
class Step:
    """A step that does something outside the run."""

    location: Location
    action: str | Text
    """The action's name, or what the step is if it calls none that is known."""
    guard: Formula
    late: Formula
    """Given the guard: when it comes after a wait."""
    pause: Pause | None
    via: tuple[str, ...]
    """The scripts and triggered automations on the way to it."""
    prompt: bool
    """Whether nothing before it could let another automation get ahead."""
    caller: Location | None = None
    """The automation's own step that leads to it, if it is in a script."""
    way: PathCondition | None = None
    understood: bool = True
    """Whether its effects are all that it changes."""
    delegates: bool = False
    """Whether it only starts scripts or automations, whose own steps follow it."""
    asked: tuple[CallData, ...] = ()
    arms: tuple[tuple[Node, int], ...] = ()
    """Each `parallel` step that it is in, and which branch of that."""


@dataclass(slots=True, eq=False)
class Effect:
    """A step sets one property of one entity."""

    step: Step
    entity: str
    attribute: str
    value: Any
    """A canonical constant, a `Ref`, an `Unknown`, or the `Values` of which it is one."""
    guard: Formula
    relative: bool = False
    """Whether it depends on the old value, as a toggle does."""
    through: str | None = None
    """The scene or group that passes it on."""
    target: NamedTarget | None = None
    """What the step names, if not the entity itself: an area, a label, a group."""
    stand_in: str | None = None
    """The light or the like that was told, if `entity` is the switch behind it."""

    @property
    def var(self) -> Var:
        """What it sets."""
        return Var(self.entity, self.attribute)

    @property
    def toggles(self) -> bool:
        """Whether it is one of the two outcomes of a toggle."""
        return self.relative and isinstance(action := self.step.action, str) and action.endswith("toggle")

    @property
    def channel(self) -> Channel:
        """Where it is heard."""
        return Channel("state", self.entity)


@dataclass(slots=True, eq=False)
class Signal:
    """A step fires an event or publishes a message."""

    step: Step
    channel: Channel
    data: Mapping[str, Any]
    """By dotted path. A path that holds a symbol may have anything below it."""
    guard: Formula


def step_of(action: Effect | Signal | Step) -> Step:
    """The step itself, or the one that an effect or signal comes from."""
    return action if isinstance(action, Step) else action.step


@dataclass(slots=True, eq=False)
class Branch:
    """Conditions that lead somewhere, and the guard under which they are looked at."""

    location: Location
    context: Formula
    test: Formula
    turn: Formula
    """The part of the context that says no earlier option of its `choose` was taken."""
    way: PathCondition | None
    """It ends with the branch's own conditions."""


class RepeatLoop(NamedTuple):
    """A `while` or `until` loop that has no delay, stop or counter of its own."""

    location: Location
    guard: Formula
    goes_on: Formula
    clause: WrittenConditions
    """When it goes on, as written."""
    steps: tuple[Step, ...]
    awaited: Formula
    """What the `wait_template` steps in it ask for."""


class ScriptCall(NamedTuple):
    """A call to a script that takes one run at a time, and waits in it."""

    script: Routine
    step: Step
    given: Any
    wait_steps: tuple[WaitStep, ...]
    """The script's waits that have more of its steps after them."""
    detached: bool
    """Whether the caller goes on at once."""


class SceneSnapshot(NamedTuple):
    """A step that keeps the states of entities as a scene, or that activates such a scene."""

    step: Step
    scene: str
    entities: tuple[str, ...] | None
    """None where it is activated."""


class StateMention(NamedTuple):
    """A trigger or condition names states, of which the entity is not known to have all."""

    location: Location
    entity: str
    states: tuple[Hashable, ...]
    excluded: bool
    """Whether it asks for the entity not to have them."""


class TriggerIdTest(NamedTuple):
    """A trigger id that is tested for."""

    id: str
    location: Location
    in_template: bool


@dataclass(slots=True, eq=False)
class Behaviour:
    """What one automation does, with all that it calls, or one script on its own. It is never changed."""

    routine: Routine
    mode: str
    triggers: tuple[Trigger, ...]
    firings: tuple[Firing, ...]
    gate: Formula
    """The top-level conditions."""
    waits: Formula
    """When a run outlasts the moment in which it started."""
    steps: tuple[Step, ...]
    effects: tuple[Effect, ...]
    signals: tuple[Signal, ...]
    recalls: tuple[Step, ...]
    """Steps that call `automation.trigger` on this automation."""
    lingering: tuple[tuple[Routine, Formula], ...]
    """Scripts that it starts at once, and when they are left waiting."""
    called: tuple[Routine, ...]
    given: tuple[tuple[Routine, str], ...]
    """The variables that it gives to those."""
    branches: tuple[Branch, ...]
    repeats: tuple[RepeatLoop, ...]
    wait_steps: tuple[WaitStep, ...]
    script_calls: tuple[ScriptCall, ...]
    snapshots: tuple[SceneSnapshot, ...]
    mentions: tuple[StateMention, ...]
    flaw_sites: tuple[FlawSite, ...]
    tested_ids: tuple[TriggerIdTest, ...]
    wait_ids: tuple[str, ...]
    reshapes: tuple[str, ...]
    """The selects and groups that it gives other options or members."""
    switched_off: bool
    """Whether a step or condition is disabled, or constantly false."""
    changing_steps: int
    """How many of its steps change a state."""
    unresolved: int
    """How many of those have a target that was not worked out."""
    incomplete: Text | None
    """Why it was read only in part."""
    _views: dict[int, Rewriter] | None = None

    @property
    def actions(self) -> list[Effect | Signal]:
        """All that others can hear of it."""
        return [*self.effects, *self.signals]

    def view(self, firing: Firing) -> Rewriter:
        """Gives guards for one firing, as if no time passed in the run."""
        return self._view(firing.bit, timeless)

    def timed_view(self, firing: Firing) -> Rewriter:
        """Gives guards for one firing, in which what is read later may have changed."""
        return self._view(-firing.bit, _from_the_start)

    def _view(self, key: int, rename: Callable[[Var], Var]) -> Rewriter:
        if self._views is None:
            self._views = {}
        if (view := self._views.get(key)) is None:
            view = self._views[key] = Rewriter(rename, abs(key), only_loose=True)
        return view

    def at_once(self, action: Effect | Signal, firing: Firing) -> Formula:
        """When this firing brings the action about without any wait."""
        view = self.view(firing)
        late = action.step.late
        return view(action.guard) if late is FALSE else view(action.guard) & ~view(late)

    def forget_views(self) -> None:
        """They only save time within one check."""
        self._views = None

    def location(self, firing: Firing) -> Location:
        """Where the firing's trigger stands."""
        return Location(self.routine, f"triggers/{firing.index}")


def timeless(var: Var) -> Var:
    """A variable at the start of the run, unless it is from before."""
    return var if var.when == BEFORE else var.at(NOW)


def _from_the_start(var: Var) -> Var:
    return var.at(NOW) if var.when == AFTER else var
