"""Our table of actions, against Home Assistant's own actions and helpers."""

from pathlib import Path

from homeassistant import components
from homeassistant.util.yaml import load_yaml_dict
import pytest

from custom_components.automationscheck.engine.domains.actions import ACTIONS, EntityCall
from custom_components.automationscheck.engine.logic.formulas import NOW, STATE
from custom_components.automationscheck.engine.logic.value_sets import canonical
from custom_components.automationscheck.engine.model.catalog import Catalog
from custom_components.automationscheck.engine.templates.evaluate.home_functions import HomeFunctions
from custom_components.automationscheck.engine.templates.evaluate.symbols import UNDEFINED

HELPERS = {
    "counter": ({"initial": 3}, {"set_value": {"value": 7}}),
    "input_boolean": ({}, {}),
    "input_datetime": ({"has_time": True}, {"set_datetime": {"time": "7:05"}}),
    "input_number": ({"min": 0, "max": 20, "initial": 5}, {"set_value": {"value": "7"}}),
    "input_select": ({"options": ["a", "b", "c"]}, {"select_option": {"option": "b"}}),
    "input_text": ({}, {"set_value": {"value": "word"}}),
}


@pytest.mark.parametrize("domain", ACTIONS)
def test_every_action_exists(domain):
    described = load_yaml_dict(Path(components.__file__).parent / domain / "services.yaml")
    assert ACTIONS[domain].keys() <= described.keys()


@pytest.mark.parametrize("domain", HELPERS)
async def test_a_helper_ends_up_as_we_say(hass, lab, domain):
    settings, given = HELPERS[domain]
    catalog, entity_id = Catalog(await lab.load(**{domain: {"it": settings}})), f"{domain}.it"

    def read(entity_id, attribute):
        state = hass.states.get(entity_id)
        return state.attributes[attribute] if attribute else state.state

    for name in [*ACTIONS[domain], *reversed(ACTIONS[domain])]:
        data = given.get(name, {})
        call = EntityCall(
            HomeFunctions(catalog, read, NOW), entity_id, lambda field, data=data: data.get(field, UNDEFINED)
        )
        (write,) = (write for setter in ACTIONS[domain][name] for write in setter(call))

        await hass.services.async_call(domain, name, {"entity_id": entity_id} | data, blocking=True)

        assert (write.attribute, canonical(write.value)) == (STATE, canonical(read(entity_id, STATE))), name
