"""How repairs read, and Ignore."""

from html import unescape
import json
import re
from string import Formatter

from homeassistant.core import callback
from homeassistant.helpers import issue_registry as ir
from markdown_it import MarkdownIt
import pytest

from custom_components.automationscheck.engine.checks import TYPES
from custom_components.automationscheck.engine.model.home import Home
from custom_components.automationscheck.engine.model.location import Location
from custom_components.automationscheck.engine.observations.observed_findings import TYPES as OBSERVED
from custom_components.automationscheck.redaction.redactor import Redactor
from custom_components.automationscheck.render.message_arguments import ArgumentRenderer
from custom_components.automationscheck.render.names import DisplayNames
from custom_components.automationscheck.render.rich_text import escape
from custom_components.automationscheck.runtime.repair_issues import EXCESS, MAX_REPAIRS, SET_ASIDE
from tests.house import DOMAIN, fight, flipper, switches

ON, OFF = fight()
MARKDOWN = MarkdownIt("gfm-like", {"linkify": False})
NAMES = [
    "**bold** _it_ `code` ~~gone~~ \\",
    "<img src=x onerror=alert(1)> &amp; <b>",
    "](https://example.com) [x](y) ![i](j)",
    "{names} '{fix}' \"q\" {{ 1 }} 💡",
    "# a | b",
]
# An unreadable condition that both sides test leaves only a note.
UNSURE = [
    item
    | {
        "conditions": [
            {"condition": "template", "value_template": f"{{{{ states('sensor.a') is match('{word}') }}}}"}
        ]
    }
    for item, word in ((ON, "x"), (OFF, "y"))
]


@pytest.fixture
def texts(pytestconfig):
    path = pytestconfig.rootpath / "custom_components" / DOMAIN / "translations/en.json"
    return json.loads(path.read_text(encoding="utf-8"))["issues"]


def description(text):
    return text["fix_flow"]["step"]["init"]["description"] if "fix_flow" in text else text["description"]


def shown(texts, issue):
    text, words = texts[issue.translation_key], issue.translation_placeholders
    return text["title"].format(**words), MARKDOWN.render(description(text).format(**words, choices=""))


def test_every_type_has_its_own_texts(texts):
    assert texts.keys() == {*TYPES, *OBSERVED, EXCESS, SET_ASIDE}
    assert len({text["title"] for text in texts.values()}) == len(texts)
    for kind in TYPES:
        whole = texts[kind]["title"] + description(texts[kind])
        used = {name for _, name, _, _ in Formatter().parse(whole) if name}
        assert used - {"choices", kind.removeprefix("unknown_")} == {
            "prefix",
            "rule" if kind == "broken_rule" else "names",
            "message",
            "where",
            "fix",
        }
        # The list of repairs leaves private values out, so each repair needs a dialog that shows them.
        assert texts[kind].keys() == {"title", "fix_flow"}


async def test_repair_says_what_and_where(house, texts):
    await house.load({"dim": {"alias": "Dim", "sequence": OFF["actions"]}}, "script")
    await house.load([ON | {"id": "a/b (c)"}, OFF | {"actions": [{"action": "script.dim"}]}, flipper()])
    await house.install()
    error, warning = (await house.ask("run"))["findings"]
    assert [house.repairs[finding["id"]].severity for finding in (error, warning)] == ["error", "warning"]
    title, html = shown(texts, house.repairs[warning["id"]])
    assert title.startswith("Conflict between “Lamp o")
    assert re.search(r'<a href="/config/automation/edit/a%2Fb%20%28c%29">Lamp on</a>: .*action 1', html)
    assert '<a href="/config/script/edit/dim">Dim</a> (script): step 1' in html


async def test_names_stay_text(house, texts):
    await house.load([(ON if n % 2 else OFF) | {"id": str(n), "alias": name} for n, name in enumerate(NAMES)])
    await house.install()
    _, html = shown(texts, *house.repairs.values())
    assert set(re.findall(r"<(\w+)", html)) <= {"p", "strong", "ul", "li", "a", "br"}
    links = re.findall(r'<a href="/config/automation/edit/\d">(.*?)</a>', html)
    assert set(map(unescape, links)) == set(NAMES)
    assert html.count("<a ") == len(links)


