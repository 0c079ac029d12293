"""The card's websocket commands."""

import gc
import json

from homeassistant.core import CoreState
from homeassistant.helpers import issue_registry as ir
import pytest

from custom_components.automationscheck.api import card_replies
from custom_components.automationscheck.engine.analysis.graph import Graph
from custom_components.automationscheck.render.finding import MAX_NODES
from tests.house import DOMAIN, fight, flipper, switches

from .conftest import Card


async def checked(house, automations):
    await house.load_whole(automations)
    await house.ask("run")


async def only_finding(card, group):
    (finding,) = (await card.ask("overview"))["groups"][group]["items"]
    return finding


@pytest.mark.parametrize(
    ("command", "fields"),
    [
        ("subscribe", {}),
        ("overview", {}),
        ("map", {}),
        ("editable", {"entity_id": "automation.x"}),
        ("finding", {"finding_id": "x"}),
        ("ignore", {"finding_id": "x", "ignore": True}),
        ("explain", {"entity_id": "input_boolean.lamp"}),
    ],
)
async def test_is_for_administrators(house, hass_ws_client, hass_read_only_access_token, command, fields):
    await house.install()
    guest = Card(await hass_ws_client(house.hass, hass_read_only_access_token))
    assert await guest.refused(command, **fields) == "unauthorized"


async def test_overview_groups_findings_and_says_what_was_skipped(house, card):
    broken = {"id": "broken", "alias": "Broken", "triggers": [{"trigger": "state"}], "actions": []}
    vague = switches("Vague", "turn_on", target="{{ states('input_text.target') }}", on="input_boolean.x")
    await checked(house, [*fight(), flipper(), broken, vague])
    overview = await card.ask("overview")
    types = {name: [item["type"] for item in group["items"]] for name, group in overview["groups"].items()}
    assert types == {"error": ["self_trigger"], "warning": ["conflict"], "note": [], "ignored": []}
    assert (overview["status"], overview["checked"], overview["unresolved_steps"]) == ("ready", 4, 1)
    assert [skip["name"] for skip in overview["skipped"]["items"]] == ["Broken"]
    assert overview["links"] == {
        "automation.broken": "/config/automation/edit/broken",
        "automation.vague": "/config/automation/edit/vague",
    }


async def test_a_finding_has_routes_places_and_links(house, card):
    on, off = fight()
    del off["id"]
    await checked(house, [on | {"id": "a/b c"}, off])
    details = await card.ask("finding", finding_id=(await only_finding(card, "warning"))["id"])
    assert {tuple((hop["kind"], hop["value"]) for hop in route) for route in details["routes"]} == {
        (("trigger", ""), ("automation", ""), ("entity", value)) for value in ("On", "Off")
    }
    assert all("action 1" in place["steps"]["items"] for place in details["places"]["items"])
    assert details["links"] == {
        "automation.lamp_on": "/config/automation/edit/a%2Fb%20c",
        "automation.lamp_off": "/config/automation/show/automation.lamp_off",
    }


async def test_ignoring_is_shared_with_repairs(house, hass, card):
    await checked(house, fight())
    finding = await only_finding(card, "warning")
    await card.ask("ignore", finding_id=finding["id"], ignore=True)
    assert house.repairs[finding["id"]].dismissed_version
    assert (house.sensor.state, await only_finding(card, "ignored")) == ("0", finding)
    ir.async_ignore_issue(hass, DOMAIN, finding["id"], False)
    await hass.async_block_till_done()
    assert await only_finding(card, "warning") == finding


async def test_bad_requests_are_refused(house, card):
    assert await card.refused("finding", finding_id="gone") == "not_found"
    assert await card.refused("ignore", finding_id="gone", ignore=True) == "not_found"
    assert await card.refused("explain", entity_id="no entity") == "invalid_format"
    assert not house.entry.runtime_data.publisher.ignored.ids


