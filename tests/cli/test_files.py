"""Finding and reading the files."""

import codecs
import json
import shutil
import socket

import pytest

from custom_components.automationscheck.cli.command import run

from .folder import EXAMPLE, EXAMPLE_TYPES, FIGHT, automation


def test_the_example_home_has_the_faults_that_its_comments_name(folder):
    response = folder.json("--show-notes", path=str(EXAMPLE))
    assert sorted(finding["type"] for finding in response["findings"]) == EXAMPLE_TYPES
    assert response["notes"] == response["skipped"] == 0


@pytest.mark.parametrize("path", [".", "configuration.yaml", "automations.yaml"])
def test_each_kind_of_path(folder, path):
    folder.automations(FIGHT)
    assert folder.types(path=path) == ["conflict"]


def test_a_file_with_one_automation_or_a_package(folder):
    folder.write("one.yaml", " " + automation("Up")[1:])
    folder.write("package.yaml", "automation:\n" + FIGHT)
    assert folder.json(path="one.yaml")["checked"] == 1
    assert folder.types(path="package.yaml") == ["conflict"]


def test_every_way_to_include_automations(folder):
    folder.write(
        "configuration.yaml",
        """\
        homeassistant:
          packages: !include_dir_named packages
        automation: !include plain.yaml
        automation list: !include_dir_list single
        automation merged: !include_dir_merge_list lists
        automation inline:
          - &base
            alias: Anchor
            triggers: {trigger: homeassistant, event: start}
            actions: []
          - <<: *base
            alias: Merged
        script: !include_dir_merge_named scripts
        """,
    )
    folder.write("plain.yaml", automation("Plain"))
    folder.write("single/one.yaml", " " + automation("Single")[1:])
    folder.write("lists/deep/two.yaml", automation("Listed"))
    folder.write("lists/empty.yaml", "")
    folder.write("lists/.hidden.yaml", automation("Hidden"))
    folder.write("scripts/a.yaml", "first: {sequence: []}")
    folder.write(
        "packages/hall.yaml",
        "not_installed: {a: 1}\nscript:\n  second: {sequence: []}\nautomation:\n" + automation("Packaged"),
    )
    home = folder.home()
    assert {routine.name for routine in home.automations} == {
        *("Plain", "Single", "Listed", "Anchor", "Merged", "Packaged")
    }
    assert [routine.entity_id for routine in home.scripts] == ["script.first", "script.second"]


def test_a_package_that_home_assistant_refuses_is_named(folder):
    folder.automations(automation("Up"), "homeassistant:\n  packages:\n    Bad Name: !include bad.yaml")
    folder.write("bad.yaml", "automation:\n" + automation("Down", "turn_off"))
    result = folder.run()
    assert result.status == 0
    assert "configuration.yaml:4: notice: package Bad Name: Invalid package definition" in result.out


def test_an_invalid_helper_or_scene_is_named(folder):
    folder.automations(
        FIGHT, "input_select:\n  mode: {options: []}\nscene:\n  - name: Empty\ngroup: {odd: 5}"
    )
    out = folder.run().out
    assert "configuration.yaml:3: notice: input_select.mode was left out" in out
    assert "configuration.yaml:5: notice: the scene Empty was left out" in out
    assert "configuration.yaml:6: notice: group.odd was left out" in out


def test_what_is_missing_is_said_and_the_rest_is_checked(folder):
    folder.automations(
        FIGHT
        + "- {alias: Filled, use_blueprint: {path: someone/absent.yaml}}\n"
        + "- {alias: Split, triggers: [], actions: !include steps.yaml }\n"
        + "- {alias: Custom, triggers: {trigger: my_hub.pressed}, actions: []}\n"
        + "- !include one.yaml\n",
        """\
        script: !include scripts.yaml
        scene: !include_dir_merge_list scenes
        my_hub:
          password: !secret hub_password
          host: !env_var HUB_HOST_THAT_IS_NOT_SET
        homeassistant:
          packages:
            garden: !include garden.yaml
        """,
    )
    result = folder.run()
    assert result.status == 1
    for expected in (
        "configuration.yaml:2: notice: the included file scripts.yaml is missing",
        "configuration.yaml:3: notice: the included folder scenes is missing",
        "configuration.yaml:5: notice: the secret hub_password is missing",
        "configuration.yaml:6: notice: the environment variable HUB_HOST_THAT_IS_NOT_SET is not set",
        ":17: skipped: Filled: its blueprint blueprints/automation/someone/absent.yaml is missing",
        "automations.yaml:18: skipped: Split: it cannot be read without !include steps.yaml",
        "automations.yaml:19: notice: Home Assistant has no integration my_hub",
        "no entity registry in .storage",
        "3 checked, 2 skipped",
    ):
        assert expected in result.out


@pytest.mark.parametrize(
    "save",
    [
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"---\n# caf\xc3\xa9 \xe5\xae\xb6\n" + data.rstrip(),
    ],
    ids=["byte order mark", "CRLF", "marker, other scripts, no last newline"],
)
def test_saving_the_example_differently_changes_nothing(folder, save):
    def findings():
        return [(finding["id"], finding["message"]) for finding in folder.json()["findings"]]

    shutil.copytree(EXAMPLE, folder.path, dirs_exist_ok=True)
    before = findings()
    for path in folder.path.rglob("*.yaml"):
        path.write_bytes(save(path.read_bytes()))
    assert findings() == before


