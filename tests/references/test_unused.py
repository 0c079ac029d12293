"""The list to tidy up by."""

from datetime import timedelta

from tests.monitor.parts import LAMP, OTHER, on_door, rule, turn, when


async def unused(house):
    return {each["entity_id"]: each["last_used"] for each in (await house.ask("unused"))["items"]}


async def test_only_what_is_old_unnamed_and_idle_is_listed(freezer, whole, house, hass):
    whole.device("Detector", binary_sensor__hall="smoke")
    await house.load({"called": {"sequence": []}, "alone": {"sequence": []}}, "script")
    await house.load(
        [
            on_door("Idle", {"action": "script.called"}, initial_state=False),
            rule("Safe", when("binary_sensor.hall"), turn("on")),
        ]
    )
    await house.install()
    await house.call("input_select.select_next", entity_id="input_select.mode")
    freezer.tick(timedelta(days=89))
    assert await unused(house) == {}
    await house.call("input_boolean.toggle", entity_id=OTHER)
    assert await hass.config_entries.async_reload(house.entry.entry_id)
    freezer.tick(timedelta(days=2))
    found = await unused(house)
    assert found.keys() == {"automation.idle", "script.alone", "input_select.mode"}
    assert found["input_select.mode"] and not found["script.alone"] and LAMP not in found


async def test_a_helper_is_not_listed_before_it_was_watched_for_long_enough(freezer, house):
    freezer.tick(timedelta(days=200))
    await house.install()
    assert await unused(house) == {}
