"""Builders for scenarios, and a house with the integration."""

import pytest

from tests.references.conftest import whole  # noqa: F401

DOOR, LAMP, OTHER = "input_boolean.door", "input_boolean.lamp", "input_boolean.other"
OPEN = {"set": {DOOR: "on"}}


def do(action, entity_id=None, /, **data):
    return {"action": action, "data": data} | ({"target": {"entity_id": entity_id}} if entity_id else {})


def rule(name, *actions, on=DOOR, **more):
    trigger = {"trigger": "state", "entity_id": on, "to": "on"} if isinstance(on, str) else on
    return {"id": name, "alias": name, "triggers": [trigger], "actions": list(actions), **more}


def entries(result, kind):
    return [each for each in result["timeline"] if each["kind"] == kind]


@pytest.fixture
async def home(house):
    house.hass.services.async_register("notify", "phone", lambda _: pytest.fail("A message was sent"))
    await house.install()
    return house
