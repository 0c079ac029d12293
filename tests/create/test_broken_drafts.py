"""Drafts with steps that are certain to fail."""

from homeassistant.exceptions import ServiceValidationError
import pytest

from tests.faults import FAULTS, doing, furnish
from tests.house import flipper


def types(response):
    return [finding["type"] for finding in response["findings"]]


@pytest.mark.parametrize("kind", FAULTS)
async def test_an_error_of_any_type_refuses_the_draft(editor, house, client, kind):
    await furnish(house)
    faulty, mended = FAULTS[kind]
    assert types(await house.ask("check", automation=mended)) == []
    (found,) = (await client.check(faulty))["findings"]
    if found["severity"] == "error":
        with pytest.raises(ServiceValidationError, match="would add an error"):
            await house.ask("create_automation", automation=faulty)
        assert house.stored() == []
    allowed = found["severity"] == "error"
    (finding,) = (await house.ask("create_automation", automation=faulty, allow_findings=allowed))["findings"]
    assert (finding["type"], len(house.stored())) == (kind, 1)
    await house.settle()
    assert list(house.repairs) == [finding["id"]]


async def test_the_client_refuses_no_error(client, house):
    assert (await client.create_automation(flipper()))["success"]


@pytest.mark.parametrize("ignored", [False, True])
@pytest.mark.parametrize("other", ["a", "z"])
@pytest.mark.parametrize("kind", ["unknown_entity", "unknown_action", "unknown_target"])
async def test_what_others_miss_already_is_still_the_drafts_fault(editor, house, kind, other, ignored):
    await furnish(house)
    faulty, mended = FAULTS[kind]
    await house.load([faulty | {"id": other, "alias": "Other"}])
    (earlier,) = (await house.ask("run"))["findings"]
    house.entry.runtime_data.publisher.async_ignore(earlier["id"], ignored)
    (finding,) = (await house.ask("check", automation=faulty))["findings"]
    assert (finding["type"], finding["ignored"]) == (kind, False)
    assert faulty["alias"] in finding["automations"]
    assert types(await house.ask("check", automation=mended)) == []


async def test_a_draft_may_name_itself(editor, house):
    def stops(entity_id):
        return doing({"action": "automation.turn_off", "target": {"entity_id": entity_id}}, alias="Once")

    assert types(await house.ask("check", automation=stops("automation.once"))) == []
    assert types(await house.ask("check", automation=stops("automation.twice"))) == ["unknown_entity"]


async def test_the_finding_goes_when_the_helper_is_made_after_the_save(editor, house, hass):
    await house.ask("create_automation", automation=FAULTS["unknown_entity"][0], allow_findings=True)
    await house.settle()
    assert len(house.repairs) == 1
    hass.states.async_set("input_boolean.lampp", "off")
    await house.settle()
    assert house.repairs == {}
