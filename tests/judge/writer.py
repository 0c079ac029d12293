"""Writes random automations. The order of the draws is what ties a seed to its home.

Plain ones use entity ids, state and numeric conditions, choose/if, delays and scripts. Rich ones say the same
things through areas, labels, devices, groups, scenes, templates and purpose-specific triggers.
"""

from random import Random
from typing import Any

Config = dict[str, Any]
ON_OFF = ["off", "on"]
MODES = ["home", "away", "night"]
TEMPERATURES = [10, 15, 20, 25, 30]


class Writer:
    """Writes automations that listen to `inputs` and command `outputs`."""

    def __init__(self, rng: Random, inputs: Config, outputs: Config, *, rich: bool, delays: bool) -> None:
        self.rng, self.inputs, self.outputs, self.rich, self.delays = rng, inputs, outputs, rich, delays
        self.scripts: Config = {}
        self.scenes: list[Config] = []
        self.groups: Config = {}

    def automation(self, name: str) -> Config:
        rng = self.rng
        triggers = [self.trigger() | {"id": f"t{n}"} for n in range(rng.choice([1, 1, 2]))]
        return {
            "id": name,
            "alias": name,
            "mode": "parallel",
            "max": 1000,
            "triggers": triggers,
            "conditions": [self.condition(1) for _ in range(rng.choice([0, 0, 1]))],
            "actions": self.branches([t["id"] for t in triggers], 2),
        }

    def follower(self, name: str, source: str, target: str) -> Config:
        """Copies one switch to another, straight or inverted, perhaps under a condition."""
        first, second = self.rng.sample(ON_OFF, 2)
        branch = {
            "if": [{"condition": "trigger", "id": "t0"}],
            "then": [self.command(target, first)],
            "else": [self.command(target, second)],
        }
        triggers = [
            {"trigger": "state", "entity_id": source, "to": s, "id": f"t{n}"} for n, s in enumerate(ON_OFF)
        ]
        conditions = [self.condition(1) for _ in range(self.rng.choice([0, 1]))]
        shell = {"id": name, "alias": name, "mode": "parallel", "max": 1000}
        return shell | {"triggers": triggers, "conditions": conditions, "actions": [branch]}

    def trigger(self) -> Config:
        rng = self.rng
        entity_id, states = rng.choice(list(self.inputs.items()))
        if states == TEMPERATURES:
            return {"trigger": "numeric_state", "entity_id": entity_id, **self.bounds()}
        a, b = rng.sample(states, 2)
        if self.rich and rng.random() < 0.2:
            return {"trigger": "template", "value_template": f"{{{{ is_state('{entity_id}', '{a}') }}}}"}
        if self.rich and entity_id.startswith("switch.") and rng.random() < 0.3:
            return {"trigger": f"switch.turned_{a}", "target": {"entity_id": entity_id}}
        edge = rng.choice([{"to": a}, {"to": a}, {"from": a}, {"from": a, "to": b}, {"not_to": a}, {}])
        return {"trigger": "state", "entity_id": entity_id, **edge}

    def bounds(self) -> Config:
        return self.rng.choice(
            [{"above": 15}, {"above": 25}, {"below": 15}, {"below": 25}, {"above": 15, "below": 25}]
        )

    def condition(self, depth: int) -> Config:
        rng = self.rng
        if depth and rng.random() < 0.35:
            kind = rng.choice(["and", "or", "not"])
            return {
                "condition": kind,
                "conditions": [self.condition(depth - 1) for _ in range(rng.choice([1, 2]))],
            }
        entity_id, states = rng.choice(list(self.inputs.items()))
        as_template = self.rich and rng.random() < 0.4
        if states == TEMPERATURES:
            if as_template:
                relation, limit = rng.choice([">", "<", ">=", "<="]), rng.choice([15, 25])
                test = f"states('{entity_id}') | float(0) {relation} {limit}"
                return {"condition": "template", "value_template": f"{{{{ {test} }}}}"}
            return {"condition": "numeric_state", "entity_id": entity_id, **self.bounds()}
        state = rng.choice(states)
        if as_template:
            shape = rng.choice(["is_state('{}', '{}')", "not is_state('{}', '{}')", "states('{}') == '{}'"])
            return {"condition": "template", "value_template": f"{{{{ {shape.format(entity_id, state)} }}}}"}
        wanted = rng.sample(states, 2) if len(states) > 2 and rng.random() < 0.3 else state
        return {"condition": "state", "entity_id": entity_id, "state": wanted}

    def branches(self, trigger_ids: list[str], depth: int) -> list[Config]:
        """Conditions come before commands, so no run reads what it has just written."""
        rng = self.rng

        def guard() -> list[Config]:
            if len(trigger_ids) > 1 and rng.random() < 0.5:
                return [{"condition": "trigger", "id": rng.choice(trigger_ids)}]
            return [self.condition(1)]

        def body() -> list[Config]:
            return self.branches(trigger_ids, depth - 1)

        shape = rng.random() if depth else 1
        if shape < 0.2:
            step = {"choose": [{"conditions": guard(), "sequence": body()} for _ in range(2)]}
            return [step | ({"default": body()} if rng.random() < 0.5 else {})]
        if shape < 0.35:
            return [{"if": guard(), "then": body()} | ({"else": body()} if rng.random() < 0.5 else {})]
        if shape < 0.42:
            return [*guard(), *body()]
        if shape < 0.47:
            return [{"if": guard(), "then": [{"stop": "done"}]}, *body()]
        steps = [self.command(e) for e in rng.sample(list(self.outputs), rng.choice([1, 1, 2]))]
        if self.delays and rng.random() < 0.2:
            steps.insert(rng.randrange(len(steps)), {"delay": {"minutes": rng.randint(1, 600)}})
        return steps

    def command(self, entity_id: str, state: str | None = None) -> Config:
        rng = self.rng
        domain, name = entity_id.split(".")
        state = state or rng.choice(self.outputs[entity_id])
        verb = {"on": "turn_on", "off": "turn_off", "open": "open_cover", "closed": "close_cover"}.get(state)
        step: Config = {"action": f"{domain}.{verb or 'select_option'}", "target": {"entity_id": entity_id}}
        if not verb:
            step["data"] = {"option": state}
        ways = ["entity", "entity", "entity", "script"]
        if self.rich:
            ways += [
                "area",
                "label",
                "device",
                "group",
                *(["device_action", "generic"] if state in ON_OFF else []),
            ]
            ways += ["scene"] if state in ON_OFF else []
        match rng.choice(ways):
            case "script":
                script = f"step_{len(self.scripts)}"
                self.scripts[script] = {"mode": "parallel", "max": 1000, "sequence": [step]}
                return {"action": f"script.{script}"}
            case "area":
                step["target"] = {"area_id": f"room_{name}"}
            case "label":
                step["target"] = {"label_id": f"tag_{name}"}
            case "device":
                step["target"] = {"device_id": f"DEVICE({name})"}
            case "group":
                self.groups[f"all_{name}"] = {"entities": [entity_id]}
                step["target"] = {"entity_id": f"group.all_{name}"}
            case "generic":
                step["action"] = f"homeassistant.{verb}"
            case "device_action":
                return {
                    "device_id": f"DEVICE({name})",
                    "domain": domain,
                    "entity_id": f"ENTRY({entity_id})",
                    "type": verb,
                }
            case "scene":
                scene = f"look_{len(self.scenes)}"
                self.scenes.append({"name": scene, "entities": {entity_id: state}})
                return {"action": "scene.turn_on", "target": {"entity_id": f"scene.{scene}"}}
        return step
