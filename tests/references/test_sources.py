"""What uses an entity, and what is missing, outside automations and scripts."""

import pytest

from tests.monitor.parts import DOOR, LAMP, OTHER, on_door, rule, turn, when

NOTED = {"event": "noted"}
TEMPLATES = """
template:
  - switch:
      - name: Proxy
        turn_on: [{action: input_boolean.turn_on, target: {entity_id: input_boolean.lamp}}]
        turn_off: [{action: input_boolean.turn_off, target: {entity_id: input_boolean.lamp}}]
  - triggers: [{trigger: state, entity_id: input_boolean.door}]
    sensor: [{name: Last opened, state: "{{ now().year }}"}]
  - sensor: [{name: Room, state: "1", attributes: {door: "{{ states('input_boolean.door') }}"}}]
  - sensor: [{name: Remark, state: "{# input_boolean.door #}{{ 1 }}"}]
"""


async def test_template_entities_of_every_kind_are_uses(whole, house):
    await whole.yaml(TEMPLATES, "template")
    await house.load([rule("A", when("sensor.last_opened"), turn("on", "switch.proxy"))])
    await house.install()
    assert await whole.uses(DOOR) == {"sensor.last_opened", "sensor.room", "automation.a"}
    assert await whole.uses(LAMP, "changed_by") == {"switch.proxy", "automation.a"}


@pytest.mark.parametrize(("how", "types"), [("on", ["conflict"]), ("off", [])])
async def test_the_checks_follow_a_template_switch(whole, house, how, types):
    await whole.yaml(TEMPLATES, "template")
    await house.load([on_door("A", turn(how, "switch.proxy")), on_door("B", turn("off"))])
    await house.install()
    found = await whole.findings()
    assert [each["type"] for each in found] == types
    for each in found:
        await house.ask("propose_fixes", finding_id=each["id"])


async def test_helpers_in_yaml_are_uses(whole, house, hass):
    hass.states.async_set("sensor.attic", "20")
    await whole.yaml(
        "sensor: [{platform: min_max, name: Warmest, entity_ids: [sensor.attic, sensor.gone]}]", "sensor"
    )
    await house.install()
    assert await whole.uses("sensor.attic") == {"sensor.warmest"}
    assert [(each["entity"], each["severity"]) for each in await whole.findings()] == [
        ("sensor.gone", "warning")
    ]


async def test_a_restored_snapshot_and_a_blueprint_input(whole, house):
    house.write(
        "blueprints/automation/b.yaml",
        "blueprint: {name: B, domain: automation, input: {guard: }}\n"
        "triggers: [{trigger: event, event_type: a}]\n"
        "conditions: [{condition: state, entity_id: !input guard, state: 'on'}]\nactions: []\n",
    )
    save = {"action": "scene.create", "data": {"scene_id": "before", "snapshot_entities": [LAMP]}}
    instance = {"id": "c", "alias": "C", "use_blueprint": {"path": "b.yaml", "input": {"guard": OTHER}}}
    await house.load([on_door("A", save), on_door("B", turn("on", "scene.before")), instance])
    await house.install()
    assert "automation.b" in await whole.uses(LAMP, "changed_by")
    answer = await house.ask("explain", entity_id=OTHER)
    assert [each["message"] for each in answer["read_by"]] == ["“C” gives it to its blueprint as “guard”."]
    assert answer["changed_by"] == []


@pytest.mark.parametrize(
    ("automations", "severity"), [([], "warning"), ([rule("A", when("binary_sensor.warm"), NOTED)], "error")]
)
async def test_a_helper_with_an_old_id_is_an_error_if_it_is_needed(whole, house, automations, severity):
    whole.device("Freezer", sensor__cold="temperature")
    await whole.template("Warm", "{{ states('sensor.cold') | float(0) > 1 }}")
    await house.load(automations)
    await house.install()
    assert await whole.findings() == []
    await whole.rename("sensor.cold", "sensor.freezer")
    (finding,) = await whole.findings()
    assert (finding["severity"], finding["suggestion"]) == (severity, "sensor.freezer")
    assert finding["locations"] == [{"template": "Warm", "entity_id": "binary_sensor.warm", "path": "state"}]
    assert house.repairs[finding["id"]].translation_placeholders["names"] == "“Warm”"


async def test_a_saved_dashboard_updates_its_note_without_a_check(whole, house):
    await whole.dashboard({"type": "tile", "entity": LAMP}, {"type": "picture", "image": "/local/a.png"})
    await house.install(show_notes=True)
    await house.settle()
    checked = house.sensor.attributes["last_check"]
    await whole.dashboard({"type": "tile", "entity": "light.gone"})
    await house.settle()
    assert (house.sensor.attributes["notes"], house.sensor.attributes["last_check"]) == (1, checked)
    assert (await house.ask("explain", entity_id="light.gone"))["shown_on"][0]["url"] == "/lovelace"
    await whole.dashboard()
    await house.settle()
    assert house.sensor.attributes["notes"] == 0


async def test_each_removed_device_is_one_repair(whole, house):
    devices = [
        whole.device(name, **{f"sensor__{name}_{n}": "power" for n in range(3)}) for name in ("a", "b")
    ]
    triggers = [when(f"sensor.{name}_{n}") for name in ("a", "b") for n in range(3)]
    await house.load([rule(f"R{n}", each, NOTED) for n, each in enumerate(triggers)])
    await house.install()
    for each in devices:
        await whole.remove(each)
    assert [len(each["automations"]) for each in await whole.findings()] == [3, 3]
    assert await house.hass.config_entries.async_reload(house.entry.entry_id)
    assert len(await whole.findings()) == 2
