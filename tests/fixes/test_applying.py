"""Proposing, applying and undoing on the real instance."""

from datetime import timedelta
from unittest.mock import patch

from homeassistant.core import Context, callback
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError, Unauthorized
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from homeassistant.util.yaml import dump
import pytest
from pytest_homeassistant_custom_component.common import async_fire_time_changed

from custom_components.automationscheck import repairs
from custom_components.automationscheck.editing.yaml import excerpts
from custom_components.automationscheck.engine.fixer import Fixer
from tests.house import CONFIGURATION, DOMAIN, switches

TYPO = """\
# The hall
- id: hall
  alias: Hall
  trigger:
    - platform: state
      entity_id: input_boolean.door
      to: "on"
      id: opened
  condition:
    - condition: trigger
      id: opend  # set by hand
  action:
    - service: input_boolean.turn_on
      entity_id: input_boolean.lamp
"""
MENDED = TYPO.replace("opend", "opened")
OTHER = dump([switches("Other", "turn_on", target="input_boolean.other")])


async def test_a_fix_keeps_the_comments_and_is_undone_byte_for_byte(mending):
    await mending.start(TYPO)
    (fix,) = await mending.fixes()
    assert (fix["title"], fix["can_apply"]) == ("Replace “opend” with “opened”", True)
    assert "-      id: opend  # •••\n+      id: opened  # •••\n" in fix["diff"]
    assert mending.file.read_text() == TYPO
    undo_id = await mending.apply(fix)
    assert (mending.file.read_text(), mending.house.repairs) == (MENDED, {})
    await mending.house.call("input_boolean.turn_on", entity_id="input_boolean.door")
    assert mending.house.hass.states.is_state("input_boolean.lamp", "on")
    await mending.undo(undo_id)
    assert (mending.file.read_text(), len(mending.house.repairs)) == (TYPO, 1)
    with pytest.raises(ServiceValidationError, match=undo_id):
        await mending.undo(undo_id)


async def test_lines_that_have_moved_since_it_was_loaded(mending):
    await mending.start(TYPO)
    await mending.house.load(OTHER + TYPO)
    await mending.apply()
    assert mending.file.read_text() == OTHER + MENDED


@pytest.mark.parametrize("reload", [True, False])
async def test_an_automation_that_changed_since_the_proposal(mending, reload):
    await mending.start(TYPO)
    (fix,) = await mending.fixes()
    mending.file.write_text(changed := f"{TYPO}  mode: queued\n")
    if reload:
        await mending.house.call("automation.reload")
    with pytest.raises(ServiceValidationError, match=fix["id"]):
        await mending.apply(fix)
    assert mending.file.read_text() == changed


async def test_another_that_changed_since_does_no_harm(mending):
    await mending.start(TYPO)
    (fix,) = await mending.fixes()
    await mending.house.load(TYPO + OTHER)
    undo_id = await mending.apply(fix)
    await mending.house.load(f"{OTHER}# Moved\n{MENDED}")
    await mending.undo(undo_id)
    assert mending.file.read_text() == f"{OTHER}# Moved\n{TYPO}"


async def test_undo_after_the_editor_has_rewritten_the_file(mending):
    await mending.start(TYPO)
    original, undo_id = mending.house.stored(), await mending.apply()
    await mending.house.ask("create_automation", automation=OTHER)
    await mending.undo(undo_id)
    assert (mending.house.stored()[:1], len(mending.house.stored())) == (original, 2)


@pytest.mark.parametrize(
    "since", [f"{MENDED}  mode: queued\n", MENDED.replace("alias: Hall", "alias: Hall # new"), OTHER]
)
async def test_undo_is_refused_once_the_automation_has_changed(mending, since):
    await mending.start(TYPO)
    undo_id = await mending.apply()
    await mending.house.load(since)
    with pytest.raises(ServiceValidationError, match="changed since then"):
        await mending.undo(undo_id)
    assert mending.file.read_text() == since


