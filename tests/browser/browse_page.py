"""One real job in each part of the page. Each test leaves the home as it found it."""

from itertools import combinations
import re
import subprocess
import sys

from cards import FINDINGS, automations, opened
from demo import DESKTOP, PHONE, ROOT, ask, shoot, wait_for, wait_for_count
from playwright.sync_api import expect
import pytest

MARKUP = '<img src=x onerror="window.ran=1">'


@pytest.fixture
def visit(page, demo):
    def visit(path):
        page.goto(f"{demo.origin}/automationscheck/{path}")
        page.locator("#ha-launch-screen").wait_for(state="detached")
        ours = page.locator("automationscheck-page")
        expect(ours.locator("nav [aria-current]")).to_be_visible()
        return ours

    return visit


@pytest.fixture
def file(demo):
    """The automations, which must be as they were when the test ends."""
    file = demo.folder / "automations.yaml"
    original = file.read_text()
    yield file
    assert file.read_text() == original


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def pick(picker, text):
    """Choose in one of Home Assistant's searchable pickers."""
    picker.click()
    picker.get_by_role("textbox").fill(text)
    picker.locator("ha-picker-combo-box").get_by_text(text, exact=True).first.click()
    expect(picker.get_by_role("textbox")).to_have_count(0)


def select(scope, label, option):
    scope.locator("ha-selector-select", has_text=label).click()
    scope.get_by_role("menuitem", name=option).click()


def undo(ours):
    ours.get_by_role("link", name="Findings", exact=True).click()
    press(ours, "Undo")
    expect(ours.get_by_role("button", name="Undo", exact=True)).to_have_count(0)


def state(page, entity_id):
    return next(each for each in ask(page, "get_states") if each["entity_id"] == entity_id)["state"]


def test_the_sidebar_and_the_card_lead_to_the_page(card, page, demo):
    card.get_by_role("link", name="Open the Automationscheck page").click()
    expect(page).to_have_url(f"{demo.origin}/automationscheck/findings")
    page.go_back()
    page.locator("#sidebar-panel-automationscheck").click()
    expect(page.locator("automationscheck-page .finding")).to_have_count(FINDINGS)


def test_findings_are_filtered_fixed_and_undone(visit, page, file):
    ours = visit("findings")
    pick(ours.locator("ha-area-picker"), "Garden")
    select(ours, "Severity", "Errors")
    expect(ours.locator(".finding")).to_have_count(2)
    ours.get_by_role("searchbox").press_sequentially("garage")
    finding = opened(ours, "asks for a trigger that does not exist")
    page.reload()
    expect(ours.locator(".finding")).to_have_count(1)
    press(finding, "Show fixes")
    press(finding, "Apply")
    wait_for_count(page, FINDINGS - 1)
    assert "id: opend" not in file.read_text()
    expect(ours.locator(".changes")).to_be_focused()
    expect(ours.locator(".changes").get_by_role("link")).to_have_text("Garage light")
    undo(ours)
    wait_for_count(page, FINDINGS)


def test_every_finding_is_listed_and_names_stay_text(visit, page, demo):
    one = """
    - alias: '%s %d'
      triggers: {trigger: event, event_type: e}
      actions: {action: input_boolean.turn_on, entity_id: input_boolean.gone_%d}"""
    ours = visit("findings")
    with automations(page, demo, "".join(one % (MARKUP, number, number) for number in range(120))):
        expect(ours.locator(".finding", has_text="input_boolean.gone_")).to_have_count(120)
        ours.get_by_role("link", name="Map", exact=True).click()
        expect(ours.locator(".node.automation").first).to_contain_text(MARKUP)
        assert page.evaluate("window.ran") is None


def test_the_map_widens_and_leads_to_a_finding(visit, page):
    ours = visit("map")
    pick(ours.locator("ha-entity-picker"), "Front door")
    door, light = (
        ours.get_by_role("button", name=re.compile(f"^Entity, {each}"))
        for each in ("Front door", "Hall light")
    )
    expect(light).to_have_count(0)
    ours.get_by_role("button", name=re.compile("more around Welcome$")).focus()
    page.keyboard.press("Enter")
    expect(light).to_be_visible()
    assert door.bounding_box()["x"] < light.bounding_box()["x"]
    page.go_back()
    expect(light).to_have_count(0)
    page.go_forward()
    page.reload()
    light.click()
    expect(ours.locator(".selection [data-part=changes]")).to_contain_text("Save power while away")
    ours.locator(".selection").get_by_role("link", name="Conflict between").click()
    expect(ours.locator(".finding:has(.body)")).to_contain_text("Conflict between")
    press(ours, "Ignore")
    wait_for_count(page, FINDINGS - 1)
    page.go_back()
    expect(light).to_have_accessible_name("Entity, Hall light")
    (ignored,) = ask(page, "automationscheck/overview")["groups"]["ignored"]["items"]
    ask(page, "automationscheck/ignore", finding_id=ignored["id"], ignore=False)


