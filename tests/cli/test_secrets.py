"""Secrets count towards findings and are never printed."""

import pytest

from .folder import FIGHT, automation

SELECT = "input_select:\n  mode:\n    options: [day, night]"


def waits_for(state):
    return automation("Up", trigger="entity_id: input_select.mode").replace(
        "  actions:", f"      to: {state}\n  actions:"
    )


def printed(folder):
    results = [folder.run("--show-notes", "--format", style) for style in ("text", "json", "github")]
    return "".join(result.out + result.err for result in results)


@pytest.mark.parametrize("value", ["Tr0ub4dor", "zq9", 'p\'a\\\\ss \\"w0rdy\\"', "x9k2m" * 60])
def test_a_finding_shows_the_secrets_name(folder, value):
    folder.automations(waits_for("!secret word"), SELECT)
    folder.write("secrets.yaml", f'word: "{value}"')
    assert folder.types() == ["impossible_state"]
    out = printed(folder)
    assert "!secret word" in out
    assert not any(part in out.lower() for part in ("tr0ub", "zq9", "w0rdy", "x9k2m"))


def test_a_secret_is_used_at_its_value(folder):
    folder.automations(automation("Up") + automation("Down", "turn_off", trigger="entity_id: !secret door"))
    folder.write("secrets.yaml", "door: binary_sensor.door")
    assert folder.types() == ["conflict"]
    assert "binary_sensor.door" not in printed(folder)


def test_a_secret_time_or_number_is_hidden_in_any_spelling(folder):
    folder.automations(
        "".join(
            f"""\
            - alias: Heat {name}
              triggers: {{trigger: time, at: !secret wake }}
              actions:
                action: input_number.set_value
                target: {{entity_id: input_number.pin}}
                data: {{value: !secret {name} }}
            """
            for name in ("one", "two")
        )
        .replace("            - alias", "- alias")
        .replace("\n            ", "\n")
    )
    folder.write("secrets.yaml", "wake: '6:47:00'\none: 73519\ntwo: '82461.0'")
    assert folder.types() == ["conflict"]
    text = folder.run().out
    assert not any(part in text for part in ("6:47", "73519", "82461", "73,519"))


def test_a_rejection_does_not_quote_a_secret(folder, monkeypatch):
    monkeypatch.setenv("PAUSE", "Sw0rdfish")
    folder.automations(
        automation("Up", trigger="entity_id: !secret word")
        + "- {triggers: [], actions: {delay: !env_var PAUSE }}"
    )
    folder.write("secrets.yaml", "word: Tr0ub4dor")
    out = printed(folder).lower()
    assert "2 skipped" in out
    assert "tr0ub4dor" not in out
    assert "sw0rdfish" not in out


@pytest.mark.parametrize(
    "line", ["word: *Tr0ub4dor", "word: !Tr0ub4dor", "word: Tr0ub4dor: x", "word: 'Tr0ub4dor"]
)
def test_an_error_in_the_secrets_file_names_only_the_line(folder, line):
    folder.automations(waits_for("!secret word"))
    folder.write("secrets.yaml", f"other: 1\n{line}")
    out = printed(folder)
    assert "secrets.yaml:2: error" in out
    assert "Tr0ub4dor" not in out


def test_other_integrations_secrets_hide_nothing(folder):
    folder.automations(FIGHT, "mqtt:\n  username: !secret user")
    folder.write("secrets.yaml", "user: hall")
    assert "light.hall" in folder.json()["findings"][0]["entity"]


def test_a_missing_secret_does_not_hide_a_conflict(folder):
    render_report = "  - action: notify.phone\n    data: {message: !secret words }"
    folder.automations(FIGHT + "".join(f"  {line}\n" for line in render_report.splitlines()))
    assert folder.types() == ["conflict"]


def test_a_finding_that_rests_on_a_missing_secret_is_a_note(folder):
    folder.automations(waits_for("!secret word"), SELECT)
    assert folder.run().status == 0
    (finding,) = folder.json("--show-notes")["findings"]
    assert "not certain without !secret word" in finding["message"]


def test_an_automation_that_needs_a_missing_secret_is_skipped(folder):
    folder.automations(automation("Up", trigger="entity_id: !secret door"))
    assert "it cannot be read without !secret door" in folder.json()["skipped_details"][0]["reason"]