async def test_a_fix_that_does_not_load_is_taken_back(mending, hass):
    @callback
    def spoil(_):
        mending.house.write("configuration.yaml", f"{CONFIGURATION}when: 2026-02-30\n")

    await mending.start(TYPO)
    (fix,) = await mending.fixes()
    hass.bus.async_listen("call_service", spoil, callback(lambda call: call["service"] == "reload"))
    with pytest.raises(HomeAssistantError, match="taken back"):
        await mending.apply(fix)
    assert (mending.file.read_text(), hass.states.get("automation.hall").state) == (TYPO, "on")
    with pytest.raises(ServiceValidationError, match=r"cannot (be )?read"):
        await mending.apply(fix)


async def test_a_link_and_a_mode_stay(mending):
    await mending.start(TYPO)
    target = mending.file.rename(mending.file.with_name("real.yaml"))
    target.chmod(0o600)
    mending.file.symlink_to(target)
    await mending.apply()
    assert (mending.file.is_symlink(), target.read_text(), target.stat().st_mode & 0o777) == (
        True,
        MENDED,
        0o600,
    )


async def test_a_script_is_mended_in_its_own_file(mending):
    script = "glow:  # mine\n  variables: {level: 4}\n  sequence:\n  - delay: '{{ levle + 1 }}'\n"
    await mending.start([switches("A", "turn_on") | {"actions": [{"action": "script.glow"}]}], script)
    undo_id = await mending.apply()
    file = mending.file.with_name("scripts.yaml")
    assert (file.read_text(), await mending.findings()) == (script.replace("levle", "level"), [])
    await mending.undo(undo_id)
    assert file.read_text() == script


async def test_a_duplicate_id(mending, hass):
    await mending.start(text := MENDED + OTHER.replace("id: other", "id: hall"))
    undo_id = await mending.apply()
    assert (mending.file.read_text(), await mending.findings()) == (MENDED + OTHER, [])
    assert hass.states.get("automation.other").state == "on"
    await mending.undo(undo_id)
    assert mending.file.read_text() == text


BLUEPRINT = """\
blueprint: {name: Hall, domain: automation, input: {state: }}
triggers: {trigger: state, entity_id: input_boolean.door, to: !input state}
actions: {action: input_boolean.turn_on, entity_id: input_boolean.lamp}
"""


@pytest.mark.parametrize(
    ("files", "automations", "reason", "line"),
    [
        (
            {"configuration.yaml": f"{CONFIGURATION}automation mine: !include mine.yaml", "mine.yaml": TYPO},
            [],
            "not in a file",
            "--- mine.yaml",
        ),
        ({}, TYPO.replace("- id: hall\n  alias", "- alias"), "has no ID", "+      id: opened"),
        (
            {"blueprints/automation/hall.yaml": BLUEPRINT},
            "- id: a\n  use_blueprint:\n    path: hall.yaml\n    input:\n      state: 'On'\n",
            "uses a blueprint",
            "+      state: 'on'",
        ),
        (
            {"blueprints/automation/hall.yaml": BLUEPRINT.replace("s: {", ": {")},
            "- id: a\n  use_blueprint:\n    path: hall.yaml\n    input:\n      state: 'On'\n",
            "uses a blueprint",
            "+      state: 'on'",
        ),
        ({}, TYPO.replace("id: opend", "id: &x opend") + "  description: *x\n", "anchor", ""),
    ],
)
async def test_what_the_editor_could_not_save_is_only_shown(mending, files, automations, reason, line):
    for name, content in files.items():
        mending.house.write(name, content)
    await mending.start(automations)
    (fix,) = await mending.fixes()
    assert (fix["can_apply"], reason in fix["reason"], line in fix["diff"]) == (False, True, True)
    with pytest.raises(ServiceValidationError, match=reason):
        await mending.apply(fix)


