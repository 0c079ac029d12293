"""The card on the demo's dashboard. Each test leaves the home as it found it."""

import re

from cards import FINDINGS, automations, explore, opened, row, set_options
from demo import DESKTOP, PHONE, ask, shoot, wait_for, wait_for_count
from playwright.sync_api import expect
import pytest

MARKUP = '<img src=x onerror="window.ran=1"> **R&D**'

# Has the next command of that type fail.
FAIL = """type => {
  const {connection} = document.querySelector('home-assistant').hass, send = connection.sendMessagePromise;
  connection.sendMessagePromise = message => {
    if (message.type !== type) return send.call(connection, message);
    connection.sendMessagePromise = send;
    return Promise.reject({message: 'It failed'});
  };
}"""


def repair_is_ignored(page, kind):
    issues = ask(page, "repairs/list_issues")["issues"]
    return next(issue["ignored"] for issue in issues if issue["translation_key"] == kind)


def test_a_loop_is_drawn_and_leads_to_the_editor(card, page, demo):
    expect(card.locator("[data-group=error]")).to_contain_text("Loop")
    cycle = opened(card, "Loop").get_by_role("list", name="Cycle")
    expect(cycle.get_by_role("link")).to_have_text(
        ["Air the room when the heating starts", "Open the window for airing", "Warm up after airing"]
    )
    expect(cycle.locator(".entity")).to_have_text(["AiringOn", "Window openerOn", "HeatingOn"])
    expect(cycle).to_contain_text("Starts “Air the room when the heating starts” again")
    page.evaluate("window.samePage = true")
    cycle.get_by_role("link", name="Warm up after airing").click()
    expect(page).to_have_url(f"{demo.origin}/config/automation/edit/warm_up_after_airing")
    expect(page.locator("ha-automation-editor")).to_contain_text("Warm up after airing")
    assert page.evaluate("window.samePage")


def test_a_conflict_is_drawn_through_its_scene_and_script(card):
    chain = opened(card, "Conflict").locator(".chain")
    expect(chain.get_by_role("list", name="Start")).to_contain_text("Front door changes to On")
    for name, address, value in (
        ("Welcome", "/config/scene/edit/welcome", "On"),
        ("Everything off", "/config/script/edit/everything_off", "Off"),
    ):
        side = chain.locator(f".side:has(a[href='{address}'])")
        expect(side.get_by_role("link").last).to_have_text(name)
        expect(side.locator(".value")).to_have_text(value)
    chain.locator(".marked").get_by_role("button", name="Hall light").click()
    expect(card.locator(".subject")).to_contain_text("input_boolean.hall_light")
    expect(card.locator(".subject")).to_be_in_viewport()


@pytest.mark.parametrize("options", [{}, {"viewport": PHONE}], ids=["desktop", "phone"])
def test_a_fix_is_applied_and_undone(card, page, demo, request):
    file = demo.folder / "automations.yaml"
    original = file.read_text()
    finding = opened(card, "asks for a trigger that does not exist")
    finding.get_by_role("button", name="Show fixes").click()
    expect(finding.locator(".added")).to_contain_text(["id: opened"])
    shoot(finding, f"card-fix-{request.node.callspec.id}")
    finding.get_by_role("button", name="Apply").click()
    undo = card.get_by_role("button", name="Undo", exact=True)
    expect(undo).to_be_in_viewport()
    assert file.read_text() == original.replace("id: opend", "id: opened")
    expect(card.locator(".undos")).to_be_focused()
    undo.click()
    expect(undo).to_have_count(0)
    expect(card.locator(".undos")).to_be_focused()
    expect(card.locator(".finding")).to_have_count(FINDINGS)
    assert file.read_text() == original


