"""The option `--replace`."""

import pytest

FILES = {
    "configuration.yaml": """\
automation: !include automations.yaml
homeassistant: {packages: {hall: !include hall.yaml}, customize: {NAME: {icon: "mdi:lamp"}}}
lovelace: {dashboards: {wall-panel: {mode: yaml, title: Wall, filename: wall.yaml}}}
""",
    "automations.yaml": """\
- id: light.hall
  alias: On with light.hall
  triggers: [{trigger: mqtt, topic: home/light.hall}]
  actions:
    - {action: light.turn_on, target: &lamp {entity_id: [NAME, light.hall_2]}}  # light.hall
    - {action: light.turn_off, target: *lamp}
""",
    "hall.yaml": "template: [{sensor: {name: Glow, unique_id: light.hall,"
    " state: \"{{ states('NAME') }}\"}}]\n",
    "wall.yaml": "views: [{cards: [{type: tile, entity: NAME}]}]\n",
}


def write(folder, name, newline="\n", mark=""):
    for path, text in FILES.items():
        folder.write(path, (mark + text.replace("NAME", name).replace("\n", newline)).encode())
    return folder.snapshot()


@pytest.mark.parametrize("form", [(), ("\r\n", "\ufeff")])
def test_only_the_uses_change(folder, form):
    wanted, before = write(folder, "light.lobby", *form), write(folder, "light.hall", *form)
    shown = folder.run("--replace", "light.hall", "light.lobby", "--diff")
    assert (shown.status, shown.out.count("+++"), folder.snapshot()) == (0, len(FILES), before)
    assert folder.run("--replace", "light.hall", "light.lobby").status == 0
    assert folder.snapshot() == wanted


def test_what_is_left_is_named(folder):
    folder.write("secrets.yaml", "lamp: light.hall\nword: sesame")
    folder.automations("- {triggers: [], actions: [{action: light.turn_on, entity_id: !secret lamp}]}")
    before = folder.snapshot()
    result = folder.run("--replace", "light.hall", "light.lobby")
    assert (result.status, "secrets.yaml" in result.out, folder.snapshot()) == (1, True, before)


@pytest.mark.parametrize("new", ["switch.hall", "light.hall", "light.all"])
def test_a_replacement_that_cannot_work_is_refused(folder, new):
    folder.automations(
        "- {triggers: [], actions: []}", "light: [{platform: group, name: All, entities: [light.hall]}]"
    )
    before = folder.snapshot()
    result = folder.run("--replace", "light.hall", new)
    assert (result.status, new in result.err, folder.snapshot()) == (2, True, before)
