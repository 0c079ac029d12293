"""Replacing an entity or a device in a running Home Assistant."""

from homeassistant.components.person import async_create_person
from homeassistant.components.repairs import repairs_flow_manager
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
import pytest

from tests.house import DOMAIN
from tests.monitor.parts import DOOR, LAMP, OTHER, on_door, rule, turn, when

WRITTEN = """\
# About input_boolean.lamp
- id: a
  alias: Switch input_boolean.lamp
  triggers: [{trigger: event, event_type: a}]
  actions:
    - action: input_boolean.turn_on  # input_boolean.lamp
      target: {entity_id: 'NAME'}
    - event: noted
      event_data:
        text: >-  # input_boolean.lamp
          {# input_boolean.lamp #} {{ states.NAME.state }}
          {{ states("input_boolean.lamp_2") }}
"""
SCENES = "- {id: s, name: S, entities: {NAME: 'on'}, metadata: {NAME: {entity_only: true}}}\n"


def text(house, name):
    return (house.folder / f"{name}.yaml").read_text(encoding="utf-8")


@pytest.fixture
async def furnished(whole, house):
    await house.load(WRITTEN.replace("NAME", LAMP))
    await house.load(SCENES.replace("NAME", LAMP), "scene")
    entry = await whole.template("Lit", f"{{{{ is_state('{LAMP}', 'on') }}}}")
    board = await whole.dashboard({"type": "tile", "entity": LAMP})
    await house.install()

    async def state():
        return (
            text(house, "automations"),
            text(house, "scenes"),
            entry.options["state"],
            str(await board.async_load(False)),
        )

    return state


async def test_every_source_changes_and_one_undo_restores_them(whole, house, furnished):
    before = await furnished()
    preview = await house.ask("replace", old=LAMP, new=OTHER)
    assert sorted(each["kind"] for each in preview["changes"]) == [
        "automation",
        "dashboard",
        "scene",
        "template",
    ]
    assert await furnished() == before
    result = await whole.replace(LAMP, OTHER)
    others = (each.replace(LAMP, OTHER) for each in before[2:])
    assert await furnished() == (WRITTEN.replace("NAME", OTHER), SCENES.replace("NAME", OTHER), *others)
    assert await whole.uses(LAMP) == set()
    await house.ask("undo_fix", undo_id=result["undo_id"])
    assert await furnished() == before


async def test_an_undo_that_would_lose_an_edit_changes_nothing(whole, house, furnished):
    result = await whole.replace(LAMP, OTHER)
    await whole.dashboard({"type": "tile", "entity": DOOR})
    after = await furnished()
    with pytest.raises(HomeAssistantError, match="changed since"):
        await house.ask("undo_fix", undo_id=result["undo_id"])
    assert await furnished() == after


async def test_a_helper_that_cannot_be_saved_takes_everything_back(whole, furnished, monkeypatch):
    async def fails(_):
        raise OSError

    before = await furnished()
    monkeypatch.setattr(whole.hass.config_entries, "async_reload", fails)
    with pytest.raises(HomeAssistantError, match="Lit"):
        await whole.replace(LAMP, OTHER)
    assert await furnished() == before
    assert "automation.switch_input_boolean_lamp" in await whole.uses(LAMP)


@pytest.mark.parametrize("new", ["input_boolean.gone", "input_select.mode", LAMP, "0" * 32])
async def test_a_bad_new_id_is_refused_by_name(whole, furnished, new):
    with pytest.raises(HomeAssistantError, match=new):
        await whole.replace(LAMP, new)


async def test_what_cannot_be_written_is_named_and_left(whole, house):
    house.write("secrets.yaml", f"hidden: {LAMP}")
    secret = "- {id: b, triggers: [], actions: [{action: input_boolean.toggle, entity_id: !secret hidden}]}\n"
    await house.load(WRITTEN.replace("NAME", LAMP) + secret)
    await house.load([{"id": "s", "name": "Both", "entities": {LAMP: "on", OTHER: "off"}}], "scene")
    await house.install()
    result = await whole.replace(LAMP, OTHER)
    assert {each["name"] for each in result["changes"] if not each["can_apply"]} == {"automation 1", "Both"}
    assert "“automation 1” keeps the old one" in result["message"]
    assert text(house, "automations") == WRITTEN.replace("NAME", OTHER) + secret


