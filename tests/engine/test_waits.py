"""The variables that a wait leaves behind. Each test also watches the real run."""

import pytest

from custom_components.automationscheck.engine.budget import Budget
from custom_components.automationscheck.engine.read.cache import BehaviourCache

from .build import GATE, if_, off, on, rule, when

PUMP = "switch.pump"


async def real_state(lab):
    lab.wire_switches()
    await lab.hass.services.async_call("automation", "turn_on", {"entity_id": "automation.a"}, blocking=True)
    await lab.set("binary_sensor.gate", "on")
    await lab.set("binary_sensor.window", "on")
    return lab.commands[0][2]


@pytest.mark.parametrize(("answer", "verdict"), [(on, ""), (off, "warning conflict")])
async def test_a_wait_that_is_over_at_once_is_completed(lab, answer, verdict):
    steps = (
        {"wait_template": "{{ true }}", "timeout": 30},
        if_("{{ wait.completed }}", on(PUMP), else_=[off(PUMP)]),
    )
    assert await lab.verdict(rule("a", GATE, *steps), rule("b", GATE, answer(PUMP))) == verdict
    assert await real_state(lab) == "on"


@pytest.mark.parametrize("variables", [{"answer": "yes"}, {"other": "yes"}])
async def test_the_variables_of_the_trigger_that_ends_a_wait(lab, variables):
    steps = (
        {"variables": {"answer": "no"}},
        {"wait_for_trigger": [when("binary_sensor.window", "on", variables=variables)]},
        if_("{{ answer == 'yes' }}", on(PUMP), else_=[off(PUMP)]),
    )
    await lab.check(rule("a", GATE, *steps))
    (behaviour,) = BehaviourCache().read(lab.home, lab.home.automations, Budget()).behaviours
    assert [effect.value for effect in behaviour.effects] == [await real_state(lab)]
