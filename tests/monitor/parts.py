"""Pieces of automations."""

LAMP, DOOR, OTHER, RELAY = "input_boolean.lamp", "input_boolean.door", "input_boolean.other", "switch.relay"
LIVE = "{{ states('sensor.which') }}"
"""A target that no check can know."""
NOTIFY = {"action": "notify.phone", "data": {"message": "Hello"}}


def when(entity_id, to=None, **more):
    return {"trigger": "state", "entity_id": entity_id} | ({"to": to} if to else {}) | more


def turn(how, target=LAMP, domain=None):
    domain = domain or ("input_boolean" if "{" in target else target.partition(".")[0])
    return {
        "action": f"{domain}.{how if how == 'toggle' else f'turn_{how}'}",
        "target": {"entity_id": target},
    }


def dim(level):
    return {"action": "light.turn_on", "target": {"entity_id": "light.a"}, "data": {"brightness": level}}


def rule(name, trigger, *actions, **more):
    return {"id": name.lower(), "alias": name, "triggers": trigger, "actions": list(actions)} | more


def on_door(name, *actions, **more):
    return rule(name, when(DOOR, "on"), *actions, **more)


def without_id(automation):
    return {key: value for key, value in automation.items() if key != "id"}
