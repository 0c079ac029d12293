"""The card on the demo's dashboard, and the ways to handle it."""

from contextlib import contextmanager
import re

from demo import ask, post, wait_for_count
from playwright.sync_api import expect
import pytest
import yaml

FINDINGS = 16
# Without it, one of the demo's house rules would be broken.
_KEEPS_THE_RULE = """
- triggers: {trigger: state, entity_id: input_boolean.office_window, to: "on"}
  actions: {action: input_boolean.turn_off, entity_id: input_boolean.office_heater}
"""


@pytest.fixture
def card(page, demo):
    page.goto(demo.dashboard)
    card = page.locator("automationscheck-card")
    expect(card.locator(".finding")).to_have_count(FINDINGS)
    return card


def row(card, title):
    return card.get_by_role("button", name=re.compile(re.escape(title)))


def opened(card, title):
    row(card, title).click()
    finding = card.locator(".finding:has(.body)")
    expect(finding).to_contain_text(title)
    return finding


def explore(card, text):
    card.get_by_role("combobox").fill(text)
    card.get_by_role("option").first.click()
    expect(card.locator("[data-part=changes]")).to_be_visible()


def set_options(page, **options):
    (entry,) = ask(page, "config_entries/get", domain="automationscheck")
    flow = post(page, "config/config_entries/options/flow", handler=entry["entry_id"])
    post(page, f"config/config_entries/options/flow/{flow['flow_id']}", **options)


@contextmanager
def automations(page, demo, text):
    """Other automations, for a while."""
    file = demo.folder / "automations.yaml"
    before = file.read_text()
    try:
        file.write_text(yaml.safe_dump(yaml.safe_load(text) + yaml.safe_load(_KEEPS_THE_RULE)))
        ask(page, "call_service", domain="automation", service="reload")
        yield
    finally:
        file.write_text(before)
        ask(page, "call_service", domain="automation", service="reload")
        wait_for_count(page, FINDINGS)
