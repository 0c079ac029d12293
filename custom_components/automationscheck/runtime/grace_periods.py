"""Tracks entities and actions that may be absent only briefly, so that they are not yet reported missing."""

import asyncio
from collections.abc import Callable, Container
from dataclasses import replace

from homeassistant.config_entries import ConfigEntry, ConfigEntryState
from homeassistant.core import CALLBACK_TYPE, CoreState, HassJob, HomeAssistant, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.entity import entity_sources
from homeassistant.helpers.entity_component import DATA_INSTANCES
from homeassistant.helpers.event import async_call_later

from ..const import DOMAIN
from ..engine.model.findings import Report
from ..engine.model.home import Home
from ..engine.model.inventory import EVERYTHING
from ..load.live import pending_integrations
from ..load.spook import reported_by_spook
from .missing_and_renamed_entities import EntityHistoryStore

_MISSING = ("unknown_entity", "unknown_action")
_RELOAD_GRACE = 3.0
"""Seconds that a reload may remove an entity or action for. A longer reload shows as a setup."""
_DISCOVERY_GRACE = 180.0
"""Seconds to wait for what discovery or an outside program adds after a start or a reload."""
_SETUP_GRACE = 600.0
"""Seconds after which an integration that is still in setup excuses only its likely domains."""
_MAX_POLL = 60.0
_SHORT_WAITS, _SHORT_WAIT = 10, 0.1
_NEVER_LATE = frozenset({"automation", "group", "homeassistant", "template", "zone"})
"""The integrations that have added all their entities by the time that they are set up."""