async def test_no_secret_is_shown_or_spelt_out(mending):
    mending.house.write("secrets.yaml", "word: sesame")
    first = OTHER + "  conditions: {condition: state, entity_id: sensor.word, state: !secret word}\n"
    given = {"code": 739164, "Authorization": "Bearer 739164", "pin": "{{ 739164 }}"}
    second = dump([switches("B", "turn_off", target="input_boolean.other", variables=given)])
    await mending.start(
        first + second + "  conditions: {condition: state, entity_id: sensor.sky, state: clear}\n"
    )
    fixes = await mending.fixes()
    assert {each["title"]: each["can_apply"] for each in fixes} == {
        "Let “B” win": True,
        "Let “Other” win": False,
    }
    assert "sesame" not in str(fixes)
    assert "739164" not in str(fixes)


async def test_refusals(mending, hass_read_only_user):
    await mending.start(TYPO)
    user = Context(user_id=hass_read_only_user.id)
    for action, data in (
        ("propose_fixes", {"finding_id": "nonsense"}),
        ("apply_fix", {"finding_id": "nonsense", "fix_id": "a"}),
        ("undo_fix", {"undo_id": "nonsense"}),
    ):
        with pytest.raises(ServiceValidationError, match="nonsense"):
            await mending.house.ask(action, **data)
        with pytest.raises(Unauthorized):
            await mending.house.ask(action, user, **data)


@pytest.fixture
async def dialog(mending, hass, hass_client):
    """Opens the first repair, and chooses these options in turn."""
    assert await async_setup_component(hass, "repairs", {})
    client = await hass_client()

    async def dialog(*choices):
        opening = {"handler": DOMAIN, "issue_id": next(iter(mending.house.repairs))}
        step = await (await client.post("/api/repairs/issues/fix", json=opening)).json()
        for choice in choices:
            reply = await client.post(
                f"/api/repairs/issues/fix/{step['flow_id']}", json={"next_step_id": choice}
            )
            step = await reply.json()
        return step

    return dialog


async def test_the_dialog_of_a_repair(mending, dialog):
    await mending.start(TYPO.replace("  action:", "  description: a ``` <b>\n  action:"))
    first = await dialog()
    assert list(first["menu_options"]) == ["fix_0", "ignore"]
    assert "[Hall](/config/automation/edit/hall)" in first["description_placeholders"]["where"]
    review = await dialog("fix_0")
    assert "\n````diff\n--- automations.yaml" in review["description_placeholders"]["change"]
    assert (await dialog("fix_0", "init"))["step_id"] == "init"
    assert "opend" in mending.file.read_text()
    assert (await dialog("fix_0", "apply"))["type"] == "create_entry"
    assert ("opend" in mending.file.read_text(), mending.house.repairs) == (False, {})


async def test_ignoring_in_the_dialog(mending, dialog):
    await mending.start(TYPO)
    for choice, count in (("ignore", "0"), ("unignore", "1")):
        assert (await dialog(choice))["type"] == "abort"
        assert (mending.house.sensor.state, len(mending.house.repairs)) == (count, 1)


WATERING = (
    TYPO.replace("opend  # set by hand", "opened")
    + """\
    - delay: 120
    - service: input_boolean.turn_off
      entity_id: input_boolean.lamp
    - condition: state
      entity_id: input_select.mode
      state: Night
    - event: watered
"""
)


async def start_watering(mending):
    await mending.start(WATERING)
    await mending.house.call("input_boolean.turn_on", entity_id="input_boolean.door")
    assert mending.house.hass.states.get("automation.hall").attributes["current"] == 1


async def test_a_fix_waits_for_the_run(mending, hass):
    await start_watering(mending)
    with pytest.raises(ServiceValidationError, match=r"Hall.*running"):
        await mending.apply()
    async_fire_time_changed(hass, dt_util.utcnow() + timedelta(seconds=121))
    await hass.async_block_till_done()
    assert (mending.file.read_text(), hass.states.get("input_boolean.lamp").state) == (WATERING, "off")
    await mending.apply()


