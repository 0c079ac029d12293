"""Seeded random homes, small enough to try every state."""

from random import Random

from .writer import MODES, ON_OFF, TEMPERATURES, Config, Writer


def generate(seed: int, *, rich: bool) -> Config:
    """Even seeds invite conflicts, and odd ones loops."""
    return (_loop_home if seed % 2 else _conflict_home)(seed, rich=rich)


def _home(name: str, writer: Writer, automations: list[Config], entities: Config) -> Config:
    config = {
        "automation": automations,
        "script": writer.scripts,
        "scene": writer.scenes,
        "group": writer.groups,
    }
    helpers = {e.split(".")[1]: {"options": s} for e, s in entities.items() if e.startswith("input_select.")}
    described = {}
    for entity_id, states in entities.items():
        if not entity_id.startswith("input_select."):
            slug = entity_id.split(".")[1]
            described[entity_id] = {
                "states": states,
                "area": f"room_{slug}",
                "labels": [f"tag_{slug}"],
                "device": slug,
            }
    return {"name": name, "entities": described, "config": config | {"input_select": helpers}}


def _conflict_home(seed: int, *, rich: bool) -> Config:
    rng = Random(seed)
    inputs = {"binary_sensor.door": ON_OFF, "input_select.mode": MODES}
    inputs |= rng.choice([{"binary_sensor.motion": ON_OFF}, {"sensor.temperature": TEMPERATURES}])
    outputs = {"light.lamp": ON_OFF, "cover.blind": ["closed", "open"]}
    writer = Writer(rng, inputs, outputs, rich=rich, delays=True)
    automations = [writer.automation(f"rule_{letter}") for letter in "abcd"]
    return _home(f"conflict-{seed}", writer, automations, inputs | outputs)


def _loop_home(seed: int, *, rich: bool) -> Config:
    rng = Random(seed)
    outputs = {"switch.pump": ON_OFF, "switch.valve": ON_OFF, "select.program": MODES}
    inputs = outputs | {"binary_sensor.door": ON_OFF}
    writer = Writer(rng, inputs, outputs, rich=rich, delays=False)
    if seed % 4 == 1:
        ring = [("rule_a", "switch.pump", "switch.valve"), ("rule_b", "switch.valve", "switch.pump")]
        automations = [writer.follower(*link) for link in ring]
    else:
        automations = [writer.automation(f"rule_{letter}") for letter in "abc"]
    return _home(f"loop-{seed}", writer, automations, inputs)