def test_an_entity_tells_its_past_and_is_replaced(visit, page, file):
    ours = visit("entity")
    ours.get_by_role("textbox", name="ID of a removed entity").fill("switch.old_fountain")
    page.keyboard.press("Enter")
    expect(ours.locator(".past li").first).to_contain_text("at 13:00")

    pick(ours.locator("ha-entity-picker").first, "Hall light")
    expect(ours.locator(".past")).to_contain_text("started when Front door changed to On")
    expect(ours.locator("[data-part=shown]")).to_contain_text("Demo")
    evenings = [
        each
        for each in ask(page, "automationscheck/why", entity_id="input_boolean.hall_light")["events"]
        if each["time"].endswith("23:00:00+00:00")
    ]
    day = evenings[2]["time"][:10]
    ours = visit(f"entity?entity=input_boolean.hall_light&day={day}&time=23:30:00")
    expect(ours.locator(".past li").first).to_contain_text(f"at 23:00 on {day}")

    ours = visit("entity?entity=input_boolean.stairs_light")
    pick(ours.locator("ha-entity-picker").last, "Christmas tree")
    expect(ours.locator(".added").first).to_contain_text("input_boolean.christmas_tree")
    assert "christmas_tree" not in file.read_text()
    press(ours, "Apply")
    expect(ours).to_contain_text("The changes are saved.")
    night_light = ask(page, "automation/config", entity_id="automation.night_light")
    assert "input_boolean.christmas_tree" in str(night_light)
    undo(ours)


def test_a_scenario_is_played_and_copied_as_a_test(visit, page, demo, tmp_path):
    ours = visit("try")
    for kind, entity in (
        ("An entity changes", "Garden valve"),
        ("Time passes", None),
        ("Expect a state", "Garden pump"),
    ):
        select(ours, "Next step", kind)
        if entity:
            pick(ours.locator(".builder ha-entity-picker"), entity)
            pick(ours.locator(".builder ha-selector-state"), "On")
        else:
            ours.locator(".builder").get_by_role("spinbutton", name="mm").fill("2")
            page.keyboard.press("Tab")
        press(ours, "Add step")
    page.reload()
    expect(ours.locator(".steps li")).to_have_text(
        ["1. Garden valve changes to On", "2. Wait 2 minutes", "3. Garden pump should be On"]
    )
    press(ours, "Play")
    expect(ours).to_contain_text("Every state was as expected.")
    expect(ours.locator(".log")).to_contain_text("“Start the garden pump” starts")
    assert state(page, "input_boolean.garden_pump") == "off"
    shoot(page, "page/scenario")

    press(ours, "Copy as a test")
    expect(ours.locator("ha-yaml-editor")).to_contain_text("expect")
    (test := tmp_path / "test.yaml").write_text(ours.locator("ha-yaml-editor").evaluate("each => each.yaml"))
    command = [
        sys.executable,
        "-m",
        "custom_components.automationscheck.cli",
        ROOT / "examples/home",
        "--test",
        test,
    ]
    assert (
        "passed: Scenario"
        in subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout
    )

    press(ours, "What if Home Assistant restarted now?")
    press(ours, "Cancel")
    expect(ours).to_contain_text("It was cancelled.")
    press(ours, "What if Home Assistant restarted now?")
    expect(ours.get_by_role("progressbar")).to_be_visible()
    expect(ours.get_by_role("progressbar")).to_have_count(0)
    expect(ours.get_by_role("alert").filter(has_text=re.compile("."))).to_have_count(0)


def edit(ours, old, new):
    editor = ours.locator("ha-code-editor")
    expect(editor).to_contain_text(old)
    text = editor.evaluate("each => each.value").replace(old, new)
    editor.get_by_role("textbox").click()
    ours.page.keyboard.press("ControlOrMeta+a")
    ours.page.keyboard.insert_text(text)


def test_an_edit_is_replayed_and_saved(visit, page, file):
    ours = visit("try")
    pick(ours.locator("ha-entity-picker").last, "Welcome light")
    edit(ours, "state: 'on'", "state: 'off'")
    page.reload()
    press(ours, "Replay last week")
    expect(ours).to_contain_text(re.compile(r"With the draft, \d+ calls would have been different"))
    lane = ours.locator(".lane", has_text="Hall light")
    before, after = (
        each.locator("rect:not(.mark)").all_text_contents() for each in lane.get_by_role("img").all()
    )
    assert any("19:00: On" in each for each in before)
    assert any("8:00: On" in each for each in after)
    assert not any("19:00: On" in each for each in after)
    lane.get_by_role("img").last.scroll_into_view_if_needed()
    shoot(page, "page/replay")
    press(ours, "Save the edit")
    expect(ours).to_contain_text("Saved as Welcome light.")
    saved = ask(page, "automation/config", entity_id="automation.welcome_light")["config"]
    assert saved["conditions"][0]["state"] == "off"
    assert "# conflict" in file.read_text()
    undo(ours)


