"""Defines the model of an automation that the checks use: firings, and steps and effects under guards."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..config.tree_nodes import Config, Node
from ..logic.formulas import AFTER, BEFORE, FALSE, NOW, STATE, Formula, Rewriter, Var
from ..logic.special_variables import CONTEXT, LAST_UPDATED
from ..logic.value_sets import ANYTHING, Values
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
    """The trigger's settings, with templates evaluated and a single value where it lists several."""
    subject: str | None = None
    hold: float | str = 0
    """The `for:` time in seconds, or its template."""
    attribute: str | None = None
    """The one property that the trigger watches, or None for any. `accepts` holds its firing values."""
    accepts: Values = ANYTHING
    states: tuple[str, ...] = ()
    """The states that the trigger lists under `to:`."""
    data: Mapping[str, Any] = field(default_factory=dict)
    """The event fields that the trigger requires, by dotted path."""
    index: int = 0
    """The trigger's position in the automation's list of triggers."""
    bit: int = 0
    through: str | None = None
    """The group or template entity that passes the channel's change on to the trigger."""
    in_blueprint: bool = False
    written_kind: str = ""
    """The trigger's type as it is written, where `kind` may be the plain one that it stands for."""

    def watches(self, attribute: str) -> bool:
        """Whether a change of just this attribute of the channel's entity, or of its state, can fire it."""
        if self.attribute is not None:
            return attribute == self.attribute
        if self.kind != "template" or self.through or attribute == STATE:
            return True
        read = (var.attribute for var in self.test.reads if var.entity == self.channel.name)
        # The time and the context of an update change with every attribute.
        return any(each in (attribute, LAST_UPDATED) or each.startswith(CONTEXT) for each in read)


class Trigger(NamedTuple):
    """A trigger as written, even one that is disabled or has no entities."""

    id: str
    named: bool
    firings: int
    """The bit mask of the trigger's firings."""


@dataclass(slots=True, eq=False)
class Pause:
    """All the waiting that comes before a step. Steps with the same pause are simultaneous."""

    seconds: float | None
    """The longest time that the pause can last, or None if that is not known."""
    since: int
    """The first `Var.when` whose variables were read after the pause began."""
    watched: frozenset[str]
    """The entities that the pause waits for."""
    last: WaitStep | None = None
    """The last wait of the pause, or None if several paths or loop iterations lead here."""
    resumed: int = NOW
    """The first `Var.when` whose variables were read after the last wait."""


@dataclass(slots=True, eq=False)
class WaitStep:
    """A `delay`, `wait_template` or `wait_for_trigger` step."""

    location: Location
    guard: Formula
    seconds: float | None
    """The delay, or the wait's timeout. None if it is not a constant, and infinite without a timeout."""
    until: tuple[Firing, ...] | None
    """The firings that end the wait, as far as they are known. None for a delay."""
    test: Formula | None
    """The condition of a `wait_template`, which does not wait if it already holds."""
    before: Pause | None
    position: int
    """The number of the behaviour's steps that come before the wait."""
    detached: bool
    """Whether the wait is in a script that the calling run does not wait for."""
    may_time_out: bool = True
    """Whether the run can go on just because the time is up, as it does after a delay."""


def waits_of(pause: Pause | None) -> list[WaitStep] | None:
    """Return the waits of a pause in order, or None if several paths or loop iterations lead there."""
    found = []
    while pause:
        if pause.last is None:
            return None
        found.append(pause.last)
        pause = pause.last.before
    return found[::-1]


class WrittenConditions(NamedTuple):
    """Conditions as the user wrote them. `holds` says whether all pass, or at least one fails."""

    routine: Routine
    conditions: tuple[Node, ...]
    holds: bool = True


@dataclass(slots=True, eq=False)
class PathCondition:
    """One condition on the path to a step, linked to the one before it. Steps share common prefixes."""

    clause: WrittenConditions
    test: Formula
    before: PathCondition | None


def path_conditions(last: PathCondition | None) -> list[PathCondition]:
    """Return all conditions on a path, from the first up to `last`."""
    found = []
    while last:
        found.append(last)
        last = last.before
    return found[::-1]


class CallData(NamedTuple):
    """One possible form of an action call's data, with the condition under which it is sent."""

    request: SchemaRequest
    when: Formula
    excused: bool
    """Whether the step has `continue_on_error`."""
    example_field: str | None = None
    """The field, if any, whose value is only an example of the text that its template gives."""


