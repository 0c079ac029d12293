"""Reads states and events from the recorder, with their contexts, which its own history leaves out.

Each query runs in the recorder's executor, and fetches a limited piece. `tests/sandbox` and `tests/monitor`
fail when a release changes the tables.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Mapping
from functools import cache
from typing import Any, NamedTuple

from homeassistant.core import HomeAssistant
from homeassistant.helpers.recorder import async_migration_in_progress, get_instance, session_scope
from homeassistant.util.json import json_loads_object
from homeassistant.util.ulid import bytes_to_ulid_or_none, ulid_to_bytes_or_none

_PIECE = 10_000
_COMMIT_SECONDS = 0.5
_STATES = """
    SELECT s.last_updated_ts, s.state, a.shared_attrs, s.last_changed_ts,
        s.context_id_bin, s.context_parent_id_bin, s.context_user_id_bin, m.entity_id, s.old_state_id
    FROM states s JOIN states_meta m ON m.metadata_id = s.metadata_id
    LEFT JOIN state_attributes a ON a.attributes_id = s.attributes_id
"""
_OF_ENTITY = "s.metadata_id = (SELECT metadata_id FROM states_meta WHERE entity_id = :name)"
_EVENTS = """
    SELECT e.time_fired_ts, t.event_type, d.shared_data,
        e.context_id_bin, e.context_parent_id_bin, e.context_user_id_bin
    FROM events e JOIN event_types t ON t.event_type_id = e.event_type_id
    LEFT JOIN event_data d ON d.data_id = e.data_id
"""
_OF_TYPE = "e.event_type_id = (SELECT event_type_id FROM event_types WHERE event_type = :name)"


class RecordedContext(NamedTuple):
    """The ids of a context, as `Context` has them."""

    id: str | None
    parent_id: str | None
    user_id: str | None


class RecordedState(NamedTuple):
    """One row of an entity's history. A row without a state says that the entity was removed."""

    entity_id: str
    time: float
    state: str | None
    attributes: Mapping[str, Any]
    changed: float
    """When the state itself last changed."""
    context: RecordedContext
    is_first: bool
    """Whether the entity had no state before, as at a start."""


class RecordedEvent(NamedTuple):
    """One recorded event."""

    type: str
    time: float
    data: Mapping[str, Any]
    context: RecordedContext


class RecorderReader:
    """Answers one question's queries. Equal attributes and data are parsed once, and shared."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass, self._instance = hass, get_instance(hass)
        self._parsed: Callable[[str | None], Mapping[str, Any]] = cache(
            lambda each: json_loads_object(each or "{}")
        )

    @classmethod
    def of(cls, hass: HomeAssistant) -> RecorderReader | None:
        """Return a reader, or None if the home has no recorder that can be asked just now."""
        is_ready = "recorder" in hass.config.components and not async_migration_in_progress(hass)
        return cls(hass) if is_ready else None

    async def async_wait_for_commit(self) -> None:
        """Give the recorder a moment to write what it has just heard."""
        if future := self._instance.async_get_commit_future():
            await asyncio.wait([future], timeout=_COMMIT_SECONDS)

    @property
    def oldest(self) -> float | None:
        """The time of the oldest recorded state."""
        return self._instance.states_manager.oldest_ts

    def records(self, entity_id: str) -> bool:
        """Whether the recorder's filter lets an entity through."""
        return self._instance.entity_filter is None or self._instance.entity_filter(entity_id)

    async def async_states(
        self, entity_id: str, start: float, end: float
    ) -> AsyncIterator[list[RecordedState]]:
        """Yield an entity's rows after `start` and up to `end`, oldest first, in pieces."""
        query = f"{_STATES} WHERE {_OF_ENTITY} AND s.last_updated_ts > :start AND s.last_updated_ts <= :end"
        async for piece in self._async_pieces(
            f"{query} ORDER BY s.last_updated_ts", self._state, entity_id, start, end
        ):
            yield piece

    async def async_events(
        self, event_type: str, start: float, end: float
    ) -> AsyncIterator[list[RecordedEvent]]:
        """Yield the events of a type after `start` and up to `end`, oldest first, in pieces."""
        query = f"{_EVENTS} WHERE {_OF_TYPE} AND e.time_fired_ts > :start AND e.time_fired_ts <= :end"
        async for piece in self._async_pieces(
            f"{query} ORDER BY e.time_fired_ts", self._event, event_type, start, end
        ):
            yield piece

    async def async_latest_states(
        self, entity_id: str, end: float, most: int, *, only_changes: bool = False
    ) -> list[RecordedState]:
        """Return an entity's last rows up to `end`, newest first. `only_changes` skips new attributes."""
        changes = "AND (s.last_changed_ts IS NULL OR s.last_changed_ts = s.last_updated_ts)" * only_changes
        query = f"{_STATES} WHERE {_OF_ENTITY} AND s.last_updated_ts <= :end {changes}"
        query += " ORDER BY s.last_updated_ts DESC"
        return await self._async_rows(query, most, self._state, name=entity_id, end=end)

    async def async_of_contexts(self, ids: Iterable[str]) -> tuple[list[RecordedEvent], list[RecordedState]]:
        """Return the events and the states that have one of these contexts, oldest first."""
        given = {f"id{number}": ulid_to_bytes_or_none(each) for number, each in enumerate(ids)}
        among = f"IN ({', '.join(f':{name}' for name in given)})"
        events = f"{_EVENTS} WHERE e.context_id_bin {among} ORDER BY e.time_fired_ts"
        states = f"{_STATES} WHERE s.context_id_bin {among} ORDER BY s.last_updated_ts"
        return (
            await self._async_rows(events, _PIECE, self._event, **given),
            await self._async_rows(states, _PIECE, self._state, **given),
        )

    async def _async_pieces[T: (RecordedState, RecordedEvent)](
        self, query: str, convert: Callable[..., T], name: str, start: float, end: float
    ) -> AsyncIterator[list[T]]:
        while rows := await self._async_rows(query, _PIECE, convert, name=name, start=start, end=end):
            yield rows
            if len(rows) < _PIECE:
                return
            start = rows[-1].time

    async def _async_rows[T](
        self, query: str, most: int, convert: Callable[..., T], **parameters: Any
    ) -> list[T]:
        def fetch() -> list[T]:
            from sqlalchemy import text  # A home without the recorder need not load this.

            with session_scope(hass=self._hass, read_only=True) as session:
                rows = session.execute(text(f"{query} LIMIT :most"), parameters | {"most": most})
                return [convert(*row) for row in rows]

        return await self._instance.async_add_executor_job(fetch)

    def _state(
        self, time: float, state: str | None, attributes: str | None, changed: float | None, *rest: Any
    ) -> RecordedState:
        *context, entity_id, old_state_id = rest
        return RecordedState(
            entity_id,
            time,
            state,
            self._parsed(attributes),
            changed or time,
            _context(*context),
            old_state_id is None,
        )

    def _event(self, time: float, event_type: str, data: str | None, *context: Any) -> RecordedEvent:
        return RecordedEvent(event_type, time, self._parsed(data), _context(*context))


def _context(own: Any, parent: Any, user: Any) -> RecordedContext:
    return RecordedContext(
        bytes_to_ulid_or_none(own and bytes(own)),
        bytes_to_ulid_or_none(parent and bytes(parent)),
        user and bytes(user).hex(),
    )
