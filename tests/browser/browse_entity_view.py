"""What the card says of one entity. Each test leaves the home as it found it."""

import re

from cards import automations, explore, opened, row, set_options
from demo import ask, shoot
from playwright.sync_api import expect


def test_a_conflict_is_seen_as_it_happens_and_the_light_says_why(card, page, demo):
    def call(action, entity_id, **data):
        domain = entity_id.partition(".")[0]
        ask(
            page, "call_service", domain=domain, service=action, service_data={"entity_id": entity_id, **data}
        )

    call("select_option", "input_select.house_mode", option="Away")
    call("turn_on", "input_boolean.front_door")
    expect(row(card, "Conflict")).to_contain_text("Seen once")
    evidence = opened(card, "Conflict").locator(".evidence")
    expect(evidence).to_contain_text("This happened once")
    shoot(card, "seen")

    explore(card, "hall light")
    happened = card.locator("[data-part=happened]")
    expect(happened.locator(".entry").first).to_contain_text("started when Front door changed to On")
    expect(happened.locator(".entry").first).to_contain_text("A person set this off: Demo.")
    assert happened.bounding_box()["y"] < card.locator("[data-part=changes]").bounding_box()["y"]
    shoot(card.locator(".explorer"), "why")
    evidence.get_by_role("link", name="Welcome light").click()
    expect(page).to_have_url(re.compile(r"/config/automation/trace/welcome_light\?run_id=\w+"))
    expect(page.locator("ha-automation-trace")).to_contain_text("Welcome light")

    call("select_option", "input_select.house_mode", option="Home")
    call("turn_off", "input_boolean.front_door")
    page.goto(demo.dashboard)
    expect(card.locator(".seen")).not_to_have_count(0)
    set_options(page, watch_runs=False)
    expect(card.locator(".seen")).to_have_count(0)
    set_options(page, watch_runs=True)


def test_why_did_this_light_turn_on(card):
    explore(card, "hall li")
    welcome = card.locator("[data-part=changes] .entry", has_text="Welcome light")
    expect(welcome.locator("dd")).to_have_text(
        ["Front door changes to On", "Dark outside is On", "Welcome", "sets Hall light to On"]
    )
    explore(card, "input_boolean.night_mode")
    expect(card.locator("[data-part=changes]")).to_contain_text("Bedtime")
    expect(card.locator("[data-part=reacts]")).to_contain_text("sets Stairs light to On")
    card.get_by_role("combobox").fill("no such thing")
    expect(card).to_contain_text("No entity matches.")


def test_the_search_and_a_long_answer(card, page, demo):
    card.get_by_role("combobox").fill("light")
    expect(card).to_contain_text(re.compile(r"\d+ more match"))
    expect(card.get_by_role("option").first).not_to_contain_text("Daylight")
    shoot(card.locator(".explorer"), "search")
    one = """
    - triggers: {trigger: event, event_type: e%d}
      actions: {action: input_boolean.turn_on, entity_id: input_boolean.hall_light}"""
    with automations(page, demo, "".join(one % number for number in range(40))):
        expect(card).to_contain_text("No errors or warnings")
        explore(card, "hall light")
        changes = card.locator("[data-part=changes]")
        expect(changes.locator(".entry", has_text="Scene")).to_have_count(1)
        changes.get_by_role("button", name="Show all 43").click()
        expect(changes.locator(".entry")).to_have_count(43)


def test_a_mistyped_entity_is_said_to_be_unknown(card):
    card.evaluate("card => card.setConfig({entity: 'light.typo'})")
    expect(card).to_contain_text("There is no entity light.typo")


def test_a_search_stays_in_its_card_and_ends_with_a_reload(card, page):
    def configure(**config):
        card.evaluate("(card, config) => card.setConfig(config)", config)

    configure(entity="input_boolean.television")
    explore(card, "hall light")
    configure(entity="input_boolean.heating")
    expect(card.locator(".subject")).to_contain_text("Heating")
    configure(entity="input_boolean.television")
    expect(card.locator(".subject")).to_contain_text("Hall light")
    page.reload()
    expect(card.locator(".finding").first).to_be_visible()
    configure(entity="input_boolean.television")
    expect(card.locator(".subject")).to_contain_text("Television")
