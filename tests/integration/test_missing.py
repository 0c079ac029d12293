"""What is missing or dropped, from the change in Home Assistant to Repairs, the sensor and the card."""

from homeassistant.helpers import entity_registry as er, issue_registry as ir
from homeassistant.setup import async_setup_component
import pytest

from ..faults import FAULTS, LAMP, doing, furnish
from ..frontend.conftest import Card
from ..house import CONFIGURATION, DOMAIN, switches

TEMPLATE = "template: {sensor: {name: Level, state: '1'}}\n"


def on(entity_id, step=LAMP):
    return doing(step, id="draft", triggers=[{"trigger": "state", "entity_id": entity_id}])


def shown(house, *keys):
    """From the sensor, since `run` would itself start a check."""
    return [tuple(each[key] for key in keys) for each in house.sensor.attributes["findings"]]


@pytest.fixture
def wait(house, freezer):
    async def wait(seconds=5):
        for step in (seconds, 2, 2, 2):
            freezer.tick(step)
            await house.settle(0)

    return wait


@pytest.fixture
def changes(hass):
    """Each creation and removal of one of our repairs."""

    async def note(event):
        if event.data["domain"] == DOMAIN and event.data["action"] != "update":
            seen.append((event.data["action"], event.data["issue_id"].rpartition("_")[0]))

    seen = []
    hass.bus.async_listen(ir.EVENT_REPAIRS_ISSUE_REGISTRY_UPDATED, note)
    return seen


@pytest.mark.parametrize("kind", ["unknown_entity", "unknown_action"])
async def test_it_is_raised_when_it_goes_and_cleared_when_it_comes(house, hass, wait, changes, kind):
    come, go = {
        "unknown_entity": (
            lambda: hass.states.async_set("sensor.level", "1"),
            lambda: hass.states.async_remove("sensor.level"),
        ),
        "unknown_action": (
            lambda: hass.services.async_register("hub", "ring", print),
            lambda: hass.services.async_remove("hub", "ring"),
        ),
    }[kind]
    hass.states.async_set("sensor.level", "1")
    hass.services.async_register("hub", "ring", print)
    await house.load([on("sensor.level", {"action": "hub.ring"})])
    await house.install()
    hass.states.async_set("sensor.level", "unavailable")
    await wait()
    assert changes == []
    go()
    await wait()
    assert changes == [("create", kind)]
    come()
    await wait()
    assert (changes[1:], house.sensor.state) == ([("remove", kind)], "0")


async def test_reloads_neither_raise_nor_withdraw_a_repair(house, hass, wait, changes):
    house.write("configuration.yaml", CONFIGURATION + TEMPLATE)
    assert await async_setup_component(
        hass, "template", {"template": {"sensor": {"name": "Level", "state": "1"}}}
    )
    await hass.async_block_till_done()  # Its sensor is added after the set-up has returned.
    await house.load({"greet": {"sequence": []}}, "script")
    await house.load([on(["sensor.level", "sensor.gone"], {"action": "script.greet"})])
    await house.install()
    await wait()
    assert shown(house, "entity") == [("sensor.gone",)]
    for domain in ("template", "script", "automation", "input_boolean"):
        await house.call(f"{domain}.reload")
        await wait(1)
    await hass.config_entries.async_reload(house.entry.entry_id)
    await wait(200)
    assert changes == [("create", "unknown_entity")]


async def test_a_rename_gives_the_new_id(house, hass, wait):
    await house.load([on("input_boolean.door")])
    await house.install()
    er.async_get(hass).async_update_entity("input_boolean.door", new_entity_id="input_boolean.entrance")
    await wait()
    assert shown(house, "entity", "suggestion") == [("input_boolean.door", "input_boolean.entrance")]
    await house.load([on("input_boolean.entrance")])
    await wait()
    assert house.repairs == {}


@pytest.mark.parametrize("disabled", [True, False])
async def test_a_disabled_entity_is_said_to_be_so(house, hass, wait, disabled):
    registry = er.async_get(hass)
    await house.load([on("input_boolean.door")])
    await house.install()
    if disabled:
        registry.async_update_entity("input_boolean.door", disabled_by=er.RegistryEntryDisabler.USER)
    else:
        registry.async_remove("input_boolean.door")
    await wait()
    ((kind, message),) = shown(house, "type", "message")
    assert (kind, "disabled" in message) == ("unknown_entity", disabled)


@pytest.mark.parametrize(("listed", "repairs"), [("sensor.gone", 0), ("sensor.other", 1)])
async def test_what_spook_reports_too_is_a_note(house, hass, wait, listed, repairs):
    issue_id = "automation_unknown_entity_references_automation.draft"
    await house.load([on("sensor.gone")])
    await house.install()
    ir.async_create_issue(
        hass,
        "spook",
        issue_id,
        is_fixable=False,
        severity=ir.IssueSeverity.WARNING,
        translation_key="automation_unknown_entity_references",
        translation_placeholders={"entities": f"- `{listed}`"},
    )
    await wait()
    assert (len(house.repairs), house.sensor.attributes["notes"]) == (repairs, 1 - repairs)
    ir.async_delete_issue(hass, "spook", issue_id)
    await wait()
    assert len(house.repairs) == 1


async def test_a_duplicate_id_in_every_outlet(house, hass, hass_ws_client):
    first, second = switches("First", "turn_on"), switches("Second", "turn_on")
    await house.install()
    card = Card(await hass_ws_client(hass))
    await house.load([first, second | {"id": "first"}])
    await house.settle()
    ((finding_id, *rest),) = shown(house, "id", "type", "severity", "automations")
    assert rest == ["not_loaded", "error", ["Second"]]
    words = house.repairs[finding_id].translation_placeholders
    assert "Second" in words["names"]
    assert "Second" in words["where"]
    # The editor would open the other one.
    assert "](" not in words["where"]
    assert finding_id in str(await card.ask("overview"))
    assert "Second" in str(await card.ask("finding", finding_id=finding_id))

    ir.async_ignore_issue(hass, DOMAIN, finding_id, True)
    await house.call("automation.reload")
    await house.settle()
    assert shown(house, "id", "ignored") == [(finding_id, True)]
    await house.load([first, second])
    await house.settle()
    assert (house.repairs, shown(house)) == ({}, [])


@pytest.mark.parametrize("kind", FAULTS)
async def test_an_ignore_lasts_until_the_fault_is_mended(house, hass, kind):
    async def load(automation):
        await house.load([automation | {"id": "draft"}])
        await house.settle()
        return shown(house, "type", "ignored")

    faulty, mended = FAULTS[kind]
    await furnish(house)
    await house.install()
    assert await load(faulty) == [(kind, False)]
    ir.async_ignore_issue(hass, DOMAIN, *house.repairs, True)
    await hass.config_entries.async_reload(house.entry.entry_id)
    assert await load(faulty | {"alias": "Moved", "actions": [{"delay": 1}, *faulty["actions"]]}) == [
        (kind, True)
    ]
    assert house.sensor.state == "0"
    assert await load(mended) == []
    assert await load(faulty) == [(kind, False)]
