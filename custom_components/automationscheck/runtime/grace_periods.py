"""What may be absent only for now, and so is not yet called missing."""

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
from ..load.spook import told_by_spook
from .entity_history import EntityHistoryStore

_MISSING = ("unknown_entity", "unknown_action")
_RELOAD = 3.0
"""A reload takes entities and actions away for less than this, or else shows as a setup."""
_LATE = 180.0
"""For what an outside program or an integration's discovery brings after a start or a reload."""
_PATIENCE = 600.0
"""After this, an integration that is still trying holds back only what it is likely to bring."""
_MAX_POLL = 60.0
_GLANCES, _GLANCE = 10, 0.1
_MQTT = "mqtt"
_PROMPT = frozenset({"automation", "group", "homeassistant", "template", "zone"})
"""These have added all their entities by the time that they are set up."""


class GracePeriods:
    """Adds to a home what only time tells, and asks for a check when a wait is over."""

    def __init__(
        self, hass: HomeAssistant, entity_history: EntityHistoryStore, over: Callable[[], None]
    ) -> None:
        self._hass = hass
        self._entity_history = entity_history
        self._over = over
        self._since: dict[str, float] = {}
        self._vanished: dict[str, float] = {}
        self._late = dict.fromkeys(entity_history.late, hass.loop.time() + _LATE)
        """Like `_vanished`: names and domains, and until when each is awaited."""
        self._unregistered: set[str] = set()
        self._went: set[str] = set()
        """What has vanished and not come back."""
        self._held: set[str] = set()
        self._cancel: CALLBACK_TYPE | None = None
        self._pause = 0.0

    @callback
    def async_awaited(self) -> frozenset[str]:
        """`Inventory.awaited`, as of now."""
        if self._hass.state is not CoreState.running:
            return frozenset({EVERYTHING})
        now = self._hass.loop.time()
        self._vanished, self._late = (
            {name: end for name, end in ends.items() if end > now} for ends in (self._vanished, self._late)
        )
        arrivals = list(pending_integrations.arrivals(self._hass))
        self._since = {each.key: self._since.get(each.key, now) for each in arrivals}
        return frozenset({*self._vanished, *self._late}).union(
            *(each.possible if now - self._since[each.key] < _PATIENCE else each.likely for each in arrivals)
        )

    @callback
    def async_complete(self, home: Home, awaited: frozenset[str]) -> Home:
        """`awaited` is from before the snapshot, during which a wait can begin or end."""
        self._unregistered = entity_sources(self._hass).keys() - er.async_get(self._hass).entities.keys()
        inventory = replace(
            home.inventory,
            awaited=awaited | self.async_awaited(),
            long_gone=self._entity_history.gone,
            renamed=self._entity_history.renamed(home.registry_ids),
            told_by_spook=told_by_spook(self._hass),
        )
        return replace(home, inventory=inventory)

    @callback
    def async_went(self, name: str, *, action: bool) -> None:
        """A registered entity is missing only once its entry is, and a bare state takes part in no reload."""
        if action or name in self._unregistered:
            self._vanished[name] = self._hass.loop.time() + _RELOAD
            self._went.add(name)

    @callback
    def async_came(self, name: str) -> None:
        """If it goes again, that is news."""
        self._vanished.pop(name, None)
        self._late.pop(name, None)
        self._went.discard(name)

    @callback
    def async_entry_changed(self, entry: ConfigEntry) -> None:
        """A wait may have ended, or one begun for what the entry discovers once it is loaded."""
        if entry.domain != DOMAIN and entry.state is ConfigEntryState.LOADED:
            # MQTT's retained messages can bring what was never there before.
            expected = self._held if entry.domain == _MQTT else self._went | self._entity_history.late
            absent = (name for name in expected & {*self._held, *self._vanished} if not self._is_there(name))
            domains = pending_integrations.of_entry(self._hass, entry).possible
            end = self._hass.loop.time() + _LATE
            self._late |= {name: end for name in absent if name.partition(".")[0] in domains}
        if entry.state not in (ConfigEntryState.SETUP_IN_PROGRESS, ConfigEntryState.SETUP_RETRY):
            self._async_look_soon(0.0)

    async def async_hurry(self, used: Container[str]) -> None:
        """Somebody waits for the answer, so what has just gone gets only a moment to come back."""
        for _ in range(_GLANCES):
            now = self._hass.loop.time()
            if not any(name in used and end > now for name, end in self._vanished.items()):
                break
            await asyncio.sleep(_GLANCE)
        self._vanished.clear()

    @callback
    def async_checked(self, home: Home, report: Report) -> None:
        """Remember what is missing, and watch for the end of the waits that held something back."""
        inventory, sources = home.inventory, entity_sources(self._hass)
        gone = frozenset(finding.subject for finding in report.findings if finding.type in _MISSING)
        registered = er.async_get(self._hass).entities
        self._held, late = set(), set()
        self._went &= report.consulted - gone
        for name in report.consulted - gone:
            if name in home.entities:
                if name not in registered and (name not in sources or sources[name]["domain"] not in _PROMPT):
                    late.add(name)
            elif not self._is_there(name):
                if _is_awaited(name, inventory.awaited):
                    self._held.add(name)
            elif name in inventory.actions and name.partition(".")[0] not in self._hass.data.get(
                DATA_INSTANCES, ()
            ):
                late.add(name)
        for name in [name for name in self._late if self._is_there(name)]:
            del self._late[name]
        self._entity_history.async_keep(gone, frozenset(late | (self._held & self._entity_history.late)))
        self._async_look_soon(_RELOAD)

    @callback
    def async_stop(self) -> None:
        """Stop watching."""
        self._held = set()
        self._async_look_soon(0.0)

    def _is_there(self, name: str) -> bool:
        domain, _, rest = name.partition(".")
        return self._hass.states.get(name) is not None or self._hass.services.has_service(domain, rest)

    @callback
    def _async_look_soon(self, pause: float) -> None:
        """Nothing signals that a platform has given up, so it is looked at, ever more seldom."""
        if self._cancel:
            self._cancel()
        job = HassJob(self._async_look, cancel_on_shutdown=True)
        self._pause, self._cancel = pause, async_call_later(self._hass, pause, job) if self._held else None

    @callback
    def _async_look(self, _: object) -> None:
        awaited = self.async_awaited()
        if all(_is_awaited(name, awaited) for name in self._held):
            self._async_look_soon(min(max(self._pause * 1.5, 1.0), _MAX_POLL))
        else:
            self._over()


def _is_awaited(name: str, awaited: frozenset[str]) -> bool:
    return not awaited.isdisjoint((name, name.partition(".")[0], EVERYTHING))
