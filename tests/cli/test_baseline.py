"""`--write-baseline` and `--baseline`."""

import json

from homeassistant.util.yaml import dump
import pytest

from custom_components.automationscheck.cli.command import run
from tests.house import fight, flipper, switches

OLD = [*fight(), flipper()]


@pytest.fixture
def file(tmp_path):
    return tmp_path / "baseline.json"


@pytest.fixture
def check(tmp_path, file, capsys):
    def check(automations, flag="--baseline"):
        (tmp_path / "a.yaml").write_text(automations if isinstance(automations, str) else dump(automations))
        status = run([str(tmp_path / "a.yaml"), flag, str(file), "--format", "json"])
        out, check.notices = capsys.readouterr()
        result = json.loads(out or "{}")
        new = [each["type"] for each in result.get("findings", ()) if not each["ignored"]]
        return status, new, [each["id"].rpartition("_")[0] for each in result.get("stale", ())]

    assert check(OLD, "--write-baseline") == (0, [], [])
    return check


def test_it_is_readable_and_stable(check, file):
    written = file.read_bytes()
    assert json.loads(written)["findings"][0]["automations"] == {
        "automation:lamp_off": "Lamp off", "automation:lamp_on": "Lamp on",
    }  # fmt: skip
    check([switches("Other", "turn_on", target="input_boolean.x"), *OLD[::-1]], "--write-baseline")
    assert file.read_bytes() == written


@pytest.mark.parametrize(
    ("automations", "expected"),
    [
        ([each | {"alias": f"New {each['alias']}"} for each in OLD[::-1]], (0, [], [])),
        ([*OLD, *fight(2)], (1, ["conflict"], [])),
        ([*OLD, switches("Third", "turn_off")], (1, ["conflict"], [])),
        ([*fight(target=["input_boolean.lamp", "input_boolean.z"]), flipper()], (1, ["conflict"], [])),
        (fight(), (0, [], ["self_trigger"])),
    ],
)
def test_only_what_is_new_or_has_grown_fails(check, automations, expected):
    assert check(automations) == expected
    assert ("stale in the baseline" in check.notices) == bool(expected[2])


def test_a_secret_entity_is_not_written(check, file, tmp_path):
    (tmp_path / "secrets.yaml").write_text("lamp: input_boolean.hidden")
    text = dump(fight()).replace("input_boolean.lamp", "!secret lamp")
    check(text, "--write-baseline")
    assert ("hidden" in file.read_text(), check(text)) == (False, (0, [], []))


def test_as_an_editor_may_save_it(check, file):
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert check(OLD) == (0, [], [])


@pytest.mark.parametrize(
    "content", [None, "", "[]", '{"version": 2, "findings": []}', '{"version": 1, "findings": [{}]}']
)
def test_a_bad_one_is_named(check, file, content):
    file.unlink() if content is None else file.write_text(content)
    assert check(OLD)[0] == 2
    assert "baseline.json" in check.notices
