"""Fails when a Home Assistant release moves what `load/ha_internals/yaml_hooks.py` relies on."""

from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import config_validation as cv
from homeassistant.util.yaml import load_yaml
import probatio
import pytest

from custom_components.automationscheck.engine.config.yaml_line_numbers import annotation
from custom_components.automationscheck.engine.templates.evaluate.builtins import environment
from custom_components.automationscheck.load.ha_internals.yaml_hooks import (
    checked_templates,
    intercepted_yaml,
    only_check_templates,
)


def test_the_loader_is_intercepted_and_restored(tmp_path):
    path = tmp_path / "main.yaml"
    path.write_text("# first\na: !include other.yaml\nb: !secret word")
    with intercepted_yaml(lambda name, secrets: [name], {"!secret": lambda _, node: node.value}):
        content = load_yaml(path)
    assert content == {"a": [str(tmp_path / "other.yaml")], "b": "word"}
    assert annotation(content) == (str(path), 2)

    with pytest.raises(HomeAssistantError, match="Unable to read"):
        load_yaml(path)
    path.write_text("b: !secret word")
    with pytest.raises(HomeAssistantError, match="Secrets not supported"):
        load_yaml(path)


def _accepted(text):
    try:
        cv.template(text)
    except probatio.Invalid:
        return False
    return True


@pytest.mark.parametrize(
    ("text", "valid"),
    [
        ("{{ states('a.b') | float(0) is number }}", True),
        ("{% for a in b %}{% break %}{% endfor %}", True),
        ("{% if a %}{{ a | unheard_of }}{% endif %}", True),
        ("{{ a | unheard_of }}", False),
        ("{{ a is unheard_of }}", False),
        ("{{ a + }}", False),
    ],
)
async def test_templates_are_judged_as_home_assistant_does(hass, text, valid):
    assert _accepted(text) == valid
    only_check_templates(hass)
    assert _accepted(text) == valid


async def test_no_template_code_is_generated(hass):
    only_check_templates(hass)
    with pytest.raises(KeyError):
        cv.template("{{ 1 + 1 }}").async_render()


async def test_syntax_trees_are_kept_as_the_engine_would_make_them(hass):
    only_check_templates(hass)
    cv.template(" {{ states('a.b') | int }}\n")
    text = "{{ states('a.b') | int }}"
    assert checked_templates(hass) == {text: environment().parse(text)}
