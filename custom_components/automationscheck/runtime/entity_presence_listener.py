"""Listens for entities and actions in use that are added, are removed or change their capabilities."""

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
def _changes_capabilities(data: Mapping[str, Any]) -> bool:
    return not {"capabilities", "supported_features"}.isdisjoint(data.get("changes", ()))


@callback
def _is_from_spook(data: Mapping[str, Any]) -> bool:
    return bool(data["domain"] == SPOOK)


class EntityListener:
    """Schedules a check when a used entity or action comes or goes. Ordinary state changes cost nothing."""

    def __init__(self, hass: HomeAssistant, schedule: CheckSchedule, grace: GracePeriods) -> None:
        self._hass = hass
        self._schedule = schedule
        self._grace = grace
        self._consulted: frozenset[str] = frozenset()
        self._capable: set[str] = set()
        """The used entities whose features or capabilities are known."""
        self._present: frozenset[str] = frozenset()
        self._changed_unused: set[str] | None = None
        """The unused entities and actions that have changed since the running check's snapshot."""
        self._unsubs: dict[str, CALLBACK_TYPE] = {}
        self._listeners = [
            async_track_state_added_domain(hass, MATCH_ALL, self._on_added),
            async_track_state_removed_domain(hass, MATCH_ALL, self._on_removed),
            hass.bus.async_listen(EVENT_SERVICE_REGISTERED, self._on_action),
            hass.bus.async_listen(EVENT_SERVICE_REMOVED, self._on_action),
            hass.bus.async_listen(
                er.EVENT_ENTITY_REGISTRY_UPDATED, self._on_capabilities, _changes_capabilities
            ),
            hass.bus.async_listen(ir.EVENT_REPAIRS_ISSUE_REGISTRY_UPDATED, self._on_spook, _is_from_spook),
            async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, self._on_entry),
        ]

    @callback
    def async_before_snapshot(self) -> None:
        """Start recording changes to unused names too, since the coming check may use them."""
        self._changed_unused = set()

    async def async_cut_grace_short(self) -> None:
        """Cut short the grace periods of what was just removed, before a check that a caller awaits."""
        await self._grace.async_cut_short(self._consulted)

    @callback
    def async_checked(self, home: Home, report: Report, unseen: set[str]) -> None:
        """Track what a check used. `unseen` are unavailable entities whose capabilities are not known."""
        self._consulted = report.consulted
        used = {name: home.entities[name] for name in report.consulted if name in home.entities}
        self._present = frozenset(used)
        self._capable = {
            name for name, each in used.items() if each.features is not None or each.capabilities
        }
        self._grace.async_checked(home, report)
        self._async_follow(unseen & self._present)
        back = any(not self._hass.states.is_state(name, STATE_UNAVAILABLE) for name in self._unsubs)
        if back or not report.consulted.isdisjoint(self._changed_unused or ()):
            self._schedule.async_changed(edit=False)
        self._changed_unused = None

    @callback
    def async_stop(self) -> None:
        """Remove all listeners."""
        self._async_follow(set())
        while self._listeners:
            self._listeners.pop()()

    @callback
    def _async_follow(self, entity_ids: set[str]) -> None:
        for entity_id in self._unsubs.keys() - entity_ids:
            self._unsubs.pop(entity_id)()
        for entity_id in entity_ids - self._unsubs.keys():
            self._unsubs[entity_id] = async_track_state_change_event(
                self._hass, entity_id, self._on_available
            )

    @callback
    def _changed(self, name: str) -> None:
        if name in self._consulted:
            self._schedule.async_changed(edit=False)
        elif self._changed_unused is not None:
            self._changed_unused.add(name)

    @callback
    def _on_added(self, event: Event[EventStateChangedData]) -> None:
        self._grace.async_added(entity_id := event.data["entity_id"])
        if not (entity_id.startswith("scene.") and entity_id in self._present):
            self._changed(entity_id)

    @callback
    def _on_removed(self, event: Event[EventStateChangedData]) -> None:
        self._grace.async_removed(entity_id := event.data["entity_id"], action=False)
        # `scene.create` replaces its scene on each run. Other scenes go by a reload or from the registry.
        if not entity_id.startswith("scene."):
            self._changed(entity_id)

    @callback
    def _on_available(self, event: Event[EventStateChangedData]) -> None:
        state, entity_id = event.data["new_state"], event.data["entity_id"]
        if state and state.state != STATE_UNAVAILABLE and entity_id in self._unsubs:
            self._unsubs.pop(entity_id)()
            self._changed(entity_id)

    @callback
    def _on_action(self, event: Event[Any]) -> None:
        name = f"{event.data['domain']}.{event.data['service']}".lower()
        if event.event_type == EVENT_SERVICE_REMOVED:
            self._grace.async_removed(name, action=True)
        else:
            self._grace.async_added(name)
        self._changed(name)

    @callback
    def _on_capabilities(self, event: Event[er.EventEntityRegistryUpdatedData]) -> None:
        if (entity_id := event.data["entity_id"]) in self._capable or entity_id not in self._consulted:
            self._changed(entity_id)

    @callback
    def _on_spook(self, _: Event[Any]) -> None:
        self._schedule.async_changed(edit=False)

    @callback
    def _on_entry(self, _: ConfigEntryChange, entry: ConfigEntry) -> None:
        self._grace.async_entry_changed(entry)