def test_unquoted_on_follows_home_assistant(folder):
    """A scene takes it for "on". A state trigger is refused, and the reason says what to do."""
    folder.automations(
        automation("Up").replace("  actions:", "      to: on\n  actions:"),
        "scene:\n  - {name: Bright, entities: {light.hall: on}}",
    )
    assert folder.home().scenes == {"scene.bright": {"light.hall": {"state": "on"}}}
    assert "automations.yaml:6: skipped: Up: " in (out := folder.run().out)
    assert "in quotes" in out


def test_names_in_any_script(folder):
    folder.automations(automation("Café") + automation("Світло", "turn_off"))
    (finding,) = folder.json()["findings"]
    assert set(finding["automations"]) == {"Café", "Світло"}
    assert set(finding["entity_ids"]) == {"automation.cafe", "automation.svitlo"}


def _anchors(levels):
    return "a0: &a0 [x]\n" + "".join(
        f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, levels)
    )


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (
            "- alias: a\n  b: c: d\n",
            "automations.yaml:2: error: invalid YAML: mapping values are not allowed",
        ),
        ("- alias: a\n\tid: b\n", "automations.yaml:2: error: invalid YAML"),
        ("- alias: a\n  id: !unknown b\n", "automations.yaml:2: error: invalid YAML"),
        ("- alias: a\n  id: !include\n", "automations.yaml:2: error: !include needs a name"),
        ("- alias: a\n  id: \x00\n", "automations.yaml:2: error: invalid YAML: a control character"),
        ("- date: 2026-13-45\n", "automations.yaml:1: error: invalid YAML: there is no such date"),
        ("- id:\u00a0a\n  alias: b\n", "line 1 has a no-break space"),
        ("- id: a\n  alias: Café\n".encode("cp1252"), "automations.yaml:2: error: the file is not UTF-8"),
        (FIGHT.encode("utf-16"), "automations.yaml:1: error: the file is not UTF-8"),
        ("!include configuration.yaml", "automations.yaml: error: the includes go round in a circle"),
        ("", "configuration.yaml: error: no automations found"),
        ("[]", "configuration.yaml: error: no automations found"),
        (_anchors(12), "over 2,000,000 values"),
        ("[" * 200 + "]" * 200, "nested deeper than the limit"),
        ("[" * 2000 + "]" * 2000, "nested deeper than the limit"),
        (b"#" * 10_000_001, "automations.yaml: error: the file is over the limit of 10 MB"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_what_stops_the_check_is_named(folder, content, expected):
    folder.automations(content)
    result = folder.run("--exit-zero")
    assert (result.status, result.out) == (2, "")
    assert expected in result.err


@pytest.mark.parametrize(("path", "expected"), [("absent", "no such file"), (".", "no automations found")])
def test_a_path_with_nothing_to_check(folder, path, expected):
    result = folder.run(path=path)
    assert result.status == 2
    assert expected in result.err


def test_the_folder_is_neither_changed_nor_run(folder, monkeypatch):
    folder.automations(
        FIGHT + "- {alias: Custom, triggers: {trigger: mine}, actions: []}\n",
        "homeassistant:\n  packages:\n    extra: {mine: {}}",
    )
    marks = f"open({str(folder.path / 'ran')!r}, 'w')"
    for name in ("__init__.py", "mine/__init__.py", "mine/trigger.py"):
        folder.write(f"custom_components/{name}", marks)
    folder.write("custom_components/mine/manifest.json", '{"domain": "mine", "version": "1"}')
    # Home Assistant would rewrite the first and rename the second.
    folder.store("core.area_registry", {"areas": [{"id": "hall", "name": "Hall"}]})
    folder.write(".storage/core.entity_registry", "{damaged")
    before = folder.snapshot()
    connections = []
    monkeypatch.setattr(socket.socket, "connect", lambda _, address: connections.append(address))

    result = folder.run()

    assert result.status == 1
    assert "core.entity_registry was left out: it cannot be read as JSON" in result.out
    assert folder.snapshot() == before
    assert not connections


@pytest.mark.parametrize(
    ("version", "data", "expected"),
    [(99, {}, "a newer Home Assistant wrote it"), (1, {"entities": [{}]}, "Home Assistant cannot load it")],
)
def test_a_registry_that_cannot_be_loaded_is_left_out(folder, version, data, expected):
    folder.automations(FIGHT)
    folder.store("core.entity_registry", data, version)
    result = folder.run()
    assert result.status == 1
    assert expected in result.out


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("input_boolean: {a: {name: !secret wrod}}", "wrod"),
        ("input_boolean: !include helpres.yaml", "helpres.yaml"),
        ("automation more: [{id: b, use_blueprint: {path: motoin.yaml, input: {}}}]", "motoin.yaml"),
    ],
)
def test_a_missing_part_is_an_error_unless_the_checkout_is_partial(tmp_path, capsys, line, name):
    sound = "automation: [{id: a, triggers: {trigger: event, event_type: go}, actions: {event: gone}}]"
    (tmp_path / "configuration.yaml").write_text(f"{sound}\n{line}\n")
    assert run([str(tmp_path)]) == 0
    (tmp_path / "secrets.yaml").write_text("word: sesame\n")
    capsys.readouterr()
    assert run([str(tmp_path), "--format", "json"]) == 1
    (finding,) = json.loads(capsys.readouterr().out)["findings"]
    assert (finding["type"], finding["severity"], name in finding["message"]) == ("not_loaded", "error", True)
    assert run([str(tmp_path), "--ignore", "not_loaded"]) == 0
