"""What the command line learns of the home's place, its switches and its workdays."""

import json

from homeassistant.helpers import entity_registry as er
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry, flush_store

from custom_components.automationscheck.engine.model.daylight import HomeLocation

from .folder import FIGHT, Folder

BERLIN = {"latitude": 52.5, "longitude": 13.4, "elevation": 30, "time_zone": "Europe/Berlin"}


@pytest.mark.parametrize(
    ("stored", "written", "site"),
    [
        (BERLIN, "{}", HomeLocation(**BERLIN)),
        (BERLIN, "{latitude: 50}", HomeLocation(**BERLIN | {"latitude": 50})),
        ({}, "{latitude: 1, longitude: 2, time_zone: UTC}", HomeLocation(1, 2, 0, "UTC")),
        ({}, "{latitude: 1, longitude: 2}", None),
        (BERLIN, "{latitude: !secret absent}", None),
        (BERLIN, "{time_zone: Nowhere}", None),
    ],
)
def test_the_site(folder, stored, written, site):
    folder.automations(FIGHT, f"homeassistant: {written}")
    folder.store("core.config", stored)
    assert folder.home().site == site


def test_a_light_of_the_platform_switch(folder):
    folder.automations(FIGHT, "light: [{platform: switch, name: Hall, entity_id: switch.relay}]")
    assert folder.home().entities["light.hall"].switch_as_x == ("switch.relay", ("off", "on"))


async def test_helpers_from_the_editor(hass, hass_storage, tmp_path):
    options = {"workdays": ["mon", "sat"], "excludes": ["sat"], "days_offset": 0.0}
    (entry := MockConfigEntry(domain="workday", options=options)).add_to_hass(hass)
    registry = er.async_get(hass)
    sensor = registry.async_get_or_create("binary_sensor", "workday", entry.entry_id).entity_id
    cover = registry.async_get_or_create("cover", "switch_as_x", "gate").entity_id
    registry.async_update_entity_options(cover, "switch_as_x", {"entity_id": "switch.relay", "invert": True})
    hass.config_entries._async_schedule_save()
    for owner in (hass.config_entries, registry):
        await flush_store(owner._store)
    folder = Folder(tmp_path, None)
    folder.automations(FIGHT)
    for key, content in hass_storage.items():
        folder.write(f".storage/{key}", json.dumps(content))

    home = await hass.async_add_executor_job(folder.home)
    assert home.entities[sensor].workdays == (0,)
    assert home.entities[cover].switch_as_x == ("switch.relay", ("open", "closed"))
