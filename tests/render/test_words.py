"""Findings name things as the interface does, in Home Assistant's language."""

from homeassistant.helpers import area_registry as ar, entity_registry as er
import pytest

from tests.engine.build import GATE, LAMP, do, if_, number, off, on, rule, state, when


@pytest.fixture
async def told(house, hass):
    """The only finding, and its repair's placeholders."""

    async def told(*automations):
        await house.load_whole(list(automations))
        if house.entry is None:
            await house.install()
        (finding,) = (await house.ask("run"))["findings"]
        return finding, house.repairs[finding["id"]].translation_placeholders

    hass.states.async_set(LAMP, "off", {"friendly_name": "Living room lamp"})
    hass.states.async_set(
        "binary_sensor.gate", "off", {"friendly_name": "Cellar", "device_class": "moisture"}
    )
    return told


LEVELS = rule("Dim", GATE, on(LAMP, brightness_pct=30)), rule("Full", GATE, on(LAMP, brightness_pct=80))


async def test_names_and_values_as_shown_and_keys_raw(told):
    finding, _ = await told(*LEVELS)
    assert finding["message"] == (
        "When Cellar changes to Wet, “Dim” sets the Brightness of Living room lamp to 30% "
        "and “Full” sets it to 80%."
    )
    assert (finding["entity"], finding["value_a"], finding["value_b"]) == (LAMP, "76", "204")
    assert finding["trigger"] == "Cellar (binary_sensor.gate) changes to on"


async def test_a_change_of_language_changes_the_words_and_no_key(house, hass, told):
    english, _ = await told(*LEVELS)
    await hass.config.async_update(language="de")
    await house.settle()
    (german,) = house.sensor.attributes["findings"]
    assert german["message"].startswith("Wenn Cellar auf Nass wechselt, setzt „Dim“ Helligkeit von")
    assert {key for key in english if english[key] != german[key]} == {"message", "fix"}


async def test_an_id_is_added_only_to_a_name_that_is_ambiguous(hass, told):
    hass.states.async_set("switch.twin", "off", {"friendly_name": "living room Lamp"})
    finding, _ = await told(*LEVELS)
    assert "When Cellar changes" in finding["message"]
    assert "Living room lamp (light.yard)" in finding["message"]


async def test_a_later_finding_knows_which_names_are_ambiguous_now(hass, told):
    await told(*LEVELS)
    hass.states.async_set("switch.twin", "off", {"friendly_name": "living room Lamp"})
    for percent in (70, 60):
        finding, _ = await told(LEVELS[0], rule("Full", GATE, on(LAMP, brightness_pct=percent)))
        assert f"Living room lamp (light.yard) to 30% and “Full” sets it to {percent}%" in finding["message"]


async def test_the_area_scene_and_script_that_a_step_holds_are_linked(house, hass, told):
    registry = er.async_get(hass)
    registry.async_get_or_create("light", "test", "1", suggested_object_id="spot")
    registry.async_update_entity("light.spot", area_id=ar.async_get(hass).async_create("Hall](x)").id)
    await house.load([{"id": "7", "name": "Cosy", "entities": {"light.spot": "on"}}], "scene")
    dark = {"action": "light.turn_off", "target": {"area_id": "hall_x"}}
    await house.load_whole({"dark": {"alias": "All dark", "sequence": dark}}, "script")
    _, repair = await told(
        rule("A", GATE, {"scene": "scene.cosy"}), rule("B", GATE, {"action": "script.dark"})
    )
    assert "the scene “[Cosy](/config/scene/edit/7)”" in repair["message"]
    assert "the script “[All dark](/config/script/edit/dark)”" in repair["message"]
    assert r"the area [Hall\]\(x)](/config/areas/area/hall_x)" in repair["message"]


SUN, CLOCK = {"condition": "sun"}, {"condition": "time"}


@pytest.mark.parametrize(
    ("condition", "quoted"),
    [
        (state("person.a", "not_home"), "person.a is Away"),
        (state("alarm_control_panel.a", "armed_away"), "alarm_control_panel.a is Armed away"),
        ({"not": state("media_player.a", "playing")}, "media_player.a is not Playing"),
        ({"not": [state("fan.a", "on"), state("fan.b", "on")]}, "fan.a is not On and fan.b is not On"),
        ({"and": [state("fan.a", "on"), state("fan.b", "on")]}, "fan.a is On\n- fan.b is On"),
        (state(["fan.a", "fan.b"], "on", match="any"), "fan.a is On or fan.b is On"),
        (number("sensor.a", above="input_number.b"), "sensor.a is above input_number.b"),
        (number("cover.a", attribute="current_position", below=30), "the Position of cover.a is below 30%"),
        (SUN | {"before": "sunrise"}, "it is before sunrise"),
        (SUN | {"after": "sunrise"}, "it is after sunrise"),
        (SUN | {"after": "sunset", "before": "sunrise"}, "it is after sunset or before sunrise"),
        (CLOCK | {"after": "22:00", "before": "06:00"}, "it is after 22:00 or before 06:00"),
        (CLOCK | {"after": "06:00", "weekday": "sun"}, "it is after 06:00, on Sunday"),
        ("{{ states('sensor.a') | int > 3 }}", "{{ states('sensor.a') | int > 3 }} is true"),
        (state("fan.a", "on", alias="It is stuffy"), "the condition “It is stuffy” holds"),
    ],
)
async def test_a_condition_is_quoted_as_written(told, condition, quoted):
    finding, _ = await told(rule("A", GATE, on(LAMP), only_if=condition), rule("B", GATE, off(LAMP)))
    assert finding["message"].partition("\n")[2] == f"This happens when:\n- {quoted}"


@pytest.mark.parametrize(("earlier", "said"), [("cool", False), ("heat", True)])
async def test_an_option_that_was_passed_over_is_said_unless_that_follows(told, earlier, said):
    test = state("climate.a" if earlier == "cool" else "climate.b", earlier)
    steps = if_(test, on("fan.a"), else_=if_(state("climate.a", "dry"), on(LAMP)))
    finding, _ = await told(rule("A", GATE, steps), rule("B", GATE, off(LAMP)))
    assert ("is not" in finding["message"]) == said


async def test_separate_clashes_are_each_explained(told):
    window = when("binary_sensor.window", "on")
    finding, _ = await told(
        rule("A", [GATE, window], on(LAMP)),
        rule("B", GATE, off(LAMP)),
        rule("C", window, do(LAMP, "turn_off")),
    )
    first, second = finding["message"].splitlines()
    assert first.startswith("When Cellar changes to Wet, “A” sets")
    assert second.startswith("When binary_sensor.window changes to On, “A” sets")
