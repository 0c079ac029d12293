"""Plays a generated home with restarts and dropouts, and compares what `why` says with the truth."""

import asyncio
from collections import Counter
from datetime import UTC
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import time

from homeassistant.core import Context, callback
from homeassistant.helpers import recorder
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util

from .generate import generate
from .home import DOMAIN, furnish, new_instance

STEPS = 40


class Life:
    """A home across its restarts. `truth` has the cause of each change of a device, by entity and time."""

    def __init__(self, seed, folder):
        self.rng, self.folder, self.description = Random(seed), folder, generate(2 * seed, rich=seed % 2 == 1)
        self.truth, self.runs, self.cause, self.user = {}, {}, "start", None
        self.kept = {}
        """A device gives the context of a command to all that it reports in the next few seconds."""

    def report(self, device, state):
        kept = self.kept.get(device.entity_id)
        device.report({"state": state}, kept.pop() if kept else None)

    async def start(self):
        hass = self.hass = await new_instance(self.folder)
        recorder.async_initialize_recorder(hass)
        assert await async_setup_component(hass, "recorder", {"recorder": {"commit_interval": 0}})
        hass.bus.async_listen("state_changed", self._on_change)
        hass.bus.async_listen("automation_triggered", self._on_run)
        self.cause, self.user = (
            "start",
            self.user or (await hass.auth.async_create_user("Ann", group_ids=["system-admin"])).id,
        )
        self.home = await furnish(hass, self.description)
        if not hass.config_entries.async_entries(DOMAIN):
            await self.home.install()
        await self.home.alarms()

    @callback
    def _on_run(self, event):
        self.runs[event.context.id] = event.data["entity_id"]

    @callback
    def _on_change(self, event):
        old, new = event.data["old_state"], event.data["new_state"]
        if new and new.domain in ("cover", "light") and (old is None or old.state != new.state):
            self.truth[new.entity_id, new.last_changed, new.state] = self.cause

    async def settle(self):
        """Let the runs go on, and the devices answer a moment later."""
        for _ in range(20):
            await asyncio.sleep(0.003)
            commands, self.home.wire.pending = self.home.wire.pending, []
            for command in commands:
                self.cause = self.runs.get(command.context.id, "person")
                command.answer()
                self.kept[command.device.entity_id] = [command.context] * self.rng.choice([0, 0, 1, 4])
                await asyncio.sleep(0.002)
            if not commands:
                return

    async def step(self):
        rng, hass = self.rng, self.hass
        entity_id, spec = rng.choice(list(self.description["entities"].items()))
        device, old, luck = self.home.devices.get(entity_id), hass.states.get(entity_id).state, rng.random()
        new = rng.choice([str(each) for each in spec["states"] if str(each) != old])
        if luck < 0.06:
            await self.restart()
        elif luck < 0.2:
            for self.cause, state in (("device", "unavailable"), ("reconnect", old)):
                self.report(device, state) if device else hass.states.async_set(entity_id, state)
                await asyncio.sleep(0.003)
        elif not device:
            hass.states.async_set(entity_id, new)
        elif luck < 0.6:
            action = {"on": "turn_on", "off": "turn_off", "open": "open_cover", "closed": "close_cover"}[new]
            await hass.services.async_call(
                device.domain, action, {"entity_id": entity_id}, True, Context(self.user)
            )
        else:
            self.cause = "device"
            self.report(device, new)
        await self.settle()

    async def restart(self):
        for entity_id, spec in self.description["entities"].items():
            state = self.hass.states.get(entity_id).state
            spec["states"] = sorted(spec["states"], key=lambda each: str(each) != state)
        await self.hass.async_stop()
        self.kept.clear()
        await self.start()

    async def told(self):
        """Return what `why` says of each change, asking further and further back."""
        found = {}
        for entity_id in self.home.devices:
            at = time()
            while events := (await self.why(entity_id, at))["events"]:
                for each in events:
                    when = dt_util.parse_datetime(each["time"])
                    at = when.timestamp()
                    automations = [
                        link["entity_id"] for link in each["chain"] if link["entity_id"].startswith("auto")
                    ]
                    found[entity_id, when, each["state"]] = automations[-1] if automations else each["by"]
                at -= 1e-5
        return found

    async def why(self, entity_id, at):
        data = {"entity_id": entity_id, "at": dt_util.utc_from_timestamp(at)}
        return await self.hass.services.async_call(DOMAIN, "why", data, blocking=True, return_response=True)


async def judge_causes(seed):
    """Return how many changes got the right cause and how many none, and the list of wrong ones."""
    with TemporaryDirectory() as folder:
        life = Life(seed, Path(folder))
        try:
            await life.start()
            for _ in range(STEPS):
                await life.step()
            told = await life.told()
        finally:
            await life.hass.async_stop()
            dt_util.set_default_time_zone(UTC)
    wrong = [
        (key, said, life.truth.get(key))
        for key, said in told.items()
        if said not in ("unknown", life.truth.get(key))
    ]
    return Counter(told.get(key, "unknown") != "unknown" for key in life.truth), wrong
