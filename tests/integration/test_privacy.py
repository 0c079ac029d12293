import json

from ..house import switches

AUTOMATIONS = """
- alias: Unlock
  triggers: {trigger: event, event_type: keypad, event_data: {pin: !secret pin}}
  actions: {action: input_boolean.turn_on, target: {entity_id: input_boolean.lamp}}
- alias: Lock
  triggers: {trigger: event, event_type: keypad}
  actions: {action: input_boolean.turn_off, target: {entity_id: input_boolean.lamp}}
- alias: Rejected
  triggers: []
  actions: {delay: !secret token}
"""


async def test_a_secret_is_shown_by_its_name(house):
    house.write("secrets.yaml", {"pin": 480913, "token": "swordfish-tail"})
    await house.load(AUTOMATIONS)
    await house.install()
    repairs = [issue.translation_placeholders for issue in house.repairs.values()]
    shown = json.dumps([await house.ask("run"), dict(house.sensor.attributes), repairs], default=str)
    assert "with pin !secret pin" in shown
    assert "480913" not in shown
    assert "swordfish" not in shown


async def test_a_secret_of_another_integration_hides_no_word(house):
    house.write("secrets.yaml", {"user": "changes"})
    await house.load([switches("On", "turn_on"), switches("Off", "turn_off")])
    await house.install()
    assert "changes to On" in (await house.ask("run"))["findings"][0]["message"]
