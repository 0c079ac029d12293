"""A new user's first minutes: add it, read a repair, ignore it, fix two and undo that."""

import re

from demo import DESKTOP, PHONE, shoot, wait_for_count
from playwright.sync_api import expect

DEMO_OPTIONS = ["--not-added"]
# Without the house rules, which the demo adds together with the integration.
FINDINGS = 15


def open_repair(page, title):
    # Not forced, since the launch screen still covers the list for a moment after it is drawn.
    page.get_by_role("button", name=title).click()
    expect(page.get_by_text("The usual fix")).to_be_visible()
    if page.get_by_text("still being worked out").count():
        choose(page, "Show fixes")
        expect(page.get_by_text("still being worked out")).to_have_count(0)
        expect(page.get_by_text("The usual fix")).to_be_visible()


def choose(page, option):
    page.locator("step-flow-menu .options").get_by_text(option).click(force=True)


def test_from_adding_to_fixing(page, demo):
    page.goto(f"{demo.origin}/config/integrations/dashboard")
    page.get_by_role("button", name="Add integration").click()
    page.locator("dialog-add-integration input").fill("Automationscheck")
    page.locator("ha-integration-list-item", has_text="Automationscheck").click()
    expect(page.get_by_text("Checking never switches a device")).to_be_visible()
    shoot(page, "add")
    page.get_by_role("button", name="Submit").click()
    page.get_by_role("button", name=re.compile("finish", re.IGNORECASE)).click()
    wait_for_count(page, FINDINGS)

    page.goto(f"{demo.origin}/config/repairs")
    conflict = page.get_by_text("Conflict between")
    expect(conflict).to_be_visible()
    shoot(page, "repairs")
    open_repair(page, "Conflict between")
    shoot(page, "repair")
    page.set_viewport_size(PHONE)
    shoot(page, "repair-phone")
    page.set_viewport_size(DESKTOP)
    choose(page, "Ignore, since it is intended")
    expect(page.get_by_text("It is ignored.")).to_be_visible()
    wait_for_count(page, FINDINGS - 1)
    page.goto(demo.dashboard)
    card = page.locator("automationscheck-card")
    card.get_by_role("button", name="Ignored (1)").click()
    card.get_by_role("button", name="Conflict between").click()
    card.get_by_role("button", name="Stop ignoring").click()
    wait_for_count(page, FINDINGS)

    file = demo.folder / "automations.yaml"
    original = file.read_text()
    page.goto(f"{demo.origin}/config/repairs")
    open_repair(page, "Conflict between")
    expect(page.locator("step-flow-menu ol")).to_contain_text("Let “Welcome light” win")
    choose(page, "Let “Welcome light” win")
    expect(page.get_by_text("decides otherwise")).to_be_visible()
    shoot(page, "fix")
    page.set_viewport_size(PHONE)
    shoot(page, "fix-phone")
    for part in page.locator("step-flow-menu :is(pre, .options)").all():
        box = part.bounding_box()
        assert box["x"] + box["width"] <= PHONE["width"]
    page.set_viewport_size(DESKTOP)
    assert file.read_text() == original
    choose(page, "Apply")
    wait_for_count(page, FINDINGS - 1)
    without_conflict = file.read_text()
    assert "Give way if “Welcome light” decides otherwise" in without_conflict

    page.goto(f"{demo.origin}/config/repairs")
    expect(page.get_by_text("Loop between")).to_be_visible()
    expect(conflict).to_have_count(0)
    open_repair(page, "asks for a trigger that does not exist")
    choose(page, "Replace “opend” with “opened”")
    choose(page, "Apply")
    wait_for_count(page, FINDINGS - 2)
    assert file.read_text() == without_conflict.replace("id: opend", "id: opened")

    page.goto(f"{demo.origin}/config/automation/edit/save_power_while_away")
    expect(page.locator("ha-automation-editor")).to_contain_text(
        "Give way if “Welcome light” decides otherwise"
    )
    shoot(page, "fix-in-editor")

    page.goto(demo.dashboard)
    for count in (FINDINGS - 1, FINDINGS):
        expect(card.get_by_role("button", name="Undo", exact=True)).to_have_count(FINDINGS + 1 - count)
        card.get_by_role("button", name="Undo", exact=True).first.click()
        wait_for_count(page, count)
    assert file.read_text() == original


def test_a_repair_leads_to_the_editor_and_one_without_a_fix_can_be_ignored(page, demo):
    page.goto(f"{demo.origin}/config/repairs")
    open_repair(page, "asks for a trigger that does not exist")
    page.get_by_role("link", name="Garage light").first.click()
    expect(page).to_have_url(f"{demo.origin}/config/automation/edit/garage_light")
    expect(page.get_by_text("The usual fix")).not_to_be_visible()

    page.goto(f"{demo.origin}/config/repairs")
    open_repair(page, "has a trigger that does nothing")
    choose(page, "Ignore, since it is intended")
    wait_for_count(page, FINDINGS - 1)
