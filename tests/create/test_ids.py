"""Making ids and reading drafts, which need no Home Assistant."""

import re

import pytest

from custom_components.automationscheck.client.draft import parse
from custom_components.automationscheck.client.exceptions import InvalidYamlError, MultipleAutomationsError
from custom_components.automationscheck.client.ids import identifier, new_id


@pytest.mark.parametrize(
    ("draft", "given", "base"),
    [
        ({"id": "own", "alias": "Alias"}, "automation.given", "given"),
        ({"id": "own", "alias": "Alias"}, None, "own"),
        ({"alias": "Office Lights-Flash"}, "", "office_lights_flash"),
        ({"alias": "Café crème: «né»?"}, None, "cafe_creme_ne"),
        ({"alias": "Свет"}, None, "svet"),
        ({"id": 7}, None, "automation_7"),
        ({"alias": "a" * 5000}, None, "a" * 100),
        ({"alias": None}, None, "automation"),
    ],
)
def test_new_id(draft, given, base, freezer):
    freezer.move_to("2025-01-17 14:17:36Z")
    assert re.fullmatch(rf"{base}_1737123456_[0-9a-f]{{8}}", new_id(draft, given))
    assert new_id(draft, given) != new_id(draft, given)


def test_any_name_gives_its_own_valid_identifier():
    names = ["💡", "🔔", "!!!", "客厅灯", "3 pm", "../..", "_"]
    assert all(re.fullmatch(r"[a-z][a-z0-9_]*", identifier(name)) for name in names)
    assert len(set(map(identifier, names))) == len(names)


def unfolding(step):
    lines = (f"k{n}: &k{n} " + step.format(", ".join([f"*k{n - 1}"] * 9)) for n in range(1, 12))
    return "\n".join(["k0: &k0 {a: 1}", *lines])


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("alias: [", "Invalid YAML on line 1"),
        ("", "must be a mapping"),
        ("just words", "must be a mapping"),
        ("alias: !secret name", "cannot save !secret"),
        ("alias: !include /etc/hostname", "cannot save !include"),
        ("alias: !!python/name:os.system", "Invalid YAML"),
        ("alias: !!int x", "Invalid YAML"),
        ("alias: \x00", "Invalid YAML"),
        ("alias: a\nalias: b", "repeats a key"),
        ("a: {1: x, 1.0: y}", "repeats a key"),
        ("a: {on: x, true: y}", "repeats a key"),
        ("a: {!!binary aGk=: x}", "key of type bytes in a cannot be saved"),
        ("a: [{.nan: x}]", "key of type float in a/0 cannot be saved"),
        pytest.param("a: " + "1:" * 200 + "1.0", "Invalid YAML", id="overflow"),
        ("alias: .nan", "in alias cannot be saved"),
        ('alias: "\\ud800"', "cannot be saved"),
        ("alias: &a [*a]", "levels deep"),
        pytest.param("[" * 5000, "levels deep", id="deep"),
        pytest.param("#" * 250_001, "longer than", id="long"),
        pytest.param(unfolding("[{}]"), "keys and values", id="aliases"),
        pytest.param(unfolding("{{<<: [{}]}}"), "keys and values", id="merges"),
    ],
)
def test_bad_yaml(text, reason):
    with pytest.raises(InvalidYamlError, match=reason):
        parse(text)


@pytest.mark.parametrize("text", ["- alias: a\n- alias: b", "alias: a\n---\nalias: b"])
def test_several_automations(text):
    with pytest.raises(MultipleAutomationsError):
        parse(text)


def test_list_of_one_with_anchors_and_a_date():
    assert parse("- a: &x {day: 2026-01-02}\n  b: {<<: *x}") == {key: {"day": "2026-01-02"} for key in "ab"}
