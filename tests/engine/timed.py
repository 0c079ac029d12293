"""Short ways to write automations that take time."""

from .build import LAMP, do, event, off, on, rule, when

MOTION, DOOR, STAIRS = "binary_sensor.motion", "binary_sensor.door", "binary_sensor.stairs"
FLAG, PUMP, TIMER = "input_boolean.flag", "switch.pump", "timer.short"
SUNSET = {"trigger": "sun", "event": "sunset"}
HELPERS = {
    "input_boolean": {"flag": {}, "other": {}},
    "input_select": {"house": {"options": ["day", "night"]}},
    "timer": {"short": {"duration": 120}, "long": {"duration": 1200}, "blink": {"duration": 5}},
}


def delay(seconds):
    return {"delay": seconds}


def until(*triggers, **extra):
    return {"wait_for_trigger": list(triggers)} | extra


def until_state(entity_id, value, **extra):
    return {"wait_template": f"{{{{ is_state('{entity_id}', '{value}') }}}}"} | extra


def at(time, **extra):
    return {"trigger": "time", "at": time} | extra


def template(text, **extra):
    return {"trigger": "template", "value_template": f"{{{{ {text} }}}}"} | extra


def crosses(entity_id, **bounds):
    return {"trigger": "numeric_state", "entity_id": entity_id} | bounds


def finished(timer):
    return event("timer.finished", entity_id=timer)


def call(script, **data):
    return {"action": f"script.{script}", "data": data}


def side_by_side(*branches):
    return {"parallel": [{"sequence": each if isinstance(each, list) else [each]} for each in branches]}


def timed(name="door", trigger=None, seconds=180, *, first=(), last=(), lamp=LAMP, **extra):
    """On, a delay, and off."""
    return rule(
        name, trigger or when(DOOR, "on"), *first, on(lamp), delay(seconds), *last, off(lamp), **extra
    )


def waiting(name="motion", sensor=MOTION, *, first=(), wait=None, lamp=LAMP, **extra):
    """On until the sensor has been clear for two minutes."""
    wait = wait or until(when(sensor, "off", for_=120))
    return rule(name, when(sensor, "on"), *first, on(lamp), wait, off(lamp), **{"mode": "restart"} | extra)


def paired(begins, ends, name="pair", lamp=LAMP):
    return [rule(f"{name}_on", begins, on(lamp)), rule(f"{name}_off", ends, off(lamp))]


def with_timer(name, sensor, timer, ends=None, **data):
    return [
        rule(name, when(sensor, "on"), on(LAMP), do(timer, "start", **data)),
        rule(f"{name}_ends", ends or finished(timer), off(LAMP)),
    ]


async def judged(lab, kind, *parts):
    """The severities of one type. A part is an automation, a list of them, or other configuration."""
    automations, config = [], dict(HELPERS)
    for part in parts:
        if isinstance(part, list) or "id" in part:
            automations += part if isinstance(part, list) else [part]
        else:
            config |= part
    findings = await lab.check(*automations, **config)
    assert not lab.report.partly_checked
    return ", ".join(each.severity for each in findings if each.type == kind)


def table(**verdicts):
    """Cases by name, under each verdict."""
    rows = {
        name: ("" if verdict == "silent" else verdict, parts)
        for verdict, cases in verdicts.items()
        for name, parts in cases.items()
    }
    return {"argnames": ("verdict", "parts"), "argvalues": list(rows.values()), "ids": list(rows)}
