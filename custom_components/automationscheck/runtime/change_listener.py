"""Listens for the changes that can alter a finding, and ignores a home's everyday activity."""

from collections.abc import Container, Hashable, Mapping
from typing import Any

from homeassistant.config_entries import SIGNAL_CONFIG_ENTRY_CHANGED, ConfigEntry, ConfigEntryChange
from homeassistant.const import (
    ATTR_RESTORED,
    EVENT_CALL_SERVICE,
    EVENT_CORE_CONFIG_UPDATE,
    MATCH_ALL,
    STATE_OFF,
    STATE_ON,
    STATE_UNAVAILABLE,
)
from homeassistant.core import CALLBACK_TYPE, Event, EventStateChangedData, HomeAssistant, State, callback
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.event import async_track_state_added_domain, async_track_state_change_event
from homeassistant.util.event_type import EventType

from ..engine.domains.states import domain_of
from ..engine.model.findings import Report
from ..engine.model.home import Home
from ..load.entities import describe
from ..load.snapshot import SnapshotCache
from ..load.sources.helpers import HELPER_PLATFORMS
from ..load.yield_to_event_loop import paced
from .entity_presence_listener import EntityListener
from .grace_periods import GracePeriods
from .schedule import CheckSchedule

_EDIT_EVENTS = ("automation_reloaded", "event_template_reloaded", "scene_reloaded", EVENT_CORE_CONFIG_UPDATE)
_GROUPING_EVENTS: tuple[EventType[Any], ...] = (
    ar.EVENT_AREA_REGISTRY_UPDATED,
    fr.EVENT_FLOOR_REGISTRY_UPDATED,
    lr.EVENT_LABEL_REGISTRY_UPDATED,
)
_REGISTRY_EVENTS: tuple[EventType[Any], ...] = (
    dr.EVENT_DEVICE_REGISTRY_UPDATED,
    er.EVENT_ENTITY_REGISTRY_UPDATED,
)
# Integrations rewrite these registry fields as they run. A select's options are read from its state.
_IGNORED_FIELDS = frozenset(
    {
        "capabilities",
        "configuration_url",
        "connections",
        "hw_version",
        "icon",
        "options",
        "original_icon",
        "supported_features",
        "sw_version",
    }
)
_ROUTINES = ("automation", "script")
# Followed even while empty, since they can gain options or members.
_LIST_DOMAINS = ("group", "input_select", "select")
_LIST_ATTRIBUTES = ("options", "entity_id", "group_entities")
_READ_HELPERS = ("group", "template", "workday")


def _signature(hass: HomeAssistant, state: State) -> Hashable:
    """Return the parts of a state that a check depends on, or None if there are none."""
    if state.domain in _ROUTINES:
        # A script is on while it runs. A reload leaves a restored state behind for a moment.
        mode = state.state if state.domain == "automation" else state.state == STATE_UNAVAILABLE
        return mode, ATTR_RESTORED in state.attributes
    if state.domain == "person":
        return tuple(state.attributes.get("device_trackers", ()))
    if state.domain not in _LIST_DOMAINS and state.attributes.keys().isdisjoint(_LIST_ATTRIBUTES):
        return None
    entity = describe(hass, state.entity_id, state.attributes)
    if entity.options or entity.members or state.domain in _LIST_DOMAINS:
        return entity.options, entity.members
    return None


@callback
def _matters(data: Mapping[str, Any]) -> bool:
    return data["action"] != "update" or not _IGNORED_FIELDS.issuperset(data["changes"])


@callback
def _reloads_scripts(data: Mapping[str, Any]) -> bool:
    return bool(data["service"] == "reload" and data["domain"] == "script")


