"""Returns and lost runs as they happen, and the sensor that says whether a restart is safe."""

import pytest

from tests.house import DOMAIN

SAFE = f"binary_sensor.{DOMAIN}_safe_to_restart"
BOLTED = """
- id: bolted
  alias: Bolted
  triggers: [{trigger: state, entity_id: lock.front, to: locked}]
  actions: [{action: notify.phone, data: {message: Locked}}]
"""
COLD = BOLTED.replace(
    "state, entity_id: lock.front, to: locked", "numeric_state, entity_id: sensor.heat, below: 5"
)
TIMED = """
- id: timed
  alias: Timed
  triggers: [{trigger: state, entity_id: input_boolean.door, to: "on"}]
  actions:
    - {action: input_boolean.turn_on, entity_id: input_boolean.lamp}
    - if: [{condition: state, entity_id: input_select.mode, state: day}]
      then: [{delay: 600}, {action: input_boolean.turn_off, entity_id: input_boolean.lamp}]
      else: [{delay: 600}, {action: notify.phone, data: {message: Still on}}]
"""


async def drop_out(stage, entity_id, before, after):
    for state in (before, "unavailable", after):
        await stage.set(entity_id, state)
    await stage.wait(5)


@pytest.mark.parametrize(
    ("config", "entity_id", "before", "after", "is_reported"),
    [
        (BOLTED, "lock.front", "locked", "locked", True),
        (BOLTED, "lock.front", "unlocked", "locked", False),
        (COLD, "sensor.heat", 3, 4, True),
        (COLD, "sensor.heat", 8, 4, False),
    ],
)
async def test_the_third_message_for_nothing_is_reported_and_can_be_fixed(
    stage, config, entity_id, before, after, is_reported
):
    await stage.set(entity_id, before)
    await stage.start(config)
    for _ in range(3):
        assert await stage.findings("fires_on_reconnect") == []
        await drop_out(stage, entity_id, before, after)
    assert await stage.seen() == [("fires_on_reconnect", "warning", "observed", 3)] * is_reported
    for finding in await stage.findings("fires_on_reconnect"):
        (fix,) = (await stage.house.ask("propose_fixes", finding_id=finding["id"]))["fixes"]
        await stage.house.ask("apply_fix", finding_id=finding["id"], fix_id=fix["id"])
        last = lambda: stage.hass.states.get("automation.bolted").attributes["last_triggered"]  # noqa: E731
        earlier = last()
        await drop_out(stage, entity_id, before, after)
        assert last() == earlier and await stage.findings("fires_on_reconnect") == []
        await stage.set(entity_id, "unlocked" if config is BOLTED else 9)
        await stage.set(entity_id, after)
        assert last() != earlier


@pytest.mark.parametrize(("mode", "waiting"), [("day", ["automation.timed"]), ("night", [])])
async def test_a_restart_is_unsafe_while_the_waiting_branch_has_something_to_switch_off(stage, mode, waiting):
    await stage.house.call("input_select.select_option", entity_id="input_select.mode", option=mode)
    await stage.start(TIMED, watch_runs=False)
    await stage.open_door()
    await stage.wait(2)
    state = stage.hass.states.get(SAFE)
    assert (state.state, state.attributes["waiting"]) == ("off" if waiting else "on", waiting)
    await stage.wait(600)
    await stage.wait(2)
    assert stage.hass.states.is_state(SAFE, "on")


@pytest.mark.parametrize("is_saved", [True, False])
async def test_what_a_save_leaves_on_is_reported_from_when_it_was_due_until_it_is_off(stage, is_saved):
    await stage.start(TIMED)
    await stage.open_door()
    await stage.wait(2)
    if is_saved:
        await stage.house.load(TIMED.replace("Still on", "Lit"))
    else:
        await stage.house.call("automation.turn_off", entity_id="automation.timed")
        await stage.house.call("automation.turn_on", entity_id="automation.timed")
    await stage.wait(500)
    assert await stage.findings("interrupted_run") == []
    await stage.wait(100)
    assert [each["entity"] for each in await stage.findings("interrupted_run")] == [
        "input_boolean.lamp"
    ] * is_saved
    await stage.set("input_boolean.lamp", "off")
    assert await stage.findings("interrupted_run") == []