class FlawSite(NamedTuple):
    """A flaw together with its location and the conditions under which a run reaches it."""

    flaw: Flaw
    location: Location
    guard: Formula
    way: PathCondition | None
    caller: Location | None
    """The automation's own step that leads to the flaw, if the flaw is in a script."""


class UnreadCall(NamedTuple):
    """The most that a call can do whose action or target was not understood."""

    domain: str
    """The domain of the entities that it can command. It is empty if that can be any."""
    entities: frozenset[str] | None = None
    """The entities that it can command, or None if they are not known."""
    states: Values = ANYTHING


@dataclass(slots=True, eq=False)
class Step:
    """A step that does something outside the run, such as calling an action or firing an event."""

    location: Location
    action: str | Text
    """The name of the action, or a description of the step if it calls no known action."""
    guard: Formula
    late: Formula
    """The condition under which the step comes after a wait, given that its guard holds."""
    pause: Pause | None
    via: tuple[str, ...]
    """The scripts and triggered automations through which the run reaches the step."""
    prompt: bool
    """Whether nothing before the step could let another automation get ahead."""
    caller: Location | None = None
    """The automation's own step that leads to this step, if this one is in a script."""
    way: PathCondition | None = None
    understood: bool = True
    """Whether the recorded effects are everything that the step changes."""
    delegates: bool = False
    """Whether the step only starts scripts or automations, whose own steps follow it."""
    asked: tuple[CallData, ...] = ()
    arms: tuple[tuple[Node, int], ...] = ()
    """Each `parallel` step that contains this step, with the index of its branch."""
    when: int = NOW
    """The `Var.when` of the variables that are read just before the step."""
    stale_before: int = NOW
    """What was read before this time may be old, since the run was queued or a loop has waited."""
    loop_test: Formula | None = None
    """What is tested before each round of the loops around the step, or None if it is in no loop."""
    unread: UnreadCall | None = None


@dataclass(slots=True, eq=False)
class Effect:
    """A change that a step makes to the state or one attribute of one entity."""

    step: Step
    entity: str
    attribute: str
    value: Any
    """The new value: a canonical constant, a `Ref`, an `Unknown`, or a `Values` set that contains it."""
    guard: Formula
    relative: bool = False
    """Whether the new value depends on the old one, as with a toggle."""
    through: str | None = None
    """The scene or group that passes the command on to the entity."""
    target: NamedTarget | None = None
    """The area, label or group that the step names, if it does not name the entity itself."""
    switch_as_x: str | None = None
    """The Switch as X entity, such as a light, that the step names, if `entity` is its source switch."""
    var: Var = field(init=False)
    """The variable that the effect sets."""
    channel: Channel = field(init=False)
    """The channel on which triggers see the change."""

    def __post_init__(self) -> None:
        self.var, self.channel = Var(self.entity, self.attribute), Channel("state", self.entity)

    @property
    def toggles(self) -> bool:
        """Whether the effect is one of the two outcomes of a toggle."""
        return self.relative and isinstance(action := self.step.action, str) and action.endswith("toggle")


@dataclass(slots=True, eq=False)
class Signal:
    """An event that a step fires, or a message that it publishes."""

    step: Step
    channel: Channel
    data: Mapping[str, Any]
    """The fields of the event, by dotted path. A path that holds a symbol may have anything below it."""
    guard: Formula


def step_of(action: Effect | Signal | Step) -> Step:
    """Return the step that an effect or signal comes from. A step is returned unchanged."""
    return action if isinstance(action, Step) else action.step


@dataclass(slots=True, eq=False)
class Branch:
    """A block of conditions (`test`), and the guard under which a run evaluates it (`context`)."""

    location: Location
    outer: Formula
    """The guard under which a run reaches the step that holds the branch."""
    context: Formula
    test: Formula
    turn: Formula
    """The part of the context which says that no earlier option of the same `choose` was taken."""
    way: PathCondition | None
    """The path to the branch, ending with the branch's own conditions."""
    is_default: bool = False
    """Whether this is an `else` or `default`, whose test is that no other option is taken."""


