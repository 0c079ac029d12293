"""Notices when an entity or action that is in use comes, goes, or changes what it can do."""

from collections.abc import Mapping
from typing import Any

from homeassistant.config_entries import SIGNAL_CONFIG_ENTRY_CHANGED, ConfigEntry, ConfigEntryChange
from homeassistant.const import EVENT_SERVICE_REGISTERED, EVENT_SERVICE_REMOVED, MATCH_ALL, STATE_UNAVAILABLE
from homeassistant.core import CALLBACK_TYPE, Event, EventStateChangedData, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er, issue_registry as ir
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.event import (
    async_track_state_added_domain,
    async_track_state_change_event,
    async_track_state_removed_domain,
)

from ..engine.model.findings import Report
from ..engine.model.home import Home
from ..load.spook import SPOOK
from .grace_periods import GracePeriods
from .schedule import CheckSchedule


@callback
def _changes_abilities(data: Mapping[str, Any]) -> bool:
    return not {"capabilities", "supported_features"}.isdisjoint(data.get("changes", ()))


@callback
def _is_of_spook(data: Mapping[str, Any]) -> bool:
    return bool(data["domain"] == SPOOK)


class EntityListener:
    """Nothing here runs for an ordinary change of state."""

    def __init__(self, hass: HomeAssistant, schedule: CheckSchedule, waits: GracePeriods) -> None:
        """Start listening."""
        self._hass = hass
        self._schedule = schedule
        self._waits = waits
        self._consulted: frozenset[str] = frozenset()
        self._able: set[str] = set()
        """Those of the consulted whose features or capabilities are known."""
        self._present: frozenset[str] = frozenset()
        self._passed_over: set[str] | None = None
        """What has changed since the snapshot of the running check."""
        self._unfollow: dict[str, CALLBACK_TYPE] = {}
        self._listeners = [
            async_track_state_added_domain(hass, MATCH_ALL, self._on_added),
            async_track_state_removed_domain(hass, MATCH_ALL, self._on_removed),
            hass.bus.async_listen(EVENT_SERVICE_REGISTERED, self._on_action),
            hass.bus.async_listen(EVENT_SERVICE_REMOVED, self._on_action),
            hass.bus.async_listen(er.EVENT_ENTITY_REGISTRY_UPDATED, self._on_abilities, _changes_abilities),
            hass.bus.async_listen(ir.EVENT_REPAIRS_ISSUE_REGISTRY_UPDATED, self._on_spook, _is_of_spook),
            async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, self._on_entry),
        ]

    @callback
    def async_before_snapshot(self) -> None:
        """The check may come to use what nothing has used so far."""
        self._passed_over = set()

    async def async_hurry(self) -> None:
        """Before a check that somebody waits for."""
        await self._waits.async_hurry(self._consulted)

    @callback
    def async_checked(self, home: Home, report: Report, unseen: set[str]) -> None:
        """`unseen` are the entities that can tell what they can do only once they are available."""
        self._consulted = report.consulted
        used = {name: home.entities[name] for name in report.consulted if name in home.entities}
        self._present = frozenset(used)
        self._able = {name for name, each in used.items() if each.features is not None or each.capabilities}
        self._waits.async_checked(home, report)
        self._async_follow(unseen & self._present)
        back = any(not self._hass.states.is_state(name, STATE_UNAVAILABLE) for name in self._unfollow)
        if back or not report.consulted.isdisjoint(self._passed_over or ()):
            self._schedule.async_changed(edit=False)
        self._passed_over = None

    @callback
    def async_stop(self) -> None:
        """Stop listening."""
        self._async_follow(set())
        while self._listeners:
            self._listeners.pop()()

    @callback
    def _async_follow(self, entity_ids: set[str]) -> None:
        for entity_id in self._unfollow.keys() - entity_ids:
            self._unfollow.pop(entity_id)()
        for entity_id in entity_ids - self._unfollow.keys():
            self._unfollow[entity_id] = async_track_state_change_event(self._hass, entity_id, self._on_back)

    @callback
    def _changed(self, name: str) -> None:
        if name in self._consulted:
            self._schedule.async_changed(edit=False)
        elif self._passed_over is not None:
            self._passed_over.add(name)

    @callback
    def _on_added(self, event: Event[EventStateChangedData]) -> None:
        self._waits.async_came(entity_id := event.data["entity_id"])
        if not (entity_id.startswith("scene.") and entity_id in self._present):
            self._changed(entity_id)

    @callback
    def _on_removed(self, event: Event[EventStateChangedData]) -> None:
        self._waits.async_went(entity_id := event.data["entity_id"], action=False)
        # `scene.create` replaces its scene on each run. Other scenes go by a reload or from the registry.
        if not entity_id.startswith("scene."):
            self._changed(entity_id)

    @callback
    def _on_back(self, event: Event[EventStateChangedData]) -> None:
        state, entity_id = event.data["new_state"], event.data["entity_id"]
        if state and state.state != STATE_UNAVAILABLE and entity_id in self._unfollow:
            self._unfollow.pop(entity_id)()
            self._changed(entity_id)

    @callback
    def _on_action(self, event: Event[Any]) -> None:
        name = f"{event.data['domain']}.{event.data['service']}".lower()
        if event.event_type == EVENT_SERVICE_REMOVED:
            self._waits.async_went(name, action=True)
        else:
            self._waits.async_came(name)
        self._changed(name)

    @callback
    def _on_abilities(self, event: Event[er.EventEntityRegistryUpdatedData]) -> None:
        if (entity_id := event.data["entity_id"]) in self._able or entity_id not in self._consulted:
            self._changed(entity_id)

    @callback
    def _on_spook(self, _: Event[Any]) -> None:
        self._schedule.async_changed(edit=False)

    @callback
    def _on_entry(self, _: ConfigEntryChange, entry: ConfigEntry) -> None:
        self._waits.async_entry_changed(entry)
