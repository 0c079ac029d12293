"""Generated homes are run through every state and change, and what happened is compared with the findings."""

from itertools import combinations, product
from random import Random

from homeassistant.core import Context
import pytest

from .build import do, if_, number, rule, state, when

SWITCHES = ["switch.left", "switch.right"]
STATES = {entity_id: ["off", "on"] for entity_id in (*SWITCHES, "binary_sensor.beam")} | {
    "sensor.depth": ["1", "5"]
}


def automation(rng, name):
    def condition():
        entity_id = rng.choice(list(STATES))
        test = (
            number(entity_id, above=3)
            if entity_id == "sensor.depth"
            else state(entity_id, rng.choice(["on", "off"]))
        )
        return {"not": test} if rng.random() < 0.3 else test

    def command():
        return do(rng.choice(SWITCHES), rng.choice(["turn_on", "turn_off"]))

    trigger = when(rng.choice(list(STATES)[:3]), rng.choice(["on", "off", None]))
    step = rng.choice([command(), if_(condition(), command()), if_(condition(), command(), else_=command())])
    return rule(name, trigger, step, only_if=[condition() for _ in range(rng.randrange(2))], mode="parallel")


async def observe(lab):
    """The pairs that clashed on a switch, and the automations that never came to rest."""
    clashes, restless = set(), set()
    for values, changed in product(product(*STATES.values()), STATES):
        await lab.switch_automations("turn_off")
        for entity_id, value in zip(STATES, values, strict=True):
            lab.hass.states.async_set(entity_id, value)
        await lab.settle()
        await lab.switch_automations("turn_on")
        for log in (lab.commands, lab.pending, lab.runs):
            log.clear()
        await lab.set(
            changed,
            next(value for value in STATES[changed] if value not in lab.hass.states.get(changed).state),
            Context(),
        )
        names = {run.context.id: run.data["name"] for run in lab.runs}
        for (first, entity_id, one), (second, same, other) in combinations(lab.commands, 2):
            if entity_id == same and one != other:
                clashes.add((names[first.id], names[second.id], entity_id))
        if not await lab.deliver(30):
            restless |= {run.data["name"] for run in lab.runs[-10:]}
    return clashes, restless


@pytest.mark.parametrize("seed", range(12))
async def test_findings_match_what_happens(lab, seed):
    rng = Random(seed)
    lab.wire_switches()
    findings = await lab.check(*(automation(rng, name) for name in "abcd"))
    clashes, restless = await observe(lab)

    conflicts = [f for f in findings if f.type == "conflict" and f.severity == "warning"]
    reported = {
        (r.name, entity_id) for f in conflicts for r in f.routines for entity_id in f.details["entities"]
    }
    assert reported == {(name, entity_id) for *pair, entity_id in clashes for name in pair}
    endless = {r.name for f in findings if f.severity == "error" for r in f.routines}
    assert endless <= restless
    assert bool(endless) == bool(restless)
