"""The latest runs, calls and changes. Each automation and entity has its own few, safe from a busy one."""

from collections import defaultdict, deque
from dataclasses import dataclass
from math import inf
from typing import Any

from homeassistant.core import Event, State

CHAIN = 16
"""So many runs are kept of a chain, from its first cause on."""
_CALLS = 256
# The whole home shares these, within the bounds for one automation or entity.
_RUNS, _RUNS_EACH = 2000, (3, 20)
_CHANGES, _CHANGES_EACH = 4000, (2, 50)
# What people set and ask about, beside the state.
_SETTINGS = (
    "brightness", "current_position", "percentage", "temperature", "preset_mode", "volume_level", "source",
    "color_temp_kelvin",
)  # fmt: skip


@dataclass(slots=True, eq=False)
class JournalRun:
    """A run of an automation with the scripts that it calls, or of a script that no automation called."""

    id: str
    """Of its context."""
    entity_id: str
    time: float
    source: str | None
    """Home Assistant's description of the trigger."""
    cause: str | None
    """The id of the context that it came from."""
    parent: JournalRun | None = None
    """The run whose work started it. Past `CHAIN`, the last one that is kept."""
    depth: int = 0
    user_id: str | None = None
    """Of whoever started a script."""
    called: float = 0
    """When it last made a call that can set something."""
    lap: Any = None
    """For `Laps`."""
    guest: Any = None
    """For `Meetings`."""

    def follow(self, parent: JournalRun) -> None:
        """Note what started it."""
        self.depth = parent.depth + 1
        self.parent = parent if parent.depth < CHAIN else parent.parent

    def ancestry(self) -> list[JournalRun]:
        """From the first cause to itself."""
        return [*(self.parent.ancestry() if self.parent else ()), self]


@dataclass(slots=True, eq=False)
class JournalChange:
    """Of a state, or of a setting while the state stays."""

    time: float
    attribute: str
    old: Any
    new: Any
    state: str
    run: JournalRun | None
    user_id: str | None
    context_id: str
    unasked: bool
    """Whether nothing in Home Assistant came before it in its context."""


def changed_setting(old: State, new: State) -> str | None:
    """The first that differs."""
    before, now = old.attributes, new.attributes
    return next(
        (name for name in _SETTINGS if name in before and before[name] != now.get(name, before[name])), None
    )


class Journal:
    """Its size depends on that of the home, and not on how much happens."""

    def __init__(self, since: float = inf) -> None:
        self.since = since
        """When watching began."""
        self.runs: dict[str, JournalRun] = {}
        """By the id of their context."""
        self.recent: defaultdict[str, deque[JournalRun]] = defaultdict(deque)
        """The same by entity id, oldest first."""
        self.calls: deque[Event[Any]] = deque(maxlen=_CALLS)
        self.changes: dict[str, deque[JournalChange]] = {}
        """Of the entities that are followed."""
        self.followed_since: dict[str, float] = {}
        self.runs_each, self._changes_each = _RUNS_EACH[1], _CHANGES_EACH[1]

    def fit(self, routines: set[str], entities: set[str]) -> None:
        """Share the room out anew, and forget what the home no longer has."""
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

    def first_change(self, entity_id: str) -> deque[JournalChange]:
        """Make room for an entity. Most never change, and an empty queue is large."""
        changes = self.changes[entity_id] = deque(maxlen=self._changes_each)
        return changes

    def calls_of(self, run: JournalRun) -> list[Event[Any]]:
        """Those that are still kept."""
        return [call for call in self.calls if call.context.id == run.id]


def _share(room: int, among: int, bounds: tuple[int, int]) -> int:
    return min(max(room // max(among, 1), bounds[0]), bounds[1])
