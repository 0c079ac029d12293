"""Answers from an AI Task entity and from the caller, through the real `ai_task` component."""

from copy import deepcopy
import json

from homeassistant.components import ai_task
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
from homeassistant.helpers import llm
import probatio
import pytest

from .scripted import ENTITY_ID, Scripted, add

PHRASES = {"name": "Welcome", "conditions": ["the back door opens"], "actions": ["make the hall light cosy"]}
TRIGGER = {
    "triggerId": "door.opened:binary_sensor.back_door",
    "triggerName": "Back door (Kitchen): Door opened",
}
ACTION = {
    "actionId": "light.turn_on:light.hall",
    "actionName": "Hall light: Turn on light",
    "params": [{"paramId": "brightness_pct", "value": "30"}],
}
GOOD = {
    "conditions": [{"serialNum": 1, "query": PHRASES["conditions"][0], "configs": [TRIGGER]}],
    "actions": [{"serialNum": 2, "query": PHRASES["actions"][0], "configs": [ACTION]}],
}


def answer(condition=None, action=None, **config):
    changed = deepcopy(GOOD)
    changed["actions"][0]["configs"][0] |= config
    changed["conditions"][0] |= condition or {}
    changed["actions"][0] |= action or {}
    return json.dumps(changed)


def brightness(value, **more):
    return answer(params=[{"paramId": "brightness_pct", "value": value, **more}])


BAD = [
    (f"Here you are: {answer()}", "not one JSON object"),
    (f"```json\n{answer()}\n```", "not one JSON object"),
    (answer() * 2, "not one JSON object"),
    ("[" * 50_000, "not one JSON object"),
    (" " * 200_000, "longer than"),
    ("[]", "must be an object"),
    (json.dumps(GOOD | {"actions": []}), "row 2 is not answered"),
    (json.dumps(GOOD | {"actions": GOOD["actions"] * 2}), "row 2 is answered twice"),
    (json.dumps({"conditions": GOOD["actions"], "actions": GOOD["conditions"]}), "serialNum"),
    (answer(condition={"serialNum": True}), "serialNum"),
    (answer(condition={"serialNum": 1.5}), "serialNum"),
    (answer(condition={"query": "the door opens"}), "query of row 1"),
    (answer(condition={"configs": [ACTION]}), "keys triggerId, triggerName"),
    (answer(action={"configs": [ACTION, ACTION]}), "more than one config"),
    (answer(action={"configs": None}), "must be a list"),
    (answer(actionId="light.turn_on:light.invented"), "not in that row"),
    (
        answer(actionId="lock.unlock:lock.front_door", actionName="Front door lock (Hall): Unlock lock"),
        "not in that row",
    ),
    (answer(actionId=["light.turn_on:light.hall"]), "not in that row"),
    (answer(actionName="Hall light"), "actionName"),
    (answer(target={"entity_id": "all"}), "must be an object"),
    (answer(params=[{"paramId": "entity_id", "value": "all"}]), "does not list"),
    (answer(params=ACTION["params"] * 2), "twice"),
    (brightness("101"), "from 0 to 100"),
    (brightness("-1"), "from 0 to 100"),
    (brightness("nan"), "plain number"),
    (brightness(None), "must be a string"),
    (brightness("{{ 30 }}"), "template"),
    (brightness("300", paramName="Brightness (0 to 300)"), "only the value"),
]


@pytest.fixture
async def model(sample, hass):
    return await add(hass, Scripted())


async def test_good_answer(sample, model):
    model.answers = [answer()]
    result = await sample.ask(
        "suggest", raw_config=PHRASES, ai_task_entity=ENTITY_ID, output_format="One line."
    )
    assert model.prompts == [result["prompt"]]
    assert "One line." in result["prompt"]
    assert result["matched_by"] == ENTITY_ID
    assert result["automation"]["actions"] == [
        {"action": "light.turn_on", "target": {"entity_id": "light.hall"}, "data": {"brightness_pct": 30}}
    ]


async def test_model_is_asked_for_structured_output(sample, model):
    structured = json.loads(answer(condition={"serialNum": 1.0, "configs": [TRIGGER | {"params": []}]}))
    model.answers = [structured]
    assert "automation" in await sample.ask("suggest", raw_config=PHRASES, ai_task_entity=ENTITY_ID)
    model.structure(structured)
    with pytest.raises(probatio.Invalid):
        model.structure(structured | {"actions": json.loads(answer(actionId="invented"))["actions"]})
    # As providers hand it to their models.
    schema = probatio.to_openapi(model.structure, custom_serializer=llm.selector_serializer)
    config = schema["properties"]["actions"]["items"]["properties"]["configs"]["items"]
    assert config["required"] == ["actionId", "actionName", "params"]
    assert ACTION["actionId"] in config["properties"]["actionId"]["enum"]


