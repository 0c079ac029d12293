"""A home with every kind of source, made the way that a user makes each."""

from homeassistant.config import async_hass_config_yaml
from homeassistant.helpers import device_registry as dr, entity_registry as er
from homeassistant.setup import async_setup_component
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from tests.house import CONFIGURATION


class Whole:
    def __init__(self, house):
        self.house, self.hass = house, house.hass

    async def yaml(self, text, *domains):
        self.house.write("configuration.yaml", CONFIGURATION + text)
        config = await async_hass_config_yaml(self.hass)
        for domain in domains:
            assert await async_setup_component(self.hass, domain, config)
        await self.hass.async_block_till_done()

    def device(self, name, **entities):
        """Each keyword is an entity id with two underscores for its dot, and its value the device class."""
        owner = MockConfigEntry(domain="test")
        owner.add_to_hass(self.hass)
        device = dr.async_get(self.hass).async_get_or_create(
            config_entry_id=owner.entry_id, identifiers={("test", name)}, name=name
        )
        for key, device_class in entities.items():
            domain, object_id = key.split("__")
            entry = er.async_get(self.hass).async_get_or_create(
                domain,
                "test",
                key,
                config_entry=owner,
                device_id=device.id,
                original_device_class=device_class,
            )
            er.async_get(self.hass).async_update_entity(
                entry.entity_id, new_entity_id=f"{domain}.{object_id}"
            )
            self.hass.states.async_set(
                f"{domain}.{object_id}", "off" if "binary" in domain else "5", {"device_class": device_class}
            )
        return device.id

    async def remove(self, device_id):
        names = [each.entity_id for each in er.async_entries_for_device(er.async_get(self.hass), device_id)]
        dr.async_get(self.hass).async_remove_device(device_id)
        await self.hass.async_block_till_done()
        for each in names:
            self.hass.states.async_remove(each)

    async def rename(self, old, new):
        state = self.hass.states.get(old)
        er.async_get(self.hass).async_update_entity(old, new_entity_id=new)
        self.hass.states.async_remove(old)
        self.hass.states.async_set(new, state.state, state.attributes)
        await self.hass.async_block_till_done()

    async def helper(self, domain, *answers):
        step = await self.hass.config_entries.flow.async_init(domain, context={"source": "user"})
        for answer in answers:
            step = await self.hass.config_entries.flow.async_configure(step["flow_id"], answer)
        await self.hass.async_block_till_done()
        return step["result"]

    async def template(self, name, state):
        return await self.helper(
            "template", {"next_step_id": "binary_sensor"}, {"name": name, "state": state}
        )

    async def dashboard(self, *cards):
        assert await async_setup_component(self.hass, "lovelace", {})
        board = self.hass.data["lovelace"].dashboards[None]
        await board.async_save({"views": [{"cards": list(cards)}]})
        await self.hass.async_block_till_done()
        return board

    async def findings(self):
        return (await self.house.ask("run"))["findings"]

    async def uses(self, entity_id, part=None):
        answer = await self.house.ask("explain", entity_id=entity_id)
        return {
            each["entity_id"]
            for key in ([part] if part else ["changed_by", "triggers", "read_by"])
            for each in answer[key]
        }

    async def replace(self, old, new, **more):
        return await self.house.ask("replace", old=old, new=new, apply=True, **more)


@pytest.fixture
async def whole(house, hass):
    assert await async_setup_component(hass, "config", {})
    return Whole(house)
