"""Start a real Home Assistant, in this process, from the description of a home."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC
import json
from pathlib import Path
import re
import socket
import tempfile
from types import MappingProxyType
from typing import Any
from unittest.mock import patch

from homeassistant import auth, bootstrap, config as hass_config, config_entries, core, loader
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.helpers import area_registry, device_registry, entity_registry, label_registry
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from homeassistant.util.yaml import dump

from .wire import ATTRIBUTES, Wire

DOMAIN = "automationscheck"
LAST = ("scene", "script", "automation")


@dataclass
class Home:
    hass: core.HomeAssistant
    entities: dict[str, dict[str, Any]]
    devices: dict[str, Any]
    wire: Wire

    async def install(self) -> None:
        """Add the integration as a user does."""
        entries = self.hass.config_entries
        step = await entries.flow.async_init(DOMAIN, context={"source": "user"})
        if step["type"] == "form":
            await entries.flow.async_configure(step["flow_id"], {})
        await self.hass.async_block_till_done(wait_background_tasks=False)

    async def alarms(self) -> list[dict[str, Any]]:
        """The errors and warnings, in their public shape."""
        result = await self.hass.services.async_call(DOMAIN, "run", blocking=True, return_response=True)
        return [finding for finding in result["findings"] if finding["severity"] != "note"]

    def rejected(self) -> list[str]:
        """Automations and scripts that Home Assistant itself refused."""
        return [
            s.entity_id
            for s in self.hass.states.async_all(("automation", "script"))
            if s.state == "unavailable"
        ]


@asynccontextmanager
async def running(description: dict[str, Any], *, live: bool = False) -> AsyncIterator[Home]:
    """Unless `live`, automations load but never run, so a runaway one cannot hang the process."""
    inert = patch("homeassistant.components.automation.AutomationEntity.async_trigger", _never_run)
    with tempfile.TemporaryDirectory() as folder, nullcontext() if live else inert:
        hass = await new_instance(Path(folder))
        try:
            yield await furnish(hass, description)
        finally:
            await hass.async_stop(force=True)
            # The time zone belongs to the process, and would outlast this home.
            dt_util.set_default_time_zone(UTC)


async def _never_run(*_: Any, **__: Any) -> None:
    pass


async def new_instance(folder: Path) -> core.HomeAssistant:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        bind = {"server_host": ["127.0.0.1"], "server_port": probe.getsockname()[1]}
    (folder / ".storage").mkdir(exist_ok=True)
    (folder / ".storage/http").write_text(json.dumps({"version": 1, "key": "http", "data": bind}))
    hass = core.HomeAssistant(str(folder))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    await async_process_ha_core_config(hass, {"time_zone": "UTC"})
    hass.auth = await auth.auth_manager_from_config(hass, [], [])
    await async_setup_component(hass, "homeassistant", {})
    with patch("homeassistant.components.http.async_get_source_ip", return_value="127.0.0.1"):
        await async_setup_component(hass, "http", {})
    return hass


async def furnish(hass: core.HomeAssistant, description: dict[str, Any]) -> Home:
    entities = description.get("entities", {})
    home = Home(hass, entities, {}, Wire())
    config = description["config"]
    for domain in {entity_id.split(".")[0] for entity_id in entities} & ATTRIBUTES.keys():
        await async_setup_component(hass, domain, config)
        # Scenes import this in a thread on first use, which the replay would not wait for.
        await (await loader.async_get_integration(hass, domain)).async_get_platform("reproduce_state")
    ids = await _add_entities(home)

    # Registry ids are only known now, so a description has DEVICE(name) and ENTRY(entity id) for them.
    text = re.sub(r"(DEVICE|ENTRY)\(([\w.]+)\)", lambda match: ids[match[2]], json.dumps(config, default=str))
    config = json.loads(text)
    # Fixes are applied only where the editor keeps automations.
    Path(hass.config.path("automations.yaml")).write_text(
        dump(config.pop("automation", [])), encoding="utf-8"
    )
    rest = (dump(config) if config else "") + "automation: !include automations.yaml\n"
    Path(hass.config.path("configuration.yaml")).write_text(rest, encoding="utf-8")
    config = await hass_config.async_hass_config_yaml(hass)
    domains = dict.fromkeys(key.split(" ")[0] for key in config)
    for domain in [*(d for d in domains if d not in LAST), *LAST]:
        await async_setup_component(hass, domain, config)
    if hass.config_entries.async_entries(DOMAIN):
        await async_setup_component(hass, DOMAIN, config)
    await hass.async_start()
    return home


async def _add_entities(home: Home) -> dict[str, str]:
    """Create states and registry entries; return device and registry ids by name."""
    hass, ids = home.hass, {}
    registry = entity_registry.async_get(hass)
    owner = config_entries.ConfigEntry(
        entry_id="simulated", data={}, discovery_keys=MappingProxyType({}), domain="demo", minor_version=1,
        options={}, source="user", subentries_data=None, title="Simulated", unique_id=None, version=1,
    )  # fmt: skip
    # Adding it the public way would set its integration up.
    hass.config_entries._entries[owner.entry_id] = owner
    for entity_id, spec in home.entities.items():
        domain, name = entity_id.split(".")
        registry.async_get_or_create(domain, "demo", entity_id, suggested_object_id=name, original_name=name)
        if domain in ATTRIBUTES:
            home.devices[entity_id] = await home.wire.connect(hass, entity_id, spec["states"])
        else:
            hass.states.async_set(entity_id, str(spec["states"][0]))
        changes: dict[str, Any] = {"labels": {_label(hass, label) for label in spec.get("labels", [])}}
        if "area" in spec:
            changes["area_id"] = area_registry.async_get(hass).async_get_or_create(spec["area"]).id
        if "device" in spec:
            device = device_registry.async_get(hass).async_get_or_create(
                config_entry_id=owner.entry_id,
                identifiers={("demo", spec["device"])},
                name=f"Unit {spec['device']}",
            )
            changes["device_id"] = ids[spec["device"]] = device.id
        ids[entity_id] = registry.async_update_entity(entity_id, **changes).id
    return ids


def _label(hass: core.HomeAssistant, name: str) -> str:
    labels = label_registry.async_get(hass)
    return (labels.async_get_label_by_name(name) or labels.async_create(name)).label_id
