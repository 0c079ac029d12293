"""A finding can have a location in any source, and says how sure it is."""

from dataclasses import replace

from custom_components.automationscheck.engine.model.facts import Harmless
from custom_components.automationscheck.engine.model.findings import (
    Confidence,
    Finding,
    Report,
    Severity,
    paragraph,
)
from custom_components.automationscheck.engine.model.home import Entity, Home, Routine, Source
from custom_components.automationscheck.engine.model.location import Location
from custom_components.automationscheck.engine.model.messages import text
from custom_components.automationscheck.render.renderer import Renderer

HALL = Routine("automation.hall", "Hall", "hall", {})
DINNER = Source("scene.dinner", "Dinner", "dinner", {"entities": {"light.gone": "on"}})
FINDING = Finding(
    "unknown_entity", Severity.ERROR, (HALL,), (paragraph(text("always")),), (), (Location(DINNER, ""),)
)


def test_a_location_in_a_scene_is_listed_and_linked():
    home = Home((HALL,), entities={"scene.dinner": Entity("Dinner", editor_id="dinner")})
    (rendered,) = Renderer(home, "en").report(Report((FINDING,), 1, ())).findings
    assert rendered.as_dict()["locations"] == [{"scene": "Dinner", "entity_id": "scene.dinner", "path": ""}]
    assert "[Dinner](/config/scene/edit/dinner)" in rendered.placeholders["where"]


def test_only_a_note_that_is_not_harmless_is_doubtful():
    note = replace(FINDING, severity=Severity.NOTE)
    findings = (FINDING, note, replace(note, facts=(Harmless(),)))
    assert [each.confidence for each in findings] == [
        Confidence.PROVEN,
        Confidence.DOUBTFUL,
        Confidence.PROVEN,
    ]
