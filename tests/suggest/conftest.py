from pathlib import Path

from homeassistant.helpers import area_registry as ar, entity_registry as er, floor_registry as fr
from homeassistant.setup import async_setup_component
import pytest
import yaml

# Home Assistant loads these by default; they bring the triggers for device classes.
TRIGGER_INTEGRATIONS = (
    "air_quality", "button", "door", "doorbell", "garage_door", "moisture",
    "motion", "notify", "occupancy", "window",
)  # fmt: skip


def load(name):
    return yaml.safe_load((Path(__file__).parent / name).read_text(encoding="utf-8"))


@pytest.fixture
def home_file():
    return "home.yaml"


@pytest.fixture
async def sample(house, hass, home_file):
    """A sample home: real integrations and registries, with states in place of devices."""
    home = load(home_file)
    domains = {entity_id.partition(".")[0] for entity_id in home["entities"]}
    for domain in (*sorted(domains), *TRIGGER_INTEGRATIONS, "persistent_notification"):
        assert await async_setup_component(hass, domain, {})
    await hass.async_block_till_done()
    for entity_id in hass.states.async_entity_ids(("input_boolean", "input_select")):
        hass.states.async_remove(entity_id)
    for name in home["notifiers"]:
        hass.services.async_register("notify", name, lambda call: None)
    areas = {}
    for floor, names in home["floors"].items():
        floor_id = fr.async_get(hass).async_create(floor).floor_id
        areas |= {name: ar.async_get(hass).async_create(name, floor_id=floor_id).id for name in names}
    registry = er.async_get(hass)
    for entity_id, attributes in home["entities"].items():
        domain, _, name = entity_id.partition(".")
        registry.async_get_or_create(domain, "sample", name, suggested_object_id=name)
        area, aliases = areas.get(attributes.pop("area", None)), attributes.pop("aliases", [])
        registry.async_update_entity(entity_id, area_id=area, aliases=aliases)
        hass.states.async_set(entity_id, "off", {"friendly_name": attributes.pop("name"), **attributes})
    await house.install()
    return house