def test_ignoring_is_shared_with_repairs(card, page):
    opened(card, "Conflict").get_by_role("button", name="Ignore").click()
    wait_for_count(page, FINDINGS - 1)
    expect(row(card, "Conflict")).to_have_count(0)
    assert repair_is_ignored(page, "conflict")
    card.get_by_role("button", name="Ignored (1)").click()
    opened(card, "Conflict").get_by_role("button", name="Stop ignoring").click()
    wait_for_count(page, FINDINGS)
    expect(card.locator("[data-group=warning]")).to_contain_text("Conflict")
    assert not repair_is_ignored(page, "conflict")


def test_back_leads_to_the_open_finding(card, page, demo):
    for leave in (page.go_back, page.locator("hass-subpage").get_by_label("Back", exact=True).click):
        if not card.locator(".body").count():
            opened(card, "Conflict")
        card.locator(".chain").get_by_role("link", name="Everything off").click()
        expect(page.locator("ha-script-editor")).to_contain_text("Everything off")
        leave()
        expect(page).to_have_url(re.compile(re.escape(demo.dashboard)))
        expect(card.locator(".finding:has(.body)")).to_contain_text("Conflict")
        expect(row(card, "Conflict")).to_be_in_viewport()


@pytest.mark.parametrize("options", [{"viewport": PHONE}])
def test_on_a_phone_nothing_lands_out_of_sight(card, page):
    def is_in_sight(target):
        expect(target).to_be_in_viewport()
        assert target.bounding_box()["y"] >= page.locator("hui-root .header").bounding_box()["height"]

    opened(card, "Loop")
    is_in_sight(opened(card, "starts itself again").locator(".row"))
    shoot(page, "phone-opened")

    finding = opened(card, "Conflict")
    page.evaluate(FAIL, "automationscheck/ignore")
    finding.get_by_role("button", name="Ignore").click()
    is_in_sight(card.get_by_role("alert").filter(has_text="It failed"))
    shoot(page, "phone-failed")
    finding.get_by_role("button", name="Ignore").focus()
    page.keyboard.press("Enter")
    expect(row(card, "Conflict")).to_have_count(0)
    is_in_sight(card.locator(":focus"))
    card.get_by_role("button", name="Ignored (1)").click()
    opened(card, "Conflict").get_by_role("button", name="Stop ignoring").click()
    wait_for_count(page, FINDINGS)


def test_a_failure_goes_with_the_next_check(card, page):
    page.evaluate(FAIL, "automationscheck/run")
    card.get_by_role("button", name="Check now").click()
    expect(card).to_contain_text("It failed")
    ask(page, "call_service", domain="automationscheck", service="run")
    expect(card).not_to_contain_text("It failed")


def test_a_wait_is_drawn_before_the_scene_that_follows_it(card, page, demo):
    late = """
    - triggers: {trigger: state, entity_id: input_boolean.front_door, to: "on"}
      actions: [{delay: 60}, {scene: scene.welcome}]
    - triggers: {trigger: state, entity_id: input_boolean.front_door, to: "off"}
      actions: {action: input_boolean.turn_off, entity_id: input_boolean.hall_light}
    """
    with automations(page, demo, late):
        expect(card.locator(".finding")).to_have_count(1)
        hops = opened(card, "Out of date").get_by_role("list", name="One side").locator(".hop")
        expect(hops).to_have_class(["hop trigger", "hop automation", "hop wait", "hop scene"])
        shoot(card, "wait-before-scene")


def test_a_note_that_counts_is_counted(card, page, demo):
    echo = """
    - triggers: {trigger: state, entity_id: input_boolean.television}
      actions: {action: input_boolean.turn_on, entity_id: input_boolean.television}
    """
    with automations(page, demo, echo):
        set_options(page, show_notes=True)
        wait_for_count(page, 1)
        expect(card.locator(".status .headline").first).to_have_text("1 note")
        set_options(page, show_notes=False)


