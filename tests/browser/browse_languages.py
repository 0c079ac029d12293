"""Every repair of the example home, and the card, in each language."""

import re

from cards import FINDINGS
from demo import PHONE, ask, shoot, wait_for, wait_for_count
from playwright.sync_api import expect
import pytest

DIALOG = ":is(dialog-repairs-issue, step-flow-menu)"
AWKWARD = "Garage](https://example.com) [light"


def reload(page):
    page.reload()
    # A forced click would land on it.
    page.locator("#ha-launch-screen").wait_for(state="detached")
    wait_for_count(page, FINDINGS)


def speak(page, demo, language):
    page.goto(f"{demo.origin}/config/repairs")
    wait_for_count(page, FINDINGS)
    ask(page, "config/core/update", language=language)
    ask(page, "call_service", domain="automationscheck", service="run")
    reload(page)


@pytest.mark.parametrize(
    ("options", "language", "heading"),
    [({"locale": "de-DE"}, "de", "Die übliche Abhilfe"), ({"locale": "en-GB"}, "en", "The usual fix")],
)
def test_every_repair_and_the_card(page, demo, language, heading):
    speak(page, demo, language)
    rows = page.locator("ha-config-repairs").get_by_role("button")
    expect(rows).to_have_count(FINDINGS)
    for number in range(FINDINGS):
        rows.nth(number).click(force=True)
        dialog = page.locator(f"{DIALOG} ha-markdown")
        expect(dialog).to_contain_text(heading)
        # A template is quoted as it was written.
        expect(dialog).not_to_contain_text(re.compile(r"(?<!')input_"))
        expect(dialog).not_to_contain_text("\\")
        shoot(page, f"repairs-{language}/{number:02}")
        page.keyboard.press("Escape")
        expect(dialog).to_have_count(0)

    page.set_viewport_size(PHONE | {"height": 2200})
    page.goto(demo.dashboard)
    card = page.locator("automationscheck-card")
    card.locator(".finding.warning .row").first.click()
    expect(card).to_contain_text(heading)
    shoot(card, f"card-{language}")


def test_a_name_with_link_syntax_keeps_its_link(page, demo):
    speak(page, demo, "en")
    ask(page, "config/entity_registry/update", entity_id="automation.garage_light", name=AWKWARD)
    wait_for(page, "JSON.stringify(hass.states['sensor.automationscheck_findings']).includes('example.com')")
    reload(page)
    page.get_by_text("asks for a trigger that does not exist").click(force=True)
    links = page.locator(f"{DIALOG} ha-markdown a")
    expect(links).to_have_text([AWKWARD, AWKWARD])
    expect(links.first).to_have_attribute("href", "/config/automation/edit/garage_light")
