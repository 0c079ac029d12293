"""Loads configuration into a real Home Assistant, checks it, and can watch it run."""

import asyncio
from copy import deepcopy
from dataclasses import replace

from homeassistant.core import Context, callback
from homeassistant.helpers import config_validation as cv
from homeassistant.setup import async_setup_component

from custom_components.automationscheck.engine.checker import check
from custom_components.automationscheck.load.snapshot import async_snapshot
from custom_components.automationscheck.render.renderer import Renderer

LAST = ("scene", "script", "automation")


def verdict_of(findings):
    """Such as "warning conflict", or "" if all is well. Notes count only if there is nothing worse."""
    # Most tests use bare triggers for brevity, so that a return also fires them. That has its own tests.
    findings = [f for f in findings if f.type != "fires_on_reconnect"]
    worst = [f for f in findings if f.severity != "note"] or findings
    return ", ".join(f"{f.severity} {f.type}" for f in worst)


class Lab:
    def __init__(self, hass):
        self.hass = hass
        self.commands = []
        """Each command to a switch: its context, entity and state."""
        self.pending = []
        self.runs = []
        self.complete = False
        """Whether all that the configuration names exists. Most tests name devices that they never set up."""

    async def load(self, *automations, **config):
        config = deepcopy(config | {"automation": list(automations)})
        for domain in ("homeassistant", *(key for key in config if key not in LAST), *LAST):
            assert await async_setup_component(self.hass, domain, config)
        await self.hass.async_block_till_done()
        self.home = await async_snapshot(self.hass)
        if not self.complete:
            self.home = replace(self.home, inventory=replace(self.home.inventory, complete=frozenset()))
        assert not self.home.skipped, self.home.skipped
        return self.home

    async def check(self, *automations, **config):
        """The automations start switched off, so that none can run away."""
        home = await self.load(*({"initial_state": False} | each for each in automations), **config)
        self.report = check(home, include_disabled=True)
        assert not self.report.skipped
        # Whatever is found must be sayable in every language.
        self.german, self.told = (
            Renderer(home, language).report(self.report).findings for language in ("de", "en")
        )
        return self.report.findings

    async def render_report(self, *automations, **config):
        """The only finding, in its public shape."""
        await self.check(*automations, **config)
        (told,) = self.told
        return told.as_dict()

    async def verdict(self, *automations, **config):
        return verdict_of(await self.check(*automations, **config))

    def wire_switches(self):
        """Switches that report when `deliver` is called, as devices do some time after a command."""

        @callback
        def command(call):
            for entity_id in cv.ensure_list(call.data["entity_id"]):
                flipped = "off" if self.hass.states.is_state(entity_id, "on") else "on"
                value = flipped if call.service == "toggle" else call.service.removeprefix("turn_")
                self.commands.append((call.context, entity_id, value))
                self.pending.append(self.commands[-1])

        for name in ("turn_on", "turn_off", "toggle"):
            self.hass.services.async_register("switch", name, command)
        self.hass.bus.async_listen("automation_triggered", callback(lambda event: self.runs.append(event)))

    async def set(self, entity_id, value, context=None):
        self.hass.states.async_set(entity_id, value, context=context or Context())
        await self.settle()

    async def settle(self):
        """Unlike `async_block_till_done`, this does not wait for delays to end."""
        for _ in range(12):
            await asyncio.sleep(0)

    async def deliver(self, most=60):
        """Let the switches report, one by one. False if they never come to rest."""
        for _ in range(most):
            if self.pending:
                context, entity_id, value = self.pending.pop(0)
                await self.set(entity_id, value, context)
        return not self.pending

    async def switch_automations(self, service):
        await self.hass.services.async_call("automation", service, {"entity_id": "all"}, blocking=True)

    async def close(self):
        if "automation" in self.hass.config.components:
            await self.switch_automations("turn_off")
