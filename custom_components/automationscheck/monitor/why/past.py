"""Gathers what is known of the past for one question: the journal, and what the recorder adds to it."""

from collections import deque
from collections.abc import Iterable
from copy import copy
from itertools import pairwise
from math import inf
from typing import Any

from homeassistant.const import EVENT_CALL_SERVICE, EVENT_HOMEASSISTANT_STARTED
from homeassistant.core import Context, Event, HomeAssistant

from ...engine.domains.actions import ACTIONS
from ...engine.logic.formulas import STATE
from ...engine.model.trace import entity_in
from ...load.live.recorder import RecordedEvent, RecordedState, RecorderReader
from ..journal import MAX_CHAIN, Journal, JournalChange, JournalRun
from .starts import START_SECONDS, async_started_at

MAX_EVENTS = 20
# An automation's state is written when a run begins and when it ends.
_ROWS_PER_RUN = 3
_FAR = 1e11


class Past:
    """A copy of the journal that lives for one question, so no second history is stored."""

    def __init__(self, hass: HomeAssistant, journal: Journal) -> None:
        self._hass, self.reader = hass, RecorderReader.of(hass)
        self.journal = copy(journal)
        self.journal.runs, self.journal.changes = dict(journal.runs), dict(journal.changes)
        self.journal.calls = deque(journal.calls)
        self.starts = list(filter(None, [async_started_at(hass)]))
        """The times at which Home Assistant is known to have started."""
        self.scripts: dict[str, set[str]] = {}
        """The scripts that each recorded run started, by the id of its context."""
        self.recorded_since: dict[str, float] = {}
        """How far back the recorder has been read for each entity."""
        self._live = journal
        self._states: dict[tuple[str, float], str | None] = {}

    def is_at_a_start(self, time: float) -> bool:
        """Whether an entity that appeared at this time did so because Home Assistant started."""
        return any(abs(time - each) < START_SECONDS for each in self.starts)

    def has_all_calls(self, run: JournalRun) -> bool:
        """Whether every call of a run is known. The recorder holds all, but the journal only the latest."""
        calls = self._live.calls
        is_whole = len(calls) != calls.maxlen or calls[0].time_fired_timestamp <= run.time
        return run.id in self.scripts or (run.id in self._live.runs and is_whole)

    async def async_add_changes(self, entity_id: str, at: float) -> None:
        """Add the entity's recorded changes up to `at` that the journal lacks, with the runs behind them."""
        if not (reader := self.reader) or not reader.records(entity_id):
            return
        rows = await reader.async_latest_states(entity_id, min(at, _FAR), 2 * MAX_EVENTS, only_changes=True)
        self.recorded_since[entity_id] = rows[-1].time if len(rows) == 2 * MAX_EVENTS else reader.oldest or 0
        if not rows:
            return
        window = (rows[-1].time - START_SECONDS, rows[0].time + START_SECONDS)
        starts = reader.async_events(str(EVENT_HOMEASSISTANT_STARTED), *window)
        self.starts += [each.time async for piece in starts for each in piece]
        await self._async_add_runs(each.context.id for each in rows)
        # The oldest row is only there for its state, unless it is the first of all.
        pairs = pairwise([*[None] * (len(rows) < 2 * MAX_EVENTS), *reversed(rows)])
        self._merge(entity_id, [self._change(old, new) for old, new in pairs if new and new.state])

    async def async_recorded_runs(self, entity_id: str, at: float) -> list[JournalRun]:
        """Return the recorded runs of an automation or script up to `at`."""
        if not self.reader or not self.reader.records(entity_id):
            return []
        rows = await self.reader.async_latest_states(entity_id, min(at, _FAR), _ROWS_PER_RUN * MAX_EVENTS)
        ids = list(dict.fromkeys(str(each.context.id) for each in rows))
        is_cut = len(rows) == _ROWS_PER_RUN * MAX_EVENTS
        self.recorded_since[entity_id] = rows[-1].time if is_cut else self.reader.oldest or 0
        await self._async_add_runs(ids)
        runs = filter(None, map(self.journal.runs.get, ids))
        return [each for each in runs if entity_id in (each.entity_id, *self.scripts.get(each.id, ()))]

    async def _async_add_runs(self, context_ids: Iterable[str | None]) -> None:
        """Add the runs with these contexts and those before them, with their calls and triggers."""
        assert self.reader
        journal, asked, new, causes = self.journal, set[str | None]([None]), list[JournalRun](), []
        wanted = {each for each in context_ids if each not in journal.runs}
        for _ in range(MAX_CHAIN):
            if not (wanted := wanted - asked):
                break
            events, states = await self.reader.async_of_contexts(filter(None, wanted))
            asked |= wanted
            causes += states
            runs = [run for each in events if (run := self._add_event(each))]
            new += runs
            wanted = {each.cause for each in runs if each.cause not in journal.runs}
        for run in sorted(new, key=lambda each: each.time):
            if parent := journal.runs.get(run.cause or ""):
                run.follow(parent)
        journal.calls = deque(sorted(journal.calls, key=lambda each: each.time_fired_timestamp))
        triggered = {(each.cause, entity_in(each.source)) for each in new}
        for row in (each for each in causes if (each.context.id, each.entity_id) in triggered and each.state):
            before = next(
                iter(await self.reader.async_latest_states(row.entity_id, row.time - 1e-6, 1)), None
            )
            self._merge(row.entity_id, [self._change(before, row)] * (row.changed == row.time))

    def _add_event(self, event: RecordedEvent) -> JournalRun | None:
        """Add a recorded call or start. Returns the run, if the event begins one."""
        context_id, parent_id, user_id = event.context
        if event.type == EVENT_CALL_SERVICE and event.data.get("domain") in (*ACTIONS, "scene"):
            data: Any = {"service_data": {}, **event.data}
            context = Context(user_id, parent_id, context_id)
            self.journal.calls.append(
                Event(event.type, data, time_fired_timestamp=event.time, context=context)
            )
        if event.type not in ("automation_triggered", "script_started") or not context_id:
            return None
        if event.type == "script_started":
            self.scripts.setdefault(context_id, set()).add(event.data["entity_id"])
        if context_id in self.journal.runs:
            return None
        run = JournalRun(
            context_id,
            event.data["entity_id"],
            event.time,
            event.data.get("source"),
            parent_id,
            user_id=user_id,
        )
        self.scripts.setdefault(context_id, set())
        self.journal.runs[context_id] = run
        return run

    def _change(self, old: RecordedState | None, new: RecordedState) -> JournalChange:
        context_id, parent_id, user_id = new.context
        before = old.state if old and not new.is_first else None
        run = self.journal.runs.get(context_id or "") if before else None
        is_origin = bool(before) and not (run or parent_id or user_id)
        return JournalChange(
            new.time, STATE, before, new.state, str(new.state), run, user_id, context_id or "", is_origin
        )

    def _merge(self, entity_id: str, recorded: list[JournalChange]) -> None:
        """Add recorded changes to an entity's own. Of one that both have, the journal knows more."""
        own = self.journal.changes.get(entity_id, deque())
        changes = {(round(each.time, 4), each.state): each for each in recorded}
        for each in own:
            if each.old is not None or (round(each.time, 4), each.state) not in changes:
                changes[round(each.time, 4), each.state] = each
        self.journal.changes[entity_id] = deque(sorted(changes.values(), key=lambda each: each.time))

    async def async_add_states(self, wanted: Iterable[tuple[str, float]]) -> None:
        """Look up the states of entities at times for which memory does not have them."""
        for entity_id, time in wanted:
            if self.reader and self.state_at(entity_id, time) is None:
                rows = await self.reader.async_latest_states(entity_id, time, 1)
                self._states[entity_id, time] = rows[0].state if rows else None

    def state_at(self, entity_id: str, time: float) -> str | None:
        """Return the state that an entity had at a time, or None if that is not known."""
        state = self._hass.states.get(entity_id)
        if state and state.last_changed_timestamp <= time:
            return state.state
        held = (
            each.state
            for each in self.journal.read_values.get(entity_id, ())
            if each.since <= time < each.until
        )
        # The first change after that time says what came before it, if no change was missed in between.
        changes = self._live.changes.get(entity_id) or deque()
        later = next((each for each in changes if each.time > time and not each.attribute), None)
        is_whole = self.journal.followed_since.get(entity_id, inf) <= time and (
            len(changes) != changes.maxlen or changes[0].time <= time
        )
        return next(held, later.old if later and is_whole else self._states.get((entity_id, time)))
