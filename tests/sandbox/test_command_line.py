"""`--test`, as a user runs it."""

import json
from pathlib import Path
import subprocess
import sys

from homeassistant.helpers import area_registry as ar, device_registry as dr, entity_registry as er
from homeassistant.util.yaml import dump
import pytest

from .conftest import LAMP, do, rule

ROOT = Path(__file__).parents[2]


def command(*arguments):
    line = [sys.executable, "-m", "custom_components.automationscheck.cli", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True, cwd=ROOT, check=False)


def test_the_manual_shows_what_the_example_prints():
    done = command("examples/home", "--test", "examples/home/scenarios.yaml")
    assert done.returncode == 1
    assert done.stdout in (ROOT / "docs/sandbox.md").read_text(encoding="utf-8")


def test_undeclared_entities_start_as_given_and_each_scenario_starts_afresh(tmp_path):
    steps = (
        do("input_select.select_option", "input_select.mode", option="Lit"),
        do("light.toggle", "light.hall"),
    )
    (tmp_path / "configuration.yaml").write_text(
        dump({"automation": [rule("A", *steps, on="binary_sensor.door")]})
    )
    one = """
- name: Number {}
  states: {{binary_sensor.door: off, light.hall: off, input_select.mode: Dark}}
  steps:
    - set: {{binary_sensor.door: on}}
    - expect: {{light.hall: {{state: on, attributes: {{brightness: 255}}}}, input_select.mode: Lit}}
"""
    (tmp_path / "tests.yaml").write_bytes(
        ("\ufeff" + "".join(map(one.format, range(7)))).replace("\n", "\r\n").encode()
    )
    done = command(tmp_path, "--test", tmp_path / "tests.yaml", "--format", "json")
    assert done.returncode == 0, done.stdout + done.stderr
    assert [each["name"] for each in json.loads(done.stdout)["scenarios"]] == [
        f"Number {n}" for n in range(7)
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must be a list of scenarios"),
        ("- steps: []", "name"),
        (
            "- name: A\n  steps:\n    - wait: 1\n    - jump: 2",
            "tests.yaml:4: error: a step has one of the keys",
        ),
        ("- {name: A, steps: [{expect: {light.hal: on}}]}", "light.hal is not known here"),
        (
            "- {name: A, steps: [{set: {input_select.house_mode: Gone}}]}",
            "tests.yaml:1: error: input_select.house",
        ),
    ],
)
def test_a_bad_file_gives_status_2(tmp_path, text, message):
    (tmp_path / "tests.yaml").write_text(text)
    done = command("examples/home", "--test", tmp_path / "tests.yaml")
    assert done.returncode == 2 and message in done.stderr


async def test_the_inventory_supplies_areas_devices_and_helpers_from_the_editor(home, whole, hass, tmp_path):
    device = whole.device("Door", binary_sensor__contact="door")
    whole.device("Lamp", light__desk=None)
    area = ar.async_get(hass).async_create("The study")
    desk = er.async_get(hass).async_get("light.desk")
    dr.async_get(hass).async_update_device(desk.device_id, area_id=area.id)
    await whole.template("Lit", "{{ is_state('light.desk', 'on') }}")
    await whole.helper(
        "group", {"next_step_id": "binary_sensor"}, {"name": "Any", "entities": ["binary_sensor.lit"]}
    )
    await whole.yaml("", "light", "device_automation")
    entity = er.async_get(hass).async_get("binary_sensor.contact").id
    opened = {
        "trigger": "device",
        "domain": "binary_sensor",
        "type": "opened",
        "device_id": device,
        "entity_id": entity,
    }
    light = {"action": "light.turn_on", "target": {"area_id": area.id}}
    await home.load(
        [
            rule("Light", light, on=opened),
            rule("Lamp", do("input_boolean.turn_on", LAMP), on="binary_sensor.any"),
        ]
    )
    await home.ask("export_inventory")
    steps = [{"set": {"binary_sensor.contact": "on"}}, {"expect": {LAMP: "on"}}]
    states = {"binary_sensor.contact": "off", "light.desk": "off"}
    (tmp_path / "tests.yaml").write_text(dump([{"name": "A", "states": states, "steps": steps}]))
    done = await hass.async_add_executor_job(command, home.folder, "--test", tmp_path / "tests.yaml")
    assert done.returncode == 0, done.stdout + done.stderr
