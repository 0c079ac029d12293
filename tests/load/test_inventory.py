"""What a snapshot says that a home has, and what its entities can do."""

from homeassistant.components.climate import ClimateEntity, ClimateEntityFeature, HVACMode
from homeassistant.components.cover import CoverEntity, CoverEntityFeature
from homeassistant.components.humidifier import HumidifierEntity, HumidifierEntityFeature
from homeassistant.core import SupportsResponse
from homeassistant.helpers import area_registry as ar, device_registry as dr, entity_registry as er, service
from homeassistant.helpers.template import Template
from homeassistant.setup import async_setup_component
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry, MockEntityPlatform

from custom_components.automationscheck.load.snapshot import SnapshotCache, async_snapshot


class Blind(CoverEntity):
    _attr_name, _attr_is_closed, _attr_should_poll = "Blind", False, False
    _attr_supported_features = CoverEntityFeature.OPEN


class Moody(Blind):
    @property
    def supported_features(self):
        return CoverEntityFeature.CLOSE if self.is_closed else CoverEntityFeature.OPEN


class Silent(Blind):
    _attr_supported_features = None


class Heater(ClimateEntity):
    _attr_name, _attr_hvac_mode, _attr_hvac_modes = "Heater", HVACMode.OFF, (HVACMode.OFF, HVACMode.HEAT)
    _attr_temperature_unit, _attr_min_temp, _attr_max_temp = "°F", 45, 95
    _attr_supported_features = ClimateEntityFeature.TARGET_TEMPERATURE


class Mister(HumidifierEntity):
    _attr_name, _attr_available_modes, _attr_mode = "Mister", ("eco",), "eco"
    _attr_supported_features = HumidifierEntityFeature.MODES


async def add(hass, domain, entity):
    assert await async_setup_component(hass, domain, {})
    await hass.data[domain].async_add_entities([entity])
    return (await async_snapshot(hass)).entities[entity.entity_id]


async def test_things_and_disabled_entities(hass):
    entry = MockConfigEntry()
    entry.add_to_hass(hass)
    device = dr.async_get(hass).async_get_or_create(config_entry_id=entry.entry_id, identifiers={("a", "b")})
    ar.async_get(hass).async_create("Hall")
    er.async_get(hass).async_get_or_create("light", "hub", "on")
    er.async_get(hass).async_get_or_create("light", "hub", "off", disabled_by=er.RegistryEntryDisabler.USER)
    inventory = (await async_snapshot(hass)).inventory
    assert inventory.complete == {"action", "entity_id", "device_id", "area_id", "floor_id", "label_id"}
    assert (inventory.things["device_id"], inventory.things["area_id"]) == ({device.id}, {"hall"})
    assert inventory.disabled == {"light.hub_off"}


async def test_actions_as_they_are_registered(hass):
    for domain in ("homeassistant", "cover"):
        assert await async_setup_component(hass, domain, {})
    service.async_register_platform_entity_service(
        hass, "hub", "blink", entity_domain="light", func="blink", schema=None, required_features=[4, 8]
    )
    MockEntityPlatform(hass, domain="fan", platform_name="hub").async_register_entity_service(
        "spin", {}, "spin"
    )
    hass.services.async_register("hub", "ask", lambda _: {}, supports_response=SupportsResponse.ONLY)
    actions = (await async_snapshot(hass)).inventory.actions
    assert actions["cover.set_cover_position"][:3] == ("cover", (CoverEntityFeature.SET_POSITION,), "none")
    assert {"position", "entity_id"} <= set(actions["cover.set_cover_position"].fields)
    assert actions["hub.blink"][:2] == ("light", (4, 8))
    assert actions["hub.spin"].domain == "fan"
    assert actions["hub.ask"] == (None, (), "only", ())
    assert actions["homeassistant.turn_on"].domain is None


async def test_names_added_to_templates(hass):
    environment = Template("{{ 1 }}", hass)._env
    assert (await async_snapshot(hass)).inventory.template_names == set()
    environment.globals["shuffled"] = list
    assert (await async_snapshot(hass)).inventory.template_names == {"shuffled"}


@pytest.mark.parametrize(("kind", "features"), [(Blind, 1), (Moody, None), (Silent, None)])
async def test_only_stored_features_count(hass, kind, features):
    assert (await add(hass, "cover", kind())).features == features


async def test_features_outlast_an_outage_but_not_a_change(hass):
    async def features(**changes):
        for name, value in changes.items():
            setattr(blind, f"_attr_{name}", value)
        blind.async_write_ha_state()
        return (await async_snapshot(hass, memory)).entities["cover.blind"].features

    blind, memory = Blind(), SnapshotCache(hass)
    await add(hass, "cover", blind)
    assert await features(available=False) is None
    assert memory.capability_cache.unseen == {"cover.blind"}
    assert await features(available=True) == 1
    assert await features(available=False) == 1
    assert await features(available=True, supported_features=CoverEntityFeature.CLOSE) is None
    assert await features(supported_features=CoverEntityFeature.OPEN) is None


async def test_players_and_groups_have_no_steady_features(hass):
    hass.states.async_set("media_player.tv", "off", {"supported_features": 128})
    hass.states.async_set("cover.one", "open", {"supported_features": 3})
    group = {"platform": "group", "name": "All", "entities": ["cover.one"]}
    assert await async_setup_component(hass, "cover", {"cover": group})
    await hass.async_block_till_done()
    entities = (await async_snapshot(hass)).entities
    assert [entities[name].features for name in ("media_player.tv", "cover.all", "cover.one")] == [
        None,
        None,
        3,
    ]


async def test_a_range_of_temperatures_is_converted_and_not_rounded_inwards(hass):
    found = (await add(hass, "climate", Heater())).capabilities
    assert found == {"hvac_modes": ("off", "heat"), "min_temp": 7.2, "max_temp": 35}


async def test_a_humidifiers_modes_are_not_enforced(hass):
    assert (await add(hass, "humidifier", Mister())).capabilities == {"min_humidity": 0, "max_humidity": 100}


async def test_numeric_sensors(hass):
    sensors = [{"name": "Heat", "state": "1", "unit_of_measurement": "°C"}, {"name": "Word", "state": "a"}]
    assert await async_setup_component(hass, "template", {"template": {"sensor": sensors}})
    await hass.async_block_till_done()
    hass.states.async_set("sensor.from_outside", "high", {"unit_of_measurement": "°C"})
    entities = (await async_snapshot(hass)).entities
    assert [name for name, entity in entities.items() if entity.numeric] == ["sensor.heat"]