class ChangeListener:
    """Schedules a check when automations, scripts, registries, groups or selects change.

    States are followed by entity id, through the index that Home Assistant keeps anyway,
    so nothing here runs for an entity that is not an automation, script, select or group.
    """

    def __init__(
        self, hass: HomeAssistant, schedule: CheckSchedule, cache: SnapshotCache, grace: GracePeriods
    ) -> None:
        self.routine_changes = 0
        self.entity_listener = EntityListener(hass, schedule, grace)
        self._hass = hass
        self._cache = cache
        self._schedule = schedule
        self._consulted: Container[str] | None = None
        self._changed_unused: set[str] = set()
        self._signatures: dict[str, Hashable] = {}
        self._unfollow: CALLBACK_TYPE = lambda: None
        self._listeners = [
            self.entity_listener.async_stop,
            *(hass.bus.async_listen(event, self._on_edit) for event in _EDIT_EVENTS),
            *(hass.bus.async_listen(event, self._on_event) for event in _GROUPING_EVENTS),
            *(hass.bus.async_listen(event, self._on_event, _matters) for event in _REGISTRY_EVENTS),
            # Scripts have no reload event, and no state changes if a value was only moved to `secrets.yaml`.
            hass.bus.async_listen(EVENT_CALL_SERVICE, self._on_edit, _reloads_scripts),
            async_track_state_added_domain(hass, MATCH_ALL, self._on_added),
            async_dispatcher_connect(hass, SIGNAL_CONFIG_ENTRY_CHANGED, self._on_entry),
        ]

    async def async_follow(self) -> None:
        """Track the entities that exist now. It is called before each snapshot, so no change is missed."""
        self._changed_unused.clear()
        self.entity_listener.async_before_snapshot()
        groups = {
            entry.entity_id
            for helper in self._hass.config_entries.async_entries("group")
            for entry in er.async_entries_for_config_entry(er.async_get(self._hass), helper.entry_id)
        }
        signatures = {}
        async for state in paced(self._hass.states.async_all()):
            known = state.entity_id in groups or state.entity_id in self._signatures
            if state.state == STATE_UNAVAILABLE and state.domain not in _ROUTINES and known:
                signatures[state.entity_id] = self._signatures.get(state.entity_id)
            elif (signature := _signature(self._hass, state)) is not None:
                signatures[state.entity_id] = signature
        if self._listeners and signatures.keys() != self._signatures.keys():
            self._unfollow()
            self._unfollow = async_track_state_change_event(self._hass, signatures, self._on_state)
        self._signatures = signatures

    @callback
    def async_checked(self, home: Home, report: Report) -> None:
        """Narrow tracking to what a check used, and check again if any of that changed meanwhile."""
        self._consulted = consulted = report.consulted
        self.entity_listener.async_checked(home, report, self._cache.capability_cache.unseen)
        if any(entity_id in consulted for entity_id in self._changed_unused):
            self._schedule.async_changed(edit=False)

    @callback
    def async_stop(self) -> None:
        """Remove all listeners."""
        self._unfollow()
        while self._listeners:
            self._listeners.pop()()

    @callback
    def _on_edit(self, event: Event[Any]) -> None:
        if event.event_type == "automation_reloaded":
            self._cache.dropped.reloads += 1
        self._schedule.async_changed(edit=True)

    @callback
    def _on_event(self, _: Event[Any]) -> None:
        self._schedule.async_changed(edit=False)

    @callback
    def _on_entry(self, _: ConfigEntryChange, entry: ConfigEntry) -> None:
        """Schedule a check when a helper's entry changes, as its template or options show in no state."""
        if entry.domain in _READ_HELPERS or entry.domain in HELPER_PLATFORMS:
            self._schedule.async_changed(edit=False)

    @callback
    def _on_added(self, event: Event[EventStateChangedData]) -> None:
        if (state := event.data["new_state"]) and _signature(self._hass, state) is not None:
            self._on_signature_change(state.entity_id, loaded=True)

    @callback
    def _on_state(self, event: Event[EventStateChangedData]) -> None:
        entity_id, old, state = event.data["entity_id"], event.data["old_state"], event.data["new_state"]
        routine = domain_of(entity_id) in _ROUTINES
        if state and state.state == STATE_UNAVAILABLE and not routine:
            return  # A group that drops off the network has not lost its members.
        if old and state and old.state != STATE_UNAVAILABLE:
            # Usually a routine has only counted a run, and any other entity has only changed its state.
            is_usual = old.state == state.state if routine else old.attributes is state.attributes
            if is_usual:
                return
        signature = _signature(self._hass, state) if state else None
        if signature != (_signature(self._hass, old) if routine and old else self._signatures.get(entity_id)):
            self._signatures[entity_id] = signature
            # Automations can switch each other on and off all day.
            switched = old and state and {old.state, state.state} == {STATE_OFF, STATE_ON}
            self._on_signature_change(entity_id, loaded=not switched)

    @callback
    def _on_signature_change(self, entity_id: str, *, loaded: bool) -> None:
        if domain_of(entity_id) in _ROUTINES:
            self.routine_changes += 1
            self._schedule.async_changed(edit=loaded)
        elif self._consulted is None or entity_id in self._consulted or entity_id.startswith("person."):
            self._schedule.async_changed(edit=False)
        else:
            self._changed_unused.add(entity_id)
