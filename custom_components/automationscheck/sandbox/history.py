"""Turns what the recorder holds into the input of a replay."""

from collections.abc import Iterator, Mapping, Set
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from homeassistant.const import EVENT_HOMEASSISTANT_STARTED, EVENT_HOMEASSISTANT_STOP

from ..engine.domains.states import domain_of
from ..load.live.recorder import RecordedEvent, RecordedState, RecorderReader
from .child.integrations import INPUT_HELPERS
from .home_copy import CopiedState
from .job import HistoryEntry
from .process import SandboxError

MOST_ROWS = 500_000
SET_FROM_OUTSIDE = INPUT_HELPERS - {"schedule"} | {"automation"}
"""The domains that the copy works out by itself, but that people change too."""
_RUN, _START, _STOP = "automation_triggered", str(EVENT_HOMEASSISTANT_STARTED), str(EVENT_HOMEASSISTANT_STOP)
# The start of the recording itself is no restart.
_FIRST_START_SECONDS = 600


class Period(NamedTuple):
    """The timestamps between which history is played."""

    start: float
    end: float


class RecordedPeriod:
    """What has been read of a period so far."""

    def __init__(self, reader: RecorderReader, period: Period) -> None:
        self.period, self.oldest = period, reader.oldest or 0
        self.events: dict[str, list[RecordedEvent]] = {}
        self.states: dict[str, list[RecordedState]] = {}
        """Each entity's rows, from the last one before the period."""
        self._reader, self._count = reader, 0

    async def async_read(self, entity_ids: Set[str], event_types: Set[str]) -> None:
        """Read these entities and events too, and all runs and restarts."""
        for name in {_RUN, _STOP, _START, *event_types} - self.events.keys():
            pieces = self._reader.async_events(name, *self.period)
            self.events[name] = [each async for piece in pieces for each in self._counted(piece)]
        for name in entity_ids - self.states.keys():
            rows = await self._reader.async_latest_states(name, self.period.start, 1)
            async for piece in self._reader.async_states(name, *self.period):
                rows += self._counted(piece)
            self.states[name] = [each for each in rows if each.state]

    def _counted[T](self, piece: list[T]) -> list[T]:
        self._count += len(piece)
        if self._count > MOST_ROWS:
            raise SandboxError("too_much_history", most=f"{MOST_ROWS:,}")
        return piece

    def runs(self, entity_ids: Set[str]) -> list[RecordedEvent]:
        """Return the real runs of these automations."""
        return [each for each in self.events[_RUN] if each.data.get("entity_id") in entity_ids]

    def first_states(self, present: Mapping[str, CopiedState]) -> dict[str, CopiedState]:
        """Return the states at the start. What the recorder leaves out keeps its present value."""
        start, states = self.period.start, dict(present)
        for name, first in ((name, rows[0]) for name, rows in self.states.items() if rows):
            attributes = {**(present[name].attributes if name in present else {}), **first.attributes}
            attributes |= {"last_triggered": None} if "last_triggered" in attributes else {}
            states[name] = CopiedState(str(first.state), attributes, first.changed, first.time)
        return {
            name: each._replace(changed=min(each.changed, start), updated=min(each.updated, start))
            for name, each in states.items()
        }


class RecordedInput:
    """Picks the changes and events that came from outside the automations that a replay plays. It blocks."""

    def __init__(self, recorded: RecordedPeriod, played: Set[str], commanded: Set[str]) -> None:
        """`played` has the entities of all that is loaded, and `commanded` those that it can command."""
        self._recorded, self._played, self._reproduced = recorded, played, played | commanded
        self._own_contexts = {each.context.id for each in recorded.runs(played)}

    def entries(self) -> list[HistoryEntry]:
        """Return all the input in order."""
        changes = (each for rows in self._recorded.states.values() for each in self._changes(rows))
        return sorted((*self._restarts(), *self._events(), *changes), key=itemgetter(0))

    def _restarts(self) -> Iterator[HistoryEntry]:
        stops, first_start = self._recorded.events[_STOP], self._recorded.oldest + _FIRST_START_SECONDS
        yield from ((each.time, "stop", "", None) for each in stops)
        for start in self._recorded.events[_START]:
            if start.time > first_start or (stops and stops[0].time < start.time):
                yield start.time, "start", "", None

    def _events(self) -> Iterator[HistoryEntry]:
        for run in self._recorded.runs(self._played):
            if "source" not in run.data and run.context.parent_id not in self._own_contexts:
                yield run.time, "call", "automation.trigger", {"entity_id": run.data["entity_id"]}
        for name in sorted(self._recorded.events.keys() - {_RUN, _START, _STOP}):
            for each in self._recorded.events[name]:
                is_of_own_timer = name.startswith("timer.") and each.data.get("entity_id") in self._played
                if each.context.id not in self._own_contexts and not is_of_own_timer:
                    yield each.time, "event", name, each.data

    def _changes(self, rows: list[RecordedState]) -> Iterator[HistoryEntry]:
        """Yield only what each row changed, so that a new attribute does not undo what the play has done."""
        for old, new in pairwise(rows):
            name = new.entity_id
            if name in self._reproduced and new.context.id in self._own_contexts:
                continue
            values: dict[str, Any] = {"state": new.state} if new.state != old.state else {}
            if new.attributes is not old.attributes:
                gone = old.attributes.keys() - new.attributes.keys() if new.state != "unavailable" else ()
                values |= {
                    key: each for key, each in new.attributes.items() if old.attributes.get(key) != each
                }
                values |= dict.fromkeys(gone)
            if name in self._played and name.startswith("timer."):
                # The copy's timer finishes by itself.
                values = (
                    {}
                    if new.attributes.get("last_transition") == "finished"
                    else values | {"state": new.state}
                )
            elif name in self._played and not ("state" in values and domain_of(name) in SET_FROM_OUTSIDE):
                continue
            if values:
                yield new.time, "set", name, values