@pytest.mark.parametrize("text", [*NAMES, "- a\n1. b\n===\n> c\n+ d", "a | b\n:-- | --", "__a__ b_c_"])
def test_escaped_text_renders_as_itself(text):
    html = MARKDOWN.render("  \n".join(map(escape, text.splitlines())))
    assert "<" not in (inner := html.removeprefix("<p>").removesuffix("</p>\n").replace("<br />", ""))
    assert unescape(inner) == text


def test_addresses_are_not_left_to_become_links():
    assert escape("https://a.b www.c.d e@f.g input_boolean.a_b") == (
        r"https\://a.b www\.c.d e\@f.g input_boolean.a_b"
    )


def test_places_in_words():
    def place(path):
        return ArgumentRenderer(DisplayNames(Home()), Redactor(), "en").plain(Location(None, path))

    assert place("actions/0/choose/1/sequence/2/repeat/until/0") == (
        "action 1, option 2, step 3, repeat, until condition 1"
    )
    assert len(place("actions/0" + "/then/0" * 50)) < 120


async def test_ring_of_1500_is_short_to_read(house, texts):
    size = 1500
    await house.load(
        [
            {
                "id": str(n),
                "alias": f"Link {n}",
                "triggers": [{"trigger": "event", "event_type": f"e{n}"}],
                "actions": [{"event": f"e{(n + 1) % size}"}],
            }
            for n in range(size)
        ]
    )
    await house.install()
    title, html = shown(texts, *house.repairs.values())
    assert title.endswith("and 1,498 more")
    assert len(html) < 4000
    [brief] = house.sensor.attributes["findings"]
    assert (brief["id"], len(brief["automations"])) == (*house.repairs, 10)


async def test_excess_is_summed_up_and_moves_up(house, hass, texts):
    await house.load_whole(
        [item for number in range(MAX_REPAIRS + 1) for item in fight(number)] + [flipper()]
    )
    await house.install()
    assert (house.sensor.state, len(house.repairs)) == (str(MAX_REPAIRS + 2), MAX_REPAIRS + 1)
    assert shown(texts, house.repairs[EXCESS])[0].endswith(": 2")
    assert any(key.startswith("self_trigger") for key in house.repairs)

    findings = (await house.ask("run"))["findings"]
    assert findings[-1]["id"] not in house.repairs
    house.entry.runtime_data.publisher.async_ignore(findings[-1]["id"])
    ir.async_ignore_issue(hass, DOMAIN, findings[0]["id"], True)
    await hass.async_block_till_done()
    assert house.repairs.keys() == {finding["id"] for finding in findings}
    assert {key for key, issue in house.repairs.items() if issue.dismissed_version} == {
        findings[0]["id"],
        findings[-1]["id"],
    }


async def test_notes_only_on_request(house, hass, texts):
    await house.load_whole(UNSURE)
    await house.install()
    result = await house.ask("run")
    assert (result["notes"], result["findings"], house.sensor.state, house.repairs) == (1, [], "0", {})
    await house.set_options(show_notes=True)
    await hass.async_block_till_done()
    assert house.sensor.state == "1"
    assert shown(texts, *house.repairs.values())[0].startswith("Note: ")


async def test_rechecks_and_reloads_do_not_touch_a_repair(house, hass):
    await house.load([ON, OFF])
    await house.install()
    events = []
    hass.bus.async_listen(
        ir.EVENT_REPAIRS_ISSUE_REGISTRY_UPDATED, callback(lambda event: events.append(event))
    )
    await house.load(
        [OFF | {"description": "Edited"}, ON, switches("New", "turn_on", target="input_boolean.other")]
    )
    await house.settle()
    await hass.config_entries.async_reload(house.entry.entry_id)
    await house.settle()
    assert (events, len(house.repairs)) == ([], 1)
