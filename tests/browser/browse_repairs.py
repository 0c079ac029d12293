"""A new user's first minutes: add the integration, read a repair, fix one finding and ignore another."""

import re

from demo import DESKTOP, PHONE, shoot, wait_for_count
from playwright.sync_api import expect

DEMO_OPTIONS = ["--not-added"]
FINDINGS = 15


def open_repair(page, title):
    # The list item's own overlay takes the click.
    page.get_by_text(title).click(force=True)
    expect(page.get_by_text("The usual fix")).to_be_visible()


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
    page.get_by_role("button", name="Ignore").click()
    wait_for_count(page, FINDINGS - 1)
    expect(conflict).to_have_count(0)

    open_repair(page, "asks for a trigger that does not exist")
    page.get_by_role("link", name="Garage light").first.click()
    expect(page).to_have_url(f"{demo.origin}/config/automation/edit/garage_light")
    editor = page.locator("ha-automation-editor")
    editor.locator("[slot=toolbar-icon]").get_by_role("button", name="Menu").click()
    page.get_by_role("menuitem", name="Edit in YAML").click()
    text = editor.locator(".cm-content")
    expect(text).to_contain_text("opend")
    text.get_by_text("opend", exact=False).last.click()
    page.keyboard.press("End")
    page.keyboard.press("ArrowLeft")
    page.keyboard.insert_text("e")
    editor.get_by_role("button", name="Save").click()
    wait_for_count(page, FINDINGS - 2)
    assert "opend" not in (demo.folder / "automations.yaml").read_text()

    page.goto(f"{demo.origin}/config/repairs")
    expect(page.get_by_text("Loop between")).to_be_visible()
    expect(page.get_by_text("asks for a trigger that does not exist")).to_have_count(0)

    page.goto(demo.dashboard)
    expect(page.locator("automationscheck-card").get_by_role("button", name="Ignored (1)")).to_be_visible()