async def test_a_subscription_outlives_the_entry(house, hass, card):
    async def news():
        before = card.events
        status = (await card.ask("overview"))["status"]
        return card.events > before, status

    subscription = (await card.send("subscribe"))["id"]
    assert await news() == (False, "ready")
    await hass.config_entries.async_unload(house.entry.entry_id)
    assert await news() == (True, "stopped")
    await hass.config_entries.async_setup(house.entry.entry_id)
    await hass.async_block_till_done()
    assert await news() == (True, "ready")
    await house.ask("run")
    assert await news() == (True, "ready")

    await card.client.send_json_auto_id({"type": "unsubscribe_events", "subscription": subscription})
    assert (await card.client.receive_json())["success"]
    await hass.config_entries.async_reload(house.entry.entry_id)
    await hass.async_block_till_done()
    assert await news() == (False, "ready")


async def test_nothing_is_shown_of_a_half_loaded_home(house, hass, hass_ws_client):
    card = Card(await hass_ws_client(hass))
    hass.set_state(CoreState.starting)
    await house.install()
    assert await card.ask("overview") == {"status": "waiting", "failed": False}
    assert await card.refused("explain", entity_id="input_boolean.lamp") == "home_assistant_error"


async def test_a_long_list_is_cut(house, card):
    typo = [{"condition": "trigger", "id": "typo"}]
    many = [switches(f"{n} {'x' * 900}", "turn_on", id=str(n), conditions=typo) for n in range(120)]
    await checked(house, many)
    errors = (await card.ask("overview"))["groups"]["error"]
    assert (len(errors["items"]), errors["more"]) == (
        card_replies.MAX_FINDINGS,
        120 - card_replies.MAX_FINDINGS,
    )
    assert len(json.dumps(errors)) < 50_000


async def test_a_long_cycle_keeps_both_ends(house, card):
    def relay(n):
        trigger = {"trigger": "event", "event_type": f"e{n}"}
        return {
            "id": f"{n:02}",
            "alias": f"R{n}",
            "triggers": [trigger],
            "actions": [{"event": f"e{(n + 1) % 30}"}],
        }

    await checked(house, [relay(n) for n in range(30)])
    (route,) = (await card.ask("finding", finding_id=(await only_finding(card, "error"))["id"]))["routes"]
    assert len(route) == MAX_NODES
    assert (route[0]["name"], route[-1]["name"]) == ("R0", "e0")
    assert [hop["name"] for hop in route if hop["kind"] == "gap"] == ["21 more stops"]


async def test_explaining_switches_nothing_and_keeps_no_graph(house, hass, card):
    await checked(house, fight())
    before = hass.states.async_all("input_boolean")
    answer = await card.ask("explain", entity_id="input_boolean.lamp")
    assert len(answer["changed_by"]["items"]) == 2
    assert hass.states.async_all("input_boolean") == before
    gc.collect()
    assert not any(type(thing) is Graph for thing in gc.get_objects())


async def test_disabled_automations_are_explained_only_with_the_option(house, card):
    await checked(house, [switches("Asleep", "turn_on", initial_state=False)])
    answer = await card.ask("explain", entity_id="input_boolean.lamp")
    assert (answer["changed_by"]["items"], answer["disabled"]) == ([], 1)
    await house.set_options(include_disabled=True)
    answer = await card.ask("explain", entity_id="input_boolean.lamp")
    assert (len(answer["changed_by"]["items"]), answer["disabled"]) == (1, 0)


async def test_every_action_is_a_websocket_command_too(house, hass, hass_ws_client):
    await house.load(fight())
    await house.install()
    card, actions = (
        Card(await hass_ws_client(hass)),
        hass.services.async_services_for_domain("automationscheck"),
    )
    assert {f"automationscheck/{name}" for name in actions} <= hass.data["websocket_api"].keys()
    (finding,) = (await card.ask("run"))["findings"]
    assert await card.ask("propose_fixes", finding_id=finding["id"]) == await house.ask(
        "propose_fixes", finding_id=finding["id"]
    )
