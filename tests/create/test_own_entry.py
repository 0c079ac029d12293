"""A save changes only its own entry of a hand-written file, and can be undone byte for byte."""

from homeassistant.exceptions import ServiceValidationError
import pytest

from tests.house import switches

DRAFT = switches("New", "turn_on")
KEPT = """\
# Read the notes first.
- id: frost
  alias: Frost   # keeps the pipes from freezing
  triggers: &cold [{trigger: event, event_type: cold}]
  actions:
    - event: ping
      event_data: {key: !env_var OWN_ENTRY_KEY, word: !secret word}

- id: shared
  alias: Shared  # a comment that stays
  triggers: *cold
  actions: !include steps.yaml
#- id: winter
"""
FILES = {
    "hand-written": KEPT,
    "Windows": "\ufeff" + KEPT.replace("\n", "\r\n"),
    "no final line break": KEPT.rstrip(),
    "indented": "".join(f"  {line}\n" for line in KEPT.splitlines()),
    "only a comment": "# Nothing yet\n",
    "empty": "",
}


@pytest.fixture
async def file(house, editor, monkeypatch):
    monkeypatch.setenv("OWN_ENTRY_KEY", "from-the-environment")
    house.write("secrets.yaml", "word: sesame")
    house.write("steps.yaml", "- event: shared_step")
    return house.folder / "automations.yaml"


async def load(house, file, text):
    file.write_bytes(text.encode())
    await house.call("automation.reload")


@pytest.mark.parametrize("text", FILES.values(), ids=FILES)
async def test_a_new_entry_follows_the_old_text(create, house, hass, file, text):
    await load(house, file, text)
    saved = await create(DRAFT)
    assert file.read_bytes().startswith(text.encode())
    assert hass.states.get(saved["entity_id"]).state == "on"
    await house.ask("undo_fix", undo_id=saved["undo_id"])
    assert (file.read_bytes(), hass.states.get(saved["entity_id"])) == (text.encode(), None)


@pytest.mark.parametrize("text", ["[]\n", "[]", "[{id: a, triggers: [], actions: []}]\n"])
async def test_a_list_in_brackets(create, house, file, text):
    await load(house, file, text)
    saved = await create(DRAFT)
    assert house.stored()[-1] == DRAFT | {"id": saved["id"]}
    await house.ask("undo_fix", undo_id=saved["undo_id"])
    assert file.read_text() == text


async def test_a_replacement_keeps_the_comments_on_what_stays(create, house, file):
    await load(house, file, KEPT)
    await create(DRAFT | {"alias": "Shared"}, "shared", force_new=False)
    start, _, end = KEPT.partition("  triggers: *cold\n  actions: !include steps.yaml\n")
    assert (file.read_text().startswith(start), file.read_text().endswith(end)) == (True, True)
    assert "input_boolean.turn_on" in file.read_text()


async def test_an_entry_whose_anchor_others_use_is_not_replaced(house, file):
    await load(house, file, KEPT)
    with pytest.raises(ServiceValidationError, match="anchor"):
        await house.ask("create_automation", automation=DRAFT, automation_id="frost", force_new=False)
    assert file.read_text() == KEPT


async def test_undo_outlasts_the_integration_and_holds_no_secret(house, hass, file, hass_storage):
    await load(house, file, KEPT)
    saved = await house.ask("create_automation", automation=DRAFT)
    assert "sesame" not in str(hass_storage["automationscheck.undo"])
    await hass.config_entries.async_unload(house.entry.entry_id)
    del hass.data["automationscheck_undos"]
    await hass.config_entries.async_setup(house.entry.entry_id)
    await house.ask("undo_fix", undo_id=saved["undo_id"])
    assert file.read_text() == KEPT