async def test_a_secret_name_is_not_said_to_be_running(mending):
    mending.house.write("secrets.yaml", "name: Sesame")
    await mending.start(WATERING.replace("alias: Hall", "alias: !secret name"))
    await mending.house.call("input_boolean.turn_on", entity_id="input_boolean.door")
    with pytest.raises(ServiceValidationError, match="the run of “•••”"):
        await mending.apply()
    await mending.house.call("automation.turn_off", entity_id="all")


@pytest.mark.parametrize(("choice", "applied"), [("apply", False), ("stop_running", True)])
async def test_the_dialog_says_what_is_running_and_offers_both_choices(mending, dialog, choice, applied):
    await start_watering(mending)
    step = await dialog("fix_0", "apply")
    assert "Hall" in str(step["description_placeholders"])
    await dialog("fix_0", "apply", choice)
    assert ("Night" not in mending.file.read_text()) == applied
    await mending.house.call("automation.turn_off", entity_id="all")


async def test_an_automation_that_is_only_written_down_stays_unloaded(mending, hass):
    await mending.start(TYPO)
    (fix,) = await mending.fixes()
    mending.file.write_text(TYPO + OTHER)
    await mending.apply(fix)
    assert (mending.file.read_text(), hass.states.get("automation.other")) == (MENDED + OTHER, None)


async def test_a_script_is_not_written_while_another_has_edits_that_are_not_loaded(mending):
    script = "glow:\n  variables: {level: 4}\n  sequence:\n  - delay: '{{ levle + 1 }}'\n"
    await mending.start([switches("A", "turn_on") | {"actions": [{"action": "script.glow"}]}], script)
    mending.house.write("scripts.yaml", edited := f"{script}half_done:\n  sequence: []\n")
    with pytest.raises(ServiceValidationError, match=r"script\.half_done"):
        await mending.apply()
    assert mending.file.with_name("scripts.yaml").read_text() == edited


async def test_the_dialog_does_not_wait_for_slow_fixes(mending, dialog):
    await mending.start(TYPO)
    with patch.object(repairs, "_PATIENCE", 0):
        assert list((await dialog())["menu_options"]) == ["fixes", "ignore"]
        assert list((await dialog("fixes"))["menu_options"]) == ["fix_0", "ignore"]


async def test_a_fix_is_worked_out_again_only_if_the_home_has_changed(mending, hass):
    await mending.start(TYPO)
    with patch.object(Fixer, "fixes", autospec=True, side_effect=Fixer.fixes) as working_out:
        await mending.undo(await mending.apply())
        assert working_out.call_count == 1
        (fix,) = await mending.fixes()
        hass.states.async_set("light.new", "on")
        await mending.apply(fix)
        assert working_out.call_count == 3


@pytest.mark.parametrize(
    ("others", "newline"),
    [
        ("- id: other_%d  # Note\n  triggers: []\n\n  actions:\n  - event: >\n      - text\n", "\n"),
        ("- {id: other_%d, triggers: [], actions: []}\n", "\r\n"),
        ("- id: other_%d\n  triggers: &t%d []\n  actions: *t%d\n", "\n"),
    ],
    ids=["blocks", "lines", "anchors"],
)
async def test_a_fix_in_a_long_file_is_the_same_as_in_a_short_one(mending, others, newline):
    before, after = (
        "".join(others.replace("%d", str(n)) for n in range(start, start + 8)) for start in (0, 8)
    )
    content = (before + TYPO.lstrip() + after).replace("\n", newline)
    await mending.start(content)
    (whole,) = await mending.fixes()
    await mending.apply(whole)
    fixed = mending.file.read_bytes()
    await mending.house.load_whole(content)
    with patch.object(excerpts, "LONG_FILE", 0):
        assert await mending.fixes() == [whole]
        await mending.apply(whole)
    assert mending.file.read_bytes() == fixed
