"""Starts, changes and restarts the copy of the home in the child process."""

import asyncio
from collections.abc import Coroutine, Iterable
from copy import deepcopy
from datetime import timedelta
from functools import partial
from math import inf
from types import SimpleNamespace
from typing import Any, cast

from homeassistant import loader
from homeassistant.auth.models import User
from homeassistant.config_entries import ConfigEntries
from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import Context, CoreState, HomeAssistant
from homeassistant.core_config import DATA_CUSTOMIZE
from homeassistant.helpers import (
    area_registry as ar,
    category_registry as cr,
    condition,
    device_registry as dr,
    entity,
    entity_registry as er,
    floor_registry as fr,
    frame,
    issue_registry as ir,
    label_registry as lr,
    restore_state,
    template,
    translation,
    trigger,
)
from homeassistant.helpers.entity_values import EntityValues
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from homeassistant.util.unit_system import get_unit_system

from ...engine.logic.value_sets import DOWN
from ...load.ha_internals.private_attributes import live_entity, macro_loader
from .clock import Clock
from .device_commands import Values
from .devices import SentCommand, StandIn, add_stand_ins
from .outside_changes import helper_call, with_position
from .patches import Patches

ANSWER_SECONDS = 0.2
RETURN_SECONDS = 2
_FIRST, _LAST = ("homeassistant", "persistent_notification"), ("scene", "script", "automation")
_KEEPS_STATE: dict[str, dict[str, Any]] = {"counter": {"restore": True}, "timer": {"restore": True}}


