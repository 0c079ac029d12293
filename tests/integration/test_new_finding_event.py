"""The event for a new finding, and the blueprint that sends it on."""

from markdown_it import MarkdownIt
import pytest
from pytest_homeassistant_custom_component.common import async_capture_events, async_mock_service

from tests.house import DOMAIN, fight, flipper, switches

STORE = f"{DOMAIN}.told"
BOTH = ["input_boolean.lamp", "input_boolean.other"]


@pytest.fixture
def told(house, hass):
    """Checks, perhaps after loading other automations, and gives the types of the events since last time."""
    events = async_capture_events(hass, f"{DOMAIN}_new_finding")

    async def told(automations=None):
        if automations is not None:
            await house.load(automations)
        await house.ask("run")
        told.events = [each.data for each in events]
        events.clear()
        return [each["type"] for each in told.events]

    return told


async def restart(house):
    assert await house.hass.config_entries.async_reload(house.entry.entry_id)


async def test_each_is_told_once_also_while_others_are_open(house, told):
    await house.load(fight())
    await house.install()
    assert await told() == []
    assert await told([*fight(), flipper()]) == ["self_trigger"]
    finding = (await house.ask("run"))["findings"][0]
    keys = ("id", "type", "severity", "automations", "message")
    assert [told.events[0][key] for key in keys] == [finding[key] for key in keys]
    await restart(house)
    assert await told() == []


async def test_switching_off_and_on_is_no_news_but_a_fault_that_comes_back_is(house, told):
    await house.install()
    assert await told(fight()) == ["conflict"]
    for action in ("turn_off", "turn_on"):
        await house.call(f"automation.{action}", entity_id="automation.lamp_on")
        assert await told() == []
    assert await told([]) == []
    assert await told(fight()) == ["conflict"]


@pytest.mark.parametrize("ignored", [False, True])
async def test_one_that_grows_is_news_and_one_that_shrinks_is_not(house, told, ignored):
    await house.install()
    await told(fight())
    house.entry.runtime_data.publisher.async_ignore(told.events[0]["id"], ignored)
    assert await told([*fight(), switches("Third", "turn_off")]) == ["conflict"]
    assert await told(fight()) == []
    assert await told(fight(target=BOTH)) == ["conflict"]


async def test_a_note_is_no_news(house, told):
    await house.install(show_notes=True)
    echo = switches("Echo", "turn_on") | {
        "triggers": [{"trigger": "state", "entity_id": "input_boolean.lamp"}]
    }
    assert await told([echo]) == []
    assert house.sensor.state == "1"


@pytest.mark.parametrize(("upgraded", "news"), [(False, ["conflict"]), (True, [])])
async def test_what_a_restart_brings_is_news_unless_it_is_an_upgrade(
    house, hass, hass_storage, told, upgraded, news
):
    await house.install()
    assert await hass.config_entries.async_unload(house.entry.entry_id)
    if upgraded:
        hass_storage[STORE]["data"]["release"] = "0.1"
    await house.load(fight())
    assert await hass.config_entries.async_setup(house.entry.entry_id)
    assert await told() == news


@pytest.mark.parametrize("action", ["phone", "persistent_notification"])
async def test_the_blueprint_sends_one_message_for_a_burst(house, hass, told, pytestconfig, action):
    path = f"{DOMAIN}/notify.yaml"
    house.write(
        f"blueprints/automation/{path}", (pytestconfig.rootpath / "blueprints/automation" / path).read_text()
    )
    notifier = {"id": "n", "use_blueprint": {"path": path, "input": {"notify_action": f"notify.{action}"}}}
    sent, name = async_mock_service(hass, "notify", action), "**Flip** [x](y) <b> \\ {{ 1 }}"
    await house.load([notifier])
    await house.install(show_notes=True)
    assert house.sensor.state == "0"
    assert await told([notifier, *fight(), flipper(name)]) == ["self_trigger", "conflict"]
    await hass.async_block_till_done()
    (message,) = (call.data["message"] for call in sent)
    if action != "phone":
        html = MarkdownIt().render(message)
        assert html.count("<a ") == html.count('<a href="/config/repairs">') == 1
        message = html.replace("&lt;", "<").replace("&gt;", ">")
    assert f"“{name}” starts itself again." in message
    assert "Also new: Conflict between “Lamp off” and “Lamp on”." in message
    assert "Errors: 1, warnings: 1, notes: 0. See " in message


async def test_the_words_for_a_notification_are_in_the_language_of_the_home(house, hass, told):
    hass.config.language = "de"
    await house.install()
    await told([*fight(), flipper()])
    words = told.events[0]["words"]
    assert words["also_new"].startswith("Außerdem neu: Konflikt")
    assert words["see"].format(link=words["repairs"]) == "Siehe Reparaturen"
