"""One mistake is one finding, and what covered its parts covers the whole."""

from dataclasses import replace

import pytest

from custom_components.automationscheck.engine.suppression import Suppression, covering, new_findings

from .build import GATE, NOTIFY, rule, when

COVERS = [f"cover.blind_{number}" for number in range(10)]


def any_of(*tests):
    return {
        "condition": "or",
        "conditions": [{"condition": "template", "value_template": each} for each in tests],
    }


async def test_one_wrong_word_on_ten_covers(lab):
    (finding,) = await lab.check(rule("A", when(COVERS, "opened"), NOTIFY))
    assert [each.subject for each in finding.parts] == COVERS
    assert "blind_9" not in lab.told[0].message.partition("The same mistake")[0]
    for part in finding.parts:
        assert part.id in finding.ids
        assert covering([Suppression.of(part)], finding)


async def test_different_mistakes_stay_apart(lab):
    found = await lab.check(rule("A", [when(COVERS[0], "opened"), when(COVERS[1], "shut")], NOTIFY))
    assert len(found) == 2


@pytest.mark.parametrize(
    ("last", "count"), [("{{ states('sensor.c') > 1 }}", 1), ("{{ states('sensor.c').level }}", 2)]
)
async def test_like_templates_in_one_or(lab, last, count):
    tests = any_of("{{ states('sensor.a') > 1 }}", "{{ states('sensor.b') > 1 }}", last)
    assert len(await lab.check(rule("A", GATE, NOTIFY, only_if=tests))) == count
    assert "sensor.b" in lab.told[0].message


async def test_the_omitted_fields_of_one_script_are_one_note(lab):
    message = {"action": "notify.phone", "data": {"message": "{{ title }} {{ text }}"}}
    script = {"say": {"fields": {"title": {}, "text": {}}, "sequence": [message]}}
    (note,) = await lab.check(*(rule(name, GATE, {"action": "script.say"}) for name in "ABC"), script=script)
    assert (note.severity, len(note.parts), len(note.routines)) == ("note", 6, 3)


async def test_another_part_is_a_new_finding_for_a_draft(lab):
    (finding,) = await lab.check(rule("A", when(COVERS[:2], "opened"), NOTIFY))
    assert new_findings(replace(lab.report, findings=finding.parts[:1]), lab.report) == (finding,)
    assert new_findings(lab.report, replace(lab.report, findings=finding.parts[1:])) == ()