class GracePeriods:
    """Tracks which absent entities and actions are still awaited, and asks for a check when that ends."""

    def __init__(
        self, hass: HomeAssistant, history: EntityHistoryStore, on_expiry: Callable[[], None]
    ) -> None:
        self._hass = hass
        self._history = history
        self._on_expiry = on_expiry
        self._since: dict[str, float] = {}
        self._vanished: dict[str, float] = {}
        self._late = dict.fromkeys(history.late, hass.loop.time() + _DISCOVERY_GRACE)
        """The end of the grace period of each name that is expected late."""
        self._unregistered: set[str] = set()
        self._removed: set[str] = set()
        """The entities and actions that were removed and have not come back."""
        self._excused: set[str] = set()
        self._cancel: CALLBACK_TYPE | None = None
        self._pause = 0.0

    @callback
    def async_awaited(self) -> frozenset[str]:
        """Return the entity ids, action names and domains that may be absent only for now."""
        if self._hass.state is not CoreState.running:
            return frozenset({EVERYTHING})
        now = self._hass.loop.time()
        self._vanished = {name: end for name, end in self._vanished.items() if end > now}
        self._late = {name: end for name, end in self._late.items() if end > now}
        pending = list(pending_integrations.find_all(self._hass))
        self._since = {each.key: self._since.get(each.key, now) for each in pending}
        return frozenset({*self._vanished, *self._late}).union(
            *(
                each.possible if now - self._since[each.key] < _SETUP_GRACE else each.likely
                for each in pending
            )
        )

    @callback
    def async_complete(self, home: Home, awaited: frozenset[str]) -> Home:
        """Return the home with what is awaited, long gone, renamed or reported by Spook filled in."""
        # `awaited` is from before the snapshot, during which a grace period can begin or end.
        self._unregistered = entity_sources(self._hass).keys() - er.async_get(self._hass).entities.keys()
        self._history.async_note_devices(home)
        inventory = replace(
            home.inventory,
            former_devices=self._history.former_devices,
            awaited=awaited | self.async_awaited(),
            long_gone=self._history.gone,
            renamed=self._history.renamed(home.registry_ids),
            reported_by_spook=reported_by_spook(self._hass),
        )
        return replace(home, inventory=inventory)

    @callback
    def async_removed(self, name: str, *, action: bool) -> None:
        """Start the grace period of an action, or of an unregistered entity, that was just removed."""
        # A registered entity is missing only once its entry is, and a bare state takes part in no reload.
        if action or name in self._unregistered:
            self._vanished[name] = self._hass.loop.time() + _RELOAD_GRACE
            self._removed.add(name)

    @callback
    def async_added(self, name: str) -> None:
        """End the grace period of an entity or action that has appeared."""
        self._vanished.pop(name, None)
        self._late.pop(name, None)
        self._removed.discard(name)

    @callback
    def async_entry_changed(self, entry: ConfigEntry) -> None:
        """Start grace periods for what a loaded config entry may discover, and see if others have ended."""
        if entry.domain != DOMAIN and entry.state is ConfigEntryState.LOADED:
            # MQTT's retained messages can bring what was never there before.
            expected = self._excused if entry.domain == "mqtt" else self._removed | self._history.late
            absent = (name for name in expected & {*self._excused, *self._vanished} if not self._exists(name))
            domains = pending_integrations.of_entry(self._hass, entry).possible
            end = self._hass.loop.time() + _DISCOVERY_GRACE
            self._late |= {name: end for name in absent if name.partition(".")[0] in domains}
        if entry.state not in pending_integrations.SETTING_UP:
            self._async_schedule_poll(0.0)

    async def async_cut_short(self, used: Container[str]) -> None:
        """Wait up to a second for used names that were just removed, then end their grace periods."""
        for _ in range(_SHORT_WAITS):
            now = self._hass.loop.time()
            if not any(name in used and end > now for name, end in self._vanished.items()):
                break
            await asyncio.sleep(_SHORT_WAIT)
        self._vanished.clear()

    @callback
    def async_checked(self, home: Home, report: Report) -> None:
        """Record what a check found missing, and poll for the end of grace periods that hid a finding."""
        inventory, sources = home.inventory, entity_sources(self._hass)
        gone = frozenset(
            part.subject
            for each in report.findings
            for part in each.parts or (each,)
            if part.type in _MISSING
        )
        registered = er.async_get(self._hass).entities
        entity_domains = self._hass.data.get(DATA_INSTANCES, ())
        self._excused, late = set(), set()
        self._removed &= report.consulted - gone
        for name in report.consulted - gone:
            if name in home.entities:
                if name not in registered and (
                    name not in sources or sources[name]["domain"] not in _NEVER_LATE
                ):
                    late.add(name)
            elif inventory.awaited and _is_awaited(name, inventory.awaited) and not self._exists(name):
                self._excused.add(name)
            elif (
                name in inventory.actions
                and name.partition(".")[0] not in entity_domains
                and self._exists(name)
            ):
                late.add(name)
        self._late = {name: end for name, end in self._late.items() if not self._exists(name)}
        self._history.async_update(gone, frozenset(late | (self._excused & self._history.late)))
        self._async_schedule_poll(_RELOAD_GRACE)

    @callback
    def async_stop(self) -> None:
        """Stop polling for the end of grace periods."""
        self._excused = set()
        self._async_schedule_poll(0.0)

    def _exists(self, name: str) -> bool:
        domain, _, rest = name.partition(".")
        return self._hass.states.get(name) is not None or self._hass.services.has_service(domain, rest)

    @callback
    def _async_schedule_poll(self, pause: float) -> None:
        """Schedule the next poll. Polling is needed because no event says that a platform has given up."""
        if self._cancel:
            self._cancel()
        job = HassJob(self._async_poll, cancel_on_shutdown=True)
        self._pause, self._cancel = pause, async_call_later(self._hass, pause, job) if self._excused else None

    @callback
    def _async_poll(self, _: object) -> None:
        awaited = self.async_awaited()
        if all(_is_awaited(name, awaited) for name in self._excused):
            self._async_schedule_poll(min(max(self._pause * 1.5, 1.0), _MAX_POLL))
        else:
            self._on_expiry()


def _is_awaited(name: str, awaited: frozenset[str]) -> bool:
    return not awaited.isdisjoint((name, name.partition(".")[0], EVERYTHING))
