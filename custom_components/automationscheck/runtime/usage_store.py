"""Stores when helpers were last changed, which Home Assistant forgets at a restart."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import CALLBACK_TYPE, Event, EventStateChangedData, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.event import async_track_state_change_event
from homeassistant.util import dt as dt_util

from ..engine.domains.states import domain_of
from ..engine.model.home import Home
from ..engine.references.unused import HELPER_DOMAINS, made_helpers
from .store import StoredData

# A write is also made when Home Assistant stops, so only a crash loses this much.
_SAVE_SECONDS = 3600
# Home Assistant itself restores the time at which these were last used.
_RESTORED = ("automation", "script", "scene")
_HELPERS = tuple(f"{domain}." for domain in HELPER_DOMAINS)


class UsageStore(StoredData):
    """Records since when each automation, script, scene and helper is known, and when a helper changed."""

    KEY = "usage"

    def __init__(self, hass: HomeAssistant) -> None:
        super().__init__(hass)
        self._known_since: dict[str, float] = {}
        self._changed: dict[str, float] = {}
        self._followed: set[str] = set()
        self._unfollow: CALLBACK_TYPE = lambda: None

    @callback
    def async_follow(self, home: Home) -> None:
        """Record the new entities of a home, forget those that are gone, and listen to its helpers."""
        helpers = made_helpers(home) | {each for each in home.entities if each.startswith(_HELPERS)}
        routines = (each.entity_id for each in (*home.automations, *home.scripts))
        now, present = dt_util.utcnow().timestamp(), {*helpers, *routines, *home.scenes}
        if present != self._known_since.keys():
            self._known_since = {each: self._known_since.get(each, now) for each in present}
            self._changed = {each: at for each, at in self._changed.items() if each in present}
            self._async_save_within(_SAVE_SECONDS)
        # A schedule changes by itself, which is no use of it.
        self._async_listen(each for each in helpers if domain_of(each) != "schedule")

    @callback
    def async_stop(self) -> None:
        """Stop listening."""
        self._async_listen(())

    def _async_listen(self, entity_ids: Iterable[str]) -> None:
        if (followed := set(entity_ids)) != self._followed:
            self._unfollow()
            self._followed, self._unfollow = (
                followed,
                async_track_state_change_event(self._hass, followed, self._on_change),
            )

    @callback
    def _on_change(self, event: Event[EventStateChangedData]) -> None:
        old, new = event.data["old_state"], event.data["new_state"]
        if (
            old
            and new
            and old.state not in (new.state, STATE_UNAVAILABLE)
            and new.state not in (STATE_UNAVAILABLE, STATE_UNKNOWN)
        ):
            self._changed[new.entity_id] = new.last_changed_timestamp
            self._async_save_within(_SAVE_SECONDS)

    def last_used(self, entity_id: str) -> datetime | None:
        """Return when an entity last ran, was activated or was changed, or None if that is not known."""
        state, domain = self._hass.states.get(entity_id), domain_of(entity_id)
        if state and domain in ("input_button", "scene"):
            return dt_util.parse_datetime(state.state)
        if state and domain in _RESTORED:
            return state.attributes.get("last_triggered")
        return dt_util.utc_from_timestamp(self._changed[entity_id]) if entity_id in self._changed else None

    def known_since(self, entity_id: str) -> datetime:
        """Return the time since which any use of an entity would be known."""
        first_seen = dt_util.utc_from_timestamp(
            self._known_since.get(entity_id, dt_util.utcnow().timestamp())
        )
        if domain_of(entity_id) not in _RESTORED:
            return first_seen
        entry = er.async_get(self._hass).async_get(entity_id)
        return min(first_seen, entry.created_at if entry else self.last_used(entity_id) or first_seen)

    def _restore(self, data: dict[str, Any]) -> None:
        self._known_since, self._changed = (
            {str(entity_id): float(at) for entity_id, at in data[key].items()}
            for key in ("known_since", "changed")
        )

    def _dump(self) -> dict[str, Any]:
        return {"known_since": dict(self._known_since), "changed": dict(self._changed)}
