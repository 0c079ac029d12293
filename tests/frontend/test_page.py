"""The commands that only the page uses."""

from itertools import chain, combinations, pairwise
from random import Random

import pytest

from custom_components.automationscheck.engine.analysis.connections import MOST_NODES
from custom_components.automationscheck.render.map_layout import HEIGHT, WIDTH, lay_out
from tests.house import fight, flipper, switches

from .test_commands import checked


def links(reply):
    names = {node["key"]: node["entity_id"] or node["name"] for node in reply["nodes"]}
    return {
        (names[edge["from"]], edge["link"], names[edge["to"]]): edge["severity"] for edge in reply["edges"]
    }


async def test_the_map_follows_scripts_and_events_and_marks_findings(house, card):
    on, off = fight()
    await house.load({"dim": {"sequence": [*off["actions"], {"event": "dimmed"}]}}, "script")
    hearer = switches("Hearer", "turn_on", target="input_boolean.other")
    hearer["triggers"] = [
        {"trigger": "event", "event_type": "dimmed"},
        {"trigger": "homeassistant", "event": "start"},
    ]
    await checked(house, [on, off | {"actions": [{"action": "script.dim"}]}, hearer])
    reply = await card.ask("map")
    assert links(reply) == {
        ("input_boolean.door", "starts", "automation.lamp_on"): "warning",
        ("input_boolean.door", "starts", "automation.lamp_off"): "warning",
        ("automation.lamp_on", "sets", "input_boolean.lamp"): "warning",
        ("automation.lamp_off", "runs", "script.dim"): "warning",
        ("script.dim", "sets", "input_boolean.lamp"): "warning",
        ("script.dim", "sets", "dimmed"): None,
        ("dimmed", "starts", "automation.hearer"): None,
        ("Home Assistant starts", "starts", "automation.hearer"): None,
        ("automation.hearer", "sets", "input_boolean.other"): None,
    }
    x = {node["key"]: node["x"] for node in reply["nodes"]}
    assert all(x[edge["from"]] < x[edge["to"]] for edge in reply["edges"])
    marked = {node["entity_id"] for node in reply["nodes"] if node["findings"]}
    assert marked == {"automation.lamp_on", "automation.lamp_off", "script.dim", "input_boolean.lamp"}


async def test_the_map_widens_step_by_step_up_to_its_limit(house, card):
    many = [switches(f"A{n}", "turn_on", on=f"input_boolean.door_{n}") for n in range(MOST_NODES + 10)]
    await checked(house, many)
    reply = await card.ask("map", start=["input_boolean.lamp"])
    (lamp,) = [node for node in reply["nodes"] if node["is_start"]]
    assert lamp["hidden"] == len(many) - reply["shown_routines"] > 100
    wider = await card.ask("map", start=["input_boolean.lamp"], opened=[lamp["key"], "no such node"])
    assert wider["shown_routines"] == 2 * reply["shown_routines"]
    full = await card.ask("map", start=["input_boolean.lamp"], opened=[lamp["key"]] * 20)
    assert (len(full["nodes"]), full["is_full"]) == (MOST_NODES, True)
    assert (await card.ask("map", start=["light.unused"]))["nodes"] == []


async def test_the_map_hides_secrets(house, card):
    house.write("secrets.yaml", "event: swordfish_event\nid: swordfish_hook\nlamp: light.swordfish")
    house.write(
        "automations.yaml",
        """
        - triggers: [{trigger: event, event_type: !secret event}, {trigger: webhook, webhook_id: !secret id}]
          actions: [{event: !secret event}, {action: light.turn_on, entity_id: !secret lamp}]
        """,
    )
    await house.hass.services.async_call("automation", "reload", blocking=True)
    await house.ask("run")
    reply = await card.ask("map")
    assert len(reply["nodes"]) == 4
    assert "swordfish" not in str(reply) + str(await card.ask("overview", all=True))


@pytest.mark.parametrize("seed", range(20))
def test_no_box_overlaps_another_or_lies_on_a_line(seed):
    random = Random(seed)
    nodes = list(map(str, range(40)))
    edges = list(dict.fromkeys(tuple(random.sample(nodes, 2)) for _ in range(20 + 3 * seed)))
    boxes, lines = lay_out(nodes, edges)
    for (x, y), (other_x, other_y) in combinations(boxes.values(), 2):
        assert abs(x - other_x) > WIDTH or abs(y - other_y) > HEIGHT
    for (source, target), points in lines.items():
        assert points[0][0] - boxes[source][0] in (0, WIDTH)
        assert points[-1][0] - boxes[target][0] in (0, WIDTH)
        for (x, y), (next_x, _) in pairwise(points):
            column = [row for left, row in boxes.values() if {left, left + WIDTH} == {x, next_x}]
            assert all(abs(row - y) > HEIGHT / 2 for row in column)


async def test_the_page_gets_every_finding_with_its_entities(house, card):
    pairs = (fight(n, target=f"input_boolean.lamp_{n}", on=f"input_boolean.door_{n}") for n in range(110))
    await checked(house, [flipper(), *chain.from_iterable(pairs)])
    assert (await card.ask("overview"))["groups"]["warning"]["more"] == 10
    groups = (await card.ask("overview", all=True))["groups"]
    assert (len(groups["warning"]["items"]), groups["warning"]["more"]) == (110, 0)
    (loop,) = groups["error"]["items"]
    assert "automation.flipper" in loop["entity_ids"]
    assert any(each.startswith("input_boolean.") for each in loop["entity_ids"])


async def test_a_change_names_what_it_touched_and_only_plain_entries_are_given_out(house, card, monkeypatch):
    monkeypatch.setenv("CODE", "swordfish")
    house.write(
        "automations.yaml", "- {id: coded, alias: Coded, triggers: [], actions: [{event: !env_var CODE}]}"
    )
    await house.hass.services.async_call("automation", "reload", blocking=True)
    draft = {key: value for key, value in switches("New", "turn_on").items() if key != "id"}
    await card.ask("create_automation", automation=draft)
    (undo,) = (await card.ask("overview"))["undos"]
    assert undo["touched"] == ["automation.new"]
    assert await card.ask("editable", entity_id="automation.new") == {"config": draft}
    for entity_id in ("automation.coded", "automation.gone"):
        assert await card.ask("editable", entity_id=entity_id) == {"config": None}


async def test_a_refusal_is_in_the_language_of_the_home(house, card):
    house.hass.config.language = "de"
    error = (await card.send("undo_fix", undo_id="x"))["error"]
    assert error["translation_key"] == "unknown_undo"
    assert "Änderungen" in error["message"]
