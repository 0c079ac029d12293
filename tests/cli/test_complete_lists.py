"""What the command line knows in full, and what it says that Home Assistant drops."""

import asyncio

import pytest

from custom_components.automationscheck.engine.model.inventory import SchemaRequest
from custom_components.automationscheck.load.folder.core_actions import DOMAINS
from custom_components.automationscheck.load.folder.home import async_load
from custom_components.automationscheck.load.folder.yaml_files import YamlReader

from .folder import FIGHT, apart, automation

SCRIPTS = "blink: {sequence: [{action: script.other}, {action: timer.start}]}\nbad: {sequence: 1}\n"
HOME = "script: !include scripts.yaml\ninput_number: {level: {min: 1, max: 5}}\n"


@pytest.fixture
def home(folder):
    folder.write("scripts.yaml", SCRIPTS)
    folder.automations(automation("Up"), HOME)
    return folder


def register(folder):
    folder.store("core.entity_registry", {"entities": [], "deleted_entities": []})


def test_each_core_domain_gives_its_actions(folder):
    folder.automations([{"triggers": [], "actions": [{"action": f"{domain}.x"} for domain in DOMAINS]}])
    folder.store(
        "core.config_entries",
        {"entries": [{"domain": "sun", "entry_id": "1", "title": "", "version": 1, "source": "user"}]},
    )
    inventory = folder.home().inventory
    assert inventory.complete_domains == {("action", domain) for domain in DOMAINS}
    assert inventory.actions["cover.open_cover"][:2] == ("cover", (1,))
    assert "scene.create" in inventory.actions
    requests = [
        SchemaRequest("light.turn_on", (("entity_id", ""), ("flash", f'"{each}"'))) for each in ("long", "x")
    ]
    assert [each and each.key for each in inventory.judge(requests, lambda: None)] == [None, "flash"]


def test_without_storage_only_actions_are_whole(home):
    found = home.home()
    assert found.inventory.complete == set()
    assert found.inventory.complete_domains == {("action", "light"), ("action", "script")}
    assert {"script.blink", "script.bad", "script.turn_on", "timer.start"} <= found.inventory.actions.keys()
    assert "cover.open_cover" not in found.inventory.actions
    assert found.entities["input_number.level"].capabilities == {"min": 1, "max": 5}
    assert home.run().out.count("not judged") == 1


def test_with_a_registry_helpers_and_scripts_are_whole(home):
    register(home)
    home.store("core.area_registry", {"areas": []})
    inventory = home.home().inventory
    assert inventory.complete == {"area_id"}
    assert {("entity_id", "script"), ("entity_id", "input_number")} <= inventory.complete_domains
    assert ("entity_id", "light") not in inventory.complete_domains


@pytest.mark.parametrize(
    "more",
    [
        "script old: !include gone.yaml",
        "script old: !secret gone",
        "homeassistant: {packages: !include_dir_named gone}",
    ],
)
def test_nothing_that_a_missing_part_could_hold_is_whole(home, more):
    register(home)
    home.automations(automation("Up"), HOME + more)
    assert home.home().inventory.complete_domains == {("action", "light")}


def test_what_spook_replaces_is_not_judged(home):
    home.write("custom_components/spook/__init__.py", "")
    assert "timer.start" not in home.home().inventory.actions


@pytest.mark.parametrize(
    ("content", "dropped"),
    [
        (automation("Up", extra="mode: twice"), True),
        ("- {id: 1, triggers: [], actions: []}", True),
        (automation("Up", extra="mode: !secret gone"), False),
        ("- use_blueprint: {path: gone.yaml}", False),
    ],
)
def test_a_rejected_automation_is_dropped_unless_something_is_missing(folder, content, dropped):
    folder.automations(content)
    found = folder.home()
    assert len(found.skipped) == 1
    assert found.inventory.dropped == (found.skipped if dropped else ())


def test_a_file_included_twice_has_one_reason(folder):
    folder.automations(FIGHT, "automation again: !include automations.yaml")
    up, down = folder.home().inventory.dropped
    assert (up.kept, down.kept) == ("automation.up", "automation.down")
    assert up.reason == down.reason


def test_a_copied_id_has_its_own_reason(folder):
    folder.automations(FIGHT + FIGHT + FIGHT)
    skips = folder.home().inventory.dropped
    assert {skip.reason.key for skip in skips} == {"duplicate_id"}
    assert len({skip.dropped.entity_id for skip in skips}) == 4


def test_what_is_dropped_has_a_place(folder):
    folder.automations(automation("Up") * 2 + automation("Down", extra="mode: twice"))
    loaded = apart(lambda: asyncio.run(async_load(folder.path, YamlReader())))
    places = [loaded.sources[skip.dropped.entity_id].place for skip in loaded.home.inventory.dropped]
    assert places == [("automations.yaml", 9), ("automations.yaml", 25)]


def test_inputs(folder):
    blueprint = (
        "blueprint: {name: B, domain: automation, input: {a: }}\ntriggers: []\nactions: [delay: !input a]"
    )
    folder.write("blueprints/automation/b.yaml", blueprint)
    folder.automations("- use_blueprint: {path: b.yaml, input: {a: 1, b: 2}}")
    (routine,) = folder.home().automations
    uses, texts = {"a": (("actions", 0, "delay"),)}, {"actions", "delay", "triggers"}
    assert routine.inputs == ({"a": 1, "b": 2}, {"a"}, uses, set(), False, set(), texts, None)


@pytest.mark.parametrize("content", ["blink: {sequence: []}", "script: {blink: {sequence: []}}"])
def test_only_scripts(folder, content):
    folder.write("some.yaml", content)
    assert folder.json(path="some.yaml")["checked"] == 1


@pytest.mark.parametrize(("name", "is_known"), [("", True), (", name: Flux", True), (", name: Den", False)])
def test_a_flux_switch_adds_an_action(folder, name, is_known):
    step = {"action": "switch.flux_update"}
    folder.automations([{"triggers": [], "actions": [step]}], f"switch: [{{platform: flux{name}}}]")
    assert ("switch.flux_update" in folder.home().inventory.actions) == is_known


def test_a_missing_themes_folder_could_hold_no_script(home):
    home.automations(automation("Up"), HOME + "frontend: {themes: !include_dir_merge_named themes}")
    assert ("action", "script") in home.home().inventory.complete_domains
