"""Steps that are certain to fail, and what Home Assistant drops, from the files to the exit status."""

from homeassistant.util.yaml import dump
import pytest

from ..faults import FAULTS, SETTING
from .folder import FIGHT, automation

HELPERS = dump(SETTING | {"input_boolean": dict.fromkeys(("door", "lamp", "other"))})
AT_FAULT = {
    "broken_template": "- condition: template",
    "undefined_variable": "- action: input_number.set_value",
    "constant_condition": "- condition: template",
    "unused_input": "- action: script.greet",
    "unknown_entity": "- action: homeassistant.turn_on",
    "unknown_target": "- action: homeassistant.turn_on",
    "unknown_action": "- action: script.gret",
    "invalid_action": "- action: input_number.set_value",
    "missed_trigger": "- trigger: state",
    "group_cycle": "- action: homeassistant.turn_on",
}
START = "- alias: A\n  triggers: {trigger: event, event_type: go}\n  "


@pytest.fixture
def home(folder):
    """With the registries, so that most can be judged."""
    hall = {"id": "hall", "name": "Hall", "aliases": [], "floor_id": None, "icon": None, "picture": None}
    folder.store("core.area_registry", {"areas": [hall]})
    folder.store("core.entity_registry", {"entities": [], "deleted_entities": []})
    sun = {"domain": "sun", "entry_id": "1", "title": "", "version": 1, "source": "user"}
    folder.store("core.config_entries", {"entries": [sun]})
    return folder


def lines(folder, finding):
    return [
        (folder.path / each["file"]).read_text().splitlines()[each["line"] - 1].strip()
        for each in finding["locations"]
    ]


def alarms(folder):
    response = folder.json()
    return [(each["type"], each["message"]) for each in response["findings"]]


@pytest.mark.parametrize("kind", FAULTS)
def test_each_type_has_its_line_and_sets_the_status(home, kind):
    faulty, mended = FAULTS[kind]
    home.automations([faulty], HELPERS)
    (finding,) = home.json()["findings"]
    assert (finding["type"], lines(home, finding)[0]) == (kind, AT_FAULT[kind])
    result = home.run("--format", "github")
    assert result.status == 1
    assert f"file=automations.yaml,line={finding['locations'][0]['line']},title={kind}" in result.out
    assert home.run("--ignore", kind).status == 0
    home.automations([mended], HELPERS)
    assert home.run().status == 0


@pytest.mark.parametrize("key", ["variables", "trigger_variables"])
def test_the_line_of_a_variable(folder, key):
    folder.automations(
        START + f"actions: {{delay: '{{{{ b }}}}'}}\n  {key}:\n    a: 1\n    b: \"{{{{ 'x' + 1 }}}}\"\n"
    )
    (finding,) = folder.json()["findings"]
    assert lines(folder, finding) in ([f"{key}:"], ["b: \"{{ 'x' + 1 }}\""])


def test_an_unused_input_is_placed_at_the_automation_that_gives_it(folder):
    blueprint = "blueprint: {name: B, domain: automation, input: {wait: {default: 1}}}\ntriggers: []\n"
    folder.write("blueprints/automation/b.yaml", blueprint + "actions: [delay: !input wait]")
    folder.automations(automation("Up") + "- use_blueprint: {path: b.yaml, input: {waitt: 2}}")
    (finding,) = folder.json()["findings"]
    (place,) = finding["locations"]
    assert (finding["type"], place["file"], place["line"]) == ("unused_input", "automations.yaml", 9)


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (automation("Up", extra="mode: twice"), "mode: twice"),
        (automation("Up") + automation("Up", "turn_off"), "- id: up"),
        ("- {id: 1, triggers: [], actions: []}", "- {id: 1, triggers: [], actions: []}"),
        ("- just words", "- just words"),
    ],
)
def test_what_home_assistant_drops_is_an_error(folder, content, line):
    folder.automations(content)
    (finding,) = folder.json()["findings"]
    assert (finding["type"], finding["severity"], lines(folder, finding)) == ("not_loaded", "error", [line])
    assert [folder.run(*options).status for options in ([], ["--exit-zero"], ["--ignore", "not_loaded"])] == [
        1,
        0,
        0,
    ]


@pytest.mark.parametrize(
    "content",
    [
        automation("Up", extra="mode: !secret gone"),
        automation("Up", extra="conditions: !include gone.yaml"),
        automation("Up", extra="mode: !env_var NOT_SET_ANYWHERE"),
        "- {alias: Up, use_blueprint: {path: gone.yaml}}",
    ],
)
def test_what_lacks_a_secret_file_or_blueprint_is_only_skipped(folder, content):
    folder.automations(content)
    response = folder.json("--show-notes")
    assert (response["findings"], response["skipped"], folder.run().status) == ([], 1, 0)