def test_an_automation_is_asked_for_in_plain_words(visit, page, file):
    ours = visit("try")
    ours.get_by_role("textbox", name="Or ask in plain words").fill(
        "When the front door opens, turn on the Christmas tree"
    )
    page.keyboard.press("Enter")
    expect(ours.locator("ha-code-editor")).to_contain_text("input_boolean.christmas_tree")
    press(ours, "Save as a new automation")
    expect(ours).to_contain_text("Saved as")
    assert ask(page, "automationscheck/explain", entity_id="input_boolean.christmas_tree")["changed_by"][
        "items"
    ]
    undo(ours)


def test_rules_have_verdicts_and_lead_to_their_form(visit, page):
    ours = visit("rules")
    expect(ours.locator(".verdict")).to_have_text(["Broken", "Holds"])
    expect(ours.locator(".story").first).to_contain_text("It can do so while Garden valve is Off.")
    ours.get_by_role("link", name="Add or change a rule").click()
    page.get_by_role("button", name=re.compile("Add.*rule", re.IGNORECASE)).first.click()
    form = page.locator("step-flow-form")
    form.get_by_role("textbox", name="Name").fill("No tree")
    pick(form.locator("ha-entity-picker").first, "Christmas tree")
    pick(form.locator("ha-selector-state"), "On")
    shoot(page, "page/rule-form")
    press(page, "Submit")
    wait_for(page, "hass.callWS({type: 'automationscheck/rules'}).then(({rules}) => rules.length === 3)")
    ours = visit("rules")
    expect(ours.locator(".rule", has_text="No tree")).to_contain_text("Holds")
    (entry,) = ask(page, "config_entries/get", domain="automationscheck")
    (added,) = [
        each
        for each in ask(page, "config_entries/subentries/list", entry_id=entry["entry_id"])
        if each["title"] == "No tree"
    ]
    ask(
        page, "config_entries/subentries/delete", entry_id=entry["entry_id"], subentry_id=added["subentry_id"]
    )
    expect(ours.locator(".verdict")).to_have_count(2)


def test_what_is_unused_leads_to_its_own_page(visit, page):
    ours = visit("tidy")
    unused = [each["name"] for each in ask(page, "automationscheck/unused")["items"]]
    assert unused == ["Christmas tree", "Party"]
    ours.get_by_role("link", name="Party").click()
    expect(page.locator("ha-script-editor")).to_contain_text("Party")
    page.go_back()
    ours.get_by_role("link", name="Christmas tree").click()
    expect(page.locator("ha-more-info-dialog")).to_contain_text("Christmas tree")


_LOOKS = [
    pytest.param(
        {"viewport": size | {"height": 1400}, "color_scheme": scheme, "locale": locale},
        id=f"{name}-{scheme}-{locale}",
    )
    for locale in ("de", "en-GB")
    for name, size in (("desktop", DESKTOP), ("phone", PHONE))
    for scheme in ("light", "dark")
]
_PARTS = {
    "findings": ".finding",
    "map": ".node",
    "entity?entity=input_boolean.hall_light": "[data-part=changes]",
    "try?automation=automation.welcome_light": ".cm-line",
    "rules": ".rule",
    "tidy": ".entry",
}


@pytest.mark.parametrize("options", _LOOKS)
def test_every_part_fits(visit, page, options, request):
    ours = visit("findings")
    ask(page, "config/core/update", language=options["locale"][:2])
    ask(page, "automationscheck/run")
    expect(ours.locator("nav")).to_contain_text("Befunde" if options["locale"] == "de" else "Findings")
    for path, content in _PARTS.items():
        page.evaluate(
            "to => { history.pushState(null, '', to); dispatchEvent(new CustomEvent('location-changed')) }",
            f"/automationscheck/{path}",
        )
        expect(ours.locator(f"main {content}").first).to_be_visible()
        assert ours.locator("main").evaluate("main => main.scrollWidth <= main.clientWidth")
        boxes = ours.locator(".node > rect").evaluate_all(
            "all => all.map(each => each.getBoundingClientRect())"
        )
        for one, other in combinations(boxes, 2):
            assert abs(one["x"] - other["x"]) > one["width"] or abs(one["y"] - other["y"]) > one["height"]
        shoot(page, f"page/{request.node.callspec.id}/{path.partition('?')[0]}")


def test_the_page_goes_with_the_integration(card, page):
    (entry,) = ask(page, "config_entries/get", domain="automationscheck")
    assert ask(page, "get_panels")["automationscheck"]["require_admin"]
    ask(page, "config_entries/disable", entry_id=entry["entry_id"], disabled_by="user")
    assert "automationscheck" not in ask(page, "get_panels")
    ask(page, "config_entries/disable", entry_id=entry["entry_id"], disabled_by=None)
    assert "automationscheck" in ask(page, "get_panels")
