"""The command line and the running integration see one home alike."""

import json
from pathlib import Path
import shutil
import subprocess

from homeassistant.config import async_hass_config_yaml
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)
from homeassistant.setup import async_setup_component
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry, flush_store

from custom_components.automationscheck.load.snapshot import async_snapshot

from ..house import House
from .folder import COMMAND, ENVIRONMENT, EXAMPLE, Folder
from .test_routines import BLUEPRINT

PACKAGE = """\
group:
  lamps:
    all: true
    entities: [input_boolean.hall_light, input_boolean.porch_light]
light:
  - platform: group
    name: All lights
    entities: [light.hall]
template:
  - unique_id: cellar
    select:
      - name: Cellar mode
        unique_id: mode
        state: "{{ 'dry' }}"
        options: "{{ ['dry', 'wet'] }}"
        select_option: []
    binary_sensor:
      - {name: Slow, state: "{{ false }}", delay_on: 5, device_class: door}
      - {default_entity_id: binary_sensor.chosen, name: Other, state: "{{ false }}"}
automation:
  - alias: From a blueprint
    use_blueprint: {path: me/follow.yaml, input: {action: light.turn_on}}
  - id: by_area
    alias: By area
    triggers: {trigger: state, entity_id: binary_sensor.door}
    actions: {action: light.turn_off, target: {area_id: hall}}
  - id: by_purpose
    alias: By purpose
    triggers: {trigger: light.turned_on, target: {floor_id: ground}}
    actions: {action: input_boolean.turn_on, entity_id: input_boolean.television}
  - alias: By area
    triggers: {trigger: state, entity_id: light.hall, to: "on"}
    actions: {action: input_boolean.turn_off, entity_id: input_boolean.television}
  - alias: Stored helper
    triggers: {trigger: state, entity_id: input_select.renamed, to: Summer}
    actions: []
  - alias: Refused
    triggers: {trigger: state}
    actions: []
  - alias: Lost device
    triggers: {trigger: device, domain: light, type: turned_on, device_id: gone, entity_id: light.hall}
    actions: []
"""


@pytest.fixture
async def home(hass, hass_storage, enable_custom_integrations):
    """The example home with more on top, running, and with its `.storage` written out."""
    house = House(hass)
    shutil.copytree(
        EXAMPLE, house.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.inventory.json")
    )
    house.write("packages/more.yaml", PACKAGE)
    house.write("blueprints/automation/me/follow.yaml", BLUEPRINT)
    season = {"id": "season", "name": "Season", "options": ["summer", "winter"]}
    hass_storage["input_select"] = {"version": 1, "minor_version": 2, "data": {"items": [season]}}

    hub = MockConfigEntry(domain="hub")
    hub.add_to_hass(hass)
    entities = er.async_get(hass)
    area = ar.async_get(hass).async_create(
        "Hall", floor_id=fr.async_get(hass).async_create("Ground").floor_id
    )
    device = dr.async_get(hass).async_get_or_create(config_entry_id=hub.entry_id, identifiers={("hub", "1")})
    dr.async_get(hass).async_update_device(device.id, area_id=area.id)
    light = entities.async_get_or_create(
        "light",
        "hub",
        "1",
        suggested_object_id="hall",
        device_id=device.id,
        config_entry=hub,
        original_name="Hall",
    )
    entities.async_update_entity(light.entity_id, labels={lr.async_get(hass).async_create("Night").label_id})
    entities.async_get_or_create("input_select", "input_select", "season", suggested_object_id="renamed")
    entities.async_get_or_create("automation", "automation", "by_area", suggested_object_id="older_name")
    entities.async_update_entity("automation.older_name", name="Renamed by its user")
    group = {
        "group_type": "light",
        "name": "Made here",
        "entities": [light.id],
        "all": True,
        "hide_members": False,
    }
    MockConfigEntry(domain="group", title="Made here", options=group).add_to_hass(hass)
    sensor = {"template_type": "binary_sensor", "name": "Lit", "state": "{{ is_state('light.hall', 'on') }}"}
    MockConfigEntry(domain="template", title="Lit", options=sensor).add_to_hass(hass)

    config = await async_hass_config_yaml(hass)
    for domain in ("light", *config):  # or the group's entry sets light up without its YAML
        assert await async_setup_component(hass, domain, config)
    hass.states.async_set("binary_sensor.door", "off")
    await house.install(show_notes=True)

    for owner in (hass.config_entries, *(module.async_get(hass) for module in (ar, dr, er, fr, lr))):
        await flush_store(owner._store)
    for key, content in hass_storage.items():
        house.write(f".storage/{key}", json.dumps(content))
    return house


async def test_the_same_findings(hass, home):
    running = await home.ask("run")
    command = [*COMMAND, str(home.folder), "--format", "json", "--show-notes"]
    done = await hass.async_add_executor_job(
        lambda: subprocess.run(command, capture_output=True, env=ENVIRONMENT, check=False)
    )
    offline = json.loads(done.stdout)

    # For what it rejects, a running Home Assistant has a repair of its own.
    rejected = [finding for finding in offline["findings"] if finding["type"] == "not_loaded"]
    assert [finding["automation"] for finding in rejected] == ["Refused", "Lost device"]
    offline["findings"] = [finding for finding in offline["findings"] if finding not in rejected]
    offline["errors"] -= len(rejected)
    for finding in offline["findings"]:
        for location in finding["locations"]:
            assert Path(location.pop("file")).is_file()
            assert location.pop("line") > 0
            location.pop("used_at", None)
    for response in (running, offline):
        del response["last_check"]
        response["skipped_details"] = {
            (skip["name"], skip["entity_id"]) for skip in response["skipped_details"]
        }
    assert offline == running
    assert running["skipped"] == 2
    parties = [set(finding["automations"]) for finding in running["findings"]]
    for expected in (
        {"From a blueprint", "Renamed by its user"},
        {"By purpose", "By area"},
        {"Stored helper"},
    ):
        assert expected in parties


async def test_the_same_home(hass, home):
    running = await async_snapshot(hass)
    offline = await hass.async_add_executor_job(Folder(home.folder, None).home)

    assert offline.entities.keys() >= {"light.made_here", "binary_sensor.chosen", "group.lamps"}
    declared = {each for each in offline.entities if ".automationscheck_" not in each}
    assert {key: offline.entities[key] for key in declared} == {
        key: running.entities[key] for key in declared
    }
    for part in ("scenes", "registry_ids", "targets", "secondary"):
        assert getattr(offline, part) == getattr(running, part)
    assert offline.triggers["light.turned_on"] == running.triggers["light.turned_on"]
