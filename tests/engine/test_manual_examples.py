"""The examples in docs/checks.md."""

from pathlib import Path

from homeassistant.helpers import area_registry, entity_registry
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import dump
import pytest

from custom_components.automationscheck.engine.checks import TYPES

from ..judge.examples import FURNISHED, example

# A rule is no YAML, and has a page of its own.
KINDS = [kind for kind in TYPES if kind != "broken_rule"]


async def findings(lab, kind, label):
    config, hass = example(kind, label), lab.hass
    # An automation that is dropped can only be found in its file.
    Path(hass.config.path("configuration.yaml")).write_text(dump(config), encoding="utf-8")
    lab.complete = kind in FURNISHED
    if lab.complete:
        assert await async_setup_component(hass, "light", {})
        registry = entity_registry.async_get(hass)
        registry.async_get_or_create("light", "test", "porch", suggested_object_id="porch")
        area = area_registry.async_get(hass).async_create("Front Garden")
        registry.async_update_entity("light.porch", area_id=area.id)
        for entity_id in ("light.porch", "binary_sensor.porch"):
            hass.states.async_set(entity_id, "off")
        hass.states.async_set("event.remote", "unknown", {"event_types": ["single", "double"]})
    return [each for each in await lab.check(*config.pop("automation"), **config) if each.severity != "note"]


@pytest.mark.parametrize("kind", KINDS)
async def test_the_faulty_example_is_found(lab, kind):
    assert [each.type for each in await findings(lab, kind, "Faulty")] == [kind]
    assert all(f.message and f.advice and f.locations and f.routes for f in lab.report.findings)


@pytest.mark.parametrize("kind", KINDS)
async def test_the_fixed_example_is_quiet(lab, kind):
    assert await findings(lab, kind, "Fixed") == []