class RepeatLoop(NamedTuple):
    """A `while` or `until` loop that has no delay, stop or counter of its own."""

    location: Location
    guard: Formula
    goes_on: Formula
    clause: WrittenConditions
    """The conditions under which the loop continues, as the user wrote them."""
    steps: tuple[Step, ...]
    awaited: Formula
    """The condition that the loop's `wait_template` steps wait for."""


class ScriptCall(NamedTuple):
    """A call to a script that allows only one run at a time and contains a wait."""

    script: Routine
    step: Step
    given: Any
    wait_steps: tuple[WaitStep, ...]
    works_after_wait: bool
    """Whether a wait is followed by more steps. A wait at the very end is there to keep other calls out."""
    detached: bool
    """Whether the caller continues without waiting for the script."""


class SceneSnapshot(NamedTuple):
    """A step that saves the states of entities as a scene, or that activates such a scene."""

    step: Step
    scene: str
    entities: tuple[str, ...] | None
    """The entities whose states are saved, or None if the step activates the scene."""


class StateMention(NamedTuple):
    """A trigger or condition that names states, not all of which the entity is known to have."""

    location: Location
    entity: str
    states: tuple[Hashable, ...]
    excluded: bool
    """Whether the trigger or condition requires the entity not to have these states."""


class TriggerIdTest(NamedTuple):
    """A place at which a condition or template tests for a trigger id."""

    id: str
    location: Location
    in_template: bool


@dataclass(slots=True, eq=False, weakref_slot=True)
class Behaviour:
    """The immutable model of what an automation does, with all that it calls, or of a script alone."""

    routine: Routine
    mode: str
    triggers: tuple[Trigger, ...]
    firings: tuple[Firing, ...]
    gate: Formula
    """The automation's top-level conditions."""
    waits: Formula
    """The condition under which a run waits, and so outlasts the moment in which it started."""
    steps: tuple[Step, ...]
    effects: tuple[Effect, ...]
    signals: tuple[Signal, ...]
    recalls: tuple[Step, ...]
    """The steps that call `automation.trigger` on this same automation."""
    lingering: tuple[tuple[Routine, Formula], ...]
    """The scripts that the run starts at once, each with the condition under which it is left waiting."""
    called: tuple[Routine, ...]
    given: tuple[tuple[Routine, str], ...]
    """The name of each variable that the run passes to a routine which it calls."""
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
    """The selects and groups whose options or members the run changes."""
    switched_off: bool
    """Whether a step or condition is disabled, or constantly false."""
    changing_steps: int
    """The number of steps that change a state."""
    unresolved: tuple[Location, ...]
    """The state-changing steps whose target could not be resolved."""
    incomplete: Text | None
    """The reason why the routine was read only in part, or None if it was read in full."""
    _views: dict[int, Rewriter] | None = None

    @property
    def actions(self) -> list[Effect | Signal]:
        """The behaviour's effects and signals: everything that can fire a trigger."""
        return [*self.effects, *self.signals]

    def view(self, firing: Firing) -> Rewriter:
        """Return a rewriter that specialises guards to one firing, as if no time passed in the run."""
        return self._view(firing.bit, timeless)

    def timed_view(self, firing: Firing) -> Rewriter:
        """Return a rewriter that specialises guards to one firing, letting values change during waits."""
        return self._view(-firing.bit, _from_the_start)

    def _view(self, key: int, rename: Callable[[Var], Var]) -> Rewriter:
        if self._views is None:
            self._views = {}
        if (view := self._views.get(key)) is None:
            view = self._views[key] = Rewriter(rename, abs(key), only_loose=True)
        return view

    def at_once(self, action: Effect | Signal, firing: Firing) -> Formula:
        """Return the condition under which this firing leads to the action without any wait."""
        view = self.view(firing)
        late = action.step.late
        return view(action.guard) if late is FALSE else view(action.guard) & ~view(late)

    def forget_views(self) -> None:
        """Drop the cached rewriters, which save time only within one check."""
        self._views = None

    def location(self, firing: Firing) -> Location:
        """Return the location of a firing's trigger."""
        return Location(self.routine, f"triggers/{firing.index}")


def timeless(var: Var) -> Var:
    """Return the variable at the start of the run. One from before the trigger stays unchanged."""
    return var if var.when == BEFORE else var.at(NOW)


def _from_the_start(var: Var) -> Var:
    return var.at(NOW) if var.when == AFTER else var