@pytest.mark.parametrize("options", [{"service_workers": "block"}])
def test_a_page_from_before_the_card_was_served_gets_it(page, demo):
    """As while Home Assistant starts, no script of ours can be had when the page loads."""
    page.route("**/automationscheck/**", lambda route: route.fulfill(status=404))
    page.goto(demo.dashboard)
    expect(page.locator("hui-error-card")).to_be_visible()
    page.unroute("**/automationscheck/**")
    expect(page.locator("automationscheck-card .finding")).to_have_count(FINDINGS)


def test_a_pasted_draft_is_checked_and_saved_as_typed(card, page, demo):
    template = "{{ states('input_number.bathroom_humidity') | float(0) > 70 }}"
    draft = f"""
    triggers: {{trigger: template, value_template: "{template}"}}
    actions: {{action: input_boolean.turn_on, entity_id: input_boolean.%s}}
    """
    with automations(page, demo, "[]"):
        card.get_by_text("Check and save a draft").click()
        box, result = card.get_by_role("textbox", name="One automation"), card.locator(".draft .result")
        box.fill(draft % "hall_ligth")
        card.get_by_role("button", name="Check draft").click()
        expect(result).to_contain_text("Did you mean “input_boolean.hall_light”?")
        shoot(card.locator(".draft"), "draft")
        box.fill(draft % "hall_light")
        card.get_by_role("button", name="Save as a new automation").click()
        expect(result).to_contain_text("Saved as automation.")
        assert "float(0) > 70" in " ".join((demo.folder / "automations.yaml").read_text().split())


def test_check_now(card, page):
    before = ask(page, "automationscheck/overview")["last_check"]
    card.get_by_role("button", name="Check now").click()
    expect(card.get_by_role("button", name="Check now")).to_have_attribute("aria-disabled", "false")
    assert ask(page, "automationscheck/overview")["last_check"] > before


def test_keyboard_alone(card, page):
    def tab_to(target):
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("element => element.matches(':focus')"):
                return
        pytest.fail(f"Tab does not reach {target}")

    card.get_by_role("button", name="Check now").focus()
    tab_to(row(card, "Loop"))
    page.keyboard.press("Enter")
    expect(card.locator(".cycle")).to_be_visible()
    expect(row(card, "Loop")).to_be_focused()
    tab_to(card.get_by_role("button", name="Ignore", exact=True))
    page.keyboard.press("Space")
    ignored = card.get_by_role("button", name="Ignored (1)")
    expect(ignored).to_be_visible()
    expect(card.locator(":focus")).to_have_count(1)
    tab_to(ignored)
    page.keyboard.press("Enter")
    tab_to(row(card, "Loop"))
    page.keyboard.press("Enter")
    expect(card.locator(".cycle")).to_be_visible()
    tab_to(card.get_by_role("button", name="Stop ignoring"))
    page.keyboard.press("Enter")
    wait_for_count(page, FINDINGS)
    expect(ignored).to_have_count(0)

    tab_to(card.get_by_role("combobox"))
    page.keyboard.type("garden")
    second = card.get_by_role("option").nth(1).locator(".quiet").inner_text()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(card.locator(".subject")).to_contain_text(second)


def test_updates_live_and_shows_names_as_text(card, page, demo):
    flipper = f"""
    - id: a/b?c#d
      alias: '{MARKUP}'
      triggers: [{{trigger: state, entity_id: input_boolean.television}}]
      actions: [{{action: input_boolean.toggle, target: {{entity_id: input_boolean.television}}}}]
    """
    with automations(page, demo, flipper):
        expect(card.locator(".finding")).to_have_count(1)
        link = opened(card, "starts itself again").get_by_role("link").first
        expect(link).to_have_text(MARKUP)
        expect(link).to_have_attribute("href", "/config/automation/edit/a%2Fb%3Fc%23d")
        explore(card, "television")
        expect(card.locator("[data-part=reacts]")).to_contain_text(MARKUP)
        card.get_by_role("combobox").fill("onerror")
        expect(card.get_by_role("option")).to_contain_text(MARKUP)
        expect(card.locator("img")).to_have_count(0)
        assert page.evaluate("window.ran") is None
    expect(card.locator("[data-part=reacts]")).not_to_contain_text(MARKUP)


