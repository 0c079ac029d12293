"""Which automations and scripts are checked, and under which names."""

import pytest

from .folder import FIGHT, automation

BLUEPRINT = """\
blueprint:
  name: Follow the door
  domain: automation
  input:
    action:
    pause: {default: 0}
trigger:
  platform: state
  entity_id: binary_sensor.door
action:
  - service: !input action
    entity_id: light.hall
  - event: done
  - delay: !input pause
"""


def instance(name, **inputs):
    return {"alias": name, "use_blueprint": {"path": "me/follow.yaml", "input": inputs}}


def _with(**parts):
    return {"alias": "Odd", "triggers": {"trigger": "homeassistant", "event": "start"}, "actions": []} | parts


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        (_with(mode="twice"), "at mode"),
        (_with(id=5), "its id must be text"),
        ("just text", "it is not a mapping"),
        (_with(triggers={"trigger": "state"}), "required key not provided at triggers/0/entity_id"),
        (_with(triggers={"trigger": "mqtt"}), "topic"),
        (_with(triggers={"trigger": "State", "entity_id": "a.b"}), "Invalid trigger 'State'"),
        (_with(triggers={"trigger": "light.exploded"}), "Invalid trigger 'light.exploded'"),
        (_with(conditions={"not": [{"condition": "light.is_on"}]}), "at conditions/0/conditions/0"),
        (
            _with(actions={"repeat": {"count": 2, "sequence": {"wait_for_trigger": {"trigger": "time"}}}}),
            "/at",
        ),
        (_with(conditions=["{{ 1 + }}"]), "at conditions/0"),
        (_with(actions={"wait_template": "{{ 1 | no_such_filter }}"}), "No filter named"),
    ],
)
def test_what_home_assistant_rejects_is_skipped(folder, config, reason):
    folder.automations(FIGHT, "automation more: !include more.yaml")
    folder.write("more.yaml", [config])
    response = folder.json()
    (skip,) = response["skipped_details"]
    assert reason in skip["reason"]
    assert (skip["file"], bool(skip["line"])) == ("more.yaml", True)
    assert (response["checked"], response["warnings"]) == (2, 1)


@pytest.mark.parametrize(
    "config",
    [
        _with(triggers={"trigger": "device", "device_id": "a" * 32, "domain": "zha", "type": "pressed"}),
        _with(triggers={"trigger": "state", "entity_id": "a" * 32}),
        _with(triggers={"trigger": "conversation", "command": "good night"}),
        _with(triggers={"trigger": "mqtt", "topic": "a/b"}),
        _with(triggers={"trigger": "zwave_js.event", "event_source": "node", "event": "ready"}),
        _with(conditions={"condition": "state", "entity_id": "a" * 32, "state": "on"}),
        _with(actions={"device_id": "a" * 32, "domain": "light", "type": "turn_on", "entity_id": "b" * 32}),
        _with(actions={"action": "my.thing", "data": {"triggers": 1, "condition": "rain"}}),
    ],
)
def test_what_only_the_running_home_could_judge_is_checked(folder, config):
    folder.automations([config])
    response = folder.json()
    assert (response["checked"], response["skipped_details"]) == (1, [])


def test_a_skip_points_at_the_line_at_fault(folder):
    folder.automations(FIGHT + automation("Third", extra="mode: twice"))
    assert "automations.yaml:25: skipped: Third: Home Assistant rejects it" in folder.run().out


def test_the_second_use_of_an_id_is_skipped(folder):
    folder.automations(FIGHT.replace("id: down", "id: up"))
    result = folder.run()
    assert result.status == 1
    assert "automations.yaml:9: error[not_loaded]: Down" in result.out
    assert (
        "automations.yaml:9: skipped: Down: its id up is a duplicate of the one at automations.yaml:1"
        in result.out
    )


def test_scripts_that_home_assistant_rejects(folder):
    folder.automations(FIGHT, "script:\n  turn_on: {sequence: []}\n  empty:\n  fine: {sequence: []}")
    response = folder.json()
    assert [(skip["name"], skip["line"]) for skip in response["skipped_details"]] == [
        ("turn_on", 3),
        ("empty", 4),
    ]
    assert response["checked"] == 3


def test_disabled_automations_are_checked_on_request(folder):
    folder.automations(automation("Up") + automation("Down", "turn_off", extra="initial_state: false"))
    assert folder.types() == []
    assert folder.types("--include-disabled") == ["conflict"]


def test_an_automation_that_was_switched_off_stays_off(folder):
    folder.automations(FIGHT)
    folder.store("core.restore_state", [{"state": {"entity_id": "automation.down", "state": "off"}}])
    assert [routine.enabled for routine in folder.home().automations] == [True, False]


def test_a_finding_in_a_blueprint_names_both_files(folder):
    folder.write("blueprints/automation/me/follow.yaml", BLUEPRINT)
    folder.automations([instance("Up", action="light.turn_on"), instance("Down", action="light.turn_off")])
    (finding,) = folder.json()["findings"]
    steps = [place for place in finding["locations"] if place["path"] == "actions/0"]
    assert {(place["file"], place["line"]) for place in steps} == {
        ("blueprints/automation/me/follow.yaml", 11)
    }
    assert {(place["used_at"]["file"], place["used_at"]["line"]) for place in steps} == {
        ("automations.yaml", 1),
        ("automations.yaml", 6),
    }


def test_each_instance_of_a_blueprint_is_judged_by_its_own_inputs(folder):
    folder.write("blueprints/automation/me/follow.yaml", BLUEPRINT)
    bad = {"action": "light.turn_on", "pause": "soon"}
    folder.automations(
        [
            instance("Good", action="light.turn_on"),
            instance("Bad", **bad),
            instance("Again", **bad),
            instance("Bare"),
        ]
    )
    reasons = {skip["name"]: skip["reason"] for skip in folder.json()["skipped_details"]}
    assert list(reasons) == ["Bad", "Again", "Bare"]
    assert "actions/2/delay" in reasons["Again"]
    assert "Missing input action" in reasons["Bare"]


@pytest.mark.parametrize("content", ["a: b: c", "", "blueprint: {}"])
def test_a_broken_blueprint_only_stops_its_instances(folder, content):
    folder.write("blueprints/automation/me/follow.yaml", content)
    folder.automations([instance("Up", action="light.turn_on"), _with()])
    response = folder.json()
    assert response["checked"] == 1
    assert "follow.yaml" in response["skipped_details"][0]["reason"]


def test_home_assistants_own_blueprints_need_not_be_in_the_folder(folder):
    inputs = {"motion_entity": "binary_sensor.hall", "light_target": {"entity_id": "light.hall"}}
    folder.automations([{"use_blueprint": {"path": "homeassistant/motion_light.yaml", "input": inputs}}])
    assert folder.json()["checked"] == 1


def test_lines_are_found_through_includes_old_keys_and_nested_triggers(folder):
    folder.automations(
        """\
        - alias: Old
          trigger:
            - triggers:
                - {platform: event, event_type: first, id: first}
                - {platform: event, event_type: second, id: second}
          action: !include steps.yaml
        """
    )
    folder.write(
        "steps.yaml",
        """\
        # A single step needs no list.
        if:
          or:
            - {condition: trigger, id: first}
            - {condition: trigger, id: frist}
        then: {service: light.turn_on, entity_id: light.hall}
        """,
    )
    places = {
        (finding["type"], place["file"], place["line"])
        for finding in folder.json("--show-notes")["findings"]
        for place in finding["locations"]
    }
    assert {("unknown_trigger_id", "steps.yaml", 5), ("idle_trigger", "automations.yaml", 5)} <= places
