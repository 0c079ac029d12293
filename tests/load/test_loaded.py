"""What a running instance does not show of its automations: blueprint inputs, and those it dropped."""

from unittest.mock import patch

import pytest

from custom_components.automationscheck.load import config_on_disk
from custom_components.automationscheck.load.blueprint_inputs import async_draft_inputs
from custom_components.automationscheck.load.live.draft_validation import async_validate
from tests.house import CONFIGURATION, switches

BLUEPRINT = """\
blueprint:
  name: Follow
  domain: {domain}
  source_url: https://example.com/follow.yaml
  input:
    what:
    more: {{input: {{spare: {{default: 1}}, how: {{default: single}}}}}}
mode: !input how
{steps}:
  - service: !input what
"""
ONE, TWIN = switches("One", "turn_on"), switches("Twin", "turn_off", id="one")
OTHER = switches("Other", "toggle")


def follow(house, domain="automation", **inputs):
    steps = "triggers: []\nactions" if domain == "automation" else "sequence"
    house.write(f"blueprints/{domain}/follow.yaml", BLUEPRINT.format(domain=domain, steps=steps))
    return {"use_blueprint": {"path": "follow.yaml", "input": {"what": "light.toggle", **inputs}}}


async def home(house):
    await house.settle()
    return await house.entry.runtime_data.snapshots.async_home()


async def dropped(house):
    return [(skip.dropped.name, skip.kept) for skip in (await home(house)).inventory.dropped]


async def test_inputs(house, hass):
    await house.load([follow(house, typo=2) | {"id": "a", "mode": "queued"}, ONE])
    await house.load({"s": follow(house, "script")}, "script")
    await house.install()
    found = await home(house)
    inputs = found.automations[0].inputs
    assert (inputs.given, inputs.declared) == ({"what": "light.toggle", "typo": 2}, {"what", "spare", "how"})
    assert inputs.foreign
    ((steps, index, key),) = inputs.uses["what"]
    assert found.automations[0].config[steps][index][key] == "light.toggle"
    assert "how" not in inputs.uses
    assert found.scripts[0].inputs.uses["how"] == (("mode",),)
    assert found.automations[1].inputs is None
    assert (await home(house)).automations[0].inputs is inputs

    draft = follow(house, typo=2) | {"id": "a", "mode": "queued"}
    assert await async_draft_inputs(hass, await async_validate(hass, draft)) == inputs
    assert await async_draft_inputs(hass, await async_validate(hass, ONE)) is None


async def test_one_unused_input_stays_when_another_is_deleted(house):
    await house.load([follow(house, typo=2, spare=3) | {"id": "a"}])
    await house.install()
    await house.load([follow(house, spare=3) | {"id": "a"}])
    assert (await home(house)).automations[0].inputs.given.keys() == {"what", "spare"}


INSTANCE = """\
- id: {0}
  alias: {0}
  use_blueprint:
    path: follow.yaml
    input:
      what: light.toggle
      typo: 2
"""
HALL, HALL_2 = INSTANCE.format("hall"), INSTANCE.format("hall-2")


async def given_after(house, edited):
    """The inputs of the first of two like automations after an edit, and how often the YAML was parsed."""
    follow(house)
    await house.load(HALL + HALL_2)
    await house.install()
    await home(house)
    with patch.object(
        config_on_disk, "async_hass_config_yaml", wraps=config_on_disk.async_hass_config_yaml
    ) as read:
        await house.load(edited)
        found = await home(house)
    (hall,) = (each for each in found.automations if each.config_id == "hall")
    return hall.inputs.given.keys(), read.call_count


@pytest.mark.parametrize("instead", ["", "      # typo: 2\n", "\n"])
async def test_an_unused_input_is_gone_once_deleted_though_the_entity_stays(house, instead):
    edited = HALL.replace("      typo: 2\n", instead)
    assert await given_after(house, edited + HALL_2) == ({"what"}, 1)


async def test_a_deleted_input_is_gone_though_another_automation_has_it_on_its_line(house):
    assert await given_after(house, HALL_2 + HALL.replace("      typo: 2\n", "")) == ({"what"}, 1)


@pytest.mark.parametrize("edited", [HALL + HALL_2, HALL_2 + HALL, "# A new line.\n" + HALL])
async def test_an_unused_input_that_stays_needs_no_parsing(house, edited):
    assert await given_after(house, edited) == ({"what", "typo"}, 0)


async def test_a_duplicate_alone_in_its_file(house):
    house.write("configuration.yaml", CONFIGURATION + "automation more: !include more.yaml\n")
    house.write("more.yaml", [TWIN])
    await house.load([ONE])
    await house.install()
    found = await home(house)
    (skip,) = found.inventory.dropped
    assert (skip.name, skip.kept, skip.reason.key, found.skipped) == (
        "Twin",
        "automation.one",
        "duplicate_id",
        (),
    )
    assert "automations.yaml:1" in str(skip.reason)
    assert skip.dropped.entity_id not in found.entities

    house.write("more.yaml", [])
    assert await dropped(house) == [("Twin", "automation.one")]
    await house.call("automation.reload")
    assert await dropped(house) == []


async def test_an_automation_whose_condition_cannot_be_set_up(house):
    condition = {"condition": "state", "entity_id": "input_boolean.other", "state": "on"}
    await house.load([ONE | {"conditions": [condition | {"enabled": "{{ is_state('light.a', 'on') }}"}]}])
    await house.install()
    assert await dropped(house) == [("One", None)]
    await house.load([ONE | {"conditions": [condition | {"enabled": "{{ 1 > 0 }}"}]}])
    assert await dropped(house) == []


async def test_the_later_one_is_kept_if_it_was_loaded_first(house):
    await house.load([ONE])
    await house.install()
    await house.load([TWIN, ONE])
    assert await dropped(house) == [("Twin", "automation.one")]


async def test_a_duplicate_that_is_only_on_disk_and_files_are_read_only_for_cause(house):
    await house.load([ONE])
    await house.install()
    with patch.object(
        config_on_disk, "async_hass_config_yaml", wraps=config_on_disk.async_hass_config_yaml
    ) as read:
        await house.load([ONE | {"description": "edited"}])
        house.write("automations.yaml", [ONE, TWIN])
        assert (await dropped(house), read.call_count) == ([], 0)
        await house.call("automation.reload")
        for _ in range(2):
            assert (len(await dropped(house)), read.call_count) == (1, 0)
        # After the reload of one automation, only the files tell whether the duplicate is still there.
        house.write("automations.yaml", [ONE, TWIN, OTHER])
        await house.call("automation.reload", id=OTHER["id"])
        assert (len(await dropped(house)), read.call_count) == (1, 1)


async def test_a_duplicate_that_is_mended_before_the_next_check(house):
    await house.load([ONE])
    await house.install()
    for twin in (TWIN, TWIN | {"id": "twin"}):
        house.write("automations.yaml", [ONE, twin])
        await house.call("automation.reload")
    assert await dropped(house) == []


async def test_duplicates_come_and_go_one_by_one(house):
    copy = OTHER | {"alias": "Copy"}
    await house.load([ONE, TWIN, OTHER])
    await house.install()
    await house.load([ONE, TWIN, OTHER, copy])
    assert await dropped(house) == [("Twin", "automation.one"), ("Copy", "automation.other")]
    await house.load([ONE, OTHER, copy])
    assert await dropped(house) == [("Copy", "automation.other")]