def test_all_clear_says_what_was_skipped(card, page, demo):
    broken = "- {id: broken, alias: Half written, triggers: [{trigger: state}], actions: []}"
    with automations(page, demo, broken):
        expect(card).to_contain_text("No errors or warnings")
        expect(card).to_contain_text(re.compile(r"Checked 3 automations and scripts .* 1 was skipped\."))
        card.get_by_role("button", name="Not checked").click()
        expect(card.locator("[data-group=gaps] li")).to_contain_text("Half writtenHome Assistant rejected it")
        shoot(card, "all-clear")


def test_stays_live_through_a_restart_and_a_stopped_integration(card, page):
    (entry,) = ask(page, "config_entries/get", domain="automationscheck")
    # Not awaited: the connection may close before the answer.
    wait_for(page, "hass.callService('homeassistant', 'restart').catch(() => {}) && true")
    wait_for(page, "!hass.connected")
    wait_for(page, "hass.connected && hass.config.state === 'RUNNING'")
    ask(page, "config_entries/disable", entry_id=entry["entry_id"], disabled_by="user")
    expect(card).to_contain_text("Automationscheck is not running.")
    expect(card.locator(".finding")).to_have_count(0)
    ask(page, "config_entries/disable", entry_id=entry["entry_id"], disabled_by=None)
    expect(card.locator(".finding")).to_have_count(FINDINGS)


def test_other_users_see_the_count(card, page, demo):
    user = ask(page, "config/auth/create", name="Guest", group_ids=["system-users"])["user"]
    login = {"username": "guest", "password": "only in this test"}
    ask(page, "config/auth_provider/homeassistant/create", user_id=user["id"], **login)
    page.evaluate("localStorage.clear()")
    demo.sign_in(page, **login)
    expect(card).to_contain_text(f"{FINDINGS} findings")
    expect(card.get_by_role("button")).to_have_count(0)
    expect(card.get_by_role("combobox")).to_have_count(0)
    shoot(card, "not-an-administrator")


def test_is_offered_in_the_card_picker(card, page, demo):
    page.goto(f"{demo.dashboard}/0?edit=1")
    page.get_by_role("button", name="Add card").click()
    page.get_by_role("tab", name="By card").click()
    page.locator("hui-card-picker input").fill("Automationscheck")
    page.locator("hui-card-picker .card", has_text="Automationscheck").click()
    editor = page.locator("hui-dialog-edit-card")
    editor.get_by_role("textbox", name="Title").fill("My checks")
    expect(editor.locator("automationscheck-card").get_by_role("heading", name="My checks")).to_be_visible()


@pytest.mark.parametrize(
    "options",
    [
        pytest.param({"viewport": size | {"height": 2400}, "color_scheme": scheme}, id=f"{name}-{scheme}")
        for name, size in (("desktop", DESKTOP), ("phone", PHONE))
        for scheme in ("light", "dark")
    ],
)
def test_every_finding_fits_and_follows_the_theme(card, options, request):
    look = request.node.callspec.id
    colour = card.locator(".headline").first.evaluate("element => getComputedStyle(element).color")
    assert (int(re.findall(r"\d+", colour)[0]) > 128) == (options["color_scheme"] == "dark")
    explore(card, "hall light")
    shoot(card, f"{look}/card")
    for index, finding in enumerate(card.locator(".finding").all()):
        finding.locator(".row").click()
        expect(finding.locator(".chain")).to_be_visible()
        assert card.locator("ha-card").evaluate("card => card.scrollWidth <= card.clientWidth")
        shoot(finding, f"{look}/finding-{index + 1:02}")
    box = card.bounding_box()
    assert box["x"] + box["width"] <= options["viewport"]["width"]
