"""`--diff` and `--fix`."""

import json
import shutil

import pytest

from custom_components.automationscheck.cli.command import run
from custom_components.automationscheck.engine.near_matches import is_slip

from .test_applying import MENDED, TYPO

HELPERS = "input_boolean: {door: , lamp: }\n"


@pytest.fixture
def command(tmp_path, capsys):
    def command(*flags, **files):
        for name, content in files.items():
            (tmp_path / f"{name}.yaml").write_bytes(content.encode())
        status = run([str(tmp_path), *flags])
        return status, capsys.readouterr().out

    return command


def contents(folder):
    return {path.name: path.read_bytes().decode() for path in folder.rglob("*.yaml")}


def test_the_example_home(command, tmp_path, pytestconfig):
    shutil.copytree(pytestconfig.rootpath / "examples/home", tmp_path, dirs_exist_ok=True)
    before = contents(tmp_path)
    findings = json.loads(command("--diff", "--format", "json")[1])["findings"]
    assert contents(tmp_path) == before
    assert {each["type"] for each in findings if not each["fixes"]} == {
        "chained_conflict",
        "impossible_condition",
    }
    automatic = {each["type"] for each in findings if any(fix["can_apply"] for fix in each["fixes"])}
    assert automatic == {
        "broken_template", "impossible_state", "trigger_id_collision", "undefined_variable",
        "unknown_trigger_id",
    }  # fmt: skip
    result = json.loads(command("--fix", "--format", "json")[1])
    assert (len(result["fixed"]), len(result["findings"])) == (5, len(findings) - 5)
    once = contents(tmp_path)
    assert json.loads(command("--fix", "--format", "json")[1])["fixed"] == []
    assert contents(tmp_path) == once != before


def test_a_diff_is_printed_and_then_made_in_a_package(command, tmp_path):
    package = (
        "automation:\n"
        + "".join(f"  {line}\r\n" for line in TYPO.splitlines())
        + "    description: !secret word"
    )
    status, text = command(
        "--diff",
        configuration=f"{HELPERS}homeassistant: {{packages: {{a: !include a.yaml}}}}",
        a=package,
        secrets="word: sesame",
    )
    assert (status, "\n+        id: opened  # •••\n" in text) == (1, True)
    status, text = command("--fix")
    assert (status, "fixed: Replace “opend” with “opened”" in text) == (0, True)
    assert contents(tmp_path)["a.yaml"] == package.replace("opend", "opened")


def test_two_faults_in_one_automation(command, tmp_path):
    both = TYPO.replace('to: "on"', 'to: "On"')
    assert command("--fix", configuration=f"{HELPERS}automation: !include a.yaml", a=both)[0] == 0
    assert contents(tmp_path)["a.yaml"] == MENDED


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (MENDED.replace("input_boolean.turn_on", "input_boolean.turn_onn"), ()),
        (MENDED.replace("input_boolean.lamp", "input_boolean.lampp"), ()),
        (TYPO, ("--ignore", "unknown_trigger_id")),
    ],
)
def test_a_guess_or_an_ignored_finding_is_left(command, tmp_path, text, flags):
    (tmp_path / ".storage").mkdir()
    registry = {"version": 1, "minor_version": 1, "key": "core.entity_registry", "data": {"entities": []}}
    (tmp_path / ".storage/core.entity_registry").write_text(json.dumps(registry))
    _, output = command(
        "--fix", "--diff", *flags, configuration=f"{HELPERS}automation: !include a.yaml", a=text
    )
    assert contents(tmp_path)["a.yaml"] == text
    assert ("proposed: Replace" in output) == (not flags)


def test_a_shared_anchor_is_refused(command, tmp_path):
    text = TYPO.replace("id: opend", "id: &x opend") + "  description: *x\n"
    status, output = command("--fix", configuration=f"{HELPERS}automation: !include a.yaml", a=text)
    assert (status, contents(tmp_path)["a.yaml"], "YAML anchor" in output) == (1, text, True)


def test_a_file_that_another_automation_includes_too_is_put_back(command, tmp_path):
    def automation(name):
        trigger = f"{{trigger: state, entity_id: input_boolean.door, id: {name}}}"
        return f"- {{id: {name}, triggers: {trigger}, conditions: !include test.yaml, actions: []}}\n"

    test = "condition: trigger\nid: opend\n"
    files = {
        "configuration": f"{HELPERS}automation: !include a.yaml",
        "a": automation("opened") + automation("opend"),
    }
    status, output = command("--fix", test=test, **files)
    assert (status, contents(tmp_path)["test.yaml"], "used elsewhere" in output) == (1, test, True)


@pytest.mark.parametrize(
    ("written", "meant", "slip"),
    [
        *((each, "opened", True) for each in ("opend", "openned", "opeend", "opaned", "Opened")),
        ("heating_on", "Heating on", True),
        ("Unarmed", "Armed", False),
        ("Heating off", "Heating on", False),
        ("level1", "level2", False),
        ("temp_min", "temp_max", False),
        ("light", "night", False),
        ("open", "opened", False),
    ],
)
def test_what_is_a_slip(written, meant, slip):
    assert is_slip(written, meant) == slip