class SandboxHome:
    """The copy of a home for one play. `job` and `play` are described in `sandbox/job.py`."""

    hass: HomeAssistant

    def __init__(self, job: dict[str, Any], play: dict[str, Any], clock: Clock, patches: Patches) -> None:
        self._job, self._play, self._clock, self._patches = job, play, clock, patches
        self._parts = [job["parts"][index] for index in play["parts"]]
        self._provided = {each for part in self._parts for each in part["provides"]}
        self._states: dict[str, Any] = _moved(job["states"], play["start"] - job["taken_at"])
        self._devices: dict[str, StandIn] = {}
        self._written: dict[str, Any] = {}
        """What `configuration.yaml` holds. A config entry sets up its domains with the platforms in it."""
        self.not_loaded: list[str] = []
        """The entities whose configuration did not load here."""
        self.being_set = ""
        patches.storage = {key: partial(_same, data) for key, data in self._storage().items()}

    def _storage(self) -> dict[str, Any]:
        def of(key: str) -> list[Any]:
            return [part["config"] for part in self._parts if part["key"] == key]

        known = self._provided & self._states.keys()
        restored = [
            {
                "state": {
                    "entity_id": each,
                    "state": self._states[each][0],
                    "attributes": self._states[each][1],
                },
                "extra_data": self._job["restore_data"].get(each),
                "last_seen": dt_util.utcnow(),
            }
            for each in known
        ]
        entries = {each["entry_id"]: each for each in (*self._job["entries"], *of("entry"))}
        return dict(self._job["registries"]) | {
            "core.config_entries": {"entries": list(entries.values())},
            "core.restore_state": restored,
            "zone": {"items": list(filter(None, of("zone")))},
        }

    async def async_set_scene(self, given: dict[str, Values]) -> None:
        """Bring a new instance to the present state with these changes, as one that has long been running."""
        self._add_states({each: state for each, state in self._states.items() if each not in self._provided})
        config = self._config(as_now=True)
        await self._async_set_up([each for each in config if each != "automation"], config)
        self._continue_from_the_present(each for each in self._provided if not each.startswith("automation."))
        for scene_id, entities in self._job["created_scenes"].items():
            await self.hass.services.async_call(
                "scene", "create", {"scene_id": scene_id, "entities": entities}, True
            )
        for entity_id in (each for each in given if not each.startswith("automation.")):
            await self.async_set(entity_id, given[entity_id])
        await self._clock.settle()
        await self._async_set_up(["automation"], config)
        self._continue_from_the_present(each for each in self._provided if each.startswith("automation."))
        for entity_id in (each for each in given if each.startswith("automation.")):
            await self.async_set(entity_id, given[entity_id])

    async def async_stop(self) -> dict[str, Values]:
        """Stop as for a restart. Returns the values of the devices, which live on."""
        states = (each for each in self.hass.states.async_all() if each.entity_id not in self._provided)
        devices = {each.entity_id: {**each.attributes, "state": each.state} for each in states}
        await self._async_finish(self.hass.async_stop())
        await async_cancel_everything()
        return devices | {name: device.values for name, device in self._devices.items()}

    async def async_start_again(self, states: dict[str, Values]) -> None:
        """Start after a stop, with these values for the entities that no configuration here provides."""
        await self.async_start_instance(CoreState.not_running)
        now = self._clock.timestamp()
        self._add_states(
            {name: (each["state"], _attributes(each), now, now) for name, each in states.items()}
        )
        config = self._config(as_now=False)
        await self._async_set_up(config, config)

    async def async_finish_starting(self) -> None:
        """Attach the triggers, and fire the start events."""
        await self._async_finish(self.hass.async_start())

    async def async_set(self, entity_id: str, values: Values) -> None:
        """Change an entity from outside. Raises what a helper raises for a value that it cannot have."""
        hass, domain = self.hass, entity_id.partition(".")[0]
        old, self.being_set = hass.states.get(entity_id), entity_id
        if device := self._devices.get(entity_id):
            device.report(values)
        elif old and live_entity(hass, domain, entity_id) and (call := helper_call(old, values)):
            await hass.services.async_call(
                domain, call[0], {"entity_id": entity_id, **call[1]}, True, Context()
            )
        else:
            present = {**old.attributes, "state": old.state} if old else {"state": STATE_UNKNOWN}
            values = present | with_position(hass, domain, values)
            hass.states.async_set(entity_id, values["state"], _attributes(values))

    async def async_start_instance(self, state: CoreState) -> None:
        """Make a new Home Assistant with the home's settings and registries, and nothing else."""
        hass = self.hass = HomeAssistant("/nonexistent")
        hass.set_state(state)
        hass.config.skip_pip = hass.config.safe_mode = True
        for module in (loader, entity, frame, template, translation, dr):
            module.async_setup(hass)
        core = dict(self._job["core"])
        await hass.config.async_set_time_zone(core.pop("time_zone"))
        hass.config.units = get_unit_system(core.pop("unit_system"))
        for key, value in core.items():
            setattr(hass.config, key, value)
        hass.data[DATA_CUSTOMIZE] = EntityValues(self._job["customize"])
        macro_loader(hass).sources = self._job["macros"]
        # Some domains register a web page, and a user's call asks for the user's rights.
        vars(hass).update(
            http=SimpleNamespace(register_view=lambda _: None),
            auth=SimpleNamespace(async_get_user=_async_owner),
        )
        hass.config_entries = ConfigEntries(hass, self._written)
        await hass.config_entries.async_initialize()
        for registry in (lr, fr, ar, cr, dr, er, ir, restore_state):
            await registry.async_load(hass)
        await trigger.async_setup(hass)
        await condition.async_setup(hass)
        entities, sources = er.async_get(hass), entity.entity_sources(hass)
        for part in self._parts:
            for entity_id, (platform, unique_id) in part["unique_ids"].items():
                domain, _, object_id = entity_id.partition(".")
                entities.async_get_or_create(domain, platform, unique_id, suggested_object_id=object_id)
        sources.update({name: {"domain": platform} for name, platform in self._job["platforms"].items()})

    def _add_states(self, states: dict[str, Any]) -> None:
        for entity_id, (state, attributes, changed, updated) in states.items():
            self.hass.states.async_set(entity_id, state, attributes)
            self._date(entity_id, changed, updated)

    def _date(self, entity_id: str, changed: float, updated: float) -> None:
        """Give a state the times of the real one."""
        if state := self.hass.states.get(entity_id):
            state.last_changed, state.last_updated = map(dt_util.utc_from_timestamp, (changed, updated))
            state.last_reported, state.last_updated_timestamp = state.last_updated, updated
            state._cache.clear()

    def _config(self, *, as_now: bool) -> dict[str, Any]:
        """Return the configuration by integration. With `as_now`, nothing in it resets a present state."""
        config: dict[str, Any] = {each: [] for each in (*_FIRST, *self._play["domains"])}
        for part in self._parts:
            key, own = part["key"], deepcopy(part["config"])
            if as_now and self._states.keys() >= {*part["provides"]} and key != "entry":
                for settings in own.values() if part["is_keyed"] else [own]:
                    settings.pop("initial_state" if key in ("automation", "counter") else "initial", None)
                    settings.update(_KEEPS_STATE.get(key, {}))
            if key in ("entry", "zone"):
                config.setdefault(own["domain"] if key == "entry" else key, [])
            elif part["is_keyed"]:
                config[key] = (config.get(key) or {}) | own
            else:
                config.setdefault(key, []).append(own)
        last = {key: config.pop(key, []) for key in _LAST}
        return config | last

    async def _async_set_up(self, domains: Iterable[str], config: dict[str, Any]) -> None:
        hass = self.hass
        self._written.update({key: value for key, value in config.items() if value})

        async def set_up() -> None:
            for domain in domains:
                await async_setup_component(hass, domain, self._written)
                if domain in self._play["domains"]:
                    self._add_devices(domain)
            await hass.async_block_till_done()

        await self._async_finish(set_up())

    def _add_devices(self, domain: str) -> None:
        states = (each for each in self.hass.states.async_all(domain) if each.entity_id not in self._provided)
        own = {each.entity_id: {**each.attributes, "state": each.state} for each in states}
        self._devices |= add_stand_ins(self.hass, domain, own, self._send)

    def _send(self, command: SentCommand) -> None:
        self.hass.loop.call_later(ANSWER_SECONDS, command.answer)

    def _continue_from_the_present(self, entity_ids: Iterable[str]) -> None:
        """Give the entities that were just set up their real age, and their real state if they have none."""
        for entity_id in entity_ids:
            state, real = self.hass.states.get(entity_id), self._states.get(entity_id)
            is_rejected = state and state.domain in _LAST and state.state == STATE_UNAVAILABLE
            if state is None or is_rejected:
                self.not_loaded.append(entity_id)
            if real and (state is None or (state.state in DOWN and real[0] not in DOWN)):
                self._add_states({entity_id: real})
            elif real and state and state.state == real[0]:
                self._date(entity_id, *real[2:])

    async def _async_finish(self, work: Coroutine[Any, Any, None]) -> None:
        """Wait for work of Home Assistant's, and let time pass if it waits for a timer."""
        task = asyncio.create_task(work)
        await self._clock.run_until(inf, task.done)
        await task


