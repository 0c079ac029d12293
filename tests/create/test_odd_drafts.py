"""Keys that are not text, and values that crash Home Assistant's validation."""

from homeassistant.const import MAJOR_VERSION, MINOR_VERSION
from homeassistant.exceptions import ServiceValidationError
import pytest

from custom_components.automationscheck.ha_client import (
    InvalidAutomationError,
    InvalidYamlError,
    ResponseError,
)
from tests.house import switches

# Later releases refuse most of these values with a message of their own.
crashes = pytest.mark.skipif((MAJOR_VERSION, MINOR_VERSION) >= (2026, 12), reason="It no longer crashes")
DRAFT = switches("Lamp on", "turn_on")
LEVELS = """
triggers: [{trigger: state, entity_id: input_boolean.door}]
variables: {levels: %s}
actions:
- {action: input_select.select_option, entity_id: input_select.mode, data: {option: "{{ levels[1] }}"}}
"""


def delays(*values):
    return {"actions": [{"alias": "Pause", "delay": value} for value in values]}


def lasting(value):
    return [DRAFT["triggers"][0] | {"for": value}]


async def test_keys_are_kept_as_they_are(create, house, hass):
    text = LEVELS % "{1: night, '1': day, 2.5: a, off: b, null: c}"
    await create(text)
    assert house.stored()[0]["variables"]["levels"] == {
        1: "night", "1": "day", 2.5: "a", False: "b", None: "c",
    }  # fmt: skip
    await house.call("input_boolean.turn_on", entity_id="input_boolean.door")
    await hass.async_block_till_done()
    assert hass.states.get("input_select.mode").state == "night"


@pytest.mark.parametrize(
    ("key", "shown"),
    [("1", "1"), ("2.5", "2.5"), ("on", "True"), ("~", "None")],
)
async def test_client_refuses_a_key_that_json_would_change(plain_client, house, key, shown):
    client = plain_client
    with pytest.raises(InvalidYamlError, match=f"key {shown} in variables/levels is not text"):
        await client.create_automation(LEVELS % f"{{{key}: day}}")
    assert house.stored() == []
    await client.create_automation(LEVELS % f"{{'{key}': day}}")
    assert house.stored()[0]["variables"]["levels"] == {key: "day"}


async def test_a_date_is_no_key(create):
    with pytest.raises(
        (InvalidYamlError, ServiceValidationError), match="key of type date in variables/levels"
    ):
        await create(LEVELS % "{2026-01-02: day}")
    assert (await create(LEVELS % "{'2026-01-02': day, 1: day}"))["success"]


async def test_client_checks_keys_as_they_are(client):
    assert (await client.check(LEVELS % "{1: day, 2.5: night}"))["errors"] == 0
    # Home Assistant wants text for a variable's name.
    with pytest.raises(ResponseError, match="not valid"):
        await client.check(DRAFT | {"variables": {1: "day"}})
    assert (await client.check(DRAFT | {"variables": {"1": "day"}}))["errors"] == 0


@crashes
@pytest.mark.parametrize(
    ("change", "place"),
    [
        (delays(1e300), "actions/0/delay"),
        (delays(1, 2, "inf", 3, 1e300), "actions/2/delay"),
        (delays({"hours": 1, "days": 10**12}), "actions/0/delay/days"),
        (delays("{{" + "(" * 500 + "1" + ")" * 500 + "}}"), "actions/0/delay"),
        (
            {"actions": [{"repeat": {"count": 2, "sequence": [{"delay": 1e300}]}}]},
            "actions/0/repeat/sequence/0/delay",
        ),
        ({"triggers": lasting(1e300)}, "triggers/0/for"),
        ({"triggers": lasting(1e300)} | delays(1e300), "actions/0/delay"),
        ({"triggers": 4}, "triggers"),
    ],
)
async def test_crash_is_refused_by_name(client, house, change, place):
    draft, reason = DRAFT | change, f"wrong type or size in {place} "
    for action in ("check", "create_automation"):
        with pytest.raises(ServiceValidationError, match=reason):
            await house.ask(action, automation=draft)
    with pytest.raises(ResponseError, match=reason):
        await client.check(draft)
    with pytest.raises(InvalidAutomationError, match=reason) as caught:
        await client.create_automation(draft)
    assert isinstance(caught.value, ResponseError)
    assert house.stored() == []


async def test_long_but_possible_durations(create):
    assert (await create(DRAFT | delays(1e9) | {"triggers": lasting({"days": 365})}))["success"]


@crashes
async def test_crash_in_a_blueprints_input(editor, house):
    house.write(
        "blueprints/automation/wait.yaml",
        "blueprint: {name: Wait, domain: automation, input: {event: , pause: {default: 1}}}\n"
        "triggers: [{trigger: event, event_type: !input event}]\nactions: [{delay: !input pause}]",
    )
    draft = {"use_blueprint": {"path": "wait.yaml", "input": {"event": "ring", "pause": 1e300}}}
    with pytest.raises(ServiceValidationError, match="in use_blueprint/input/pause "):
        await house.ask("check", automation=draft)


async def test_search_gives_up_in_a_wide_draft(editor, house):
    variables = {f"v{number}": 1 for number in range(500)} | {"last": "{{" + "(" * 500 + "}}"}
    with pytest.raises(ServiceValidationError, match="in variables "):
        await house.ask("check", automation=DRAFT | {"variables": variables})


@crashes
async def test_client_names_a_huge_number_without_the_integration(plain_client):
    with pytest.raises(ResponseError, match="number in actions/1/delay may be too large"):
        await plain_client.create_automation(DRAFT | delays(5, 1e300))
    assert (await plain_client.create_automation(DRAFT | delays(5, 1e9)))["success"]
