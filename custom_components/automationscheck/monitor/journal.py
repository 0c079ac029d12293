"""Keeps recent runs, action calls and entity changes in memory.

Each automation and entity has its own queue, so a busy one cannot push out the others.
"""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile
from math import inf
from typing import Any, NamedTuple

from homeassistant.core import Event, State

from ..engine.model.home import Routine

MAX_CHAIN = 16
"""The most runs that are kept of a chain of runs that start each other, counted from its first cause."""
_CALLS, _READ_EACH = 256, 10
# The total for the whole home, and the least and most for one automation or entity.
_RUNS, _RUNS_EACH = 2000, (3, 20)
_CHANGES, _CHANGES_EACH = 4000, (2, 50)
# The attributes that people set and ask about.
_SETTINGS = (
    "brightness", "current_position", "percentage", "temperature", "preset_mode", "volume_level", "source",
    "color_temp_kelvin",
)  # fmt: skip


@dataclass(slots=True, eq=False)
class JournalRun:
    """A run of an automation with the scripts that it calls, or of a script that no automation called."""

    id: str
    """The id of the run's Home Assistant context."""
    entity_id: str
    time: float
    source: str | None
    """Home Assistant's description of the trigger."""
    cause: str | None
    """The id of the context that triggered the run."""
    parent: JournalRun | None = None
    """The run that started this one. In a chain longer than `MAX_CHAIN`, the last ancestor that is kept."""
    depth: int = 0
    user_id: str | None = None
    """The user who started the script, if any."""
    called: float = 0
    """When the run last called an action that can set something."""
    mattered: bool = False
    """Whether the run has sent a message or changed an entity."""
    is_judged: bool = False
    """Whether it has been decided if a mere return started the run."""
    chain: Any = None
    """The loop detector's record of the chain of runs that led to this one."""
    member: Any = None
    """The conflict detector's record of this run, while it is in a group of runs with one cause."""

    def follow(self, parent: JournalRun) -> None:
        """Record that `parent` started this run."""
        self.depth = parent.depth + 1
        self.parent = parent if parent.depth < MAX_CHAIN else parent.parent

    def ancestry(self) -> list[JournalRun]:
        """Return the chain of runs from the first cause down to this run."""
        return [*(self.parent.ancestry() if self.parent else ()), self]


@dataclass(slots=True, eq=False)
class JournalChange:
    """One change of an entity's state, or of a setting such as brightness while the state stays."""

    time: float
    attribute: str
    old: Any
    """The value before, or None if the entity has just appeared."""
    new: Any
    state: str
    run: JournalRun | None
    user_id: str | None
    context_id: str
    spontaneous: bool
    """Whether the change began its own context, so that nothing in Home Assistant caused it."""


class HeldState(NamedTuple):
    """A state, and the time during which an entity had it."""

    since: float
    until: float
    state: str


def changed_setting(old: State, new: State) -> str | None:
    """Return the name of the first setting, such as brightness, that differs between two states."""
    before, now = old.attributes, new.attributes
    changed = (name for name in _SETTINGS if name in before and before[name] != now.get(name, before[name]))
    return next(changed, None)


class Journal:
    """Holds recent runs, calls and changes. Its size depends on the home's, not on how much happens."""

    def __init__(self, since: float = inf) -> None:
        self.since = since
        """When watching began."""
        self.runs: dict[str, JournalRun] = {}
        """The recent runs, by context id."""
        self.recent: defaultdict[str, deque[JournalRun]] = defaultdict(deque)
        """The recent runs of each automation and script, by entity id, oldest first."""
        self.calls: deque[Event[Any]] = deque(maxlen=_CALLS)
        self.changes: dict[str, deque[JournalChange]] = {}
        """The recent changes of each followed entity, oldest first."""
        self.followed_since: dict[str, float] = {}
        self.read_values: defaultdict[str, deque[HeldState]] = defaultdict(lambda: deque(maxlen=_READ_EACH))
        """The earlier states of entities during which a template condition that reads them was tested."""
        self.loaded: dict[str, tuple[object, float]] = {}
        """Each routine's configuration, and a time from which all its runs are known to have used that."""
        self.runs_each, self._changes_each = _RUNS_EACH[1], _CHANGES_EACH[1]

    def fit(self, routines: set[str], entities: set[str]) -> None:
        """Resize the queues for this many routines and entities, and drop the queues of all others."""
        self.runs_each = _share(_RUNS, len(routines), _RUNS_EACH)
        self._changes_each = _share(_CHANGES, len(entities), _CHANGES_EACH)
        for entity_id, runs in list(self.recent.items()):
            while len(runs) > (self.runs_each if entity_id in routines else 0):
                self.runs.pop(runs.popleft().id, None)
            if not runs:
                del self.recent[entity_id]
        self.changes = {
            entity_id: changes if changes.maxlen == self._changes_each else deque(changes, self._changes_each)
            for entity_id, changes in self.changes.items()
            if entity_id in entities
        }

    def note_versions(self, routines: Iterable[Routine], now: float) -> None:
        """Record the routines' present configurations. One that is new counts from `now`."""
        earlier, self.loaded = self.loaded, {}
        for routine in routines:
            known = earlier.get(routine.entity_id)
            self.loaded[routine.entity_id] = (
                known if known and known[0] is routine.config else (routine.config, now)
            )

    def is_unedited(self, routine: Routine, time: float) -> bool:
        """Whether a run at this time is known to have used the routine's present configuration."""
        config, since = self.loaded.get(routine.entity_id, (None, inf))
        return config is routine.config and since <= time

    def first_change(self, entity_id: str) -> deque[JournalChange]:
        """Create and return an entity's queue of changes. Most never change, and an empty queue is large."""
        changes = self.changes[entity_id] = deque(maxlen=self._changes_each)
        return changes

    def calls_of(self, run: JournalRun) -> list[Event[Any]]:
        """Return the action calls of a run that the journal still holds."""
        since = takewhile(lambda call: call.time_fired_timestamp >= run.time, reversed(self.calls))
        return [call for call in since if call.context.id == run.id][::-1]


def _share(room: int, among: int, bounds: tuple[int, int]) -> int:
    return min(max(room // max(among, 1), bounds[0]), bounds[1])
