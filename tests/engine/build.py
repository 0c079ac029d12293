"""Short ways to write configuration."""


def rule(name, triggers, *actions, only_if=(), **extra):
    conditions = list(only_if) if isinstance(only_if, list | tuple) else [only_if]
    return {
        "id": name,
        "alias": name,
        "triggers": triggers,
        "conditions": conditions,
        "actions": list(actions),
    } | extra


def when(entity_id, to=..., **extra):
    """A state trigger. A key that is a Python keyword ends in an underscore."""
    extra = {key.rstrip("_"): value for key, value in extra.items()}
    return {"trigger": "state", "entity_id": entity_id} | ({} if to is ... else {"to": to}) | extra


def event(name, **data):
    return {"trigger": "event", "event_type": name, "event_data": data}


def state(entity_id, value, **extra):
    return {"condition": "state", "entity_id": entity_id, "state": value} | extra


def number(entity_id, **bounds):
    return {"condition": "numeric_state", "entity_id": entity_id} | bounds


def fired(*ids):
    return {"condition": "trigger", "id": list(ids)}


def do(entity_id, name, **data):
    """An action of the entity's own domain, unless the name has a dot."""
    action = name if "." in name else f"{entity_id.partition('.')[0]}.{name}"
    return {"action": action, "target": {"entity_id": entity_id}, "data": data}


def on(entity_id, **data):
    return do(entity_id, "turn_on", **data)


def off(entity_id):
    return do(entity_id, "turn_off")


def toggle(entity_id):
    return do(entity_id, "toggle")


def if_(conditions, *then, else_=None):
    return {"if": conditions, "then": list(then)} | ({"else": else_} if else_ else {})


GATE = when("binary_sensor.gate", "on")
LAMP = "light.yard"
NOTIFY = {"action": "notify.phone", "data": {"message": "Hello"}}