async def test_no_loop_is_made(whole, house, hass):
    hass.states.async_set("binary_sensor.raw", "off")
    await whole.template("Calm", "{{ is_state('binary_sensor.raw', 'on') }}")
    await house.load([rule("A", when(OTHER), turn("toggle"))])
    await house.install()
    for old, new in ((LAMP, OTHER), ("binary_sensor.raw", "binary_sensor.calm")):
        result = await whole.replace(old, new)
        assert ([each["can_apply"] for each in result["changes"]], "undo_id" in result) == ([False], False)


async def test_a_run_is_not_ended_unasked(whole, house, hass):
    await house.load([on_door("A", turn("on"), {"delay": 600}, turn("off"))])
    await house.install()
    await hass.services.async_call("automation", "trigger", {"entity_id": "automation.a"})
    await house.ask("explain", entity_id=LAMP)
    with pytest.raises(HomeAssistantError, match="“A”"):
        await whole.replace(LAMP, OTHER)
    assert (await whole.replace(LAMP, OTHER, stop_running=True))["undo_id"]


async def test_a_script_keeps_its_action_when_only_its_entity_is_renamed(whole, house):
    await house.load({"first": {"sequence": []}, "second": {"sequence": []}}, "script")
    await house.load([on_door("A", {"action": "script.first"}, turn("off", "script.first"))])
    await house.install()
    await whole.replace("script.first", "script.second")
    assert house.stored()[0]["actions"] == [{"action": "script.second"}, turn("off", "script.second")]
    er.async_get(house.hass).async_update_entity("script.second", new_entity_id="script.third")
    await house.settle()
    await whole.replace("script.second", "script.third")
    assert house.stored()[0]["actions"] == [{"action": "script.second"}, turn("off", "script.third")]


async def dialog(house, finding_id, *answers):
    assert await async_setup_component(house.hass, "repairs", {})
    flows = repairs_flow_manager(house.hass)
    step = await flows.async_init(DOMAIN, data={"issue_id": finding_id})
    for answer in answers:
        step = await flows.async_configure(
            step["flow_id"], {"next_step_id": answer} if isinstance(answer, str) else answer
        )
    return flows, step


async def test_a_removed_device_is_replaced_by_one_that_is_picked(whole, house):
    old = whole.device(
        "Old", sensor__lux="illuminance", sensor__heat="temperature", sensor__a="power", sensor__b="power"
    )
    new = whole.device("New", sensor__x="illuminance", sensor__y="temperature", sensor__z="power")
    await house.load([rule("A", when(["sensor.lux", "sensor.heat", "sensor.a"]), turn("on"))])
    await house.install()
    await whole.remove(old)
    (finding,) = await whole.findings()
    _, step = await dialog(house, finding["id"], "pick", {"new": new}, "apply")
    assert house.stored()[0]["triggers"]["entity_id"] == ["sensor.x", "sensor.y", "sensor.a"]
    assert step["type"] == "abort"
    assert "sensor.a" in step["description_placeholders"]["result"].replace("\\", "")


async def test_the_dialog_refuses_once_a_source_has_changed(whole, house):
    await house.load([on_door("A", turn("on", "input_boolean.attic"))])
    await house.install()
    (finding,) = await whole.findings()
    flows, step = await dialog(house, finding["id"], "pick", {"new": LAMP})
    edited = [on_door("A", turn("off", "input_boolean.attic"))]
    await house.load(edited)
    step = await flows.async_configure(step["flow_id"], {"next_step_id": "apply"})
    assert (step["type"], house.stored()) == ("abort", edited)


async def test_the_fix_of_a_typo_also_mends_an_automation_that_is_switched_off(whole, house):
    typo = turn("on", "input_boolean.lampp")
    await house.load(
        [
            on_door("A", typo),
            on_door("B", dict(typo, target={"entity_id": "input_boolean.lampp"}), initial_state=False),
        ]
    )
    await house.install()
    (finding,) = await whole.findings()
    (fix,) = (await house.ask("propose_fixes", finding_id=finding["id"]))["fixes"]
    await house.ask("apply_fix", finding_id=finding["id"], fix_id=fix["id"])
    assert "lampp" not in text(house, "automations")


async def test_a_person_from_the_editor_follows_and_is_undone(whole, house, hass):
    for each in ("old", "new"):
        hass.states.async_set(f"device_tracker.{each}", "home")
    await whole.yaml("", "person")
    await async_create_person(hass, "Ann", device_trackers=["device_tracker.old"])
    await house.install()
    result = await whole.replace("device_tracker.old", "device_tracker.new")
    assert hass.states.get("person.ann").attributes["device_trackers"] == ["device_tracker.new"]
    await house.ask("undo_fix", undo_id=result["undo_id"])
    assert hass.states.get("person.ann").attributes["device_trackers"] == ["device_tracker.old"]