def test_a_file_included_twice_is_one_finding(folder):
    folder.automations(FIGHT + automation("Third"), "automation again: !include automations.yaml")
    (finding,) = (each for each in folder.json()["findings"] if each["type"] != "conflict")
    assert (finding["type"], lines(folder, finding)) == (
        "not_loaded",
        ["- id: up", "- id: down", "- id: third"],
    )


@pytest.mark.parametrize("placeholder", ["!secret gone", "!include gone.yaml", "!env_var NOT_SET_ANYWHERE"])
@pytest.mark.parametrize(
    "part",
    [
        "actions: {action: light.turn_on, entity_id: light.a, data: {brightness: %s }}",
        "actions: {action: light.turn_on, entity_id: light.a, data: {rgb_color: [%s , 1, 1]}}",
        "actions: {action: light.turn_on, entity_id: light.a, data_template: {flash: %s }}",
        "actions: {action: light.turn_on, data: {entity_id: %s }}",
        "actions: {action: input_number.set_value, entity_id: input_number.level, data: {value: %s }}",
        "actions: {action: homeassistant.turn_on, target: {area_id: %s }}",
        "actions: {action: script.wait, data: {time: %s }}",
        "actions: {action: script.turn_on, entity_id: script.wait, data: {variables: %s }}",
        "actions: {action: script.outer, data: {time: %s }}",
        "variables: {a: %s }\n  actions: {delay: '{{ a + 1 }}'}",
        "variables: {a: %s }\n  actions: {action: script.outer, data: {time: '{{ a }}'}}",
        "variables: {data: %s }\n  actions: {delay: '{{ data.time + 1 }}'}",
        "variables: {description: %s }\n  actions: {delay: '{{ description }}'}",
        "variables: {a: %s }\n  actions: {condition: template, value_template: '{{ a > 1 }}'}",
    ],
)
def test_a_placeholder_is_no_fault(home, part, placeholder):
    home.write(
        "scripts.yaml",
        """
        wait: {fields: {time: {required: true}}, sequence: {delay: "{{ time + 1 }}"}}
        outer: {fields: {time: {}}, sequence: {action: script.wait, data: {time: "{{ time }}"}}}
        """,
    )
    home.automations(START + part % placeholder, HELPERS + "script more: !include scripts.yaml")
    assert alarms(home) == []


@pytest.mark.parametrize(
    ("kind", "step"),
    [
        ("invalid_action", "{action: light.turn_on, entity_id: light.a, data: {brightness: bright}}"),
        ("unknown_action", "{action: light.turn_up}"),
        ("broken_template", "{delay: \"{{ 'a' + 1 }}\"}"),
    ],
)
def test_a_stand_in_in_another_steps_data_excuses_nothing(home, kind, step):
    home.automations(START + f"actions: [{{action: notify.me, data: {{title: !secret gone }}}}, {step}]")
    assert home.types() == [kind]


@pytest.mark.parametrize(
    ("others", "types"), [("", []), (START + "actions: {action: light.turn_up}", ["unknown_action"])]
)
def test_one_automation_without_a_stand_in_proves_a_shared_fault(folder, others, types):
    doubtful = "conditions: {condition: state, entity_id: person.a, state: !secret gone }"
    folder.automations(f"{START}{doubtful}\n  actions: {{action: light.turn_up}}\n{others}")
    assert folder.types() == types


@pytest.mark.parametrize(
    "helper",
    [
        "input_select: {mode: {options: [day, !secret gone ]}}",
        "input_select: {mode: {options: !include gone.yaml }}",
        "input_select: {mode: !include gone.yaml }",
        "input_select: !include gone.yaml",
    ],
)
def test_a_stand_in_in_a_helper_is_no_fault(home, helper):
    step = "{action: input_select.select_option, entity_id: input_select.mode, data: {option: night}}"
    home.automations(f"{START}actions: {step}", helper)
    assert alarms(home) == []
    home.automations(f"{START}actions: {step}", "input_select: {mode: {options: [day]}}")
    assert home.types() == ["invalid_action"]


@pytest.mark.parametrize(("time", "status"), [("1", 0), ("soon", 1)])
def test_a_package_with_only_scripts(folder, time, status):
    package = f"""\
        script:
          wait:
            sequence:
              - variables: {{time: {time}}}
              - delay: "{{{{ time + 1 }}}}"
        """
    folder.write("packages/waits.yaml", package)
    folder.write("configuration.yaml", "homeassistant: {packages: !include_dir_named packages}")
    for path in (".", "packages/waits.yaml"):
        assert folder.run(path=path).status == status
        for finding in folder.json(path=path)["findings"]:
            assert (finding["entity_ids"], finding["locations"][0]["line"]) == (["script.wait"], 5)