async def async_cancel_everything() -> None:
    """Cancel all timers and all other tasks, as the end of a process would."""
    loop: Any = asyncio.get_running_loop()
    for each in (*loop._scheduled, *asyncio.all_tasks() - {asyncio.current_task()}):
        each.cancel()
    await asyncio.sleep(0)


def _moved(states: dict[str, Any], offset: float) -> dict[str, Any]:
    """Return the states for another time: timers keep what is left, and nothing is in the future."""
    if abs(offset) < 1:
        return states
    moved, back = {}, min(offset, 0)
    for entity_id, (state, attributes, changed, updated) in states.items():
        for key, shift in (("finishes_at", offset), ("last_triggered", back)):
            if time := attributes.get(key) and dt_util.parse_datetime(str(attributes[key])):
                time += timedelta(seconds=shift)
                attributes = attributes | {
                    key: time.isoformat() if isinstance(attributes[key], str) else time
                }
        moved[entity_id] = (state, attributes, changed + back, updated + back)
    return moved


async def _async_owner(user_id: str) -> User:
    return User(name=None, perm_lookup=cast(Any, None), id=user_id, is_owner=True, is_active=True)


def _same(data: Any) -> Any:
    return data


def _attributes(values: Values) -> Values:
    return {key: value for key, value in values.items() if key != "state"}
