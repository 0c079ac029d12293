"""Automations as the checks see them: firings, steps and effects under guards."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..logic.formulas import AFTER, BEFORE, FALSE, NOW, TRUE, Formula, Rewriter, Var
from ..logic.solver import NoWitness, Witness
from ..logic.values import ANYTHING, Values
from .home import Routine
from .location import Location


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
    phrase: str
    """What happens, in words that follow the subject's name if there is a subject."""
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


class Trigger(NamedTuple):
    """A trigger as written, even one that is disabled or has no entities."""

    id: str
    named: bool
    firings: int


@dataclass(frozen=True, slots=True, eq=False)
class Pause:
    """The waiting that comes before a step. Steps with the same one are simultaneous."""

    seconds: float | None
    """At most this long, if that is known."""
    since: int
    """Variables from this time on were read after it began."""
    watched: frozenset[str]
    """The entities waited for."""


@dataclass(slots=True, eq=False)
class Step:
    """A step that does something outside the run."""

    location: Location
    action: str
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
    understood: bool = True
    """Whether its effects are all that it changes."""
    delegates: bool = False
    """Whether it only starts scripts or automations, whose own steps follow it."""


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

    @property
    def var(self) -> Var:
        """What it sets."""
        return Var(self.entity, self.attribute)

    @property
    def toggles(self) -> bool:
        """Whether it is one of the two outcomes of a toggle."""
        return self.relative and self.step.action.endswith("toggle")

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


class Branch(NamedTuple):
    """Conditions that lead somewhere, and the guard under which they are looked at."""

    location: Location
    context: Formula
    test: Formula
    turn: Formula = TRUE
    """The part of the context that says no earlier option of its `choose` was taken."""


class Repeat(NamedTuple):
    """A `while` or `until` loop that has no wait, stop or counter of its own."""

    location: Location
    guard: Formula
    goes_on: Formula
    steps: list[Step]


class Mention(NamedTuple):
    """A trigger or condition names states, of which the entity is not known to have all."""

    location: Location
    entity: str
    states: tuple[Hashable, ...]
    excluded: bool
    """Whether it asks for the entity not to have them."""


@dataclass(slots=True, eq=False)
class Behaviour:
    """One automation with all that it calls, or one script on its own."""

    routine: Routine
    mode: str
    triggers: list[Trigger] = field(default_factory=list)
    firings: list[Firing] = field(default_factory=list)
    gate: Formula = TRUE
    """The top-level conditions."""
    waits: Formula = FALSE
    """When a run outlasts the moment in which it started."""
    steps: list[Step] = field(default_factory=list)
    effects: list[Effect] = field(default_factory=list)
    signals: list[Signal] = field(default_factory=list)
    recalls: list[Step] = field(default_factory=list)
    """Steps that call `automation.trigger` on this automation."""
    lingering: list[tuple[Routine, Formula]] = field(default_factory=list)
    """Scripts that it starts at once, and when they are left waiting."""
    branches: list[Branch] = field(default_factory=list)
    repeats: list[Repeat] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)
    tested_ids: list[tuple[str, Location]] = field(default_factory=list)
    wait_ids: set[str] = field(default_factory=set)
    switched_off: bool = False
    """Whether a step or condition is disabled, or constantly false."""
    changing: dict[Location, bool] = field(default_factory=dict)
    """Each step that changes a state, and whether its target was worked out."""
    incomplete: str | None = None
    """Why it was checked only in part."""
    _views: dict[int, Rewriter] = field(default_factory=dict)

    @property
    def actions(self) -> list[Effect | Signal]:
        """All that others can hear of it."""
        return [*self.effects, *self.signals]

    @property
    def unresolved(self) -> int:
        """The number of its state-changing steps whose target was not worked out."""
        return list(self.changing.values()).count(False)

    def view(self, firing: Firing) -> Rewriter:
        """Gives guards for one firing, as if no time passed in the run."""
        if (view := self._views.get(firing.bit)) is None:
            view = self._views[firing.bit] = Rewriter(timeless, firing.bit, only_loose=True)
        return view

    def timed_view(self, firing: Firing) -> Rewriter:
        """Gives guards for one firing, in which what is read later may have changed."""
        if (view := self._views.get(-firing.bit)) is None:
            view = self._views[-firing.bit] = Rewriter(_from_the_start, firing.bit, only_loose=True)
        return view

    def at_once(self, action: Effect | Signal, firing: Firing) -> Formula:
        """When this firing brings the action about without any wait."""
        view = self.view(firing)
        late = action.step.late
        return view(action.guard) if late is FALSE else view(action.guard) & ~view(late)

    def settle(self, answer: Witness | NoWitness) -> Witness | NoWitness:
        """Pass the solver's answer on. If it gave up, the user is told that something was left open."""
        if answer is NoWitness.OUT_OF_BUDGET:
            self.incomplete = "Its conditions are too intricate to be checked in full"
        return answer

    def clear(self) -> None:
        """Let go of all that was read."""
        for items in (
            self.firings,
            self.steps,
            self.effects,
            self.branches,
            self.mentions,
            self.changing,
            self._views,
        ):
            items.clear()

    def location(self, firing: Firing) -> Location:
        """Where the firing's trigger stands."""
        return Location(self.routine, f"triggers/{firing.index}")


def timeless(var: Var) -> Var:
    """A variable at the start of the run, unless it is from before."""
    return var if var.when == BEFORE else var.at(NOW)


def _from_the_start(var: Var) -> Var:
    return var.at(NOW) if var.when == AFTER else var