@pytest.mark.parametrize(
    "step",
    [
        "{if: {condition: trigger, id: motion_one}, then: {event: a}}",
        "{action: lock.unlock, target: {entity_id: '{{ frnot }}'}}",
        "{action: script.open, data: {doorr: lock.front}}",
        "{action: script.open, data: {doorr: '{{ front }}'}}",
        "{action: script.open, data: {door: '{{ frnot }}'}}",
        "{variables: {which: '{{ frnot }}'}}, {action: lock.unlock, target: {entity_id: '{{ which }}'}}",
        "{repeat: {for_each: '{{ dors }}', sequence: {action: lock.open, target: '{{ repeat.item }}'}}}",
        "{event: unlock, event_data: {door: '{{ frnot }}'}}",
        """{condition: "{{ states('sensor.t') > states('sensor.x') | float(0) }}"}""",
        """{delay: "{{ states('sensor.t') + 1 }}"}""",
        """{variables: {a: "{{ states('light.a') }}", b: "{{ states('sensor.b') }}"}},
            {condition: "{{ a == 'On' or b == 'On' }}"}""",
    ],
)
def test_what_may_mean_something_else_is_only_proposed(command, tmp_path, step):
    text = f"""\
script:
  open: {{sequence: {{action: lock.unlock, target: {{entity_id: "{{{{ door | default('lock.a') }}}}"}}}}}}
automation:
  triggers: {{trigger: event, event_type: go, id: motion_on}}
  variables: {{front: lock.front, doors: [{{entity_id: lock.a}}]}}
  actions: [{{event: b}}, {step}]
"""
    _, output = command("--fix", "--diff", configuration=text)
    assert ("= proposed" in output, contents(tmp_path)["configuration.yaml"]) == (True, text)


def test_two_times_stay_texts_and_a_diff_gives_no_secret_away(command):
    text = """\
automation:
  triggers: {trigger: event, event_type: go}
  variables: {url: "https://u:hunter2@cam/x?token=abcdef"}
  conditions:
  - "{{ trigger.event.data.code == '918273' }}"
  - "{{ states('sensor.t') > states('sensor.x') | float(0) and states('sensor.a') > states('sensor.b') }}"
  actions: {event: b}
"""
    _, output = command("--diff", configuration=text)
    (added,) = (line for line in output.splitlines() if line.startswith("+ "))
    assert (added.count("| float"), "https://" in output) == (2, True)
    assert [each for each in ("hunter2", "abcdef", "918273") if each in output] == []


@pytest.mark.parametrize(
    ("test", "wrong", "right"),
    [
        ("is_state('light.a', '%s') or is_state('sensor.b', 'On')", "On", "on"),
        ("'On' == states.sensor.b.state and states('light.a') == '%s'", "On", "on"),
        ("trigger.event.data.to == 'On' and is_state('light.a', '%s')", "On", "on"),
        ("states.light.a%s == 'on' and states.light.b != none", "", ".state"),
        ("%s == 5", "states('sensor.b')", "has_value('sensor.b') and states('sensor.b') | float"),
        ("as_timestamp(now()) - states('input_datetime.last')%s > 300", "", ""),
        ("states('sensor.time')%s > 22", "", ""),
        ("states('light.a')%s > 22", "", ""),
    ],
)
def test_a_fix_leaves_sound_tests_alone_and_hides_no_fault(command, tmp_path, test, wrong, right):
    text = f"""\
automation:
  triggers: {{trigger: event, event_type: go}}
  conditions: "{{{{ {test} }}}}"
  actions: {{event: a}}
"""
    status, _ = command("--fix", configuration=text % wrong)
    assert (status, contents(tmp_path)["configuration.yaml"]) == (int(wrong == right), text % right)


@pytest.mark.parametrize(("other", "state"), [("light.b", "on"), ("sensor.b", "On")])
def test_a_state_that_entities_share_is_respelt_only_if_it_is_wrong_for_all(command, tmp_path, other, state):
    text = "automation: {triggers: {trigger: state, entity_id: [light.a, %s], to: '%s'}, actions: {event: a}}"
    command("--fix", configuration=text % (other, "On"))
    assert contents(tmp_path)["configuration.yaml"] == text % (other, state)


@pytest.mark.parametrize(
    ("defined", "tested", "mended"),
    [
        ("opened", "opend", ("opened", "opened")),
        ("opend", "opened", ("opened", "opened")),
        ("Door-Open", "door_open", ("Door-Open", "Door-Open")),
        ("kettle", "ketle", ("kettle", "kettle")),
        ("zarvok", "zarvik", ("zarvok", "zarvik")),
    ],
)
def test_a_trigger_id_is_mended_only_where_it_is_evidently_wrong(command, tmp_path, defined, tested, mended):
    text = """\
automation:
  triggers: [{trigger: state, entity_id: switch.kettle, id: %s}, {trigger: event, event_type: go}]
  actions: [{event: a}, {if: {condition: trigger, id: %s}, then: {event: b}}]
"""
    command("--fix", configuration=text % (defined, tested))
    assert contents(tmp_path)["configuration.yaml"] == text % mended


def test_a_duplicate_id_is_only_proposed(command, tmp_path):
    text = "automation:\n" + "".join(
        f"- {{id: a, triggers: {{trigger: event, event_type: e}}, actions: {{event: {name}}}}}\n"
        for name in ("new", "old")
    )
    _, output = command("--fix", "--diff", configuration=text)
    assert ("= proposed" in output, contents(tmp_path)["configuration.yaml"]) == (True, text)
