"""The formats, the options and the exit status."""

import json
import os
import pty
import subprocess

import pytest

from .folder import COMMAND, ENVIRONMENT, FIGHT, ROOT, automation

AWKWARD = "50%, \x1b[31mred\x9b\r\n::error::made up\u202e"


def test_text_shows_both_sides_the_fix_and_a_summary(folder):
    folder.automations(FIGHT)
    (finding,) = folder.json()["findings"]
    result = folder.run()
    assert result.status == 1
    for expected in (
        ": warning[conflict]: ",
        "  --> automations.yaml:7: Up (actions/0)\n",
        "  --> automations.yaml:15: Down (actions/0)\n",
        f"  | {finding['message'].splitlines()[0]}\n",
        f"  = fix: {finding['fix']}\n",
        f"  = id: {finding['id']}\n",
    ):
        assert expected in result.out
    assert result.out.endswith(
        "0 errors, 1 warning, 0 notes. Automations and scripts: 2 checked, 0 skipped.\n"
    )
    assert "\x1b" not in result.out


def test_exit_status(folder):
    folder.automations(FIGHT)
    assert folder.run("--exit-zero").status == 0
    folder.automations(automation("Up") + automation("Also"))
    assert folder.run().status == 0


def test_annotations_are_pinned_on_each_side(folder):
    folder.write("a,b.yaml", FIGHT)
    lines = folder.run("--format", "github", path="a,b.yaml").out.splitlines()
    warnings = [line for line in lines if line.startswith("::warning file=a%2Cb.yaml,line=")]
    assert len(warnings) == 2
    assert all(",title=conflict::" in line and "%0AFix: " in line for line in warnings)


def test_a_yaml_error_is_annotated(folder):
    folder.automations("- a\n- b: c: d")
    assert folder.run("--format", "github").out.startswith("::error file=automations.yaml,line=2,")


@pytest.mark.parametrize("style", ["text", "json", "github"])
def test_users_text_stays_text(folder, style):
    alias = f"alias: {json.dumps(AWKWARD)}"
    folder.automations(FIGHT.replace("alias: Up", alias) + f"- {alias}\n")
    out = folder.run("--format", style).out
    assert not set(out) & set("\x1b\x9b\r\u202e")
    commands = [line for line in out.splitlines() if line.strip().startswith("::error")]
    own = ["::error file=automations.yaml,line=17,title=not_loaded"] if style == "github" else []
    assert [line[: line.index("::", 2)] for line in commands] == own
    if style == "json":
        assert AWKWARD in json.loads(out)["findings"][0]["automations"]
    else:
        assert ("50%25, \\x1b[31mred" if style == "github" else "50%, \\x1b[31mred") in out


def test_ignoring_by_id_or_type(folder):
    folder.automations(FIGHT)
    (finding,) = folder.json()["findings"]
    for name in (finding["id"], "conflict"):
        result = folder.run("--ignore", "loop", "--ignore", name)
        assert result.status == 0
        assert "[conflict]" not in result.out
        assert "1 ignored" in result.out
        assert folder.json("--ignore", name)["findings"] == [finding | {"ignored": True}]


def test_an_ignore_that_cannot_match_is_pointed_out(folder):
    folder.automations(FIGHT)
    stale = folder.run("--ignore", f"conflict_{'0' * 16}")
    assert (stale.status, "matches no finding" in stale.out) == (1, True)
    typo = folder.run("--ignore", "conflcit")
    assert (typo.status, "did you mean conflict?" in typo.err) == (2, True)


def test_version(folder):
    manifest = json.loads((ROOT / "custom_components/automationscheck/manifest.json").read_text())
    assert folder.run("--version")[:2] == (0, f"automationscheck {manifest['version']}\n")


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(folder, variables, coloured):
    folder.automations(FIGHT)
    screen, terminal = pty.openpty()
    subprocess.run([*COMMAND, "."], stdout=terminal, env=ENVIRONMENT | variables, check=False)
    os.close(terminal)
    shown = os.read(screen, 4096)
    os.close(screen)
    assert b"warning[conflict]" in shown
    assert (b"\x1b[" in shown) == coloured


def test_json_survives_an_output_that_only_takes_ascii(folder):
    folder.automations(automation("Café") + automation("Світло💡", "turn_off"))
    env = ENVIRONMENT | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*COMMAND, ".", "--format", "json"], capture_output=True, env=env, check=False)
    assert set(json.loads(done.stdout)["findings"][0]["automations"]) == {"Café", "Світло💡"}


def test_a_closed_pipe_is_no_error(folder):
    folder.automations(FIGHT)
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [*COMMAND, "."], stdout=writing, stderr=subprocess.PIPE, env=ENVIRONMENT, check=False
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")
