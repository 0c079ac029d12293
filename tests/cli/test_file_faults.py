"""Faults that the files alone prove, each beside a near miss."""

from homeassistant.components.light import VALID_BRIGHTNESS_PCT
import probatio
import pytest

from .folder import automation

DELETED = {
    "config_entry_id": None,
    "id": "1",
    "orphaned_timestamp": None,
    "platform": "hue",
    "unique_id": "1",
}


def calling(action, **data):
    return [
        {
            "alias": "A",
            "triggers": [{"trigger": "event", "event_type": "tap"}],
            "actions": [{"action": action, "data": data}],
        }
    ]


def test_a_repeated_key_that_loses_steps(folder):
    folder.automations(automation("Up", extra="actions: [{event: noted}]"))
    (finding,) = folder.json()["findings"]
    assert (finding["type"], finding["severity"], finding["locations"][0]["line"]) == (
        "not_loaded",
        "warning",
        6,
    )
    assert "“actions” stands on line 6 and again on line 9" in finding["message"]


@pytest.mark.parametrize(
    ("extra", "configuration", "types"),
    [
        ("", "automation: []", ["not_loaded"]),
        ("alias: Up", "", []),
        ("variables: {<<: {a: 1}, a: 2}", "", []),
        ("", "http: {server_port: 1, server_port: 2}", []),
    ],
)
def test_only_a_repeat_that_loses_something_of_ours_counts(folder, extra, configuration, types):
    folder.write("automations.yaml", automation("Up", extra=extra))
    folder.write("configuration.yaml", f"{configuration}\nautomation: !include automations.yaml\n")
    assert folder.types() == types


@pytest.mark.parametrize("domain", ["rest_command", "shell_command"])
@pytest.mark.parametrize(
    ("name", "section", "types"),
    [
        ("bakup", "{backup: x}", ["unknown_action"]),
        ("backup", "{backup: x}", []),
        ("reload", "{backup: x}", []),
        ("bakup", "!include commands.yaml", []),
        ("bakup", "!include_dir_merge_named commands", []),
    ],
)
def test_a_command_that_the_files_do_not_define(folder, domain, name, section, types):
    folder.automations(calling(f"{domain}.{name}"), f"{domain}: {section}")
    assert folder.types() == types


@pytest.mark.parametrize(
    ("data", "types"), [({"title": "Hi"}, ["invalid_action"]), ({"message": "Hi", "odd": 1}, [])]
)
def test_a_notification_needs_a_message(folder, data, types):
    folder.automations(calling("notify.mobile_app_phone", **data))
    assert folder.types() == types


@pytest.mark.parametrize(("deleted", "types"), [("light.hall", ["unknown_entity"]), ("light.other", [])])
def test_an_entity_that_the_registry_lists_as_deleted(folder, deleted, types):
    folder.automations(automation("Up"))
    folder.store(
        "core.entity_registry", {"entities": [], "deleted_entities": [DELETED | {"entity_id": deleted}]}
    )
    assert folder.types() == types


@pytest.mark.parametrize(
    ("customize", "types"), [("", ["unknown_attribute"]), ("customize_glob: {'*': {room: Hall}}", [])]
)
def test_an_attribute_that_nothing_defines(folder, customize, types):
    configuration = f"template: [{{sensor: {{name: Doors, state: 1}}}}]\nhomeassistant: {{{customize}}}"
    folder.automations(
        calling("notify.phone", message="{{ state_attr('sensor.doors', 'room') }}"), configuration
    )
    assert folder.types() == types


IS_A_PERCENTAGE = any(isinstance(each, probatio.Percentage) for each in VALID_BRIGHTNESS_PCT.validators)
OVER_100 = "it needs a number from 0 to 100" if IS_A_PERCENTAGE else "the most is 100"


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ({}, "it has no target"),
        (
            {"entity_id": "light.a", "brightness_pct": 255},
            f"it refuses “255” for “brightness_pct” ({OVER_100})",
        ),
        (
            {"entity_id": "light.a", "brightness": "high"},
            "it refuses “high” for “brightness” (it needs a number)",
        ),
        ({"entity_id": "light.a", "flash": "x"}, "it refuses “x” for “flash” (it takes “long” or “short”)"),
        (
            {"entity_id": "light.a", "brightness": 1, "brightness_pct": 1},
            "it takes only one of the fields that set “brightness”",
        ),
    ],
)
def test_a_refusal_is_said_in_plain_words(folder, data, reason):
    folder.automations(calling("light.turn_on", **data))
    assert [each["reason"] for each in folder.json()["findings"]] == [reason]
