"""The list, the result, and approval."""

from datetime import timedelta

from homeassistant.components.automation.config import async_validate_config_item
from homeassistant.core import Context
from homeassistant.exceptions import ServiceValidationError, Unauthorized
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
import pytest
import yaml

from custom_components.automationscheck.suggest.candidates.actions import (
    action_candidates,
    untargeted_candidates,
)
from custom_components.automationscheck.suggest.candidates.entity_conditions import condition_candidates
from custom_components.automationscheck.suggest.candidates.ha_descriptions import async_descriptions
from custom_components.automationscheck.suggest.candidates.model import ChosenCandidate
from custom_components.automationscheck.suggest.candidates.targets import async_targets, groups
from custom_components.automationscheck.suggest.candidates.time_and_presence import (
    time_and_presence_candidates,
)
from custom_components.automationscheck.suggest.parse.request import from_sentence
from custom_components.automationscheck.suggest.pending import MAX_PENDING
from tests.house import flipper, switches

from .labels import call_data

SENTENCE = "When the door turns on, turn on the lamp"


@pytest.fixture
async def live(house, hass):
    assert await async_setup_component(hass, "config", {})
    await house.install()
    return house


async def test_from_a_sentence_to_a_device_that_changes(live, hass):
    """The door integration is not loaded here, so this also covers plain state triggers."""
    template = {"name": "Hall light", "turn_on": [], "turn_off": []}
    assert await async_setup_component(hass, "template", {"template": [{"light": [template]}]})
    await hass.async_block_till_done()
    door = {"friendly_name": "Back door", "device_class": "door"}
    hass.states.async_set("binary_sensor.back", "off", door)
    result = await live.ask(
        "suggest", request="Turn on the hall light when the back door opens if the other is on"
    )
    assert yaml.safe_load(result["yaml"]) == result["automation"]
    assert (result["findings"], result["unmatched"], live.stored()) == ([], [], [])

    approved = await live.ask("approve", suggestion_id=result["suggestion_id"])
    assert (approved["status"], approved["success"]) == ("approved", True)
    assert live.stored() == [{"id": approved["id"], **result["automation"]}]
    for other in ("off", "on"):
        await live.call(f"input_boolean.turn_{other}", entity_id="input_boolean.other")
        hass.states.async_set("binary_sensor.back", "off", door)
        hass.states.async_set("binary_sensor.back", "on", door)
        await hass.async_block_till_done()
        assert (hass.states.get("light.hall_light").state == "on") == (other == "on")


async def test_described_trigger_fires_after_its_time(sample, hass):
    assert await async_setup_component(hass, "config", {})
    sent = []
    hass.services.async_register("notify", "mobile_app_sam_phone", lambda call: sent.append(call.data))
    result = await sample.ask(
        "suggest", request="When the back door is open for 2 minutes, tell Sam that it is cold"
    )
    assert result["automation"]["triggers"][0]["trigger"] == "door.opened"
    await sample.ask("approve", suggestion_id=result["suggestion_id"])
    hass.states.async_set("binary_sensor.back_door", "on", {"device_class": "door"})
    await sample.settle(60)
    assert sent == []
    await sample.settle(125)
    assert sent == [{"message": "it is cold"}]


async def test_each_approval_is_new_unless_it_names_an_automation(live):
    suggestion_id = (await live.ask("suggest", request=SENTENCE))["suggestion_id"]
    first, second = [await live.ask("approve", suggestion_id=suggestion_id) for _ in range(2)]
    assert first["id"] != second["id"]
    other = await live.ask("suggest", request="When the door turns on, turn on the other")
    again = await live.ask("approve", suggestion_id=other["suggestion_id"], automation_id=first["entity_id"])
    assert again["id"] == first["id"]
    assert [item["actions"][0]["target"]["entity_id"] for item in live.stored()] == [
        "input_boolean.other",
        "input_boolean.lamp",
    ]


async def test_findings_are_shown_and_approval_checks_again(live):
    await live.load([switches("Lamp off", "turn_off")])
    assert [f["type"] for f in (await live.ask("suggest", request=SENTENCE))["findings"]] == ["conflict"]

    result = await live.ask("suggest", request="When the lamp turns on, toggle the other")
    assert result["findings"] == []
    blink = flipper("Blink")
    blink["actions"] = [*switches("", "turn_off")["actions"], *switches("", "turn_on")["actions"]]
    await live.load([blink])
    with pytest.raises(ServiceValidationError, match="would add an error"):
        await live.ask("approve", suggestion_id=result["suggestion_id"])
    assert live.stored() == [blink]


