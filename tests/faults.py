"""For each type of step that is certain to fail, an automation with that fault and the same one mended."""

from homeassistant.helpers import area_registry as ar
from homeassistant.setup import async_setup_component

LAMP = {"action": "input_boolean.turn_on", "target": {"entity_id": "input_boolean.lamp"}}
SETTING = {
    "input_number": {"level": {"min": 0, "max": 10}},
    "input_button": {"bell": {}},
    "group": {"ring": ["group.ring", "input_boolean.lamp"], "line": ["input_boolean.lamp"]},
    "script": {"greet": {"fields": {"who": {}}, "sequence": {"delay": 1}}},
}
"""What they need beside the helpers of a `House`."""


async def furnish(house):
    for domain, config in SETTING.items():
        if domain == "script":
            await house.load(config, domain)
        else:
            assert await async_setup_component(house.hass, domain, {domain: config})
    ar.async_get(house.hass).async_create("Hall")
    await house.settle()


def doing(step=LAMP, **more):
    trigger = {"trigger": "state", "entity_id": "input_boolean.door", "to": "on"}
    return {"alias": "Draft", "triggers": [trigger], "actions": [step]} | more


def setting(value, **more):
    step = {"action": "input_number.set_value", "entity_id": "input_number.level", "data": {"value": value}}
    return doing(step, **more)


def only_if(template):
    return doing(conditions=[{"condition": "template", "value_template": template}])


def aimed(**target):
    return doing({"action": "homeassistant.turn_on", "target": target})


def on_bell(**filters):
    return doing(triggers=[{"trigger": "state", "entity_id": "input_button.bell", **filters}])


FAULTS = {
    "broken_template": (
        only_if("{{ states('input_number.level') > 5 }}"),
        only_if("{{ states('input_number.level') | float(0) > 5 }}"),
    ),
    "undefined_variable": (
        setting("{{ levle }}", variables={"level": 5}),
        setting("{{ level }}", variables={"level": 5}),
    ),
    "constant_condition": (
        only_if("{{ true if states('input_boolean.other') else false }}"),
        only_if("{{ true if is_state('input_boolean.other', 'on') else false }}"),
    ),
    "unused_input": (
        doing({"action": "script.greet", "data": {"who": "Kim"}}),
        doing({"action": "script.greet"}),
    ),
    "unknown_entity": (aimed(entity_id="input_boolean.lampp"), aimed(entity_id="input_boolean.lamp")),
    "unknown_target": (
        aimed(area_id="hal", entity_id="input_boolean.lamp"),
        aimed(area_id="hall", entity_id="input_boolean.lamp"),
    ),
    "unknown_action": (doing({"action": "script.gret"}), doing({"action": "script.greet"})),
    "invalid_action": (setting(11), setting(10)),
    "missed_trigger": (on_bell(to="on"), on_bell()),
    "group_cycle": (aimed(entity_id="group.ring"), aimed(entity_id="group.line")),
}
