"""Turns what the recorder holds into the input of a replay."""

from collections.abc import Iterable, Iterator, Mapping, Set
from itertools import pairwise
from operator import itemgetter
from typing import Any, NamedTuple

from homeassistant.const import EVENT_HOMEASSISTANT_STARTED, EVENT_HOMEASSISTANT_STOP

from ..engine.domains.states import domain_of
from ..load.live.recorder import RecordedEvent, RecordedState, RecorderReader
from .child.integrations import DEVICE_DOMAINS
from .home_copy import CopiedState
from .job import HistoryEntry
from .process import SandboxError

MOST_ROWS = 500_000
# The start of the recording itself is no restart.
_FIRST_START_SECONDS = 600


class Period(NamedTuple):
    """The timestamps between which history is played."""

    start: float
    end: float


class RecordedInput:
    """The changes and events that came from outside the automations that a replay plays."""

    def __init__(self, reader: RecorderReader, period: Period, played: Set[str]) -> None:
        """`played` has the entity ids of those automations, and of all else that is loaded with them."""
        self.first: dict[str, RecordedState] = {}
        """Each entity's state at the start, if it has any history."""
        self.runs: dict[str, list[float]] = {}
        """When each of the played automations really ran."""
        self._reader, self._period, self._played = reader, period, played
        self._own_contexts: set[str | None] = set()
        self._entries: list[HistoryEntry] = []
        self._rows: dict[str, list[RecordedState]] = {}
        self._count = 0

    async def async_read(self, entity_ids: Iterable[str], event_types: Iterable[str]) -> None:
        """Read the runs, restarts, events and states of the period."""
        for run in await self._async_events("automation_triggered"):
            self._add_run(run)
        first_start = (self._reader.oldest or 0) + _FIRST_START_SECONDS
        stops = await self._async_events(str(EVENT_HOMEASSISTANT_STOP))
        self._entries += ((each.time, "stop", "", None) for each in stops)
        for start in await self._async_events(str(EVENT_HOMEASSISTANT_STARTED)):
            if start.time > first_start or any(each.time < start.time for each in stops):
                self._entries.append((start.time, "start", "", None))
        for event_type in event_types:
            outside = filter(self._is_from_outside, await self._async_events(event_type))
            self._entries += ((each.time, "event", event_type, each.data) for each in outside)
        for entity_id in entity_ids:
            rows = self._rows[entity_id] = await self._reader.async_latest_states(
                entity_id, self._period.start, 1
            )
            async for piece in self._reader.async_states(entity_id, *self._period):
                rows += self._counted(piece)
            if first := next((each for each in rows if each.state), None):
                self.first[entity_id] = first

    async def _async_events(self, event_type: str) -> list[RecordedEvent]:
        pieces = self._reader.async_events(event_type, *self._period)
        return [each async for piece in pieces for each in self._counted(piece)]

    def _counted[T](self, piece: list[T]) -> list[T]:
        self._count += len(piece)
        if self._count > MOST_ROWS:
            raise SandboxError("too_much_history", most=f"{MOST_ROWS:,}")
        return piece

    def _add_run(self, run: RecordedEvent) -> None:
        if (entity_id := run.data.get("entity_id")) in self._played:
            self.runs.setdefault(str(entity_id), []).append(run.time)
            if "source" not in run.data and run.context.parent_id not in self._own_contexts:
                self._entries.append((run.time, "call", "automation.trigger", {"entity_id": entity_id}))
            self._own_contexts.add(run.context.id)

    def _is_from_outside(self, event: RecordedEvent) -> bool:
        is_of_a_played_timer = event.type.startswith("timer.") and event.data.get("entity_id") in self._played
        return event.context.id not in self._own_contexts and not is_of_a_played_timer

    def states_at_start(self, present: Mapping[str, CopiedState]) -> dict[str, CopiedState]:
        """Return the first states. The attributes that the recorder leaves out keep their present values."""
        start, states = self._period.start, {}
        for entity_id, row in self.first.items():
            attributes = {**(present[entity_id].attributes if entity_id in present else {}), **row.attributes}
            if entity_id in self._played and "last_triggered" in attributes:
                attributes["last_triggered"] = None
            states[entity_id] = CopiedState(
                str(row.state), attributes, min(row.changed, start), min(row.time, start)
            )
        return states

    def entries(self) -> list[HistoryEntry]:
        """Return all the input in order. This blocks."""
        changes = (each for rows in self._rows.values() for each in self._changes(rows))
        return sorted((*self._entries, *changes), key=itemgetter(0))

    def _changes(self, rows: list[RecordedState]) -> Iterator[HistoryEntry]:
        """Yield only what each row changed, so that a new attribute does not undo what the play has done."""
        rows = [each for each in rows if each.state]
        for old, new in pairwise(rows):
            values: dict[str, Any] = {"state": new.state} if new.state != old.state else {}
            domain = domain_of(new.entity_id)
            if new.attributes is not old.attributes:
                values |= {
                    key: each for key, each in new.attributes.items() if old.attributes.get(key) != each
                }
                values |= (
                    dict.fromkeys(old.attributes.keys() - new.attributes.keys())
                    if new.state != "unavailable"
                    else {}
                )
            if new.entity_id in self._played:
                if domain == "timer" and values and new.attributes.get("last_transition") != "finished":
                    values["state"] = new.state
                elif "state" not in values or domain == "timer":
                    continue
            # What follows from a command, such as a power reading, has no stand-in that would report it.
            is_reproduced = new.entity_id in self._played or domain in DEVICE_DOMAINS
            if values and not (is_reproduced and new.context.id in self._own_contexts):
                yield new.time, "set", new.entity_id, values