async def test_an_entity_that_has_gone_since_refuses_the_approval(live, hass):
    result = await live.ask("suggest", request=SENTENCE)
    assert result["findings"] == []
    er.async_get(hass).async_remove("input_boolean.lamp")
    await hass.async_block_till_done()
    with pytest.raises(ServiceValidationError, match="would add an error"):
        await live.ask("approve", suggestion_id=result["suggestion_id"])
    approved = await live.ask("approve", suggestion_id=result["suggestion_id"], allow_findings=True)
    assert [(each["type"], each["severity"]) for each in approved["findings"]] == [
        ("unknown_entity", "error")
    ]
    assert len(live.stored()) == 1


async def test_suggestions_are_few_and_expire(live, freezer):
    ids = [(await live.ask("suggest", request=SENTENCE))["suggestion_id"] for _ in range(MAX_PENDING + 1)]
    assert (await live.ask("approve", suggestion_id=ids[1]))["success"]
    for suggestion_id, wait in ((ids[0], 0), ("nonsense", 0), (ids[-1], 61)):
        freezer.tick(timedelta(minutes=wait))
        with pytest.raises(ServiceValidationError, match="unknown or has expired"):
            await live.ask("approve", suggestion_id=suggestion_id)


async def test_administrators_only(live, hass_read_only_user):
    for action, data in (("suggest", {"request": SENTENCE}), ("approve", {"suggestion_id": "x"})):
        with pytest.raises(Unauthorized):
            await live.ask(action, context=Context(user_id=hass_read_only_user.id), **data)


async def test_bad_requests(live):
    phrases = {"conditions": ["a"], "actions": ["b"]}
    for data, reason in (
        ({}, "either raw_config or request"),
        ({"request": SENTENCE, "raw_config": phrases}, "either raw_config or request"),
        ({"request": " "}, "when and what"),
        ({"request": "turn on the lamp"}, "when and what"),
        ({"request": "x" * 1001}, "longer than 1,000"),
        ({"raw_config": phrases | {"actions": []}}, "actions"),
        ({"raw_config": phrases | {"actions": ["b"] * 11}}, "actions"),
        ({"raw_config": phrases | {"actions": ["b" * 301]}}, "300 characters"),
        ({"raw_config": phrases | {"actions": [{"actionId": "light.turn_on:light.hall"}]}}, "expected text"),
        ({"raw_config": {}, "auxiliary_config": {}}, "needs the raw_config"),
        ({"request": SENTENCE, "auxiliary_config": "{}"}, "needs the raw_config"),
    ):
        with pytest.raises(ServiceValidationError, match=reason):
            await live.ask("suggest", **data)


async def test_shape_of_the_list(sample):
    result = await sample.ask("suggest", **call_data("at sunset -> set the thermostat to 20"))
    assert [(row["serialNum"], row["queryType"]) for row in result["config_list"]] == [
        (1, "condition"),
        (2, "action"),
    ]
    assert result["config_list"][0]["configs"][0].keys() == {"triggerId", "triggerName", "params"}
    assert result["config_list"][1]["configs"][0] == {
        "actionId": "climate.set_temperature:climate.thermostat",
        "actionName": "Thermostat (Hall): Set thermostat target temperature",
        "params": [
            {
                "paramId": "temperature",
                "paramName": "Target temperature (7 to 30, required)",
                "paramUnit": "°C",
                "value": "",
                "paramEnum": None,
            }
        ],
    }


async def test_how_conditions_combine(sample):
    async def combine(conditions):
        return await sample.ask("suggest", **call_data(f"{conditions} -> turn on the hall light"))

    automation = (await combine("the back door opens & the front door is closed"))["automation"]
    assert automation["triggers"] == [
        {"trigger": "door.opened", "target": {"entity_id": "binary_sensor.back_door"}}
    ]
    assert automation["conditions"] == [
        {"condition": "state", "entity_id": "binary_sensor.front_door", "state": "off"}
    ]
    automation = (await combine("it is dark & at 6:30"))["automation"]
    assert automation["triggers"] == [{"trigger": "time", "at": "06:30:00"}]
    assert automation["conditions"] == [{"condition": "sun", "after": "sunset", "before": "sunrise"}]
    assert (await combine("at 6:30 & at sunset"))["unmatched"] == ["at sunset"]
    assert (await combine("on weekdays"))["unmatched"] == ["on weekdays"]