async def test_model_is_asked_only_by_suggest_and_only_when_named_or_preferred(sample, model, hass):
    assert (await sample.ask("suggest", raw_config=PHRASES))["unmatched"] == PHRASES["actions"]
    hass.data[ai_task.DATA_PREFERENCES].async_set_preferences(gen_data_entity_id=ENTITY_ID)
    await sample.ask("run")
    assert (await sample.ask("suggest", raw_config=PHRASES, auxiliary_config=GOOD))["matched_by"] == "caller"
    assert model.prompts == []
    model.answers = [answer()]
    assert (await sample.ask("suggest", raw_config=PHRASES))["matched_by"] == ENTITY_ID


async def test_bad_answer_is_retried_with_the_reason(sample, model):
    model.answers = [brightness("101"), answer()]
    result = await sample.ask("suggest", raw_config=PHRASES, ai_task_entity=ENTITY_ID)
    assert "suggestion_id" in result
    assert "brightness_pct of row 2 must be from 0 to 100" in model.prompts[1]


async def test_bad_answers_are_refused_from_a_model_and_from_the_caller(sample, model):
    for text, reason in BAD:
        model.answers = [text, text]
        with pytest.raises(HomeAssistantError, match=f"unusable answer twice.*{reason}"):
            await sample.ask("suggest", raw_config=PHRASES, ai_task_entity=ENTITY_ID)
        assert model.answers == []
        with pytest.raises(ServiceValidationError, match=reason):
            await sample.ask("suggest", raw_config=PHRASES, auxiliary_config=text)


async def test_model_may_find_nothing(sample, model):
    model.answers = [answer(action={"configs": []})]
    result = await sample.ask("suggest", raw_config=PHRASES, ai_task_entity=ENTITY_ID)
    assert result["unmatched"] == PHRASES["actions"]
    assert result.keys().isdisjoint({"automation", "yaml", "findings", "suggestion_id"})


@pytest.mark.parametrize("error", [HomeAssistantError("Out of credit"), OSError("Out of credit")])
async def test_failing_provider(sample, model, error):
    model.answers = [error]
    with pytest.raises(HomeAssistantError, match="gave no answer: Out of credit"):
        await sample.ask("suggest", raw_config=PHRASES, ai_task_entity=ENTITY_ID)


async def test_named_entity_without_ai_task(sample):
    with pytest.raises(HomeAssistantError, match="gave no answer"):
        await sample.ask("suggest", raw_config=PHRASES, ai_task_entity=ENTITY_ID)


async def test_callers_answer_holds_although_the_home_grew(sample, hass):
    first = await sample.ask("suggest", raw_config=PHRASES)
    hass.states.async_set("light.a_hall_spot", "off", {"friendly_name": "A hall light"})
    second = await sample.ask("suggest", raw_config=first["raw_config"], auxiliary_config=answer())
    assert second["config_list"] != first["config_list"]
    assert second["automation"]["actions"][0]["target"] == {"entity_id": "light.hall"}


async def test_option_must_be_in_its_enum(sample):
    phrases = PHRASES | {"actions": ["set the house mode to night"]}
    chosen = (await sample.ask("suggest", raw_config=phrases))["auxiliary_config"]
    chosen["actions"][0]["configs"][0]["params"][0]["value"] = "Party"
    with pytest.raises(ServiceValidationError, match="key of its paramEnum"):
        await sample.ask("suggest", raw_config=phrases, auxiliary_config=chosen)


async def test_two_triggers_are_allowed_only_under_one_name(sample):
    phrases = {"conditions": ["motion in the garden"], "actions": ["turn on the porch light"]}
    first = await sample.ask("suggest", raw_config=phrases)
    assert len(first["automation"]["triggers"]) == 2
    chosen = first["auxiliary_config"]
    configs = chosen["conditions"][0]["configs"]
    configs[1] = next(c for c in first["config_list"][0]["configs"] if c not in configs)
    with pytest.raises(ServiceValidationError, match="more than one config"):
        await sample.ask("suggest", raw_config=phrases, auxiliary_config=chosen)