async def test_text_never_becomes_a_template(sample):
    phrases = {"name": "{{ 1 }}", "conditions": ["at sunset"], "actions": ['notify Sam "{{ 1 }}"']}
    assert (await sample.ask("suggest", raw_config=phrases))["unmatched"] == phrases["actions"]
    result = await sample.ask("suggest", raw_config=phrases | {"actions": ['notify Sam "{1}: *a*"']})
    assert result["automation"]["actions"][0]["data"] == {"message": "{1}: *a*"}


async def test_hidden_entities_are_not_offered(sample, hass):
    er.async_get(hass).async_update_entity("light.hall", hidden_by=er.RegistryEntryHider.USER)
    result = await sample.ask("suggest", request="At sunset turn on the hall light")
    assert "light.hall" not in result["prompt"]


async def test_prompt_stays_small_in_a_large_home(sample, hass):
    for number in range(2500):
        hass.states.async_set(f"light.n{number}", "off", {"friendly_name": f"Hall light {number}"})
        door = {"friendly_name": f"Back door {number}", "device_class": "door"}
        hass.states.async_set(f"binary_sensor.n{number}", "off", door)
    result = await sample.ask("suggest", request="When back door 1234 opens, turn on hall light 2345")
    assert len(result["prompt"]) < 6000
    assert result["automation"]["triggers"][0]["target"] == {"entity_id": "binary_sensor.n1234"}
    assert result["automation"]["actions"][0]["target"] == {"entity_id": "light.n2345"}
    result = await sample.ask("suggest", request="When the back door opens, turn on hall light 9999")
    assert result["unmatched"] == ["turn on hall light 9999"]


@pytest.mark.parametrize(
    ("sentence", "conditions", "actions"),
    [
        ("When I open the door turn on the lamp.", ["I open the door"], ["turn on the lamp"]),
        ("At sunset turn on porch light", ["At sunset"], ["turn on porch light"]),
        ("When the lights turn on at night, lock up", ["the lights turn on", "at night"], ["lock up"]),
        ("If it is dark, when it rains, close the blind", ["it rains", "it is dark"], ["close the blind"]),
        ("Turn off the lamp and the fan at 9 pm", ["at 9 pm"], ["Turn off the lamp", "Turn off the fan"]),
        ('At noon tell Sam "if in doubt, eat"', ["At noon"], ['tell Sam "if in doubt, eat"']),
        (
            "At noon tell Sam that tea and cake wait at 4 pm",
            ["At noon"],
            ["tell Sam that tea and cake wait at 4 pm"],
        ),
    ],
)
def test_splitting_a_sentence(sentence, conditions, actions):
    assert from_sentence(sentence)[1:] == (conditions, actions)


async def test_home_assistant_accepts_every_candidate(sample, hass):
    things = await async_targets(hass)
    known = await async_descriptions(hass, {thing.domain for thing in things})
    offered = [*time_and_presence_candidates(things), *untargeted_candidates(known)]
    for thing in (*things, *groups(things)):
        offered += condition_candidates(thing, known, things) + action_candidates(thing, known)
    assert len({candidate.id for candidate in offered}) == len(offered) > 300
    for candidate in offered:
        values = {
            param.id: next(iter(param.options or [{"clock": "7:00"}.get(param.kind, str(max(param.low, 1)))]))
            for param in candidate.params
        }
        for form in candidate.forms:
            if config := ChosenCandidate(candidate, values).build(form):
                section = "actions" if form == "undo" else f"{form}s"
                await async_validate_config_item(
                    hass, "a", {"triggers": [], "actions": [], section: [config]}
                )
                domain, _, name = config.get("action", "").partition(".")
                if domain and (schema := hass.services.async_services_for_domain(domain)[name].schema):
                    schema(config.get("data", {}) | config.get("target", {}))
